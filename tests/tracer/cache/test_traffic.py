"""The traffic that is estimated, against arithmetic, with small caches that are given."""

import csv
import io
import json
import unittest
from pathlib import Path

from record.run.running import BUILT, PEAKS, RunTest, main, needs_tracer, needs_x86
from tracer.cache.arithmetic import Case

FOLDER = BUILT.parents[1] / "tracer" / "cache"
KERNELS, MEASURED, COLD = (str(FOLDER / name) for name in ("kernels", "measured", "cold"))
CACHES = (8 << 10, 64 << 10, 512 << 10)
GIVEN = {"GFLOPS_CACHES": "8K,64K,512K"}
FEATURES = set(Path("/proc/cpuinfo").read_text().split())
LARGE = 1 << 18
# The target for DRAM, and the error that reports state for the others.
TOLERANCES = {"L2": 0.3, "L3": 0.3, "DRAM": 0.15}
# Of the bytes loaded and stored.
NEAR_ZERO = 0.01


class TrafficTest(RunTest):
    options = ("--bytes", "--quiet")

    def result(self):
        """As of another machine, so that no report measures this one's roofs."""
        path = self.folder / "gflops.json"
        profile = json.loads(path.read_text())
        profile["machine"]["fingerprint"] = "0" * 32
        path.write_text(json.dumps(profile))
        return super().result()

    def run_cases(self, *cases, options=()):
        words = [word for case in cases for word in case.arguments]
        return self.profile(*options, KERNELS, *words, env=GIVEN)

    def expect(self, entry, expected):
        levels = entry["traffic"]["levels"]
        self.assertFalse(entry["traffic"]["partial"])
        for level, parts in expected.items():
            for key, part in zip(("read", "written"), parts, strict=True):
                with self.subTest(name=entry["name"], level=level, key=key):
                    allowed = TOLERANCES[level] * part or NEAR_ZERO * levels["L1"]["bytes"]
                    self.assertAlmostEqual(levels[level][key], part, delta=allowed)

    def check(self, *cases, options=()):
        report = self.run_cases(*cases, options=options)
        for case in cases:
            self.expect(self.function(report, case.function), case.expected(CACHES))


@needs_tracer
class Kernels(TrafficTest):
    def test_streams(self):
        names = ("triad", "scale", "sum", "backwards", "branching", "string")
        self.check(*(Case(name, LARGE, 0, 12) for name in names))

    def test_with_call_paths(self):
        cases = Case("triad", LARGE, 0, 12), Case("branching", LARGE, 0, 12)
        self.check(*cases, options=["--call-paths"])

    def test_data_that_fits(self):
        self.check(
            Case("triad", 128, 0, 20000),
            Case("branching", 128, 0, 20000),
            Case("scale", 1536, 0, 2000),
            Case("backwards", 24576, 0, 300),
        )

    def test_stencils_whose_layers_fit(self):
        self.check(Case("stencil2", LARGE, 128, 12), Case("stencil3", 1024 * 24**2, 24, 6))

    def test_stencils_whose_layers_do_not(self):
        self.check(Case("stencil2", 16 << 16, 1 << 16, 3), Case("stencil3", 16 << 16, 256, 3))

    def test_strides_and_random_loads(self):
        self.check(Case("columns", 4096 * 100, 100, 3), Case("scattered", LARGE, 0, 12))

    def test_two_threads(self):
        self.check(Case("pair", LARGE, 0, 12))

    def test_threads_share_l3(self):
        """Either one's data would fit."""
        self.check(Case("turns", 36000, 0, 40))

    @needs_x86("elsewhere a store only hints at that")
    def test_stores_that_bypass_the_caches(self):
        function = self.function(self.run_cases(Case("bypass", LARGE, 0, 12)), "bypass")
        size = 12 * 8 * LARGE
        self.expect(function, {"L2": (size, 0), "L3": (size, 0), "DRAM": (size, size)})

    @unittest.skipUnless({"avx2", "sve"} & FEATURES, "needs AVX2 or SVE")
    def test_gathers_are_not_covered(self):
        report = self.run_cases(Case("gather", LARGE, 0, 12))
        traffic = self.function(report, "gather")["traffic"]
        self.assertTrue(traffic["partial"])
        self.assertIsNone(traffic["binding"])
        self.assertIn("some accesses were not simulated", self.gflops("report", "--verbose").stdout)


@needs_tracer
class Bursts(TrafficTest):
    """Plain runs, each kernel for a tenth of a second or more."""

    options = ("--quiet",)

    def expect(self, entry, expected, widest=0.6):
        """Within the error that it states, which must be of some use."""
        levels = entry["traffic"]["levels"]
        self.assertFalse(entry["traffic"]["partial"])
        for level, parts in expected.items():
            found, truth = levels[level], sum(parts)
            with self.subTest(name=entry["name"], level=level):
                if truth:
                    self.assertLess(found["error"], widest)
                    self.assertLess(abs(found["bytes"] - truth), found["error"] * found["bytes"])
                elif found["bytes"] >= NEAR_ZERO * levels["L1"]["bytes"]:
                    # A burst's guess, which is shown as a bound.
                    self.assertGreaterEqual(found["error"], 1, found)

    def test_data_that_fits_and_data_that_does_not(self):
        self.check(
            Case("triad", LARGE, 0, 3000),
            Case("scale", 1536, 0, 1000000),
            Case("string", LARGE, 0, 5000),
            Case("backwards", 24576, 0, 60000),
        )

    def test_counted_bytes_are_exact_and_the_total_is_their_sum(self):
        report = self.run_cases(Case("triad", LARGE, 0, 3000))
        triad = self.function(report, "triad")
        self.assertAlmostEqual(triad["bytes"] / (3000 * 24 * LARGE), 1, delta=1e-3)
        self.assertEqual(
            report["total"]["bytes"], sum(f["bytes"] or 0 for f in report["functions"])
        )
        self.assertNotIn("burst_bytes", (self.folder / "gflops.json").read_text())

    def test_declared_bytes_come_first(self):
        declared = self.profile(MEASURED, "declared", env=GIVEN)["regions"][0]
        self.assertEqual((declared["bytes"], declared["bytes_source"]), (12345, "declared"))
        self.expect(declared, {"DRAM": (8 * LARGE * 3000, 8 * LARGE * 3000)}, widest=0.8)


@needs_tracer
class Entries(TrafficTest):
    @staticmethod
    def updates(elements, times):
        return Case("backwards", elements, 0, times).expected(CACHES)

    def test_regions_of_one_loop_differ(self):
        regions = self.profile(MEASURED, "regions", env=GIVEN)["regions"]
        sweeps = [(128, 10000), (LARGE, 3), (4096, 50), (128, 10000)]
        for region, (elements, times) in zip(regions, sweeps, strict=True):
            expected = self.updates(elements, times)
            self.expect(region, {"L2": expected["L2"]} if elements == 4096 else expected)

    def test_benchmarks(self):
        settings = PEAKS | GIVEN | {"GFLOPS_OUT": "gflops.json", "GFLOPS_WAIT": "0"}
        self.run_program(MEASURED, "benchmarks", env=settings)
        small, large, declared = self.result()["benchmarks"]
        self.assertLess(small["traffic"]["levels"]["DRAM"]["bytes"], 8 * 128)
        for benchmark in large, declared:
            self.expect(benchmark, self.updates(LARGE, 1))
        self.assertAlmostEqual(large["bytes"], 16 * LARGE, delta=LARGE)
        self.assertEqual((declared["bytes"], declared["bytes_source"]), (12345, "declared"))

    def test_a_cold_case_is_cold(self):
        problems = "update/plain", "update/plain/cold"
        self.run_program(COLD, "--time=10ms", "-o", "gflops.json", *problems, env=PEAKS | GIVEN)
        warm, cold = (case["traffic"]["levels"] for case in self.result()["benchmarks"])
        size = 8 * 32768
        self.assertLess(warm["DRAM"]["read"], TOLERANCES["DRAM"] * size)
        self.assertAlmostEqual(cold["DRAM"]["read"], size, delta=TOLERANCES["DRAM"] * size)


@needs_tracer
class Reports(TrafficTest):
    def give_roofs(self):
        """And times, so that nothing depends on this machine's."""
        path = self.folder / "gflops.json"
        profile = json.loads(path.read_text())
        rates = {"L1": 200, "L2": 100, "L3": 60, "DRAM": 20}
        profile["machine"]["bandwidths"] = [
            {"level": level, "threads": 1, "gbytes_per_second": rate}
            for level, rate in rates.items()
        ]
        profile["total"] |= {"seconds": 1.0, "threads": 1, "threads_at_once": 1}
        path.write_text(json.dumps(profile))

    def test_every_format(self):
        self.run_cases(Case("triad", LARGE, 0, 12), Case("scale", 128, 0, 20000))
        self.give_roofs()
        report = self.result()
        triad = self.function(report, "triad")
        self.assertEqual(triad["traffic"]["binding"], "DRAM")
        self.assertEqual(self.function(report, "scale")["traffic"]["binding"], "L1")
        dram = report["total"]["traffic"]["levels"]["DRAM"]
        self.assertAlmostEqual(dram["roof_percent"], 100 * dram["bytes"] / 20e9)

        whole = triad["traffic"]["levels"]["DRAM"]["bytes"]
        for parts in triad["loops"], triad["lines"]:
            found = [
                part["traffic"]["levels"]["DRAM"]["bytes"] for part in parts if part["traffic"]
            ]
            self.assertGreater(max(found), 0.9 * whole)

        rows = csv.DictReader(io.StringIO(self.gflops("report", "--format=csv").stdout))
        row = next(row for row in rows if row["name"] == "triad")
        self.assertEqual((int(row["dram_bytes"]), row["binding_level"]), (whole, "DRAM"))
        self.assertRegex(
            self.gflops("report", "--verbose").stdout,
            r"\ntriad +75\.5 MB( +\S+ MB ±3\d%){2} +\S+ MB ±1\d% +DRAM",
        )
        self.assertRegex(self.gflops("report", "--format=roofline").stdout, r"tether[^$]*% of DRAM")

    def test_no_estimate_without_caches(self):
        for sizes, warnings in ("none", 0), ("1,2", 1):
            report = self.profile(KERNELS, "triad", "64", "0", "1", env={"GFLOPS_CACHES": sizes})
            self.assertGreater(report["total"]["bytes"], 0)
            self.assertIsNone(report["total"]["traffic"])
            self.assertEqual(sum("GFLOPS_CACHES" in w for w in report["warnings"]), warnings)

    def test_costly_simulation_is_marked(self):
        self.run_cases(Case("scattered", LARGE, 0, 4))
        path = self.folder / "gflops.json"
        profile = json.loads(path.read_text())
        for seconds, marked in (1e-4, True), (1e6, False):
            profile["total"]["seconds"] = seconds
            path.write_text(json.dumps(profile))
            self.assertEqual("time-simulated" in self.result()["total"]["caveats"], marked)


if __name__ == "__main__":
    main()
