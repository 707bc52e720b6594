"""Regions whose `with` spans a yield, an await or a switch of greenlets.

Such a region ends when its code is suspended and begins again when that resumes, so that it holds
no work of the others. The interpreter tells of both through its trace function, or its profile
function where a debugger has the first; greenlet has a trace function of its own.

Under asyncio it also runs with the tasks that it has started or awaits, and stays open while the
loop waits for what it has given to an executor.
"""

from __future__ import annotations

import contextvars
import inspect
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any, cast

from . import _library, _tasks
from ._tasks import RESUMABLE as _RESUMABLE

_AWAITS = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
# Functions that enter or leave a region for their caller.
_ENTERING = frozenset(
    ["__enter__", "__aenter__", "__exit__", "__aexit__", "enter_context", "enter_async_context"]
)
# An ExitStack fetches __exit__ through functions of these modules, from Python 3.15 on.
_FETCHERS = ("contextlib", "inspect")
_FETCHED = sys.version_info >= (3, 15)
# Those whose yields divide set-up from tear-down, as a context manager's does.
_FIXTURE_RUNNERS = ("_pytest.", "pluggy.")
_HOOKS: tuple[tuple[Callable[[], Any], Callable[[Any], None]], ...] = (
    (sys.gettrace, sys.settrace),
    (sys.getprofile, sys.setprofile),
)


class Visit:
    """One `with`, from its beginning to its end."""

    def __init__(self, name: bytes, site: int, frame: FrameType | None, greenlet: int) -> None:
        self.name, self.site = name, site
        self.frame = frame
        self.greenlet = greenlet
        self.until = frame  # whose next return suspends it
        self.followed = True
        self.task = _tasks.task_of(frame) if frame and frame.f_code.co_flags & _AWAITS else None
        self.awaited: list[object] | None = []  # None while it is suspended at a yield
        self.submitted: list[Any] = []  # the futures of executors
        self.waits = False  # it is open for their sake alone
        self.total: _library.RawMeasurement | None = None

    def start(self) -> None:
        _thread.running.append(self)
        _library.trace_start(self.name, self.site)

    def stop(self) -> None:
        part = _library.RawMeasurement()
        _library.trace_finish(self.name, part, None, None, None)
        _thread.running.remove(self)
        if self.total:
            part.add(self.total)
        self.total = part


class _Thread(threading.local):
    def __init__(self) -> None:
        self.running: list[Visit] = []
        self.greenlet_hook: Callable[..., None] | None = None


_thread = _Thread()
# By frame, or by the id of a greenlet, which must be free to be collected. Outermost first.
_suspended: dict[FrameType | int, list[Visit]] = {}
_in_frames: set[Visit] = set()
# The visits that a task works for, outermost first. Those that it starts inherit them.
_served: contextvars.ContextVar[tuple[Visit, ...]] = contextvars.ContextVar("gflops", default=())
# By a future, the visits that are suspended until it is done.
_awaiting: dict[object, list[Visit]] = {}


def _is_resumable(frame: FrameType) -> bool:
    return bool(frame.f_code.co_flags & _RESUMABLE)


def _enters_for_another(frame: FrameType) -> bool:
    if frame.f_code.co_name in _ENTERING:
        return True
    if not _is_resumable(frame) and frame.f_globals.get("__name__") in _FETCHERS:
        return True
    driver = frame.f_back
    if not driver or not _is_resumable(frame) or frame.f_code.co_flags & inspect.CO_COROUTINE:
        return False
    return driver.f_code.co_name in _ENTERING or str(driver.f_globals.get("__name__")).startswith(
        _FIXTURE_RUNNERS
    )


def is_plain(caller: FrameType) -> bool:
    """A quick test that spares most regions find_owner, which would find none."""
    code = caller.f_code
    return not (
        code.co_flags & _RESUMABLE
        or code.co_name in _ENTERING
        or "greenlet" in sys.modules
        or (_FETCHED and caller.f_globals.get("__name__") in _FETCHERS)
    )


def find_owner(caller: FrameType) -> tuple[FrameType | None, int]:
    """The frame and the greenlet that this caller's region is suspended with, or None and 0.

    The main greenlet is a scheduler, whose regions hold all that it runs.
    """
    frame = caller
    while frame.f_back and _enters_for_another(frame):
        frame = frame.f_back
    own = frame.f_globals.get("__package__") == __package__ and not (
        frame.f_code.co_flags & inspect.CO_COROUTINE
    )
    greenlets = sys.modules.get("greenlet")
    current = greenlets.getcurrent() if greenlets and hasattr(greenlets, "getcurrent") else None
    return (
        frame if _is_resumable(frame) and not own else None,
        id(current) if current is not None and current.parent is not None else 0,
    )


def _suspend(visit: Visit, key: FrameType | int) -> None:
    visit.stop()
    _suspended.setdefault(key, []).insert(0, visit)


def _resume(key: FrameType | int, until: FrameType | None = None) -> bool:
    visits = _suspended.pop(key, [])
    for visit in visits:
        visit.until = until or visit.until
        visit.start()
    return bool(visits)


def _serve(visits: list[Visit]) -> None:
    _served.set(tuple(dict.fromkeys(v for v in (*_served.get(), *visits) if v in _in_frames)))


def _await(visit: Visit, futures: list[object] | None) -> None:
    for future in visit.awaited or ():
        _awaiting[future].remove(visit)
        if not _awaiting[future]:
            del _awaiting[future]
    visit.awaited = futures
    for future in futures or ():
        _awaiting.setdefault(future, []).insert(0, visit)


def _on_task(task: Any, frame: FrameType) -> bool:
    """Opens the regions that the task works for, until this frame returns."""
    _serve(_awaiting.get(task, []))
    visits = [
        each
        for each in _served.get()
        if each.awaited is not None and cast(Any, each.task).get_loop() is task.get_loop()
    ]
    stack = _thread.running
    while any(each.waits and each not in visits for each in stack) and stack[-1].waits:
        # What its executor does from here on is missed.
        stack[-1].waits = stack[-1].followed = False
        _suspend(stack[-1], cast(FrameType, stack[-1].frame))
    opened = [each for each in visits if each.waits or each in _suspended.get(each.frame or 0, ())]
    for visit in opened:
        if not visit.waits:
            _forget(visit)
            visit.start()
        visit.waits, visit.until = False, frame
    return bool(opened)


def _on_return(frame: FrameType, value: object) -> None:
    stack = _thread.running
    if _tasks.submits(frame) and value is not None:
        for visit in stack:
            if visit.task:
                visit.submitted.append(value)
    for visit in reversed(stack.copy()):
        if not visit.frame or (frame is not visit.until and frame is not visit.frame):
            if visit.waits:
                continue
            break
        if visit.task and frame is visit.frame:
            _await(visit, _tasks.awaited_by(value))
        visit.submitted = [each for each in visit.submitted if not each.done()]
        visit.waits = visit is not stack[-1] or bool(visit.submitted and visit.awaited is not None)
        if not visit.waits:
            _suspend(visit, visit.frame)


def _forget(visit: Visit) -> None:
    for key in (visit.frame, visit.greenlet):
        if key and visit in _suspended.get(key, []):
            _suspended[key].remove(visit)
            if not _suspended[key]:
                del _suspended[key]


def _on_call(frame: FrameType) -> bool:
    """An exception that is thrown into a task runs its innermost frame, but not those around."""
    awaiting = []
    outer: FrameType | None = frame
    while outer and _is_resumable(outer):
        awaiting.append(outer)
        outer = outer.f_back
    task = _tasks.task_of(frame)
    resumed = [_on_task(task, frame)] if task else []
    resumed += [_resume(each, until=frame) for each in reversed(awaiting)]
    return any(resumed)


def _on_event(frame: FrameType, event: str, value: object) -> Callable[..., Any] | None:
    if event == "call":
        if not _in_frames:
            _unhook()
        if not (_on_call(frame) if frame.f_code.co_flags & _RESUMABLE else _tasks.submits(frame)):
            return None
        _watch(frame)
    elif event == "return":
        _on_return(frame, value)
    return _on_event


def _is_hooked() -> bool:
    return any(get() is _on_event for get, _ in _HOOKS)


def _hook() -> None:
    for get, put in _HOOKS:
        if get() is None and not _is_hooked():
            put(_on_event)


def _unhook() -> None:
    for get, put in _HOOKS:
        if get() is _on_event:
            put(None)


def _watch(frame: FrameType) -> None:
    if sys.gettrace() is _on_event:
        frame.f_trace, frame.f_trace_lines = _on_event, False


def _hook_greenlets() -> None:
    def on_switch(event: str, pair: tuple[object, object]) -> None:
        stack = _thread.running
        while stack and stack[-1].greenlet == id(pair[0]):
            _suspend(stack[-1], id(pair[0]))
        _resume(id(pair[1]))
        if earlier:
            earlier(event, pair)

    # One that has replaced ours may pass its events on to it, and a second telling changes nothing.
    greenlets = sys.modules["greenlet"]
    earlier = greenlets.gettrace()
    if earlier is None or earlier is not _thread.greenlet_hook:
        _thread.greenlet_hook = on_switch
        greenlets.settrace(on_switch)


def begin(visit: Visit) -> None:
    if visit.frame:
        _in_frames.add(visit)
        _hook()
        _watch(visit.frame)
        visit.followed = _is_hooked()
    if visit.task:
        _serve([visit])
    if visit.greenlet:
        _hook_greenlets()
    visit.start()


def running(visits: list[Visit]) -> list[Visit]:
    """Those that are open on this thread."""
    return [each for each in _thread.running if each in visits]


def find_ending(visits: list[Visit], caller: FrameType) -> Visit | None:
    """Which of one region's visits an __exit__ from this caller is for."""
    frame = find_owner(caller)[0]
    own = [each for each in visits if frame and each.frame is frame]
    return next(reversed(own or running(visits)), None)


def _was_followed(visit: Visit) -> bool:
    if visit.greenlet and sys.modules["greenlet"].gettrace() is not _thread.greenlet_hook:
        return False
    return visit.followed and (not visit.frame or _is_hooked())


def end(visit: Visit) -> None:
    """A visit that is not running was resumed unseen, as on a thread that has no hook."""
    seen = visit in _thread.running
    if seen:
        visit.stop()
    _forget(visit)
    _await(visit, None)
    if not (seen and _was_followed(visit)):
        visit.site = _library.marked_site(visit.site, _library.INTERLEAVED)
        visit.start()
        visit.stop()
    _in_frames.discard(visit)
    if not _in_frames:
        _unhook()
