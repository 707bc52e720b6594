"""The counts of one run."""

from __future__ import annotations

import ctypes
from typing import Any

from . import _library, _tables

_ATTRIBUTES = frozenset([*_library.COUNTERS, *_library.WIDTHS, "idle_flop"])
# With one of these, to have counted nothing says nothing.
_BLIND = frozenset(["no-tracer", "no-macros"])
# A run for times alone must do what the counted run did, so its figures stay numbers.
TIME_ONLY = "not-counted"


class Counts:
    """What the CPU executed, on all threads.

    Each counter is an attribute named by operation and precision, such as add64, fma32 or sqrt80;
    flop_scalar to flop_v512 split the flop by vector width. All are None if nothing could be
    counted. Printing gives the table. From count_ops, `value` is what the function returned.
    """

    value: Any = None

    def __init__(self, raw: _library.RawCounts) -> None:
        self._raw = _library.RawCounts.from_buffer_copy(raw)

    def __getstate__(self) -> dict[str, Any]:
        """Counts can be sent between processes, whatever the function returned."""
        return {"_raw": self._raw}

    @property
    def incomplete(self) -> tuple[str, ...]:
        """The reasons why the count may have missed work, such as "no-tracer"; usually none."""
        reasons = ctypes.c_uint32(self._raw.incomplete)
        keys = []
        while key := _library.incomplete_next(reasons):
            keys.append(key.decode())
        return tuple(keys)

    @property
    def source(self) -> str:
        """Where the count is from: "trace", or "macros" for a benchmark that only they counted."""
        return _library.SOURCES[int(self._raw.source)]

    @property
    def ops(self) -> dict[str, int]:
        """The counters that are not zero."""
        return {name: count for name in _library.COUNTERS if (count := getattr(self._raw, name))}

    @property
    def flop(self) -> int | None:
        """The weighted total: fma is 2 flop; cmp, cvt and other are 0."""
        return _library.flop(self._raw) if self._is_known() else None

    @property
    def integer_ops(self) -> int | None:
        """2 for each product of fmai8 and fmai16. They are never part of the flop."""
        return _library.integer_ops(self._raw) if self._is_known() else None

    def _is_known(self) -> bool:
        reasons = self.incomplete
        return _BLIND.isdisjoint(reasons) or TIME_ONLY in reasons or bool(self.ops)

    def __getattr__(self, name: str) -> int | None:
        if name not in _ATTRIBUTES:
            raise AttributeError(f"Counts has no counter {name!r}; they are named as fma64 is")
        return int(getattr(self._raw, name)) if self._is_known() else None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Counts):
            return NotImplemented
        return (self.flop, self.ops) == (other.flop, other.ops)

    def __hash__(self) -> int:
        return hash(self.flop)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_ATTRIBUTES]

    def __str__(self) -> str:
        return _library.printed(lambda stream: _library.counts_print(stream, self._raw))[1]

    def __repr__(self) -> str:
        parts = [f"flop={self.flop}", *(f"{name}={count}" for name, count in self.ops.items())]
        if self.incomplete:
            parts.append(f"incomplete={self.incomplete}")
        return f"Counts({', '.join(parts)})"

    def _reasons(self) -> list[str]:
        """The library's sentences on why the count is incomplete, which end what it prints."""
        lines = str(self).splitlines()
        return lines[len(lines) - len(self.incomplete) :]

    def _repr_html_(self) -> str:
        caption, *lines = str(self).splitlines()
        grid = [line.split("│")[1:-1] for line in lines if line.startswith("│")]
        rows = [[cell.strip() for cell in row] for row in grid]
        notes = [line for line in lines if not line.startswith(tuple("┌├│└"))]
        return _tables.Table(caption, rows, 1, notes).html()
