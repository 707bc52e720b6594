"""Tests that run inside the installed package's host; test_python.py starts them.

Python multiplies two floats with one instruction, so `multiply(n)` is n mul64.
"""

import asyncio
import contextlib
import functools
import io
import itertools
import os
import signal
import threading
import unittest
import warnings

import gflops


def multiply(n, x=1.5):
    for _ in range(n):
        x * x  # noqa: B018
    return n


def regions():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gflops.ProfileWarning)
        return {row["path"]: row for row in gflops.records() if row["kind"] == "region"}


def summary():
    return {path: (r["calls"], r["mul64"], r["incomplete"]) for path, r in regions().items()}


class Test(unittest.TestCase):
    def setUp(self):
        gflops.reset()


class Counting(Test):
    def test_counters_are_attributes(self):
        counts = gflops.count_ops(multiply, 100, x=2.5)
        self.assertEqual((counts.mul64, counts.fma32, counts.flop), (100, 0, 100))
        self.assertEqual((counts.flop_scalar, counts.flop_v256), (100, 0))
        self.assertEqual((counts.incomplete, counts.source), ((), "trace"))
        self.assertEqual(repr(counts), "Counts(flop=100, mul64=100)")
        self.assertRegex(str(counts), r"^Flop Counter: 100 flop\n(?s:.*)mul │ +100 │")
        self.assertRaises(AttributeError, getattr, counts, "mul65")

    def test_counts_are_equal_if_their_counters_are(self):
        three, again, four = (gflops.count_ops(multiply, n) for n in (3, 3, 4))
        self.assertEqual({three}, {again})
        self.assertNotEqual(three, four)

    def test_the_package_adds_nothing(self):
        self.assertEqual(gflops.count_ops(multiply, 0).ops, {})

    def test_regions_nest_and_recurse(self):
        @gflops.region("down")
        def down(depth):
            return multiply(10) + (down(depth - 1) if depth else 0)

        with gflops.region("outer") as outer:
            self.assertRaises(RuntimeError, getattr, outer, "counts")
            multiply(1)
            self.assertEqual(down(2), 30)
            gflops.count_ops(functools.partial(multiply, 100))
        self.assertEqual((outer.counts.mul64, down.__name__), (131, "down"))
        expected = {
            "outer": (1, 131, ""),
            "outer/down": (3, 30, ""),
            "outer/multiply": (1, 100, ""),
        }
        self.assertEqual(summary(), expected)

    def test_exceptions_pass_through(self):
        for kind in (ValueError, KeyboardInterrupt, SystemExit):
            with self.assertRaises(kind), contextlib.ExitStack() as stack:
                stack.enter_context(gflops.region("stacked"))
                with gflops.region("inner"):
                    raise kind(multiply(5))
        self.assertEqual(summary(), {"stacked": (3, 15, ""), "stacked/inner": (3, 15, "")})

    def test_an_interrupt_that_is_still_pending_at_the_end_of_the_block(self):
        """As after Ctrl-C in `a @ b`: no check for signals follows an operator."""

        class Operand:
            __neg__ = staticmethod(functools.partial(os.kill, os.getpid(), signal.SIGINT))

        signal.signal(signal.SIGINT, signal.default_int_handler)
        operand = Operand()
        with self.assertRaises(KeyboardInterrupt), gflops.region("interrupted"):
            multiply(3)
            -operand  # noqa: B018
        multiply(4)
        self.assertEqual(summary(), {"interrupted": (1, 3, "")})

    def test_threads(self):
        def work():
            with gflops.region("worker"):
                multiply(20)

        with gflops.region("main"):
            threads = [threading.Thread(target=target) for target in (work, lambda: multiply(7))]
            for thread in threads:
                thread.start()
                thread.join()
        self.assertEqual(summary(), {"main": (1, 27, ""), "main/worker": (1, 20, "")})

    def test_a_decorated_generator_is_counted_only_while_it_runs(self):
        @gflops.region("steps")
        def steps():
            sent = yield multiply(1)
            try:
                yield multiply(sent)
            except KeyError:
                return multiply(100)

        generator = steps()
        self.assertEqual(next(generator), 1)
        multiply(1000)
        self.assertEqual(generator.send(10), 10)
        with self.assertRaises(StopIteration) as stop:
            generator.throw(KeyError())
        self.assertEqual(stop.exception.value, 100)
        self.assertEqual(summary(), {"steps": (3, 111, "")})

    def test_decorated_coroutines_take_turns(self):
        async def task(n):
            multiply(n)
            await asyncio.sleep(0)
            return multiply(n)

        async def both():
            return await asyncio.gather(gflops.region("a")(task)(1), gflops.region("b")(task)(10))

        self.assertEqual(asyncio.run(both()), [1, 10])
        self.assertEqual(summary(), {"a": (2, 2, ""), "b": (2, 20, "")})

    def test_regions_that_end_out_of_order_are_marked(self):
        def steps(name):
            with gflops.region(name):
                yield multiply(1)

        self.assertEqual(list(itertools.zip_longest(steps("a"), steps("b"))), [(1, 1)])
        self.assertEqual(summary(), {"a": (1, 2, ""), "a/b": (1, 1, "unclosed")})
        with self.assertWarnsRegex(gflops.ProfileWarning, '"b".* matched no open region'):
            gflops.records()
        self.assertEqual(gflops.count_ops(multiply, 5).flop, 5)

    def test_a_forked_child_has_its_own_profile(self):
        with gflops.region("around"):
            multiply(5)
            child = os.fork()
            multiply(2)
        if child == 0:
            os._exit(regions()["around"]["mul64"])
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), 2)

    def test_bench(self):
        with contextlib.redirect_stdout(io.StringIO()) as output:
            result = gflops.bench(multiply, 50)
        self.assertEqual((result.flop, result.counts.mul64), (50, 50))
        self.assertAlmostEqual(result.gflops * result.seconds * 1e9, 50)
        self.assertAlmostEqual(result.peak_percent, 100 * result.gflops / 50)
        self.assertEqual(output.getvalue(), f"{result}\n")
        self.assertIn("(5.00e+01 flop", str(result))
        (row,) = [row for row in gflops.records() if row["kind"] == "benchmark"]
        self.assertEqual((row["name"], row["flop"]), ("multiply", 50))

    def test_a_benchmark_that_raises_leaves_no_trace(self):
        for calls in (0, 5):
            self.assertRaises(StopIteration, gflops.bench, next, iter(range(calls)))
        self.assertEqual([row["kind"] for row in gflops.records()], ["total"])
        self.assertEqual(gflops.count_ops(multiply, 5).flop, 5)

    def test_files(self):
        with gflops.region("ünï/cöde"):
            multiply(8)
        gflops.write("one.json")
        rows = gflops.records("one.json")
        self.assertEqual([(row["name"], row["flop"]) for row in rows[1:]], [("ünï/cöde", 8)])
        self.assertEqual(list(rows[0]), list(rows[1]))
        self.assertFalse([v for v in rows[1].values() if isinstance(v, (list, dict))])
        site = gflops.report("one.json")["regions"][0]["callers"][0]["site"]
        self.assertRegex(site, r"in_python\.py:\d+$")

    def test_bad_input(self):
        self.assertRaisesRegex(TypeError, "needs a name", gflops.region, multiply)
        self.assertRaisesRegex(ValueError, "null", gflops.region, "a\0b")
        for measure in (gflops.count_ops, gflops.bench):
            self.assertRaisesRegex(TypeError, "needs a function", measure, multiply(1))
            self.assertRaisesRegex(TypeError, "has not run", measure, lambda: (yield))
        self.assertRaisesRegex(gflops.ProfileError, "absent.json", gflops.records, "absent.json")
        self.assertRaises(FileNotFoundError, gflops.write, "absent/profile.json")


class NoTracer(Test):
    def test_counts_are_unknown_and_the_cause_is_given(self):
        with self.assertWarns(gflops.NoTracerWarning) as caught:
            counts = gflops.count_ops(multiply, 10)
        self.assertEqual(caught.filename, __file__)
        self.assertIn(gflops.why_no_tracer(), str(caught.warning))
        self.assertIn(gflops.why_no_tracer(), str(counts))
        self.assertEqual(
            (counts.flop, counts.mul64, counts.incomplete), (None, None, ("no-tracer",))
        )
        self.assertIsNone(regions()["multiply"]["flop"])

    def test_a_benchmark_is_still_timed(self):
        with self.assertWarns(gflops.NoTracerWarning):
            result = gflops.bench(multiply, 10)
        self.assertEqual((result.flop, result.gflops), (None, None))
        self.assertGreater(result.seconds, 0)

    def test_a_process_that_traced_nothing_has_no_count(self):
        self.assertIsNone(gflops.records()[0]["flop"])


if __name__ == "__main__":
    unittest.main()
