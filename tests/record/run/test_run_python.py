"""gflops run on Python programs: flop by their own functions and lines. The interpreter is the one
that TEST_PYTHON names, or else this one."""

import json
import os
import random
import re
import subprocess
import sys
import unittest
from collections import Counter
from textwrap import dedent

from running import BUILT, IS_SLOW, RunTest, main, needs_tracer

PYTHON = os.environ.get("TEST_PYTHON") or sys.executable


def answer(code):
    result = subprocess.run([PYTHON, "-c", code], capture_output=True, text=True, check=False)
    return result.stdout.strip()


OBSTACLE = answer(
    "import sys, sysconfig\n"
    "print('PyPy' if 'PyPy' in sys.version else 'older than' if sys.version_info < (3, 10) else\n"
    "      'newer than' if sys.version_info >= (3, 15) else\n"
    "      'free-threaded' if sysconfig.get_config_var('Py_GIL_DISABLED') else '')"
)
needs_frames = unittest.skipIf(OBSTACLE, f"this Python's frames are not read: {OBSTACLE}")


def needs_module(name):
    found = answer(f"import importlib.util as u; print(bool(u.find_spec('{name}')))")
    return unittest.skipUnless(found == "True", f"this Python has no {name}")


# On one line, so that it goes before any script. The sleep adds to the budget for exact counts.
PRELUDE = (
    f"import ctypes, time; c = ctypes.CDLL({str(BUILT / 'libfor_python.so')!r}); time.sleep(0.25)\n"
)


def lines_of(report, file):
    lines = Counter()
    for function in report["script_functions"]:
        if function["file"].endswith(file):
            lines.update({line["line"]: line["flop"] for line in function["lines"]})
    return lines


def expected_in(text):
    """A line that ends in '# = N' does N flop."""
    marked = (re.search(r"# = (.+)$", line) for line in text.splitlines())
    return {number: eval(mark[1]) for number, mark in enumerate(marked, 1) if mark}


@needs_tracer
class PythonTest(RunTest):
    def script(self, body, name="model.py"):
        text = PRELUDE + dedent(body)
        self.write(name, text)
        return text

    def python(self, *argv, options=(), **more):
        return self.profile("-q", *options, "--", PYTHON, *argv, **more)

    def expect_lines(self, report, text, file="model.py", tolerance=0):
        found = lines_of(report, file)
        for number, flop in expected_in(text).items():
            self.assertAlmostEqual(
                found[number], flop, delta=tolerance * flop, msg=f"line {number}"
            )

    def line(self, report, text, words):
        number = next(i for i, line in enumerate(text.splitlines(), 1) if words in line)
        functions = (f for f in report["script_functions"] if f["file"].endswith("model.py"))
        return next(line for f in functions for line in f["lines"] if line["line"] == number)


@needs_frames
class Lines(PythonTest):
    def test_calls_workers_generators_and_threads(self):
        text = self.script("""
            import threading
            def größe(n):
                c.add(n)  # = 5 * 1000 + 7
                c.multiply(100 * n)  # = 100 * (5 * 1000 + 7)
            def steps():
                for n in (10, 20, 30):
                    c.add(n)  # = 60
                    yield n
            class 模型:
                def 𠀀(self, depth):
                    if depth:
                        return self.𠀀(depth - 1)
                    c.add(  # = 12345
                        12345
                    )
            def other():
                c.multiply(3_000_000)  # = 2 * 3_000_000
            for _ in range(5):
                größe(1000)
            größe(7)
            for n in steps():
                c.multiply(n * 2)  # = 120
            模型().𠀀(600)
            c.add_in_team(20_000_000)
            c.add_in_thread(3000)  # = 3000
            threads = [threading.Thread(target=other) for _ in range(2)]
            for thread in threads: thread.start()
            c.add(4_000_000)  # = 4_000_000
            for thread in threads: thread.join()  # = 0
        """)
        for options in [(), ("--call-paths",)]:
            report = self.python("model.py", options=options)
            self.expect_lines(report, text)
            # LLVM's OpenMP runtime does a few flop of its own.
            team = self.line(report, text, "add_in_team")
            self.assertIn(team["flop"] - 20_000_000, range(100))
        functions = {f["name"].split(".")[-1]: f for f in report["script_functions"]}
        self.assertEqual(functions["größe"]["flop"], 101 * 5007)
        self.assertEqual(functions["größe"]["ops"], {"add64": 5007, "mul64": 500700})
        self.assertEqual((functions["größe"]["line"], functions["𠀀"]["flop"]), (4, 12345))
        self.assertEqual(team["threads"], 2)
        self.assertNotIn("estimated_flop", team)

    def test_lines_are_those_that_python_itself_reports(self):
        """Random layouts reach each form of entry in the tables of lines."""
        generator = random.Random(16)
        body = dedent("""
            import json, sys
            seen = {}
            @ctypes.CFUNCTYPE(None, ctypes.c_long)
            def note(n):
                line = sys._getframe(1).f_lineno
                seen[line] = seen.get(line, 0) + n
            def f():
        """)
        forms = ["{0}", "x = ({0},\n{0})", "for _ in 1, 2:\n        {0}", "(lambda: {0})()",
                 "[{0} for _ in 'ab']", "x = " + " " * 200 + "{0}", "x = [\n\n0, {0}\n][\n0]",
                 "try:\n        1 // 0\n    except Exception:\n        {0}"]  # fmt: skip
        for _ in range(100):
            gap = "\n" * generator.choice([0, 0, 1, 2, 3, 40, 300, 5000])
            n = generator.randrange(2, 1000)
            call = generator.choice([f"c.add_around(note, {n})", f"c.add_around(\nnote,\n{n})"])
            body += f"{gap}    {generator.choice(forms).format(call)}\n"
        self.write("model.py", PRELUDE + body + "f()\njson.dump(seen, open('seen', 'w'))\n")
        found = lines_of(self.python("model.py"), "model.py")
        seen = json.loads((self.folder / "seen").read_text())
        self.assertGreaterEqual(len(seen), 100)
        self.assertEqual({line: found[int(line)] for line in seen}, seen)

    def test_lines_that_alternate_too_fast_to_follow(self):
        text = self.script("""
            x = 1.5
            for _ in range(150_000):
                c.add(10)  # = 150_000 * 10
                c.add(1000)  # = 150_000 * 1000
                c.multiply(3)  # = 150_000 * 3
                y = x * x * x - x  # = 150_000 * 3
        """)
        report = self.python("model.py")
        self.expect_lines(report, text, tolerance=0.1)
        self.assertFalse(report["script"]["exact"])
        self.assertGreater(self.line(report, text, "add(10)")["flop_error"], 0)
        self.assertIn("split is estimated", self.gflops("report").stdout)

    def test_after_a_rest_lines_are_exact_again(self):
        text = self.script("""
            for _ in range(5):
                for _ in range(100_000): c.multiply(1)
                time.sleep(0.3)
                c.add(100)  # = 500
                c.add(1)  # = 5
        """)
        self.expect_lines(self.python("model.py"), text)

    def test_a_line_has_the_time_of_its_system_calls(self):
        """The sampler's timer is stopped for these."""
        text = self.script("""
            import os
            source, buffer = os.open("/dev/zero", os.O_RDONLY), [bytearray(1 << 24)]
            end = time.thread_time() + 0.2
            while time.thread_time() < end:
                os.readv(source, buffer)
        """)
        self.assertGreater(self.line(self.python("model.py"), text, "readv")["seconds"], 0.1)

    def test_work_that_outlasts_its_call_is_not_called_exact(self):
        text = self.script("c.add_later(5_000_000)\nc.await_later()\n")
        report = self.python("model.py")
        self.assertFalse(report["script"]["exact"])
        self.assertGreaterEqual(self.line(report, text, "await_later")["flop_error"], 5_000_000)

    def test_command_and_module(self):
        text = self.script("c.add(1234)  # = 1234\n", "mödel.py")
        self.expect_lines(self.python("-c", text), text, "<string>")
        self.expect_lines(self.python("-m", "mödel"), text, "/mödel.py")

    def test_children(self):
        text = self.script("""
            import multiprocessing
            def work(n):
                c.add(n)  # = 1000 + 50_000
            c.multiply(77)  # = 2 * 77
            if __name__ == "__main__":
                for method, n in ("fork", 1000), ("spawn", 50_000):
                    child = multiprocessing.get_context(method).Process(target=work, args=(n,))
                    child.start()
                    child.join()
        """)
        self.expect_lines(self.python("model.py"), text)

    def test_lines_outlast_a_kill_and_can_be_turned_off(self):
        text = self.script("import os\nc.add(999)  # = 999\nos.kill(os.getpid(), 9)\n")
        self.expect_lines(self.python("model.py", status=-9), text)
        self.assertNotIn("script", self.python("-c", "1.5 * 3", options=["--no-python"]))

    def test_ranks_merge(self):
        text = self.script(
            "import os; n = 1000 << int(os.environ['PMI_RANK'])\nc.add(n)  # = 3000\n"
        )
        for rank in "01":
            self.launch("-q", "--", PYTHON, "model.py", env={"PMI_RANK": rank, "PMI_SIZE": "2"})
        self.gflops("merge", "-o", "job.json", "gflops.0.json", "gflops.1.json")
        self.expect_lines(self.result("job.json"), text)

    def test_a_library_works_for_its_caller_and_reports_lead_with_that(self):
        library = self.script("def wrap(n): c.add(n)  # = 30_000_000\n", "site-packages/lib.py")
        text = self.script("""
            import sys; sys.path.append("site-packages")
            from lib import wrap
            def fit():
                wrap(10_000_000)  # = 10_000_000
                wrap(20_000_000)  # = 20_000_000
            fit()
        """)
        report = self.python("model.py")
        self.expect_lines(report, text)
        self.assertNotIn("estimated_flop", self.line(report, text, "wrap(10"))
        self.expect_lines(self.result("--own-code", "lib"), library, "lib.py")
        self.assertNotIn("script_functions", self.result("--no-python"))

        def shown(*options):
            return self.gflops("report", *options).stdout

        self.assertRegex(shown(), r"(?s)\nfit .*\n  model.py:7 .*is\s+exact.*\nFunction ")
        self.assertRegex(shown("-f", "source"), r"(?s)20,000,000[^\n]* 7 +wrap\(20_.*\nadd \(")
        stack = "<module> (model.py:8);fit (model.py:7);wrap (lib.py:2) 20000000"
        self.assertIn(stack, shown("-f", "folded-flop", "--filter", "fit").splitlines())
        self.assertNotIn("model.py:", shown("-f", "folded-time", "--no-python"))

    @needs_module("numpy")
    def test_numpy(self):
        n = 200 if IS_SLOW else 400
        text = self.script(f"""
            import numpy as np
            a, x = np.ones(({n}, {n})), np.ones(100_000)
            for _ in range(5):
                a @ a  # = 5 * 2 * {n}**3
                np.dot(a[:100], a)  # = 5 * 2 * 100 * {n}**2
                x * x  # = 5 * 100_000
                np.linalg.norm(x)  # = 5 * 2 * 100_000
        """)
        self.expect_lines(self.python("model.py"), text, tolerance=0.02)

    @needs_module("sklearn")
    def test_scikit_learn(self):
        text = self.script("""
            import numpy as np
            from sklearn.cluster import KMeans
            from sklearn.linear_model import Ridge
            from sklearn.metrics.pairwise import linear_kernel
            from sklearn.neighbors import NearestNeighbors
            x = np.random.default_rng(1).random((2000, 1000))
            linear_kernel(x, x[:500].copy())  # = 2 * 2000 * 500 * 1000
            search = NearestNeighbors(algorithm="brute").fit(x)
            ridge = Ridge(solver="cholesky")
            search.kneighbors(x[:800])  # = 2 * 800 * 2000 * 1000
            ridge.fit(x, x[:, 0])
            linear_kernel(x[:700], x[700:])  # = 2 * 700 * 1300 * 1000
            KMeans(400, init=x[:400], n_init=1, max_iter=1).fit(x)  # = 2 * 2 * 2000 * 400 * 1000
            x.T @ x[:, :300]  # = 2 * 1000 * 2000 * 300
        """)
        report = self.python("model.py")
        self.expect_lines(report, text, tolerance=0.02)
        # How far a BLAS computes beyond the triangle of a symmetric product is its own affair.
        triangle, rest = 2000 * 1000 * 1000, 2000 * 1000 * 6 + 1000**3 / 3
        flop = self.line(report, text, "ridge.fit")["flop"]
        self.assertTrue(triangle + rest <= flop <= 1.5 * (triangle + rest), flop)

    @needs_module("pytest")
    def test_pytest(self):
        text = self.script("def test_it():\n    assert c.add(4321) != 0.5  # = 4321\n", "test_a.py")
        self.expect_lines(self.python("-m", "pytest", "test_a.py"), text, "test_a.py", 0.001)


@unittest.skipUnless(OBSTACLE, "this Python's frames can be read")
class OtherInterpreters(PythonTest):
    def test_native_report_and_one_line(self):
        self.script("c.add(1000)\n")
        report = self.python("model.py")
        self.assertNotIn("script_functions", report)
        self.assertEqual(self.function(report, "add")["flop"], 1000)
        reasons = [text for text in report["warnings"] if "Python's own lines" in text]
        self.assertEqual([OBSTACLE in text for text in reasons], [True])


if __name__ == "__main__":
    main()
