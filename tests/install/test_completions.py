"""The installed completions, each found and run by its real shell."""

import os
import shlex
import shutil
import unittest
from pathlib import Path

from described import DescribedTest

BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")
FILES = {"old.json", "new run.json", "runs"}

# An interactive bash reads a pipe through readline too. M-* puts every match into the line.
BASH_START = f"""
source {BASH_COMPLETION}
bind -x '"\\C-t": printf "%s\\n" "$READLINE_LINE" >>../answers; READLINE_LINE='
complete -W '--alpha --beta' solver
unset HISTFILE
"""

# zsh completes only on a terminal, which zpty gives it. Nothing is typed, so nothing can be early.
ZSH_START = """
fpath=($SHARE/zsh/site-functions $fpath)
autoload -U compinit && compinit -u -D
_solver() { compadd -- --alpha --beta }
compdef _solver solver
_insert_all() { _main_complete; compstate[insert]=all; compstate[list]= }
zle -C insert-all complete-word _insert_all
zle-line-init() {
  for line in "${(@f)$(<../lines)}"; do
    BUFFER=$line CURSOR=$#line
    zle insert-all
    print -r -- $BUFFER >>../answers
  done
  BUFFER=exit
  zle accept-line
}
zle -N zle-line-init
"""
ZSH_DRIVER = "zmodload zsh/zpty; zpty shell zsh -d -i; while zpty -r shell; do :; done"

FISH_DRIVER = """
complete -c solver -f -l alpha -l beta
for line in $argv
    echo (complete --do-complete=$line | string replace -r '\\t.*' '' | string escape)
end
"""


class Completions:
    def setUp(self):
        super().setUp()
        self.work = self.folder / "work"
        (self.work / "runs").mkdir(parents=True)
        (self.work / "old.json").touch()
        (self.work / "new run.json").touch()
        (self.folder / "bin").mkdir()
        for name in ["solver", "solver-for-these-tests"]:
            (self.folder / "bin" / name).touch(0o755)

    def shell(self, *argv, **options):
        share = str(self.prefix.path / "share")
        env = {name: str(self.folder) for name in ["HOME", "ZDOTDIR", "XDG_CONFIG_HOME"]} | {
            "XDG_DATA_HOME": str(self.folder),
            "XDG_DATA_DIRS": share,
            "SHARE": share,
            "PATH": f"{self.folder}/bin:{self.prefix.env['PATH']}",
            "INPUTRC": os.devnull,
            "TERM": "vt100",
        }
        return self.call("env", "-C", self.work, *argv, env=env, start_new_session=True, **options)

    def inserted(self, lines):
        """The words that took the place of each line's last one; none if it is as it was."""
        answers = (self.folder / "answers").read_text().splitlines()
        return [
            [] if answer == line else shlex.split(answer[line.rindex(" ") :])
            for line, answer in zip(lines, answers, strict=True)
        ]

    def check(self, expected):
        lines = [f"gflops {line}" for line in expected]
        for line, offers in zip(expected, self.complete(lines), strict=True):
            with self.subTest(line):
                self.assertEqual({offer.rstrip("/=") for offer in offers}, expected[line])

    def test_commands_and_their_options(self):
        commands = self.commands()
        self.check(
            {"": set(commands), "rep": {"report"}, "--v": {"--version"}, "help rep": {"report"}}
            | {f"{command} --": self.options(command) for command in commands}
            | {"report old.json --rev": {"--reverse"}, "run -q --nat": {"--native-time"}}
        )

    def test_the_values_that_the_command_takes(self):
        listed = [
            (each, "--format") for each in self.commands() if "--format" in self.options(each)
        ]
        listed += [("report", "--sort"), ("report", "--precision"), ("peak", "--only")]
        self.check(
            {f"{command} {option} ": self.choices(command, option) for command, option in listed}
            | {
                "report -f fold": {"folded-flop", "folded-time"},
                "report -rf js": {"json"},
                "report --format=js": {"--format=json"},
                "report --depth ": set(),
            }
        )

    def test_files_and_folders(self):
        self.check(
            {
                "report ": FILES,
                "report --format json ne": {"new run.json"},
                "report --source-dir ": {"runs"},
                "compare old.json ": FILES,
                "dashboard -o ol": {"old.json"},
                "run -o ": FILES,
                "run -qo ol": {"old.json"},
                "peak ol": set(),
            }
        )

    def test_the_program_to_run_and_its_own_arguments(self):
        program, its_options = {"solver-for-these-tests"}, {"--alpha", "--beta"}
        self.check(
            {
                "run solver-for": program,
                "run -- solver-for": program,
                "run --bytes -o old.json -- solver-for": program,
                "run --output=a:b solver-for": program,
                "run -- solver --": its_options,
                "run -o solver solver --": its_options,
                "run --output=a:b -- solver --alpha --b": {"--beta"},
                "run -- gflops rep": {"report"},
            }
        )


@unittest.skipUnless(BASH_COMPLETION.exists(), "needs bash-completion")
class Bash(Completions, DescribedTest):
    def complete(self, lines):
        (self.folder / "start").write_text(BASH_START)
        keys = "".join(f"{line}\x1b*\x14" for line in lines)
        self.shell("bash", "--rcfile", "../start", "-i", input=keys + "exit 0\n")
        return self.inserted(lines)


@unittest.skipUnless(shutil.which("zsh"), "needs zsh")
@unittest.skipUnless(os.access("/dev/ptmx", os.R_OK | os.W_OK), "needs a pseudo-terminal")
class Zsh(Completions, DescribedTest):
    def complete(self, lines):
        (self.folder / ".zshrc").write_text(ZSH_START)
        (self.folder / "lines").write_text("\n".join(lines))
        self.shell("zsh", "-f", "-c", ZSH_DRIVER, input="")
        return self.inserted(lines)


@unittest.skipUnless(shutil.which("fish"), "needs fish")
class Fish(Completions, DescribedTest):
    def complete(self, lines):
        answers = self.shell("fish", "-c", FISH_DRIVER, "--", *lines, input="")
        return [shlex.split(answer) for answer in answers.splitlines()]


if __name__ == "__main__":
    unittest.main()
