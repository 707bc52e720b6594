"""Whole programs against an oracle that shares nothing with the tracer: callgrind says how often
each instruction ran, and objdump what it is."""

import collections
import functools
import re
import shutil
import subprocess
import unittest

from running import BUILT, RunTest, main, needs_tracer, needs_x86

OPERATIONS = "add|sub|mul|div|sqrt|min|max"
VECTOR = re.compile(rf"v?(?:({OPERATIONS})|fn?m(?:add|sub)(?:132|213|231))([sp])([sd])")
X87 = re.compile(r"fi?(add|sub|mul|div|sqrt)r?[psl]?")
CANDIDATE = re.compile(
    rf"^ *([0-9a-f]+):\t((?:v|fi?|vfn?m)?(?:{OPERATIONS})[0-9a-z]*) *(.*)$", re.MULTILINE
)
COUNTER = re.compile(rf"({OPERATIONS}|fma)\d+")


def classify(mnemonic, operands):
    """A counter and its lanes, or None."""
    if x87 := X87.fullmatch(mnemonic):
        return x87[1] + "80", 1
    if vector := VECTOR.fullmatch(mnemonic):
        bits = 64 if vector[3] == "d" else 32
        width = 256 if "%ymm" in operands else 128
        return f"{vector[1] or 'fma'}{bits}", width // bits if vector[2] == "p" else 1
    return None


@functools.cache
def arithmetic_of(path):
    listing = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", path], text=True)
    return {int(at, 16): classify(*parts) for at, *parts in CANDIDATE.findall(listing)}


def executions(lines):
    """Yields each file, address and count. The line after a call has the callee's cost."""
    path, is_call = None, False
    for line in lines:
        if line.startswith("ob="):
            path = line[3:]
        elif line.startswith("0x") and not is_call and path != "???":
            address, count = line.split()
            yield path, int(address, 16), int(count)
        is_call = line.startswith("calls=")


@needs_tracer
@needs_x86("on aarch64, callgrind puts some instructions into the wrong file")
@unittest.skipUnless(shutil.which("valgrind") and shutil.which("objdump"), "needs valgrind")
class Oracle(RunTest):
    def expect_agreement(self, *argv):
        callgrind = "valgrind -q --tool=callgrind --dump-instr=yes --dump-line=no --skip-plt=no"
        callgrind += " --compress-pos=no --compress-strings=no --callgrind-out-file=oracle"
        output = self.run_program(*callgrind.split(), *argv).stdout
        expected = collections.Counter()
        for path, address, count in executions((self.folder / "oracle").read_text().splitlines()):
            if found := arithmetic_of(path).get(address):
                expected[found[0]] += found[1] * count
        self.assertGreater(expected.total(), 10000)

        self.assertEqual(self.launch(*argv).stdout, output)
        ops = self.result()["total"]["ops"]
        self.assertEqual({name: ops[name] for name in ops if COUNTER.fullmatch(name)}, expected)

    def without_debug_information(self, name):
        """valgrind 3.19 gives up on clang's."""
        subprocess.run(["objcopy", "--strip-debug", BUILT / name, self.folder / name], check=True)
        return self.folder / name

    def test_libm(self):
        self.expect_agreement(self.without_debug_information("worker"), "mathematics", "2000")

    def test_a_static_program(self):
        program = self.without_debug_information("worker-static")
        self.expect_agreement(program, "mathematics", "2000")

    def test_threads(self):
        program = self.without_debug_information("worker")
        self.expect_agreement(program, "short-threads", "8", "5000")

    @unittest.skipUnless(shutil.which("awk"), "needs awk")
    def test_an_interpreter(self):
        script = "BEGIN { for (i = 1; i < 2000; i++) s += atan2(i, 7) * log(i) / cos(i); print s }"
        self.expect_agreement("awk", script)


if __name__ == "__main__":
    main()
