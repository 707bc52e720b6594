"""Lines, loops and inlined functions, against the marks in the specimens."""

import unittest
from collections import Counter

from feeding import (
    HERE,
    IS_X86,
    Feed,
    SymbolsTest,
    arithmetic,
    disassemble,
    function_named,
    marked_line,
    tool,
)

KERNELS = "specimens/kernels.c"
# No vectors or unrolling, so that each operation is one instruction.
BUILDS = [
    ("gcc", "-O0", "-g"),
    ("gcc", "-O2", "-g"),
    ("gcc", "-O1", "-gdwarf-4", "-gz"),
    ("gcc", "-O1", "-g", "-gsplit-dwarf"),
    ("gcc", "-O1", "-g", "-flto"),
    ("clang", "-O1", "-g"),
]


def line(mark):
    return marked_line(KERNELS, mark)


def work_by_line(function):
    return {(each["number"], each["inlined"]): each["work"] for each in function["lines"]}


class Lines(SymbolsTest):
    def check_gemv(self, profile):
        gemv = function_named(profile, "gemv")
        self.assertEqual((gemv["file"], gemv["line"]), (str(HERE / KERNELS), line("gemv")))
        self.assertEqual(
            work_by_line(gemv), {(line("product"), None): 2, (line("quotient"), None): 1}
        )
        rows, columns = gemv["loops"]
        self.assertEqual((rows["parent"], rows["work"]), (None, 3))
        self.assertEqual((columns["parent"], columns["work"]), (0, 2))
        self.assertEqual(rows["lines"], [line("rows"), line("quotient")])
        self.assertEqual(columns["lines"], [line("columns"), line("product")])

    def expect_return(self, function, mark):
        """For aarch64, gcc gives a function's last operation the line of its closing brace."""
        numbers = [line(mark)] if IS_X86 else [line(mark), line(mark) + 1]
        self.assertIn(list(work_by_line(function)), [[(number, None)] for number in numbers])

    def check_inlining(self, profile):
        ratio, norm = function_named(profile, "ratio"), function_named(profile, "norm")
        self.expect_return(ratio, "ratio")
        self.assertEqual(ratio["loops"], [])
        self.assertEqual(norm["line"], line("norm"))
        self.assertEqual(
            work_by_line(norm), {(line("square"), "square"): 2, (line("norm's sum"), None): 2}
        )
        lines = [line("norm's loop"), line("norm's sum")]
        self.assertEqual(
            [(each["lines"], each["work"]) for each in norm["loops"]], [(lines, 2)] * 2
        )
        self.expect_return(function_named(profile, "intrinsic"), "intrinsic")

    def test_compilers_and_options(self):
        for compiler, *options in BUILDS:
            with self.subTest(compiler=compiler, options=options):
                library = self.build(KERNELS, *options, compiler=compiler)
                profile = self.name(library, arithmetic(disassemble(library)))
                self.assertEqual(profile["warnings"], [])
                self.check_gemv(profile)
                self.check_inlining(profile)
                dispatch = function_named(profile, "dispatch")
                self.assertEqual([each["work"] for each in dispatch["loops"]], [5])

    def test_the_compiler_and_the_flags_that_bear_on_speed(self):
        target = ["-march=x86-64-v2", "-mno-fma"] if IS_X86 else ["-march=armv8.2-a"]
        kept = ["-O1", *target, "-fno-math-errno"]
        flags = *kept, "-g", "-mpopcnt" if IS_X86 else "-moutline-atomics"
        for compiler, more, name, expected in (
            ("gcc", ["-DSECRET=1", "-fdebug-prefix-map=/a=/b"], "GNU C", kept),
            ("clang", ["-DSECRET=1", "-grecord-command-line"], "clang version", kept),
            ("clang", [], "clang version", []),
        ):
            with self.subTest(compiler=compiler, more=more):
                library = self.build(KERNELS, *flags, *more, compiler=compiler)
                profile = self.name(library, arithmetic(disassemble(library)))
                found = function_named(profile, "gemv")["compiler"]
                self.assertIn(name, found)
                self.assertNotRegex(found, "SECRET|/|popcnt|atomics")
                self.assertCountEqual(set(found.split()) & set(kept), expected)

    def test_every_line_is_as_addr2line_has_it(self):
        library = self.build(KERNELS, "-O3", "-g")
        code = [each for each in disassemble(library) if each.symbol in ("gemv", "ratio")]
        places = tool("addr2line", "-e", library, *(hex(each.address) for each in code))
        expected = Counter(place.split(" (")[0] for place in places.splitlines())
        found = Counter()
        for function in self.name(library, code)["functions"]:
            for each in function["lines"]:
                found[f"{each['file']}:{each['number']}"] += each["work"]
        self.assertEqual(found, expected)

    def test_a_vectorized_kernel_in_an_openmp_body(self):
        source = "specimens/solver.cpp"
        vectors = "-mavx2" if IS_X86 else "-march=armv8.2-a+sve"
        library = self.build(source, "-O3", "-g", vectors, "-fopenmp", compiler="g++")
        code = [each for each in arithmetic(disassemble(library)) if "omp_fn" in each.symbol]
        dot = function_named(self.name(library, code), "dot")
        self.assertEqual(dot["work"], len(code))
        lines = [marked_line(source, "dot's loop"), marked_line(source, "dot's sum")]
        self.assertEqual([each["lines"] for each in dot["loops"]], [lines])

    def test_loops_need_no_debug_information(self):
        library = self.build("specimens/by_hand.S")
        profile = self.name(library, arithmetic(disassemble(library)))
        [again] = disassemble(library, "--disassemble=again")[:1]
        [loop] = function_named(profile, "after_sized")["loops"]
        self.assertEqual((loop["start"], loop["work"], loop["file"]), (again.address, 1, None))
        # Only a return from abort would close this one.
        self.assertEqual(function_named(profile, "checked")["loops"], [])

    def test_stacks_have_inlined_kernels(self):
        library = self.build(KERNELS, "-O1", "-g")
        code = disassemble(library)
        caller = next(each for each in code if each.symbol == "calls_clone")
        leaf = next(each for each in code if each.symbol == "ratio" and "mul" in each.text)
        for call_paths, work in (True, 5), (False, None):
            feed = Feed(self)
            module = feed.module(library)
            stack = [[module, leaf.offset], [module, caller.offset]]
            feed.tell("work", stack, 0, 5)
            feed.tell("sample", stack, 0.001, 0)
            profile = feed.finish(call_paths)
            stacks = profile["stacks"]
            names = [profile["functions"][each["function"]]["name"] for each in stacks]
            self.assertEqual(names, ["calls_clone", "ratio", "norm"])
            self.assertEqual([each["parent"] for each in stacks], [None, 0, 1])
            self.assertEqual((stacks[2]["work"], stacks[2]["samples"]), (work, 1))
            [only] = function_named(profile, "norm")["lines"]
            self.assertEqual((only["number"], only["samples"]), (line("square"), 1))


if __name__ == "__main__":
    unittest.main()
