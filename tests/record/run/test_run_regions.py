"""A program's own regions, with the tracer and without."""

import unittest

from running import REGIONS, SANITIZERS, WORKER, RunTest, main, needs_exec, needs_tracer


def regions_of(report):
    return {region["name"]: region for region in report["regions"]}


@needs_exec
class Untraced(RunTest):
    options = ("--no-trace",)

    def test_the_macros_of_all_processes(self):
        report = self.profile("sh", "-c", f"{REGIONS} 2; {REGIONS} 3", env={"GFLOPS_OUT": "own"})
        counted = regions_of(report)["counted"]
        self.assertEqual((counted["calls"], counted["ops"]), (5, {"add64": 5000}))
        self.assertEqual((report["total"]["source"], report["total"]["flop"]), ("macros", 5000))
        self.assertEqual(report["total"]["incomplete"], [])
        self.assertEqual([path.name for path in self.folder.iterdir()], ["gflops.json"])

    def test_a_program_without_the_library_has_no_count(self):
        report = self.profile(WORKER, "plain", "10")
        self.assertIsNone(report["total"]["flop"])
        self.expect_warning(report, "libgflops")


@needs_tracer
@unittest.skipIf(SANITIZERS != "none", "the program is sanitized, since its library is")
class Traced(RunTest):
    def test_regions_get_traced_counts_with_macros_or_without(self):
        report = self.profile("sh", "-c", f"{REGIONS} 2; {REGIONS} 3")
        counted, plain = (regions_of(report)[name] for name in ("counted", "plain"))
        self.assertEqual((counted["source"], counted["ops"]), ("trace", {"add64": 5000}))
        self.assertEqual((plain["source"], plain["ops"]), ("trace", {"div64": 1000}))
        self.assertEqual(plain["sources"]["macros"]["flop"], 0)
        total = report["total"]
        self.assertEqual((total["flop"], total["sources"]["macros"]["flop"]), (6000, 5000))
        self.assertEqual(total["incomplete"], [])

    def test_a_thread_that_only_moves_bytes_does_not_raise_the_peak(self):
        plain = regions_of(self.profile("--bytes", REGIONS, "1", "thread"))["plain"]
        self.assertEqual((plain["threads"], plain["threads_at_once"]), (1, 1))
        self.assertGreater(plain["bytes"], 100000 * 2 * 4)

    def test_a_thread_that_only_moves_bytes_puts_no_region_in_doubt(self):
        regions = regions_of(self.profile("--bytes", REGIONS, "1", "beside"))
        for name in "left", "right":
            self.assertEqual((regions[name]["flop"], regions[name]["incomplete"]), (1, []))

    def test_a_region_has_the_time_of_its_threads_and_of_those_that_work_under_it(self):
        regions = regions_of(self.profile(REGIONS, "1", "time"))
        outer, asleep, helped = (regions[n]["thread_time"] for n in ("outer", "asleep", "helped"))
        self.assertGreater(asleep["blocked"], 0.075 - asleep["waiting_for_core"])
        self.assertLess(asleep["running"], 0.01)
        self.assertAlmostEqual(helped["running"], 0.1, delta=0.025)
        self.assertGreater(helped["blocked"], 0.075)
        for part, seconds in outer.items():
            self.assertGreater(seconds + 1e-9, asleep[part] + helped[part])

    def test_a_region_loses_its_overhead_as_the_total_does(self):
        report = self.profile(REGIONS, "1", "long")
        region, short = (regions_of(report)[name] for name in ("long", "plain"))
        sampled = sum(region["thread_time"].values())
        self.assertAlmostEqual(region["seconds"], sampled, delta=0.02 * sampled)
        self.assertLessEqual(region["seconds"], report["total"]["seconds"])
        if "time-traced" not in report["total"]["caveats"]:
            self.assertNotIn("time-traced", region["caveats"])
        self.assertIn("time-traced", short["caveats"])

    def test_lost_regions_are_told(self):
        report = self.profile("sh", "-c", f"{REGIONS} 1 _exit; :")
        self.assertEqual(report["total"]["flop"], 1500)
        self.assertEqual(report["total"]["incomplete"], ["cut-short"])
        self.expect_warning(report, REGIONS, "regions")

    def test_native_times(self):
        report = self.profile("--native-time", REGIONS, "2")
        counted = regions_of(report)["counted"]
        self.assertEqual((counted["source"], counted["flop"]), ("trace", 2000))
        self.assertNotIn("time-traced", counted["caveats"])

    def test_the_second_run_does_not_start_the_tracer(self):
        errors = self.launch("--native-time", REGIONS, "2", "auto").stderr
        self.assertRegex(errors, r"(?s)counted 1\n.*counted 0\n")
        report = self.result()
        region = regions_of(report)["value *= 3"]
        self.assertEqual((region["flop"], region["incomplete"]), (1, []))
        self.assertEqual(report["run"]["timing"], "native")
        self.assertNotIn("time-traced", region["caveats"] + report["total"]["caveats"])

    def test_traced_times_are_never_called_native(self):
        self.launch("-o", "counted.json", REGIONS, "2", "auto")
        self.launch("-o", "timed.json", "--no-trace", REGIONS, "2", "auto")
        for report in (
            self.result("timed.json"),
            self.result("--times-from", "timed.json", "counted.json"),
            self.profile("--native-time", "env", "-u", "GFLOPS_TRACER", REGIONS, "2", "auto"),
        ):
            self.assertIn(report["run"]["timing"], ("traced", "mixed"))
            self.assertIn("time-traced", report["total"]["caveats"])
            self.assertIn("time-traced", regions_of(report)["value *= 3"]["caveats"])

    def test_runs_whose_regions_differ(self):
        script = f"echo >> log; {REGIONS} $(wc -l < log)"
        report = self.profile("--native-time", "sh", "-c", script)
        self.expect_warning(report, "another number of calls", "counted")


if __name__ == "__main__":
    main()
