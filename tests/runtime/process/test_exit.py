"""What a program leaves behind: its table or its file, and each child's."""

import csv
import io
import os
import shlex
import unittest

from scene_test import PROGRAMS, SANITIZER, SceneTest, by_name


class Output(SceneTest):
    def test_the_table_goes_to_stderr_by_default(self):
        result = self.scene("names", "alpha", out=None)
        self.assertEqual(result.stdout, "done\n")
        self.assertRegex(result.stderr, r"alpha +1 ")
        self.assertEqual(self.files(), [])

    def test_a_table_of_zeros_says_how_to_count(self):
        self.assertIn("use gflops run", self.scene("without_macros", out=None).stderr)
        self.assertNotIn("use gflops run", self.scene("names", "alpha", out=None).stderr)

    def test_no_table_when_quiet_or_with_a_file_or_without_regions(self):
        self.assertEqual(self.scene("names", "a", out=None, env={"GFLOPS_QUIET": "1"}).stderr, "")
        self.assertEqual(self.scene("names", out=None).stderr, "")
        self.assertEqual(self.scene("names", "a").stderr, "")
        self.assertEqual(self.files(), ["gflops.json"])

    def test_a_switch_that_is_neither_on_nor_off_is_named(self):
        for value, told in ("false", False), ("maybe", True):
            errors = self.scene("names", "shown", out=None, env={"GFLOPS_QUIET": value}).stderr
            self.assertRegex(errors, "shown +1 ")
            self.assertEqual("GFLOPS_QUIET is ignored: 'maybe'" in errors, told)

    def test_a_new_run_replaces_the_file(self):
        self.scene("names", "old")
        self.scene("names", "new")
        self.assertEqual(list(self.regions()), ["new"])

    def test_a_path_that_cannot_be_written_gives_its_cause_and_the_table(self):
        stderr = self.scene("names", "saved", out="missing/p.json").stderr
        self.assertIn("missing/p.json: No such file or directory", stderr)
        self.assertRegex(stderr, r"saved +1 ")

    def test_a_relative_path_is_from_where_the_program_started(self):
        self.scene("moves_away", out="here.json")
        self.assertEqual(self.regions("here.json")["anywhere"]["flop"], 1000)

    def test_marks_and_ranks(self):
        rank = {"PMI_RANK": "3", "PMI_SIZE": "4"}
        self.scene("names", out="a.json", env=rank)
        self.scene("names", out="b-%r-100%%.json", env=rank)
        self.scene("names", out="c", env={"SLURM_PROCID": "0"})
        self.scene("names", out="d-%p.json", env=rank)
        self.assertRegex(" ".join(self.files()), r"^a\.3\.json b-3-100%\.json c d-\d+\.json$")

    def test_writing_early_after_a_reset(self):
        self.scene("writes_early", "early.json", out=None)
        report = self.report("early.json")
        self.assertEqual(list(by_name(report)), ["kept"])
        self.assertEqual(report["total"]["flop"], 1000)
        self.scene("writes_early", "missing/early.json", status=2)

    def test_measuring_a_peak_inside_a_region_is_owned_up_to(self):
        self.scene("writes_inside", env={"GFLOPS_PEAK": None, "XDG_CACHE_HOME": str(self.folder)})
        self.assertRegex(" ".join(self.report()["warnings"]), "checkpoint.*gflops_profile_write")

    def test_a_closed_pipe_on_stderr_does_not_end_the_host(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.assertEqual(self.scene("names", "a", out=None, stderr=writer).stdout, "done\n")


class Names(SceneTest):
    NAMES = ["x" * 5000, "größe 計算", 'a "b", c', "%s%n%s", "\x1b[2J\x07", "=1+1", "a\nb", ""]

    def test_any_bytes_stay_intact(self):
        self.scene("names", *self.NAMES, b"\xff\xfe")
        regions = self.report()["regions"]
        self.assertEqual([region["name"] for region in regions[:-1]], self.NAMES)
        self.assertEqual(regions[-1]["name_hex"], "fffe")
        self.assertEqual([region["flop"] for region in regions], list(range(1, len(regions) + 1)))

    def test_and_inert(self):
        self.assertNotIn("\x1b", self.scene("names", *self.NAMES, out=None).stderr)
        self.scene("names", *self.NAMES)
        rows = csv.reader(io.StringIO(self.gflops("report", "--format", "csv").stdout))
        self.assertEqual([cell for row in rows for cell in row if cell.startswith("=")], [])

    def test_mistakes_are_named_and_the_rest_survives(self):
        for out in (None, "gflops.json"):
            stderr = self.scene("mistakes", out=out).stderr
            self.assertIn("never begun", stderr)
            self.assertIn("never ended", stderr)
        report = self.report()
        regions = by_name(report)
        self.assertFalse(report["complete"])
        self.assertIn("never begun", " ".join(report["warnings"]))
        self.assertEqual((regions["work(5)"]["flop"], regions["work(5)"]["incomplete"]), (5, []))
        self.assertEqual(regions["never ended"]["flop"], 7)
        self.assertEqual(regions["never ended"]["incomplete"], ["unclosed"])


class Children(SceneTest):
    def test_a_forked_child_starts_from_zero_in_its_own_file(self):
        self.assertEqual(self.scene("forks").stdout.split(), ["20", "121"])
        child, parent = self.files()
        self.assertRegex(child, r"^gflops\.\d+\.json$")
        self.assertEqual(self.regions(parent)["both"]["flop"], 121)
        self.assertEqual(self.regions(child)["both"]["flop"], 20)
        self.assertNotIn("before", self.regions(child))
        self.assertEqual(self.report(parent, child)["total"]["flop"], 1121)
        self.assertEqual(self.regions(parent, child)["both"]["flop"], 121)

    def test_forking_while_other_threads_and_handlers_use_regions(self):
        if SANITIZER != "none":
            self.skipTest("the sanitizers' own allocators can hang in such a child")
        self.needs_real_kernel("safe fork while other threads run")
        self.scene("forks_in_a_storm")
        self.assertEqual(self.report()["total"]["incomplete"], [])

    def test_a_program_that_the_host_runs_does_not_take_its_file(self):
        self.needs_real_kernel("way to run a second emulated program")
        self.scene("runs_another", shlex.join([str(PROGRAMS / "scenes"), "names", "child"]))
        self.assertEqual(
            [list(self.regions(name)) for name in self.files()], [["child"], ["parent"]]
        )


class Threads(SceneTest):
    def test_threads_in_turn_are_held_against_one_threads_peak(self):
        self.scene("one_after_another")
        regions = self.regions()
        self.assertEqual((regions["relay"]["threads"], regions["leg"]["threads"]), (4, 3))
        self.assertAlmostEqual(regions["relay"]["peak_gflops"], 50)
        self.assertEqual([share["flop"] for share in regions["leg"]["per_thread"]], [1000] * 3)

    def test_the_main_thread_may_end_first(self):
        self.needs_no_tsan("keeps a thread that outlives the program's")
        self.scene("main_ends_first")
        self.assertEqual(self.regions()["survivor"]["flop"], 1000)

    def test_a_thread_of_glibcs_own_is_counted_whether_or_not_it_registers(self):
        self.needs_no_tsan("does not know the threads of timers")
        for arguments in ([], ["register"]):
            self.scene("timer_thread", *arguments)
            waiting = self.regions()["waiting"]
            self.assertEqual((waiting["flop"], waiting["incomplete"]), (9, []))


class CallPaths(SceneTest):
    def callers(self):
        return self.regions()["kernel"]["callers"]

    def test_the_first_entry_from_each_site(self):
        self.scene("callers")
        first, second = self.callers()
        self.assertRegex(first["site"], r"scenes\.c:\d+$")
        self.assertNotEqual(first["site"], second["site"])
        functions = [frame.split("+")[0].split(".")[0] for frame in first["frames"]]
        self.assertEqual(functions[:3], ["kernel", "first_caller", "callers"])

    def test_every_entry_on_request(self):
        self.scene("callers", env={"GFLOPS_CALL_PATHS": "1"})
        figures = [(caller["calls"], caller["flop"]) for caller in self.callers()]
        self.assertEqual(figures, [(3, 3), (1, 100), (1, 0)])
        self.assertIn("second_caller", self.gflops("report", "--verbose").stdout)


if __name__ == "__main__":
    unittest.main()
