"""gflops compare --run. Where times matter, the commands hand in profiles that were made here."""

import itertools
import json
import os
import shlex
import signal
import statistics
import subprocess
import sys
import time
import unittest
from pathlib import Path

from commands.profiles import ReportTest, benchmark, entry, profile
from support import COMMAND

TURNS = shlex.quote(sys.argv.pop(1))
TRACES = sys.argv.pop(1) == "true"
ONE_ROUND = "--time=1us"
TIME = "max-slowdown"
ORPHAN = """import os, time
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
done, child = os.pipe()
is_parent = os.fork()
end = time.process_time() + 0.25
while time.process_time() < end:
    pass
if is_parent:
    os.close(child)
    os.read(done, 1)
"""


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")")[-1].split()[0] != "Z"
    except OSError:
        return False


def wait_until(condition):
    end = time.monotonic() + 60
    while not condition() and time.monotonic() < end:
        time.sleep(0.01)
    return condition()


class RunTest(ReportTest):
    def setUp(self):
        super().setUp()
        self.scratch = self.folder / "t"
        self.scratch.mkdir()
        self.env = {"TMPDIR": str(self.scratch), "GFLOPS_PEAK": "f64=50", "GFLOPS_TRACER": "none"}

    def run_both(self, old, new, *options, status=0):
        result = self.gflops("compare", *options, "--run", old, new, status=status, env=self.env)
        self.assertEqual(list(self.scratch.iterdir()), [])
        return result

    def compare(self, *argv, status=0):
        return json.loads(self.run_both(*argv, "--format=json", status=status).stdout)

    def replay(self, times):
        """A command whose nth run has a benchmark with the nth time."""
        self.files += 1
        name = f"replay{self.files}"
        for index, seconds in enumerate(times):
            run = profile(entry(), benchmarks=[benchmark("a", seconds, {"add64": 5})])
            self.write(run, f"{name}.{index}")
        (self.folder / name).write_text("0")
        copy = f'cp {name}.$n "${{GFLOPS_OUT%\\%p.json}}1.json"'
        return f"read n <{name}; echo $((n + 1)) >{name}; {copy}"

    def sides(self, percents):
        """The machine gets slower from round to round."""
        old = [1e-6 * (1 + index) for index in range(len(percents))]
        new = [seconds * (1 + p / 100) for seconds, p in zip(old, percents, strict=True)]
        return self.replay(old), self.replay(new)


class Verdicts(RunTest):
    def test_it_stops_when_the_interval_decides(self):
        percents = [8, 12, 10, 9, 30, 11, 7]
        result = self.compare(*self.sides(percents), f"--{TIME}=5", status=1)
        (row,) = result["benchmarks"]
        self.assertEqual((result["rounds"], row["test"], row["verdict"]), (7, "pairs", "slower"))
        self.assertEqual(row["gates"], {TIME: "beyond"})
        for key, expected in ("", statistics.median(percents)), ("_low", 7), ("_high", 30):
            self.assertAlmostEqual(row[f"time_change{key}_percent"], expected)
        self.assertAlmostEqual(row["old"]["seconds"], 4e-6)
        self.assertIn("did not alternate", "".join(result["notes"]))

    def test_a_burst_costs_more_rounds(self):
        result = self.compare(*self.sides([1, 80, *[2] * 10]), f"--{TIME}=5")
        self.assertEqual(result["rounds"], 12)
        self.assertEqual(result["benchmarks"][0]["gates"], {TIME: "within"})

    def test_without_a_gate_it_looks_for_any_change(self):
        for percent, verdict in (2, "slower"), (-2, "faster"), (0.5, "within-noise"):
            result = self.compare(*self.sides([percent] * 7))
            self.assertEqual(result["benchmarks"][0]["verdict"], verdict)

    def test_text_and_markdown_have_the_interval(self):
        for format in "text", "markdown":
            sides = self.sides([8, 12, 10, 9, 30, 11, 7])
            text = self.run_both(*sides, f"--format={format}").stdout.replace("\\", "")
            self.assertRegex(text, r"\+10\.0%[ |]+\+7\.0% to \+30\.0%[ |*]+slower")

    def test_out_of_time_it_fails_over_the_limit(self):
        options = ONE_ROUND, f"--{TIME}=5"
        text = self.run_both(*self.sides([20]), *options, status=1).stdout
        self.assertRegex(text, r"(?s)a: \+20.0%, not judged.*give a longer --time")
        self.run_both(*self.sides([20]), *options, "--allow-unjudged")
        self.assertIn("with 1 in doubt", self.run_both(*self.sides([2]), *options).stderr)


class Benchmarks(RunTest):
    def turns(self):
        """The side and the benchmark of each turn."""
        log = (self.folder / "log").read_text()
        (self.folder / "log").unlink()
        return [mark for mark, _ in itertools.groupby(zip(log[::2], log[1::2], strict=True))]

    def test_batches_alternate_under_any_launcher(self):
        for name, launcher in ("x", ""), ("suite", ""), ("x", "cd . && timeout 60 env"):
            sides = (f"{launcher} {TURNS} {side} {name}" for side in "on")
            result = self.compare(*sides, ONE_ROUND, "--max-flop-increase=0")
            self.assertEqual(result["benchmarks"][0]["new"]["flop"], 10)
            self.assertNotIn("did not alternate", "".join(result["notes"]))
            self.assertGreater(len(self.turns()), 2)

    def test_the_lists_of_benchmarks_may_differ(self):
        result = self.compare(f"{TURNS} o y x x", f"{TURNS} n x z x", f"--{TIME}=1000000")
        verdicts = [row["verdict"] for row in result["benchmarks"]]
        self.assertEqual(verdicts[1::2], ["added", "removed"])
        self.assertEqual([row["test"] for row in result["benchmarks"][::2]], ["pairs"] * 2)
        # In the last round, the new side's first benchmark waited for the old side's.
        turns = self.turns()
        last = len(turns) - turns[::-1].index(("o", "y"))
        self.assertEqual(set(turns[last : last + 2]), {("o", "x"), ("n", "x")})
        self.compare(f"{TURNS} o x y", f"{TURNS} n y x", f"--{TIME}=1000000")

    def test_if_one_side_takes_no_turns_neither_does(self):
        result = self.compare(f"GFLOPS_TURNS= {TURNS} o x", f"{TURNS} n x", ONE_ROUND)
        self.assertIn("did not alternate", "".join(result["notes"]))
        self.assertLessEqual(len(self.turns()), 5)

    def test_a_benchmark_runs_on_where_nobody_listens(self):
        env = self.env | {"GFLOPS_TURNS": "/nowhere"}
        self.assertIn("GFlops", self.run_program(*shlex.split(TURNS), "o", "x", env=env).stdout)

    def test_a_profile_that_goes_elsewhere_is_missed(self):
        result = self.run_both(f"{TURNS} o x", f"GFLOPS_OUT=own.json {TURNS} n x", status=2)
        self.assertIn("new command ran benchmarks, but left no profile", result.stderr)


class WholeRuns(RunTest):
    def test_each_side_is_first_once_in_two_rounds(self):
        result = self.compare("printf o >>log", "printf n >>log", f"--{TIME}=1000000")
        self.assertEqual((result["rounds"], result["total"]["gates"]), (7, {TIME: "within"}))
        log = (self.folder / "log").read_text()
        self.assertLessEqual({log[at : at + 4] for at in (0, 4, 8)}, {"onno", "noon"})

    def test_time_asleep_counts(self):
        total = self.compare("sleep 0", "sleep 0.2", ONE_ROUND)["total"]
        self.assertGreaterEqual(total["new"]["seconds"], 0.2)

    @unittest.skipUnless(Path("/proc/self/schedstat").exists(), "needs the time spent waiting")
    def test_waiting_for_a_core_counts_if_an_orphan_took_it(self):
        """The two share one core, so the wall time is at least the sum of their own."""
        (self.folder / "both.py").write_text(ORPHAN)
        command = f"{shlex.quote(sys.executable)} both.py"
        self.assertGreaterEqual(
            self.compare("true", command, ONE_ROUND)["total"]["new"]["seconds"], 0.5
        )

    def test_the_rounds_publish_no_metrics_and_measure_no_bandwidth(self):
        self.env |= {"GFLOPS_PROMETHEUS": str(self.scratch), "XDG_CACHE_HOME": str(self.folder)}
        self.run_both(
            "true", f'{TURNS} n bytes; cp "$(dirname "$GFLOPS_OUT")"/new-*.json kept', ONE_ROUND
        )
        kept = json.loads((self.folder / "kept").read_text())
        self.assertFalse(kept["machine"].get("bandwidths"))

    def test_a_long_or_odd_temporary_folder_is_passed_over(self):
        for name in "x" * 90, "[a]":
            self.scratch = self.folder / name
            self.scratch.mkdir()
            self.env["TMPDIR"] = str(self.scratch)
            self.assertEqual(self.compare(f"{TURNS} o x", f"{TURNS} n x", ONE_ROUND)["in_both"], 1)

    @unittest.skipUnless(TRACES, "needs the tracer")
    def test_the_flop_gate_counts_a_program_without_macros(self):
        self.env.pop("GFLOPS_TRACER")
        sides = f"{TURNS} o flop", f"{TURNS} n flop flop"
        result = self.compare(*sides, ONE_ROUND, "--max-flop-increase=50", status=1)
        self.assertEqual(result["total"]["flop_change"], 100000)
        self.assertEqual(result["total"]["gates"], {"max-flop-increase": "beyond"})
        self.assertNotIn("time-traced", result["total"]["new"]["caveats"])


class Failures(RunTest):
    def test_a_command_that_fails_is_reported_with_its_status(self):
        for old, new, message in [
            ("true", "seq 300000; echo last >&2; exit 3", r"(?s)new .* status 3.*300000.*last"),
            ("kill -SEGV $$", "true", "old command was ended by signal 11"),
            ("true", "exit 4", "new command exited with status 4"),
            ("./missing", "true", "(?s)status 127.*missing"),
            ("true", "test ! -e once && touch once", "new command exited with status 1"),
            (f"{TURNS} o x", f"exec {TURNS} n die", "new command was ended by signal 9"),
        ]:
            result = self.run_both(old, new, status=2)
            self.assertRegex(result.stderr, message)
            self.assertLess(len(result.stderr), 1000)
            self.assertEqual(result.stdout, "")

    def test_bad_usage(self):
        for argv, cause in [
            (["--run", "true"], "in quotes"),
            (["--run", "true", " "], "empty"),
            (["--run", "--time=0", "true", "true"], "takes a duration"),
            (["--time=1", "a.json", "b.json"], "needs --run"),
            (["--run", "-o", "missing/out", "touch ran", "touch ran"], "cannot write"),
        ]:
            self.assertIn(cause, self.gflops("compare", *argv, status=2).stderr)
        self.assertFalse((self.folder / "ran").exists())

    def pids(self):
        return (self.folder / "pids").read_text().split()

    def test_no_process_is_left_behind(self):
        stray = "sleep 100 & echo $! >>pids; setsid sleep 100 & echo $! >>pids"
        self.run_both(stray, "true", ONE_ROUND)
        self.assertEqual([is_alive(pid) for pid in self.pids()], [False] * 2)

    def test_a_signal_ends_both_sides(self):
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGKILL:
            (self.folder / "pids").write_text("")
            sides = (f"echo $$ >>pids; exec {TURNS} {side} hang" for side in "on")
            with subprocess.Popen(
                [COMMAND, "compare", "--run", *sides],
                cwd=self.folder,
                env=os.environ | self.env,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process:
                started = wait_until(lambda: len(self.pids()) == 2)
                process.send_signal(number)
            self.assertEqual((started, process.returncode), (True, -number))
            self.assertTrue(wait_until(lambda: not any(map(is_alive, self.pids()))))
            if number != signal.SIGKILL:
                self.assertEqual(list(self.scratch.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
