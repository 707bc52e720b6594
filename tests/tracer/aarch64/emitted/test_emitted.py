"""Runs traced programs under qemu with the plugins of this folder: rules.c checks what hardware
would punish, and interrupter.c sends signals at any instruction.

Usage: test_emitted.py OBJDUMP TRACER RULES INTERRUPTER ATOMICS RANDOM BYTES [unittest's arguments]

docs/architecture.md says how to make a longer run."""

import os
import re
import shlex
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

OBJDUMP, TRACER, RULES, INTERRUPTER, ATOMICS, RANDOM, BYTES = map(os.path.abspath, sys.argv[1:8])
QEMU = shlex.split(os.environ["GFLOPS_TEST_WRAPPER"])
PROGRAMS, FIRST_SEED = map(int, os.environ.get("GFLOPS_TEST_PROGRAMS", "1 1").split())
VECTOR_BITS = map(int, os.environ.get("GFLOPS_TEST_VECTOR_BITS", "128 256 512").split())

# What rules.c takes for each. The register goes in at bit 5.
LOADS = {"dc\tcvau": 0x3940001F, "ic\tivau": 0x39C0001F}
NOP = 0xD503201F
# It has no atomic instructions, so libgcc and glibc use their exclusive sequences.
OLD_CPU = ["-cpu", "cortex-a72", "-plugin", f"{RULES},line=64"]


def new_cpu(bits):
    cpu = f"max,pauth-impdef=on,sve-default-vector-length={bits // 8}"
    return ["-cpu", cpu, "-plugin", f"{RULES},line=32"]


class Emitted(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.listing = subprocess.check_output([OBJDUMP, "-d", TRACER], text=True)

    def tracer_with_loads(self, without):
        """A copy of the tracer in which rules.c can see cache maintenance. In its code, an address
        is also an offset into the file."""
        image = bytearray(Path(TRACER).read_bytes())
        pattern = r"^ +(\w+):\t(\w{8}) \t(dc\tcvau|ic\tivau|dsb|isb)"
        for offset, word, name in re.findall(pattern, self.listing, re.M):
            offset, word = int(offset, 16), int(word, 16)
            self.assertEqual(struct.unpack_from("<I", image, offset), (word,))
            if name == without:
                struct.pack_into("<I", image, offset, NOP)
            elif name in LOADS:
                struct.pack_into("<I", image, offset, LOADS[name] | (word & 31) << 5)
        path = Path(self.enterContext(tempfile.TemporaryDirectory()), Path(TRACER).name)
        path.write_bytes(image)
        return str(path)

    def emulate(self, *arguments, without=None):
        settings = {"GFLOPS_TEST_MODULE": self.tracer_with_loads(without)}
        if INTERRUPTER in arguments:
            settings["GFLOPS_TEST_INTERRUPTER"] = "1"
        return subprocess.run(
            [*QEMU, *map(str, arguments)], env=os.environ | settings, capture_output=True, text=True
        )

    def checked(self, *arguments):
        """How much rules.c has checked, in a run that must succeed."""
        done = self.emulate(*arguments)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        print(done.stderr.splitlines()[-1])
        return {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", done.stderr)}

    def test_the_exclusive_sequences_of_compilers(self):
        self.assertGreater(self.checked(*OLD_CPU, ATOMICS)["exclusives"], 100_000)

    def test_random_programs_with_signals_at_any_instruction(self):
        for index, bits in enumerate(VECTOR_BITS):
            with self.subTest(bits=bits):
                cpu = [*new_cpu(bits), "-singlestep", "-plugin", INTERRUPTER]
                seed = FIRST_SEED + 8 * PROGRAMS * index
                checked = self.checked(*cpu, RANDOM, PROGRAMS, seed, "*storm")
                for name in ["exclusives", "patches", "prefixes"]:
                    self.assertGreater(checked[name], 0, name)
                self.checked(*cpu, BYTES, PROGRAMS, seed)

    def test_a_tracer_that_lacks_a_step_of_cache_maintenance_is_caught(self):
        for name in [*LOADS, "dsb", "isb"]:
            with self.subTest(without=name):
                done = self.emulate(*OLD_CPU, ATOMICS, without=name)
                self.assertRegex(done.stderr, "rules: .* without")
                self.assertNotEqual(done.returncode, 0)


if __name__ == "__main__":
    probe = [*QEMU, "-plugin", INTERRUPTER, RANDOM, "1", "1", "no test"]
    refusal = subprocess.run(probe, capture_output=True, text=True)
    if refusal.returncode != 0 and "plugin" in refusal.stderr:
        print("skipped: this qemu does not take the plugins:", refusal.stderr)
        sys.exit(77)
    unittest.main(argv=sys.argv[:1] + sys.argv[8:])
