"""gflops_counted from an installed copy: the example, the build modes, and what it refuses."""

import re
import subprocess
import unittest

from installed import CXX, SOURCE, InstalledTest

STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wfloat-equal -Wold-style-cast -Werror"
ROOT = "template <class T> T root(T x) { return std::sqrt(x * x + 16); }\n"
MAIN = """#include <cstdio>
int main(int argc, char **)
{
    gflops_counted<float> x = argc + 2;
    gflops_counts c = COUNT_OPS(x = root(x));
    std::printf("%g %d\\n", static_cast<double>(x), static_cast<int>(gflops_flop(&c)));
    return x == 5 ? 0 : 1;
}
"""
PROGRAM = "#include <gflops.h>\n" + ROOT + MAIN


class Cpp(InstalledTest):
    def compile(self, source, *flags, status=0):
        (self.folder / "use.cpp").write_text(source)
        return self.run_program(*CXX, "use.cpp", *self.flags("--cflags"), *flags, status=status)

    def test_the_example(self):
        if subprocess.run(["pkg-config", "--exists", "eigen3"]).returncode != 0:
            self.skipTest("Eigen is not installed")
        self.call(*CXX, SOURCE / "examples/eigen.cpp", *self.flags("--cflags", "--libs", "eigen3"))
        output = self.call("./a.out")
        n = 120
        factoring = int(re.search(r"Cholesky: (\d+) flop", output)[1])
        self.assertTrue(n**3 / 3 <= factoring <= n**3 / 3 + 10 * n**2, factoring)
        self.assertLess(float(re.search(r"error: (\S+)", output)[1]), 1e-12)
        self.assertIn(f"Flop Counter: {4 * n + 1} flop", output)

    def test_each_mode_and_standard_under_strict_warnings(self):
        for flags, output in [
            (["-std=c++17", "-O2", *self.flags("--libs")], "5 3\n"),
            (["-std=c++20", "-DGFLOPS_TIME_ONLY", *self.flags("--libs")], "5 0\n"),
            (["-std=c++17", "-DGFLOPS_DISABLE"], "5 0\n"),
        ]:
            self.compile(PROGRAM, *STRICT.split(), *flags)
            self.assertEqual(self.call("./a.out"), output)

    def test_files_of_two_modes_share_no_instance_of_a_template(self):
        other = (
            "#include <gflops.h>\n" + ROOT + "float f() { return root<gflops_counted<float>>(1); }"
        )
        self.compile(other, "-DGFLOPS_DISABLE", "-c", "-o", "other.o")
        (self.folder / "use.cpp").write_text(PROGRAM)
        self.call(*CXX, "other.o", "use.cpp", *self.flags("--cflags", "--libs"))
        self.assertEqual(self.call("./a.out"), "5 3\n")

    def test_a_call_that_would_go_uncounted_does_not_compile(self):
        source = "#include <cmath>\n" + ROOT + "#include <gflops.h>\n" + MAIN
        self.assertIn("ambiguous", self.compile(source, "-fsyntax-only", status=1).stderr)

    def test_the_report_says_that_exp_weighs_nothing(self):
        source = PROGRAM.replace("std::sqrt(x * x + 16)", "std::exp(x - 3) + 4")
        self.compile(source, *self.flags("--libs"))
        self.assertEqual(self.call("./a.out", env={"GFLOPS_OUT": "gflops.json"}), "5 2\n")
        (region,) = self.report()["regions"]
        self.assertEqual(region["ops"], {"add32": 1, "sub32": 1, "other32": 1})
        self.assertIn("other-operations", region["caveats"])

    def test_only_real_types_are_taken(self):
        source = "#include <gflops.h>\ngflops_counted<int> x;"
        errors = self.compile(source, "-fsyntax-only", status=1).stderr
        self.assertIn("takes a real floating-point type", errors)

    def test_the_users_names_stay_theirs(self):
        source = """#define max(a, b) ((a) > (b) ? (a) : (b))
            #define abs(a) max(a, -(a))
            #define T float
            #include <gflops.h>
            using namespace std;
            typedef T real;
            real gflops, norm, arg, conj, plain, y1 = abs(-1);
            real f() { return gflops + norm + arg + conj + plain + y1; }"""
        self.compile(source, "-fsyntax-only", "-fopenmp")
        source = "#include <gflops.h>\nusing namespace std;\nstruct complex {};\ncomplex z;"
        self.compile(source, "-fsyntax-only", "-DGFLOPS_NO_COUNTED")


if __name__ == "__main__":
    unittest.main()
