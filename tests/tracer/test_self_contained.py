"""The tracer runs with the host's vector registers live, and inside the host's libc."""

import os
import re
import subprocess
import sys
import unittest

FAMILY = sys.argv.pop(1)
# GNU binutils for that family begin with this.
PREFIX = f"{FAMILY}-linux-gnu-" if os.environ.get("GFLOPS_TEST_WRAPPER") else ""
GENERAL, VECTOR = {
    "x86_64": ("%rax", r"%[xyz]?mm\d+|%st"),
    "aarch64": ("x28", r"[\s{][bhsdqvzp]\d\d?[.,]"),
}[FAMILY]
# These save the host's, and load them again.
SAVERS = {"save", "dispatch", "gflops_aarch64_copy_neon"}


def binutils(tool, *options):
    argv = [PREFIX + tool, *options, os.environ["GFLOPS_TEST_TRACER"]]
    return subprocess.check_output(argv, text=True)


class SelfContained(unittest.TestCase):
    def test_it_calls_only_zydis(self):
        needed = re.findall(r" U (\w+)", binutils("nm", "--dynamic"))
        self.assertEqual("ZydisDecoderInit" in needed, FAMILY == "x86_64")
        # getauxval is called only at the start, from ordinary code.
        self.assertEqual([n for n in needed if not n.startswith("Zydis")], ["getauxval"])

    def test_it_names_no_vector_register(self):
        code = binutils("objdump", "--disassemble")
        self.assertIn(GENERAL, code)
        functions = re.findall(r"^\w+ <(.+)>:\n((?:.+\n)*)", code, re.MULTILINE)
        users = {name for name, body in functions if re.search(VECTOR, body)}
        self.assertEqual(users, SAVERS if FAMILY == "aarch64" else set())


if __name__ == "__main__":
    unittest.main()
