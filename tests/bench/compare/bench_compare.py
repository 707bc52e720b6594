"""How often gflops compare --run is right, beside neighbours that come and go.

There is a neighbour for each core, which copies memory for 20 to 500 ms and then sleeps as long.
More arguments choose trials by their numbers.
"""

import json
import multiprocessing
import os
import random
import shlex
import statistics
import subprocess
import sys
import time

BENCHMARKS, WHOLE = (shlex.quote(os.path.abspath(path)) for path in sys.argv[1:3])
COMMAND = os.environ["GFLOPS_TEST_COMMAND"]
GATE = ["--max-slowdown=5"]
KERNELS = ["sum", "gemm", "stencil"]


def neighbour(seed):
    generator = random.Random(seed)
    data = bytearray(8 << 20)
    while True:
        end = time.monotonic() + generator.uniform(0.02, 0.5)
        while time.monotonic() < end:
            bytes(data)
        time.sleep(generator.uniform(0.02, 0.5))


def compare(options, old, new):
    start = time.monotonic()
    argv = [COMMAND, "compare", "--format=json", *options, "--run", old, new]
    result = subprocess.run(argv, capture_output=True, text=True, check=False)
    if result.returncode > 1:
        sys.exit(result.stderr)
    return json.loads(result.stdout), time.monotonic() - start


def fails(comparison, _):
    return not comparison["passed"]


def all_fail(comparison, _):
    outcomes = {row["gates"]["max-slowdown"] for row in comparison["benchmarks"]}
    return outcomes <= {"beyond", "unjudged"}


def found_in_time(comparison, seconds):
    return comparison["benchmarks"][0]["verdict"] == "slower" and seconds <= 2


# A title, what is counted, the number of tries, the counts that meet the target, and the arguments.
TRIALS = [
    ("benchmarks, 10% slower: each fails", all_fail, 20, range(19, 21))
    + (GATE, f"{BENCHMARKS} 50", f"{BENCHMARKS} 55"),
    ("benchmarks, the same: any fails", fails, 20, range(2))
    + (GATE, f"{BENCHMARKS} 50", f"{BENCHMARKS} 50"),
    ("whole runs, 10% slower: fails", fails, 20, range(19, 21))
    + (GATE, f"{WHOLE} 5000", f"{WHOLE} 5500"),
    ("whole runs, the same: fails", fails, 20, range(2)) + (GATE, f"{WHOLE} 5000", f"{WHOLE} 5000"),
    *(
        (f"{kernel}, 2% slower: found within 2 s", found_in_time, 10, range(9, 11))
        + (["--time=2s"], f"{BENCHMARKS} 50 {number}", f"{BENCHMARKS} 51 {number}")
        for number, kernel in enumerate(KERNELS, 1)
    ),
]


def report(title, counts, tries, target, *arguments):
    results = [compare(*arguments) for _ in range(tries)]
    count = sum(counts(*result) for result in results)
    seconds = [seconds for _, seconds in results]
    rounds = statistics.median(comparison["rounds"] for comparison, _ in results)
    print(
        f"{title} in {count} of {tries}: {'met' if count in target else 'MISSED'}; median "
        f"{statistics.median(seconds):.2f} s and {rounds:.0f} rounds, longest {max(seconds):.2f} s",
        flush=True,
    )


if __name__ == "__main__":
    # An empty cache of peaks costs the first benchmark on a machine a tenth of a second.
    compare([], f"{BENCHMARKS} 10 1", f"{BENCHMARKS} 20 1")
    for core in os.sched_getaffinity(0):
        multiprocessing.Process(target=neighbour, args=[core], daemon=True).start()
    for number in map(int, sys.argv[3:] or range(len(TRIALS))):
        report(*TRIALS[number])
