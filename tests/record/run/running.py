"""What the tests of gflops run share. Their arguments: the folder of the programs, the build's
sanitizers, and what the tracer needs that this build lacks."""

import os
import platform
import struct
import subprocess
import sys
import unittest
from pathlib import Path

from support import COMMAND, WRAPPER, ProgramTest

BUILT = Path(sys.argv[1]).resolve()
SANITIZERS, OBSTACLE = sys.argv[2:4]
WORKER, OBSERVER, REGIONS = (str(BUILT / name) for name in ("worker", "observer", "regions"))
PEAKS = {"GFLOPS_PEAK": "f64=50,f32=100,f80=5"}
PATIENCE = 120

IS_X86 = platform.machine() == "x86_64"
# Under qemu-system, where long work is made shorter.
IS_SLOW = "GFLOPS_TEST_SLOW" in os.environ

needs_exec = unittest.skipIf(WRAPPER, "an emulated program cannot run another")
needs_tracer = unittest.skipIf(OBSTACLE, f"the tracer is not used here: {OBSTACLE}")
needs_tracer = needs_exec if WRAPPER else needs_tracer


def needs_x86(reason):
    return unittest.skipUnless(IS_X86, reason)


def system_allows(probe):
    return not WRAPPER and subprocess.run([OBSERVER, probe], check=False).returncode == 0


needs_ptrace = unittest.skipUnless(system_allows("probe-ptrace"), "ptrace is refused")
needs_perf_events = unittest.skipUnless(
    system_allows("probe-perf-events"), "perf_event_open is refused"
)


def environment():
    return {k: v for k, v in os.environ.items() if not k.startswith("GFLOPS_")} | PEAKS


def program_32_bit():
    """The smallest i386 program, which exits with status 3."""
    base, header_size, segment_size = 0x8048000, 52, 32
    code = bytes.fromhex("b8 01000000  bb 03000000  cd 80")
    start = header_size + segment_size
    header = b"\x7fELF\1\1\1".ljust(16, b"\0") + struct.pack(
        "<HHIIIIIHHHHHH", 2, 3, 1, base + start, header_size, 0, 0, header_size, segment_size, 1,
        0, 0, 0,
    )  # fmt: skip
    size = start + len(code)
    return header + struct.pack("<8I", 1, 0, base, base, size, size, 5, 4096) + code


class RunTest(ProgramTest):
    # For every run of a class.
    options = ()

    def write(self, name, content, mode=0o755):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        path.chmod(mode)
        return str(path)

    def launch(self, *argv, env=None, **options):
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        return self.gflops("run", *self.options, *argv, env=PEAKS | (env or {}), **options)

    def result(self, *files):
        return self.report(*files, env=PEAKS)

    def profile(self, *argv, **options):
        self.launch(*argv, **options)
        return self.result()

    def start(self, *argv, **options):
        """Leaves gflops running, with pipes to the program."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(
            [COMMAND, "run", *self.options, *argv],
            cwd=self.folder,
            env=environment() | {"TMPDIR": str(self.folder)},
            encoding="utf-8",
            **pipes | options,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def function(self, report, name):
        found = [function for function in report["functions"] if function["name"] == name]
        self.assertEqual(len(found), 1, [function["name"] for function in report["functions"]])
        return found[0]

    def expect_warning(self, report, *words):
        found = [text for text in report["warnings"] if all(word in text for word in words)]
        self.assertTrue(found, report["warnings"])


def main():
    unittest.main(argv=[sys.argv[0], *sys.argv[4:]])
