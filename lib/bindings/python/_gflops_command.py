"""The gflops command that pip installs, which replaces itself with the program in the package.

It is outside the package, since importing that would start a profile of this process.
"""

import os
import signal
import sys


def main() -> None:
    # The profiled program must not inherit what Python does at start-up: it ignores these two
    # signals, and may set LC_CTYPE.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        with open("/proc/self/environ", "rb") as given:
            pairs = (item.partition(b"=") for item in given.read().split(b"\0"))
        environment = {name: value for name, _, value in pairs if name}
    except OSError:
        environment = dict(os.environb)
    command = os.path.join(os.path.dirname(__file__), "gflops/native/bin/gflops")
    os.execve(command, sys.argv, environment)
