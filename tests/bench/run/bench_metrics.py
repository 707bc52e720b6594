"""Keeping a file of metrics current may cost under 1% of one core. That is far below the noise in a
program's own time, so each is loaded and then waits, and the writers' processor time is read.

Usage: bench_metrics.py MANY-REGIONS
TORCH_PYTHON names a Python that has PyTorch, if the system's does not."""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import mpi_support
from monitoring.metrics import Metrics
from support import COMMAND

TARGET_PERCENT = 1
WINDOW_SECONDS = 20
TORCH_PYTHON = os.environ.get("TORCH_PYTHON", "/usr/bin/python3")
TORCH = """import sys, torch
torch.nn.Conv2d(64, 64, 3)(torch.randn(8, 64, 56, 56))
open("ready", "w")
sys.stdin.read()"""
LAMMPS = """lattice fcc 0.8442
region box block 0 10 0 10 0 10
create_box 1 box
create_atoms 1 box
mass 1 1.0
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
fix 1 all nve
run 20
print ready file ready
"""


class Waiting:
    """A program in a folder of its own, once it is loaded."""

    def __init__(self, stack, argv, script="", **variables):
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.folder.chmod(0o777)
        self.updates = {}
        places = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(self.folder))
        self.process = subprocess.Popen(
            argv,
            cwd=self.folder,
            env=mpi_support.ENVIRONMENT | places | {"GFLOPS_QUIET": "1"} | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            **mpi_support.identity() if script else {},
        )
        stack.enter_context(self.process)
        os.write(self.process.stdin.fileno(), script.encode())
        while not (self.folder / "ready").exists():
            assert self.process.poll() is None, argv
            time.sleep(0.05)

    def seconds(self, thread):
        """The processor time of the thread with this name."""
        tasks = Path(f"/proc/{self.process.pid}/task").iterdir()
        (task,) = (task for task in tasks if (task / "comm").read_text() == thread + "\n")
        return int((task / "schedstat").read_text().split()[0]) / 1e9

    def note_update(self):
        """Keeps the readings of the library's thread by the update that they follow."""
        self.found = Metrics.of_folder(self.folder)
        if updated := self.found.sum("updated_timestamp_seconds"):
            self.updates.setdefault(updated, []).append(self.seconds("gflops-snapshot"))


def whole_programs():
    if shutil.which("lmp"):
        yield "LAMMPS", ["lmp", "-log", "none"], LAMMPS
    probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))"
    if subprocess.run([TORCH_PYTHON, "-c", probe], check=False).returncode == 0:
        yield "PyTorch", [TORCH_PYTHON, "-c", TORCH], ""


def main(many_regions):
    shares = []
    with contextlib.ExitStack() as stack:
        pairs = {
            name: [
                Waiting(stack, [COMMAND, "run", "-q", *options, "--", *argv], script)
                for options in ([], ["--prometheus", "."])
            ]
            for name, argv, script in whole_programs()
        }
        libraries = [
            Waiting(stack, [many_regions, str(count)], GFLOPS_PROMETHEUS=".")
            for count in (100, 1_000, 10_000, 100_000)
        ]
        before = {name: [job.seconds("gflops") for job in pair] for name, pair in pairs.items()}
        for _ in range(2 * WINDOW_SECONDS):
            time.sleep(0.5)
            for job in libraries:
                job.note_update()
        for name, pair in pairs.items():
            plain, writing = (
                100 * (job.seconds("gflops") - start) / WINDOW_SECONDS
                for job, start in zip(pair, before[name], strict=True)
            )
            shares.append(writing - plain)
            print(f"gflops run on {name}: {plain:.2f}% of a core; with metrics {writing:.2f}%")
        for job in libraries:
            *_, earlier, last = [0, *map(statistics.median, job.updates.values())]
            lease = job.found.sum("alive_until_timestamp_seconds") - max(job.updates)
            # Two intervals and ten seconds, rounded up.
            interval = (lease - 10.5) / 2
            shares.append(100 * (last - earlier) / interval)
            seen = 100 + job.found.sum("omitted_regions")
            print(f"{seen:,.0f} regions: every {interval:.0f} s, {shares[-1]:.2f}% of a core")
    print(f"target: under {TARGET_PERCENT}%")
    return max(shares) >= TARGET_PERCENT


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
