"""Runs a command under gflops run, and fails as it does. Usage: torture_sampled.py COMMAND..."""

import subprocess
import sys
import tempfile

from support import COMMAND, WRAPPER

if WRAPPER:
    print("skipped: an emulated program cannot run another")
    sys.exit(77)
with tempfile.TemporaryDirectory() as folder:
    run = [COMMAND, "run", "-q", "-o", f"{folder}/torture.json", *sys.argv[1:]]
    sys.exit(subprocess.run(run, check=False).returncode)
