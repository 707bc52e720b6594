"""Counts the flop in the disassembly of every x86-64 kernel, also those this CPU cannot run."""

import os
import re
import shutil
import subprocess
import sys
import unittest

from support import ProgramTest

LISTER = os.path.abspath(sys.argv.pop(1))
BITS = {"xmm": 128, "ymm": 256, "zmm": 512}
WIDTH_OF_ISA = {"sse2": "xmm", "avx": "ymm", "avx2": "ymm", "avx512": "zmm", "scalar": "xmm"}
OPERATIONS = {
    "add": {"add"},
    "mul+add": {"mul", "add"},
    "fma": {"fma"},
    "fma+add": {"fma", "add"},
}


def describe(mnemonic, operands):
    """The operation, precision and flop of an instruction, by the vendors' manuals."""
    if mnemonic in ("fadd", "fmul"):
        return mnemonic[1:], "f80", 1
    if mnemonic in ("tdpbf16ps", "tdpfp16ps"):
        return "fma", "bf16" if "bf" in mnemonic else "f16", 2 * 16 * 16 * 32
    if mnemonic == "tdpbusd":
        return "fma", "int8", 2 * 16 * 16 * 64
    register_bits = BITS[operands[-1][1:4]]
    if integer := re.fullmatch(r"v?p(madd|dp)(ubsw|busd|wd|wssd)", mnemonic):
        bits = 8 if "b" in integer[2] else 16
        return "fma" if integer[1] == "dp" else "madd", f"int{bits}", 2 * register_bits // bits
    if mnemonic == "vdpbf16ps":
        return "fma", "bf16", 2 * register_bits // 16
    name, form, letter = re.fullmatch(r"v?(add|mul|fmadd231)([sp])([hsd])", mnemonic).groups()
    bits = {"h": 16, "s": 32, "d": 64}[letter]
    lanes = 1 if form == "s" else register_bits // bits
    return ("fma", f"f{bits}", 2 * lanes) if name == "fmadd231" else (name, f"f{bits}", lanes)


@unittest.skipUnless(shutil.which("objdump"), "objdump is not installed")
class Loops(ProgramTest):
    def disassemble(self):
        """Each function's instructions, by its offset from main."""
        command = ["objdump", "-d", "--no-show-raw-insn", LISTER]
        text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        main = int(re.search(r"^(\w+) <main>:", text, re.M)[1], 16)
        functions = {}
        # The loops of instruction timings have no precision in their names.
        kernel = r"^(\w+) <gflops_loop_\w+_(?:b?f|int)\d+_\w+>:\n((?:.+\n)+)"
        for start, body in re.findall(kernel, text, re.M):
            lines = re.findall(r"^ *(\w+):\t(?:\{vex\} )?(\w+) *(\S*)", body, re.M)
            functions[int(start, 16) - main] = [(int(a, 16), m, o) for a, m, o in lines]
        return functions

    def check_loop(self, code, isa, precision, kernel, chains, flop):
        ((end, target),) = [(at, int(to, 16)) for at, mnemonic, to in code if mnemonic == "jne"]
        *loop, counter = [(m, o.split(",")) for at, m, o in code if target <= at < end]
        self.assertEqual(counter, ("dec", ["%rsi"]))
        facts = [describe(*instruction) for instruction in loop]
        in_pairs = precision.startswith("int") and kernel == "mul+add"
        self.assertEqual({fact[0] for fact in facts}, {"madd"} if in_pairs else OPERATIONS[kernel])
        self.assertEqual({fact[1] for fact in facts}, {precision})
        self.assertEqual(sum(fact[2] for fact in facts), flop)
        accumulators = {operands[-1] for _, operands in loop}
        self.assertEqual(len(accumulators), chains)
        self.assertFalse(accumulators & {operands[0] for _, operands in loop})
        if isa in WIDTH_OF_ISA:
            self.assertEqual({name[1:4] for name in accumulators}, {WIDTH_OF_ISA[isa]})

    def check_stores(self, code, precision, chains, lanes):
        """The accumulators go back packed, where the twin will look for them."""
        size = lanes * {"f16": 2, "bf16": 4, "f32": 4, "f64": 8, "f80": 16, "int16": 2}[precision]
        stores = [re.search(r"0x(\w+)\(%rdi[^)]*\)$", o) for _, m, o in code if m != "fldt"]
        offsets = [int(store[1], 16) for store in stores if store]
        self.assertEqual(offsets, [1024 + i * size for i in range(chains)])

    def test_declarations_match_the_instructions(self):
        functions = self.disassemble()
        rows = [line.split() for line in self.run_program(LISTER).stdout.splitlines()]
        self.assertEqual({int(row[0]) for row in rows}, set(functions))
        self.assertIn("avx512", {row[1] for row in rows})
        for offset, isa, precision, kernel, chains, lanes, flop in rows:
            with self.subTest(isa=isa, precision=precision, kernel=kernel):
                code = functions[int(offset)]
                if isa == "amx" and not any(m.startswith("tdp") for _, m, _ in code):
                    self.skipTest("this objdump does not know AMX-FP16")
                self.check_loop(code, isa, precision, kernel, int(chains), int(flop))
                sums = "f32" if isa == "amx" or precision.startswith("int") else precision
                if (precision, kernel) == ("int8", "mul+add"):
                    sums = "int16"
                self.check_stores(code, sums, int(chains), int(lanes))


if __name__ == "__main__":
    unittest.main()
