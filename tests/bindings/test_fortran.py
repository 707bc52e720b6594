"""The Fortran module, from an installed copy and with pkg-config's flags alone."""

import errno
import shutil
import tempfile
import unittest
from pathlib import Path

from installed import CC, SOURCE, InstalledTest

N = 1000
SIZES = """#include <gflops.h>
int main(void) { printf("%zu %zu", sizeof(gflops_counts), sizeof(gflops_region)); }
"""


class Fortran(InstalledTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.scenes = Path(scratch.name, "scenes")

    def setUp(self):
        super().setUp()
        if not self.scenes.exists():
            self.build(Path(__file__).with_name("scenes.f90"), "-o", self.scenes)

    def build(self, *arguments):
        strict = ["-std=f2018", "-Wall", "-Wextra", "-Werror", "-fopenmp"]
        self.call("gfortran", *strict, *arguments, *self.flags("--cflags", "--libs"))

    def play(self, scene, **env):
        """The scene's lines of output, its report, and the regions by path."""
        output = self.call(self.scenes, scene, env={"GFLOPS_OUT": "gflops.json"} | env)
        report = self.report()
        return output.splitlines(), report, {"/".join(r["path"]): r for r in report["regions"]}

    def need_tracer(self):
        if not self.prefix.has_tracer:
            self.skipTest("this build has no tracer")

    def test_the_example(self):
        self.build("-O2", SOURCE / "examples/heat.f90")
        output = self.call("./a.out", env={"OMP_NUM_THREADS": "2"})
        flop = 4 * 20000 * 50
        self.assertIn(f"declared: {flop} flop", output)
        self.assertIn(f"Flop Counter: {flop if self.prefix.has_tracer else 'n/a'} flop", output)

    def test_the_installed_source_makes_a_module_with_nothing_to_link(self):
        shutil.copy(self.prefix.libraries / "gflops/fortran/gflops_f.f90", self.folder)
        self.call("gfortran", "-std=f2018", "-Wall", "-Werror", "-c", "gflops_f.f90")
        self.call("gfortran", SOURCE / "examples/heat.f90", *self.flags("--libs"))

    def test_the_library_needs_no_fortran_runtime(self):
        needed = self.call("readelf", "-d", self.prefix.libraries / "libgflops.so")
        self.assertNotIn("gfortran", needed)

    def test_names_lose_their_trailing_blanks_alone(self):
        _, report, regions = self.play("names")
        self.assertEqual(list(regions), [" step 1", " step 2", "long" * 100, "long" * 100 + "/"])
        self.assertFalse([r for r in report["regions"] if "unclosed" in r["incomplete"]])

    def test_a_region_with_nothing_declared_has_no_count(self):
        lines, report, regions = self.play("silent")
        self.assertEqual(lines, ["0 T"])
        for entry in (report["total"], regions["scale"]):
            self.assertEqual((entry["flop"], entry["incomplete"]), (None, ["no-macros"]))
        self.assertEqual(regions["scale"]["calls"], 1)
        table = self.run_program(self.scenes, "silent").stderr
        self.assertRegex(table, r"scale .*n/a")
        self.assertIn("gflops run", table)

    def test_gflops_run_counts_that_region(self):
        self.need_tracer()
        self.assertEqual(self.gflops("run", "--", self.scenes, "silent").stdout, f"{N} F\n")
        (region,) = self.report()["regions"]
        self.assertEqual((region["ops"], region["incomplete"]), ({"mul64": N}, []))

    def test_declared_counts_are_read_reset_and_written(self):
        lines, report, regions = self.play("declared")
        fma = 3_000_000_000
        self.assertEqual(list(map(int, lines[0].split())), [0, 1, 2 * fma + 7, fma, 7, 5, 64, 0])
        self.assertEqual(list(map(int, lines[1:4])), [-errno.ENOENT, 0, -errno.ENOENT])
        self.assertEqual(list(regions), ["outer", "outer/inner"])
        self.assertEqual(
            regions["outer"]["ops"], {"fma64": fma, "sqrtbf16": 7, "other128": 5, "fmai16": 3}
        )
        self.assertTrue(report["complete"])
        self.assertEqual(self.report("early.json")["total"]["flop"], 2 * fma + 7)

        self.call(*CC, "-xc", "-", *self.flags("--cflags"), input=SIZES)
        self.assertEqual(lines[4].split(), self.call("./a.out").split())

    def test_a_region_around_an_uncounted_one_is_incomplete(self):
        _, _, regions = self.play("half-declared")
        self.assertEqual((regions["outer"]["flop"], regions["outer/inner"]["flop"]), (10, None))
        self.assertEqual(regions["outer"]["incomplete"], ["no-macros"])

    def test_mistakes_are_named(self):
        lines, report, regions = self.play("mistakes")
        self.assertEqual(regions["tallies"]["ops"], {"add64": 1})
        self.assertEqual(lines[0], "Flop Counter: n/a flop")
        for words in ("negative number", "must be a counter", "never begun"):
            self.assertIn(words, " ".join(report["warnings"]))

    def test_the_tracer_starts_and_stops(self):
        self.need_tracer()
        lines, _, regions = self.play("traced")
        self.assertEqual(lines[:2], ["before", f"Flop Counter: {2 * N} flop"])
        self.assertEqual(lines[-1].split(), [str(2 * N)] * 3 + ["1"])
        self.assertEqual(
            [(r["flop"], r["incomplete"]) for r in regions.values()], [(2 * N, []), (N, [])]
        )

    def test_without_the_tracer_the_cause_is_given(self):
        lines, _, regions = self.play("traced", GFLOPS_TRACER="/missing")
        self.assertEqual(lines[1], "Flop Counter: n/a flop")
        self.assertIn("the tracer cannot work here", lines[2])
        self.assertEqual([r["flop"] for r in regions.values()], [None, None])

    def test_openmp(self):
        _, _, regions = self.play("openmp")
        share = regions["share"]
        self.assertEqual((share["calls"], share["threads"], share["flop"]), (3, 3, 300))
        if self.prefix.has_tracer:
            self.assertEqual(
                (regions["team"]["ops"], regions["team"]["threads"]), ({"mul64": N}, 3)
            )


if __name__ == "__main__":
    unittest.main()
