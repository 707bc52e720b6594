"""Benchmarks, on the engine of GFLOPS_BENCH_AUTO."""

from __future__ import annotations

import ctypes
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ParamSpec

from . import _library
from ._counts import TIME_ONLY, Counts
from ._region import name_of, prepare_site, refuse_deferred

P = ParamSpec("P")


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
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text


def _known(figure: float) -> float | None:
    return None if math.isnan(figure) else figure


def bench(function: Callable[P, object], /, *args: P.args, **kwargs: P.kwargs) -> Result:
    """Calls the function many times, prints a line, and keeps the result in the profile.

    A few calls are counted under the tracer, and the others timed without it.
    """
    name = name_of(function)
    engine = ctypes.c_void_p(_library.bench_begin(name, prepare_site(), None))
    if not engine:
        raise MemoryError
    try:
        _library.bench_next(engine)  # the first batch is one call
        refuse_deferred(function(*args, **kwargs))
        while runs := _library.bench_next(engine):
            for _ in itertools.repeat(None, runs):
                function(*args, **kwargs)
        raw, text = _library.printed(lambda stream: _library.bench_finish(engine, stream))
    finally:
        _library.bench_free(engine)

    print(text)
    counts = Counts(raw.counts)
    time_only = TIME_ONLY in counts.incomplete
    return Result(
        gflops=raw.gflops if time_only else _known(raw.gflops),
        peak_percent=raw.peak_percent if time_only else _known(raw.peak_percent),
        seconds=_known(raw.seconds),
        flop=counts.flop,
        allocs=_known(raw.allocs),
        alloc_bytes=_known(raw.alloc_bytes),
        counts=counts,
        integer_ops=counts.integer_ops,
        integer_gops=raw.integer_gops if time_only else _known(raw.integer_gops),
        _text=text,
    )
