"""find_package(gflops), in projects of each language."""

import re
import shlex
import shutil
import unittest

from installed import CC, CXX, SOURCE, InstalledTest, introspect

CXX_PROGRAM = """#include <gflops.h>
static_assert(__cplusplus >= 201703L, "the target asks for C++17");
int main()
{
    double x = 3;
    gflops_counts counts = COUNT_OPS(x = GF_FMA(x, x, GF_SQRT(x)));
    return gflops_counts_print(stdout, &counts);
}
"""


@unittest.skipUnless(shutil.which("cmake"), "needs cmake")
class CMake(InstalledTest):
    def configure(self, languages, *lines, **options):
        head = ["cmake_minimum_required(VERSION 3.19)", f"project(user LANGUAGES {languages})"]
        (self.folder / "CMakeLists.txt").write_text("\n".join([*head, *lines, ""]))
        compilers = {"CC": shlex.join(CC), "CXX": shlex.join(CXX), "FC": "gfortran"}
        return self.run_program("cmake", "-GNinja", "-S.", "-Bbuild", env=compilers, **options)

    def build(self, language, source, *lines):
        self.configure(
            language,
            "find_package(gflops 0.1 REQUIRED)",
            f'add_executable(program "{source}")',
            "target_link_libraries(program gflops::gflops)",
            *lines,
        )
        self.call("cmake", "--build", "build")

    def test_the_solver_in_c(self):
        self.build(
            "C",
            SOURCE / "examples/poisson.c",
            "find_package(gflops REQUIRED)",
            "find_package(OpenMP REQUIRED)",
            "target_link_libraries(program OpenMP::OpenMP_C)",
        )
        output = self.call("build/program", "20", env={"OMP_NUM_THREADS": "2"})
        self.assertRegex(output, r"flop: (\d+) counted, \1 by")

    def test_cxx_in_a_project_of_an_older_standard(self):
        (self.folder / "program.cpp").write_text(CXX_PROGRAM)
        self.build("CXX", "program.cpp", "set_property(TARGET program PROPERTY CXX_STANDARD 11)")
        self.assertIn("Flop Counter: 3 flop", self.call("build/program"))

    def test_fortran_alone(self):
        options = {option["name"]: option["value"] for option in introspect("buildoptions")}
        if options["fortran"] == "disabled" or not shutil.which("gfortran"):
            self.skipTest("needs gfortran")
        self.build("Fortran", SOURCE / "examples/heat.f90")
        self.assertIn(f"declared: {4 * 20000 * 50} flop", self.call("build/program"))

    def test_the_versions_that_it_serves(self):
        version = self.call("pkg-config", "--modversion", "gflops").strip()
        newer = f"{version}.1"
        expected = {
            "": True,
            "0.0.1": True,
            version: True,
            newer: False,
            f"{version} EXACT": True,
            "0.0.1 EXACT": False,
            f"0.0.1...{version}": True,
            f"0.0.1...<{version}": False,
            f"0.0.1...<{newer}": True,
            "0.0.1...0.0.2": False,
        }
        package = self.prefix.libraries / "cmake/gflops"
        lines = [
            f'find_package(gflops {request} QUIET PATHS "{package}" NO_DEFAULT_PATH)\n'
            f'message(STATUS "[{request}] ${{gflops_FOUND}}")'
            for request in expected
        ]
        answers = re.findall(r"\[(.*)\] ([01])", self.configure("NONE", *lines).stdout)
        self.assertEqual({request: found == "1" for request, found in answers}, expected)

    def test_a_package_without_its_library_is_not_found(self):
        shutil.copytree(self.prefix.libraries / "cmake", self.folder / "a/b/lib/cmake")
        search = "find_package(gflops REQUIRED PATHS a/b NO_DEFAULT_PATH)"
        result = self.configure("NONE", search, status=1)
        self.assertRegex(result.stderr, r"libgflops.so.0\s+is\s+missing")


if __name__ == "__main__":
    unittest.main()
