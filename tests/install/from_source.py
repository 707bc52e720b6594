"""Builds and installs the project as its users do, from a tarball and from a git URL.

These tests compile it three times over, so they are a job of their own: `.ci/run install`. They
work on a repository made of the source tree as it is now, and never as root.
"""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from ordinary_user import SOURCE, User

COUNTED = r"flop: (\d+) counted, \1 by"
HEAT_COUNTED = f"declared: {4 * 20000 * 50} flop"
UNOPTIMISED = "--buildtype=plain"
MULTIARCH = "lib/" + subprocess.getoutput("gcc -print-multiarch")

CMAKE_PROJECT = """cmake_minimum_required(VERSION 3.13)
project(solver LANGUAGES C)
find_package(gflops 0.1 REQUIRED)
add_executable(solver poisson.c)
target_link_libraries(solver gflops::gflops)
"""
MESON_PROJECT = """project('solver', 'c', 'cpp', 'fortran',
  default_options: ['c_std=c11', 'warning_level=3', 'werror=true', 'buildtype=plain'])
foreach name, static : {'shared': false, 'static': true}
  gflops = dependency('gflops', version: '>= 0.1', static: static)
  executable(name, 'poisson.c', c_args: '-Wno-unknown-pragmas', dependencies: gflops)
  executable('traced-' + name, 'traced.c', dependencies: gflops)
endforeach
executable('heat', 'heat.f90', dependencies: dependency('gflops'))
custom_target(output: 'version.txt', command: [find_program('gflops'), '--version'],
  capture: true, build_by_default: true)
"""
WRAP_PROVIDES = "[provide]\ndependency_names = gflops\nprogram_names = gflops\n"

# A machine with nothing but a C compiler, meson and the four libraries.
BARE_TOOLS = "ar as env grep ld ln meson ninja nm pkg-config readelf rm sh".split()
BARE_PACKAGES = ["papi", "jansson", "libxxhash", "libunwind"]
BARE_COMPILER = """#!/bin/sh
for argument; do
    case $argument in
    -fopenmp) exit 1 ;;
    *.c) grep -q Zydis/ "$argument" && exit 1 ;;
    esac
done
exec {gcc} "$@"
"""


def make_repository(repository):
    """Of every file that git does not ignore, whether or not the source is in a repository."""
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", f"--git-dir={repository}", "-c", "user.name=test", "-c", "user.email=test@test"]
    subprocess.run([*git, "init", "--quiet", "--bare", "-b", "main"], env=env, check=True)
    for action in (["add", "--all"], ["commit", "--quiet", "-m", "Snapshot"]):
        subprocess.run([*git, f"--work-tree={SOURCE}", *action], cwd=SOURCE, env=env, check=True)


def describe_unpacked_libunwind():
    """A clone lacks the headers that tools/setup.sh may have unpacked for want of libunwind-dev."""
    unpacked = SOURCE / "subprojects/libunwind/include"
    if unpacked.exists():
        folder = shutil.copytree(unpacked, user.home / "libunwind")
        fields = f"Name: libunwind\nDescription: headers\nVersion: 1\nCflags: -I{folder}\n"
        (folder / "libunwind.pc").write_text(fields)
        user.own(folder)
        user.env["PKG_CONFIG_PATH"] = str(folder)


def make_tarball():
    folder = user.make_folder("release")
    user.run("git", "clone", "--quiet", git_url, folder)
    user.run("meson", "setup", "build", "-Dtests=false", cwd=folder)
    user.run("meson", "dist", "-C", "build", "--no-tests", "--formats=gztar", cwd=folder)
    made = next(folder.glob("build/meson-dist/gflops-*.tar.gz"))
    kept = made.rename(user.home / made.name)
    shutil.rmtree(folder)
    return kept


def setUpModule():
    global user, git_url, tarball
    scratch = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(scratch.cleanup)
    home = Path(scratch.name).resolve()
    make_repository(home / "gflops.git")
    user = User(home)
    git_url = (home / "gflops.git").as_uri()
    describe_unpacked_libunwind()
    tarball = make_tarball()


def can_build_tracer():
    needs = {"aarch64": True, "x86_64": Path("/usr/include/Zydis/Zydis.h").exists()}
    return needs.get(os.uname().machine, False)


def options_of(build):
    options = json.loads(user.run("meson", "introspect", "--buildoptions", build))
    return {option["name"]: option["value"] for option in options}


class UsesOfAPrefix:
    """What must work once nothing is left but the prefix. Each is tried in every such prefix."""

    prefixes: dict[Path, str]  # with their library folders
    has_tracer: bool

    def flags(self, prefix, *options):
        folder = prefix / self.prefixes[prefix] / "pkgconfig"
        flags = user.run("pkg-config", *options, "gflops", env={"PKG_CONFIG_PATH": folder})
        if "--static" in options:
            flags = flags.replace("-lgflops", "-l:libgflops.a")
        return shlex.split(flags)

    def compile(self, prefix, source, *options):
        project = user.make_project()
        flags = self.flags(prefix, "--cflags", "--libs", *options)
        user.run("gcc", "-fopenmp", source, *flags, "-o", "program", cwd=project)
        return project / "program"

    def check_solver(self, prefix, solver):
        profile = solver.parent / "gflops.json"
        output = user.run(solver, "20", env={"GFLOPS_OUT": profile, "OMP_NUM_THREADS": 2})
        self.assertRegex(output, COUNTED)
        self.assertIn("stencil", user.run(prefix / "bin/gflops", "report", profile))

    def test_pkg_config(self):
        for prefix in self.prefixes:
            with self.subTest(prefix.name):
                solver = self.compile(prefix, "poisson.c")
                self.assertIn(f"libgflops.so.0 => {prefix}/", user.run("ldd", solver))
                self.check_solver(prefix, solver)

    def test_pkg_config_for_the_static_library(self):
        for prefix in self.prefixes:
            with self.subTest(prefix.name):
                solver = self.compile(prefix, "poisson.c", "--static")
                self.assertNotIn("libgflops", user.run("ldd", solver))
                self.check_solver(prefix, solver)

    def test_cmake(self):
        for prefix in self.prefixes:
            with self.subTest(prefix.name):
                project = user.make_project({"CMakeLists.txt": CMAKE_PROJECT})
                search = f"-DCMAKE_PREFIX_PATH={prefix}"
                user.run("cmake", "-GNinja", "-S.", "-Bbuild", search, cwd=project)
                user.run("cmake", "--build", "build", cwd=project)
                self.assertIn(f"=> {prefix}/", user.run("ldd", project / "build/solver"))
                self.check_solver(prefix, project / "build/solver")

    def test_the_library_finds_its_tracer(self):
        expected = "Flop Counter: 1 flop" if self.has_tracer else "(Zydis|x86-64)"
        for prefix in self.prefixes:
            for options in ([], ["--static"]):
                with self.subTest(prefix.name, options=options):
                    self.assertRegex(user.run(self.compile(prefix, "traced.c", *options)), expected)

    def test_the_command_finds_its_parts_through_a_link(self):
        for prefix in self.prefixes:
            with self.subTest(prefix.name):
                solver = self.compile(prefix, "poisson.c")
                link = solver.with_name("link")
                link.symlink_to(prefix / "bin/gflops")
                tracing = [] if self.has_tracer else ["--no-trace"]
                # Each program that is started needs the loader anew.
                user.run(link, "run", *tracing, "--", "env", solver, "5", cwd=link.parent)
                report = json.loads(user.run(link, "report", "-f", "json", cwd=link.parent))
                self.assertEqual(report["total"]["source"], "macros" if tracing else "trace")
                self.assertGreater(report["total"]["flop"], 0)

    def test_the_doctor_sees_every_part(self):
        for prefix in self.prefixes:
            with self.subTest(prefix.name):
                # Its exit status is for the other checks too, which are of the machine.
                script = '"$0" doctor --format json 2>/dev/null || true'
                checks = json.loads(user.run("sh", "-c", script, prefix / "bin/gflops"))["checks"]
                parts = next(check for check in checks if check["name"] == "parts")
                self.assertEqual(parts["status"], "ok", parts)
                self.assertIn(f"{prefix}/", parts["message"])

    def test_the_manual_and_the_completions_are_there(self):
        for prefix in self.prefixes:
            for path in [
                "man/man1/gflops-run.1",
                "man/man3/gflops.3",
                "gflops/grafana.json",
                "gflops/rules.yml",
                "doc/gflops/docs/install.md",
                "bash-completion/completions/gflops",
                "zsh/site-functions/_gflops",
                "fish/vendor_completions.d/gflops.fish",
            ]:
                self.assertIn("gflops", (prefix / "share" / path).read_text())


class FromTheTarball(UsesOfAPrefix, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        source = user.make_folder("source")
        user.run("tar", "--extract", "--strip-components=1", "--file", tarball, cwd=source)
        user.run("meson", "setup", "build", UNOPTIMISED, "-Dtests=false", cwd=source)

        def install(prefix, libdir, *options, env=None):
            settings = [f"--prefix={prefix}", f"--libdir={libdir}", *options]
            user.run("meson", "configure", "build", *settings, cwd=source)
            user.run("meson", "install", "-C", "build", cwd=source, env=env)

        spaced, staged, moved = (user.home / name for name in ["my tools", "staged", "moved here"])
        install(spaced, "lib64")

        stage = user.make_folder("stage")
        install(staged, MULTIARCH, env={"DESTDIR": stage})
        cls.wrote_past_the_stage = staged.exists()
        (stage / staged.relative_to("/")).rename(staged)

        install(user.home / "first", "lib", "-Dpkgconfig.relocatable=true")
        (user.home / "first").rename(moved)

        shutil.rmtree(source)
        cls.prefixes = {spaced: "lib64", staged: MULTIARCH, moved: "lib"}
        cls.has_tracer = can_build_tracer()

    def test_fortran_and_python(self):
        script = "import gflops; print(gflops.__file__, gflops.count_ops(lambda: None).flop)"
        for prefix in self.prefixes:
            with self.subTest(prefix.name):
                project = user.make_project()
                user.run(
                    "gfortran", "heat.f90", *self.flags(prefix, "--cflags", "--libs"), cwd=project
                )
                self.assertIn(HEAT_COUNTED, user.run(project / "a.out"))

                packages = next(prefix.glob("lib/python3*/*-packages"))
                output = user.run("python3", "-c", script, env={"PYTHONPATH": packages})
                self.assertIn(f"{packages}/gflops/", output)

    def test_an_ordinary_user_installed_it(self):
        if os.geteuid() == 0 and not user.identity:
            self.skipTest("only root can run meson here")
        for prefix in self.prefixes:
            self.assertNotIn(0, {path.lstat().st_uid for path in prefix.rglob("*")})

    def test_destdir_takes_everything(self):
        self.assertFalse(self.wrote_past_the_stage)

    def test_a_missing_loader_is_named(self):
        if not self.has_tracer:
            self.skipTest("this build has no tracer")
        alone = shutil.copy(user.home / "moved here/bin/gflops", user.make_folder("alone"))
        refusal = user.run(alone, "run", "true", succeeds=False)
        self.assertIn(f"cannot find the tracer, {user.home}/first/lib/gflops/", refusal)


class FromGitOnABareMachine(UsesOfAPrefix, unittest.TestCase):
    @classmethod
    def make_bare_environment(cls):
        compiler = BARE_COMPILER.format(gcc=shutil.which("gcc"))
        folder = user.make_folder("bare", {"cc": compiler})
        (folder / "cc").chmod(0o755)
        for tool in BARE_TOOLS:
            (folder / tool).symlink_to(shutil.which(tool))
        needed = user.run("pkg-config", "--print-requires-private", *BARE_PACKAGES).splitlines()
        for package in BARE_PACKAGES + [line.split()[0] for line in needed]:
            place = user.run("pkg-config", "--variable=pcfiledir", package).strip()
            shutil.copy(Path(place, f"{package}.pc"), folder)
        return {"PATH": folder, "PKG_CONFIG_LIBDIR": folder, "CC": "cc", "CXX": "c++"}

    @classmethod
    def meson(cls, source, *arguments, **options):
        return user.run("meson", *arguments, cwd=source, env=cls.bare, **options)

    @classmethod
    def clone(cls):
        source = user.make_folder("clone")
        user.run("git", "clone", "--quiet", git_url, source)
        return source

    @classmethod
    def setUpClass(cls):
        cls.bare = cls.make_bare_environment()
        source, prefix = cls.clone(), user.home / "core"
        options = [UNOPTIMISED, f"--prefix={prefix}", "-Dd3_dir=/nonexistent", "-Dwerror=true"]
        cls.summary = cls.meson(source, "setup", "build", *options).split("Optional parts")[1]
        cls.meson(source, "install", "-C", "build")
        cls.prefixes = {prefix: options_of(source / "build")["libdir"]}
        cls.has_tracer = False
        cls.left_in_the_source = user.run("git", "status", "--porcelain", cwd=source)
        shutil.rmtree(source)

    def test_the_summary_names_what_brings_each_missing_part(self):
        for part, package in {
            "tracer": "libzydis-dev",
            "libdw": "libdw-dev",
            "hwloc": "libhwloc-dev",
            "dashboard": "node-d3",
            "fortran": "gfortran",
            "test_dependencies": "libcmocka-dev",
        }.items():
            self.assertRegex(self.summary, rf"{part} *: NO, needs .*{package}")

    def test_the_source_is_left_as_it_was(self):
        self.assertEqual(self.left_in_the_source, "")

    def test_a_part_that_is_asked_for_is_not_left_out(self):
        source = self.clone()
        for option, cause in {"test_dependencies": "cmocka", "hwloc": "hwloc"}.items():
            refusal = self.meson(source, "setup", option, f"-D{option}=enabled", succeeds=False)
            self.assertRegex(refusal, f"ERROR: .*{cause}")

    def test_the_tests_script_insists_on_their_dependencies(self):
        source = self.clone()
        (source / "tools/setup.sh").write_text("#!/bin/sh\n")
        env = self.bare | {"PATH": f"{self.bare['PATH']}:{os.environ['PATH']}", "CMAKE": "false"}
        refusal = user.run("tests/run.sh", cwd=source, env=env, succeeds=False)
        self.assertRegex(refusal, "ERROR: .*cmocka")


class AsASubproject(unittest.TestCase):
    def set_up(self, wrap):
        files = {"meson.build": MESON_PROJECT, "subprojects/gflops.wrap": wrap + WRAP_PROVIDES}
        project = user.make_project(files)
        user.run("meson", "setup", "build", "--force-fallback-for=gflops", cwd=project)
        return project

    def test_from_a_git_url(self):
        project = self.set_up(f"[wrap-git]\nurl = {git_url}\nrevision = main\n")
        user.run("meson", "compile", "-C", "build", cwd=project)
        build = project / "build"
        self.assertRegex((build / "version.txt").read_text(), r"^gflops \d")
        self.assertIn(HEAT_COUNTED, user.run(build / "heat"))
        for link in ["shared", "static"]:
            self.assertRegex(user.run(build / link, "20"), COUNTED)
            self.assertEqual("libgflops" in user.run("ldd", build / link), link == "shared")
            if can_build_tracer():
                self.assertIn("Flop Counter: 1 flop", user.run(build / f"traced-{link}"))

    def test_from_a_folder_it_asks_for_no_other_language(self):
        lines = "project('solver', 'c')\nassert(dependency('gflops').type_name() == 'internal')\n"
        lines += "add_languages('cpp')\nassert(get_option('cpp_std') == 'none')\n"
        project = user.make_project({"meson.build": lines})
        user.run("git", "clone", "--quiet", git_url, project / "subprojects/gflops")
        output = user.run("meson", "setup", "build", "--force-fallback-for=gflops", cwd=project)
        self.assertNotIn("gflops| C++ compiler", output)

    def test_from_the_tarball_it_leaves_the_parent_as_it_is(self):
        project = self.set_up(
            f"[wrap-file]\ndirectory = {tarball.name.removesuffix('.tar.gz')}\n"
            f"source_url = {tarball.as_uri()}\nsource_filename = {tarball.name}\n"
            f"source_hash = {hashlib.sha256(tarball.read_bytes()).hexdigest()}\n"
        )
        build = project / "build"
        self.assertEqual(json.loads(user.run("meson", "introspect", "--tests", build)), [])
        self.assertNotRegex((build / "build.ninja").read_text(), "/(tests|examples)/")
        self.assertNotRegex((build / "meson-logs/meson-log.txt").read_text(), "(?i)cmocka|openmp")

        alone = user.make_project({"meson.build": MESON_PROJECT.split("foreach")[0]})
        user.run("meson", "setup", "build", "--force-fallback-for=gflops", cwd=alone)
        expected, options = options_of(alone / "build"), options_of(build)
        self.assertEqual({name: options[name] for name in expected}, expected)


if __name__ == "__main__":
    unittest.main()
