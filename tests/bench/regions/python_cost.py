"""The time of an empty Python region, outermost and nested: with PyTorch loaded, if it is there.

Run it with a Python that has the package.
"""

import importlib.util
import statistics
import time

import gflops

ROUNDS, REGIONS = 30, 200


def microseconds(made=None):
    """In the median round."""
    rounds = []
    for _ in range(ROUNDS):
        start = time.perf_counter_ns()
        for _ in range(REGIONS):
            with made or gflops.region("empty"):
                pass
        rounds.append(time.perf_counter_ns() - start)
    return statistics.median(rounds) / REGIONS / 1000


def report(setting):
    outermost = microseconds()
    with gflops.region("outer"):
        nested, reused = microseconds(), microseconds(gflops.region("empty"))
    print(f"{setting:34}{outermost:10.1f}{nested:10.1f}{reused:10.1f}")


print(f"{'Microseconds':34}{'outermost':>10}{'nested':>10}{'made once':>10}")
print(f"{'Target':34}{50:10}{5:10}")
report("Python alone")
if importlib.util.find_spec("torch"):
    import torch

    report("torch imported")
    model = torch.nn.TransformerEncoderLayer(256, 4, 512)
    with gflops.region("step"):
        model(torch.ones(64, 4, 256)).sum().backward()
    time.sleep(0.5)  # until OpenMP's workers have stopped spinning
    report(f"After a step on {torch.get_num_threads()} threads")
