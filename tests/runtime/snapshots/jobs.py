"""What the tests of snapshots share. Their arguments: the folder of the programs, the build's
sanitizers, and what the tracer needs that this build lacks."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

from support import WRAPPER, ProgramTest

BUILT = Path(sys.argv[1]).resolve()
SANITIZERS, OBSTACLE = sys.argv[2:4]
JOB = str(BUILT / "job")
PATIENCE = 120

needs_tracer = unittest.skipIf(OBSTACLE, f"the tracer is not used here: {OBSTACLE}")
needs_real_kernel = unittest.skipIf(WRAPPER, "the emulator has threads of its own, and no exec")
needs_traced_run = needs_real_kernel if WRAPPER else needs_tracer
needs_no_sanitizer = unittest.skipIf(SANITIZERS != "none", "a sanitizer has locks and threads")


def regions(profile):
    return {region["name"]: region for region in profile["regions"]}


def ops(entry, source="macros"):
    return entry["sources"].get(source, {}).get("ops", {})


class JobTest(ProgramTest):
    def start(self, *argv, env=None, **options):
        """Leaves a program running, in a process group that the test's end kills."""
        settings = {k: v for k, v in os.environ.items() if not k.startswith("GFLOPS_")}
        settings |= {"GFLOPS_PEAK": "f64=50", "TMPDIR": str(self.folder)} | (env or {})
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(
            [*WRAPPER, *argv],
            cwd=self.folder,
            env={k: v for k, v in settings.items() if v is not None},
            encoding="utf-8",
            start_new_session=True,
            **pipes | options,
        )
        self.enterContext(process)
        self.addCleanup(self.kill, process)
        return process

    def kill(self, process):
        if process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            # The pipes end with the last of the group, and only then is the folder left alone.
            process.communicate(timeout=PATIENCE)

    def finish(self, process, steps="", status=0):
        """Lets it take so many steps of "wait". Returns what it has printed."""
        printed, errors = process.communicate(steps, timeout=PATIENCE)
        self.assertEqual(process.returncode, status, errors)
        return printed, errors

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (outcome := condition()):
            self.assertLess(time.monotonic(), deadline, "it never came to pass")
            time.sleep(0.005)
        return outcome

    def stored(self, name="gflops.json"):
        """A file that is there must be whole, at any moment."""
        path = self.folder / name
        return json.loads(path.read_text()) if path.exists() else None

    def snapshot(self, condition=lambda profile: True, name="gflops.json"):
        def look():
            profile = self.stored(name)
            return profile if profile and "snapshot" in profile and condition(profile) else None

        return self.until(look)

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def assert_final(self, name="gflops.json"):
        profile = self.stored(name)
        self.assertNotIn("snapshot", profile)
        self.assertNotIn("incomplete", profile["total"])
        return profile


def main():
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]])
