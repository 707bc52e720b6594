"""Counts, times and tabulates numpy's work.

PYTHONPATH=$(pkg-config --variable=pythondir gflops) python3 matmul.py
"""

import gflops
import numpy as np

n = 300
a = np.random.default_rng(1).random((n, n))

counts = gflops.count_ops(np.matmul, a, a)
print(f"matmul: {counts.flop} flop, about 2n^3 = {2 * n**3}")
print(counts)

gflops.bench(np.matmul, a, a)

with gflops.region("least squares"):
    with gflops.region("normal equations"):
        left, right = a.T @ a, a.T @ np.ones(n)
    with gflops.region("solve"):
        x = np.linalg.solve(left, right)

# pandas.DataFrame(gflops.records()) takes these as they are.
for record in gflops.records():
    if record["kind"] == "region":
        print(f"{record['path']}: {record['flop']} flop")
