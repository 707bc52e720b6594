"""Programs that leave the tracer little room: seccomp filters, and small stacks."""

import os
import resource
import signal
import subprocess

from running import BUILT, IS_SLOW, RunTest, main, needs_tracer

CONFINED, STACKS = str(BUILT / "confined"), str(BUILT / "stacks")
ADDS = 1_000_000 if IS_SLOW else 50_000_000
OWN_CALLS = 5


@needs_tracer
class Seccomp(RunTest):
    def setUp(self):
        super().setUp()
        if subprocess.run([CONFINED, "probe"], capture_output=True, check=False).returncode:
            self.skipTest("the system lets no program install a seccomp filter")

    def play(self, scene):
        self.assertEqual(self.launch(CONFINED, scene, str(ADDS)).stdout, "done 7\n")
        return self.result()

    def expect(self, scene, flop, reasons, generated=0):
        with self.subTest(scene):
            report = self.play(scene)
            self.assertEqual(self.function(report, "add")["flop"], flop)
            total = report["total"]
            self.assertEqual((total["flop"], total["incomplete"]), (flop + generated, reasons))

    def test_work_under_a_filter_is_counted(self):
        for scene in "bare", "strict", "threads", "handler-allowed", "trapped", "exec-with-errors":
            self.expect(scene, 2 * ADDS, [])

    def test_threads_that_start_under_a_filter_are_counted(self):
        self.expect("later-threads", 2 * ADDS, [])

    def test_a_filter_of_one_thread_leaves_the_others_free(self):
        self.expect("one-thread", 2 * ADDS, [], generated=2)

    def test_no_thread_is_left_asleep_on_a_mutex(self):
        self.expect("contended", 2 * ADDS, [])

    def test_nor_does_one_starve_on_a_single_core(self):
        cores = os.sched_getaffinity(0)
        self.addCleanup(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, [min(cores)])
        self.expect("contended", 2 * ADDS, [])

    def test_handlers_that_cannot_be_followed_run_natively(self):
        for scene in "handler-before", "handler-after":
            self.expect(scene, ADDS, ["unfollowed"])

    def test_a_program_that_inherits_a_deadly_filter_runs_natively(self):
        self.expect("exec-with-kills", ADDS, ["child-untraced"])
        self.expect_warning(self.result(), "seccomp")

    def test_the_filter_stays_as_strict(self):
        for number in range(OWN_CALLS):
            with self.subTest(number):
                result = self.launch(CONFINED, "bare", "10", str(number), status=-signal.SIGSYS)
                self.assertEqual(result.stdout, "done 7\n")


@needs_tracer
class Stacks(RunTest):
    def expect_exact(self, scene):
        def limit_stack():
            resource.setrlimit(resource.RLIMIT_STACK, (1 << 22, 1 << 22))

        added = int(self.launch(STACKS, scene, preexec_fn=limit_stack).stdout)
        total = self.result()["total"]
        self.assertEqual((total["flop"], total["incomplete"]), (added, []))

    def test_they_look_as_they_do_natively(self):
        for scene in "small-alternate", "small-fiber", "handlers", "overflow":
            with self.subTest(scene):
                self.run_program(STACKS, scene)
                self.expect_exact(scene)

    def test_a_shadow_stack_is_refused_as_by_a_cpu_without_one(self):
        self.expect_exact("shadow")


if __name__ == "__main__":
    main()
