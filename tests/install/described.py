"""What the installed command says of itself, which its man pages and completions must match."""

import re

from installed import InstalledTest


class DescribedTest(InstalledTest):
    def commands(self):
        names = re.findall(r"^  (\w+)  ", self.gflops("--help").stdout, re.MULTILINE)
        self.assertIn("report", names)
        return names

    def help(self, command):
        return self.gflops(command, "--help").stdout

    def options(self, command):
        return set(re.findall(r"^  (?:-\w, |    )(--[\w-]+)", self.help(command), re.MULTILINE))

    def choices(self, command, option):
        """The values that the command lists when it refuses another."""
        refusal = self.gflops(command, option, "?", status=2).stderr
        return set(re.split(", | or ", re.search(r" takes (.*), not ", refusal)[1]))
