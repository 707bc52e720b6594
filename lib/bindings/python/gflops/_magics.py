"""IPython's %gflops, which is to bench as %timeit is to timeit, and %%gflops, which runs once."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable
from typing import Any

from . import _bench, _deferred
from ._region import prepare_site, region


def _compile(shell: Any, source: str, scope: dict[str, Any]) -> Callable[[], tuple[Any, ...]]:
    """A function that runs the source, and gives its last expression and what it has assigned."""
    python = shell.transform_cell(source)
    file = shell.compile.cache(python)  # for tracebacks
    tree = shell.transform_ast(shell.compile.ast_parse(python, file))
    last: ast.expr = ast.Constant(None, lineno=1, col_offset=0)
    if tree.body and isinstance(tree.body[-1], ast.Expr):
        last = tree.body.pop().value
    names = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store}
    statements = shell.compile(tree, file, "exec")
    expression = shell.compile(ast.Expression(last), file, "eval")

    def run() -> tuple[Any, ...]:
        exec(statements, scope)
        return (eval(expression, scope), *map(scope.get, names))

    return run


def load_ipython_extension(shell: Any) -> None:
    from_ipython: Any = sys.modules["IPython.core.magic"]

    def gflops(line: str, cell: str | None = None, local_ns: dict[str, Any] | None = None) -> Any:
        """Counts floating-point operations, and rates them against this machine's peak.

        %gflops [-o] STATEMENT   runs it many times, as %timeit does; -o returns the Result
        %%gflops [NAME]          runs the cell once in a region, and shows the region
        """
        display = sys.modules["IPython"].display.display
        line = line.strip()
        if cell is None:
            returns, line = line.startswith("-o "), line.removeprefix("-o ").strip()
            if not line:
                raise from_ipython.UsageError("%gflops needs a statement, as in %gflops a @ b")
            # A copy, so that the many runs assign nothing in the notebook.
            run = _compile(shell, line, shell.user_ns | (local_ns or {}))
            result = _bench.measure(line, prepare_site(), run)
            return result if returns else display(result)

        run = _compile(shell, cell, shell.user_ns)
        with region(line or f"cell {shell.displayhook.prompt_count}") as measured:
            values = run()
            for value in values:
                _deferred.wait(value)
        display(measured)
        return None if cell.rstrip().endswith(";") else values[0]

    magic = from_ipython.no_var_expand(from_ipython.needs_local_scope(gflops))
    shell.register_magic_function(magic, "line_cell")


def load_if_running() -> None:
    get_shell = getattr(sys.modules.get("IPython"), "get_ipython", None)
    if get_shell and (shell := get_shell()):
        load_ipython_extension(shell)
