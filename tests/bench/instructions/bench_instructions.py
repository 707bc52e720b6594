"""What the tracer costs on aarch64 where it cannot be timed: the instructions that qemu executes,
traced over native.

Usage: bench_instructions.py COUNTER PROGRAM..."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

QEMU = shlex.split(os.environ["GFLOPS_TEST_WRAPPER"])
# As Graviton 3 has them. OpenBLAS picks its kernel by the CPU's name, so it gets Graviton 2.
CPU = "max,pauth-impdef=on,sve-default-vector-length=32"
BLAS_CPU = "neoverse-n1"
ROUNDS = 4  # as in main.c; the last counts


def main(counter, *programs):
    print(f"{'':26}{'native':>10}  traced over native{'':11}with bytes")
    for program in map(Path, programs):
        cpu, target = (BLAS_CPU, 1.05) if program.name == "openblas" else (CPU, 1.3)
        done = subprocess.run(
            [*QEMU, "-cpu", cpu, "-plugin", os.path.abspath(counter), program.absolute()],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            sys.exit(f"{program} failed: {done.stdout}{done.stderr}")
        rounds = re.findall(r"^executed (\d+)", done.stderr, re.M)
        counts = map(int, rounds[ROUNDS - 1 :: ROUNDS])
        for name in done.stdout.split():
            native, traced, with_bytes = next(counts), next(counts), next(counts)
            verdict = "met   " if traced <= target * native else "MISSED"
            print(
                f"{program.name:14}{name:12}{native:10,}  {traced / native:5.3f}  "
                f"at most {target:4.2f}  {verdict}  {with_bytes / native:10.1f}",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
