"""The figures of gflops report, and its options."""

import csv
import io
import os
import random
import unittest

from profiles import ReportTest, benchmark, entry, machine, peak, profile, region, solver


class Figures(ReportTest):
    def only(self, *figures, env=None, on=None, **more):
        """The report on a profile of one region, and that region's entry."""
        content = profile(entry(*figures, **more), [region("r", None, *figures, **more)])
        report = self.report(self.write(content | {"machine": on or machine()}), env=env)
        return report, report["regions"][0]

    def test_entry_has_the_documented_figures(self):
        self.write(solver(), "gflops.json")
        spmv = self.regions()["solve/spmv"]
        counts = {"flop": 2 * 10**9, "ops": {"fma64": 10**9}}
        expected = counts | {
            "name": "spmv",
            "path": ["solve", "spmv"],
            "source": "macros",
            "calls": 100,
            "threads": 2,
            "seconds": 0.25,
            "self_flop": 2 * 10**9,
            "gflops": 8.0,
            "peak_gflops": 96.0,
            "bytes": None,
            "incomplete": [],
            "sources": {"macros": counts},
        }
        self.assertEqual({key: spmv[key] for key in expected}, expected)
        self.assertAlmostEqual(spmv["peak_percent"], 100 * 8 / 96)
        self.assertEqual([part["gflops"] for part in spmv["per_thread"]], [4.8, 4.0])

    def test_self_flop_is_less_the_children(self):
        rows = self.regions(self.write(solver()))
        self.assertEqual(rows["solve"]["self_flop"], 100)
        self.assertEqual(rows["setup"]["self_flop"], 1000)

    def test_children_that_exceed_their_parent_leave_its_own_part_unknown(self):
        regions = [region("a", None, 1, {"add64": 5}), region("b", 0, 1, {"add64": 6})]
        report = self.report(self.write(profile(entry(1, {"add64": 6}), regions)))
        self.assertIsNone(report["regions"][0]["self_flop"])
        self.assert_warns(report, "do not add up", "'a'")

    def test_time_at_peak_is_summed_over_precisions(self):
        _, row = self.only(4.0, {"add64": 50 * 10**9, "mul32": 100 * 10**9})
        self.assertAlmostEqual(row["peak_percent"], 100 * (1 + 1) / 4)
        self.assertAlmostEqual(row["peak_gflops"], 150 / 2)

    def test_threads_are_capped_at_the_cores(self):
        _, row = self.only(1.0, {"add64": 16 * 10**9}, threads=64)
        self.assertEqual((row["peak_gflops"], row["peak_threads"], row["threads"]), (160, 4, 64))

    def test_the_peak_is_for_the_threads_at_once(self):
        _, row = self.only(1.0, {"add64": 10**9}, threads=100, threads_at_once=2)
        self.assertEqual(row["peak_gflops"], 96)

    def test_above_the_peak_is_not_clamped_but_explained(self):
        report, row = self.only(1.0, {"add64": 60 * 10**9})
        self.assertAlmostEqual(row["peak_percent"], 120)
        self.assert_warns(report, "Above 100%", "FMA")
        report, row = self.only(1.0, {"add64": 5000 * 10**9})
        self.assertEqual(row["caveats"], ["impossible"])
        self.assert_warns(report, "compiler removed")

    def test_a_precision_without_a_peak_is_left_out_and_named(self):
        report, row = self.only(1.0, {"add64": 5 * 10**9, "add80": 10**9})
        self.assertEqual((row["gflops"], row["without_peak"]), (6, ["f80"]))
        self.assertAlmostEqual(row["peak_percent"], 10)
        self.assert_warns(report, "f80")
        _, row = self.only(1.0, {"add80": 10**9})
        self.assertEqual((row["peak_percent"], row["peak_gflops"]), (None, None))

    def test_unknown_is_never_zero(self):
        report, row = self.only(1.0)
        for key in "source", "flop", "self_flop", "gflops", "peak_gflops", "peak_percent":
            self.assertIsNone(row[key], key)
        self.assertEqual((report["complete"], row["incomplete"]), (False, ["not-counted"]))
        for seconds in 0, None, 5e-324:
            _, row = self.only(seconds, {"add64": 7000})
            self.assertEqual((row["flop"], row["gflops"], row["peak_percent"]), (7000, None, None))

    def test_rough_peaks_say_so(self):
        report, row = self.only(1.0, {"add64": 10**9}, threads=3)
        self.assertEqual((row["caveats"], row["peak_gflops"]), (["peak-estimated"], 128))
        self.assertEqual((len(report["notes"]), report["warnings"]), (1, []))
        busy = machine(peaks=[peak("f64", 1, 50.0, disturbed=True)])
        self.assertEqual(self.only(1.0, {"add64": 1}, on=busy)[1]["caveats"], ["peak-disturbed"])

    def test_short_calls_are_noted_also_in_the_regions_around_them(self):
        ops = {"add64": 1}
        regions = [
            region("outer", None, 0.2, ops),
            region("tiny", 0, 0.1, ops, calls=10**6),
            region("long", None, 0.1, {}, calls=1000),
        ]
        rows = self.regions(self.write(profile(entry(100, ops), regions)))
        self.assertEqual([row["caveats"] for row in rows.values()], [["short-calls"]] * 2 + [[]])

    def test_given_peaks_override_the_stored_ones(self):
        _, row = self.only(1.0, {"add64": 10**9}, threads=2, env={"GFLOPS_PEAK": "f64=5"})
        self.assertEqual((row["peak_gflops"], row["peak_percent"], row["caveats"]), (10, 10, []))

    def test_traced_counts_lead_and_sources_are_not_summed(self):
        sources = {"macros": {"ops": {"add64": 10}, "bytes": 80}, "trace": {"ops": {"fma64": 8}}}
        _, row = self.only(1.0, {}, sources=sources)
        self.assertEqual((row["source"], row["flop"], row["bytes"]), ("trace", 16, 80))
        self.assertEqual(row["sources"]["macros"]["flop"], 10)

    def test_the_largest_counts_stay_exact(self):
        most = 2**64 - 1
        _, row = self.only(1e12, {"fma64": str(most), "add64": 2**63 - 1})
        self.assertEqual(row["ops"]["fma64"], most)
        self.assertEqual(row["flop"], 2 * most + 2**63 - 1)

    def test_benchmarks(self):
        [row] = self.report(self.write(solver()))["benchmarks"]
        self.assertEqual((row["name"], row["flop"], row["allocs"]), ("s = sum(x, 1000)", 999, 0))
        self.assertAlmostEqual(row["gflops"], 9.99)

    def test_csv_agrees_with_json(self):
        file = self.write(solver())
        report = self.report(file)
        entries = [report["total"], *report["regions"], *report["benchmarks"]]
        rows = list(csv.DictReader(io.StringIO(self.text("--format=csv", file))))
        self.assertEqual([row["name"] for row in rows], [item["name"] for item in entries])
        for row, item in zip(rows, entries, strict=True):
            for key in "calls", "seconds", "flop", "self_flop", "gflops", "peak_percent":
                self.assertEqual(float(row[key]) if row[key] else None, item[key])
            self.assertEqual(int(row["fma64"]), item["ops"].get("fma64", 0))
            self.assertEqual(row["incomplete"].split(), item["incomplete"])


class Selection(ReportTest):
    def shown(self, *options):
        return [row["name"] for row in self.report(self.write(solver()), *options)["regions"]]

    def test_sorting_keeps_the_tree(self):
        for options, expected in [
            ((), "setup solve dot spmv output"),
            (("--sort", "time"), "solve spmv dot setup output"),
            (("--sort", "time", "--reverse"), "output setup solve dot spmv"),
            (("--sort", "name"), "output setup solve dot spmv"),
            (("--sort", "self"), "setup solve spmv dot output"),
            (("--sort", "peak"), "solve dot spmv setup output"),
        ]:
            self.assertEqual(self.shown(*options), expected.split(), options)

    def test_limits_keep_the_regions_around_those_chosen(self):
        self.assertEqual(self.shown("--depth", "1"), ["setup", "solve", "output"])
        self.assertEqual(self.shown("--top", "2"), ["setup", "solve"])
        self.assertEqual(self.shown("--top", "1", "--sort", "self"), ["solve", "spmv"])
        self.assertEqual(self.shown("--filter", "^d.t$"), ["solve", "dot"])
        self.assertEqual(self.shown("--filter", "solve"), ["solve", "dot", "spmv"])

    def test_hidden_regions_still_count(self):
        report = self.report(self.write(solver()), "--filter", "dot")
        self.assertEqual((report["complete"], report["regions"][0]["self_flop"]), (False, 100))

    def test_a_filter_chooses_benchmarks_too(self):
        marks = [benchmark(name, 1e-6, {"add64": 1}) for name in ("naive", "blocked")]
        file = self.write(profile(entry(1, {}), benchmarks=marks))
        self.assertEqual(len(self.report(file, "--filter", "naive")["benchmarks"]), 1)

    def test_random_trees(self):
        for seed in range(5):
            rng = random.Random(seed)
            parents = [rng.choice([None, *range(index)]) for index in range(60)]
            own = [rng.randrange(1000) for _ in parents]
            flop = own.copy()
            for index in reversed(range(60)):
                if parents[index] is not None:
                    flop[parents[index]] += flop[index]
            regions = [region(str(i), p, 1, {"add64": flop[i]}) for i, p in enumerate(parents)]
            file = self.write(profile(entry(1, {"add64": sum(own)}), regions))

            def walk(parent, parents=parents, flop=flop):
                children = [index for index, p in enumerate(parents) if p == parent]
                for child in sorted(children, key=lambda index: -flop[index]):
                    yield child
                    yield from walk(child)

            rows = self.report(file, "--sort", "flop")["regions"]
            self.assertEqual([int(row["name"]) for row in rows], list(walk(None)))
            for row in rows:
                self.assertEqual(row["self_flop"], own[int(row["name"])])
                above = [] if row["parent"] is None else rows[row["parent"]]["path"]
                self.assertEqual(row["path"], [*above, row["name"]])


class Usage(ReportTest):
    def test_bad_usage_names_the_cause(self):
        self.write(solver(), "gflops.json")
        for options, cause in [
            (["--format", "xml"], "folded-time or callgrind, not 'xml'"),
            (["--threads", "2"], "are for --format roofline"),
            (["-f", "roofline", "--precision", "double"], "not 'double'"),
            (["-f", "roofline", "--threads", "0"], "--threads takes a whole number"),
            (["-o", "absent/out.txt"], "absent/out.txt: No such file"),
            (["-o", "./gflops.json"], "would replace a profile"),
            (["--sort"], "--sort needs a value"),
            (["--reverse=1"], "--reverse takes no value"),
            (["--top", "-1"], "--top takes a whole number"),
            (["--depth", "2x"], "--depth takes a whole number"),
            (["--colour\x1b"], r"unknown option '--colour\x1b'"),
            (["-z"], "unknown option '-z'"),
            (["--filter", "("], "not a regular expression"),
            (["--filter", "absent"], "'absent' matches no region"),
        ]:
            result = self.gflops("report", *options, status=2)
            self.assertIn(cause, result.stderr)
            self.assertEqual(result.stdout, "")

    def test_help_fits_a_terminal_and_needs_no_file(self):
        text = self.text("--help")
        self.assertIn("--times-from", text)
        self.assertLessEqual(max(map(len, text.splitlines())), 80)
        self.assertIn("report", self.gflops("--help").stdout)
        self.assertIn("unknown command", self.gflops("repot", status=2).stderr)
        self.assertIn("use 'gflops run", self.gflops("./solver", status=2).stderr)

    def test_an_output_file_is_replaced_only_by_a_whole_report(self):
        file, out = self.write(solver()), self.folder / self.write(b"old", "out")
        self.gflops("report", "-o", "out", file, self.write(b"{"), status=2)
        self.gflops("report", "-o", "out", "--filter", "absent", file, status=2)
        self.assertEqual(out.read_text(), "old")
        self.assertEqual(self.text("-o", "out", file), "")
        self.assertEqual(out.read_text("utf-8"), self.text("-o", "-", file))

    def test_output_that_cannot_be_written(self):
        file = self.write(solver())
        with open("/dev/full", "w") as full:
            self.assertIn("No space", self.gflops("report", file, stdout=full, status=2).stderr)
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "w") as closed:
            self.assertEqual(self.gflops("report", file, stdout=closed).stderr, "")


if __name__ == "__main__":
    unittest.main()
