"""Benchmarks, on the engine of GFLOPS_BENCH_AUTO."""

from __future__ import annotations

import ctypes
import itertools
from collections.abc import Callable
from typing import Any, ParamSpec

from . import _deferred, _library
from ._region import name_of, prepare_site
from ._result import Result

P = ParamSpec("P")


def measure(
    name: str, site: int, function: Callable[..., object], /, *args: Any, **kwargs: Any
) -> Result:
    _deferred.wait((args, kwargs))
    encoded = _library.encode(name)  # which the engine does not copy
    engine = ctypes.c_void_p(_library.bench_begin(encoded, site, None))
    if not engine:
        raise MemoryError
    try:
        _library.bench_next(engine)  # the first batch is one call
        first = function(*args, **kwargs)
        _deferred.refuse(first)
        waits = _deferred.wait(first)
        del first
        while runs := _library.bench_next(engine):
            if waits:
                for _ in itertools.repeat(None, runs):
                    _deferred.wait(function(*args, **kwargs))
            else:
                for _ in itertools.repeat(None, runs):
                    function(*args, **kwargs)
        raw, text = _library.printed(lambda stream: _library.bench_finish(engine, stream))
    finally:
        _library.bench_free(engine)
    return Result._of(raw, name, text)


def bench(function: Callable[P, object], /, *args: P.args, **kwargs: P.kwargs) -> Result:
    """Calls the function many times, prints a line, and keeps the result in the profile.

    A few calls are counted under the tracer, and the others timed without it.
    """
    result = measure(name_of(function), prepare_site(), function, *args, **kwargs)
    print(result)
    return result
