"""Tables for people: as text, and as HTML for notebooks. Every cell comes out as inert text."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

UNKNOWN = "n/a"


def grouped(count: int | None) -> str:
    return UNKNOWN if count is None else f"{count:,}"


def significant(figure: float | None, unit: str = "") -> str:
    """At least three digits, without an exponent."""
    if figure is None:
        return UNKNOWN
    decimals = max(2 - math.floor(math.log10(figure)), 0) if figure > 0 else 0
    return f"{figure:.{decimals}f}{unit}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    units = ((1, " s"), (1e-3, " ms"), (1e-6, " µs"), (1e-9, " ns"))
    scale, unit = next((each for each in units if seconds >= each[0]), units[-1])
    return significant(seconds / scale, unit)


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _escaped(text: str) -> str:
    """Notebooks would typeset what lies between two dollar signs of one element."""
    import html

    return html.escape(_printable(text)).replace("$", "<span>$</span>")


@dataclass(frozen=True)
class Table:
    """The first row has the titles. The first `labels` columns are text, and the others figures."""

    caption: str
    rows: Sequence[Sequence[str]]
    labels: int = 0
    notes: Iterable[str] = ()

    def __str__(self) -> str:
        rows = [[_printable(cell) for cell in row] for row in self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join(
                cell.ljust(widths[i]) if i < self.labels else cell.rjust(widths[i])
                for i, cell in enumerate(row)
            ).rstrip()
            for row in rows
        ]
        return "\n".join([_printable(self.caption), *lines, *map(_printable, self.notes)])

    def html(self) -> str:
        lines = [f"<p><b>{_escaped(self.caption)}</b></p>", "<table>"]
        for number, row in enumerate(self.rows):
            tag = "td" if number else "th"
            sides = ["left"] * self.labels + ["right"] * len(row)
            cells = (
                f'<{tag} style="white-space:pre;text-align:{side}">{_escaped(cell)}</{tag}>'
                for cell, side in zip(row, sides, strict=False)
            )
            lines.append(f"<tr>{''.join(cells)}</tr>")
        return "\n".join([*lines, "</table>", *(f"<p>{_escaped(n)}</p>" for n in self.notes)])
