"""An installed copy of the current build, which all tests share and none may change.

Register a test that uses it with `env: installed_env` and `depends: installed_targets`.
"""

import fcntl
import functools
import json
import os
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

from support import WRAPPER, ProgramTest

SOURCE = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ["GFLOPS_TEST_BUILD"])
CC = shlex.split(os.environ["GFLOPS_TEST_CC"])
CXX = shlex.split(os.environ["GFLOPS_TEST_CXX"])


class Prefix:
    """Where an installation has its parts, and the variables that its user would set."""

    def __init__(self, path, libdir):
        self.path = Path(path)
        self.libraries = self.path / libdir
        self.command = self.path / "bin/gflops"
        self.has_tracer = (self.libraries / "gflops/libgflops-trace.so").exists()
        self.env = {
            "PATH": f"{self.command.parent}:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": first_in("PKG_CONFIG_PATH", self.libraries / "pkgconfig"),
            "CMAKE_PREFIX_PATH": first_in("CMAKE_PREFIX_PATH", self.path),
        }


def first_in(variable, folder):
    return ":".join(filter(None, [str(folder), os.environ.get(variable)]))


def introspect(what):
    return json.loads((BUILD / f"meson-info/intro-{what}.json").read_text())


def state_of_build():
    """Changes whenever a file that would be installed does."""
    files = []
    for source in map(Path, introspect("installed")):
        files += sorted(source.rglob("*")) if source.is_dir() else [source]
    return "".join(f"{file} {file.stat().st_mtime_ns}\n" for file in files if file.is_file())


def install(root, prefix, configured):
    shutil.rmtree(root, ignore_errors=True)
    command = ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", root]
    subprocess.run(command, check=True)
    description = next(root.rglob("gflops.pc"))
    text = description.read_text()
    description.write_text(text.replace(f"prefix={configured}\n", f"prefix={prefix}\n", 1))


@functools.cache
def installed_copy():
    """The first test to ask for it after a change to the build installs it."""
    options = {option["name"]: option["value"] for option in introspect("buildoptions")}
    root = BUILD / "tests/install/copy"
    prefix = root / options["prefix"].lstrip("/")
    with open(root.with_suffix(".state"), "a+") as record:
        fcntl.flock(record, fcntl.LOCK_EX)
        record.seek(0)
        state = state_of_build()
        if record.read() != state or not root.exists():
            record.truncate(0)
            install(root, prefix, options["prefix"])
            record.write(state)
    copy = Prefix(prefix, options["libdir"])
    if options["prefix"] == "/usr":
        copy.env["LD_LIBRARY_PATH"] = str(copy.libraries)
    return copy


@unittest.skipIf(WRAPPER, "a cross build is installed for the other machine")
@unittest.skipIf(os.environ["GFLOPS_TEST_SANITIZER"] != "none", "the library needs its sanitizer")
class InstalledTest(ProgramTest):
    """Runs everything in a scratch folder, with the installed copy on the search paths."""

    def setUp(self):
        super().setUp()
        self.prefix = installed_copy()

    def run_program(self, *argv, env=None, **options):
        env = self.prefix.env | {"GFLOPS_PEAK": "f64=50,f32=100"} | (env or {})
        return super().run_program(*argv, env=env, **options)

    def gflops(self, *argv, **options):
        return self.run_program(self.prefix.command, *argv, **options)

    def call(self, *argv, **options):
        """The output of a program or tool that must succeed."""
        return self.run_program(*argv, **options).stdout

    def flags(self, *options):
        return shlex.split(self.call("pkg-config", *options, "gflops"))
