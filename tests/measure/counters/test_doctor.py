"""gflops doctor, in a moved copy of the installation that each test may break."""

import json
import platform
import shutil
import subprocess
import unittest
from pathlib import Path

from counters import PROGRAMS
from installed import InstalledTest
from support import ProgramTest

CHECKS = "parts clock macros tracer run sampling hardware peak noise cache".split()
ON_ARM = platform.machine() == "aarch64"


class Usage(ProgramTest):
    def test_bad_usage(self):
        self.assertIn("'now'", self.gflops("doctor", "now", status=2).stderr)
        self.assertIn("json", self.gflops("doctor", "--format", "xml", status=2).stderr)


class Doctor(InstalledTest):
    def setUp(self):
        super().setUp()
        moved = self.folder / "a moved prefix"
        ignored = shutil.ignore_patterns("*.a", "include", "share")
        shutil.copytree(self.prefix.path, moved, symlinks=True, ignore=ignored)
        self.command = moved / "bin/gflops"
        self.parts = moved / self.prefix.libraries.relative_to(self.prefix.path) / "gflops"

    def examine(self, *before, **env):
        """The checks by name. The exit status must follow from them."""
        settings = self.prefix.env | {"XDG_CACHE_HOME": str(self.folder / "cache")} | env
        argv = [*before, self.command, "doctor", "--format", "json"]
        result = subprocess.run(argv, env=settings, capture_output=True, timeout=240, check=False)
        report = json.loads(result.stdout)
        checks = {check["name"]: check for check in report["checks"]}
        sound = all(check["status"] != "failed" for check in checks.values())
        self.assertEqual((result.returncode, report["ok"]), (0 if sound else 1, sound))
        return checks

    def assert_status(self, check, status, words):
        self.assertEqual(check["status"], status, check)
        self.assertIn(words, check["message"])
        self.assertEqual(check["remedy"] is None, status in ("ok", "skipped"))

    def need_tracer(self):
        if not self.prefix.has_tracer:
            self.skipTest("this build has no tracer")

    def test_a_sound_installation_passes_whatever_the_users_settings(self):
        checks = self.examine(GFLOPS_OUT=str(self.folder / "mine.json"), GFLOPS_CALL_PATHS="1")
        self.assertEqual(list(checks), CHECKS)
        self.assert_status(checks["parts"], "ok", "a moved prefix")
        for name in "clock", "macros", "cache":
            self.assert_status(checks[name], "ok", "")
        self.assertFalse((self.folder / "mine.json").exists())
        for name in "tracer", "run":
            if not self.prefix.has_tracer:
                self.assert_status(checks[name], "skipped", "no tracer")
                continue
            self.assert_status(checks[name], "ok", "scalar, neon" if ON_ARM else "scalar, sse2")
            flags = Path("/proc/cpuinfo").read_text().split()
            self.assertEqual("avx512" in checks[name]["message"], "avx512f" in flags)
            self.assertEqual("sve-partial" in checks[name]["message"], "sve" in flags)
            self.assertEqual("emulation" in checks[name]["message"], ON_ARM and name == "tracer")

    def test_the_text_has_a_line_for_each_check(self):
        argv = [self.command, "doctor"]
        env = self.prefix.env | {"XDG_CACHE_HOME": str(self.folder)}
        text = subprocess.run(argv, env=env, capture_output=True, text=True, check=False).stdout
        self.assertEqual([line.split()[0] for line in text.splitlines()[:-2]], CHECKS)

    def test_a_missing_part(self):
        original = subprocess.run(
            ["pkg-config", "--variable=libdir", "gflops"], capture_output=True, check=False
        )
        if original.returncode == 0:
            self.skipTest("gflops is installed here, and the command may find that one's parts")
        (self.parts / "gflops-probe").unlink()
        checks = self.examine()
        self.assert_status(checks["parts"], "failed", "gflops-probe")
        self.assert_status(checks["macros"], "skipped", "missing")

    def test_a_broken_tracer(self):
        self.need_tracer()
        (self.parts / "libgflops-trace.so").write_text("no library")
        shutil.copy("/bin/false", self.parts / "gflops-loader")
        checks = self.examine()
        self.assert_status(checks["macros"], "ok", "")
        self.assert_status(checks["tracer"], "failed", "its module could not be loaded")
        self.assert_status(checks["run"], "failed", "The probe fails")

    def test_a_wrong_choice_of_tracer(self):
        self.need_tracer()
        checks = self.examine(GFLOPS_TRACER=str(self.folder / "missing.so"))
        self.assert_status(checks["tracer"], "failed", "its module")
        self.assertIn("GFLOPS_TRACER", checks["tracer"]["remedy"])

    def test_sources_that_miscount(self):
        """The probe's kernels each do a flop less than it says, as if one had been lost."""
        probe = self.parts / "gflops-probe"
        probe.rename(self.parts / "real")
        script = '"${0%/*}/real" "$1" | while read -r n rest; do echo $((n + 1)) "$rest"; done'
        probe.write_text(f"#!/bin/sh\n{script}\n")
        probe.chmod(0o755)
        checks = self.examine()
        self.assert_status(checks["macros"], "failed", "2,000 flop for f64 dot, not 2,001")
        first = "92,000 flop for f32 scalar add" if ON_ARM else "28,000 flop for f80 x87 add"
        words = f"{first}, not {first[:2]},001"
        for name in ("tracer", "run") if self.prefix.has_tracer else ():
            self.assert_status(checks[name], "failed", words)

    def test_a_refusal_of_timers_and_a_useless_cache_are_advice(self):
        without = [PROGRAMS / "without", "timer_create"]
        if subprocess.run([*without, "/bin/true"], check=False).returncode:
            self.skipTest("the kernel has no seccomp filters")
        (self.folder / "file").touch()
        checks = self.examine(*without, XDG_CACHE_HOME=str(self.folder / "file"))
        self.assert_status(checks["cache"], "advice", "Not a directory")
        if self.prefix.has_tracer:
            self.assert_status(checks["run"], "ok", "")
            self.assert_status(checks["sampling"], "advice", "")

    def test_counters_and_clocks(self):
        """In pairs, to save runs."""
        shutil.copy(PROGRAMS / "gflops-mock", self.command)
        cases = [
            ("zen3", "ok", "PAPI_FP_OPS", "still", "stands still"),
            ("haswell", "advice", "no hardware count of flop", "back", "steps back"),
            ("fma-once", "failed", "counted 8,000 flop", "drift", "rate changes"),
        ]
        preload = str(PROGRAMS / "libbad_clock.so")
        for model, status, words, fault, clock_words in cases:
            with self.subTest(model):
                checks = self.examine(MOCK_CPU=model, LD_PRELOAD=preload, BAD_CLOCK=fault)
                self.assert_status(checks["hardware"], status, words)
                self.assert_status(checks["clock"], "failed", clock_words)


unittest.main()
