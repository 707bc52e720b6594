"""What gflops run adds to the report, from profiles whose figures follow by arithmetic."""

import csv
import io
import json
import unittest
from xml.etree import ElementTree

from profiles import ReportTest, bandwidths, entry, machine, profile, solver
from runs import BLAS, fma, function, line, loop, process, solver_run, stack, whole

BY_FLOP = ["dgemm", "spmv", "norm", "solve", "memcpy"]


class FunctionTest(ReportTest):
    def functions(self, *argv):
        return {row["name"]: row for row in self.report(*argv)["functions"]}


class Figures(FunctionTest):
    def test_a_function_has_its_own_figures(self):
        functions = self.functions(self.write(solver_run()))
        self.assertEqual(list(functions), BY_FLOP)
        expected = dict(flop=88 * 10**9, self_flop=88 * 10**9, seconds=1.0, gflops=88.0, calls=None)
        expected |= dict(module=BLAS, offset=4096, sample_count=2000, thread_seconds=2.0)
        expected |= dict(flop_percent=88.0, peak_gflops=96.0, flop_per_byte=8.8)
        expected |= dict(source="trace", path=["dgemm"], caveats=["time-traced"])
        self.assertEqual({key: functions["dgemm"][key] for key in expected}, expected)
        self.assertAlmostEqual(functions["dgemm"]["time_percent"], 50)

    def test_few_samples_make_a_rate_rough_and_then_unknown(self):
        counts = [0, 9, 10, 99, 100]
        # Each is at 60 GFlops, which is above the peak.
        stored = [function(f"f{n}", fma(max(n, 1) * 3 * 10**7), n) for n in counts]
        functions = self.functions(self.write(whole(stored, timing="native")))
        rows = [functions[f"f{n}"] for n in counts]
        rates = [row["gflops"] and round(row["gflops"], 6) for row in rows]
        self.assertEqual(rates, [None, None, 60, 60, 60])
        self.assertEqual([row["peak_percent"] is None for row in rows], [True] * 2 + [False] * 3)
        caveats = [[], *[["few-samples"]] * 3, ["above-peak"]]
        self.assertEqual([row["caveats"] for row in rows], caveats)
        self.assertIsNone(rows[0]["seconds"])

    def test_parts_are_held_against_one_thread(self):
        report = self.report(self.write(solver_run()))
        blas = report["modules"][0]
        self.assertEqual([blas["name"], blas["gflops_per_thread"]], ["libblas.so.3", 44.0])
        self.assertAlmostEqual(blas["peak_percent"], 88)
        self.assertEqual([row["flop"] for row in report["modules"]], [88e9, 12e9, 0])
        spmv = report["functions"][1]
        loops = [(row["parent"], row["flop"], row["gflops_per_thread"]) for row in spmv["loops"]]
        self.assertEqual(loops, [(None, 10e9, 10.0), (0, 8e9, 16.0), (None, 0, None)])
        lines = [(row["file"], row["line"], row["inlined"]) for row in spmv["lines"]]
        self.assertEqual(lines[1:], [("/project/cg.c", 8, None), ("/project/vec.h", 2, "axpy")])

    def test_processes_and_the_timeline(self):
        report = self.report(self.write(solver_run()))
        keys = ["pid", "parent_pid", "gflops", "ending", "status", "untraced"]
        self.assertEqual(
            [[row[key] for key in keys] for row in report["per_process"][1:]],
            [[101, 100, 4.0, "signal", 9, None], [102, 100, None, "exit", 0, "it is setuid"]],
        )
        self.assertEqual([step["gflops"] for step in report["timeline"]], [88.0, 12.0, 0.0])

    def test_an_incomplete_function_or_process_makes_the_report_so(self):
        self.assertTrue(self.report(self.write(solver_run()))["complete"])
        for key, reason in ("functions", "cut-short"), ("per_process", "child-untraced"):
            stored = solver_run()
            stored[key][1]["incomplete"] = [reason]
            report = self.report(self.write(stored))
            self.assertFalse(report["complete"])
            self.assert_warns(report, stored[key][1]["name"], "Incomplete")

    def test_notes_do_not_repeat_a_program(self):
        stored = solver_run()
        for each in stored["per_process"]:
            each |= {"name": "/bin/worker", "incomplete": ["cut-short"], "seconds_traced": True}
        text = self.text(self.write(stored))
        self.assertIn("Incomplete count in '/bin/worker': ", text)
        self.assertIn("Traced time in the total: ", text)

    def test_times_are_labelled(self):
        for timing, words in [
            ("traced", "from the traced run, less the tracer's overhead"),
            ("native", "from a second run, without the tracer"),
            ("later-kind", "does not say which run"),
        ]:
            name = self.write(solver_run(timing=timing))
            for form in "text", "markdown", "json", "source", "callgrind":
                self.assertIn(words, self.text("-f", form, name))

    def test_text_has_every_section(self):
        text = self.text(self.write(solver_run()))
        for pattern in [
            r"dgemm +88,000,000,000 +88.0% +256-bit +2,000 +50.0% +1.00 s .* 88.00 +91.67%",
            r"norm .* 50 +~1.[23]% +~50.0 ms .* ~40.00 +~80.00%",
            r"solver +12,000,000,000 +12.0% +256-bit 83%",
            r"spmv\n· cg.c:4-9 .*\n· · cg.c:6-7 +8,000,000,000 .*\n\n",
            r"./norm +101 +100 +1.00 s +500 ms .* signal 9",
            r"Not traced: /bin/su \(102\): it is setuid",
        ]:
            self.assertRegex(text, pattern)

    def test_code_without_flop_shows_no_rate(self):
        stored = whole([function("work", fma(10**9), 500), function("[tracer]", {}, 50)])
        self.assertRegex(self.text(self.write(stored)), r"\[tracer\] .* ~50.0 ms +n/a +n/a\n")

    def test_loops_that_tell_nothing_are_listed_only_on_request(self):
        loops = [
            loop(None, 4096, (1, 90), {}, 100) | {"end": 8192},
            loop(0, 4100, (2, 90), {}, 90) | {"end": 8192},
            loop(1, 5000, (40, 41), {}, 10),
            loop(1, 6000, (50, 51), {}, 9),
        ]
        name = self.write(whole([function("interpret", fma(10**6), 100, loops=loops)]))
        self.assertRegex(self.text(name), r"interpret\n· cg.c:1-90 .*\n· · cg.c:40-41 .*\n\n")
        self.assertIn("· · · cg.c:50-51 ", self.text("--top", "1", name))

    def test_only_a_file_is_said_to_lack_debug_information(self):
        stored = whole([function("[jit]", fma(10**9), 500, module="[jit]")])
        self.assertIn("It has no lines.\n", self.text("-f", "source", self.write(stored)))

    def test_csv_keeps_rates_per_thread_apart(self):
        rows = list(csv.DictReader(io.StringIO(self.text("-f", "csv", self.write(solver_run())))))
        self.assertTrue(all(None not in row and None not in row.values() for row in rows))
        keys = ["flop", "gflops", "gflops_per_thread", "sample_count", "pid"]
        found = {(row["kind"], row["name"]): [row[key] for key in keys] for row in rows}
        self.assertEqual(found["function", "dgemm"], ["88000000000", "88.0", "", "2000", ""])
        self.assertEqual(found["module", "libblas.so.3"], ["88000000000", "", "44.0", "2000", ""])
        self.assertEqual(found["loop", "cg.c:6-7"], ["8000000000", "", "16.0", "500", ""])
        self.assertEqual(found["process", "./norm"], ["2000000000", "4.0", "", "", "101"])

    def test_functions_with_bytes_are_on_the_roofline(self):
        roofs = machine(bandwidths=bandwidths(2, L1=300.0, DRAM=20.0))
        svg = ElementTree.fromstring(
            self.text("-f", "roofline", self.write(solver_run(machine=roofs)))
        )
        titles = [node.text for node in svg.iterfind(".//{*}circle/{*}title")]
        self.assertEqual(sorted(text.split(":")[0] for text in titles), ["dgemm", "spmv", "total"])
        self.assertIn("spmv: 10.00 GFlops, 0.125 flop/byte, 1.00 s", titles)


class Selection(FunctionTest):
    def test_options(self):
        name = self.write(solver_run())
        for options, names in [
            (["--sort", "time"], ["spmv", "dgemm", "memcpy", "norm", "solve"]),
            (["--reverse"], BY_FLOP[::-1]),
            (["--sort", "name", "--top", "2"], ["dgemm", "memcpy"]),
            (["--top", "3"], ["dgemm", "spmv", "memcpy"]),
            (["--filter", "^s"], ["spmv", "solve"]),
        ]:
            self.assertEqual(list(self.functions(*options, name)), names, options)
        result = self.gflops("report", "--filter", "nothing", name, status=2)
        self.assertIn("no function", result.stderr)

    def test_text_keeps_to_the_chief_ones_and_says_so(self):
        small = [function(f"small{i}", fma(1)) for i in range(100)]
        name = self.write(whole([*small, function("big", fma(10**9), 1), function("wait", {}, 99)]))
        text = self.text(name)
        self.assertRegex(text, r"\nbig .*\nwait .*\n2 of 102 functions are shown, with 100%")
        self.assertEqual(self.text("--top", "50", name).count("\nsmall"), 48)
        self.assertEqual(len(self.functions(name)), 102)

    def test_many_processes(self):
        processes = [process(1000 + i, f"job{i}", 1.0, fma(i)) for i in range(40)]
        name = self.write(solver_run(per_process=processes))
        self.assertRegex(self.text(name), r"End\njob28 (.*\n){12}These are the 12 of 40")
        self.assertEqual(self.text("--per-thread", name).count("\njob"), 40)

    def test_names_stay_text(self):
        hostile = "\x1b[2J<b>|\n"
        inner = dict(lines=[line(1, fma(1), file=hostile, inlined=hostile)], file=hostile)
        inner["loops"] = [loop(None, 0, (1, 2), fma(9)) | {"file": hostile}]
        functions = [function(hostile, fma(9), module=hostile, **inner), function(b"\xff", fma(1))]
        processes = [process(1, hostile, 1.0, None, untraced=hostile)]
        name = self.write(whole(functions, per_process=processes))
        for form in "text", "markdown", "csv", "source", "folded-flop", "callgrind", "roofline":
            text = self.text("-f", form, name)
            self.assertNotIn("\x1b", text, form)
            self.assertIn("xff", text, form)
        self.assertNotIn("<b>", self.text("-f", "markdown", name))
        self.assertEqual(self.functions(name)["\\xff"]["name_hex"], "ff")


class Merging(FunctionTest):
    def test_runs_one_after_the_other_add_up(self):
        later = solver_run(pid=200, start=100.0)
        later["functions"][2]["lines"].reverse()
        report = self.report(self.write(solver_run()), self.write(later))
        dgemm, spmv = report["functions"][:2]
        self.assertEqual([dgemm["flop"], dgemm["seconds"], dgemm["gflops"]], [176e9, 2.0, 88.0])
        self.assertEqual([row["flop"] for row in spmv["loops"]], [20e9, 16e9, 0])
        self.assertEqual([row["sample_count"] for row in spmv["lines"]], [1000, 600, 400])
        self.assertEqual([row["start"] for row in report["per_process"]], [0, 1, 2, 3, 4, 5])
        self.assertEqual([step["gflops"] for step in report["timeline"]], [88.0, 12.0, 0.0] * 2)

    def test_ranks_together(self):
        files = [self.write(solver_run()), self.write(solver_run(pid=200, start=0.5))]
        report = self.report(*files)
        dgemm = report["functions"][0]
        self.assertEqual([dgemm["threads_at_once"], dgemm["sample_count"]], [4, 4000])
        self.assertIn("time-estimated", dgemm["caveats"])
        self.assertEqual(sum(step["flop"] for step in report["timeline"]), 200 * 10**9)
        self.assertEqual(report["timeline"][-1]["end"], 3.5)
        self.assertIn("main;dgemm 16000000000\n", self.text("-f", "folded-flop", *files))

    def test_a_function_that_one_run_did_not_sample_keeps_its_time(self):
        runs = [whole([function("f", fma(10**6), n)], pid=n, start=n) for n in (0, 500)]
        self.assertEqual(self.functions(*map(self.write, runs))["f"]["seconds"], 0.5)

    def test_unlike_runs_are_said_to_be_so(self):
        other = solver_run(False, timing="native", pid=200, start=10.0)
        files = [self.write(solver_run()), self.write(other), self.write(solver() | {"pid": 300})]
        report = self.report(*files)
        self.assertEqual(
            [report["run"]["timing"], report["run"]["stacks_counted"]], ["mixed", False]
        )
        self.assert_warns(report, files[2], "is not from gflops run")

    def test_times_from_another_build(self):
        timed = [
            function("spmv", None, 500, module="/other/solver", offset=8192),
            function("dgemm", None, 1000, module=BLAS, threads=2),
            function("other", None, 500),
        ]
        options = ["--times-from", self.write(whole(timed, 1.5, timing="untraced"))]
        report = self.report(*options, self.write(solver_run()))
        self.assertEqual(
            [row["gflops"] for row in report["functions"]], [176.0, 20.0, None, None, None]
        )
        self.assertEqual(report["functions"][1]["loops"][0]["sample_count"], 0)
        self.assertEqual(report["run"]["timing"], "native")
        self.assert_warns(report, "25% of the timed run's samples")

    def test_times_from_a_run_without_samples(self):
        options = ["--times-from", self.write(profile(entry(1.5)))]
        report = self.report(*options, self.write(solver_run()))
        # The total has halved, and so has each function's time.
        dgemm = report["functions"][0]
        self.assertEqual(
            [report["total"]["seconds"], dgemm["seconds"], dgemm["gflops"]], [1.5, 0.5, 176]
        )
        self.assertEqual(report["functions"][1]["loops"][0]["thread_seconds"], 0.5)
        self.assertIn("time-estimated", dgemm["caveats"])
        self.assert_warns(report, "scaled to the timed run's total")


class Comparing(FunctionTest):
    def compare(self, old, new, *options, status=0):
        """A side is a list of functions, or of runs that are such lists."""
        files = []
        for side in old, new:
            files.append(f"side{self.files}")
            (self.folder / files[-1]).mkdir()
            for index, functions in enumerate(side if isinstance(side[0], list) else [side]):
                start = 2 * index + len(files)
                self.write(whole(functions, start=start), f"{files[-1]}/{index}.json")
            self.files += 1
        result = self.gflops("compare", "--format", "json", *options, *files, status=status)
        return json.loads(result.stdout)["functions"]

    def test_functions_pair_by_the_names_of_module_and_function(self):
        old = [function("f", fma(10)), function("f", fma(100), module=BLAS), function("g", fma(3))]
        new = [function("f", fma(150), module="/opt/libblas.so.3", offset=64), old[0]]
        new.append(function("stray", {}, 9))
        rows = [(r["name"], r["module"], r["flop_change"]) for r in self.compare(old, new)]
        self.assertEqual(
            rows, [("f", "libblas.so.3", 100), ("g", "solver", None), ("f", "solver", 0)]
        )
        self.compare(old, new, "--max-flop-increase", "49", status=1)
        self.compare(old, new, "--max-flop-increase", "50")

    def test_namesakes_pair_by_their_order_in_the_module(self):
        old = [function("f", fma(1), offset=16), function("f", fma(500), offset=32)]
        new = [function("f", fma(500), offset=80), function("f", fma(1), offset=48)]
        self.assertEqual([row["flop_change"] for row in self.compare(old, new)], [0, 0])

    def test_a_time_must_pass_the_noise_of_sampling(self):
        def outcome(before, after, status):
            sides = [[function("f", fma(1), samples)] for samples in (before, after)]
            (row,) = self.compare(*sides, "--max-slowdown", "10", status=status)
            return row["gates"].get("max-slowdown")

        self.assertIsNone(outcome(50, 99, 0))
        # Three standard errors are 49% with so few, and 4% with so many.
        self.assertEqual(outcome(100, 130, 1), "unjudged")
        self.assertEqual(outcome(10000, 13000, 1), "beyond")

    def test_a_program_may_have_another_name(self):
        def run(program, library, flop):
            return [
                function("f", fma(flop), module=f"/build/{program}"),
                function("f", fma(7), module="/bin/tool"),
                function("f", fma(10**6), module=library),
            ]

        rows = self.compare(run("app.old", BLAS, 100), run("app.new", "/lib/libother.so", 150))
        expected = {"app.new": 100, "tool": 0, "libblas.so.3": None, "libother.so": None}
        self.assertEqual({row["module"]: row["flop_change"] for row in rows}, expected)

    def test_a_function_that_one_side_inlined(self):
        def run(folder, *names):
            return [
                function(name, fma(n), file=f"/{folder}/a.cc") for n, name in enumerate(names, 1)
            ]

        old, new = run("old", "f", "g(int)"), run("new", "g(long)", "(anonymous namespace)::f(int)")
        rows = {row["name"]: row["flop_change"] for row in self.compare(old, new)}
        self.assertEqual(rows, {new[1]["name"]: 2, "g(int)": None, "g(long)": None})

    def test_runs_pool_their_samples(self):
        def runs(*counts):
            return [[function("f", fma(1), count), function("g", {}, 500)] for count in counts]

        old = runs(90, 85, 95, 88, 92)
        row = self.compare(old, runs(20, 18, 0, 40, 21))[1]
        self.assertEqual((row["verdict"], row["test"]), ("faster", "runs"))
        self.assertEqual((row["old"]["sample_count"], row["new"]["sample_count"]), (450, 99))
        self.assertAlmostEqual(row["time_change_percent"], -78)
        self.assertAlmostEqual(row["old"]["seconds"], 0.09)
        self.assertEqual(self.compare(old, runs(80, 81, 82, 83, 84))[1]["verdict"], "within-noise")
        self.compare(runs(20), runs(2000), "--max-slowdown=10", "--allow-unjudged", status=1)

    def test_it_says_why_a_time_changed(self):
        name = "double physics::Grid<3>::sum(std::vector<double> const&, int) const"
        old = [function(name, fma(10**9), 4000, width="scalar", moved=8 * 10**9)]
        new = [function(name, fma(12 * 10**8), 500, moved=4 * 10**9)]
        (row,) = self.compare(old, new)
        self.assertEqual((row["short_name"], row["verdict"]), ("Grid::sum", "faster"))
        why = {"flop": "+20%", "width": "100% scalar → 100% 256-bit", "bytes": "-50%"}
        self.assertEqual(row["why"], why)
        steady = [function(name, fma(12 * 10**8), 4010)]
        self.assertEqual(self.compare(old, steady)[0]["why"], {})

        files = [self.write(whole(functions)) for functions in (old, new)]
        text = self.gflops("compare", *files, env={"COLUMNS": None}).stdout
        self.assertIn("Grid::sum: time -87.5%; flop +20%; width 100% scalar → 100% 256-bit", text)
        self.assertNotIn("vector<double>", text)
        self.assertLessEqual(max(map(len, text.splitlines())), 120)

    def test_unlike_timing_is_a_warning(self):
        files = [self.write(solver_run(timing=timing)) for timing in ("traced", "native")]
        text = self.gflops("compare", *files, env={"COLUMNS": None}).stdout
        self.assertIn("a change of time may be the tracer's", " ".join(text.split()))
        self.assertRegex(text, r"dgemm .* same ")


class BadInput(ReportTest):
    def test_each_refusal_names_its_place(self):
        def changed(**changes):
            return {"functions": [function("f", {}) | changes], "stacks": []}

        chain = [stack(i - 1 if i else None, 0) for i in range(4097)]
        for changes, cause in [
            (changed(module=None), "functions[0].module is missing"),
            (changed(sample_count=-1), "functions[0].sample_count must be a whole number"),
            (changed(loops=[loop(0, 0, None, {})]), "loops[0].parent must be null or the index"),
            (changed(lines=[line(1, {})]), "functions[0].lines[0].file is missing"),
            (changed(lines=7), "functions[0].lines must be an array"),
            ({"stacks": [stack(None, 6)]}, "stacks[0].function must be the index of a function"),
            ({"stacks": [stack(0, 0)]}, "stacks[0].parent must be null or the index"),
            ({"stacks": chain}, "stacks[4096] nests deeper than the limit of 4096"),
            ({"timeline": [{"end": 2}, {"end": 1}]}, "timeline[1] ends before"),
            ({"timeline": [{"end": 1}] * 1025}, "timeline are more than the limit of 1024"),
            ({"per_process": [process(-1, "a", 1, {})]}, "per_process[0].pid must be"),
            ({"run": []}, "run must be an object"),
        ]:
            result = self.gflops("report", self.write(solver_run() | changes), status=2)
            self.assertIn(cause, result.stderr)

    def test_stacks_may_come_before_their_functions(self):
        stored = solver_run()
        turned = dict(reversed(stored.items()))
        self.assertEqual(self.report(self.write(turned)), self.report(self.write(stored)))


if __name__ == "__main__":
    unittest.main()
