"""Which cures are advised, in which words, and within which bounds their promises lie.

The profiles are written for the machine of explained.py. Their loops have the shapes of those in
real programs, which the tests name."""

import random
import unittest

from commands.explained import GAUGES, G, chained_dot, gauged_machine, named, of, tally, traced
from commands.profiles import ReportTest

PLAIN = "GNU C17 12.2.0 -mtune=generic -march=x86-64"
NATIVE = "GNU C17 12.2.0 -march=haswell -O3"
FORTRAN = "GNU Fortran2008 12.2.0 -march=haswell -O3"
PARTS = "running kernel openmp_wait mpi waiting_for_core blocked".split()


def thread_time(**seconds):
    return {"thread_time": dict.fromkeys(PARTS, 0) | seconds}


def function(name, seconds, ops, *, compiler=NATIVE, width="scalar", depth=1, **more):
    """A nest of loops, whose innermost runs a billion times. The counts are for one iteration."""
    widths = {width: {op: round(count * G) for op, count in ops.items()}} if ops else {}
    clues = {key: round(count * G) for key, count in more.pop("clues", {}).items()}
    counts = dict(iterations=1, entries=0.001, branches=1, taken_branches=1)
    counts |= dict(sequential_loads=2, loads=2, vector_loads=2, instructions=sum(ops.values()) + 4)
    executed = {key: round(count * G) for key, count in (counts | more.pop("each", {})).items()}
    samples = dict(sample_count=round(1000 * seconds), thread_seconds=seconds)
    loops = [
        dict(parent=level - 1 if level else None, start=level, end=99, first_line=10 + level)
        | dict(file=f"/src/{name}.c")
        | samples
        | tally(widths, **clues)
        for level in range(depth)
    ]
    loops[-1] |= {"executed": executed} | more.pop("own", {})
    place = dict(name=name, module="/build/solver", file=f"/src/{name}.c", line=5, loops=loops)
    entry = traced(seconds, widths, **clues) | thread_time(running=seconds)
    return entry | samples | place | {"compiler": compiler} | more


def program(*functions, threads=1, run=None, **more):
    parts = {part: sum(each["thread_time"][part] for each in functions) for part in PARTS}
    widths = {}
    for each in functions:
        for width, ops in each["sources"]["trace"]["widths"].items():
            for op, count in ops.items():
                widths.setdefault(width, {})[op] = widths.get(width, {}).get(op, 0) + count
    total = traced(sum(parts.values()) / threads, widths, threads=threads) | thread_time(**parts)
    return of(total, functions=list(functions), run={"timing": "native"} | (run or {}), **more)


def polynomial(name="polynomial", **more):
    """Eight scalar FMAs take 2 ns."""
    return function(name, 2.0, {"fma64": 8}, **more)


def viscosity(**more):
    """CloverLeaf's: four divisions take 8 ns, and a branch keeps gcc from vectorizing."""
    each = dict(inner_branches=1, branches=2) | more.pop("each", {})
    return function("viscosity", 8.0, {"div64": 4, "fma64": 8, "cmp64": 1}, each=each, **more)


def dot(seconds=2.0, **more):
    """A chain of 2 ns for each iteration."""
    each = {"reductions": 1} | more.pop("each", {})
    clues = {"chain_fma": 1} | more.pop("clues", {})
    return function("dot", seconds, {"fma64": 1}, each=each, clues=clues, **more)


def from_dram(size):
    return dict(simulated_bytes=size, block_bytes=size, l2_read=size, l3_read=size, dram_read=size)


class AdviceTest(ReportTest):
    def advise(self, *functions, **more):
        return self.report(self.write(program(*functions, **more)))

    def cures(self, *functions, **more):
        return [item["cure"] for item in self.advise(*functions, **more)["advice"]]

    def first(self, cure, *functions, **more):
        advice = self.advise(*functions, **more)["advice"]
        self.assertEqual([item["cure"] for item in advice[:1]], [cure])
        return advice[0]

    def assert_between(self, least, value, most):
        self.assertTrue(least <= value <= most, f"{value} is not from {least} to {most}")


class Loops(AdviceTest):
    def test_divisions_are_vectorized_and_not_estimated(self):
        for compiler in NATIVE, FORTRAN:
            report = self.advise(viscosity(compiler=compiler))
            [item] = report["advice"]
            self.assertEqual(item["try"], "Build viscosity.c with -fno-trapping-math.")
            self.assertEqual((item["function"], item["line"]), ("viscosity", 10))
            self.assertEqual((item["limit"], item["changes_results"]), ("divide", False))
            self.assert_between(2.5, item["speedup"], 4)
            self.assertNotIn("-mrecip", str(report))

    def test_a_sparse_row_is_not_interchanged_or_vectorized(self):
        """NPB CG's. Its 7 GB from DRAM take a third of its time at the roof."""
        sparse = dict(indirect_loads=1, loads=3, entries=0.01)
        report = self.advise(dot(2.6, each=sparse, clues=from_dram(7), depth=3))
        self.assertEqual([item["cure"] for item in report["advice"]], ["accumulators"])
        self.assert_between(1.05, report["advice"][0]["speedup"], 1.5)
        self.assertNotRegex(str(report), "nterchange|fast-math")

    def test_a_sum_is_vectorized_in_its_language_and_said_to_change(self):
        for compiler, directive in (NATIVE, "#pragma omp simd"), (FORTRAN, "!$omp simd"):
            item = self.first("reduction", dot(compiler=compiler))
            self.assertRegex(item["try"], "reduction.*-fopenmp-simd.*rounding")
            self.assertIn(directive, item["try"])
            self.assertEqual("struct members" in item["try"], compiler == NATIVE)
            self.assertTrue(item["changes_results"])
            self.assert_between(3, item["speedup"], 4)
        item = self.first("reduction", dot(compiler=NATIVE + " -fopenmp"))
        self.assertNotIn("-fopenmp", item["try"])

    def test_a_predicted_gain_is_said_to_be_rough(self):
        self.assertIn("estimates", self.advise(dot())["advice_caution"])
        bound = dot(each=dict(sequential_loads=0, loads=0, vector_loads=0))
        self.assertIsNone(self.advise(bound)["advice_caution"])

    def test_misses_do_not_count_for_data_that_fits_the_cache(self):
        def speedup(resident):
            clues = from_dram(16)
            report = self.advise(dot(clues=clues), run={"resident_bytes": resident}, machine=cached)
            return max((item["speedup"] for item in report["advice"]), default=1)

        cached = gauged_machine(caches=[dict(level="L3", bytes=32 << 20, cores=1)])
        self.assertGreater(speedup(12 << 20), 1.3 * speedup(1 << 30))

    def test_a_sum_beside_a_longer_chain_is_left_alone(self):
        """As of the numbers from a generator."""
        for loads in 0, 2:
            each = dict(dependency_cycles=12, instructions=20, sequential_loads=loads)
            self.assertEqual(self.cures(dot(4.0, each=each)), [])

    def test_a_sum_of_roots_is_no_search(self):
        def forces(comparisons):
            ops = {"sqrt64": 1, "add64": 1, "cmp64": comparisons}
            return function("forces", 3, ops, each={"reductions": 1})

        self.assertIn("-fno-math-errno", self.first("reduction", forces(1))["try"])
        self.assertEqual(self.cures(forces(2)), [])

    def test_a_sum_needs_no_array(self):
        bare = dict(sequential_loads=0, loads=0, vector_loads=0)
        # A counter of 64 bits would keep it scalar on this machine.
        self.assertTrue(self.first("reduction", dot(each=bare))["at_most"])

    def test_a_maximum_is_vectorized_by_gcc_alone(self):
        def largest(compiler, **each):
            more = dict(each={"reductions": 1} | each, clues={"chain_add": 1}, compiler=compiler)
            return function("largest", 1, {"max64": 1}, **more)

        self.assertIn("reduction(max:", self.first("reduction", largest(NATIVE))["try"])
        self.assertEqual(self.cures(largest("clang version 14.0.6 -O3 -march=haswell")), [])
        # As CloverLeaf's time step.
        self.assertEqual(self.cures(largest(NATIVE, branches=2, inner_branches=1)), [])

    def test_a_busy_sibling_changes_the_time_and_not_the_promise(self):
        alone, shared = (self.first("simd", function("f", s, {"fma64": 8})) for s in (2, 3.8))
        self.assertAlmostEqual(alone["speedup"], shared["speedup"], delta=0.01)

    def test_unoptimized_code_loses_its_stack_and_gains_vectors(self):
        def axpy(**each):
            each |= dict(instructions=25, loads=12, stores=2, sequential_stores=1)
            return function("axpy", 4, {"mul64": 1, "add64": 1}, compiler=PLAIN, each=each)

        scalar = self.first("build", axpy(recurrences=1))["speedup"]
        self.assert_between(2.5, scalar, 25 / 5)
        self.assert_between(2, self.first("build", axpy())["speedup"] / scalar, 4)

    def test_columns_in_l1_are_interchanged_for_the_vectors(self):
        def walking(**each):
            each |= dict(sequential_loads=0, strided_loads=2)
            return polynomial(compiler=PLAIN + " -O2", depth=2, each=each)

        item = self.first("interchange", walking(column_accesses=2))
        self.assertIn("add -O3 -march=native", item["try"])
        self.assertEqual(self.cures(walking()), [])

    def test_flags_that_are_not_recorded_may_be_there(self):
        for compiler, is_guess in (None, True), (PLAIN + " -O2", False):
            words = self.first("reduction", dot(compiler=compiler))["try"]
            self.assertEqual(("-O3" in words, "already" in words), (True, is_guess))

    def test_memory_stays_in_force(self):
        item = self.first("simd", polynomial(clues=from_dram(4)))
        self.assert_between(1.5, item["speedup"], 3)
        self.assertEqual(self.cures(function("triad", 4, {"fma64": 1}, clues=from_dram(32))), [])

    def test_only_the_flags_that_a_build_lacks(self):
        for flags, expected in (
            (" -O2", "-O3 -march=native"),
            (" -O3 -O1", "-O3 -march=native"),
            ("", "-O3 -march=native"),
            (" -O2 -mavx2 -mfma", "-O3"),
        ):
            with self.subTest(flags):
                loop = polynomial(compiler=PLAIN + flags, each={"instructions": 8 if flags else 60})
                self.assertRegex(self.first("build", loop)["try"], rf"^Build with {expected}\.")

    def test_a_build_with_o3_is_not_told_to_use_it(self):
        for flags in " -O3", " -Ofast", " -O2 -ftree-vectorize", " -O0 -O3":
            for loop in polynomial, viscosity, dot:
                report = self.advise(loop(compiler=PLAIN + flags))
                words = [item["try"] for item in report["advice"]]
                words.append(report["total"]["explanation"]["advice"])
                self.assertIn("-march=native", words[0])
                self.assertNotIn("-O3", str(words))

    def test_a_root_needs_no_errno_in_c_alone(self):
        for compiler, needed in (NATIVE, True), (FORTRAN, False), (NATIVE + " -ffast-math", False):
            [item] = self.advise(function("roots", 3, {"sqrt64": 1}, compiler=compiler))["advice"]
            self.assertEqual("-fno-math-errno" in item["try"], needed)

    def test_what_cannot_be_vectorized_is_not(self):
        for obstacle in (
            dict(recurrences=1),
            dict(calls=1),
            dict(entries=0.25),
            dict(indirect_loads=2),
            dict(indirect_stores=1),
            dict(branches=2),
            dict(interleaved_accesses=2),
            dict(dependency_cycles=6),
            dict(branches=2, inner_branches=1, chosen_integers=1),
        ):
            with self.subTest(obstacle):
                report = self.advise(polynomial(compiler=PLAIN + " -O2", each=obstacle))
                self.assertEqual(report["advice"], [])

    def test_one_cure_for_many_loops_is_one_item(self):
        loops = [polynomial(f"f{i}", compiler=PLAIN + " -O2") for i in range(8)]
        rest = function("rest", 16, {"fma64": 8}, each={"recurrences": 1}, clues={"chain_fma": 8})
        [item] = self.advise(*loops, rest)["advice"]
        self.assertEqual((item["site_count"], len(item["sites"])), (8, 6))
        site = item["sites"][0]
        self.assertAlmostEqual(item["seconds_saved"], 8 * (site["seconds"] - site["seconds_after"]))
        self.assertAlmostEqual(item["speedup"], 32 / (32 - item["seconds_saved"]))

    def test_the_best_comes_first(self):
        self.assertEqual(self.cures(dot(), viscosity()), ["vectorize", "reduction"])

    def test_threads_share_what_is_saved(self):
        alone = self.first("simd", polynomial())
        shared = polynomial(threads=2, threads_at_once=2) | {"seconds": 1.0}
        item = self.first("simd", shared, threads=2)
        self.assertAlmostEqual(item["seconds_saved"], alone["seconds_saved"] / 2)

    def test_a_matrix_product_is_interchanged_and_then_tiled(self):
        columns = dict(sequential_loads=1, strided_loads=1)
        self.first("interchange", dot(depth=3, each=columns))
        self.assertNotIn("interchange", self.cures(dot(depth=1, each=columns)))
        stored = columns | dict(reductions=0, recurrences=1, stores=1)
        self.first("interchange", dot(depth=3, each=stored))
        rows = dict(sequential_stores=1, stores=1, vector_stores=1)
        product = dict(width="v256", each=rows, clues={"block_bytes": 96})
        item = self.first("tile", function("gemm", 0.6, {"fma64": 4}, depth=3, **product))
        self.assert_between(1.5, item["speedup"], 0.6 / 0.25)
        self.assertEqual(self.cures(function("axpy", 0.6, {"fma64": 4}, **product)), [])

    def test_calls_of_exp_are_vectorized(self):
        def caller(callee, **more):
            own = dict(callee=callee, callee_seconds=6, math_seconds=6)
            return function("f", 1, {"mul64": 1}, each={"calls": 1}, own=own, **more)

        libm = function("exp", 6, {"fma64": 9}, module="/usr/lib/libm.so.6")
        item = self.first("vector-math", caller("exp"), libm)
        self.assertRegex(item["try"], "-ffast-math.*changes results")
        self.assertEqual(self.cures(caller("tgamma"), libm), [])
        streaming = self.first("vector-math", caller("exp", clues=from_dram(7)), libm)
        self.assertLess(streaming["speedup"], 0.9 * item["speedup"])

    def test_a_divisor_that_stays_the_same(self):
        def dividing(**each):
            return function("scale", 2, {"div64": 4}, width="v256", each=each)

        self.assertTrue(
            self.first("reciprocal", dividing(invariant_divisions=1))["changes_results"]
        )
        self.assertEqual(self.cures(dividing()), [])
        self.assertEqual(self.cures(dividing(invariant_divisions=1, calls=1)), [])

    def test_a_stride_of_whole_pages(self):
        """NPB FT's. Each such load takes 4 ns."""
        machine = gauged_machine(instruction_nanoseconds=GAUGES | {"conflict_load": 4})
        loop = function("copy", 4, {"fma64": 1}, each=dict(strided_loads=1, conflict_loads=1))
        self.assert_between(4, self.first("pad", loop, machine=machine)["speedup"], 4 / 0.5 + 0.1)

    def test_subnormals(self):
        """Each FMA takes 50 ns longer."""
        probes = dict(probed_flop=1, subnormal_flop=1)
        item = self.first(
            "flush-subnormals", function("f", 50.5, {"fma64": 4}, width="v256", clues=probes)
        )
        self.assertAlmostEqual(item["seconds_saved"], 50, delta=0.5)

    def test_nothing_worth_changing(self):
        report = self.advise(function("kernel", 2.1, {"fma64": 32}, width="v256"))
        self.assertEqual(report["advice"], [])
        self.assertRegex(report["advice_note"], "^Nothing worth changing")


class Builds(AdviceTest):
    def narrow(self, **more):
        ops = {"mul64": 8, "add64": 8}
        return function("kernel", 2, ops, **{"width": "v128", "compiler": PLAIN + " -O3"} | more)

    def test_narrow_vectors_are_said_first(self):
        for compiler in PLAIN + " -O3", "Debian clang version 14.0.6", None:
            report = self.advise(self.narrow(compiler=compiler))
            self.assertRegex(report["advice_note"], "^solver was built for 128-bit.*256-bit")
            [item] = report["advice"]
            self.assertEqual(item["try"], "Build with -march=native. FMA changes the rounding.")
            self.assert_between(2, item["speedup"], 4)
        self.assertIsNone(self.advise(polynomial())["advice_note"])

    def test_512_bits_are_asked_for_only_where_the_compiler_avoids_them(self):
        gauges = {name.replace("v256", "v512"): time for name, time in GAUGES.items()} | GAUGES
        machine = gauged_machine(instruction_nanoseconds=gauges)
        for flags, asked in ("-march=icelake-server", True), ("-mavx512f -mtune=znver3", False):
            loop = polynomial(compiler=f"GNU C17 12.2.0 -O2 {flags}")
            words = self.first("build", loop, machine=machine)["try"]
            self.assertEqual(("=512" in words, "native" in words), (asked, False))

    def test_a_blas_for_an_older_cpu(self):
        blas = self.narrow(compiler=None, module="/usr/lib/libopenblas.so.0")
        report = self.advise(blas)
        self.assertRegex(report["advice_note"], "BLAS.*128-bit")
        self.assertIn("OPENBLAS_CORETYPE=Haswell", report["advice"][0]["try"])
        self.assert_between(2, report["advice"][0]["speedup"], 4)

    def test_no_flags_for_code_that_the_user_does_not_build(self):
        for module in "/env/lib/site-packages/numpy/core/_umath.so", "/usr/lib/liblapack.so.3":
            for loop in self.narrow, polynomial, viscosity, dot:
                report = self.advise(loop(module=module))
                self.assertEqual(report["advice"], [])
                words = report["advice_note"] + report["total"]["explanation"]["advice"]
                self.assertNotRegex(words, r" -[Ofm]|pragma|[A-Z]_[A-Z]")

    def test_a_benchmark_is_advised_by_its_hotspot(self):
        widths = {"v128": {"fma64": 2 * G}}
        spot = dict(module="/build/a", offset=1, compiler=PLAIN + " -O3") | tally(widths)
        entry = named("kernel", traced(0.25, widths, more={"spots": [spot]}))
        [row] = self.report(self.write(of(chained_dot(), benchmarks=[entry])))["benchmarks"]
        self.assertRegex(
            row["explanation"]["advice"], r"-march=native\..* saves about 125 ms \(2.0×\)"
        )


class ThreadTime(AdviceTest):
    def busy(self, name="busy", seconds=2.0, **parts):
        return function(name, seconds, {"fma64": 32}, width="v256") | thread_time(
            running=seconds, **parts
        )

    def test_page_faults(self):
        """LULESH's: of 20 faults for each page, one is needed."""
        run = dict(faulted_bytes=20 * G, resident_bytes=G)
        item = self.first("keep-memory", self.busy(kernel=1), run=run)
        self.assertRegex(item["try"], "MALLOC_TRIM_THRESHOLD_=.*MALLOC_MMAP_")
        self.assertEqual((item["limit"], item["function"]), ("kernel", "busy"))
        self.assertAlmostEqual(item["seconds_saved"], 0.95)
        first_touch = run | {"faulted_bytes": G}
        self.assertEqual(self.cures(self.busy(kernel=1), run=first_touch), [])

    def test_system_calls_are_not_page_faults(self):
        write = function("write", 0.001, {}, module="/lib/libc.so.6") | thread_time(kernel=1)
        run = dict(faulted_bytes=20 * G, resident_bytes=G)
        self.assertEqual(self.cures(self.busy(), write, run=run), ["system-calls"])

    def test_waiting_in_mpi_is_placed_at_its_caller(self):
        """HPCG's, with 71% in MPI. Starting MPI is no such wait."""
        for name, cures in ("PMPI_Wait", ["balance-ranks"]), ("PMPI_Init", []):
            mpi = function(name, 7.1, {}, module="/usr/lib/libmpi.so.40") | thread_time(mpi=7.1)
            stacks = [dict(function=0, parent=None), dict(function=1, parent=0)]
            stacks[1] |= dict(sample_count=7100, thread_seconds=7.1)
            advice = self.advise(self.busy("exchange", 2.9), mpi, stacks=stacks)["advice"]
            self.assertEqual([item["cure"] for item in advice], cures)
            for item in advice:
                self.assertEqual((item["limit"], item["function"]), ("mpi", "exchange"))
                self.assertTrue(item["at_most"])
                self.assertAlmostEqual(item["seconds_saved"], 7.1)

    def test_serial_code_is_told_from_uneven_threads(self):
        barrier = function("wait", 2, {}, module="/lib/libgomp.so.1") | thread_time(openmp_wait=2)
        item = self.first("parallelize", self.busy("serial"), barrier, threads=2)
        self.assertEqual((item["function"], item["seconds_saved"]), ("serial", 1))
        rarely = program(self.busy("serial"), barrier | dict(threads=2), threads=2)
        rarely["total"]["threads_at_once"] = 1
        self.assertEqual(self.report(self.write(rarely))["advice"][0]["cure"], "parallelize")
        uneven = self.busy() | dict(threads=2)
        self.assertEqual(self.cures(uneven, barrier, threads=2), ["balance-threads"])

    def test_sharing_a_core(self):
        item = self.first("free-cores", self.busy(waiting_for_core=2))
        self.assertAlmostEqual(item["speedup"], 2)
        crowded = self.busy(waiting_for_core=8, openmp_wait=6)
        self.assertIn("OMP_NUM_THREADS=4", self.first("fewer-threads", crowded, threads=8)["try"])

    def test_fewer_threads_do_not_shorten_a_sleep(self):
        sleepy = self.busy(waiting_for_core=16, blocked=62)
        item = self.first("fewer-threads", sleepy, threads=8)
        self.assertAlmostEqual(item["seconds_saved"], 16 / 4)

    def test_threads_of_a_library_are_not_told_of_schedules(self):
        barrier = function("wait", 2, {}, module="/lib/libgomp.so.1") | thread_time(openmp_wait=2)
        library = self.busy() | dict(threads=2, module="/env/site-packages/torch/libtorch.so")
        self.assertNotIn(
            "schedule", self.first("balance-threads", library, barrier, threads=2)["try"]
        )

    def test_time_in_python(self):
        interpreter = function("eval", 3, {}, module="/usr/bin/python3.11")
        self.assertIn("NumPy", self.first("arrays", interpreter, self.busy())["try"])


class Properties(AdviceTest):
    def test_any_counts_give_sound_advice(self):
        draw = random.Random(3)
        counts = "iterations entries instructions calls branches inner_branches loads stores"
        counts += " sequential_stores strided_loads indirect_loads reductions dependency_cycles"
        compilers = [PLAIN, PLAIN + " -O2", NATIVE, FORTRAN, None, "", " -O", "x -march= -m -f"]
        seen = set()
        for _ in range(12):
            functions = [
                function(
                    f"f{index}",
                    10 ** draw.uniform(-1, 1),
                    {op: 10 ** draw.uniform(0, 1) for op in draw.sample(["fma64", "div32"], 1)},
                    width=draw.choice(["scalar", "v128", "v256"]),
                    compiler=draw.choice(compilers),
                    depth=draw.randint(1, 3),
                    each={key: draw.choice([0, 1, 9]) for key in draw.sample(counts.split(), 2)},
                    clues=from_dram(10 ** draw.uniform(-2, 1)),
                )
                for index in range(20)
            ]
            report = self.advise(*functions)
            seconds, advice = report["total"]["seconds"], report["advice"]
            saved = [item["seconds_saved"] for item in advice]
            self.assertEqual(saved, sorted(saved, reverse=True))
            for item in advice:
                seen.add(item["cure"])
                self.assert_between(0.02 * seconds, item["seconds_saved"], seconds)
                self.assertAlmostEqual(item["speedup"] * (seconds - item["seconds_saved"]), seconds)
                self.assertLessEqual(len(item["try"]), 230)
                self.assertNotRegex(item["try"] + item["gain"], r"\b(nan|inf|null)\b|with \.")
        self.assertGreaterEqual(len(seen), 2)


if __name__ == "__main__":
    unittest.main()
