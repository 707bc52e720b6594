"""Which function an address is in, against the symbols that binutils sees."""

import ctypes
import re
import unittest
from collections import Counter
from pathlib import Path

from feeding import (
    IS_X86,
    Feed,
    SymbolsTest,
    arithmetic,
    disassemble,
    function_named,
    tool,
    work_by_name,
)

KERNELS = "specimens/kernels.c"
BY_HAND = "specimens/by_hand.S"


def addresses(path):
    rows = (line.split() for line in tool("nm", "--defined-only", path).splitlines())
    return {name: int(address, 16) for address, _, name in rows}


class Names(SymbolsTest):
    def test_parts_clones_and_aliases_are_one_function(self):
        library = self.build(KERNELS, "-O2")
        code = arithmetic(disassemble(library))
        symbols = Counter(each.symbol for each in code)
        if IS_X86:
            self.assertIn("with_cold_part.cold", symbols)
        self.assertNotIn("cloned", symbols)

        expected = Counter(re.sub(r"^__|_inside$|\..*", "", each.symbol) for each in code)
        profile = self.name(library, code)
        self.assertEqual(work_by_name(profile), expected)
        self.assertEqual(profile["warnings"], [])
        self.assertEqual(
            function_named(profile, "with_cold_part")["offset"],
            addresses(library)["with_cold_part"],
        )

    def test_static_functions_of_one_name_stay_apart(self):
        for name in "ab":
            (self.folder / f"{name}.c").write_text(
                "__attribute__((noinline)) static double step(double x, int n) { return x / n; }\n"
                f"double {name}(double x) {{ return step(x, {ord(name)}); }}\n"
            )
        for debug in "-g0", "-g":
            library = self.build(self.folder / "a.c", self.folder / "b.c", "-O2", debug)
            profile = self.name(library, arithmetic(disassemble(library)))
            self.assertEqual([each["name"] for each in profile["functions"]], ["step", "step"])

    def test_stubs(self):
        for option in "-Wl,-z,lazy", "-Wl,-z,ibtplt" if IS_X86 else "-Wl,-z,pac-plt":
            library = self.build(KERNELS, "-O2", option)
            code = [each for each in disassemble(library) if re.match(r"\w+@plt$", each.symbol)]
            expected = Counter(each.symbol for each in code)
            self.assertIn("sin@plt", expected)
            self.assertEqual(work_by_name(self.name(library, code)), expected)

    def test_a_stripped_function_is_one_row(self):
        (self.folder / "main.c").write_text("void complain(void) {}\nint main(void) {}\n")
        for options in ["-pie"], ["-static"], ["-no-pie", "-fno-asynchronous-unwind-tables"]:
            with self.subTest(options):
                program = self.build(
                    KERNELS, self.folder / "main.c", "-O1", *options, "-lm", output="program"
                )
                starts = addresses(program)
                code = [
                    each
                    for name in ("gemv", "ratio", "intrinsic", "cloned", "dispatch")
                    for each in disassemble(program, f"--disassemble={name}")
                ]
                tool("strip", program)
                expected = Counter(f"program+{starts[each.symbol]:#x}" for each in code)
                self.assertEqual(work_by_name(self.name(program, code)), expected)

    def test_kernels_without_sizes_or_unwind_entries(self):
        library = self.build(BY_HAND)
        starts = addresses(library)
        code = arithmetic(disassemble(library))
        work = {"sized": 1, "after_sized": 2, "unsized": 3, "after_unsized": 1, "checked": 1}
        self.assertEqual(work_by_name(self.name(library, code)), work)

        tool("strip", library)
        for name in "after_sized", "after_unsized", "checked":
            work[f"libspecimen.so+{starts[name]:#x}"] = work.pop(name)
        self.assertEqual(work_by_name(self.name(library, code)), work)

    def test_cxx(self):
        for compiler in "g++", "clang++":
            with self.subTest(compiler):
                library = self.build("specimens/solver.cpp", "-O1", "-g", compiler=compiler)
                code = [each for each in disassemble(library) if "repeat" not in each.symbol]
                profile = self.name(library, arithmetic(code))
                total = "grid::total(std::vector<double, std::allocator<double> > const&)"
                self.assertEqual(
                    work_by_name(profile), {"grid::cell<float>::twice() const": 1, total: 1}
                )
                [line] = function_named(profile, total)["lines"]
                self.assertIn("accumulate<", line["inlined"])

    def test_fortran(self):
        for debug, triple in ("-g0", "triple_"), ("-g", "triple"):
            library = self.build("specimens/solver.f90", "-O1", debug, compiler="gfortran")
            profile = self.name(library, arithmetic(disassemble(library)))
            self.assertEqual(work_by_name(profile), {"solver::relax": 1, triple: 1})

    def test_vdso(self):
        maps = Path("/proc/self/maps").read_text()
        if not (found := re.search(r"(?m)^(\w+)-(\w+) .*\[vdso\]$", maps)):
            self.skipTest("no vDSO")
        start, end = int(found[1], 16), int(found[2], 16)
        copy = self.folder / "vdso.so"
        copy.write_bytes(ctypes.string_at(start, end - start))
        first = next(each for each in disassemble(copy) if "clock_gettime@" in each.symbol)

        feed = Feed(self)
        feed.work(feed.module("[vdso]", inode=0), [first])
        name = "clock_gettime" if IS_X86 else "__kernel_clock_gettime"
        self.assertEqual(work_by_name(feed.finish()), {name: 1})


if __name__ == "__main__":
    unittest.main()
