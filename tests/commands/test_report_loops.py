"""The limits of loops, and their sums, on the machine of explained.py.

With no clock in its profile a cycle is a third of a nanosecond. Each loop runs a billion times, so
its seconds are the nanoseconds of one iteration."""

import math
import random
import unittest

from commands.explained import GAUGES, G, gauged_machine, tally
from commands.profiles import ReportTest, share
from commands.test_report_advice import function, program, thread_time

MISPREDICTION = 15 / 3
DRAM_LATENCY = 90
FMA = {"fma64": 1}


def streamed(bytes_each, **clues):
    levels = {f"{level}_read": bytes_each for level in ("l2", "l3", "dram")}
    return dict(simulated_bytes=bytes_each) | levels | clues


class LoopsTest(ReportTest):
    def explain(self, *functions, **more):
        return self.report(self.write(program(*functions, **more)))

    def check(self, limit, seconds, ops, model, *, machine=None, **more):
        report = self.explain(
            function("f", seconds, ops, **more), machine=machine or gauged_machine()
        )
        (row,) = report["functions"]
        own = row["loops"][-1]["own"]
        self.assertEqual((own["limit"], row["limit"]), (limit, limit), own)
        self.assertAlmostEqual(own["model_seconds"], model)
        self.assertEqual(row["limit_seconds"], {limit: seconds})
        return own

    def test_figures(self):
        own = self.check("scalar", 2.5, {"fma64": 8}, 2, clock_ghz=2.0)
        self.assertEqual((own["trip_count"], own["width"]), (1000, "scalar"))
        self.assertAlmostEqual(own["instructions_per_cycle"], 12 / (2.5 * 2))
        self.assertIn("80%", own["sentence"])

    def test_an_ipc_from_few_samples_is_marked_or_left_out(self):
        for samples, expected in (100, ["25.00"]), (50, ["~50.00"]), (5, []):
            profile = self.write(program(function("f", samples / 1000, FMA, clock_ghz=2.0)))
            table = self.screen(profile, "--explain").partition("Hottest loops")[2]
            row = next(line for line in table.splitlines() if line.startswith("f "))
            self.assertEqual(row.partition("scalar")[0].split()[6:], expected, row)

    def test_a_tiny_loop_with_a_branch_may_be_waiting_for_its_counters(self):
        for cycles, branches, is_marked in (6, 1, True), (6, 0, False), (12, 1, False):
            each = dict(inner_branches=branches)
            loop = function("f", cycles / 2, FMA, clock_ghz=2.0, each=each)
            report = self.explain(loop, run={"timing": "traced"})
            for row in report["total"], report["functions"][0]:
                self.assertEqual("time-counted" in row["caveats"], is_marked, (cycles, branches))
            if is_marked:
                self.assertEqual(report["advice"], [])

    def test_issue(self):
        self.check("issue", 6, FMA, 5, each=dict(instructions=41))
        self.check("issue", 6, {}, 5, each=dict(instructions=41))

    def test_a_limit_is_named_only_if_its_bound_accounts_for_the_time(self):
        self.check("issue", 12, {}, 5, each=dict(instructions=41))
        self.check("unknown", 13, {}, 5, each=dict(instructions=41))
        self.check("unknown", 2, {}, 5, each=dict(instructions=41))

    def test_a_shared_core_accounts_for_up_to_half_of_the_time(self):
        loop = function("f", 15, {"fma64": 20}, each=dict(instructions=24))
        for shared, limit in (0, "unknown"), (0.4, "scalar"), (1, "scalar"):
            profile = self.write(program(loop, run={"timing": "traced", "shared_core": shared}))
            (row,) = self.report(profile)["functions"]
            self.assertEqual(row["limit"], limit)
            factors = row["explanation"]["factors"]
            self.assertAlmostEqual(factors["shared_core"], 1 - shared / 2)
            said = f"busy hardware thread for {100 * shared:.0f}% of the time"
            self.assertEqual(said in " ".join(self.screen(profile).split()), shared > 0)

    def test_branches(self):
        each = dict(mispredictions=0.5, resolution_cycles=3)
        self.check("branches", 4.5, FMA, 0.5 + 0.5 * MISPREDICTION + 1, each=each)
        self.check("scalar", 2.5, {"fma64": 8}, 2.25, each=dict(mispredictions=0.05))

    def test_short_loops(self):
        each = dict(entries=0.5, mispredicted_exits=0.4)
        own = self.check("short-loops", 3, FMA, 0.5 + 0.4 * MISPREDICTION, each=each)
        self.assertIn("after 2", own["sentence"])

    def test_gathers(self):
        machine = gauged_machine(instruction_nanoseconds=GAUGES | dict(gather=4, scatter=8))
        each = dict(gathered_elements=12, scattered_elements=4)
        self.check("gather", 20, FMA, 2 * 4 + 8, each=each, machine=machine, width="v256")

    def test_misses_overlap_unless_each_needs_the_last(self):
        lines = {f"irregular_{level}_lines": 1 for level in ("l2", "l3", "dram")}
        self.check("cache-latency", 100, {}, DRAM_LATENCY, each=lines | dict(chasing_loads=1))
        self.check("cache-latency", 7, {}, DRAM_LATENCY / 16, each=lines)
        self.check("unknown", 100, {}, DRAM_LATENCY / 16, each=lines)

    def test_conflicts(self):
        machine = gauged_machine(instruction_nanoseconds=GAUGES | dict(conflict_store=5))
        own = self.check("cache-latency", 6, {}, 5, each=dict(conflict_stores=1), machine=machine)
        self.assertIn("4 KiB", own["sentence"])

    def test_dependencies_of_any_kind(self):
        self.check("latency", 11, {}, 10, each=dict(dependency_cycles=30))

    def test_a_chain_at_an_unknown_distance_counts_if_it_would_take_the_time(self):
        carried = dict(serial_cycles=30, recurrences=1)
        self.check("latency", 11, FMA, 10, each=carried)
        self.check("unknown", 22, FMA, 0.5, each=carried)
        self.check("unknown", 11, FMA, 0.5, each=dict(serial_cycles=30))

    def test_a_chain_that_binds_comes_before_scalar_code(self):
        self.check("latency", 2, {"fma64": 3}, 2, clues=dict(chain_fma=1))

    def test_dependencies_that_overlapped_are_no_bound(self):
        self.check("scalar", 2, {"fma64": 8}, 2, each=dict(dependency_cycles=30))

    def test_reads_alone_get_their_share_of_a_roof(self):
        self.check("memory", 8, FMA, 64 / 8, clues=streamed(64))
        machine = gauged_machine()
        for roof in machine["bandwidths"]:
            roof["read_share"] = 0.5
        self.check("memory", 16, FMA, 64 / 4, clues=streamed(64), machine=machine)

    def test_guessed_traffic_counts_only_where_nothing_else_explains_the_time(self):
        guessed = streamed(64, dram_guessed=64)
        self.assertIn("probably", self.check("memory", 9, FMA, 8, clues=guessed)["sentence"])
        self.check("scalar", 9, {"fma64": 32}, 8, clues=guessed)

    def test_calls(self):
        self.check("calls", 9, FMA, 0.5, module="/usr/lib/libm.so.6")
        self.check("calls", 3, {}, 2.5, each=dict(instructions=21, calls=1))

    def test_a_nest_is_split_into_its_own_parts(self):
        nest = function("f", 5, {"fma64": 8}, depth=2)
        outer, inner = nest["loops"]
        inner |= dict(sample_count=2000, thread_seconds=2)
        outer["executed"] = dict(iterations=G // 1000, instructions=24 * G)
        (row,) = self.explain(nest)["functions"]
        self.assertEqual(row["limit_seconds"], {"scalar": 2, "issue": 3})
        self.assertEqual((row["limit"], row["outside_loops"]), ("issue", None))

    def test_a_very_short_loop_is_judged_with_its_parent(self):
        nest = function("f", 5, FMA, depth=2, each=dict(entries=0.5))
        outer, inner = nest["loops"]
        inner |= dict(sample_count=2000, thread_seconds=2)
        outer |= tally({"scalar": {"fma64": G}})
        outer["executed"] = dict(iterations=G // 2, instructions=24 * G)
        self.assertEqual(self.explain(nest)["functions"][0]["limit_seconds"], {"short-loops": 5})

    def test_each_part_of_thread_time(self):
        for part in ("kernel", "openmp_wait", "mpi", "waiting_for_core", "blocked"):
            waits = function("f", 2, {"fma64": 8}) | thread_time(running=2, **{part: 6})
            total, limit = self.explain(waits)["total"], part.replace("_", "-")
            self.assertEqual(total["limit_seconds"], {"scalar": 2, limit: 6})
            self.assertEqual(total["limit"], limit)
            self.assertAlmostEqual(total["explanation"]["factors"][part], 2 / 8)
            self.assertIsNone(total["explanation"]["place"])
            self.assertIn("75%", total["explanation"]["sentence"])

    def test_waiting_for_a_thread_with_more_work_is_imbalance(self):
        """Shares of 3 to 1 leave one thread idle for half as long as both run."""
        content = program(
            function("f", 2, {"fma64": 32}, width="v256") | thread_time(running=2, openmp_wait=1.5),
            threads=2,
        )
        shares = [share(0, 1, 1.75, {"fma64": 24 * G}), share(1, 1, 1.75, {"fma64": 8 * G})]
        content["total"]["per_thread"] = shares
        total = self.report(self.write(content))["total"]
        self.assertEqual(total["limit"], "threads")
        for limit, seconds in {"none": 2, "threads": 1, "openmp-wait": 0.5}.items():
            self.assertAlmostEqual(total["limit_seconds"][limit], seconds)

    def test_an_idle_helper_thread_is_no_limit(self):
        content = program(function("f", 2, {"fma64": 8}))
        content["total"]["thread_time"]["blocked"] = 50
        self.assertEqual(self.report(self.write(content))["total"]["limit_seconds"], {"scalar": 2})

    def test_loops_add_up(self):
        chance = random.Random(15)
        keys = "instructions mispredictions mispredicted_exits irregular_l2_lines dependency_cycles"
        for _ in range(20):
            functions = [
                function(
                    f"f{i}",
                    chance.randint(1, 40) / 4,
                    {"fma64": chance.randint(1, 8)} if i == 0 or chance.random() < 0.7 else {},
                    each={key: chance.expovariate(0.2) for key in chance.sample(keys.split(), 2)},
                )
                for i in range(4)
            ]
            report = self.explain(*functions)
            total = report["total"]
            for limit, seconds in total["limit_seconds"].items():
                parts = [row["limit_seconds"].get(limit, 0) for row in report["functions"]]
                self.assertAlmostEqual(seconds, sum(parts))
            self.assertAlmostEqual(sum(total["limit_seconds"].values()), total["seconds"])
            factors = total["explanation"]["factors"]
            self.assertAlmostEqual(100 * math.prod(factors.values()), total["peak_percent"])
            self.assertLessEqual(factors["unexplained"], 1 + 1e-9)


if __name__ == "__main__":
    unittest.main()
