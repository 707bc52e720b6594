"""The examples give the counts that arithmetic does."""

import json
import os
import re
import unittest
from pathlib import Path

from support import WRAPPER, ProgramTest

EXAMPLES = Path(os.environ["GFLOPS_TEST_EXAMPLES"])


class Examples(ProgramTest):
    def run_example(self, name, *argv):
        env = {"GFLOPS_OUT": "gflops.json", "GFLOPS_PEAK": "f64=50,f32=100", "OMP_NUM_THREADS": "3"}
        return self.run_program(EXAMPLES / name, *argv, env=env).stdout

    def check(self, name, ops, flop):
        stdout = self.run_example(name)
        self.assertIn(f"Flop Counter: {flop} flop\n", stdout)
        region = self.report()["regions"][0]
        self.assertEqual((region["ops"], region["flop"]), (ops, flop))
        return stdout

    def test_sum(self):
        self.assertIn(f"sum = {999 * 1000 // 2}\n", self.check("sum", {"add64": 999}, 999))

    def test_dot(self):
        self.check("dot", {"mul32": 1000, "add64": 1000}, 2000)

    def test_polynomial(self):
        value = sum((i + 1) * 2**i for i in range(10))
        self.assertIn(f"p(2) = {value}\n", self.check("polynomial", {"muladd64": 9}, 18))

    def test_conduction_conserves_heat(self):
        self.assertIn("mean temperature 0.5000\n", self.run_example("conduction", "3"))

    def test_gemm(self):
        self.run_example("gemm")
        counts = [benchmark["ops"] for benchmark in self.report()["benchmarks"]]
        self.assertEqual(counts, [{"muladd64": 256**3}] * 2)

    def test_regions_and_benchmarks_are_held_against_their_own_clocks(self):
        self.run_program(
            EXAMPLES / "poisson", "120", env={"GFLOPS_OUT": "regions.json", "OMP_NUM_THREADS": "1"}
        )
        self.run_program(EXAMPLES / "gemm", env={"GFLOPS_OUT": "benchmarks.json"})
        for kind in "regions", "benchmarks":
            stored = json.loads((self.folder / f"{kind}.json").read_text())
            if not stored["machine"]["peaks"]:
                self.skipTest("this CPU has no kernels")
            row = self.report(f"{kind}.json")[kind][0]
            self.assertAlmostEqual(row["clock_ghz"], stored[kind][0]["clock_ghz"])
            self.assertAlmostEqual(
                row["peak_gflops"], row["peak_flop_per_cycle"] * row["clock_ghz"]
            )

    @unittest.skipIf(WRAPPER, "its matrix products take minutes under an emulator")
    def test_blas(self):
        if not (EXAMPLES / "blas").exists() or os.environ["GFLOPS_TEST_SANITIZER"] == "thread":
            self.skipTest("needs OpenBLAS, and no ThreadSanitizer")
        stdout = self.run_example("blas")
        self.assertIn("dot = 1000\n", stdout)
        if not (Path(os.environ["GFLOPS_TEST_BUILD"]) / "lib/gflops/libgflops-trace.so").exists():
            self.skipTest("this build has no tracer")
        self.assertRegex(stdout, r"Flop Counter: 20\d\d flop")
        self.assertAlmostEqual(self.report()["benchmarks"][0]["flop"] / 2e9, 1, delta=0.01)

    def test_poisson(self):
        cells = 20 * 20
        k = int(re.search(r"(\d+) iterations", self.run_example("poisson", "20"))[1])
        report = self.report()
        self.assertTrue(report["complete"])
        self.assertEqual(
            {"/".join(r["path"]): (r["calls"], r["flop"], r["threads"]) for r in report["regions"]},
            {
                "solve": (1, k * (15 * cells + 2) + 2 * cells, 3),
                "solve/dot": (1, 2 * cells, 3),
                "solve/iteration": (k, k * (15 * cells + 2), 3),
                "solve/iteration/stencil": (k, k * 5 * cells, 3),
                "solve/iteration/dot": (2 * k, k * 4 * cells, 3),
                "solve/iteration/axpy": (3 * k, k * 6 * cells, 3),
            },
        )


if __name__ == "__main__":
    unittest.main()
