#!/usr/bin/python3
"""Runs tests of a cross build in the guest of .ci/system, where they need no emulator.

    system-tests.py BUILD [-]SUITE[/TEST]... [-- ARGUMENT...]

A minus leaves that out. The arguments are the tests' own.
meson cannot run them: its build folder names the other machine's Python and qemu-user.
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


def names_of(test: dict[str, Any]) -> set[str]:
    suites = {suite.removeprefix("gflops:") for suite in test["suite"]}
    return suites | {f"{suite}/{test['name']}" for suite in suites}


def main(build: str, *words: str) -> bool:
    end = [*words, "--"].index("--")
    tests = json.loads(Path(build, "meson-info/intro-tests.json").read_text())
    chosen = {word for word in words[:end] if not word.startswith("-")}
    left_out = {word[1:] for word in words[:end] if word.startswith("-")}
    if unknown := (chosen | left_out).difference(*map(names_of, tests)):
        sys.exit(f"no suite or test is named {', '.join(unknown)}")
    passed, programs = True, set()
    for test in tests:
        # qemu-user runs a program once for each of several CPUs.
        is_repeat = "QEMU_CPU" in test["env"] and test["cmd"][0] in programs
        if names_of(test) & chosen and not names_of(test) & left_out and not is_repeat:
            programs.add(test["cmd"][0])
            passed &= run(test, [*words[end + 1 :]])
    return passed


sys.exit(not main(*sys.argv[1:]))
