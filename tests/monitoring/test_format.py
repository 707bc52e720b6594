"""gflops report --format prometheus, on profiles whose figures follow by arithmetic."""

import random
import unittest

from commands.explained import of, traced
from commands.profiles import (
    EPOCH,
    SECOND,
    ReportTest,
    entry,
    machine,
    peak,
    profile,
    region,
    solver,
)
from merge.jobs import GIGA, rank
from metrics import Metrics, needs, promtool

ODD_NAMES = ['a"b\\', "x\ny", b"\xff\x1b[2J", "", '"} 1\n# TYPE', "größe", "é" * 500 + "1"]


class FormatTest(ReportTest):
    def text_of(self, *profiles, options=()):
        files = map(self.write, profiles)
        return self.gflops("report", "--format", "prometheus", *options, *files).stdout

    def metrics(self, *profiles, options=()):
        return Metrics(self.text_of(*profiles, options=options))

    def test_flop_seconds_and_peak(self):
        found = self.metrics(solver())
        self.assertEqual(found.by("precision", "flop_total"), {"f32": 4e8, "f64": 24e8 + 1100})
        self.assertEqual(found.by("program", "seconds_total"), {"solver": 2})
        self.assertEqual(found.by("precision", "peak_ops_per_second"), {"f32": 2e11, "f64": 96e9})
        self.assertEqual(found.sum("region_inclusive_flop_total", region="solve"), 28e8 + 100)
        self.assertEqual(found.sum("region_inclusive_seconds_total", region="solve/dot"), 0.1)
        peaks = found.by("precision", "region_peak_ops_per_second", region="solve/dot")
        self.assertEqual(peaks, {"f32": 1e11, "f64": 50e9})
        self.assertEqual(found.sum("region_self_flop_total"), found.sum("flop_total"))
        self.assertEqual(found.sum("alive_until_timestamp_seconds"), EPOCH / SECOND + 2)

    def test_integers_and_tiles_have_their_own_counts_and_peaks(self):
        peaks = [
            peak("f32", 1, 50.0),
            peak("int8", 1, 400.0),
            peak("int8", 1, 4e3) | {"isa": "amx"},
        ]
        work = traced(1, {"v256": {"fmai8": GIGA, "fma32": 5}, "tile": {"fmai8": 3 * GIGA}})
        found = self.metrics(of(work, machine=machine(peaks=peaks)))
        self.assertEqual(found.sum("flop_total"), 10)
        self.assertEqual(
            found.by("precision", "integer_ops_total"), {"int8": 2e9, "int8-tile": 6e9}
        )
        self.assertEqual(found.sum("peak_ops_per_second", precision="int8-tile"), 4e12)

    def test_what_is_unknown_is_absent_and_what_is_incomplete_is_marked(self):
        found = self.metrics(profile(entry(1.0)))
        self.assertIsNone(found.sum("flop_total"))
        self.assertIsNone(found.sum("peak_ops_per_second"))
        self.assertEqual(found.by("reason", "caveat", mark="*"), {"not-counted": 1})

        found = self.metrics(profile(entry(1.0, {"add64": 1000, "add80": 1000})))
        self.assertIsNone(found.sum("peak_ops_per_second", precision="f80"))
        self.assertEqual(found.by("reason", "caveat", mark="*"), {"without-peak": 1})
        self.assertEqual(self.metrics(solver()).by("region", "caveat", mark="*"), {"output": 1})

    def test_ranks_stay_apart_also_in_a_merged_file(self):
        ranks = [rank(0, 2), rank(1, 2, 3 * GIGA, 4.0, job={"host": "n1"})]
        found = self.metrics(*ranks)
        self.assertEqual(found.by("rank", "flop_total", job_id="a1"), {"0": GIGA, "1": 3 * GIGA})
        self.assertEqual(found.by("host", "region_inclusive_seconds_total"), {"n0": 1, "n1": 2})
        self.assertEqual(found.by("rank", "job_ranks"), {"0": 2, "1": 2})
        self.assertIsNone(found.sum("caveat"))
        self.gflops("merge", "-o", "job.json", *map(self.write, ranks))
        self.assertEqual(self.metrics(options=["job.json"]).samples, found.samples)

    def test_a_child_counts_for_its_rank_and_jobs_stay_apart(self):
        child = rank(1, 2, 5, pid=7, job={"child": True})
        found = self.metrics(rank(0, 2), rank(1, 2), child, rank(0, 2, 9, pid=8, job={"id": "b2"}))
        self.assertEqual(found.by("rank", "flop_total", job_id="a1"), {"0": GIGA, "1": GIGA + 5})
        self.assertEqual(found.sum("flop_total", job_id="b2"), 9)
        self.assertEqual(found.sum("caveat", job_id="b2", reason="partial-job"), 1)

    def test_each_rank_takes_its_own_times_from_another_run(self):
        options = []
        for number in (0, 1):
            timed = rank(number, 2, regions=[], job={"id": "t"}) | {"total": entry(5.0 + number)}
            options += ["--times-from", self.write(timed)]
        found = self.metrics(rank(0, 2), rank(1, 2), options=options)
        self.assertEqual(found.by("rank", "seconds_total"), {"0": 5, "1": 6})

    def test_regions_are_bounded_unless_more_are_asked_for(self):
        rows = [region(f"r{i}", None, i + 1.0, {"add64": 1}) for i in range(500)]
        many = profile(entry(1e6, {"add64": 500}), rows)
        found = self.metrics(many)
        shown = found.by("region", "region_self_flop_total")
        self.assertEqual(set(shown), {f"r{i}" for i in range(400, 500)})
        self.assertEqual((found.sum("omitted_regions"), found.sum("flop_total")), (400, 500))
        self.assertEqual(self.metrics(many, options=["--top", "500"]).sum("omitted_regions"), 0)

    def test_any_paths_stay_apart(self):
        names = [*ODD_NAMES, "a", "b", "a/b", "b/a", "/", "e" + "é" * 500 + "1"]
        for seed in range(5):
            draw, rows, paths = random.Random(seed), [], set()
            while len(rows) < 80:
                path = (draw.choice([None, *range(min(len(rows), 9))]), draw.choice(names))
                if path not in paths:
                    paths.add(path)
                    rows.append(region(path[1], path[0], len(rows) + 1.0, {}))
            seconds = self.metrics(profile(entry(1.0, {}), rows)).by(
                "region", "region_inclusive_seconds_total"
            )
            self.assertEqual(sorted(seconds.values()), list(range(1, 81)))
            self.assertTrue(all(0 < len(label.encode()) < 230 for label in seconds))

    def test_names_stay_text(self):
        rows = [region(name, None, 1.0, {}) for name in ODD_NAMES[:3]]
        found = self.metrics(rank(0, 2, regions=rows, job={"host": '"'}, program='./a"\\'))
        regions = found.by("region", "region_self_flop_total", host='"', program='a"\\')
        self.assertEqual(set(regions), {'a"b\\', "x\\x0ay", "\\xff\\x1b[2J"})

    def test_focus_is_refused(self):
        argv = ["report", "-f", "prometheus", "--focus", "f", self.write(solver())]
        self.assertIn("--focus is not for", self.gflops(*argv, status=2).stderr)

    @needs("promtool")
    def test_promtool_accepts_them(self):
        rows = [region(name, None, 1.0, {"add64": 1}) for name in ODD_NAMES]
        text = self.text_of(solver(), rank(0, 3, regions=rows), rank(1, 3))
        self.assertFalse(promtool("check", "metrics", text=text))


if __name__ == "__main__":
    unittest.main()
