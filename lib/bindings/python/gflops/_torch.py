"""Tells which PyTorch module is at work, without changing what PyTorch executes.

Forward calls come from PyTorch's global hooks. Hooks on the modules themselves would switch off the
fused path of TransformerEncoderLayer, and backward hooks add nodes to the graph and forbid in-place
operations. So the backward pass is followed by the graph's own nodes: each has a sequence number,
which tells the module that was running when it was made.

torch is taken from sys.modules, and never imported.
"""

from __future__ import annotations

import bisect
import contextlib
import functools
import importlib
import operator
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

OUTSIDE = "[outside modules]"
# PyTorch has no public way to these.
_PRIVATE_NAMES = (
    "autograd._engine_run_backward",
    "autograd._get_sequence_nr",
    "utils.checkpoint._CheckpointFrame",
)


def require() -> None:
    """Refuses a PyTorch whose backward pass could not be followed."""
    torch = sys.modules.get("torch")
    if not torch:
        raise RuntimeError("bench_modules needs a function that runs PyTorch")
    importlib.import_module("torch.utils.checkpoint")  # or the step might do so unseen
    try:
        operator.attrgetter(*_PRIVATE_NAMES)(torch)
    except AttributeError as error:
        message = f"bench_modules is made for PyTorch 2.3 to 2.13, not {torch.__version__}: {error}"
        raise RuntimeError(message) from None


@dataclass(eq=False)
class Call:
    """A module, as one chain of modules calls it. The root stands for the whole step."""

    module: Any = None
    names: tuple[str, ...] = ()  # of the chain
    parent: Call | None = None
    calls: int = 0
    children: dict[int, Call] = field(default_factory=dict)  # by the module's id

    @functools.cached_property
    def _attributes(self) -> dict[int, str]:
        members = () if self.module is None else self.module.named_modules()
        return {id(module): name for name, module in members if name}

    @functools.cached_property
    def chain(self) -> tuple[Call, ...]:
        return (*self.parent.chain, self) if self.parent else (self,)

    def child(self, module: Any) -> Call:
        if id(module) not in self.children:
            plain = OUTSIDE if module is None else type(module).__name__
            name = plain = self._attributes.get(id(module), plain)
            taken = {each.names[-1] for each in self.children.values()}
            number = 1
            while name in taken:
                number += 1
                name = f"{plain} #{number}"
            self.children[id(module)] = Call(module, (*self.names, name), self)
        return self.children[id(module)]


class Meter(Protocol):
    """Intervals nest. What happens between pause and resume is the hooks' own work."""

    def pause(self) -> None: ...
    def resume(self) -> None: ...
    def begin(self) -> None: ...
    def end(self, call: Call, backward: bool) -> None: ...


class Follower:
    """Follows one step on the calling thread, and gives the meter an interval for each module."""

    def __init__(self, meter: Meter) -> None:
        self.root = self._current = Call()
        self.other_threads = False  # have run modules too
        self._torch: Any = sys.modules["torch"]
        self._meter = meter
        self._thread = threading.get_native_id()
        self._base: Call | None = None  # the module that started the backward pass, during that
        # From each of these sequence numbers on, nodes were made by that call.
        self._numbers, self._makers = [-1], [self.root]

    def _is_mine(self) -> bool:
        if self._torch.compiler.is_compiling():
            return False
        mine = threading.get_native_id() == self._thread
        self.other_threads |= not mine
        return mine

    def _move(self, target: Call) -> None:
        chain = target.chain
        while self._current not in chain:
            self._meter.end(self._current, self._base is not None)
            self._current = self._current.parent or self.root
        for _ in chain[len(self._current.chain) :]:
            self._meter.begin()
        self._current = target
        self._numbers.append(self._torch.autograd._get_sequence_nr())
        self._makers.append(target)

    def _enter(self, module: Any, _: object) -> None:
        if self._is_mine():
            self._meter.pause()
            outside = self._current.names == (OUTSIDE,)
            call = (self.root if outside else self._current).child(module)
            call.calls += self._base is None
            self._move(call)
            self._meter.resume()

    def _leave(self, module: Any, *_: object) -> None:
        if self._is_mine() and self._current.module is module:
            self._meter.pause()
            self._move_in_backward(self._current.parent or self.root)
            self._meter.resume()

    def _move_in_backward(self, target: Call) -> None:
        """A backward pass stays within the module that started it."""
        if self._base and self._base not in target.chain:
            target = self._base
        self._move(self.root.child(None) if self._base and target is self.root else target)

    def _on_node(self, maker: Call, _: object = None) -> None:
        if maker is not self._current and self._is_mine():
            self._meter.pause()
            self._move_in_backward(maker)
            self._meter.resume()

    def _hook_graph(self, outputs: Any, hooks: contextlib.ExitStack) -> None:
        edges = (getattr(each, "grad_fn", getattr(each, "node", None)) for each in outputs)
        seen = {node for node in edges if node}
        waiting = list(seen)
        while waiting:
            node = waiting.pop()
            found = {earlier for earlier, _ in node.next_functions if earlier} - seen
            seen |= found
            waiting += found
            # A parameter's gradient is accumulated straight after the node that made it.
            if not hasattr(node, "variable"):
                maker = self._makers[bisect.bisect(self._numbers, node._sequence_nr()) - 1]
                hooks.enter_context(node.register_prehook(functools.partial(self._on_node, maker)))

    def _run_backward(self, run: Callable[..., Any], outputs: Any, *args: Any, **kw: Any) -> Any:
        if not self._is_mine():
            return run(outputs, *args, **kw)
        self._meter.pause()
        start, base = self._current, self._base
        with contextlib.ExitStack() as hooks:
            self._hook_graph(outputs, hooks)
            self._base = base or start
            self._move_in_backward(start)
            self._meter.resume()
            try:
                return run(outputs, *args, **kw)
            finally:
                self._meter.pause()
                self._move(start)
                self._base = base
                hooks.close()
                self._meter.resume()

    def _recomputing(self, recompute: Callable[..., Any]) -> Callable[..., Any]:
        """A checkpoint is recomputed inside whichever node first needs it, but is its caller's."""
        caller = self._current

        def in_caller(*args: Any) -> Any:
            interrupted = self._current
            self._on_node(caller)
            try:
                return recompute(*args)
            finally:
                self._on_node(interrupted)

        return in_caller

    @contextlib.contextmanager
    def following(self) -> Iterator[None]:
        torch = self._torch
        run = torch.autograd._engine_run_backward
        frame = torch.utils.checkpoint._CheckpointFrame
        make = frame.__init__
        with contextlib.ExitStack() as undo:

            def replace(owner: Any, name: str, value: object) -> None:
                undo.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, value)

            module = torch.nn.modules.module
            undo.enter_context(module.register_module_forward_pre_hook(self._enter))
            undo.enter_context(module.register_module_forward_hook(self._leave, always_call=True))
            replace(
                torch.autograd, "_engine_run_backward", functools.partial(self._run_backward, run)
            )
            replace(
                frame,
                "__init__",
                lambda new, again, *rest, **kw: make(new, self._recomputing(again), *rest, **kw),
            )
            try:
                yield
            finally:
                self._move(self.root)  # Ctrl-C skips the hooks
                self._thread = 0  # a graph may outlive the step
