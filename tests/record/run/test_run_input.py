"""The command line of gflops run, and what it refuses before anything has run."""

import os
import shutil
import subprocess
import unittest

from running import (
    BUILT,
    OBSTACLE,
    PEAKS,
    WORKER,
    RunTest,
    main,
    needs_tracer,
    program_32_bit,
)

TOUCH = ("/bin/sh", "-c", ": > ran")


def path_from(start):
    """The rest leads to the emulator, in a cross build."""
    return {"PATH": f"{start}:{os.environ['PATH']}"}


class Untraced(RunTest):
    options = ("--no-trace",)

    def refuse(self, *argv, status, **options):
        result = self.launch(*argv, status=status, **options)
        self.assertFalse((self.folder / "gflops.json").exists())
        self.assertFalse((self.folder / "ran").exists())
        return result.stderr

    def test_a_missing_program_is_127(self):
        self.assertIn("no-such: command not found", self.refuse("no-such", status=127))
        self.assertIn("./no-such: No such file", self.refuse("./no-such", status=127))
        self.assertIn("command not found", self.refuse("", status=127))

    def test_a_program_beside_us_is_pointed_out(self):
        self.write("solver", "#!/bin/sh\n")
        self.assertIn("./ before", self.refuse("solver", status=127, env={"PATH": "/usr/bin:/bin"}))

    def test_a_missing_interpreter_is_named_as_the_cause(self):
        script = self.write("script", "#!/no/such/shell\n")
        self.assertIn("interpreter was not found", self.refuse(script, status=127))

    def test_what_cannot_be_run_is_126(self):
        plain = self.write("plain", "#!/bin/sh\n", 0o644)
        self.assertIn("Permission denied", self.refuse(plain, status=126))
        self.assertIn("Is a directory", self.refuse("/", status=126))
        self.refuse(self.write("data", b"\1\0\2\0\n"), status=126)
        self.refuse("plain", status=126, env=path_from(self.folder))

    def test_the_path_is_searched_as_by_a_shell(self):
        self.write("first/tool", "#!/bin/sh\necho first\n", 0o644)
        (self.folder / "second/tool").mkdir(parents=True)
        self.write("tool", "#!/bin/sh\necho here\n")
        self.write("last/tool", "#!/bin/sh\necho last\n")
        for path, found in ("first:second:last", "last\n"), ("first::last", "here\n"):
            self.assertEqual(self.launch("tool", env=path_from(path)).stdout, found)

    def test_a_text_file_goes_to_the_shell(self):
        self.write("bare", 'echo "$0" "$2"; exit 4\n')
        self.assertEqual(self.launch("./bare", "a", "b c", status=4).stdout, "./bare b c\n")

    def test_options_after_the_program_are_its_own(self):
        for dashes in [], ["--"]:
            result = self.launch(*dashes, "/bin/echo", "-o", "x", "--help", "--")
            self.assertEqual(result.stdout, "-o x --help --\n")

    def test_bad_usage_is_2(self):
        self.assertIn("no program", self.refuse(status=2))
        self.assertIn("no program", self.refuse("--", status=2))
        self.assertIn("--fast", self.refuse("--fast", *TOUCH, status=2))
        self.assertIn("needs a value", self.refuse("-o", status=2))
        self.assertIn("--no-trace", self.refuse("--no-trace", "--bytes", *TOUCH, status=2))
        self.assertIn("--native-time", self.launch("--help").stdout)

    def test_an_unwritable_output_is_refused_first(self):
        self.write("file", "")
        for path in "missing/out.json", ".", "file/out.json", "/proc/out.json", "", "x" * 300:
            with self.subTest(path):
                self.assertIn("cannot write", self.refuse("-o", path, *TOUCH, status=2))

    def test_the_program_is_not_overwritten(self):
        script = self.write("script", "#!/bin/sh\n: > ran\n")
        self.assertIn("replace the program", self.refuse("-o", "script", script, status=2))

    def test_a_refusal_keeps_the_old_profile(self):
        self.write("old.json", "old")
        self.refuse("-o", "old.json", self.write("data", b"\1\0\n"), status=126)
        self.assertEqual((self.folder / "old.json").read_text(), "old")

    def test_an_output_that_is_lost_meanwhile_fails_the_run(self):
        (self.folder / "out").mkdir()
        result = self.launch("-q", "-o", "out/profile.json", "/bin/rmdir", "out", status=2)
        self.assertIn("cannot write", result.stderr)
        self.assertIn("Rate ", result.stderr)

    def test_marks_in_the_output(self):
        rank = {"OMPI_COMM_WORLD_RANK": "3", "OMPI_COMM_WORLD_SIZE": "4"}
        pid = int(self.launch("-o", "a-%p-%r-%%.json", "/bin/sh", "-c", "echo $$", env=rank).stdout)
        self.launch("/bin/true", env=rank)
        self.assertCountEqual(os.listdir(self.folder), [f"a-{pid}-3-%.json", "gflops.3.json"])

    def test_the_summary_goes_to_standard_error_and_nothing_is_left(self):
        result = self.launch("/bin/true", env={"TMPDIR": str(self.folder)})
        self.assertEqual(result.stdout, "")
        self.assertRegex(
            result.stderr, r"(?s)^gflops: /bin/true\nRate .*\nWhat to fix.*gflops.json"
        )
        self.assertEqual(os.listdir(self.folder), ["gflops.json"])
        self.assertEqual(self.launch("--quiet", "/bin/true").stderr, "")

    def test_the_profile_can_go_to_standard_output(self):
        self.write("piped.json", self.launch("-o", "-", "/bin/true").stdout)
        self.assertEqual(self.result("piped.json")["program"], "/bin/true")


@needs_tracer
class Traced(Untraced):
    options = ()

    def test_a_32_bit_program_is_refused(self):
        self.assertIn("32-bit", self.refuse(self.write("old", program_32_bit()), status=126))

    def test_a_32_bit_child_runs_natively(self):
        old = self.write("old", program_32_bit())
        try:
            subprocess.run([old], check=False)
        except OSError:
            self.skipTest("this kernel runs no 32-bit programs")
        result = self.launch("sh", "-c", f"{old}; echo $?; {WORKER} plain 7")
        self.assertEqual(result.stdout, "3\n")
        report = self.result()
        self.assertEqual(report["total"]["incomplete"], ["child-untraced"])
        self.assertEqual(report["total"]["flop"], 7)
        self.expect_warning(report, old, "32-bit")
        [child] = [process for process in report["per_process"] if process["untraced"]]
        self.assertIsNone(child["flop"])

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_a_setuid_program(self):
        program = shutil.copy(shutil.which("id"), self.folder)
        try:
            os.chown(program, 12345, -1)
        except OSError:
            self.skipTest("there is no other user here")
        os.chmod(program, 0o4755)
        if subprocess.check_output([program, "-u"]) != b"12345\n":
            self.skipTest("setuid has no effect here")
        self.assertIn("setuid", self.refuse(program, status=126))
        self.assertEqual(self.launch("sh", "-c", f"{program} -u; :").stdout, "12345\n")
        self.expect_warning(self.result(), program, "setuid")

    @unittest.skipUnless(shutil.which("meson"), "meson is not installed")
    def test_an_installed_copy_finds_its_tracer_after_a_move(self):
        install = ["meson", "install", "-C", BUILT.parents[2], "--no-rebuild", "--quiet"]
        subprocess.run([*install, "--destdir", self.folder / "moved"], check=True)
        [command] = (self.folder / "moved").rglob("bin/gflops")
        self.run_program(command, "run", WORKER, "plain", "12", env=PEAKS)
        self.assertEqual(self.result()["total"]["flop"], 12)


class WithoutTracer(RunTest):
    @unittest.skipUnless(OBSTACLE in ("x86-64", "Zydis"), "this build has the tracer")
    def test_the_way_out_is_named(self):
        self.assertIn("--no-trace", self.launch(*TOUCH, status=2).stderr)


if __name__ == "__main__":
    main()
