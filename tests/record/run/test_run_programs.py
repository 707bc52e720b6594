"""Programs that others wrote: numerical libraries, and runtimes that compile as they go."""

import os
import re
import shutil
import subprocess
import unittest

import hpcc
from running import IS_SLOW, RunTest, main, needs_tracer

PYTHON = "/usr/bin/python3"
TURNS = 3_000_000

# Each turn is a multiplication and an addition.
JAVASCRIPT = f"let s = 0.5; for (let i = 0; i < {TURNS}; i++) s = s * 0.75 + 0.3; console.log(s)"
LUA = f"local s = 0.5; for i = 1, {TURNS} do s = s * 0.75 + 0.3 end; print(s)"
JAVA = f"""public class Loop {{
    public static void main(String[] arguments) {{
        double s = 0.5;
        for (int i = 0; i < {TURNS}; i++)
            s = s * 0.75 + 0.3;
        System.out.println(s);
    }}
}}"""


def needs(*programs):
    return unittest.skipUnless(all(map(shutil.which, programs)), f"needs {', '.join(programs)}")


def has_numpy():
    probe = [PYTHON, "-c", "import numpy"]
    return os.path.exists(PYTHON) and subprocess.run(probe, check=False).returncode == 0


@needs_tracer
class Programs(RunTest):
    def test_a_product_in_numpy(self):
        if not has_numpy():
            self.skipTest("needs Debian's python3-numpy")
        n = 300 if IS_SLOW else 1000
        script = f"import numpy; a = numpy.ones(({n}, {n})); print((a @ a.copy())[3, 4])"
        self.assertEqual(self.launch(PYTHON, "-c", script).stdout, f"{n}.0\n")
        total = self.result()["total"]
        self.assertAlmostEqual(total["flop"], 2 * n**3, delta=0.02 * n**3)
        self.assertEqual(total["incomplete"], [])

    def test_bytes_and_call_paths_of_a_large_program(self):
        if not has_numpy():
            self.skipTest("needs Debian's python3-numpy")
        script = "import numpy; a = numpy.ones(10**7); a += a"
        self.launch("--bytes", "--call-paths", PYTHON, "-c", script)
        total = self.result()["total"]
        self.assertAlmostEqual(total["flop"], 1e7, delta=1e5)
        self.assertGreater(total["bytes"], 3 * 8e7)
        self.assertEqual(total["incomplete"], [])

    @needs("hpcc")
    def test_hpc_challenge(self):
        order = 200 if IS_SLOW else 600
        self.write("hpccinf.txt", hpcc.settings(order))
        report = self.profile("hpcc", env=hpcc.ENVIRONMENT)
        output = (self.folder / "hpccoutf.txt").read_text()
        self.assertIn("Success=1\n", output)
        # HPL and two products; their checks, and whole diagonal blocks, come on top.
        least = 2 / 3 * order**3 + 2 * 2 * int(re.search(r"DGEMM_N=(\d+)", output)[1]) ** 3
        blas = sum(f["flop"] or 0 for f in report["functions"] if "blas" in (f["module"] or ""))
        self.assertTrue(least <= blas <= 1.1 * least, (blas, least))
        self.assertEqual(report["total"]["incomplete"], [])
        busiest = max(report["functions"], key=lambda function: function["flop"] or 0)
        self.assertRegex(busiest["name"].lower(), "dgemm|djik")

    def expect_loop(self, *argv):
        self.assertEqual(self.launch(*argv).stdout, self.run_program(*argv).stdout)
        total = self.result()["total"]
        self.assertEqual(total["incomplete"], [])
        products = total["ops"].get("mul64", 0) + total["ops"].get("fma64", 0)
        # The runtime computes a little for itself.
        self.assertGreaterEqual(products, TURNS)
        self.assertLess(products, 1.1 * TURNS)

    @needs("node")
    def test_node(self):
        self.expect_loop("node", "-e", JAVASCRIPT)

    @needs("luajit")
    def test_luajit(self):
        self.expect_loop("luajit", "-e", LUA)

    @needs("java", "javac")
    def test_java(self):
        self.run_program("javac", self.write("Loop.java", JAVA))
        self.expect_loop("java", "-XX:-UsePerfData", "Loop")


if __name__ == "__main__":
    main()
