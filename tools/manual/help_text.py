"""Reads each subcommand's --help from its source, so that a cross build need not run the command.

The commands are the rows of the table in main.c. The help of NAME is the string in NAME.c that
begins "Usage: gflops NAME". After its usage and description, blank lines part it into blocks:

    A heading, if any:
      -o, --option VALUE  an item's text, which may
                          go on below
      ANOTHER TERM        two spaces or more before its text

A VALUE of FILE, PAGE or OUT is completed with files, and DIR or FOLDER with folders. Any other is
completed with the single words that its text lists, as in "text (the default), json or csv".
"""

import ast
import re
from dataclasses import dataclass, field
from pathlib import Path

STRING = r'"(?:[^"\\\n]|\\.)*"'
ROW = re.compile(rf'\{{"([\w-]+)",\s*gflops_command_\w+,\s*((?:{STRING}\s*)+)\}}')
OPTION = re.compile(r"(?:-(\w), )?--([\w-]+)(?:[ =]([A-Z]\S*)|\[=(\S+)\])?(?= |$)")
# The term of an item is indented this far at most, and the rest of its text further.
TERM_INDENT = 6

FILES = {"FILE", "PAGE", "OUT", "OLD", "NEW"}
FOLDERS = {"DIR", "FOLDER"}


class HelpError(Exception):
    pass


@dataclass
class Item:
    term: str
    text: str


@dataclass
class Block:
    heading: str = ""
    prose: str = ""
    items: list[Item] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # to be shown as they are


@dataclass
class Option:
    letter: str
    name: str
    value: str
    needs_value: bool
    text: str

    @property
    def choices(self) -> list[str]:
        if not self.value or self.value in FILES | FOLDERS:
            return []
        text = re.sub(r" ?\(.*?\)", "", self.text)
        pieces = [piece.strip() for piece in re.split(r"[,;:]| or\b", text)]
        words = [piece for piece in pieces if re.fullmatch(r"[a-z][\w+-]*", piece)]
        return words if len(words) > 1 and " or" in text else []


@dataclass
class Command:
    name: str
    summary: str
    usages: list[str]
    blocks: list[Block]

    @property
    def options(self) -> list[Option]:
        items = [item for block in self.blocks for item in block.items]
        return [parse_option(item) for item in items if item.term.startswith("-")]

    @property
    def operands(self) -> set[str]:
        return set(re.findall(r"[A-Z]+", re.sub(r"-\w [A-Z]+", "", " ".join(self.usages))))

    @property
    def takes_program(self) -> bool:
        return "PROGRAM" in self.operands

    @property
    def takes_files(self) -> bool:
        return bool(self.operands & (FILES | FOLDERS))


def parse_option(item: Item) -> Option:
    match = OPTION.fullmatch(item.term)
    if not match:
        raise HelpError(f"'{item.term}' is not like '-o, --option VALUE' or '--option[=VALUE]'")
    letter, name, needed, optional = match.groups("")
    return Option(letter, name, needed or optional, bool(needed), item.text)


def parse_items(lines: list[str]) -> list[Item]:
    items: list[Item] = []
    for line in lines:
        if items and line.startswith(" " * (TERM_INDENT + 1)):
            items[-1].text = f"{items[-1].text} {line.strip()}".strip()
        else:
            text = line.strip()
            option = OPTION.match(text)
            term = option[0] if option else text.split("  ")[0]
            items.append(Item(term, text.removeprefix(term).strip()))
    return items


def parse_block(lines: list[str]) -> Block:
    heading = ""
    if lines[0].endswith(":") and not lines[0].startswith(" ") and len(lines) > 1:
        heading, lines = lines[0].removesuffix(":"), lines[1:]
    if not any(line.startswith(" ") for line in lines):
        return Block(heading, prose=" ".join(lines))
    items = parse_items(lines)
    if heading.startswith("Example") or not all(item.text for item in items):
        return Block(heading, lines=[line.removeprefix("  ") for line in lines])
    return Block(heading, items=items)


def parse(name: str, summary: str, text: str) -> Command:
    usage = re.compile(r"^(?:Usage:| +or:| +) +(gflops .*)\n", re.M)
    usages = []
    while match := usage.match(text):
        usages.append(match[1])
        text = text[match.end() :]
    blocks = [parse_block(part.splitlines()) for part in text.strip("\n").split("\n\n")]
    return Command(name, summary, usages, blocks)


def join_strings(literals: str) -> str:
    return "".join(ast.literal_eval(literal) for literal in re.findall(STRING, literals))


def summaries(main: Path) -> dict[str, str]:
    rows = ROW.findall(main.read_text(encoding="utf-8"))
    return {name: join_strings(summary) for name, summary in rows}


def help_in_source(tools: Path, name: str) -> str:
    source = tools / f"{name}.c"
    strings = rf'(?="Usage: gflops {name}\b)((?:{STRING}\s*)+);'
    match = re.search(strings, source.read_text(encoding="utf-8"))
    if not match:
        raise HelpError(f"{source} has no help of plain strings that begins 'Usage: gflops {name}'")
    return join_strings(match[1])


def read_commands(tools: Path) -> list[Command]:
    return [
        parse(name, summary, help_in_source(tools, name))
        for name, summary in summaries(tools / "main.c").items()
    ]
