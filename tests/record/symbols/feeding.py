"""Builds small libraries, finds their instructions with binutils, and has feed.c name them."""

import json
import os
import platform
import re
import shutil
import subprocess
import unittest
from collections import namedtuple
from pathlib import Path

from support import WRAPPER, ProgramTest

FEED = os.environ["GFLOPS_TEST_FEED"]
HERE = Path(__file__).resolve().parent

Instruction = namedtuple("Instruction", "symbol address offset text")
IS_X86 = platform.machine() == "x86_64"
ARITHMETIC = re.compile(
    r"v?(add|sub|mul|div|sqrt|fn?m(add|sub)\d+)[sp][sd]\b|f(add[ap]?|sub|mul|div|sqrt|madd|mla)\t"
)


def tool(*argv, **options):
    if not shutil.which(argv[0]):
        raise unittest.SkipTest(f"{argv[0]} is not installed")
    environment = os.environ | {"LC_ALL": "C", "DEBUGINFOD_URLS": ""}
    return subprocess.run(
        argv, check=True, stdout=subprocess.PIPE, text=True, env=environment, **options
    ).stdout


def disassemble(path, *options):
    """Every instruction but the padding, under the symbol that objdump lists it with."""
    found = []
    for line in tool("objdump", "-dF", "--no-show-raw-insn", *options, path).splitlines():
        if header := re.match(r"([0-9a-f]+) <(.*)> \(File Offset: (0x[0-9a-f]+)\):", line):
            symbol, shift = header[2], int(header[1], 16) - int(header[3], 16)
        elif (code := re.match(r" *([0-9a-f]+):\t(.*)", line)) and not re.search(
            r"\bnop|xchg +%ax,%ax|int3|udf", code[2]
        ):
            address = int(code[1], 16)
            found.append(Instruction(symbol, address, address - shift, code[2]))
    return found


def arithmetic(instructions):
    return [each for each in instructions if ARITHMETIC.match(each.text)]


def marked_line(source, mark):
    """The number of the line of a specimen whose comment is this mark."""
    lines = (HERE / source).read_text().splitlines()
    [number] = [n for n, line in enumerate(lines, 1) if re.search(rf"(/\*|!) {mark}( \*/)?$", line)]
    return number


class Feed:
    def __init__(self, test, **options):
        self.process = subprocess.Popen(
            [FEED], stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", **options
        )
        test.addCleanup(self.close)
        self.process.stdout.readline()

    def close(self):
        if self.process.returncode is None:
            self.process.communicate()

    def tell(self, *command):
        print(json.dumps(command), file=self.process.stdin)

    def ask(self, *command):
        self.tell(*command)
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def module(self, path, inode=None, pid=0, ended=0):
        inode = os.stat(path).st_ino if inode is None else inode
        return self.ask("module", str(path), inode, pid, ended)

    def work(self, module, instructions):
        for each in instructions:
            self.tell("work", [[module, each.offset]], 0, 1)

    def finish(self, call_paths=False):
        profile = self.ask("finish", call_paths)
        self.close()
        assert self.process.returncode == 0
        return profile


def work_by_name(profile):
    work = {}
    for function in profile["functions"]:
        if function["work"]:
            assert function["name"] not in work, f"{function['name']} has two rows"
            work[function["name"]] = function["work"]
    return work


def function_named(profile, name):
    found = [each for each in profile["functions"] if each["name"] == name]
    assert len(found) == 1, (name, [each["name"] for each in profile["functions"]])
    return found[0]


@unittest.skipIf(WRAPPER, "the specimens would be compiled for this machine")
class SymbolsTest(ProgramTest):
    maxDiff = None

    def build(self, *arguments, compiler="gcc", output="libspecimen.so"):
        """Arguments that are not options are specimens, or absolute paths."""
        words = [word if str(word).startswith("-") else HERE / word for word in arguments]
        shared = ["-shared", "-fPIC"] if output.endswith(".so") else []
        tool(compiler, "-ffp-contract=off", *shared, *words, "-o", output, cwd=self.folder)
        return self.folder.resolve() / output

    def name(self, path, instructions, **options):
        """The profile of one operation at each instruction."""
        feed = Feed(self, **options)
        feed.work(feed.module(path), instructions)
        profile = feed.finish()
        self.assertEqual(sum(each["work"] for each in profile["functions"]), len(instructions))
        return profile
