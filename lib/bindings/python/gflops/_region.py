"""Regions. Python has no macros, so every one of them traces."""

from __future__ import annotations

import ctypes
import functools
import inspect
import os
import sys
import types
import warnings
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, cast

from . import _deferred, _library, _suspension, _tables, _tasks
from ._counts import Counts
from ._result import Result, figures

P = ParamSpec("P")
T = TypeVar("T")

_TRACE = _library.SOURCES.index("trace")


class NoTracerWarning(RuntimeWarning):
    """The code runs and is timed, but its count is unknown."""


def why_no_tracer() -> str | None:
    """None where operations can be counted; otherwise the cause."""
    cause = _library.trace_obstacle()
    return cause.decode(errors="replace") if cause else None


def prepare_site() -> int:
    """The place of the caller's caller, who is warned if nothing can be counted there."""
    if _library.trace_obstacle():
        cause = why_no_tracer()
        message = f"gflops cannot count operations, since its tracer cannot work here: {cause}"
        warnings.warn(message, NoTracerWarning, stacklevel=3)
    frame = sys._getframe(1)
    frame = frame.f_back or frame
    return _library.site(frame.f_code.co_filename, frame.f_lineno)


def name_of(function: Callable[..., object]) -> str:
    if not callable(function):
        kind = type(function).__name__
        raise TypeError(f"gflops needs a function and its arguments, not a result of type {kind}")
    while isinstance(function, functools.partial):
        function = function.func
    name = getattr(function, "__name__", type(function).__name__)
    if name == "<lambda>" and (code := getattr(inspect.unwrap(function), "__code__", None)):
        name = f"lambda at {os.path.basename(code.co_filename)}:{code.co_firstlineno}"
    else:
        name = getattr(function, "__qualname__", name).rpartition("<locals>.")[2]
    return name


class _Exit:
    """An __exit__ that runs no Python code before the region has ended.

    A Ctrl-C during `a @ b` is raised on entering the next Python function, which would be this one.
    A region that can be suspended needs Python code, and ends with its frame in that case.
    """

    def __get__(self, instance: _Traced | None, owner: type) -> Callable[..., None]:
        if instance is None:
            return lambda instance, *exception: instance._leave(sys._getframe(1))
        caller = sys._getframe(1)
        if _suspension.is_plain(caller) and not instance._visits:
            return instance._stop
        if any(_suspension.find_owner(caller)) or _suspension.running(instance._visits):
            leave = instance._leave
            return lambda *exception: leave(sys._getframe(1))
        return instance._stop


class _Traced:
    def __init__(self, name: bytes, site: int) -> None:
        self._name = name
        self._site = site
        self._raw = _library.RawMeasurement()
        self._stop = functools.partial(_library.trace_finish, name, ctypes.byref(self._raw))
        self._visits: list[_suspension.Visit] = []

    def _leave(self, caller: types.FrameType) -> None:
        """Several tasks may be in one region, and each must end its own visit."""
        visit = _suspension.find_ending(self._visits, caller)
        if not visit:
            self._stop(None, None, None)
            return
        self._visits.remove(visit)
        _suspension.end(visit)
        ctypes.pointer(self._raw)[0] = cast(_library.RawMeasurement, visit.total)

    def __enter__(self: _Self) -> _Self:
        caller = sys._getframe(1)
        if self._visits or not _suspension.is_plain(caller):
            owner = _suspension.find_owner(caller)
            if any(owner) or _suspension.running(self._visits):
                visit = _suspension.Visit(self._name, self._site, *owner)
                self._visits.append(visit)
                _suspension.begin(visit)
                return self
        try:
            _library.trace_start(self._name, self._site)
        except BaseException:  # a signal's, raised as the call returns
            self._stop(None, None, None)
            raise
        return self

    if TYPE_CHECKING:

        def __exit__(self, *exception: object) -> None: ...

    else:
        __exit__ = _Exit()

    def _ended(self) -> _library.RawMeasurement:
        if self._raw.counts.source != _TRACE:
            raise RuntimeError("a region has counts only after its `with` has ended")
        return self._raw

    @property
    def counts(self) -> Counts:
        """Of the last `with` that has ended, as the other figures are."""
        return Counts(self._ended().counts)


_Self = TypeVar("_Self", bound=_Traced)


class region(_Traced):
    """A named region of the profile, as a context manager or a decorator.

    In a generator, a coroutine or a greenlet it is open only while that runs, and each resumption
    is a call.
    """

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError(f'a region needs a name, as in gflops.region("solve"), not {name!r}')
        _Traced.__init__(self, _library.encode(name), prepare_site())

    def _result(self) -> Result:
        name = self._name.decode(errors="surrogateescape")
        return Result._of(_library.measurement_rate(self._ended()), name, "")

    @property
    def seconds(self) -> float:
        """With the tracer's overhead, which is largest when the code first runs."""
        return self._ended().nanoseconds / 1e9

    @property
    def gflops(self) -> float | None:
        return self._result().gflops

    @property
    def integer_gops(self) -> float | None:
        return self._result().integer_gops

    @property
    def peak_percent(self) -> float | None:
        return self._result().peak_percent

    def _table(self) -> _tables.Table:
        result = self._result()
        notes = [*result.counts._reasons(), "The time includes the tracer's overhead."]
        return _tables.Table(result.name, figures([result]), notes=notes)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self._table()) if self._raw.counts.source == _TRACE else repr(self))

    def _repr_html_(self) -> str | None:
        return self._table().html() if self._raw.counts.source == _TRACE else None

    def __call__(self, function: Callable[P, T]) -> Callable[P, T]:
        call = cast(Callable[..., Any], function)

        def plain(*args: Any, **kwargs: Any) -> Any:
            with self:
                return call(*args, **kwargs)

        def generator(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
            return (yield from self._resume(call(*args, **kwargs)))

        @types.coroutine
        def awaited(steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
            return (yield from self._resume(steps))

        async def coroutine(*args: Any, **kwargs: Any) -> Any:
            if _tasks.task_of(sys._getframe()):
                with self:
                    return await call(*args, **kwargs)
            return await awaited(call(*args, **kwargs).__await__())

        wrapper: Callable[..., Any] = plain
        if inspect.isasyncgenfunction(call):
            raise TypeError("a region cannot decorate an async generator; use `with` inside it")
        if inspect.isgeneratorfunction(call):
            wrapper = generator
        elif inspect.iscoroutinefunction(call):
            wrapper = coroutine
        return functools.wraps(function)(wrapper)

    def _resume(self, steps: Generator[Any, Any, T]) -> Generator[Any, Any, T]:
        step: Callable[[Any], Any] = steps.send
        given: Any = None
        while True:
            try:
                with self:
                    item = step(given)
            except StopIteration as stop:
                return cast(T, stop.value)
            try:
                step, given = steps.send, (yield item)
            except BaseException as error:
                step, given = steps.throw, error


def count_ops(function: Callable[P, object], /, *args: P.args, **kwargs: P.kwargs) -> Counts:
    """Calls the function once, in a region of its name, and returns what the CPU executed.

    The function's own result is the `value` of that.
    """
    _deferred.wait((args, kwargs))
    with _Traced(_library.encode(name_of(function)), prepare_site()) as traced:
        value = function(*args, **kwargs)
        _deferred.wait(value)
    _deferred.refuse(value)
    counts = traced.counts
    counts.value = value
    return counts
