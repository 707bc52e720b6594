"""Integer dot products under gflops run: their counts, and when their peaks are stored."""

import subprocess

from running import BUILT, RunTest, main, needs_tracer, needs_x86

INTEGERS = str(BUILT / "integers")
ROUNDS = 100_000
needs_two_steps = needs_x86("only there has a dot product two steps")


@needs_tracer
class Integers(RunTest):
    def setUp(self):
        super().setUp()
        self.need("threads", "this CPU has no integer dot product")

    def need(self, scene, reason):
        if subprocess.run([INTEGERS, scene, "1"], check=False).returncode == 77:
            self.skipTest(reason)

    def stored_precisions(self, report):
        return {peak["precision"] for peak in report["machine"]["peaks"]}

    @needs_two_steps
    def test_the_second_step_of_a_dot_product_of_bytes_has_no_products(self):
        report = self.profile("--call-paths", INTEGERS, "bytes", str(ROUNDS))
        expected = {
            "two_steps": {"fmai8": 16_000 * ROUNDS},
            "through_memory": {"fmai8": 16 * ROUNDS},
            "side_by_side": {"fmai8": 16 * ROUNDS, "fmai16": 8 * ROUNDS},
            "pipelined": {"fmai8": 16 * ROUNDS},
            "after_a_jump": {"fmai8": 16 * ROUNDS},
        }
        self.assertEqual({name: self.function(report, name)["ops"] for name in expected}, expected)
        total, operations = report["total"], 2 * (16_000 + 4 * 16 + 8) * ROUNDS
        self.assertEqual((total["flop"], total["integer_ops"]), (0, operations))
        self.assertEqual(sum(step.get("integer_ops", 0) for step in report["timeline"]), operations)
        (caller,) = (each for each in report["callers"] if each["name"] == "main")
        self.assertEqual(caller["inclusive"]["integer_ops"], operations)
        (loop,) = self.function(report, "two_steps")["loops"]
        self.assertEqual(loop["integer_ops"], 32_000 * ROUNDS)
        self.assertEqual(total["peak_units"], ["int8"])
        self.assertAlmostEqual(
            total["peak_percent"], 100 * total["integer_gops"] / total["peak_integer_gops"]
        )

    @needs_two_steps
    def test_the_second_step_may_be_of_vnni(self):
        self.need("fused", "this CPU has no AVX-512 VNNI")
        self.assertEqual(self.profile(INTEGERS, "fused", "10")["total"]["ops"], {"fmai8": 160})

    @needs_two_steps
    def test_the_search_for_a_first_step_reads_no_unreadable_page(self):
        self.need("edges", "this system runs no code from a memfd")
        self.assertEqual(self.profile(INTEGERS, "edges", "1")["total"]["ops"], {"fmai16": 16})

    def test_threads_with_integer_work_alone_count_for_the_peak(self):
        total = self.profile(INTEGERS, "threads", str(ROUNDS))["total"]
        self.assertEqual((total["integer_ops"], total["threads"]), (2 * 16_000 * ROUNDS, 2))

    def test_a_few_are_counted_and_change_nothing_else(self):
        report = self.profile(INTEGERS, "few", str(ROUNDS))
        self.assertEqual(report["total"]["integer_ops"], 16_000 * ROUNDS // 10_000)
        self.assertFalse(self.stored_precisions(report) & {"int8", "int16"})
        for form in (["--verbose"], ["--format", "csv"], ["--format", "callgrind"]):
            self.assertNotRegex(self.gflops("report", *form).stdout, r"Gops|[iI]nt16|nteger.?[oO]p")


if __name__ == "__main__":
    main()
