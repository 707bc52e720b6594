"""gflops run --snapshot."""

import os
import subprocess

from jobs import (
    JOB,
    JobTest,
    main,
    needs_no_sanitizer,
    needs_real_kernel,
    needs_traced_run,
    ops,
    regions,
)
from support import COMMAND

OFTEN = ("--snapshot", "50ms")


def has_open_work(profile):
    return "open" in regions(profile) and ops(regions(profile)["open"]) == {"add64": 1000}


def traced_ops(profile, name):
    """Those of the functions whose names begin so: a compiler may add a suffix."""
    found = [f for f in profile.get("functions", []) if f["name"].startswith(name)]
    return ops(found[0], "trace") if found else {}


class RunTest(JobTest):
    def launch(self, *argv, **options):
        return self.start(COMMAND, "run", *argv, **options)


class Usage(RunTest):
    def test_a_bad_interval(self):
        for text in "soon", "1ms", "2h", "":
            errors = self.gflops("run", "--snapshot", text, JOB, status=2).stderr
            self.assertIn("--snapshot takes a duration from 10ms to 1h", errors)


@needs_real_kernel
class Untraced(RunTest):
    def test_a_killed_run_keeps_its_regions(self):
        run = self.launch("--no-trace", *OFTEN, JOB, "closed", "begin", "wait")
        self.snapshot(has_open_work)
        self.kill(run)
        report = self.report()
        self.assertEqual(report["total"]["flop"], 2000)
        self.assertEqual(report["total"]["incomplete"], ["cut-short"])

    def test_the_variable_is_the_default_and_the_final_profile_comes_last(self):
        run = self.launch(
            "--no-trace", JOB, "begin", "wait", "end", env={"GFLOPS_SNAPSHOT": "20ms"}
        )
        self.snapshot(has_open_work)
        self.finish(run, "x")
        self.assertEqual(ops(self.assert_final()["total"]), {"add64": 1000})
        self.assertEqual(self.files(), ["gflops.json"])

    def test_the_folder_of_a_killed_run_goes_with_a_later_run(self):
        killed = self.launch("--no-trace", *OFTEN, "-o", "killed.json", JOB, "wait")
        killed.stdout.readline()
        self.kill(killed)
        (orphan,) = self.folder.glob("gflops-*")
        living = self.launch("--no-trace", "--snapshot", "1h", "-o", "living.json", "cat")
        (in_use,) = self.until(lambda: set(self.folder.glob("gflops-*")) - {orphan})
        print("started", file=living.stdin, flush=True)
        living.stdout.readline()

        def run_again():
            for folder in orphan, in_use:
                os.utime(folder, (1, 1))
            self.finish(self.launch("--no-trace", *OFTEN, JOB))
            return not orphan.exists()

        # Its lock goes with the last of the killed processes.
        self.until(run_again)
        self.assertTrue(in_use.exists())


@needs_traced_run
@needs_no_sanitizer
class Traced(RunTest):
    def test_a_killed_run_keeps_its_functions_and_regions(self):
        run = self.launch(*OFTEN, JOB, "closed", "begin", "wait")
        self.snapshot(lambda p: has_open_work(p) and traced_ops(p, "add_1000") == {"add64": 2000})
        self.kill(run)
        report = self.report()
        self.assertEqual(report["total"]["flop"], 2000)
        self.assertEqual(report["total"]["incomplete"], ["cut-short"])
        self.assertEqual(regions(report)["open"]["source"], "trace")
        self.assertEqual(report["total"]["peak_gflops"], 50)
        self.assertIsNone(report["total"]["self_flop"])
        self.assertNotIn("macros", report["total"]["sources"])
        self.assertNotIn("outlived", " ".join(report["warnings"]))

    def test_one_long_loop_grows(self):
        self.launch(*OFTEN, JOB, "loop-for-ever")

        def products(profile):
            return traced_ops(profile, "loop_for_ever").get("mul64", 0)

        so_far = products(self.snapshot(products))
        self.snapshot(lambda profile: products(profile) > so_far)

    def test_the_final_profile_is_as_without_snapshots(self):
        steps = "closed", "two-snapshots", "setuid", "fork", "begin", "two-snapshots", "end"
        self.finish(self.launch(*OFTEN, JOB, *steps))
        profile = self.assert_final()
        self.assertEqual(ops(profile["total"], "trace"), {"add64": 2000})
        self.assertEqual(traced_ops(profile, "add_1000"), {"add64": 2000})
        self.assertEqual([p["threads"] for p in profile["per_process"]], [1, 1])
        self.assertEqual(ops(regions(profile)["open"], "trace"), {"add64": 1000})
        self.assertEqual(self.files(), ["gflops.json"])

    def test_the_process_ends_with_its_last_thread(self):
        self.finish(self.launch(*OFTEN, JOB, "leave-main", "closed", "two-snapshots"))
        self.assertEqual(list(regions(self.assert_final())), ["closed"])

    def test_a_killed_program_has_the_regions_of_its_last_snapshot(self):
        run = self.launch(*OFTEN, JOB, "begin", "wait")
        pid = int(run.stdout.readline())
        self.snapshot(has_open_work)
        os.kill(pid, 9)
        self.finish(run, status=-9)
        report = self.report()
        self.assertNotIn("snapshot", report)
        self.assertEqual(regions(report)["open"]["flop"], 1000)
        self.assertEqual(regions(report)["open"]["incomplete"], ["cut-short"])
        self.assertIn("are those of its snapshot of", " ".join(report["warnings"]))

    def test_the_first_run_lasts_through_the_second(self):
        script = f"if test -e ran; then touch again; exec sleep 600; fi; touch ran; {JOB} closed"
        self.launch("--snapshot=1h", "--native-time", "sh", "-c", script, stdin=subprocess.DEVNULL)
        self.until((self.folder / "again").exists)
        profile = self.stored()
        self.assertIn("snapshot", profile)
        self.assertEqual(traced_ops(profile, "add_1000"), {"add64": 1000})


if __name__ == "__main__":
    main()
