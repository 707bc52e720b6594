"""Reading Prometheus's text format strictly, and finding Prometheus's own programs."""

import re
import shutil
import subprocess
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
SHIPPED = SOURCE / "tools/monitoring"

LABEL = re.compile(r'(\w+)="((?:[^"\\\n]|\\["\\n])*)"')
SAMPLE = re.compile(rf"(\w+)\{{((?:{LABEL.pattern},?)+)\}} (?P<value>[-+.e\d]+)")


def program(name):
    """The one that tools/setup.sh has unpacked, or else an installed one."""
    return shutil.which(name, path=SOURCE / "subprojects/prometheus") or shutil.which(name)


def needs(*names):
    missing = [name for name in names if not program(name)]
    return unittest.skipIf(missing, f"needs {' and '.join(missing)}: run tools/setup.sh bench")


def promtool(*argv, text=""):
    """What it has against its input, or nothing."""
    result = subprocess.run(
        [program("promtool"), *argv], input=text, capture_output=True, text=True, check=False
    )
    return result.returncode and result.stdout + result.stderr


class Metrics:
    """The samples of some files. No series may be there twice, in one file or in two."""

    def __init__(self, *texts):
        self.samples = {}
        for text in texts:
            declared = []
            for line in text.removesuffix("\n").split("\n"):
                if line.startswith("# TYPE "):
                    declared.append(line.split()[2])
                elif not line.startswith("# HELP "):
                    sample = SAMPLE.fullmatch(line)
                    assert sample and sample[1] == declared[-1], line
                    labels = {k: re.sub(r"\\(.)", r"\1", v) for k, v in LABEL.findall(sample[2])}
                    series = (sample[1].removeprefix("gflops_"), frozenset(labels.items()))
                    assert series not in self.samples, line
                    self.samples[series] = float(sample["value"])
            assert len(set(declared)) == len(declared) and text.endswith("\n")

    @classmethod
    def of_folder(cls, folder):
        return cls(*(path.read_text() for path in folder.glob("*.prom")))

    def by(self, label, name, **wanted):
        """A metric's sums by a label, over the series that have the wanted ones."""
        sums = {}
        for (metric, labels), value in self.samples.items():
            if metric == name and labels >= set(wanted.items()):
                key = dict(labels).get(label)
                sums[key] = sums.get(key, 0) + value
        return sums

    def sum(self, name, **wanted):
        """None without any such series."""
        return self.by(None, name, **wanted).get(None)
