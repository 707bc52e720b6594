"""Counts with a time, and the rates that the library derives from the two."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from . import _library, _tables
from ._counts import TIME_ONLY, Counts

_Self = TypeVar("_Self", bound="Result")


@dataclass(frozen=True)
class Result:
    """The figures of one call. seconds is the least time; allocs counts malloc and its kin."""

    gflops: float | None
    peak_percent: float | None
    seconds: float | None
    flop: int | None
    allocs: float | None
    alloc_bytes: float | None
    counts: Counts
    integer_ops: int | None
    integer_gops: float | None
    name: str
    _text: str = field(repr=False)

    @classmethod
    def _of(cls: type[_Self], raw: _library.RawResult, name: str, text: str, **more: Any) -> _Self:
        counts = Counts(raw.counts)
        time_only = TIME_ONLY in counts.incomplete
        return cls(
            gflops=raw.gflops if time_only else _known(raw.gflops),
            peak_percent=raw.peak_percent if time_only else _known(raw.peak_percent),
            seconds=_known(raw.seconds),
            flop=counts.flop,
            allocs=_known(raw.allocs),
            alloc_bytes=_known(raw.alloc_bytes),
            counts=counts,
            integer_ops=counts.integer_ops,
            integer_gops=raw.integer_gops if time_only else _known(raw.integer_gops),
            name=name,
            _text=text,
            **more,
        )

    def __str__(self) -> str:
        return self._text or str(_tables.Table(self.name, figures([self])))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        remarks = [line.strip() for line in self._text.splitlines()[1:]]
        return _tables.Table(self.name, figures([self]), notes=remarks).html()


def _known(figure: float) -> float | None:
    return None if math.isnan(figure) else figure


def figures(results: Sequence[Result]) -> list[list[str]]:
    """A row of titles, and one for each result. Stray integer operations get no columns."""
    rows = [["Flop", "Integer ops", "Time", "GFlops", "Gops", "% peak"]]
    for result in results:
        known = TIME_ONLY not in result.counts.incomplete
        rows.append(
            [
                _tables.grouped(result.flop if known else None),
                _tables.grouped(result.integer_ops if known else None),
                _tables.duration(result.seconds),
                _tables.significant(result.gflops if known else None),
                _tables.significant(result.integer_gops if known else None),
                _tables.significant(result.peak_percent if known else None, "%"),
            ]
        )
    if any(1000 * (each.integer_ops or 0) > (each.flop or 0) for each in results):
        return rows
    return [[row[0], *row[2:4], row[5]] for row in rows]
