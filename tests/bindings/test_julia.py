"""The Julia package, from an installed copy."""

import shutil
import unittest
from pathlib import Path

from installed import SOURCE, InstalledTest


@unittest.skipUnless(shutil.which("julia"), "julia is not on the PATH")
class Julia(InstalledTest):
    def julia(self, *argv):
        if not self.prefix.has_tracer:
            self.skipTest("this build has no tracer")
        folder = self.call("pkg-config", "--variable=juliadir", "gflops").strip()
        variables = {
            "JULIA_LOAD_PATH": f"{folder}:@stdlib",
            "JULIA_DEPOT_PATH": f"{self.prefix.path.parent}/depot:",
            "GFLOPS_OUT": "gflops.json",
        }
        return self.run_program("julia", "--startup-file=no", *argv, env=variables)

    def test_from_inside(self):
        done = self.julia("--threads=2", Path(__file__).with_name("in_julia.jl"))
        self.assertRegex(done.stderr, r'compiled code inside [^\n]*"compiling"')
        self.assertNotRegex(done.stderr, r'compiled code inside [^\n]*"(outer|inner)')
        regions = {each["name"]: each["flop"] for each in self.report()["regions"]}
        self.assertEqual((regions["outer"], regions["inner 1000"]), (42, 30))

    def test_the_example(self):
        output = self.julia(SOURCE / "examples/kernels.jl").stdout
        self.assertRegex(output, r"(?s)axpy!: 2000 flop.*evalpoly: 6 flop.*GFlops.*GFlops")


if __name__ == "__main__":
    unittest.main()
