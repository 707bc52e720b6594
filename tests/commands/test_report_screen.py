"""The report that fits a screen: its limits, its marks, and what it leaves to other options.

GFLOPS_TEST_UPDATE=1 writes the files in golden/ anew."""

import os
import random
import re
import unittest
from pathlib import Path

from commands import test_report_advice as modelled
from commands.explained import G
from commands.profiles import ReportTest, benchmark, entry, machine, peak, profile, region, solver
from commands.runs import fma, function, line, process, solver_run, text, whole
from commands.test_report_text import NAMES, cells, width
from merge.jobs import rank

GOLDEN = Path(__file__).parent / "golden"
REASONS = (
    "thread-missed ambiguous unclosed limit overflow varying unfollowed thread-untraced cut-short "
    "child-untraced gpu soft-float interleaved still-running"
).split()
C_INTERFACE = r"GF_[A-Z]|COUNT_OPS|GFLOPS_(BENCH|KEEP)"


def headline(report, label):
    return re.search(rf"(?m)^{label} +(.*)$", report)[1]


class RandomProfile:
    """Has any mixture of what makes a report long or wide."""

    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.doubt = self.draw.choice([0, 0.05, 0.5])

    def count(self):
        return self.draw.choice([0, 0, 1, 3, 20, 80])

    def name(self, index=0):
        odd = self.draw.choice([b"f", b"ns::Grid<T>::sum(int)", b"a word " * 40, *NAMES])
        return odd[:500] + b"%d" % index

    def doubts(self):
        flags = ["seconds_estimated", "seconds_traced", "partly_traced"]
        counters = dict(flop=1e19, cycles=1e19, instructions=1e19, caveats=["multiplexed"])
        return (
            {flag: True for flag in flags if self.draw.random() < self.doubt}
            | {"incomplete": [key for key in REASONS if self.draw.random() < self.doubt]}
            | ({"hardware": counters} if self.draw.random() < self.doubt / 4 else {})
        )

    def figures(self):
        counters = self.draw.sample(["fma64", "add32", "add80", "mul16", "other64"], 2)
        ops = {counter: 10 ** self.draw.randrange(17) for counter in counters}
        return 10 ** self.draw.uniform(-9, 6), ops

    def regions(self):
        parents = lambda at: self.draw.choice([None, at - 1, at // 2]) if at else None  # noqa: E731
        return [
            region(self.name(at), parents(at), *self.figures(), moved=at % 2 * G, **self.doubts())
            for at in range(self.count())
        ]

    def benchmarks(self):
        failure = dict(status="failed", message="wrong " * 60)
        return [
            benchmark(text(self.name()), *self.figures(), **self.doubts())
            | (failure if self.draw.random() < self.doubt else {})
            for _ in range(self.count())
        ]

    def functions(self):
        def one(at):
            kind = self.draw.choice([modelled.polynomial, modelled.viscosity, modelled.dot])
            made = kind(compiler=self.draw.choice([modelled.PLAIN, modelled.NATIVE]))
            made["thread_time"][self.draw.choice(modelled.PARTS)] += self.draw.choice([0, 5])
            for place in made, *made["loops"]:
                place["file"] = text(self.name())
            names = dict(name=text(self.name(at)), module=text(self.name()), offset=at)
            samples = {"sample_count": self.draw.choice([5, 50, 2000])}
            return made | names | samples | self.doubts()

        return [one(at) for at in range(self.count())]

    def make(self):
        functions = self.functions()
        made = modelled.program(*functions) if functions else profile(entry(*self.figures()))
        made["total"] |= self.doubts()
        return made | dict(
            program=text(self.name()),
            regions=self.regions(),
            benchmarks=self.benchmarks(),
            warnings=[text(self.name(at)) for at in range(self.count() if self.doubt else 0)],
        )


class Size(ReportTest):
    def assert_fits(self, report, columns=120):
        lines = report.splitlines()
        self.assertLessEqual(len(lines), 50, report)
        self.assertLessEqual(max(map(width, lines)), columns, report)

    def test_any_profile_fits_and_each_mark_has_a_note(self):
        for seed in range(40):
            with self.subTest(seed=seed):
                file = self.write(RandomProfile(seed).make())
                columns = [None, None, "300", "100"][seed % 4]
                report = self.screen(file, env={"COLUMNS": columns})
                self.assert_fits(report, 100 if columns == "100" else 120)
                self.assertRegex(report, r"^.*\nRate ")
                self.assertIn("\nWhat to fix first\n", report)
                self.assertNotRegex(report, r"[!*~]{2}[\d<n]")
                self.assertNotRegex(report + self.text("--explain", file), C_INTERFACE)
                if "--verbose has 1 more" not in report and " more warnings and" not in report:
                    marks = set(re.findall(r" ([!*~])(?:[\d<]|n/a)", report))
                    self.assertLessEqual(marks, set(re.findall(r"(?m)^([!*~]) ", report)), report)

    def test_a_job_fits_and_tells_of_its_ranks(self):
        regions = [region(f"r{at}", None, 0.01, {"add64": 1}) for at in range(100)]
        ranks = [rank(at, 4, G * (3 if at == 2 else 1), regions=regions) for at in range(4)]
        report = self.screen(*map(self.write, ranks))
        self.assert_fits(report)
        self.assertIn("4 ranks on 1 node", report)
        self.assertEqual(headline(report, "Ranks"), "rank 2 did the most flop, 2.00 times the mean")
        self.assertIn(" of 100 regions are shown", report)

    def test_rows_that_are_asked_for_are_all_shown(self):
        regions = [region(f"r{at}", None, 0.01, {"add64": 1}) for at in range(100)]
        file = self.write(profile(entry(1, {"add64": 100}), regions))
        for options, rows in (["--top=70"], 70), (["--filter=r"], 100), (["--per-thread"], 100):
            self.assertEqual(self.screen(file, *options).count("─ r"), rows)
        self.assertEqual(self.screen(file).count("\n"), 50)

    def test_failures_among_the_benchmarks_left_out_are_counted(self):
        cases = [benchmark(f"b{at}", 1e-6, {"add64": 1000 + at}) for at in range(60)]
        cases[-1] |= {"status": "failed"}
        report = self.screen(self.write(profile(entry(1, {}), benchmarks=cases)))
        self.assertRegex(report, r"\d+ of 60 benchmarks are shown. Of the others, 1 failed.")


class Content(ReportTest):
    def test_golden_files(self):
        for name, content in ("regions", solver()), ("run", solver_run()):
            # The advice has tests of its own.
            report = re.sub(
                r"(?<=What to fix first\n)(.+\n)+", "", self.screen(self.write(content))
            )
            if os.environ.get("GFLOPS_TEST_UPDATE"):
                (GOLDEN / f"{name}.txt").write_text(report, encoding="utf-8")
            self.assertEqual(report, (GOLDEN / f"{name}.txt").read_text(encoding="utf-8"))

    def test_the_three_best_items_of_advice(self):
        kernel = modelled.function("[kernel]", 3.0, {}) | modelled.thread_time(kernel=3.0)
        waiting = modelled.dot(6.0) | modelled.thread_time(running=2.0, waiting_for_core=4.0)
        file = self.write(modelled.program(modelled.viscosity(), kernel, waiting))
        titles = [item["title"] for item in self.report(file)["advice"]]
        self.assertGreater(len(titles), 3)
        for options, shown in ([], titles[:3]), (["--verbose"], titles), (["--explain"], titles):
            self.assertEqual(re.findall(r"(?m)^\d+\. (.*?): ", self.screen(file, *options)), shown)

    def test_advice_without_a_line_asks_for_debug_information(self):
        content = modelled.program(modelled.dot(6.0))
        self.assertNotIn("with -g", self.screen(self.write(content)))
        for each in content["functions"]:
            for place in each, *each["loops"]:
                for key in "file", "line", "lines", "first_line", "last_line":
                    place.pop(key, None)
        self.assertIn("For source lines, build solver with -g.", self.screen(self.write(content)))

    def test_a_short_run_is_not_called_faultless(self):
        for running, is_short in (0.02, True), (2.0, False):
            times = modelled.thread_time(running=running)
            content = whole([function("parse", {}, int(1000 * running))], running)
            content["total"] |= times
            self.assertEqual("too short" in self.screen(self.write(content)), is_short)

    def test_the_failure_of_the_program_is_told_and_not_that_of_a_child(self):
        for own, child, expected in (3, 0, ["3"]), (0, 1, []):
            both = [process(8, "grep", 1, {}, status=child), process(7, "sh", 2, {}, status=own)]
            file = self.write(whole([function("solve", fma(G), 400)], pid=7, per_process=both))
            self.assertEqual(re.findall(r"exited with status (\d+)", self.screen(file)), expected)

    def test_a_benchmark_that_lost_its_core_is_marked(self):
        content = profile(
            entry(1, {}), benchmarks=[benchmark(name, 1, {"add64": G}) for name in "ab"]
        )
        content["benchmarks"][0]["preempted"] = True
        self.assertRegex(
            self.screen(self.write(content)), r"(?s)\na .* ~2.00% .*\nb .*  2.00% .*~ Busy machine"
        )

    def test_time_leaves_out_the_sleep_of_idle_threads(self):
        for seconds, expected in [
            (4.0, "4.00 s: 75% running, 25% in the kernel"),
            (5.0, "5.00 s: 60% running, 20% in the kernel, 20% blocked"),
        ]:
            times = modelled.thread_time(running=3.0, kernel=1.0, blocked=30.0)
            report = self.screen(self.write(profile(entry(seconds, fma(G), **times))))
            self.assertEqual(headline(report, "Time"), expected)

    def test_a_runtime_is_one_row(self):
        def spinning(name, samples):
            times = modelled.thread_time(mpi=samples / 1000)
            return function(name, {}, samples, module="/lib/libmpi.so", **times)

        functions = [function("solve", fma(G), 400), spinning("poll", 350), spinning("test", 250)]
        file = self.write(whole(functions))
        self.assertRegex(self.screen(file), r"\n\[MPI\] +libmpi.so +60.0%\nsolve +solver +40.0% ")
        self.assertEqual(cells(self.screen(file, "--filter=poll"), "poll")[2], "35.0%")

    def test_an_openmp_body_is_at_its_first_line(self):
        lines = [line(at, fma(G), 100, file="/project/cg.c") for at in (31, 30)]
        lines.append(line(2, fma(G), 100, file="/project/vec.h", inlined="axpy"))
        body = function("step(int) [clone ._omp_fn.0]", fma(3 * G), 300, lines=lines)
        row = cells(self.screen(self.write(whole([body]))), "step")
        self.assertEqual(row[:2], ["step._omp_fn.0", "cg.c:30"])

    def test_stray_operations_do_not_rename_the_peak(self):
        with_x87 = machine(peaks=[peak("f64", 1, 50.0), peak("f80", 1, 2.0, disturbed=True)])
        for described, x87, expected in [
            (with_x87, 1000, "50.00 GFlops, for f64 on"),
            (machine(), 1000, "50.00 GFlops, for f64 on"),
            (with_x87, G, "~3.85 GFlops, for f64, f80 on"),
            (machine(), G, "*50.00 GFlops, for f64 on"),
        ]:
            file = self.write(profile(entry(1, {"add64": G, "add80": x87}), machine=described))
            self.assertTrue(headline(self.screen(file), "Peak").startswith(expected), expected)
            total = self.report(file)["total"]
            self.assertIn("f80", total["with_peak"] + total["without_peak"])
            self.assertEqual("f80" in total["peak_units"], "f80" in expected)

    def test_a_figure_has_the_gravest_mark_and_json_every_key(self):
        rough = dict(seconds_estimated=True, seconds_traced=True)
        regions = [
            region("exact", None, 1, {"add64": G}),
            region("rough", None, 1, {"add64": G}, **rough),
            region("partial", None, 1, {"add64": G}, incomplete=["gpu"], **rough),
            region("above", None, 1, {"add64": 60 * G}, incomplete=["gpu"], **rough),
        ]
        file = self.write(profile(entry(4, {"add64": 63 * G}), regions))
        report = self.screen(file)
        percents = [cells(report, each["name"])[5] for each in regions]
        self.assertEqual(percents, ["2.00%", "~2.00%", "*2.00%", "!120.00%"])
        self.assertCountEqual(re.findall(r"(?m)^([!*~]) ", report), "!*~")
        keys = ["above-peak", "time-estimated", "time-traced"]
        self.assertCountEqual(self.regions(file)["above"]["caveats"], keys)

    def test_what_holds_for_a_whole_table_is_said_once(self):
        regions = [region(name, None, 1, {"add64": G}, seconds_traced=True) for name in "ab"]
        report = self.screen(self.write(profile(entry(2, {"add64": 2 * G}), regions)))
        self.assertEqual(re.findall("~.{28}", report), ["~ Traced time in every region"])


class Loops(ReportTest):
    def setUp(self):
        super().setUp()
        each = dict(instructions=6, entries=0.125, sequential_loads=3, indirect_loads=1, loads=4)
        self.dot = modelled.dot(each=each, clock_ghz=1.5)

    def test_a_periodic_index_is_not_taken_for_data(self):
        for count, kind, hint in (
            (0, "indirect", "dense blocks"),
            (2, "non-affine", "Split the loop"),
        ):
            each = dict(loads=2, indirect_loads=2, sequential_loads=0, recurrences=1)
            loop = modelled.polynomial(each=each | dict(nonaffine_accesses=count))
            text = self.screen("--explain", self.write(modelled.program(loop)))
            self.assertIn(f"100% {kind}", text)
            self.assertIn(hint, " ".join(text.split()))

    def test_explain_has_each_loops_figures(self):
        file = self.write(modelled.program(self.dot, modelled.viscosity()))
        table = self.screen("--explain", file).partition("Hottest loops")[2]
        self.assertEqual(
            cells(table, "dot")[1:],
            ["dot.c:10", "2.00 s", "8.00", "6.00", "2.00", "scalar", "25% indirect", "latency"],
        )
        limits = headline(self.screen(file), "Limits")
        self.assertEqual(limits, "of the running time: 80% divide, 20% latency")

    def test_a_busy_machine_does_not_hide_a_functions_limit(self):
        busy = self.dot | modelled.thread_time(running=2.0, waiting_for_core=6.0)
        busy["loops"][0]["thread_seconds"] = 8.0
        file = self.write(modelled.program(busy | dict(seconds=8.0, thread_seconds=8.0)))
        self.assertEqual(self.report(file)["functions"][0]["limit"], "waiting-for-core")
        self.assertEqual(cells(self.screen(file), "dot")[-1], "latency")

    def instructions(self, count, *options):
        """The loop is at 0 to 99, and has its time in the instructions 10 and 11."""
        times = {10: 0.5, 11: 1.5}
        listed = [
            dict(offset=at, text=f"op{at}", line=10, executions=G)
            | ({"thread_seconds": times[at]} if at in times else {})
            for at in [200, *reversed(range(count))]
        ]
        file = self.write(modelled.program(self.dot | {"instructions": listed}))
        return self.screen("--format=source", file, *options)

    def test_source_lists_the_instructions_of_a_loop(self):
        listing = self.instructions(20)
        self.assertIn("Instructions of the loop at dot.c:10: 2.00 s, limit: latency\n", listing)
        self.assertEqual(re.findall(r"op(\d+)", listing), [str(at) for at in range(20)])
        self.assertRegex(listing, r"\n +75.0% +1e\+09 +b +10 +op11\n")

    def test_a_long_loop_is_listed_where_it_is_hot(self):
        self.assertEqual(re.findall(r"op(\d+)", self.instructions(90)), ["9", "10", "11"])
        self.assertEqual(self.instructions(90, "--verbose").count(" op"), 90)


if __name__ == "__main__":
    unittest.main()
