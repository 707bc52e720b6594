"""The clues of what compilers make of plain loops."""

import json
import shutil
import subprocess
from pathlib import Path

from running import IS_X86, RunTest, main, needs_tracer

SOURCE = Path(__file__).parent / "programs/chained.c"
ELEMENTS = 8 * 1024
# For each element, by the order that C prescribes. A store may come on top.
LINKS = {
    "dot": {"add": 1},
    "four_sums": {"add": 1 / 4},
    "horner": {"add": 1, "mul": 1},
    "axpy": {},
    "prefix_sums": {"add": 1},
    "row_sums": {"add": 1},
    "positive_sum": {"add": 1},
    "nested_roots": {"add": 1, "sqrt64": 1},
}
# Elsewhere a long double is added by a call.
LINKS |= {"long_sum": {"x87": 1}} if IS_X86 else {}


@needs_tracer
class Clues(RunTest):
    def clues(self, compiler, level, *options, source=SOURCE, env=None):
        if not shutil.which(compiler):
            self.skipTest(f"{compiler} is not installed")
        program = self.folder / "chained"
        subprocess.run(
            [compiler, level, "-ffp-contract=off", source, "-lm", "-o", program], check=True
        )
        self.launch("--quiet", *options, program, env=env)
        self.stored = json.loads((self.folder / "gflops.json").read_text())
        return {f["name"]: f["sources"]["trace"].get("clues") for f in self.stored["functions"]}

    def expect_links(self, clues, links):
        found = {key[6:]: count for key, count in clues.items() if key.startswith("chain_")}
        self.assertEqual(found.keys() - {"store", "runs"}, links.keys())
        for kind, each in links.items():
            # The first turn of a run waits for none, and may be unrolled.
            self.assertLessEqual(found[kind], each * ELEMENTS)
            self.assertGreater(found[kind], 0.95 * each * ELEMENTS)

    def check(self, compiler, level, *options):
        clues = self.clues(compiler, level, *options)
        for name, links in LINKS.items():
            # Unoptimized, a root is a call.
            if (name, level) != ("nested_roots", "-O0"):
                with self.subTest(name):
                    self.expect_links(clues[name], links)
        if level == "-O0":
            # A poke can cut a block between its add and its store.
            for name in ("dot", "row_sums"):
                self.assertAlmostEqual(clues[name]["chain_store"], ELEMENTS, delta=8)

    def test_gcc_unoptimized(self):
        self.check("gcc", "-O0")

    def test_gcc_optimized(self):
        self.check("gcc", "-O3")

    def test_clang_unoptimized(self):
        self.check("clang", "-O0")

    def test_clang_optimized(self):
        self.check("clang", "-O2")

    def test_with_bytes_and_call_paths(self):
        self.check("gcc", "-O2", "--bytes", "--call-paths")
        ours = {"instructions", "chain_add", "chain_runs", "probed_flop"}
        counted = [stack for stack in self.stored["stacks"] if ours & stack.get("clues", {}).keys()]
        self.assertTrue(counted)
        self.assertEqual([stack for stack in counted if not stack["ops"]], [])

    def test_subnormals_are_charged_to_their_function(self):
        for level, *options in (["-O0"], ["-O3"], ["-O2", "--bytes", "--call-paths"]):
            with self.subTest(level):
                clues = self.clues("gcc", level, *options, source=SOURCE.with_name("tiny.c"))
                self.assertEqual(clues["tiny"]["subnormal_flop"], clues["tiny"]["probed_flop"])
                self.assertGreater(clues["ordinary"]["probed_flop"], 0)
                self.assertNotIn("subnormal_flop", clues["ordinary"])

    def test_subnormals_are_found_without_bursts(self):
        source, env = SOURCE.with_name("tiny.c"), {"GFLOPS_CACHES": "none"}
        clues = self.clues("gcc", "-O2", source=source, env=env)
        self.assertEqual(clues["tiny"]["subnormal_flop"], clues["tiny"]["probed_flop"])


if __name__ == "__main__":
    main()
