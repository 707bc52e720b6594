"""Integer operations are held against their own peaks, and are never flop."""

import csv
import io
import unittest

from commands.explained import G, gauged_machine, named, of, traced
from commands.profiles import ReportTest, benchmark, entry, machine, peak, profile
from merge.jobs import rank

PEAKS = [peak("f32", 1, 50.0), peak("int8", 1, 400.0), peak("int16", 1, 200.0)]
HOST = machine(peaks=PEAKS, cores=1, physical_cores=1)
# Half a second at the peak.
BYTES = {"v256": {"fmai8": 100 * G}}


class Integers(ReportTest):
    def total(self, work, host=HOST, **options):
        return self.report(self.write(of(work, machine=host)), **options)["total"]

    def text(self, work, *options):
        return self.gflops("report", *options, self.write(of(work, machine=HOST))).stdout

    def test_they_have_their_own_count_rate_and_peak(self):
        total = self.total(traced(1, BYTES))
        expected = dict(flop=0, gflops=0, peak_gflops=None, integer_ops=200 * G, integer_gops=200)
        expected |= dict(peak_integer_gops=400, peak_percent=50, with_peak=["int8"], caveats=[])
        self.assertEqual({key: total[key] for key in expected}, expected)

    def test_a_mix_takes_the_time_of_each_part(self):
        total = self.total(
            traced(1, {"v256": {"fmai8": 100 * G, "fmai16": 10 * G, "fma32": 5 * G}})
        )
        self.assertAlmostEqual(total["peak_percent"], 50 + 10 + 20)
        self.assertEqual((total["flop"], total["peak_gflops"]), (10 * G, 50))
        self.assertAlmostEqual(total["peak_integer_gops"], 220 / 0.6)

    def test_tiles_have_their_own_peak(self):
        host = HOST | {"peaks": [*PEAKS, peak("int8", 1, 4000.0) | {"isa": "amx"}]}
        total = self.total(traced(1, {"tile": {"fmai8": 1000 * G}}), host)
        self.assertEqual((total["with_peak"], total["peak_percent"]), (["int8-tile"], 50))

    def test_without_their_peak_the_percentage_is_unknown(self):
        work = traced(1, {"v256": {"fmai8": 100 * G, "fma32": G}})
        total = self.total(work, machine())
        self.assertEqual((total["peak_percent"], total["without_peak"]), (None, ["int8"]))
        total = self.total(work, machine(), env={"GFLOPS_PEAK": "int8=800"})
        self.assertAlmostEqual(total["peak_percent"], 25 + 2)

    def test_a_few_are_left_out_of_the_percentage(self):
        for ops, percent in (({"fma32": 10 * G, "fmai16": G // 20}, 40), ({"fmai16": 10**6}, None)):
            total = self.total(traced(1, {"v256": ops}), machine(peaks=PEAKS[:1]))
            self.assertEqual(total["integer_ops"], 2 * ops["fmai16"])
            self.assertEqual((total["peak_percent"], total["caveats"]), (percent, []))

    def test_a_short_run_has_integer_work_by_its_rate(self):
        decoder = traced(0.1, {"v256": {"fma32": G // 4, "fmai16": 10**7}})
        self.assertEqual(self.total(decoder)["with_peak"], ["f32"])
        self.assertEqual(
            self.total(traced(0.1, {"v256": {"fmai16": 10**7}}))["with_peak"], ["int16"]
        )

    def test_a_job_sums_them_and_the_peaks_of_its_cores(self):
        files = []
        for number in range(2):
            content = rank(number, 2, life=1.0, machine=HOST)
            content["total"]["sources"] = traced(1, BYTES)["sources"]
            files.append(self.write(content))
        total = self.report(*files)["total"]
        self.assertEqual((total["integer_ops"], total["peak_percent"]), (400 * G, 50))

    def test_the_text_and_the_csv(self):
        text = self.text(traced(1, BYTES))
        self.assertRegex(text, r"Rate +200.00 Gops, 50.00% of peak\nPeak +400.00 Gops, for int8")
        self.assertIn("0 flop; 200,000,000,000 integer operations", text)
        (row,) = csv.DictReader(io.StringIO(self.text(traced(1, BYTES), "--format", "csv")))
        self.assertEqual((row["integer_ops"], float(row["integer_gops"])), (str(200 * G), 200))

    def test_a_comparison_shows_their_change(self):
        sides = [traced(1, {"v256": {"fmai8": products * G}}) for products in (100, 150)]
        files = [self.write(of(work, named("layer", work), machine=HOST)) for work in sides]
        self.assertRegex(self.gflops("compare", *files).stdout, r"layer +0 +0 +same +\+50.0%")

    def test_the_flop_gate_judges_them_together_with_the_flop(self):
        def gate(old, new, status):
            sides = [traced(1, {"v256": ops}) for ops in (old, new)]
            files = [self.write(of(work, named("layer", work), machine=HOST)) for work in sides]
            return self.gflops("compare", "--max-flop-increase=10", *files, status=status).stdout

        text = gate({"fmai8": 100 * G}, {"fmai8": 111 * G}, 1)
        self.assertIn("layer: same flop, +11.0% integer ops, beyond the limit", text)
        gate({"fmai8": 100 * G}, {"fmai8": 110 * G}, 0)
        gate({"fma32": 100 * G}, {"fmai8": 100 * G}, 0)
        gate({"fmai8": 100 * G}, {"fma32": 100 * G}, 1)
        gate({"fma32": 100, "fmai16": 100}, {"fma32": 100, "fmai16": 900}, 0)

    def test_an_explanation_has_their_limit_and_no_floating_point_advice(self):
        work = traced(1.2, {"v128": {"fmai8": 64 * G}}, instructions=5 * G)
        host = gauged_machine()
        host["peaks"].append(peak("int8", 1, 256.0))
        report = self.report("--explain", self.write(of(work, machine=host)))
        self.assertEqual((report["total"]["limit"], report["advice"]), ("width", []))
        self.assertIn("integer dot products", report["total"]["explanation"]["advice"])

    def test_declared_ones_have_a_place_on_their_roofline(self):
        work = benchmark("layer", 1.0, {"fmai8": 100 * G}, moved=10 * G)
        file = self.write(profile(entry(2.0, {"fmai8": 100 * G}), benchmarks=[work], machine=HOST))
        plot = self.gflops("report", "--format", "roofline", file).stdout
        self.assertIn("Roofs for int8", plot)
        self.assertIn("layer: 200.00 Gops, 20.0 operations/byte", plot)


if __name__ == "__main__":
    unittest.main()
