"""Time samples. The scenes run for a given processor time, and the kernel tells the truth of that,
so no bound here depends on the machine's speed or load."""

import json
import subprocess

from running import (
    BUILT,
    IS_SLOW,
    OBSERVER,
    PEAKS,
    WORKER,
    RunTest,
    main,
    needs_perf_events,
    needs_ptrace,
    needs_tracer,
)
from support import COMMAND

TIMED = str(BUILT / "timed")


class SampleTest(RunTest):
    def stacks(self):
        """Each sampled stack, innermost first, with its seconds."""
        stored = json.loads((self.folder / "gflops.json").read_text())
        for stack in stored["stacks"]:
            names, seconds = [], stack.get("thread_seconds")
            while seconds and stack:
                names.append(stored["functions"][stack["function"]]["name"])
                stack = stack["parent"] is not None and stored["stacks"][stack["parent"]]
            if names:
                yield names, seconds

    def expect_stack(self, *names):
        found = [[name for name in stack if name in names] for stack, _ in self.stacks()]
        self.assertIn(list(names), found)

    def expect_near(self, seconds, expected):
        self.assertAlmostEqual(seconds, expected, delta=0.25 * expected)

    def in_container(self, *argv):
        if subprocess.run([OBSERVER, "contain", "true"], check=False).returncode != 0:
            self.skipTest("there is no seccomp here")
        # The leak checker needs ptrace.
        variables = PEAKS | {"ASAN_OPTIONS": "detect_leaks=0"}
        command = (OBSERVER, "contain", COMMAND, "run", *argv)
        self.run_program(*command, env=variables, stdin=subprocess.DEVNULL)
        return self.result()


class BothMechanisms:
    def test_time_and_stacks_of_a_child(self):
        report = self.profile("sh", "-c", f"{TIMED} shares 100 200; :")
        divide = self.function(report, "divide")
        self.expect_near(divide["thread_time"]["running"], 0.3)
        self.expect_near(divide["sample_count"], 300)
        self.expect_stack("divide", "compute", "left", "main")
        self.expect_stack("divide", "compute", "right", "main")

    def test_another_frequency(self):
        report = self.profile("--frequency", " 4kHz", TIMED, "shares", "50", "50")
        self.assertAlmostEqual(report["run"]["sample_hertz"], 4000, delta=20)
        self.expect_near(self.function(report, "divide")["sample_count"], 400)

    def test_a_stack_goes_on_through_a_signal(self):
        self.profile(TIMED, "handler")
        self.expect_stack("divide", "on_signal", "interrupted", "main")

    def test_a_stack_goes_on_from_the_vdso_and_the_plt(self):
        self.launch(TIMED, "asks", "200")
        stacks = [(names, seconds) for names, seconds in self.stacks() if names[0] != "[kernel]"]
        whole = sum(seconds for names, seconds in stacks if {"ask", "main"} <= set(names))
        self.assertGreater(whole, 0.85 * sum(seconds for _, seconds in stacks), stacks)

    def test_page_faults_are_the_kernel_s(self):
        time = self.profile(TIMED, "faults", "200")["total"]["thread_time"]
        self.assertGreater(time["kernel"], 0.1)

    def test_threads_that_share_a_core_wait_for_it(self):
        time = self.profile(TIMED, "crowded", "100")["total"]["thread_time"]
        self.expect_near(time["running"], 0.3)
        # In any order, the second to end waits for one other and the last for two.
        self.assertGreater(time["waiting_for_core"], 0.25)
        self.assertGreater(time["blocked"], 0.25)

    def test_a_parallel_memset_is_no_wait(self):
        time = self.profile(TIMED, "fills", "100")["total"]["thread_time"]
        self.assertLess(time["openmp_wait"], time["running"])

    def test_a_sleep_is_blocked_time(self):
        time = self.profile("sleep", "0.2")["total"]["thread_time"]
        self.assertGreater(time["blocked"], 0.15)
        self.assertLess(time["running"], 0.05)


@needs_perf_events
class Untraced(BothMechanisms, SampleTest):
    options = ("--no-trace",)

    def test_what_has_no_place_is_unknown_for_a_function(self):
        time = self.function(self.profile(TIMED, "shares", "20", "0"), "divide")["thread_time"]
        self.assertEqual((time["kernel"], time["blocked"]), (None, None))

    @needs_tracer
    def test_the_second_run_gives_the_samples(self):
        self.options = ("--native-time",)
        report = self.profile(TIMED, "shares", "100", "100")
        divide = self.function(report, "divide")
        self.assertIsNone(divide["thread_time"]["kernel"])
        self.expect_near(divide["thread_time"]["running"], 0.2)
        self.assertEqual(divide["flop"], report["total"]["flop"])


@needs_tracer
class Traced(BothMechanisms, SampleTest):
    def test_a_fault_is_no_time_of_the_instruction_s(self):
        report = self.profile(TIMED, "faults", "200")
        # A function has no row if every sample in it was a fault's.
        for time in (f["thread_time"] for f in report["functions"] if f["name"] == "touch"):
            self.assertGreater(time["kernel"], 2 * time["running"])
        self.expect_stack("[kernel]", "touch", "main")

    def test_short_sleeps_are_not_the_time_of_what_follows(self):
        used = int(self.launch(TIMED, "naps", "600").stdout) / 1000
        report = self.result()
        time = self.function(report, "divide")["thread_time"]
        self.assertLess(time["running"], 1.25 * used)
        self.assertLess(time["blocked"], 0.25 * report["total"]["thread_time"]["blocked"])

    def test_mpi_and_openmp_include_their_sleep(self):
        time = self.profile(TIMED, "libraries", "100")["total"]["thread_time"]
        self.assertGreater(time["mpi"], 0.15)
        self.assertGreater(time["openmp_wait"] + time["waiting_for_core"], 0.075)
        self.expect_near(time["running"], 0.1)

    def test_all_of_a_spinning_wait_is_in_functions(self):
        self.launch(TIMED, "libraries", "100", env={"GOMP_SPINCOUNT": "infinite"})
        stored = json.loads((self.folder / "gflops.json").read_text())
        total, *functions = (
            entry.get("thread_time", {}).get("openmp_wait", 0)
            for entry in (stored["total"], *stored["functions"])
        )
        self.assertGreater(total, 0)
        self.assertAlmostEqual(sum(functions), total)

    def test_the_tracer_s_own_calls_are_overhead(self):
        """It makes three for each of these."""
        report = self.profile(TIMED, "writes", "100000")
        kernel = report["total"]["thread_time"]["kernel"]
        self.assertGreater(report["run"]["translation_seconds"], kernel / 2)

    def test_a_thread_that_mostly_sleeps_does_not_work_only_in_bursts(self):
        def cost_of_probes(*argv):
            self.launch(*argv, env={"GFLOPS_CACHES": "8K,64K,512K"})
            stored = json.loads((self.folder / "gflops.json").read_text())
            (sweep,) = (f for f in stored["functions"] if f["name"] == "sweep")
            return sweep["sources"]["trace"].get("clues", {}).get("probe_cycles", 0)

        always = cost_of_probes("--bytes", TIMED, "dozes", "0")
        self.assertLess(cost_of_probes(TIMED, "dozes", "50"), always / 2)

    def test_the_parts_and_the_overhead_add_up_to_the_run(self):
        report = self.profile(TIMED, "naps", "300")
        run, total = report["run"], report["total"]
        # The loader has no samples, and on a busy machine it may wait for a core.
        parts = sum(total["thread_time"].values())
        self.assertTrue(0.85 * total["seconds"] < parts < total["seconds"] + 0.005, total)
        self.assertGreater(run["translation_seconds"], 0)
        self.assertAlmostEqual(total["seconds"], run["traced_seconds"] - run["translation_seconds"])
        self.assertNotIn("[tracer]", [function["name"] for function in report["functions"]])

    def test_only_a_time_with_much_overhead_is_marked(self):
        for argv in (TIMED, "shares", "400", "0"), (WORKER, "plain", "1"):
            report = self.profile(*argv)
            share = (report["run"]["translation_seconds"] or 0) / report["run"]["traced_seconds"]
            self.assertEqual("time-traced" in report["total"]["caveats"], not 0 < share <= 0.25)

    def test_a_container_that_refuses_to_look_into_processes(self):
        report = self.in_container(TIMED, "shares", "100", "0")
        self.expect_near(self.function(report, "divide")["thread_time"]["running"], 0.1)
        self.expect_stack("divide", "compute", "left", "main")

    def test_there_a_second_run_leaves_the_functions_their_traced_times(self):
        report = self.in_container("--native-time", TIMED, "shares", "100", "0")
        self.expect_warning(report, "traced run's", "perf_event_open")
        self.assertIn("time-traced", self.function(report, "divide")["caveats"])

    def test_the_host_does_not_notice(self):
        for scene in "sleeps", "masks", "libc-signals 100", "first-setuid 50", "own-handler":
            with self.subTest(scene):
                self.run_program(TIMED, *scene.split())
                self.launch("--frequency", "10000", TIMED, *scene.split())

    @needs_ptrace
    def test_samples_that_take_longer_than_their_period_become_fewer(self):
        divisions = 5_000_000 if IS_SLOW else 100_000_000
        used = int(self.launch(TIMED, "slow-signals", "6", str(divisions)).stdout) / 1000
        report = self.result()
        self.expect_warning(report, "Samples were slow")
        divide = self.function(report, "divide")
        self.assertEqual(divide["flop"], divisions)
        self.assertTrue(used / 3 < divide["thread_time"]["running"] < 1.25 * used, divide)
        for row in report["total"], divide:
            self.assertIn("time-traced", row["caveats"])

    def test_a_frequency_out_of_range_is_refused(self):
        for value in "0", "9", "10001", "fast", "1000 s", "nan":
            self.assertIn("--frequency", self.launch("--frequency", value, "true", status=2).stderr)


if __name__ == "__main__":
    main()
