"""Results whose work has not been done when the function returns."""

from __future__ import annotations

import sys
import types
from typing import Any


def refuse(result: object) -> None:
    """A count of 0 for work that has not begun would be a wrong answer."""
    if isinstance(result, types.GeneratorType | types.CoroutineType | types.AsyncGeneratorType):
        raise TypeError(
            f"the function only made a {type(result).__name__}, which has not run; "
            "pass one that runs it, such as lambda: list(f())"
        )


def wait(value: object) -> bool:
    """Waits for the JAX arrays in any pytree, and tells whether it has some."""
    jax: Any = sys.modules.get("jax")
    if value is None or not hasattr(jax, "tree_util"):
        return False
    try:
        leaves = [value] if isinstance(value, jax.Array) else jax.tree_util.tree_leaves(value)
    except Exception:  # it is no pytree: it has a cycle, or keys that cannot be sorted
        return False
    found = False
    for leaf in leaves:
        if isinstance(leaf, jax.Array) and not isinstance(leaf, jax.core.Tracer):
            found = True
            if not leaf.is_deleted():
                leaf.block_until_ready()
    return found
