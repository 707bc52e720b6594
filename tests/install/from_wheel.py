"""The wheel that tools/wheel.sh has built, in a new venv. Its path is the first argument."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

WHEEL = Path(sys.argv.pop(1))
MACHINE = os.uname().machine
# What a manylinux wheel may take from the system.
SYSTEM = r"(ld-linux.*|lib(c|m|dl|pthread|rt|util|z|gcc_s))\.so\.\d"
PROGRAM = """import gflops
def square(x):
    return x * x
print(gflops.count_ops(square, 1.5).flop, gflops.records()[1]["flop"])"""


def call(*argv, **options):
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


class Wheel(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.venv = cls.folder / "a venv"
        cls.python, cls.command = cls.venv / "bin/python", cls.venv / "bin/gflops"
        call(sys.executable, "-m", "venv", "--without-pip", cls.venv)
        call(sys.executable, "-m", "pip", "--python", cls.python, "install", "--no-index", WHEEL)

    def check(self, *before):
        options = {"cwd": self.folder}
        self.assertEqual(call(*before, self.python, "-c", PROGRAM, **options), "1 1\n")
        run = [
            *before,
            self.command,
            "run",
            "--quiet",
            "-o",
            "run.json",
            "--",
            self.python,
            "-c",
            PROGRAM,
        ]
        self.assertEqual(call(*run, **options), "1 1\n")
        report = call(*before, self.command, "report", "--format=json", "run.json", **options)
        names = [function["name"] for function in json.loads(report)["functions"]]
        self.assertTrue(any(name.startswith("_Py") for name in names), names)
        call(*before, self.command, "dashboard", "run.json", **options)
        doctor = subprocess.run([*before, self.command, "doctor"], capture_output=True, text=True)
        for check in ("parts", "macros", "tracer", "run"):
            self.assertRegex(doctor.stdout, rf"(?m)^(ok +{check}|{check} +ok)\b")

    def test_the_package_and_the_command(self):
        self.check()

    def test_where_the_system_has_only_what_manylinux_promises(self):
        if (
            not shutil.which("bwrap")
            or subprocess.run(["bwrap", "--bind", "/", "/", "true"]).returncode
        ):
            self.skipTest("bubblewrap cannot make a mount namespace here")
        files = [
            Path("/bin/sh"),
            *Path("/").glob("lib*/ld-linux*"),
            *Path(f"/lib/{MACHINE}-linux-gnu").iterdir(),
        ]
        kept = [file for file in files if file.name == "sh" or re.fullmatch(SYSTEM, file.name)]
        root = ["bwrap", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        for path in (*kept, "/sys", sys.base_prefix):
            root += ["--ro-bind", path, path]
        self.check(*root, "--bind", self.folder, self.folder)

    def test_the_program_gets_the_signals_and_variables_that_it_would_without_gflops(self):
        env = {"PATH": os.environ["PATH"], "GFLOPS_PEAK": "f64=50", "HOME": str(self.folder)}
        program = ["sh", "-c", "grep SigIgn /proc/self/status; echo $LC_CTYPE"]
        traced = call(self.command, "run", "--quiet", "--", *program, env=env, cwd=self.folder)
        self.assertEqual(traced, call(*program, env=env))

    def test_each_bundled_library_has_its_licence(self):
        with zipfile.ZipFile(WHEEL) as wheel:
            names = wheel.namelist()
            sources = wheel.read(next(n for n in names if n.endswith("licenses/SOURCES")))
        libraries = [name for name in names if re.match(r"gflops\.libs/.", name)]
        self.assertEqual(len(sources.splitlines()), len(libraries))
        expected = {"libdw1", "LGPL-3"} | ({"libzydis4.0"} if MACHINE == "x86_64" else set())
        self.assertLessEqual(expected, {Path(n).name for n in names})


if __name__ == "__main__":
    unittest.main()
