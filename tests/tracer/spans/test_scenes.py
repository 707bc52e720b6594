"""What a program with COUNT_OPS_AUTO prints and stores, with the tracer and without."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from support import COMMAND, WRAPPER, ProgramTest

PROGRAMS = Path(sys.argv.pop(1))
SANITIZED = sys.argv.pop(1) != "none"
# Words of the cause, in a build whose programs cannot be traced.
OBSTACLE = sys.argv.pop(1)
USAGE = 2
# Runs a command with a /dev in which plain files stand for NVIDIA's devices.
MOCK_DEVICES = """mkdir -p dev && touch dev/null dev/nvidiactl && echo >dev/nvidia-uvm &&
mount --bind /dev/null dev/null && mount --rbind dev /dev && exec "$@" """
WITH_GPU = ("unshare", "--map-root-user", "--mount", "sh", "-c", MOCK_DEVICES, "sh")


class SceneTest(ProgramTest):
    def play(self, scene, program="scenes", env=None, under=()):
        settings = {"GFLOPS_OUT": "gflops.json", "GFLOPS_PEAK": "f64=50"} | (env or {})
        return self.run_program(*under, PROGRAMS / program, scene, env=settings)

    def assert_falls_back(self, cause, **options):
        result = self.play("once", **options)
        self.assertIn("runs: 1\nFlop Counter: n/a flop\n", result.stdout)
        self.assertIn(cause, result.stdout)
        self.assertIn(cause, result.stderr)
        report = self.report()
        self.assertFalse(report["complete"])
        self.assertTrue(any(cause in warning for warning in report["warnings"]))
        for entry in report["total"], report["regions"][0]:
            self.assertEqual((entry["flop"], entry["incomplete"]), (None, ["no-tracer"]))


@unittest.skipUnless(OBSTACLE, "the tracer works in this build")
class Untraceable(SceneTest):
    def test_statements_run_once(self):
        self.assert_falls_back(OBSTACLE)

    def test_benchmarks_are_still_timed(self):
        self.play("benchmarks")
        both, plain, *_ = self.report()["benchmarks"]
        self.assertEqual((both["source"], both["flop"]), ("macros", 20))
        self.assertEqual((plain["flop"], plain["incomplete"]), (None, ["no-tracer"]))
        self.assertGreater(plain["seconds"], 0)


@unittest.skipIf(OBSTACLE, f"no tracer: {OBSTACLE}")
class Traced(SceneTest):
    def test_one_span(self):
        for program in "scenes", "scenes-static":
            self.assertIn("runs: 1\nFlop Counter: 1000 flop\n", self.play("once", program).stdout)
            report = self.report()
            region, total = report["regions"][0], report["total"]
            self.assertTrue(report["complete"])
            self.assertEqual((region["source"], region["ops"]), ("trace", {"add64": 1000}))
            self.assertEqual(region["widths"]["scalar"]["flop"], 1000)
            self.assertIn("time-traced", region["caveats"])
            self.assertNotIn("partly-traced", region["caveats"])
            self.assertEqual(total["flop"], 1000)
            self.assertIn("partly-traced", total["caveats"])

    def test_macros_around_and_inside(self):
        self.play("both", env={"GFLOPS_CALL_PATHS": "1"})
        solve, span = self.report()["regions"]
        self.assertEqual((solve["source"], solve["flop"]), ("macros", 520))
        self.assertEqual(list(solve["sources"]), ["macros"])
        self.assertIn("traced-inside", solve["caveats"])
        flop = {source: counts["flop"] for source, counts in span["sources"].items()}
        self.assertEqual(flop, {"macros": 20, "trace": 40020})
        self.assertEqual([share["flop"] for share in span["per_thread"]], [10020, 30000])
        self.assertEqual([caller["flop"] for caller in span["callers"]], [40020])

    def test_exit_inside(self):
        self.play("leave")
        region = self.report()["regions"][0]
        self.assertEqual((region["flop"], region["incomplete"]), (12, ["unclosed"]))

    def test_benchmarks(self):
        stdout = self.play("benchmarks", env={"GFLOPS_CACHES": "32K,1M,8M"}).stdout
        self.assertIn("A run executed 320 flop; its macros counted 20.", stdout)
        both, varying, threaded, nearly_even = self.report()["benchmarks"]
        self.assertEqual((both["source"], both["flop"], both["incomplete"]), ("trace", 320, []))
        self.assertEqual(both["sources"]["macros"]["flop"], 20)
        self.assertNotIn("time-traced", both["caveats"])
        self.assertEqual(varying["incomplete"], ["varying"])
        self.assertEqual((threaded["flop"], threaded["threads_at_once"]), (40000, 2))
        self.assertEqual((varying["least_flop"], varying["most_flop"]), (100, 300))
        self.assertEqual(nearly_even["incomplete"], [])
        self.assertIn("A run did from 100000 to 100001 flop.", stdout)
        self.assertNotIn("least_flop", both)
        self.assertGreater(both["bytes"], 0)
        total = self.report()["total"]
        self.assertEqual((total["bytes"], total["traffic"]), (None, None))

    def test_floating_point_in_software(self):
        for under in ((),) if SANITIZED else ((), (COMMAND, "run", "--")):
            if "computed" not in self.play("soft-float", under=under).stdout:
                self.skipTest("this compiler has no decimal floating point")
            report = self.report()
            quad, decimal = sorted(report["regions"], key=lambda row: -row["flop"])
            self.assertEqual(
                (quad["ops"], quad["incomplete"]), ({"add128": 1000, "div128": 1000}, [])
            )
            self.assertEqual(decimal["incomplete"], ["soft-float"])
            self.assertIn("soft-float", report["total"]["incomplete"])

    def need_mock_gpu(self):
        if WRAPPER:
            self.skipTest("the emulator cannot run unshare")
        if not shutil.which("unshare") or subprocess.call([*WITH_GPU, "true"], cwd=self.folder):
            self.skipTest("a /dev of its own needs user namespaces")

    def test_work_on_a_gpu_is_said_to_be_missing(self):
        self.need_mock_gpu()
        for under in (WITH_GPU,) if SANITIZED else (WITH_GPU, (*WITH_GPU, COMMAND, "run", "--")):
            for scene, marks in ("lists-gpus", []), ("computes-on-gpu", ["gpu"]):
                stdout = self.play(scene, under=under).stdout
                self.assertEqual("uses a GPU" in stdout, bool(marks))
                report = self.report()
                regions = {row["flop"]: row["incomplete"] for row in report["regions"]}
                self.assertEqual(
                    (regions, report["total"]["incomplete"]), ({1: [], 2: marks}, marks)
                )

    @unittest.skipIf(SANITIZED, "the sanitizers have an _exit of their own")
    def test_so_it_is_in_a_child(self):
        self.need_mock_gpu()
        for ending in "exits", "is-killed", "stays":
            self.play(f"gpu-child-{ending}", under=WITH_GPU)
            report = self.report()
            for entry in report["total"], report["regions"][0]:
                self.assertIn("gpu", entry["incomplete"], ending)

    @unittest.skipIf(SANITIZED, "a sanitized command is too slow to be sure of a look")
    @unittest.skipIf("GFLOPS_TEST_SLOW" in os.environ, "an emulated command is too slow for a look")
    def test_so_it_is_for_a_program_without_the_library(self):
        self.need_mock_gpu()
        script = (
            "import mmap, os, time\n"
            "context = mmap.mmap(os.open('/dev/nvidia-uvm', os.O_RDWR), 1)\n"
            "time.sleep(0.5)"
        )
        command = (COMMAND, "run", "--", sys.executable, "-IS", "-c", script)
        self.run_program(*WITH_GPU, *command, env={"GFLOPS_PEAK": "f64=50,f32=100"})
        self.assertEqual(self.report()["total"]["incomplete"], ["gpu"])

    def test_a_suite_traces_the_cases_that_ask(self):
        self.play("suite")
        cases = {
            case["name"]: (case["source"], case["flop"]) for case in self.report()["benchmarks"]
        }
        self.assertEqual(cases, {"sum/traced": ("trace", 320), "sum/plain": ("macros", 20)})

    def test_timed_runs_are_not_traced(self):
        runs = int(re.search(r"runs: (\d+)", self.play("timed-natively").stdout)[1])
        report = self.report()
        traced_runs = report["total"]["flop"] // 100
        self.assertGreater(traced_runs, 0)
        self.assertLessEqual(traced_runs + report["benchmarks"][0]["calls"], runs)

    def test_macros_alone_never_load_it(self):
        maps = self.play("macros-only").stdout
        self.assertIn("libgflops.so", maps)
        self.assertNotRegex(maps, "libgflops-trace|Zydis")

    def test_a_time_only_build_is_not_traced(self):
        self.assertIn("Flop Counter: n/a", self.play("once", "scenes-timed").stdout)
        region = self.report()["regions"][0]
        self.assertEqual(region["incomplete"], ["not-counted"])
        self.assertNotIn("time-traced", region["caveats"])

    def test_without_its_module(self):
        self.assert_falls_back("absent.so", env={"GFLOPS_TRACER": "./absent.so"})

    def test_with_another_library_for_its_module(self):
        self.assert_falls_back("could not be loaded", env={"GFLOPS_TRACER": "libm.so.6"})

    @unittest.skipIf(SANITIZED or not shutil.which("valgrind"), "needs valgrind, and no sanitizer")
    def test_under_valgrind(self):
        probe = ["valgrind", "--tool=none", "-q", PROGRAMS / "scenes"]
        if subprocess.run(probe, capture_output=True, check=False).returncode != USAGE:
            self.skipTest("this valgrind cannot run the program, as with clang's DWARF 5")
        self.assert_falls_back("valgrind", under=["valgrind", "--tool=none", "-q"])


if __name__ == "__main__":
    unittest.main()
