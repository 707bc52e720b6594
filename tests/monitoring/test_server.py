"""The dashboard's queries on a real Prometheus, which scrapes a real node_exporter while an MPI job
runs. The arguments: the job's program, and what the tracer needs that this build lacks."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
import unittest
import urllib.parse
import urllib.request
from pathlib import Path

import mpi_support
from metrics import SHIPPED, Metrics, needs, program, promtool
from support import COMMAND, ProgramTest

JOB, OBSTACLE = sys.argv[1:3]
PATIENCE = 60
# Of uneven_ranks.c: both ranks' first step, and then the others.
FIRST_FLOP = 2 * 3
STEP_FLOP = FIRST_FLOP + 20 * 3 * 3 * 10**6
DASHBOARD = json.loads((SHIPPED / "grafana.json").read_text())
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@needs("promtool")
class Rules(unittest.TestCase):
    def test_promtool_accepts_them(self):
        self.assertFalse(promtool("check", "rules", "--lint-fatal", SHIPPED / "rules.yml"))

    def test_percent_of_peak_weighs_processes_of_unlike_precisions_by_their_threads(self):
        """One thread at 50% of the peak for int8, and three at 10% of that for f64."""
        series = {}
        for process, threads, work, precision, rate in [
            ("a", 1, "integer_ops", "int8", 200),
            ("b", 3, "flop", "f64", 15),
        ]:
            own = f'job_id="7", host="n", process="{process}"'
            series[f"seconds_total{{{own}}}"] = "0+60x9"
            series[f"alive_until_timestamp_seconds{{{own}}}"] = "20+60x9"
            series[f"peak_threads{{{own}}}"] = f"{threads}x9"
            series[f'{work}_total{{{own}, precision="{precision}"}}'] = f"0+{60 * rate}x9"
            for name, peak in {"f64": 50, precision: 400 if process == "a" else 50}.items():
                series[f'peak_ops_per_second{{{own}, precision="{name}"}}'] = f"{threads * peak}x9"
        (panel,) = (row for row in DASHBOARD["panels"] if row["title"] == "Percent of peak by job")
        expression = (
            panel["targets"][0]["expr"].replace("$job", ".*").replace("$__rate_interval", "4m")
        )
        expected = [{"labels": '{job_id="7"}', "value": (50 + 3 * 10) / 4}]
        test = {
            "interval": "1m",
            "input_series": [{"series": f"gflops_{k}", "values": v} for k, v in series.items()],
            "promql_expr_test": [
                {"expr": f"round({expression})", "eval_time": "8m", "exp_samples": expected}
            ],
        }
        self.assertFalse(
            promtool("test", "rules", "/dev/stdin", text=json.dumps({"tests": [test]}))
        )

    def test_the_alert(self):
        self.assertFalse(promtool("test", "rules", Path(__file__).with_name("rules_test.yml")))


@needs("prometheus", "prometheus-node-exporter", "promtool")
class Server(ProgramTest):
    def start(self, *argv, **options):
        """Leaves a program running, in a process group that the test's end kills."""
        log = self.enterContext(open(self.folder / f"{Path(argv[0]).name}.log", "w"))
        options |= dict(cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        process = self.enterContext(subprocess.Popen(argv, start_new_session=True, **options))
        self.addCleanup(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
        return process

    def serve(self, name, *options):
        """Returns its address, once its log says that it is the one that listens there."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        self.start(program(name), f"--web.listen-address={address}", *options)
        log = self.folder / f"{name}.log"
        self.until(lambda: f'"Listening on" address={address}' in log.read_text())
        return address

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (outcome := condition()):
            if time.monotonic() > deadline:
                files = [*self.folder.glob("*.log"), *self.metrics.glob("*.prom")]
                self.fail("\n".join([f"at {time.time()}", *map(Path.read_text, files)]))
            time.sleep(0.05)
        return outcome

    def setUp(self):
        super().setUp()
        self.mpirun = shutil.which("mpirun.mpich")
        if not self.mpirun or not os.path.exists(JOB):
            self.skipTest("needs Debian's mpich, with its headers")
        self.metrics = self.folder / "metrics"
        self.metrics.mkdir()
        self.folder.chmod(0o777)
        self.metrics.chmod(0o1777)
        reach = ["test", "-x", JOB, "-a", "-w", self.folder]
        if subprocess.run(reach, check=False, **mpi_support.identity()).returncode != 0:
            self.skipTest("an ordinary user cannot reach the build")

        exporter = self.serve(
            "prometheus-node-exporter",
            "--collector.disable-defaults",
            "--collector.textfile",
            f"--collector.textfile.directory={self.metrics}",
            "--web.disable-exporter-metrics",
        )
        scrape = {"job_name": "node", "static_configs": [{"targets": [exporter]}]}
        # A scrape that takes longer than the interval is lost, as on a loaded machine.
        settings = {
            "global": {"scrape_interval": "500ms"},
            "rule_files": [str(SHIPPED / "rules.yml")],
            "scrape_configs": [scrape],
        }
        (self.folder / "prometheus.yml").write_text(json.dumps(settings))
        self.server = self.serve(
            "prometheus",
            "--config.file=prometheus.yml",
            "--storage.tsdb.path=data",
        )
        self.until(lambda: "ready to receive" in (self.folder / "prometheus.log").read_text())

    def query(self, expression, at=None):
        """The values, by the sorted values of their labels."""
        form = urllib.parse.urlencode({"query": expression} | ({"time": at} if at else {}))
        with DIRECT.open(f"http://{self.server}/api/v1/query", form.encode(), PATIENCE) as answer:
            rows = json.load(answer)["data"]["result"]
        return {
            tuple(value for _, value in sorted(row["metric"].items())): float(row["value"][1])
            for row in rows
        }

    def scraped(self, condition):
        """The time of a scrape at which it holds. Later queries for that time see the same."""
        return self.until(lambda: self.query(f"timestamp(up) and on () ({condition})")).popitem()[1]

    def panels(self, begin, end):
        """What each shows at the end, with the variables as Grafana sets them for all jobs."""
        window = f"{round(1000 * (end - begin)) + 1}ms"
        variables = {"__rate_interval": window, "__range": window}
        variables |= {row["name"]: row.get("allValue") for row in DASHBOARD["templating"]["list"]}
        shown = {}
        for panel in DASHBOARD["panels"]:
            (target,) = panel["targets"]
            expression = re.sub(r"\$(\w+)", lambda name: variables[name[1]], target["expr"])
            shown[panel["title"]] = self.query(expression, end)
        return shown

    def growth(self, metric, begin, end):
        return self.query(f"sum by (rank, process) ({metric} - {metric} @ {begin})", end)

    def expected(self, begin, end):
        """Each panel's figures by the final report, and the share by which they may differ."""
        whole = self.report("gflops.0.json", "gflops.1.json")
        ranks = [self.report(f"gflops.{rank}.json")["total"] for rank in "01"]
        job, host = ("77",), (os.uname().nodename,)
        figures = {"Ranks running": {job: 2}, "Ranks missing": {job: 0}}

        # All the work is in the window, but not the time before and after it.
        growth = self.growth("gflops_seconds_total", begin, end)
        seconds = [growth[key] for key in sorted(growth, key=lambda key: key[1])]
        for title, key, together in [
            ("GFlops", "gflops", 1),
            ("Percent of peak", "peak_percent", 2),
        ]:
            own = [
                row[key] * row["seconds"] / span for row, span in zip(ranks, seconds, strict=True)
            ]
            figures[f"{title} by rank"] = {(*job, str(rank)): own[rank] for rank in (0, 1)}
            figures[f"{title} by job"] = {job: sum(own) / together}
            figures[f"{title} by node"] = {host: sum(own) / together}
        figures["Flop imbalance by job"] = {job: whole["total"]["ranks"]["flop"]["imbalance"]}

        regions = {(*job, "/".join(row["path"])): row for row in whole["regions"]}
        for title, figure in [
            ("GFlops", lambda row: row["gflops"]),
            ("Percent of peak", lambda row: row["peak_percent"]),
            ("Flop imbalance", lambda row: row["ranks"]["flop"]["imbalance"]),
            ("Time imbalance", lambda row: row["ranks"]["seconds"]["imbalance"]),
        ]:
            figures[f"{title} by region"] = {key: figure(row) for key, row in regions.items()}
        figures["Caveats"] = {
            (*job, "~", "time-traced", key[1]): 1
            for key, row in regions.items()
            if "time-traced" in row["caveats"]
        }

        # The ranks do not write at the same moments, and the queries take their work to be steady.
        spans = self.growth("gflops_updated_timestamp_seconds", begin, end).values()
        return figures, 0.02 + max(spans) / min(spans) - 1

    def check(self, *command, **variables):
        places = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(self.folder))
        variables |= {"GFLOPS_PEAK": "f64=50,f32=100", "SLURM_JOB_ID": "77"}
        job = self.start(
            *[self.mpirun, "-launcher", "fork", "-iface", "lo", "-n", "2", *command, JOB],
            env=mpi_support.ENVIRONMENT | places | variables | {"GFLOPS_SNAPSHOT": "200ms"},
            umask=0o077,
            **mpi_support.identity(),
        )
        steps = 'sum(gflops_region_inclusive_flop_total{region="step"})'
        begin = self.scraped(f"{steps} == {FIRST_FLOP} and count(gflops_seconds_total) == 2")
        (self.folder / "go").touch()
        self.scraped(f"{steps} == {STEP_FLOP} and sum(gflops_flop_total) >= {STEP_FLOP}")
        end = self.scraped(f"min(gflops_updated_timestamp_seconds) > {max(time.time(), begin + 2)}")
        (self.folder / "stop").touch()
        self.assertEqual(job.wait(PATIENCE), 0)

        figures, tolerance = self.expected(begin, end)
        total = self.report("gflops.0.json", "gflops.1.json")["total"]
        # MPI computes a little itself, outside the window. Rank 0's f64 is a ninth of the steps.
        of_mpi = 9 * (total["flop"] / STEP_FLOP - 1)
        shown = self.panels(begin, end)
        # The total's time is called traced only while much of it is the tracer's.
        shown["Caveats"].pop(("77", "~", "time-traced"), None)
        self.assertEqual(set(shown), set(figures))
        for title, rows in figures.items():
            with self.subTest(title):
                self.assertEqual(set(shown[title]), set(rows))
                share = of_mpi + (tolerance if re.search("region|imbalance", title) else 0.001)
                for key, figure in rows.items():
                    self.assertAlmostEqual(shown[title][key], figure, delta=share * figure, msg=key)

        alive = "gflops_alive_until_timestamp_seconds"
        later = self.scraped(f"max({alive} - timestamp({alive})) < 0")
        self.assertEqual(self.query("sum(gflops_flop_total)", later), {(): total["flop"]})
        still = {title for title, rows in self.panels(begin, later).items() if rows}
        self.assertLessEqual(still, {"Caveats"})

        # Not from before this job, when a scrape may have met a file that was being removed.
        errors = f"max_over_time(node_textfile_scrape_error[{round(1000 * (later - begin))}ms])"
        self.assertEqual(list(self.query(errors, later).values()), [0])
        self.assertFalse(self.query('{exported_job!=""} or {exported_instance!=""}'))
        scraped = self.query('count({__name__=~"gflops_.*"})', later)
        self.assertEqual(scraped, {(): len(Metrics.of_folder(self.metrics).samples)})
        for path in self.metrics.iterdir():
            self.assertFalse(promtool("check", "metrics", text=path.read_text()))
        for path in [*self.metrics.iterdir(), self.folder / "go", self.folder / "stop"]:
            path.unlink()
        self.scraped(f"absent({alive})")

    def test_two_jobs(self):
        """They share the server, which takes five seconds to find its target."""
        # No subtest: if it fails its job lives on, and the next would only wait in vain.
        self.check(GFLOPS_PROMETHEUS="metrics", GFLOPS_OUT="gflops.json")
        with self.subTest("gflops run"):
            if OBSTACLE:
                self.skipTest(f"the tracer is not used here: {OBSTACLE}")
            self.check(COMMAND, "run", "-q", "--prometheus", "metrics", "--")


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
