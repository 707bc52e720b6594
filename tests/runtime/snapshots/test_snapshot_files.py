"""Whose file is whose: earlier runs, processes that share a name, and a scheduler's signals."""

import os
import signal
import stat

from jobs import JOB, JobTest, main, needs_no_sanitizer, needs_real_kernel, needs_traced_run, ops
from support import COMMAND


class Writer:
    """Mixed into a test, whose job() starts steps that write to a path, or to the default."""

    def started(self, *steps, **options):
        job = self.job(*steps, **options)
        return job, int(job.stdout.readline())

    def additions(self, name):
        return ops(self.stored(name)["total"]).get("add64", 0)

    def profiles(self):
        """A killed gflops run leaves its temporary folder."""
        return [name for name in self.files() if not name.startswith("gflops-")]

    def test_a_killed_run_leaves_no_earlier_file_in_its_place_and_loses_none(self):
        self.finish(self.job("closed", out="p.json"))
        earlier = self.stored("p.json")
        self.kill(self.started("wait", out="p.json")[0])
        self.assertIsNone(self.stored("p.json"))
        self.assertEqual(self.stored(".p.json.old"), earlier)
        told = self.gflops("report", "p.json", status=2).stderr
        self.assertRegex(told, r"was killed.* \.p\.json\.old")
        self.finish(self.job(out="p.json"))
        self.assertEqual(self.profiles(), ["p.json"])

    def test_the_default_name_keeps_one_earlier_file(self):
        for count in 1, 2, 3:
            self.finish(self.job(*["closed"] * count))
        found = {name: self.additions(name) for name in self.files()}
        self.assertEqual(found, {"gflops.json": 3000, "gflops.json.old": 2000})

    def test_a_link_and_a_mode_outlast_runs_that_are_killed(self):
        (self.folder / "real").write_text("earlier")
        (self.folder / "real").chmod(0o600)
        (self.folder / "link").symlink_to("real")
        self.finish(self.job("closed", out="link"))
        self.assertEqual(stat.S_IMODE((self.folder / "real").stat().st_mode), 0o600)
        self.kill(self.started("wait", out="link")[0])
        self.finish(self.job("closed", "closed", out="link"))
        self.assertEqual((self.profiles(), self.additions("real")), (["link", "real"], 2000))

    def test_processes_that_end_at_once_all_keep_their_profiles(self):
        for snapshots in "0", "10ms":
            options = {"out": f"{snapshots}.json", "env": {"GFLOPS_SNAPSHOT": snapshots}}
            jobs = [self.job(*["closed"] * count, "wait", **options) for count in range(1, 7)]
            for job in jobs:
                job.stdout.readline()
            for job in jobs:
                print("x", file=job.stdin, flush=True)
            told = "".join(self.finish(job)[1] for job in jobs)
            names = [name for name in self.files() if name.startswith(snapshots)]
            self.assertEqual(sorted(map(self.additions, names)), list(range(1000, 7000, 1000)))
            for name in names:
                self.assert_final(name)
                if name != options["out"]:
                    self.assertRegex(told, f"another process has written .* is in .*{name}")

    def test_a_file_that_a_later_process_moved_aside_is_not_removed(self):
        first, _ = self.started("wait", out="p.json")
        self.finish(self.job("closed", out="p.json"))
        self.kill(self.started("wait", out="p.json")[0])
        self.finish(first, "x")
        self.assertEqual((self.additions("p.json"), self.additions(".p.json.old")), (0, 1000))

    def test_the_other_name_may_be_taken_too(self):
        job, pid = self.started("closed", "wait", out="p.json")
        taken = ["p.json", f"p.{self.id_in_name(job, pid)}.json"]
        for name in taken:
            (self.folder / name).write_text("another's")
        self.finish(job, "x")
        self.assertEqual(self.additions(taken[1].replace("json", "2.json")), 1000)
        self.assertEqual({(self.folder / name).read_text() for name in taken}, {"another's"})

    def id_in_name(self, job, pid):
        return pid


class Library(Writer, JobTest):
    def job(self, *steps, out=None, env=None):
        settings = {"GFLOPS_OUT": out} if out else {"GFLOPS_SNAPSHOT": "1h"}
        return self.start(JOB, *steps, env=settings | (env or {}))

    def test_a_file_that_the_program_wrote_itself_is_its_own(self):
        self.finish(self.job("closed", "write", "closed", out="./gflops.json"))
        self.assertEqual((self.files(), self.additions("gflops.json")), (["gflops.json"], 2000))


@needs_real_kernel
class Run(Writer, JobTest):
    def job(self, *steps, out=None, env=None):
        output = ["-o", out] if out else []
        return self.start(COMMAND, "run", "-q", "--no-trace", *output, JOB, *steps, env=env)

    def id_in_name(self, job, pid):
        return job.pid


@needs_traced_run
@needs_no_sanitizer
class Traced(JobTest):
    def start_deaf(self, steps="closed wait closed"):
        script = f"trap '' TERM; exec {JOB} {steps}"
        return self.start(COMMAND, "run", "sh", "-c", script)

    def test_sigterm_and_then_sigkill_leave_the_work_so_far(self):
        for send in os.kill, os.killpg:
            run = self.start_deaf()
            run.stdout.readline()
            send(run.pid, signal.SIGTERM)
            self.snapshot()
            self.kill(run)
            report = self.report()
            self.assertEqual(report["total"]["flop"], 1000)
            self.assertEqual(report["total"]["incomplete"], ["cut-short"])
            self.assertIn("still running after signal 15", " ".join(report["warnings"]))

    def test_a_snapshot_has_a_process_that_has_only_just_begun(self):
        self.start_deaf("fork closed terminate wait")
        self.assertEqual(ops(self.snapshot()["total"], "trace"), {"add64": 1000})

    def test_the_program_goes_on_after_sigterm(self):
        run = self.start_deaf()
        run.stdout.readline()
        run.terminate()
        self.snapshot()
        self.finish(run, "x")
        self.assertNotIn("snapshot", self.stored())
        self.assertEqual(ops(self.stored()["total"], "trace"), {"add64": 2000})
        self.assertEqual(self.files(), ["gflops.json"])

    def test_the_program_leaves_the_same_name_to_gflops_run(self):
        self.finish(self.start(COMMAND, "run", JOB, "closed", env={"GFLOPS_OUT": "gflops.json"}))
        self.assertIn("functions", self.stored())
        self.assertEqual(len(self.files()), 2)


if __name__ == "__main__":
    main()
