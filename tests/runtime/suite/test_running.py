"""Checking, timing and stopping."""

import csv
import json
import os
import re
import signal
import statistics
import unittest

from suites import BUILD, PEAK, SuiteTest


class Running(SuiteTest):
    def assert_close(self, got, expected):
        self.assertAlmostEqual(float(got), expected, delta=1e-4 * expected + 1e-12)

    def test_the_figures_follow_from_the_samples_and_the_count(self):
        rows = self.rows("good/n=100", "--baseline=add", "-o", "profile.json")
        mul, add = self.load("profile.json")["benchmarks"]
        row, samples = rows["good/mul/n=100"], mul["samples"]
        self.assertEqual((row["status"], row["flop"], row["bytes"]), ("passed", "100", "1600"))
        self.assertEqual(rows["good/add/n=100"]["flop"], "100")
        self.assert_close(row["seconds"], min(samples))
        self.assert_close(row["median_seconds"], statistics.median(samples))
        self.assert_close(row["max_seconds"], max(samples))
        self.assert_close(row["gflops"], 100 / min(samples) / 1e9)
        self.assert_close(row["peak_percent"], 100 * 100 / min(samples) / 1e9 / PEAK)
        self.assert_close(row["speedup"], min(add["samples"]) / min(samples))
        self.assert_close(row["cpu_seconds"], mul["cpu_seconds"])
        self.assert_close(row["first_seconds"], mul["first_seconds"])
        if len(samples) >= 3:
            low, middle, high = statistics.quantiles(samples, method="inclusive")
            self.assert_close(row["spread"], (high - low) / middle)
            if (high - low) / middle > 0.11:
                self.assertIn("unstable", row["notes"])

    def test_the_profile_describes_the_case(self):
        self.suite("good/add/n=100/cold", "-o", "profile.json")
        (case,) = self.report("profile.json")["benchmarks"]
        expected = {
            "name": "good/add/n=100/cold",
            "kernel": "good",
            "variant": "add",
            "baseline": False,
            "parameters": [{"name": "n", "value": "100"}],
            "size_parameter": "n",
            "size": 100,
            "working_set_bytes": 1600,
            "cold": True,
            "status": "passed",
            "ops": {"add64": 100},
            "calls": len(case["samples"]),
        }
        self.assertEqual({key: case[key] for key in expected}, expected)

    def test_a_cold_case_need_not_declare_its_memory(self):
        self.assertTrue(self.rows("effects/allocates", "--cold")["effects/allocates/cold"]["runs"])

    def test_a_wrong_answer_shows_no_rate_and_the_rest_go_on(self):
        files = ["-o", "profile.json", "--json", "google.json"]
        result = self.suite("mixed/n=8", "good/mul/n=8", *files, status=1)
        for variant, outcome in [
            ("wrong", "FAILED: 1 of 8 elements is wrong; [2] is 6.0078125, not 6 +- 0.006"),
            ("nan", "FAILED: 1 of 8 elements is wrong; [0] is nan, not 2 +- 0.002"),
            ("short", "FAILED: it has 7 elements, and the reference 8"),
            ("absent", "skipped: no \\x1b[1m unit"),
            ("tires", "FAILED: tired after 2 calls"),
        ]:
            self.assertRegex(result.stdout, f"\nmixed/{variant}/n=8 +{re.escape(outcome)}\n")
        self.assertTrue(result.stdout.endswith("2 passed, 4 failed, 1 skipped, 0 unchecked\n"))
        self.assertEqual(result.stderr, "")

        timed = ["mixed/nearly/n=8", "good/mul/n=8"]
        google = self.load("google.json")
        self.assertEqual([case["name"] for case in google["benchmarks"]], timed)
        self.assertEqual(len(google["untimed"]), 5)
        rated = [c["name"] for c in self.report("profile.json")["benchmarks"] if c["gflops"]]
        self.assertCountEqual(rated, timed)
        self.assertIn(
            "Failed: mixed/tires/n=8: tired", self.gflops("report", "profile.json").stdout
        )
        table = self.gflops("report", "--format=csv", "profile.json").stdout.splitlines()
        statuses = {row["name"]: row["status"] for row in csv.DictReader(table)}
        names = "total", "good/mul/n=8", "mixed/wrong/n=8", "mixed/absent/n=8"
        self.assertEqual([statuses[name] for name in names], ["", "passed", "failed", "skipped"])

        rows = self.rows("mixed/n=8", status=1)
        self.assertEqual(set(list(rows["mixed/tires/n=8"].values())[3:]), {""})
        self.assertEqual(rows["mixed/nearly/n=8"]["speedup"], "")

    def test_a_report_gives_no_rate_to_a_failed_case_that_has_a_time(self):
        self.suite("good/mul/n=8", "-o", "profile.json")
        path = self.folder / "profile.json"
        path.write_text(path.read_text().replace('"passed"', '"failed"'))
        (case,) = self.report("profile.json")["benchmarks"]
        self.assertEqual((case["gflops"], case["seconds"], case["samples"]), (None, None, []))

    def test_other_outcomes(self):
        self.suite("mixed/absent", status=77)
        self.assertIn("held the reference's answer before", self.suite("vacuous").stdout)
        self.assertIn("has no parameter 'n'", self.suite("asks", status=1).stdout)
        self.assertIn("no memory for", self.suite("good/n=1e15", status=1).stdout)

    def test_check_only_makes_one_call_between_set_up_and_tear_down(self):
        result = self.suite("turns", "--check-only", "--repetitions=2")
        self.assertEqual(result.stderr, "[a<a>[b<b>a]b]" * 2)

    def test_variants_take_turns(self):
        calls = "".join(re.findall("<(.)>", self.suite("turns", "--time=20ms").stderr))
        self.assertRegex(calls, "^abab(ab)*(a*|b*)$")

    def test_subnormals_and_allocations_stay_with_their_variant(self):
        rows = self.rows("effects")
        self.assertIn("subnormals", rows["effects/underflows"]["notes"])
        self.assertNotIn("subnormals", rows["effects/allocates"]["notes"])
        if "thread" in os.environ["GFLOPS_TEST_SANITIZER"]:
            self.skipTest("the sanitizer's allocator is linked into the program")
        figures = [(row["allocs"], row["alloc_bytes"]) for row in rows.values()]
        self.assertEqual(figures, [("0", "0"), ("1", "100")])

    def test_workers_are_counted(self):
        self.assertEqual([row["flop"] for row in self.rows("team").values()], ["1000", "2000"])

    def test_the_header_and_the_width_of_the_table(self):
        output = self.suite("good/n=8", env={"COLUMNS": "72"}).stdout
        self.assertRegex(output, r"2\scases\nDate +\d{4}-.*\nCPU (.|\n)*\nCaches .*\nLoad +\d")
        self.assertRegex(output, r"\nProblem +GFlops +% peak +Speedup +Min +Spread +Check\n")

    def test_an_interruption_keeps_the_finished_cases(self):
        for variant, status in [("signals", 130), ("hangs", -signal.SIGINT), ("exits", 9)]:
            with self.subTest(variant):
                files = ["-o", f"{variant}.json", "--json", f"{variant}.google"]
                problems = ["good/mul/n=8", f"stop/{variant}", "good/mul/n=9"]
                output = self.suite(*problems, *files, status=status).stdout
                self.assertEqual(re.findall(r"^\w+/\S+", output, re.MULTILINE), problems[:1])
                for name in files[1::2]:
                    names = [case["name"] for case in self.load(name)["benchmarks"]]
                    self.assertEqual(names, problems[:1])
        self.assertIn("2 of its 3 cases not run", "".join(self.load("signals.json")["warnings"]))

    def test_output_that_is_lost_is_an_error(self):
        self.assertIn("/dev/full", self.suite("good/n=8", "--json=/dev/full", status=2).stderr)
        with open("/dev/full", "w", encoding="utf-8") as full:
            self.assertIn("standard output", self.suite("good", stdout=full, status=2).stderr)

    def test_a_batch_file_is_not_overwritten(self):
        batch = self.folder / "cases"
        batch.write_text("good/n=8\n")
        for option in "-o", "--json":
            result = self.suite("--batch=cases", option, "./cases", status=2)
            self.assertIn("overwrite this batch file", result.stderr)
        self.assertEqual(batch.read_text(), "good/n=8\n")

    def test_a_reader_that_leaves_is_no_error(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        for argv, status in [
            (["good"], 128 + signal.SIGPIPE),
            (["--list"], 0),
            (["good", "-o", "profile.json"], 0),
            (["mixed/wrong", "-o", "profile.json"], 1),
        ]:
            with self.subTest(argv):
                self.assertEqual(self.suite(*argv, stdout=writing, status=status).stderr, "")

    def test_regions_that_follow_the_clock_stay_out_of_the_flop_gate(self):
        for name, time in ("old.json", "1ms"), ("new.json", "20ms"):
            self.suite("regions", f"--time={time}", "-o", name, env={"AROUND": "1"})
        flagged = {r["name"]: "benchmarked" in r for r in self.load("new.json")["regions"]}
        expected = dict.fromkeys(["outer", "around", "inside", "worker"], True) | {"set-up": False}
        self.assertEqual(flagged, expected)

        argv = ["--max-flop-increase=0", "--format=json", "old.json", "new.json"]
        regions = json.loads(self.gflops("compare", *argv).stdout)["regions"]
        self.assertEqual([r["name"] for r in regions if r["gates"]], ["set-up"])

    def test_the_note_and_the_cache_follow_from_the_cores_readings(self):
        env = {"XDG_CACHE_HOME": str(self.folder)}
        rows = self.rows("good/n=100", "team/threads=2", "--wait=20ms", "-o", "p.json", env=env)
        *cases, team = self.load("p.json")["benchmarks"]
        self.assertNotIn("ipc", team)
        for case in cases:
            ipc, best = case.get("ipc", 0), case.get("best_ipc", 0)
            self.assertEqual("disturbed" in rows[case["name"]]["notes"], ipc < 0.97 * best)
            self.assertLessEqual(set(case.get("quiet_samples", [])), set(case["samples"]))
            if ipc:
                (cache,) = self.folder.glob("gflops/*.json")
                kept = json.loads(cache.read_text())["rates"]["integer additions per cycle"]
                self.assertGreater(kept, 0.99 * best)

    def test_a_bad_wait(self):
        for text in "soon", "-1", "nan", "3601", "5 5s", "ms":
            self.assertIn("no duration", self.suite("good", f"--wait={text}", status=2).stderr)
        warning = self.suite("good", env={"GFLOPS_WAIT": "soon"}).stderr
        self.assertEqual(warning.count("GFLOPS_WAIT is ignored"), 1)

    def test_every_kind_of_build(self):
        def program(name):
            return BUILD / f"tests/runtime/suite/builds-{name}"

        for name, flop in [("c", "1"), ("cpp", "1"), ("timed", "")]:
            (row,) = self.rows(program=program(name)).values()
            self.assertEqual(row["flop"], flop)
            self.assertNotEqual(row["seconds"], "")
            self.assertNotIn("subnormals", row["notes"])
        self.assertNotIn("optimisation", self.suite(program=program("c")).stdout)
        self.assertIn("without optimisation", self.suite(program=program("unoptimised")).stdout)
        for name in ("disabled", "disabled-cpp"):
            self.assertIn("GFLOPS_DISABLE", self.suite(program=program(name), status=2).stderr)


if __name__ == "__main__":
    unittest.main()
