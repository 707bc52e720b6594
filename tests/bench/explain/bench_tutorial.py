"""The steps of docs/tutorial.md: the limit that each is given, and its percent of peak.

Usage: bench_tutorial.py STEP..."""

import json
import sys
import tempfile

from bench_explain import output_of
from support import COMMAND

ADVISED = ["latency", "scalar", "width", "memory", "memory", "none"]
TARGET_PERCENT = 50


def main(*steps):
    with tempfile.TemporaryDirectory() as folder:
        for number, (step, advised) in enumerate(zip(steps, ADVISED, strict=True), 1):
            output_of([step], GFLOPS_OUT=f"{folder}/step.json")
            report = output_of([COMMAND, "report", "-f", "json", f"{folder}/step.json"])
            (row,) = json.loads(report)["benchmarks"]
            level = row["explanation"]["memory_level"] if row["limit"] == "memory" else ""
            found = f"{row['peak_percent']:5.1f}% of peak, limit {row['limit']} {level}"
            print(f"Step {number}: {found:<40} (the tutorial has {advised})")
    print(f"The last step: {row['peak_percent']:.0f}% (target: over {TARGET_PERCENT}%)")


if __name__ == "__main__":
    main(*sys.argv[1:])
