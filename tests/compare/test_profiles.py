"""gflops compare: pairing, counts, the gates, its input and its formats."""

import json
import math
import random
import unittest
from statistics import NormalDist

from commands.profiles import ReportTest, benchmark, entry, machine, profile, region, solver

FLOP, TIME = "max-flop-increase", "max-slowdown"
ADD = {"add64": 1000}


def regions(*items, **more):
    return profile(entry(10.0, ADD), items, **more)


def one_region(seconds=1.0, ops=ADD, **more):
    return regions(region("a", None, seconds, ops, **more))


def benchmarks(*items, **more):
    return profile(entry(10.0, ADD), benchmarks=list(items), **more)


def sampled(samples, **more):
    return benchmarks(benchmark("a", min(samples), ADD, samples=samples), **more)


def spread(least, width, count=101):
    """Samples at equal steps from the least, so that the lower quartile is width / 4 above it."""
    return [least * (1 + width * i / (count - 1)) for i in range(count)]


def watched(samples, ipc, best_ipc=4.0, quiet=20, **more):
    """The first samples are the quiet ones, if the IPC allows any."""
    run = sampled(samples, **more)
    quiet_samples = samples[:quiet] if ipc > 0.97 * best_ipc else []
    run["benchmarks"][0] |= dict(ipc=ipc, best_ipc=best_ipc, quiet_samples=quiet_samples)
    return run


def case(name, status, **more):
    return benchmark(name, 1e-6, ADD, status=status, **more)


class CompareTest(ReportTest):
    def side(self, content):
        """A list is a folder of runs."""
        if not isinstance(content, list):
            return self.write(content)
        self.files += 1
        folder = f"side{self.files}"
        (self.folder / folder).mkdir()
        for index, run in enumerate(content):
            self.write(run, f"{folder}/{index}.json")
        return folder

    def shown(self, old, new, *options, status=0, env=None):
        argv = ["compare", *options, self.side(old), self.side(new)]
        return self.gflops(*argv, status=status, env={"COLUMNS": None} | (env or {})).stdout

    def compare(self, old, new, *options, status=0):
        result = json.loads(self.shown(old, new, "--format=json", *options, status=status))
        self.assertEqual(result["passed"], status == 0)
        return result


class Pairing(CompareTest):
    def test_regions_pair_by_parent_and_bytes(self):
        def named(*names):
            return regions(*(region(name, parent, 1.0, ADD) for name, parent in names))

        old = named(("a/b", None), ("a", None), ("gone", 1), (b"\xff", None), ("x", 1))
        new = named(("a", None), ("\\xff", None), ("x", 0), ("b", 0), (b"\xff", None))
        found = [(row["path"], row["verdict"]) for row in self.compare(old, new)["regions"]]
        expected = [
            (["a"], "no-samples"),
            (["a", "x"], "no-samples"),
            (["a", "b"], "added"),
            (["a", "gone"], "removed"),
            (["\\xff"], "added"),
            (["\\xff"], "no-samples"),
            (["a/b"], "removed"),
        ]
        self.assertEqual(found, expected)

    def test_random_trees_pair_as_sets_of_paths_do(self):
        generator = random.Random(4)

        def tree():
            paths, items = [], []
            for _ in range(400):
                parent = generator.choice([None, *range(len(paths))])
                path = (*(() if parent is None else paths[parent]), generator.choice("abcd"))
                if path not in paths:
                    paths.append(path)
                    items.append(region(path[-1], parent, 1.0, {"add64": len(paths)}))
            return {path: i + 1 for i, path in enumerate(paths)}, regions(*items)

        (old, old_profile), (new, new_profile) = tree(), tree()
        rows = self.compare(old_profile, new_profile)["regions"]
        for key, flop in ("old", old), ("new", new):
            self.assertEqual({tuple(r["path"]): r[key]["flop"] for r in rows if r[key]}, flop)
        self.assertEqual(len(rows), len(old.keys() | new.keys()))
        for row in rows:
            above = [] if row["parent"] is None else rows[row["parent"]]["path"]
            self.assertEqual(above, row["path"][:-1])

    def test_benchmarks_of_one_name_pair_in_order(self):
        def sized(*sizes):
            return benchmarks(*(benchmark("f(n)", 1e-6, {"add64": n}) for n in sizes))

        result = self.compare(sized(*range(1, 41)), sized(*range(2, 43)))
        self.assertEqual([row["flop_change"] for row in result["benchmarks"]], [1] * 40 + [None])
        self.assert_warns(result, "paired in order")

    def test_nothing_in_both_fails_without_a_gate(self):
        old, new = one_region(), benchmarks(benchmark("a", 1.0, ADD))
        self.assertEqual(self.compare(old, new, status=1)["in_both"], 0)
        self.assertIn("Nothing to compare", self.shown(regions(), regions(), status=1))


class Counts(CompareTest):
    def gate(self, old, new, limit, status):
        sides = one_region(ops=old), one_region(ops=new)
        return self.compare(*sides, f"--{FLOP}={limit}", status=status)["regions"][0]

    def test_the_limit_is_exact(self):
        self.gate({"add64": 1000}, {"add64": 1003}, "0.3", 0)
        self.gate({"add64": 1000}, {"add64": 1003}, "0.299999%", 1)
        most = 2**64 - 1
        row = self.gate({"fma64": str(most - 1)}, {"fma64": str(most)}, 0, 1)
        self.assertEqual((row["flop_change"], row["new"]["flop"]), (2, 2 * most))
        self.assertEqual(self.gate({"fma64": str(most)}, {}, 0, 0)["flop_change"], -2 * most)

    def test_any_flop_is_too_much_from_zero(self):
        row = self.gate({}, {"add64": 1}, 1000000, 1)
        self.assertEqual((row["flop_change"], row["flop_change_percent"]), (1, None))

    def test_the_mix_can_change_at_equal_flop(self):
        row = self.gate({"mul64": 5, "add64": 5, "div32": 1}, {"fma64": 5, "div32": 1}, 0, 0)
        gone, come = {"old": 5, "new": 0}, {"old": 0, "new": 5}
        self.assertEqual(row["ops"], {"add64": gone, "mul64": gone, "fma64": come})

    def test_the_total_catches_work_in_an_added_region(self):
        new = one_region() | {"total": entry(10.0, {"add64": 1500})}
        new["regions"].append(region("b", None, 1.0, {"add64": 500}))
        result = self.compare(one_region(), new, f"--{FLOP}=49", status=1)
        self.assertEqual(result["total"]["gates"], {FLOP: "beyond"})

    def test_the_total_is_left_out_beside_benchmarks(self):
        old = benchmarks(benchmark("a", 1e-6, ADD))
        new = old | {"total": entry(99.0, {"add64": 10**6})}
        result = self.compare(old, new, f"--{FLOP}=0", f"--{TIME}=0")
        self.assertEqual(result["total"]["verdict"], "not-compared")

    def test_so_is_a_region_around_or_inside_one(self):
        def run(flop, **more):
            items = [region("a", None, 1.0, ADD), region("b", None, flop, {"add64": flop}, **more)]
            return regions(*items, benchmarks=[benchmark("c", 1e-6, ADD)])

        old, new = run(1, benchmarked=True), run(2, benchmarked=True)
        for sides in (old, new), (run(1), new), (old, [run(2), run(3, benchmarked=True)]):
            result = self.compare(*sides, f"--{FLOP}=0", f"--{TIME}=0")
            self.assertEqual(result["regions"][1]["verdict"], "not-compared")
            self.assertRegex("".join(result["notes"]), "'b'.*not compared")
        self.compare(run(1), run(2), f"--{FLOP}=0", status=1)

    def test_like_is_compared_with_like(self):
        macros, trace = {"macros": {"ops": {"add64": 10**9}}}, {"trace": {"ops": {"add64": 7}}}
        old, new = one_region(sources=macros), one_region(sources=macros | trace)
        result = self.compare(old, new, f"--{FLOP}=0")
        side = result["regions"][0]["new"]
        self.assertEqual((side["source"], side["flop"], side["peak_percent"]), ("macros", 1e9, 2))
        self.assert_warns(result, "sources differ", "'a'")
        self.assertEqual(self.compare(new, new)["regions"][0]["old"]["flop"], 7)

        result = self.compare(old, one_region(sources=trace), f"--{FLOP}=0", status=1)
        self.assertIsNone(result["regions"][0]["flop_change"])
        self.assert_warns(result, "none in common")

    def test_a_traced_part_is_not_held_against_a_whole(self):
        whole = one_region(sources={"trace": {"ops": ADD}})
        part = one_region(sources={"trace": {"ops": {"add64": 7}}}, partly_traced=True)
        self.compare(part, part, f"--{FLOP}=0")
        result = self.compare(whole, part, f"--{FLOP}=0", status=1)
        self.assertEqual(result["regions"][0]["gates"], {FLOP: "unjudged"})
        self.assert_warns(result, "Unlike counts", "'a'")

    def test_other_machines_and_the_runs_warnings_are_told(self):
        self.assertEqual(self.compare(one_region(), one_region())["warnings"], [])
        new = one_region() | {"machine": machine(cpu="Other CPU"), "warnings": ["Cut short."]}
        result = self.compare(one_region(), new)
        self.assert_warns(result, "machines differ", "Test CPU", "Other CPU")
        self.assert_warns(result, result["new"]["name"], "Cut short.")


class Doubts(CompareTest):
    def test_what_cannot_be_judged_fails_unless_allowed(self):
        doubtful = [
            (FLOP, one_region(incomplete=["unclosed"]), "incomplete"),
            (FLOP, one_region(ops=None), "unknown"),
            (FLOP, [one_region(), one_region(2.0, {"add64": 999})], "from run to run"),
            (TIME, one_region(None), "time is unknown"),
        ]
        for gate, side, cause in doubtful:
            for sides in (one_region(), side), (side, one_region()):
                with self.subTest(cause=cause):
                    self.assertIn(cause, self.shown(*sides, f"--{gate}=5", status=1))
                    self.assertIn(cause, self.shown(*sides, f"--{gate}=5", "--allow-unjudged"))

    def test_an_incomplete_count_beyond_the_limit_is_never_allowed(self):
        new = one_region(ops={"add64": 2000}, incomplete=["unclosed"])
        self.compare(one_region(), new, f"--{FLOP}=5", "--allow-unjudged", status=1)

    def test_a_gate_with_nothing_to_judge_fails(self):
        for ops in None, {}:
            side = profile(entry(1.0, ops), [region("a", None, 1.0, ops)])
            text = self.shown(side, side, f"--{FLOP}=0", "--allow-unjudged", status=1)
            self.assertIn("nothing to judge", text)
            self.shown(side, side, f"--{TIME}=0")

    def test_failed_and_skipped_cases(self):
        def suite(status):
            return benchmarks(case("a", "passed"), *([case("b", status)] if status else []))

        expected = [
            ("passed", "failed", "failed", 1),
            (None, "failed", "failed", 1),
            ("failed", "failed", "failed", 1),
            ("passed", "skipped", "skipped", 1),
            ("skipped", "skipped", "skipped", 0),
            ("failed", "passed", "was-untimed", 0),
        ]
        for old, new, verdict, status in expected:
            for gate in FLOP, TIME:
                result = self.compare(suite(old), suite(new), f"--{gate}=5", status=status)
                self.assertEqual(result["benchmarks"][1]["verdict"], verdict)

        once = [suite("passed"), suite("failed"), suite("passed")]
        self.compare(suite("passed"), once, f"--{TIME}=5", "--allow-unjudged", status=1)
        self.assert_warns(self.compare(suite("passed"), once), "wrong answer", "'b'")


class Times(CompareTest):
    def judged(self, old, new, status, limit=10):
        result = self.compare(old, new, f"--{TIME}={limit}", status=status)
        return (result["benchmarks"] or result["regions"])[0]

    def test_a_steady_change_is_called(self):
        old, new = sampled(spread(1e-6, 0.01)), sampled(spread(1.2e-6, 0.01))
        row = self.judged(old, new, 1)
        self.assertEqual((row["verdict"], row["test"]), ("slower", "samples"))
        self.assertAlmostEqual(row["time_change_percent"], 20)
        self.assertAlmostEqual(row["noise_percent"], 100 * (1.05 * (1 + 3 * 0.0025) - 1))
        self.assertEqual(self.judged(old, new, 0, limit=20)["verdict"], "slower")
        self.assertEqual(self.judged(new, old, 0)["verdict"], "faster")

    def test_a_significant_drift_is_no_change(self):
        row = self.judged(sampled(spread(1e-6, 0.001)), sampled(spread(1.04e-6, 0.001)), 1, 0)
        self.assertLess(row["p_value"], 1e-20)
        self.assertEqual((row["verdict"], row["gates"]), ("within-noise", {TIME: "unjudged"}))

    def test_a_disturbed_run_is_no_change_unless_far_off(self):
        old = sampled(spread(1e-6, 0.01))
        sides = old, sampled(spread(1.3e-6, 0.4))
        text = self.shown(*sides, f"--{TIME}=10", status=1)
        self.assertIn("a: +30.0%, not judged (over the limit, but within the noise)", text)
        self.assertIn("For a verdict", text)
        self.shown(*sides, f"--{TIME}=10", "--allow-unjudged")
        self.assertEqual(self.judged(old, sampled(spread(2.2e-6, 9)), 1)["verdict"], "slower")

    def test_a_steady_neighbour_is_not_taken_for_a_slowdown(self):
        old, slow = watched(spread(1e-6, 0.01), 4.0), spread(1.3e-6, 0.01)
        self.assertEqual(self.judged(old, watched(slow, 3.9), 1)["verdict"], "slower")
        # The second is a machine's first run, which knew no better.
        for new in watched(slow, 3.2), watched(slow, 3.2, best_ipc=3.2):
            row = self.judged(old, new, 1)
            self.assertEqual((row["verdict"], row["gates"]), ("disturbed", {TIME: "unjudged"}))
            self.assertAlmostEqual(row["noise_percent"], 110)
            self.assert_warns(self.compare(old, new), "new side was disturbed", "'a'")
        self.assertIn("not judged", self.shown(old, new, f"--{TIME}=10", status=1))
        self.assertEqual(self.judged(new, old, 0)["verdict"], "disturbed")
        for least, outcome in (2.0e-6, "unjudged"), (2.2e-6, "beyond"):
            row = self.judged(old, watched(spread(least, 0.01), 3.2), 1)
            self.assertEqual(row["gates"], {TIME: outcome})

    def test_another_machine_has_its_own_best(self):
        new = watched(spread(1.3e-6, 0.01), 3.2, 3.2, machine=machine(fingerprint="other"))
        self.judged(watched(spread(1e-6, 0.01), 4.0), new, 1)

    def test_a_disturbed_old_side_may_hide_a_slowdown(self):
        old, new = watched(spread(1.2e-6, 0.01), 3.2), watched(spread(1.2e-6, 0.01), 4.0)
        self.assert_warns(self.compare(old, new, f"--{TIME}=10"), "old side was disturbed")

    def test_a_quiet_moment_is_enough(self):
        old = watched(spread(1e-6, 0.01, 5) + [2e-6] * 100, 4.0, quiet=5)
        new = watched(spread(1.2e-6, 0.01, 5) + [1.8e-6] * 100, 4.0, quiet=5)
        self.assertEqual(self.judged(old, new, 1)["verdict"], "slower")

    def test_runs_in_turns_need_one_that_is_quiet(self):
        def runs(least, first, ipcs):
            return [
                watched(spread(least * (1 + i / 100), 0.01), ipc, start=first + 2 * i)
                for i, ipc in enumerate(ipcs)
            ]

        old = runs(1e-6, 0, [4.0] * 5)
        self.assertEqual(self.judged(old, runs(1.2e-6, 1, [3.0] * 5), 1)["verdict"], "disturbed")
        self.assertEqual(self.judged(old, runs(1.2e-6, 1, [3, 3, 4, 3, 3]), 1)["test"], "runs")

    def test_one_lucky_sample_is_no_change(self):
        usual = spread(1e-6, 0.01)
        row = self.judged(sampled([0.5e-6, *usual]), sampled(usual), 1)
        self.assertEqual(row["verdict"], "within-noise")

    def test_the_p_value_is_mann_and_whitneys(self):
        generator = random.Random(1)
        for _ in range(5):
            old, new = ([generator.randint(10, 20 + n) / 1e6 for _ in range(n)] for n in (9, 14))
            wins = sum((b > a) + (b == a) / 2 for a in old for b in new)
            both = old + new
            ranks = [sum((b < a) + (b == a) / 2 for b in both) - len(both) / 2 for a in both]
            variance = 9 * 14 * sum(rank**2 for rank in ranks) / (23 * 22)
            z = max(0, abs(wins - 9 * 14 / 2) - 0.5) / math.sqrt(variance)
            row = self.compare(sampled(old), sampled(new))["benchmarks"][0]
            self.assertAlmostEqual(row["p_value"], 2 * NormalDist().cdf(-z))

    def test_without_samples_the_gate_says_so(self):
        row = self.judged(one_region(1.0), one_region(1.5), 1)
        self.assertEqual((row["verdict"], row["p_value"]), ("no-samples", None))
        text = self.shown(one_region(1.0), one_region(1.5), f"--{TIME}=10", status=1)
        self.assertIn("no samples", text)
        self.assertIn("with no rank test", text)
        self.judged(one_region(1.0), one_region(1.1), 0)
        self.assertEqual(self.judged(one_region(1e-5), one_region(9e-5), 0)["gates"][TIME], "noise")
        brief = (profile(entry(1e-3, ADD), [region("a", None, t, ADD)]) for t in (1e-5, 9e-5))
        self.judged(*brief, 1)
        row = self.judged(sampled([1e-5] * 4), sampled([2e-5] * 4), 1)
        self.assertEqual(row["verdict"], "few-samples")

    def test_runs_are_the_samples_of_a_region(self):
        def runs(times, first, step):
            return [
                regions(region("a", None, time, ADD), start=first + step * i)
                for i, time in enumerate(times)
            ]

        old = runs([1.004, 1.0, 1.001, 1.002, 1.003], 0, 2)
        slower = [1.03, 1.04, 1.035, 1.031, 1.05]
        row = self.judged(old, runs(slower, 1, 2), 1, limit=2)
        self.assertEqual((row["verdict"], row["test"], row["new"]["runs"]), ("slower", "runs", 5))
        self.assertAlmostEqual(row["time_change_percent"], 3)

        result = self.compare(old, runs(slower, 100, 2), f"--{TIME}=2", status=1)
        self.assert_warns(result, "did not alternate")

        lucky = runs([0.8, 1.0, 1.1, 1.2, 1.3], 0, 2)
        row = self.judged(lucky, runs([1.01, 1.02, 1.15, 1.25, 1.35], 1, 2), 1)
        self.assertEqual(row["verdict"], "within-noise")
        self.assertRegex(self.shown(lucky, runs(slower, 1, 2)), r"p=[01]\.\d\d +within noise")

    def test_runs_in_turns_see_through_disturbance(self):
        def runs(least, first):
            times = [least * (1 + i / 100) for i in range(5)]
            return [sampled(spread(time, 0.8), start=first + 2 * i) for i, time in enumerate(times)]

        self.assertEqual(self.judged(runs(1e-6, 0), runs(1.2e-6, 1), 1)["test"], "runs")
        self.assertEqual(self.judged(runs(1e-6, 0), runs(1.2e-6, 50), 1)["test"], "samples")


class Output(CompareTest):
    def test_text_has_every_kind_of_change(self):
        new = solver()
        new["regions"][3] |= entry(0.5, {"fma64": 11 * 10**8}, threads=2)
        new["regions"][0]["name"] = "prepare"
        lines = [" ".join(line.split()) for line in self.shown(solver(), new).splitlines()]
        for line in (
            "5 in both, 1 added, 1 removed.",
            "· spmv 2,000,000,000 2,200,000,000 +10.0% 250 ms 500 ms +100.0% no samples "
            "8.33% 4.58%",
            "prepare 1,000 500 ms added <0.01%",
            "setup 1,000 500 ms removed <0.01%",
            "solve › spmv fma64 1,000,000,000 1,100,000,000 +100,000,000",
        ):
            self.assertIn(line, lines)

    def test_a_small_change_is_not_rounded_away(self):
        old, new = one_region(ops={"add64": 10**9}), one_region(ops={"add64": 10**9 + 1})
        self.assertIn("a: +1, beyond the limit", self.shown(old, new, f"--{FLOP}=0", status=1))

    def test_text_fits_a_terminal(self):
        text = self.shown(solver(), solver(), f"--{TIME}=5", env={"COLUMNS": "80"})
        self.assertLessEqual(max(map(len, text.splitlines())), 80)

    def test_names_stay_text(self):
        name = "<img src=x>|\x1b[2J"
        old, new = (regions(region(name, None, 1.0, {"add64": n})) for n in (1, 2))
        for format, raw in ("text", "\x1b"), ("markdown", "<img"), ("markdown", ";|"):
            text = self.shown(old, new, f"--format={format}", f"--{FLOP}=0", status=1)
            self.assertEqual(text.count("img src"), 4, "the tables, a note and the gate")
            self.assertNotIn(raw, text)

    def test_a_failed_gate_still_writes_its_file(self):
        self.shown(one_region(), one_region(2.0), f"--{TIME}=5", "-o", "out.txt", status=1)
        self.assertIn("FAILED --max-slowdown 5", (self.folder / "out.txt").read_text("utf-8"))

    def test_a_pass_in_doubt_is_told_beside_the_results(self):
        files = self.write(one_region()), self.write(one_region(incomplete=["unclosed"]))
        argv = ["compare", "--format=json", f"--{FLOP}=0", "--allow-unjudged", *files]
        self.assertIn("passed, with 1 in doubt", self.gflops(*argv).stderr)

    def test_standard_input(self):
        argv = ["compare", f"--{FLOP}=0", "-", self.write(one_region())]
        self.assertIn("standard input", self.gflops(*argv, input=json.dumps(one_region())).stdout)

    def test_bad_usage_and_input(self):
        good, folder = self.write(one_region()), self.side([one_region(), b"{"])
        bad_limits = "", "-1", "nan", "1e3", "5 0%", ".", "0.0000001", "1000001", "9" * 30
        refused = [
            ([good], "two arguments"),
            ([good, good, good], "two folders"),
            ([good, "missing.json"], "missing.json: No such file"),
            ([folder, good], f"{folder}/1.json"),
            ([good, self.side([])], "no file named *.json"),
            (["-o", good, good, good], "overwrite"),
            (["-o", f"{folder}/0.json", good, folder], "overwrite"),
            (["--format=csv", good, good], "text, json or markdown"),
            *(([f"--{TIME}={limit}", good, good], "takes a percentage") for limit in bad_limits),
        ]
        for argv, cause in refused:
            with self.subTest(argv=argv):
                result = self.gflops("compare", *argv, status=2)
                self.assertIn(cause, result.stderr)
                self.assertEqual(result.stdout, "")


if __name__ == "__main__":
    unittest.main()
