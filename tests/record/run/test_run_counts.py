"""The counts of whole programs, by function and by process, against arithmetic."""

import json
import os
import re
import time
from pathlib import Path

from running import BUILT, IS_SLOW, OBSERVER, PATIENCE, WORKER, RunTest, main, needs_tracer


@needs_tracer
class Counts(RunTest):
    def expect_whole(self, report, ops):
        self.assertEqual(report["total"]["ops"], ops)
        self.assertEqual(report["total"]["incomplete"], [])
        for parts in "functions", "per_process", "timeline":
            flop = sum(part["flop"] for part in report[parts])
            self.assertEqual(flop, report["total"]["flop"], parts)

    def test_dynamic_and_static_programs(self):
        for name in "worker", "worker-static":
            report = self.profile(BUILT / name, "paths")
            self.expect_whole(report, {"add64": 120, "mul32": 3})
            self.assertEqual(self.function(report, "add")["ops"], {"add64": 120})
            self.assertEqual(self.function(report, "multiply")["module"], str(BUILT / name))

    def test_a_stripped_program(self):
        report = self.profile(BUILT / "worker-stripped", "paths")
        self.expect_whole(report, {"add64": 120, "mul32": 3})
        self.assertRegex(report["functions"][0]["name"], r"^worker-stripped\+0x[0-9a-f]+$")

    def test_a_script(self):
        script = self.write("script", f"#!/bin/sh\n{WORKER} plain 5 | {WORKER} plain $1\n")
        self.expect_whole(self.profile(script, "60"), {"add64": 65})

    def test_a_library_that_was_found_by_origin_and_unloaded(self):
        divide = self.function(self.profile(OBSERVER, "load", "77"), "divide")
        self.assertEqual(divide["ops"], {"div64": 77})
        self.assertEqual(divide["module"], str(BUILT / "libplugin.so"))

    def test_every_way_to_start_a_process(self):
        for name in "worker", "worker-static":
            report = self.profile(BUILT / name, "family")
            self.expect_whole(report, {"add64": 111111})
            by_flop = {process["flop"]: process for process in report["per_process"]}
            self.assertCountEqual(by_flop, [10**power for power in range(6)])
            first = by_flop[1]
            self.assertEqual((first["ending"], by_flop[100000]["pid"]), ("exec", first["pid"]))
            self.assertEqual((by_flop[10]["ending"], by_flop[10]["status"]), ("exit", 7))
            for flop in 10, 100, 1000, 10000:
                self.assertEqual(by_flop[flop]["parent_pid"], first["pid"])
            self.assertEqual(by_flop[1000]["command"], f"{BUILT / name} plain 1000")

    def test_thousands_of_short_threads(self):
        count = 1000 if IS_SLOW else 10000
        report = self.profile(WORKER, "short-threads", str(count), "3")
        self.expect_whole(report, {"add64": 3 * count})

    def test_the_memory_of_finished_processes_is_given_back(self):
        huge = Path("/sys/kernel/mm/transparent_hugepage/shmem_enabled")
        if huge.exists() and not re.search(r"\[(never|advise|deny)\]", huge.read_text()):
            self.skipTest("shared memory comes in huge pages here")
        children = 300
        process = self.start(WORKER, "crowd", str(children))
        process.stdout.readline()
        descriptors = Path(f"/proc/{process.pid}/fd")
        tape = next(fd for fd in descriptors.iterdir() if "tape" in os.path.realpath(fd))
        deadline = time.monotonic() + PATIENCE
        # Each child had dozens of pages. The buffer of samples stays.
        while tape.stat().st_blocks * 512 > children * 8192:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)
        process.stdin.close()
        self.assertEqual(process.wait(PATIENCE), 0)
        self.expect_whole(self.result(), {"add64": 5 * children})

    def test_a_child_that_outlives_the_program(self):
        process = self.start(WORKER, "orphan", "44")
        self.assertEqual(process.wait(PATIENCE), 0)
        report = self.result()
        self.assertEqual(report["total"]["flop"], 44)
        self.assertEqual(report["total"]["incomplete"], ["cut-short"])
        self.expect_warning(report, WORKER, "outlived")
        self.assertEqual(report["per_process"][-1]["ending"], "running")

    def test_skipping_exit_matters_only_in_a_first_process_that_worked(self):
        total = self.profile(WORKER, "end", "_exit", "9", status=5)["total"]
        self.assertEqual((total["flop"], total["incomplete"]), (9, ["cut-short"]))
        self.expect_whole(self.profile(WORKER, "end", "_exit", "0", status=5), {})
        self.expect_whole(self.profile("sh", "-c", f"{WORKER} end _exit 9; :"), {"add64": 9})

    def test_a_program_that_succeeds_by_skipping_exit_is_whole(self):
        self.expect_whole(self.profile(WORKER, "end", "_exit0", "9"), {"add64": 9})

    def test_a_waiting_child_that_the_program_ends_is_whole(self):
        for how in "alone", "group":
            self.expect_whole(self.profile(WORKER, "dismiss", how, "0"), {"add64": 9})

    def test_ending_a_child_that_computes_or_failing_afterwards_cuts_the_run_short(self):
        for how, status in ("busy", 0), ("alone", 124):
            report = self.profile(WORKER, "dismiss", how, str(status), status=status)
            self.assertEqual(report["total"]["incomplete"], ["cut-short"])
            self.expect_warning(report, "signal")

    def test_a_child_that_is_slow_to_end_is_waited_for(self):
        self.expect_whole(self.profile(WORKER, "linger", "450"), {"add64": 3})

    def test_a_killed_child_matters_only_if_it_worked(self):
        report = self.profile("sh", "-c", f"{WORKER} end kill 9; :")
        self.assertEqual(report["total"]["flop"], 9)
        self.assertEqual(report["total"]["incomplete"], ["cut-short"])
        self.expect_warning(report, WORKER, "signal")
        self.expect_whole(self.profile("sh", "-c", f"{WORKER} end kill 0; :"), {})

    def test_bytes(self):
        few, many = (
            self.function(self.profile("--bytes", WORKER, "plain", count), "add")["bytes"]
            for count in ("1000", "9000")
        )
        # Each turn loads the sum and stores it.
        self.assertEqual(many - few, 8000 * 16)

    def test_call_paths_stay_whole_through_a_shells_vfork(self):
        self.launch("--call-paths", "sh", "-c", '"$0" paths; "$0" paths', WORKER)
        self.assertEqual([text for text in self.result()["warnings"] if "call paths" in text], [])

    def test_call_paths(self):
        self.launch("--call-paths", WORKER, "paths")
        stored = json.loads((self.folder / "gflops.json").read_text())
        stacks, flop = stored["stacks"], {}
        for stack in stacks:
            if stack.get("ops"):
                path = [stacks[stack["parent"]], stack]
                names = tuple(stored["functions"][step["function"]]["name"] for step in path)
                flop[names] = stack["ops"]
        expected = {
            ("from_left", "add"): {"add64": 100},
            ("from_right", "add"): {"add64": 20},
            ("paths", "multiply"): {"mul32": 3},
        }
        self.assertEqual(flop, expected)


if __name__ == "__main__":
    main()
