"""What Python's own lines add to a traced run, and how close their flop is to arithmetic. Runs with
them and with --no-python take turns, and the best of each counts.

Usage: bench_python.py [TURNS [PART-OF-A-TITLE]]. With no turns, there are only the errors."""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support import COMMAND

PYTHON = "/usr/bin/python3"
TARGET = 1.05

# A line that ends in '# = N' does N flop.
SCRIPTS = {
    "large products": """import numpy as np
a, x = np.ones((1000, 1000)), np.ones(1_000_000)
for _ in range(15):
    a @ a  # = 15 * 2 * 1000**3
    x * x  # = 15 * 1_000_000
""",
    "calls of 1 to 20 us": """import numpy as np
small, large = np.ones(1000), np.ones(50_000)
for _ in range(40_000):
    small * small  # = 40_000 * 1000
    large * large  # = 40_000 * 50_000
    small + small  # = 40_000 * 1000
""",
    "calls of 1 us, in two phases": """import numpy as np
small, large = np.ones(8), np.ones(800)
for _ in range(300_000):
    small * small  # = 300_000 * 8
    large * large  # = 300_000 * 800
for _ in range(300_000):
    large * large  # = 300_000 * 800
""",
    "a rare long call among short ones": """import numpy as np
small, large = np.ones(500), np.ones(500_000)
for _ in range(300):
    large * large  # = 300 * 500_000
    for _ in range(2000):
        small * small  # = 300 * 2000 * 500
""",
    "calls of 1 ms among short ones": """import numpy as np
small, large = np.ones(5000), np.ones(2_000_000)
for _ in range(200):
    small * small  # = 200 * 5000
    np.multiply(large, large, out=large)  # = 200 * 2_000_000
    for _ in range(500):
        small * small  # = 200 * 500 * 5000
""",
    "a pure Python loop": """def main():
    s = x = 0.5
    for _ in range(8_000_000):
        t = x * x * x  # = 2 * 8_000_000
        s += t * x - x  # = 3 * 8_000_000
main()
""",
    "pure Python without flop": """def main():
    seen = {}
    for i in range(5_000_000):
        seen[i & 1023] = str(i)
main()
""",
    "import numpy": "import numpy\n",
}


def seconds_of(folder, *options):
    start = time.perf_counter()
    command = [COMMAND, "run", "-q", *options, "--", PYTHON, "script.py"]
    subprocess.run(command, cwd=folder, check=True)
    return time.perf_counter() - start


def errors_of(folder, script):
    """Each marked line's error, and the one that the report states."""
    text = subprocess.check_output([COMMAND, "report", "-f", "json"], cwd=folder)
    functions = [f for f in json.loads(text)["script_functions"] if "script.py" in f["file"]]
    lines = {line["line"]: line for function in functions for line in function["lines"]}
    for number, source in enumerate(script.splitlines(), 1):
        if mark := re.search(r"# = (.+)$", source):
            line, flop = lines.get(number, {"flop": 0}), eval(mark[1])
            yield f"{line['flop'] / flop - 1:+.1%} ({line.get('flop_error', 0) / flop:.1%})"


def main(turns="5", part=""):
    print(f"{'':36}{'Traced':>8}{'Ratio':>7}  Errors of lines (as stated); the target is {TARGET}")
    for title, script in SCRIPTS.items():
        if part not in title:
            continue
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "script.py").write_text(script)
            pairs = [
                (seconds_of(folder, "--no-python"), seconds_of(folder)) for _ in range(int(turns))
            ]
            without, with_lines = map(min, zip(*pairs or [(seconds_of(folder),) * 2], strict=True))
            errors = "  ".join(errors_of(folder, script))
            print(f"{title:36}{without:6.2f} s{with_lines / without:7.3f}  {errors}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
