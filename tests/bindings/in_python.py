"""Tests that run inside the installed package's host; test_python.py starts them.

Python multiplies two floats with one instruction, so `multiply(n)` is n mul64.
"""

import asyncio
import contextlib
import functools
import io
import itertools
import os
import pickle
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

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

    def test_the_value_of_the_function(self):
        self.assertEqual(gflops.count_ops(multiply, 7).value, 7)
        counts = gflops.count_ops(lambda: (multiply(3), threading.Lock()))
        self.assertEqual(pickle.loads(pickle.dumps(counts)), counts)

    def test_a_region_has_its_time_and_rate(self):
        before = time.monotonic()
        with gflops.region("timed") as timed:
            self.assertRaises(RuntimeError, getattr, timed, "seconds")
            time.sleep(0.01)
            multiply(1000)
        self.assertTrue(0.01 <= timed.seconds <= time.monotonic() - before)
        self.assertAlmostEqual(timed.gflops * timed.seconds * 1e9, timed.counts.flop)
        self.assertAlmostEqual(timed.peak_percent / timed.gflops, 100 / 50)

    def test_results_are_tables_whose_names_stay_text(self):
        name = "<b>&$x$"
        with gflops.region(name) as named:
            multiply(1234)
        function = lambda: multiply(1234)  # noqa: E731
        function.__name__ = function.__qualname__ = name
        with contextlib.redirect_stdout(io.StringIO()):
            result = gflops.bench(function)
        for shown in (named, result):
            page = ElementTree.fromstring(f"<div>{shown._repr_html_()}</div>")
            self.assertEqual("".join(page.find("p").itertext()), name)
            self.assertEqual((page.findtext(".//th"), page.findtext(".//td")), ("Flop", "1,234"))
        page = ElementTree.fromstring(f"<div>{named.counts._repr_html_()}</div>")
        rows = [[cell.text for cell in row] for row in page.iter("tr")]
        self.assertEqual(rows, [[None, "Float64"], ["mul", "1234"]])

    def test_counts_are_equal_if_their_counters_are(self):
        three, again, four = (gflops.count_ops(multiply, n) for n in (3, 3, 4))
        self.assertEqual({three}, {again})
        self.assertNotEqual(three, four)

    def test_an_idle_event_loop_leaves_no_mark(self):
        """Its thread sleeps in epoll_wait with a timeout, as a notebook's do."""
        loop, asleep = asyncio.new_event_loop(), threading.Event()
        loop.call_later(1000, print)
        thread = threading.Thread(target=loop.run_forever)
        thread.start()

        def visit():
            asleep.clear()
            loop.call_soon_threadsafe(asleep.set)
            asleep.wait()
            time.sleep(0.02)

        visit()
        marks = gflops.count_ops(visit).incomplete
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
        self.assertEqual(marks, ())

    def test_threads_that_sleep_come_and_go_between_regions(self):
        """The tracer looks for threads only if it cannot account for all."""
        choices, pools = random.Random(2), []
        for _ in range(60):
            if len(pools) > choices.randrange(5):
                pools.pop(0).shutdown()
            if choices.getrandbits(1):
                pools.append(ThreadPoolExecutor(1))
                pools[-1].submit(int).result()
            for pool in choices.sample(pools, choices.randint(0, len(pools))):
                time.sleep(0.002)
                gflops.count_ops(int)
                counts = gflops.count_ops(lambda on: on.submit(multiply, 10).result(), pool)
                self.assertEqual((counts.mul64, counts.incomplete), (10, ()))
        for pool in pools:
            pool.shutdown()

    def test_a_heartbeat_does_not_raise_the_peak(self):
        for flop, at_once in (1, 1), (5000, 2):
            gflops.reset()
            with gflops.region("all"):
                multiply(5000)
                thread = threading.Thread(target=multiply, args=[flop])
                thread.start()
                thread.join()
                multiply(5000)
            self.assertEqual(regions()["all"]["threads_at_once"], at_once)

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
        a, b = gflops.region("a").__enter__(), gflops.region("b").__enter__()
        multiply(1)
        a.__exit__(None, None, None)
        b.__exit__(None, None, None)
        self.assertEqual(summary(), {"a": (1, 1, ""), "a/b": (1, 1, "unclosed")})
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

    def test_the_default_file_of_an_earlier_run_is_kept(self):
        with tempfile.TemporaryDirectory() as folder:
            earlier = Path(folder, "gflops.json")
            earlier.write_text("earlier")
            os.utime(earlier, (0, 0))
            script = "import gflops; gflops.write(); gflops.write()"
            env = {name: value for name, value in os.environ.items() if name != "GFLOPS_OUT"}
            subprocess.run([sys.executable, "-c", script], cwd=folder, env=env, check=True)
            self.assertEqual(Path(folder, "gflops.json.old").read_text(), "earlier")

    def test_bad_input(self):
        self.assertRaisesRegex(TypeError, "needs a name", gflops.region, multiply)
        self.assertRaisesRegex(ValueError, "null", gflops.region, "a\0b")
        for measure in (gflops.count_ops, gflops.bench):
            self.assertRaisesRegex(TypeError, "needs a function", measure, multiply(1))
            self.assertRaisesRegex(TypeError, "has not run", measure, lambda: (yield))
        self.assertRaisesRegex(RuntimeError, "PyTorch", gflops.bench_modules, multiply, 1)
        self.assertRaisesRegex(gflops.ProfileError, "absent.json", gflops.records, "absent.json")
        self.assertRaises(FileNotFoundError, gflops.write, "absent/profile.json")


def work_by_path():
    return {path: (work, marks) for path, (_, work, marks) in summary().items()}


def in_turns(name, each):
    with gflops.region(name) as own:
        for _ in range(3):
            yield multiply(each)
    return own.counts


class Suspension(Test):
    def tearDown(self):
        self.assertEqual((sys.gettrace(), sys.getprofile()), (None, None))

    def test_generators_in_any_order(self):
        choices = random.Random(1)
        for _ in range(5):
            gflops.reset()
            own, counts = 0, []
            with gflops.region("all"):
                left = [in_turns("a", 1), in_turns("b", 100), in_turns("a", 10)]
                while left:
                    chosen = left[choices.getrandbits(8) % len(left)]
                    try:
                        next(chosen)
                    except StopIteration as stop:
                        counts.append(stop.value)
                        left.remove(chosen)
                    own += multiply(7)
            expected = {"all": (333 + own, ""), "all/a": (33, ""), "all/b": (300, "")}
            self.assertEqual(work_by_path(), expected)
            self.assertEqual(sorted(each.flop for each in counts), [3, 30, 300])

    def test_tasks_hold_what_they_await_and_nothing_else(self):
        shared = gflops.region("step")

        async def step(each):
            with shared:
                multiply(each)
                await asyncio.sleep(0)
                multiply(each)

        async def task(name, each):
            with gflops.region(name):
                await step(each)
                multiply(each)

        async def both():
            await asyncio.gather(task("a", 1), task("b", 100))

        asyncio.run(both())
        expected = {"a": (3, ""), "a/step": (2, ""), "b": (300, ""), "b/step": (200, "")}
        self.assertEqual(work_by_path(), expected)

    def test_tasks_that_a_region_starts_or_awaits(self):
        async def work(each):
            for _ in range(2):
                multiply(each)
                await asyncio.sleep(0)

        async def nested():
            with gflops.region("inner"):
                await asyncio.gather(work(10))

        async def steps():
            with gflops.region("steps"):
                yield await asyncio.create_task(work(3))

        async def stranger():
            while True:
                await work(1000)

        @gflops.region("decorated")
        async def decorated():
            await asyncio.wait([asyncio.create_task(work(4))])

        async def main():
            other = asyncio.create_task(stranger())
            with gflops.region("gather"):
                await asyncio.gather(work(1), nested())
            earlier = [asyncio.create_task(work(each)) for each in (2, 20)]
            with gflops.region("earlier"):
                await asyncio.gather(*earlier)
            async for _ in steps():
                await asyncio.create_task(work(1000))
            await decorated()
            other.cancel()

        asyncio.run(main())
        expected = {"gather": 22, "gather/inner": 20, "earlier": 44, "steps": 6, "decorated": 8}
        self.assertEqual(work_by_path(), {path: (work, "") for path, work in expected.items()})

    def test_a_plain_generator_that_a_task_reads(self):
        def steps():
            with gflops.region("steps"):
                multiply(1)
                yield

        async def main():
            for _ in steps():
                await asyncio.sleep(0)
                multiply(100)

        asyncio.run(main())
        self.assertEqual(work_by_path(), {"steps": (1, "")})

    def test_work_that_a_task_gives_to_an_executor(self):
        def work(go):
            go.wait()
            multiply(1000)

        async def waits(name, release):
            go = threading.Event()
            with gflops.region(name):
                release(go.set)
                await asyncio.to_thread(work, go)

        async def main():
            await asyncio.to_thread(int)  # imports the executor
            await waits("alone", asyncio.get_running_loop().call_soon)
            releases = []
            task = asyncio.create_task(waits("disturbed", releases.append))
            await asyncio.sleep(0)
            releases[0]()
            await task

        asyncio.run(main())
        rows = work_by_path()
        self.assertEqual(rows["alone"][0], 1000)
        self.assertNotIn("interleaved", rows["alone"][1])
        self.assertIn("interleaved", rows["disturbed"][1])

    def test_the_clean_up_of_a_task_that_is_cancelled(self):
        async def waits():
            try:
                await asyncio.Event().wait()
            finally:
                multiply(5)
                await asyncio.sleep(0)
                multiply(5)

        async def task():
            with gflops.region("cancelled"):
                await waits()

        async def cancels():
            running = asyncio.create_task(task())
            await asyncio.sleep(0)
            running.cancel()
            while not running.done():
                multiply(100)
                await asyncio.sleep(0)

        asyncio.run(cancels())
        self.assertEqual(work_by_path(), {"cancelled": (10, "")})

    def test_a_context_manager_lends_its_region_to_its_user(self):
        @contextlib.contextmanager
        def timed(name):
            with gflops.region(name):
                yield

        def steps():
            with timed("wrapped"), contextlib.ExitStack() as stack:
                stack.enter_context(gflops.region("stacked"))
                yield multiply(1)
                multiply(2)

        with timed("plain"):
            multiply(4)
        for _ in steps():
            multiply(100)
        expected = {"plain": (4, ""), "wrapped": (3, ""), "wrapped/stacked": (3, "")}
        self.assertEqual(work_by_path(), expected)

    def test_a_generator_that_is_dropped(self):
        next(in_turns("dropped", 2))
        multiply(100)
        self.assertEqual(work_by_path(), {"dropped": (2, "")})

    def test_a_debugger_keeps_its_trace_function(self):
        def debugger(*_):
            return None

        sys.settrace(debugger)
        list(itertools.zip_longest(in_turns("a", 1), in_turns("b", 10)))
        self.assertIs(sys.gettrace(), debugger)
        sys.setprofile(debugger)
        list(in_turns("unseen", 1))
        sys.setprofile(None)
        sys.settrace(None)
        expected = {"a": (3, ""), "b": (30, ""), "unseen": (3, "interleaved")}
        self.assertEqual(work_by_path(), expected)

    def test_a_resumption_on_a_thread_without_the_hook_is_marked(self):
        steps = in_turns("moved", 1)
        next(steps)
        thread = threading.Thread(target=list, args=[steps])
        thread.start()
        thread.join()
        self.assertEqual(work_by_path()["moved"][1], "interleaved")


class Greenlets(Test):
    def test_each_has_its_own_work(self):
        import greenlet

        main = greenlet.getcurrent()

        def take_turns(name, each):
            with gflops.region(name):
                for _ in range(3):
                    multiply(each)
                    main.switch()

        left = [
            greenlet.greenlet(functools.partial(take_turns, *given))
            for given in (("a", 1), ("b", 100))
        ]
        with gflops.region("all"):
            for turn in 4 * left:
                turn.switch()
                multiply(1000)
        expected = {"all": (8303, ""), "all/a": (3, ""), "all/b": (300, "")}
        self.assertEqual(work_by_path(), expected)


class Magics(Test):
    def setUp(self):
        from IPython.core.interactiveshell import InteractiveShell

        super().setUp()
        self.shell = InteractiveShell.instance()
        self.shell.user_ns["multiply"] = multiply
        self.run_cell("%reload_ext gflops")

    def run_cell(self, text):
        with contextlib.redirect_stdout(io.StringIO()) as self.output:
            done = self.shell.run_cell(text)
        done.raise_error()
        return done.result

    def test_a_line_is_a_benchmark(self):
        result = self.run_cell("%gflops -o kept = {multiply(20)}")
        self.assertEqual((result.name, result.flop), ("kept = {multiply(20)}", 20))
        self.assertEqual(self.output.getvalue().count("GFlops"), 1)
        self.assertNotIn("kept", self.shell.user_ns)
        inside = (
            "def f(n):\n    r = %gflops -o [multiply(n) for _ in 'ab']\n    return r\nf(4).flop"
        )
        self.assertEqual(self.run_cell(inside), 8)

    def test_each_line_of_a_cell_is_shown(self):
        self.assertIsNone(self.run_cell("%gflops multiply(2)\n%gflops multiply(3)"))
        self.assertEqual(self.output.getvalue().count("GFlops"), 2)

    def test_a_semicolon_hides_the_value(self):
        self.assertIsNone(self.run_cell("%%gflops\nmultiply(2);\n"))

    def test_a_cell_runs_once_in_a_region(self):
        self.assertEqual(self.run_cell("%%gflops mine\nn = multiply(30)\nn + 1"), 31)
        self.assertRegex(self.output.getvalue(), r"mine\nFlop .*\n +30 ")
        self.assertEqual((self.shell.user_ns["n"], summary()), (30, {"mine": (1, 30, "")}))

    def test_errors(self):
        self.assertRaises(KeyError, self.run_cell, "%%gflops\n{}[1]")
        self.assertRaises(SyntaxError, self.run_cell, "%gflops 1 +")
        self.assertRaisesRegex(Exception, "needs a statement", self.run_cell, "%gflops")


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

    def test_a_region_is_still_timed(self):
        with self.assertWarns(gflops.NoTracerWarning), gflops.region("timed") as timed:
            time.sleep(0.001)
        self.assertEqual((timed.seconds >= 0.001, timed.gflops), (True, None))
        self.assertIn(gflops.why_no_tracer(), timed._repr_html_())

    def test_a_benchmark_is_still_timed(self):
        with self.assertWarns(gflops.NoTracerWarning):
            result = gflops.bench(multiply, 10)
        self.assertEqual((result.flop, result.gflops), (None, None))
        self.assertGreater(result.seconds, 0)

    def test_a_process_that_traced_nothing_has_no_count(self):
        self.assertIsNone(gflops.records()[0]["flop"])


if __name__ == "__main__":
    unittest.main()
