"""Real runtimes under a plain gflops run: in_runtimes.py [CLASS...]

It tests the gflops and the julia on the PATH, and the modules of the Python that runs it.
"""

import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

JULIA = """function axpy!(y, a, x)
    @inbounds @simd for i in eachindex(y)
        y[i] += a * x[i]
    end
end
@noinline function additions(x, n)
    s = x
    for _ in 1:n
        s += x
    end
    s
end
function main(x, y)
    foreach(_ -> axpy!(y, 0.5, x), 1:1000)
    additions(y[1], 30000)
end
main(ones(1000), zeros(1000))
"""
NUMBA = """import numba, numpy
@numba.njit
def dot(x):
    s = 0.0
    for i in range(len(x)):
        s += x[i] * x[i]
    return s
@numba.njit(debug=True)
def additions(x, n):
    s = x
    for _ in range(n):
        s += x
    return s
dot(numpy.ones(100000)), additions(1.0, 30000)
"""
JAX = """import jax, numpy
jax.jit(lambda x: x * x + 2)(numpy.ones(1 << 20, "f")).block_until_ready()
"""
TORCH = """import torch
with torch.no_grad():
    torch.nn.Conv2d(32, 64, 3)(torch.ones(8, 32, 58, 58))
"""


def needs(module):
    return unittest.skipUnless(importlib.util.find_spec(module), f"{module} is not installed")


class RuntimeTest(unittest.TestCase):
    def generated(self, runtime, source):
        """The generated functions by name. Nothing may be left behind, or warned of."""
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "script").write_text(source)
        options = {"cwd": folder, "check": True, "env": os.environ | {"TMPDIR": str(folder)}}
        subprocess.run(["gflops", "run", "-q", "--", runtime, "script"], **options)
        self.assertEqual({path.name for path in folder.iterdir()}, {"script", "gflops.json"})
        done = subprocess.run(["gflops", "report", "--format=json"], capture_output=True, **options)
        report = json.loads(done.stdout)
        self.assertEqual([text for text in report["warnings"] if "[jit]" in text], [])
        return {each["name"]: each for each in report["functions"] if each["module"] == "[jit]"}

    def expect_line(self, function, line, flop):
        lines = [
            (Path(x["file"]).name, x["line"], x["flop"]) for x in function["lines"] if x["flop"]
        ]
        self.assertEqual(lines, [("script", line, flop)])


@unittest.skipUnless(shutil.which("julia"), "julia is not on the PATH")
class Julia(RuntimeTest):
    def test_functions_and_the_users_own_lines(self):
        functions = self.generated("julia", JULIA)
        self.expect_line(functions["axpy!"], 3, 2 * 1000 * 1000)
        self.expect_line(functions["additions"], 9, 30000)


@needs("numba")
class Numba(RuntimeTest):
    def test_functions_and_with_debug_their_lines(self):
        functions = self.generated(sys.executable, NUMBA)
        self.assertEqual(functions["dot"]["flop"], 2 * 100000)
        self.expect_line(functions["additions"], 12, 30000)


@needs("jax")
class Jax(RuntimeTest):
    def test_a_fusion(self):
        functions = self.generated(sys.executable, JAX)
        self.assertEqual(
            sum(x["flop"] for name, x in functions.items() if "fusion" in name), 2 << 20
        )


@needs("torch")
class Torch(RuntimeTest):
    def test_onednns_convolution(self):
        functions = self.generated(sys.executable, TORCH)
        named = sum(each["flop"] for name, each in functions.items() if name != "[jit]")
        self.assertAlmostEqual(named / (2 * 8 * 64 * 56 * 56 * 32 * 9), 1, delta=0.02)


if __name__ == "__main__":
    unittest.main()
