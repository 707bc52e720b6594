"""A profile from Arm is explained and advised in Arm's terms, on whichever machine reports it."""

import unittest

from commands.explained import GAUGES, THROUGHPUTS, G, gauged_machine, of, traced
from commands.profiles import peak
from commands.test_report_advice import AdviceTest, dot, function, polynomial, viscosity

GCC = "GNU C17 12.2.0 -O3"
X86_WORDS = r"AVX|-march|-mprefer|x87|MXCSR|_mm_|DAZ|OPENBLAS_CORETYPE|factor of 1\.5"


def arm(bits=128, slower=1, peaks=()):
    """NEON as in explained.py, and SVE whose instructions take so many times as long."""
    timings = {name: time for name, time in GAUGES.items() if not name.endswith("v256")}
    timings = {name: time for name, time in timings.items() if "x87" not in name}
    timings |= {f"{name}_v{bits}": slower * time for name, time in THROUGHPUTS.items()}
    rates = {"neon": 16, f"sve{bits}": bits / 8 / slower}
    peaks = [peak("f64", 1, rate) | {"isa": isa} for isa, rate in rates.items()] + list(peaks)
    return gauged_machine(arch="aarch64", peaks=peaks, instruction_nanoseconds=timings)


NEOVERSE_V2, NEOVERSE_V1, A64FX = arm(), arm(256, slower=2), arm(512)


def neon_kernel(**more):
    return function("kernel", 2, {"fma64": 16}, **{"width": "v128", "compiler": GCC} | more)


class Roofs(AdviceTest):
    def test_neon_loses_to_sve_only_where_that_is_faster(self):
        for machine, share in (NEOVERSE_V2, 1), (NEOVERSE_V1, 1), (A64FX, 0.25):
            entry = traced(1, {"v128": {"fma64": 8 * G}})
            total = self.report(self.write(of(entry, machine=machine)))["total"]
            self.assertAlmostEqual(total["peak_percent"], 100 * share)
            self.assertEqual(total["limit"], "none" if share == 1 else "width")

    def test_the_faster_of_dot_and_matrix_products_is_the_roof(self):
        for matrix, roof in (256, 256), (64, 128):
            dots = peak("int8", 1, 128) | {"isa": "neon"}
            machine = arm(peaks=[dots, dots | {"kernel": "mmla", "gflops": matrix}])
            entry = traced(1, {"v128": {"fmai8": roof * G // 2}})
            total = self.report(self.write(of(entry, machine=machine)))["total"]
            self.assertAlmostEqual(total["peak_percent"], 100)
            self.assertEqual(total["limit"], "none")


class Advice(AdviceTest):
    def test_sve_is_asked_for_where_the_build_lacks_it_and_it_gains(self):
        lacking = ["", "-mcpu=neoverse-n1", "-mcpu=a64fx+nosve", "-mcpu=zeus -march=armv8-a"]
        for flags in lacking:
            item = self.first("build", neon_kernel(compiler=f"{GCC} {flags}"), machine=A64FX)
            self.assertRegex(item["try"], r"^Build with -mcpu=native\.")
            self.assert_between(2, item["speedup"], 4)
        for flags in "-mcpu=a64fx", "-march=armv8.2-a+sve", "-mcpu=zeus+nosve2", "-march=armv9-a":
            self.assertEqual(self.cures(neon_kernel(compiler=f"{GCC} {flags}"), machine=A64FX), [])
        for machine in NEOVERSE_V2, NEOVERSE_V1:
            report = self.advise(neon_kernel(), machine=machine)
            self.assertRegex(report["advice_note"], "^Nothing worth changing")

    def test_a_sum_in_sve_that_keeps_its_order(self):
        """gcc's fadda adds four lanes in turn: a chain of 8 ns, where a vector of sums has 2."""
        each = dict(reductions=1, ordered_additions=3, dependency_cycles=8)
        more = dict(width="v256", compiler=GCC + " -mcpu=zeus", each=each, clues={"chain_add": 1})
        loop = function("dot", 8, {"mul64": 4, "add64": 4}, **more)
        item = self.first("reduction", loop, machine=NEOVERSE_V1)
        self.assertEqual(item["limit"], "latency")
        self.assert_between(2.5, item["speedup"], 4)

    def test_no_words_of_x86_and_no_claim_of_tested_gains(self):
        probes = dict(probed_flop=1, subnormal_flop=1)
        loops = [
            polynomial(compiler="GNU C17 12.2.0 -O2"),
            viscosity(compiler=GCC),
            dot(compiler=None),
            function("f", 101, {"fma64": 4}, width="v128", compiler=GCC, clues=probes),
            neon_kernel(compiler=None, module="/usr/lib/libopenblas.so.0"),
        ]
        for loop in loops:
            report = self.advise(loop, machine=A64FX)
            self.assertNotRegex(str(report), X86_WORDS)
            self.assertRegex(report["advice"][0]["try"], "-mcpu=native|FPCR.FZ|SVE")
            self.assertIn("never tested on Arm", report["advice_caution"])
            self.assertIn("not tested on Arm", report["total"]["explanation"]["advice"])


if __name__ == "__main__":
    unittest.main()
