"""Someone who builds and uses the project, in a scratch home and without privileges."""

import os
import pwd
import subprocess
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
TRACED_PROGRAM = """#include <gflops.h>
int main(void)
{
    volatile double x = 3;
    gflops_counts c = COUNT_OPS_AUTO(x = x * x);
    return gflops_counts_print(stdout, &c);
}
"""


def ordinary_identity():
    """Arguments for subprocess that give up root; none where there is no need or no way."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
    try:
        subprocess.run(["meson", "--version"], capture_output=True, check=True, **identity)
    except (OSError, subprocess.CalledProcessError):
        return {}
    return identity


class User:
    """An ordinary user, with a home of their own and none of our variables."""

    def __init__(self, home):
        self.home = home
        self.identity = ordinary_identity()
        self.own(home)
        self.env = {
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "CC": "gcc",
            "CXX": "g++",
            "FC": "gfortran",
            "LC_ALL": "C.UTF-8",
            "GFLOPS_PEAK": "f64=50,f32=100",
        }

    def own(self, folder):
        if self.identity:
            owner = "{user}:{group}".format(**self.identity)
            subprocess.run(["chown", "-R", owner, folder], check=True)

    def run(self, *argv, cwd=None, env=None, succeeds=True):
        variables = {name: str(value) for name, value in (self.env | (env or {})).items()}
        result = subprocess.run(
            argv,
            cwd=cwd or self.home,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            **self.identity,
        )
        assert (result.returncode == 0) == succeeds, f"{argv}:\n{result.stdout}"
        return result.stdout

    def make_folder(self, name, files=None):
        folder = Path(tempfile.mkdtemp(prefix=f"{name} ", dir=self.home))
        for path, text in (files or {}).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        self.own(folder)
        return folder

    def make_project(self, files=None):
        sources = {
            name: (SOURCE / "examples" / name).read_text() for name in ["poisson.c", "heat.f90"]
        }
        sources["traced.c"] = TRACED_PROGRAM
        return self.make_folder("project", sources | (files or {}))
