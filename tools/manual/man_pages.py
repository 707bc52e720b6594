"""Sets help texts, and a table of the manual, in the man macros of roff."""

import re
from pathlib import Path

from help_text import Block, Command, HelpError, Item

# Options, and names in capitals such as GFLOPS_OUT.
LITERAL = re.compile(r"(?<![\w\\-])(?:\\-){1,2}[a-z](?:\w|\\-)*|\b[A-Z]+_[A-Z_]+\b")
PLACEHOLDER = re.compile(r"\b[A-Z]+\b")
EXIT_STATUS = "Exit status: "
# Other characters would be set as their typographic cousins, which a shell does not understand.
ESCAPES = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "^": r"\(ha", "~": r"\(ti"}


def escape(text: str) -> str:
    escaped = "".join(ESCAPES.get(c, c if c.isascii() else rf"\[u{ord(c):04X}]") for c in text)
    return rf"\&{escaped}" if escaped.startswith(".") else escaped


def prose(text: str) -> str:
    return LITERAL.sub(r"\\fB\g<0>\\fR", escape(text))


def syntax(text: str) -> str:
    """What is typed as it stands is bold, and what the user replaces is italic."""
    parts = re.split(r"(\b[A-Z]+\b|[][ ,=]+|\.\.\.)", text)
    fonts = ["I" if PLACEHOLDER.fullmatch(p) else "R" if p[:1] in "[] ,=." else "B" for p in parts]
    return "".join(rf"\f{fonts[i]}{escape(part)}\fR" for i, part in enumerate(parts) if part)


def item_lines(item: Item) -> list[str]:
    term = syntax(item.term) if item.term.startswith("-") else rf"\fB{escape(item.term)}\fR"
    return [".TP", term, prose(item.text)]


def block_lines(block: Block) -> list[str]:
    if block.items:
        return [line for item in block.items for line in item_lines(item)]
    if block.lines:
        return [".PP", ".EX", *map(escape, block.lines), ".EE"]
    return [".PP", prose(block.prose)]


def sections_of(command: Command) -> dict[str, list[str]]:
    sections: dict[str, list[str]] = {"DESCRIPTION": []}
    is_grouped = False
    for block in command.blocks:
        if block.items and block.items[0].term.startswith("-"):
            heading = block.heading or ("Others" if is_grouped else "")
            is_grouped = is_grouped or bool(heading)
            title, lines = "OPTIONS", [f".SS {escape(heading)}"] if heading else []
            lines += block_lines(block)
        elif block.prose.startswith(EXIT_STATUS):
            text = block.prose.removeprefix(EXIT_STATUS)
            title, lines = "EXIT STATUS", [prose(text[0].upper() + text[1:])]
        else:
            title, lines = block.heading.upper() or "DESCRIPTION", block_lines(block)
        sections.setdefault(title, []).extend(lines)
    return sections


def command_page(command: Command, version: str) -> str:
    name = escape(f"gflops-{command.name}")
    sections = {
        "NAME": [rf"{name} \- {escape(command.summary)}"],
        "SYNOPSIS": ["\n.br\n".join(map(syntax, command.usages))],
        **sections_of(command),
        "SEE ALSO": [".BR gflops (1),", ".BR gflops (3)"],
    }
    page = [f'.TH {name.upper()} 1 "" "gflops {version}" "gflops manual"', ".nh", ".ad l"]
    for title, lines in sections.items():
        page += [f".SH {escape(title)}", *(lines[1:] if lines[:1] == [".PP"] else lines)]
    return "\n".join([*page, ""])


def command_list(commands: list[Command]) -> str:
    return "\n".join(
        f".TP\n.BR {escape(f'gflops-{command.name}')} (1)\n{prose(command.summary)}"
        for command in commands
    )


def variable_list(page: Path) -> str:
    """From the rows of a Markdown table that begin with a variable of ours."""
    rows = re.findall(r"^\| (`GFLOPS_\w+=.*?) \| (.*) \|$", page.read_text(encoding="utf-8"), re.M)
    if not rows:
        raise HelpError(f"{page} has no table of environment variables")
    lines = []
    for term, text in rows:
        without_links = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", text)
        lines += item_lines(Item(term.replace("`", ""), without_links.replace("`", "") + "."))
    return "\n".join(lines)
