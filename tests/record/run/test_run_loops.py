"""What a plain run learns of loops whose instructions are known: see programs/loop_kernels_*.S."""

import json
import unittest
from pathlib import Path

from running import BUILT, IS_SLOW, IS_X86, RunTest, main, needs_tracer

ITERATIONS = 256
# Without their sizes there are no bursts, and many virtual machines for Arm do not tell them.
HAS_SIZES = Path("/sys/devices/system/cpu/cpu0/cache/index0/size").exists()
CACHES = {} if HAS_SIZES else {"GFLOPS_CACHES": "32K,1M,8M"}
# The quickest loops run for 10 ms, and one is decoded only if its samples come to 2 ms.
FREQUENCY = "1000" if IS_SLOW else "4000"
# The instructions that a load adds to the arithmetic which uses it.
LOAD = 0 if IS_X86 else 1


@needs_tracer
class Loops(RunTest):
    stored = rounds = None

    def setUp(self):
        super().setUp()
        if not Loops.stored:
            run = self.launch("--quiet", "--frequency", FREQUENCY, BUILT / "loops", env=CACHES)
            Loops.rounds = int(run.stdout)
            Loops.stored = json.loads((self.folder / "gflops.json").read_text())

    def loop(self, name, index=-1):
        return self.function(self.stored, name)["loops"][index]

    def expect(self, name, index=-1, *, delta=0.02, **each):
        """The counts are for one iteration."""
        executed = self.loop(name, index)["executed"]
        for key, count in each.items():
            found = executed.get(key, 0) / executed["iterations"]
            self.assertAlmostEqual(found, count, delta=delta, msg=f"{key} of {name}: {executed}")

    def test_iterations_and_entries(self):
        for name in ("sums", "chases", "branches_at_random"):
            executed = self.loop(name)["executed"]
            self.assertAlmostEqual(executed["iterations"] / ITERATIONS / self.rounds, 1, delta=0.01)
            self.assertAlmostEqual(executed["entries"] / self.rounds, 1, delta=0.01)
        self.expect("nests", 1, entries=1 / 5, instructions=3 + LOAD)
        self.expect("nests", 0, entries=1 / ITERATIONS, instructions=5, delta=0.2)

    def test_instructions(self):
        self.expect(
            "sums", instructions=4 + LOAD, vector_instructions=1, branches=1, inner_branches=0
        )
        self.expect("gathers", instructions=5 + LOAD, loads=2, vector_loads=1, stores=0)
        self.expect("divides", unbranched_divisions=2, invariant_divisions=1)

    def test_blocks_that_only_bursts_count(self):
        for name in ("branches_at_random", "branches_in_turn"):
            self.expect(name, instructions=7, inner_branches=1, taken_branches=1.5, delta=0.25)
            self.expect(name, unbranched_instructions=8)

    def test_only_a_branch_without_a_pattern_is_mispredicted(self):
        self.expect("branches_at_random", mispredictions=0.5, delta=0.1)
        self.expect("branches_in_turn", mispredictions=0, delta=0.05)
        self.expect("nests", 1, mispredicted_exits=0, delta=0.03)

    def test_accesses(self):
        self.expect("sums", sequential_loads=1, strided_loads=0, indirect_loads=0, conflict_loads=0)
        self.expect("gathers", sequential_loads=1, indirect_loads=1, chasing_loads=0)
        self.expect("chases", indirect_loads=1, chasing_loads=1)
        self.expect("walks_column", sequential_loads=0, strided_loads=1)
        self.expect("spills_address", sequential_loads=2, strided_loads=0, indirect_loads=0)

    def test_only_an_index_from_no_data_is_non_affine(self):
        self.expect("wraps", indirect_loads=1, nonaffine_accesses=1)
        for name in "gathers", "chases", "sums":
            self.expect(name, nonaffine_accesses=0)

    @unittest.skipIf(IS_SLOW, "a burst ends before the simulated caches are warm")
    def test_conflicts(self):
        # About one in 16 of its 256 lines is sampled, and always the same.
        column = self.loop("walks_column")["executed"]
        self.assertGreater(column["conflict_loads"], 0.2 * column["loads"])
        self.expect("walks_odd_rows", strided_loads=8, conflict_loads=0)

    def test_what_keeps_a_loop_from_vectors(self):
        self.expect("picks_fields", interleaved_accesses=3, chosen_integers=1, delta=0.1)
        for name in "sums", "branches_at_random":
            self.expect(name, interleaved_accesses=0, chosen_integers=0)

    def test_chains(self):
        self.expect("sums", reductions=1, recurrences=0, dependency_cycles=2, delta=0.3)
        self.expect("recurs", reductions=0, recurrences=1, dependency_cycles=2 + 3, delta=0.3)
        self.expect("chases", reductions=0, dependency_cycles=4, delta=0.3)
        self.expect("stores_ahead", serial_cycles=7 + 2, delta=0.3)

    def test_what_only_looks_like_a_sum(self):
        self.expect("compensates", reductions=0, recurrences=2)
        self.expect("alternates", reductions=0, recurrences=2)
        self.expect("subtracts_itself", reductions=0, recurrences=1)
        self.expect("clamps_sum", reductions=0, recurrences=1)
        self.expect("flips_sign", reductions=0, recurrences=2)
        self.expect("iterates_call", reductions=0, recurrences=1)
        self.expect("generates", reductions=1, recurrences=1)

    def test_a_dependence_whose_distance_only_the_run_shows(self):
        self.expect("stores_ahead", recurrences=1)
        self.expect("stores_in_place", recurrences=0)
        self.expect("stores_behind", recurrences=0)

    def test_a_column_is_what_the_outer_loop_moves_along(self):
        self.expect("sums_columns", strided_loads=2, column_accesses=1)
        self.expect("walks_column", column_accesses=0)

    def test_calls(self):
        self.expect("calls_libm", calls=1, delta=0.1)
        loop = self.loop("calls_libm")
        self.assertIn("exp", loop["callee"])
        self.assertGreater(loop["math_seconds"], 0.5 * loop["callee_seconds"])

    def test_a_hot_loop_has_its_instructions(self):
        listed = self.function(self.stored, "divides")["instructions"]
        texts = [each["text"] for each in sorted(listed, key=lambda each: each["offset"])]
        expected = "divsd divsd inc cmp jnz" if IS_X86 else "ldr fdiv ldr fdiv add cmp b.ne"
        self.assertEqual([text.split()[0] for text in texts], expected.split())

    def test_regions_have_the_time_of_their_loops(self):
        loop = self.loop("divides")
        inner, outer = loop["in_regions"]
        self.assertEqual(inner["thread_seconds"], outer["thread_seconds"])
        running = self.function(self.stored, "divides")["thread_time"]["running"]
        self.assertGreater(inner["thread_seconds"], 0.8 * running)
        report = self.result(self.write("stored.json", json.dumps(self.stored), 0o644))
        if not report["total"]["explanation"]["factors"]:
            self.skipTest("this CPU's instructions cannot be timed")
        for region in report["regions"]:
            limits = region["limit_seconds"]
            self.assertAlmostEqual(sum(limits.values()) / region["seconds"], 1, delta=0.25)

    def test_no_counts_have_the_metrics_behind_these(self):
        self.assertNotIn("block_runs", json.dumps(self.stored))


if __name__ == "__main__":
    main()
