"""The files that running programs keep for node_exporter. The arguments are those of the tests of
snapshots, whose interval these take for the sake of speed."""

import os
import time

from metrics import Metrics
from runtime.snapshots.jobs import JOB, JobTest, main, needs_real_kernel, needs_tracer
from support import COMMAND

ALIVE_UNTIL = "alive_until_timestamp_seconds"
NO_NAME = dict.fromkeys(["SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"])
FINAL_ONLY = NO_NAME | {"GFLOPS_PROMETHEUS": "metrics", "GFLOPS_PEAK": "f64=50"}
QUICK = FINAL_ONLY | {"GFLOPS_SNAPSHOT": "20ms"}


class TextfileTest(JobTest):
    def setUp(self):
        super().setUp()
        self.metrics = self.folder / "metrics"
        self.metrics.mkdir()
        self.counters = {}

    def read(self):
        """Whenever it is called, the files are whole, and no counter has gone down."""
        found = Metrics.of_folder(self.metrics)
        for series, value in found.samples.items():
            if series[0].endswith("_total"):
                self.assertGreaterEqual(value, self.counters.get(series, 0), series)
                self.counters[series] = value
        return found

    def await_sum(self, name, value, **labels):
        def look():
            found = self.read()
            return found if found.sum(name, **labels) == value else None

        return self.until(look)

    def proceed(self, job):
        job.stdin.write("x")
        job.stdin.flush()

    def assert_ended(self, found):
        self.assertLessEqual(max(found.by("process", ALIVE_UNTIL).values()), time.time())


class Library(TextfileTest):
    def test_a_running_program_and_its_end(self):
        job = self.start(JOB, "begin", "chdir", "wait", "closed", "end", env=QUICK, umask=0o077)
        found = self.await_sum("region_inclusive_flop_total", 1000, region="open")
        self.assertEqual(found.by("host", "flop_total"), {os.uname().nodename: 1000})
        self.assertEqual(found.sum("peak_ops_per_second", precision="f64"), 50e9)
        self.assertIsNone(found.sum("caveat", mark="*"))
        self.assertGreater(found.sum(ALIVE_UNTIL), found.sum("updated_timestamp_seconds"))
        self.finish(job, "x")

        found = self.read()
        self.assertEqual(found.sum("flop_total"), 2000)
        own = found.by("region", "region_self_flop_total")
        self.assertEqual(own, {"open": 1000, "open/closed": 1000})
        self.assertEqual(found.sum("seconds_total"), self.report()["total"]["seconds"])
        self.assert_ended(found)
        self.assertEqual([path.stat().st_mode & 0o777 for path in self.metrics.iterdir()], [0o644])

    def test_the_variable_alone_writes_no_profile_and_a_killed_job_expires(self):
        job = self.start(JOB, "closed", "wait", env=FINAL_ONLY)
        self.await_sum("flop_total", 1000)
        self.kill(job)
        found = self.read()
        lease = found.sum(ALIVE_UNTIL) - found.sum("updated_timestamp_seconds")
        # Two intervals and ten seconds. A slow machine may stretch the interval.
        self.assertTrue(20 <= lease < 600, lease)
        self.assertEqual(self.files(), ["metrics"])

    def test_the_table_at_exit_is_as_without_metrics(self):
        self.assertIn("closed", self.run_program(JOB, "closed", env=FINAL_ONLY).stderr)
        quiet = self.run_program(JOB, "closed", env=FINAL_ONLY | {"GFLOPS_QUIET": "1"})
        self.assertEqual(quiet.stderr, "")
        self.assertEqual(list(self.read().by("job_id", "flop_total").values()), [1000, 1000])

    def test_counters_go_on_after_a_reset(self):
        job = self.start(JOB, "closed", "closed", "wait", "reset", "closed", env=QUICK)
        self.await_sum("flop_total", 2000)
        self.finish(job, "x")
        found = self.read()
        self.assertEqual(found.sum("flop_total"), 3000)
        self.assertEqual(found.by("region", "caveat", reason="reset"), {None: 1, "closed": 1})

    def test_labels_are_bounded_over_a_whole_run(self):
        job = self.start(JOB, *["new-regions", "wait"] * 4, env=QUICK)
        for step in range(1, 5):
            found = self.await_sum("flop_total", 150_000 * step)
            shown = len(found.by("region", "region_self_flop_total"))
            self.assertLessEqual(shown, 100)
            self.assertEqual(found.sum("omitted_regions"), 150 * step - shown)
            self.proceed(job)
        self.finish(job)
        ever = {dict(labels).get("region") for _, labels in self.counters} - {None}
        self.assertTrue(100 < len(ever) <= 300, len(ever))

    def test_of_very_many_regions_the_work_of_all_is_in_those_shown(self):
        job = self.start(JOB, "begin", "many-regions", "wait", "end", env=QUICK)
        found = self.await_sum("flop_total", 1000 + 3000 * 1000)
        counts = found.by("region", "region_inclusive_flop_total")
        self.assertEqual(found.sum("omitted_regions"), 3001 - len(counts))
        self.assertIsNone(found.sum("region_self_flop_total"))
        self.assertEqual(counts.pop("open"), 1000 + 3000 * 1000)
        self.assertIn("open/r7/closed", counts)
        self.assertEqual(counts, {path: 1000 if "closed" in path else 2000 for path in counts})
        self.finish(job, "x")
        self.assertEqual(self.read().sum("flop_total"), self.report()["total"]["flop"])

    @needs_real_kernel
    def test_a_report_names_the_job_as_its_files_did(self):
        for argv, named in (
            ([JOB], {}),
            ([JOB], {"PBS_JOBID": "7[1].a"}),
            ([COMMAND, "run", "--no-trace", JOB], {}),
        ):
            self.run_program(
                *argv, "closed", env=FINAL_ONLY | named | {"GFLOPS_OUT": "gflops.json"}
            )
            later = Metrics(self.gflops("report", "--format=prometheus").stdout)
            (path,) = self.metrics.iterdir()
            self.assertEqual(
                later.by("job_id", "flop_total"), self.read().by("job_id", "flop_total")
            )
            path.unlink()

    def test_processes_of_one_job_and_rank_stay_apart(self):
        named = FINAL_ONLY | {"SLURM_JOB_ID": "77"}
        for job in [self.start(JOB, "closed", env=named) for _ in range(3)]:
            self.finish(job)
        self.run_program(JOB, "closed", env=named | {"GFLOPS_JOB": ' my "job"\r\n'})
        self.assertEqual(self.read().by("job_id", "flop_total"), {"77": 3000, 'my "job"': 1000})

    @needs_real_kernel
    def test_a_child_counts_once(self):
        self.run_program(JOB, "closed", "fork", "closed", env=QUICK)
        self.assertEqual(list(self.read().by("process", "flop_total").values()), [2000])

    def test_only_our_old_files_are_removed(self):
        old = ["gflops-0123456789abcdef.prom", ".gflops-0123456789abcdef.tmp"]
        kept = {"gflops-aaaaaaaaaaaaaaaa.prom": 300, "gflops-report.prom": 9999, "apt.prom": 9999}
        for name, age in (dict.fromkeys(old, 700) | kept).items():
            (self.metrics / name).touch()
            os.utime(self.metrics / name, (time.time() - age,) * 2)
        self.run_program(JOB, "closed", env=FINAL_ONLY)
        names = {path.name for path in self.metrics.iterdir()}
        self.assertEqual((names & {*old, *kept}, len(names)), (set(kept), len(kept) + 1))

    def test_a_bad_folder_does_not_stop_the_program(self):
        errors = self.run_program(JOB, "closed", env={"GFLOPS_PROMETHEUS": "absent"}).stderr
        self.assertIn("metrics into the folder absent: No such file", errors)
        errors = self.run_program(JOB, "closed", env={"GFLOPS_PROMETHEUS": " Off"}).stderr
        self.assertNotIn("metrics", errors)

    def test_a_full_disk_keeps_the_last_file(self):
        job = self.start(JOB, "closed", "wait", "fill-disk", "closed", env=FINAL_ONLY)
        self.await_sum("flop_total", 1000)
        self.assertIn("cannot write metrics", self.finish(job, "x")[1])
        self.assertEqual(self.read().sum("flop_total"), 1000)
        self.assertEqual(len(list(self.metrics.iterdir())), 1)


@needs_real_kernel
class Command(TextfileTest):
    def run_job(self, *argv):
        options = ["-q", "--prometheus", "metrics", "--snapshot", "50ms"]
        return self.start(COMMAND, "run", *options, *argv, env=NO_NAME)

    @needs_tracer
    def test_the_total_and_the_regions_are_of_one_job(self):
        job = self.run_job(JOB, "closed", "wait", "fork", "closed")
        self.await_sum("region_self_flop_total", 1000)
        self.assertIsNone(self.await_sum("flop_total", 1000).sum("caveat", mark="*"))
        self.finish(job, "x")

        found, total = self.read(), self.report()["total"]
        self.assertEqual(
            (found.sum("flop_total"), found.sum("region_self_flop_total")), (2000,) * 2
        )
        self.assertEqual(len(found.by("job_id", ALIVE_UNTIL)), 1)
        self.assertAlmostEqual(found.sum("seconds_total"), total["seconds"], delta=0.1)
        self.assert_ended(found)

    @needs_tracer
    def test_a_program_that_is_killed_has_ended_and_is_marked(self):
        self.finish(self.run_job("sh", "-c", "kill -KILL $$"), status=-9)
        found = self.read()
        self.assertEqual(found.by("reason", "caveat", mark="*"), {"cut-short": 1})
        self.assert_ended(found)

    @needs_tracer
    def test_the_second_run_of_native_time_is_not_counted(self):
        with open(os.devnull) as nothing:
            self.gflops("run", "--native-time", JOB, "closed", env=FINAL_ONLY, stdin=nothing)
        found = self.read()
        self.assertEqual(
            (found.sum("flop_total"), found.sum("region_self_flop_total")), (1000,) * 2
        )

    def test_without_the_tracer_the_program_writes_all(self):
        self.finish(self.run_job("--no-trace", JOB, "closed"))
        self.assertEqual(list(self.read().by("process", "flop_total").values()), [1000])

    def test_only_a_bad_option_stops_the_run(self):
        (self.folder / "a.prom").touch()
        refusal = self.gflops("run", "--prometheus", "a.prom", JOB, status=2).stderr
        self.assertIn("folder a.prom: Not a directory", refusal)
        errors = self.gflops("run", "--no-trace", JOB, env={"GFLOPS_PROMETHEUS": "absent"}).stderr
        self.assertEqual(errors.count("cannot write metrics"), 1)


main()
