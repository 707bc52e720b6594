"""The part of each shell's completion that follows the commands and their options."""

import re
import shlex

from help_text import FILES, FOLDERS, Command, Option


def brief(option: Option) -> str:
    return option.text.split(";")[0]


def spellings(option: Option) -> list[str]:
    return [f"--{option.name}", *([f"-{option.letter}"] if option.letter else [])]


def before_value(command: Command) -> str:
    """A regular expression for a word, such as --output or -qo, whose value is the next word."""
    flags = "".join(option.letter for option in command.options if not option.value)
    needing = [option for option in command.options if option.needs_value]
    words = [f"--{option.name}" for option in needing]
    words += [f"-[{flags}]*{option.letter}" for option in needing if option.letter]
    return f"^({'|'.join(words)})$"


def bash_value(option: Option) -> str:
    if option.value in FILES:
        return "file"
    return "folder" if option.value in FOLDERS else " ".join(option.choices)


def bash(commands: list[Command]) -> str:
    lines = []
    for command in commands:
        operands = "program" if command.takes_program else "file" if command.takes_files else ""
        options = " ".join(f"--{option.name}" for option in command.options)
        values = [
            f"[{spelling}]={shlex.quote(bash_value(option))}"
            for option in command.options
            for spelling in spellings(option)
            if option.value
        ]
        lines += [
            f"{command.name})",
            f"    operands='{operands}'",
            f"    options={shlex.quote(options)}",
            f"    before_value={shlex.quote(before_value(command))}",
            f"    values=({' '.join(values)})",
            "    ;;",
        ]
    return "\n    ".join(lines)


def zsh_action(option: Option) -> str:
    if option.value in FILES:
        return "_files"
    if option.value in FOLDERS:
        return "_files -/"
    return f"({' '.join(option.choices)})" if option.choices else " "


def zsh_specifications(option: Option) -> list[str]:
    description = re.sub(r"[][\\:]", r"\\\g<0>", brief(option))
    if not option.value:
        return [f"{spelling}[{description}]" for spelling in spellings(option)]
    colons, joints = (":", ["=", "+"]) if option.needs_value else ("::", ["=-", "-"])
    value = f"{colons}{option.value.lower()}:{zsh_action(option)}"
    return [
        f"*{spelling}{joints[i]}[{description}]{value}"
        for i, spelling in enumerate(spellings(option))
    ]


def zsh(commands: list[Command]) -> str:
    lines = []
    for command in commands:
        words = [word for option in command.options for word in zsh_specifications(option)]
        if command.takes_files:
            words += ["*:profile:_files"]
        lines += [
            f"{command.name})",
            f"  summary={shlex.quote(command.summary)}",
            f"  takes_program={str(command.takes_program).lower()}",
            f"  before_value={shlex.quote(before_value(command))}",
            "  arguments=(",
            *(f"    {shlex.quote(word)}" for word in words),
            "  )",
            "  ;;",
        ]
    return "\n  ".join(lines)


def fish_quote(text: str) -> str:
    return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"


def fish_option(option: Option) -> str:
    words = [f"-s {option.letter}"] if option.letter else []
    words += [f"-l {option.name}", *(["-r"] if option.needs_value else [])]
    if option.value in FILES:
        words += ["-F"]
    elif option.value in FOLDERS:
        words += ["-f -a '(__fish_complete_directories)'"]
    elif option.value:
        words += ["-f", *([f"-a '{' '.join(option.choices)}'"] if option.choices else [])]
    return " ".join([*words, "-d", fish_quote(brief(option))])


def fish(commands: list[Command]) -> str:
    lines = []
    for command in commands:
        summary = fish_quote(command.summary)
        lines += [
            "",
            f"complete -c gflops -n __gflops_needs_command -a {command.name} -d {summary}",
        ]
        condition = f"__gflops_uses {command.name}"
        if command.takes_program:
            pattern = fish_quote(before_value(command))
            action = fish_quote(f"(__gflops_complete_program {pattern})")
            lines += [f"complete -c gflops -n {fish_quote(condition)} -a {action}"]
            condition += f"; and not __gflops_program {pattern} >/dev/null"
        elif command.takes_files:
            lines += [f"complete -c gflops -n {fish_quote(condition)} -F"]
        start = f"complete -c gflops -n {fish_quote(condition)}"
        lines += [f"{start} {fish_option(option)}" for option in command.options]
    return "\n".join(lines)
