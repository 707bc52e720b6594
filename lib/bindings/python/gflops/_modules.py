"""A benchmark of a PyTorch step, by module. As in bench, the runs that count are not timed."""

from __future__ import annotations

import contextlib
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ParamSpec

from . import _deferred, _library, _tables, _torch
from ._library import RawMeasurement
from ._profile import ProfileWarning
from ._region import name_of, prepare_site
from ._result import Result, figures

P = ParamSpec("P")
_Key = tuple[tuple[str, ...], bool]  # the chain's names, and whether it is the backward pass

_STEP: _Key = ((), False)
_OUTSIDE: _Key = ((_torch.OUTSIDE,), False)
_LEAST_RUNS = 3
_NANOSECONDS = 1_000_000_000  # for which the timed runs go on


class _Timer:
    """A meter whose clock stands still while the hooks work.

    PyTorch also takes some time to call them, nearly all of it outside the module's own interval.
    """

    def __init__(self, hook_cost: int = 0) -> None:
        self._hook_cost = hook_cost
        self.totals: dict[_Key, int] = {}
        self._starts: list[int] = []
        self._now = self._resumed = 0

    def pause(self) -> None:
        self._now += time.perf_counter_ns() - self._resumed

    def resume(self) -> None:
        self._resumed = time.perf_counter_ns()

    def begin(self) -> None:
        self._now -= self._hook_cost
        self._starts.append(self._now)

    def end(self, call: _torch.Call, backward: bool) -> None:
        key = (call.names, backward)
        self.totals[key] = self.totals.get(key, 0) + self._now - self._starts.pop()


class _Counter:
    """A meter that counts. The hooks do no floating-point work."""

    def __init__(self, site: int) -> None:
        self.totals: dict[_Key, RawMeasurement] = {}
        self._site = site
        self._open = 0

    def pause(self) -> None:
        pass

    resume = pause

    def begin(self) -> None:
        self._open += 1
        _library.trace_start(None, self._site)

    def end(self, call: _torch.Call, backward: bool) -> None:
        part = RawMeasurement()
        _library.trace_finish(None, part, None, None, None)
        self._open -= 1
        if (total := self.totals.setdefault((call.names, backward), part)) is not part:
            total.add(part)

    def close(self) -> None:
        """Ctrl-C inside a hook may leave an interval open, and with it the tracer on."""
        for _ in range(self._open):
            _library.trace_finish(None, RawMeasurement(), None, None, None)


def _run(step: Callable[[], object], meter: _torch.Meter) -> _torch.Follower:
    follower = _torch.Follower(meter)
    meter.begin()
    try:
        with follower.following():
            meter.resume()
            step()
            meter.pause()
    finally:
        meter.end(follower.root, False)
    return follower


def _walk(call: _torch.Call) -> Iterator[_torch.Call]:
    for child in call.children.values():
        if child.module is not None:
            yield child
            yield from _walk(child)


def _calls(follower: _torch.Follower) -> dict[tuple[str, ...], int]:
    return {call.names: call.calls for call in _walk(follower.root)}


def _plain_time(step: Callable[[], object]) -> int:
    start = time.perf_counter_ns()
    step()
    return time.perf_counter_ns() - start


def _hook_cost() -> int:
    """What the hooks add to a module's call beyond their own time."""
    empty, calls = sys.modules["torch"].nn.Identity(), 50

    def step() -> None:
        for _ in range(calls):
            empty(None)

    timers = [_Timer() for _ in range(10)]
    for timer in timers:
        _run(step, timer)
    hooked = min(timer.totals[_STEP] for timer in timers)
    return max(hooked - min(_plain_time(step) for _ in timers), 0) // calls


def _least_times(step: Callable[[], object], calls: object) -> dict[_Key, int]:
    """Of the runs that made these calls. If all did, the step's own is of runs without hooks."""
    least: dict[_Key, int] = {}
    plain: list[int] = []
    hook_cost, all_alike = _hook_cost(), True
    deadline = time.perf_counter_ns() + _NANOSECONDS
    while len(plain) < _LEAST_RUNS or time.perf_counter_ns() < deadline:
        plain.append(_plain_time(step))
        timer = _Timer(hook_cost)
        if _calls(_run(step, timer)) != calls:
            all_alike = False
            continue
        times = timer.totals
        times[_OUTSIDE] = times[_STEP] - sum(t for key, t in times.items() if len(key[0]) == 1)
        least |= {key: min(each, least.get(key, each)) for key, each in times.items()}
    if not all_alike:
        return least
    whole = min(plain)
    return {key: min(each, whole) for key, each in least.items()} | {_STEP: whole}


def _count(
    step: Callable[[], object], site: int
) -> tuple[dict[_Key, RawMeasurement], _torch.Follower]:
    with contextlib.closing(_Counter(site)) as counter:
        follower = _run(step, counter)
    outside = RawMeasurement.from_buffer_copy(counter.totals[_STEP])
    for (names, _), each in counter.totals.items():
        if len(names) == 1:
            outside.subtract(each)
    return counter.totals | {_OUTSIDE: outside}, follower


def _differ(a: RawMeasurement, b: RawMeasurement) -> bool:
    """By more than a benchmark's runs may."""
    one, other = (_library.flop(x.counts) + _library.integer_ops(x.counts) for x in (a, b))
    return 1000 * abs(one - other) > max(one, other)


@dataclass(frozen=True)
class ModuleResult(Result):
    """One pass of a module in one step, with the modules that it calls."""

    module_class: str
    backward: bool
    depth: int
    calls: int


@dataclass(frozen=True, repr=False)
class ModuleTable:
    """The whole step, and each module's forward and backward pass by the module's name."""

    step: Result
    forward: dict[str, ModuleResult]
    backward: dict[str, ModuleResult]

    def _rows(self) -> list[ModuleResult]:
        return [*self.forward.values(), *self.backward.values()]

    def records(self) -> list[dict[str, Any]]:
        """A flat record for each pass of each module, for pandas.DataFrame."""
        keys = ["name", "module_class", "backward", "depth", "calls", "flop", "integer_ops"]
        keys += ["seconds", "gflops", "integer_gops", "peak_percent"]
        return [
            {key: getattr(row, key) for key in keys}
            | {"incomplete": " ".join(row.counts.incomplete)}
            for row in self._rows()
        ]

    def _table(self) -> _tables.Table:
        labels = [["Module", "Class", "Pass", "Calls"]]
        for row in self._rows():
            way = "backward" if row.backward else "forward"
            calls = "" if row.backward or not row.calls else str(row.calls)
            labels.append([row.name, row.module_class, way, calls])
        labels.append(["[whole step]", "", "", ""])
        results = [*self._rows(), self.step]
        marks = ["", *(" ".join(each.counts.incomplete) for each in results)]
        rows = [[*a, *b, c] for a, b, c in zip(labels, figures(results), marks, strict=True)]
        notes = dict.fromkeys(note for each in results for note in each.counts._reasons())
        return _tables.Table(self.step.name, rows, 3, notes)

    def __repr__(self) -> str:
        return str(self._table())

    def _repr_html_(self) -> str:
        return self._table().html()


def bench_modules(
    function: Callable[P, object], /, *args: P.args, **kwargs: P.kwargs
) -> ModuleTable:
    """Calls a PyTorch model, or a function that makes a step, for a second and at least ten times.

    Returns the flop, the least time and the rates of each module that it runs, and of the whole.
    """
    name, site = name_of(function), prepare_site()

    def step() -> None:
        function(*args, **kwargs)

    _deferred.refuse(function(*args, **kwargs))  # which also lets lazy parts set themselves up
    _torch.require()
    counted, follower = _count(step, site)
    times = _least_times(step, _calls(follower))
    # Two in a row, since an optimizer may step only in every few calls.
    again = [_count(step, site)[0] for _ in range(2)]
    if follower.other_threads:
        message = "modules that ran on other threads have no rows; their work is in the others'"
        warnings.warn(message, ProfileWarning, stacklevel=2)

    def rate(key: _Key) -> _library.RawResult:
        counted[key].nanoseconds = max(times.get(key, 0), 0)
        counted[key].clock_khz = counted[_STEP].clock_khz
        if any(key not in run or _differ(counted[key], run[key]) for run in again):
            counted[key].counts.incomplete |= _library.VARYING
        return _library.measurement_rate(counted[key])

    whole = Result._of(rate(_STEP), name, "")  # first, since that reads the clock for all
    passes: dict[bool, dict[str, ModuleResult]] = {False: {}, True: {}}
    for call in [*_walk(follower.root), follower.root.child(None)]:
        for backward, rows in passes.items():
            if (call.names, backward) in counted:
                path = ".".join(call.names)
                if path in rows:  # its owner calls it, and so does a module further out
                    path = "/".join(call.names)
                rows[path] = ModuleResult._of(
                    rate((call.names, backward)),
                    path,
                    "",
                    module_class="" if call.module is None else type(call.module).__name__,
                    backward=backward,
                    depth=len(call.names),
                    calls=call.calls,
                )
    return ModuleTable(whole, passes[False], passes[True])
