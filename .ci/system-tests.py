#!/usr/bin/python3
"""Runs tests of a cross build in the guest of .ci/system, where they need no emulator.

    system-tests.py BUILD NAME-OR-SUITE... [-NAME...] [-- ARGUMENT...]

A test whose name has a minus before it is left out. Its own arguments come last.
meson cannot do it: its build folder names the other machine's Python and qemu-user.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

SLOWDOWN = 8
OUTCOMES = {0: "ok", 77: "skipped"}


def run(test: dict[str, Any], arguments: list[str]) -> bool:
    program, *rest = test["cmd"]
    program = sys.executable if Path(program).name == "python3" else program
    started = time.monotonic()
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(
            [program, *rest, *arguments],
            env=os.environ | test["env"] | {"GFLOPS_TEST_WRAPPER": "", "GFLOPS_TEST_SLOW": "1"},
            stdout=log,
            stderr=log,
            process_group=0,
        )
        try:
            outcome = OUTCOMES.get(process.wait(SLOWDOWN * test["timeout"]), "FAILED")
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            outcome = "FAILED"
        log.seek(0)
        lines = log.readlines()
    shown = [line for line in lines if outcome != "ok" or arguments or "skip" in line.lower()]
    print(f"{test['name']:24} {outcome:8} {time.monotonic() - started:5.0f} s")
    print("".join(f"    {line}" for line in shown), end="", flush=True)
    return outcome != "FAILED"


def main(build: str, *words: str) -> bool:
    end = [*words, "--"].index("--")
    tests = json.loads(Path(build, "meson-info/intro-tests.json").read_text())
    passed = True
    for name in (word for word in words[:end] if word[0] != "-"):
        chosen = [test for test in tests if f"gflops:{name}" in test["suite"]]
        chosen = chosen or [test for test in tests if test["name"] == name]
        if not chosen:
            print(f"no test or suite is named {name}")
            passed = False
        for test in chosen:
            if f"-{test['name']}" not in words[:end]:
                passed &= run(test, [*words[end + 1 :]])
    return passed


sys.exit(not main(*sys.argv[1:]))
