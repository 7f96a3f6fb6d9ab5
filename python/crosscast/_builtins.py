"""A function for each row of the built-in table. _builtins.pyi is generated from that table too."""

from collections.abc import Callable

from . import _core
from ._meanings import MEANINGS
from ._operators import Expression, Operand, apply


def _builtin(name: str, results: int) -> Callable[..., object]:
    def call(*arguments: Operand) -> Expression | tuple[Expression, ...]:
        values = tuple(apply(name, *arguments, result=k) for k in range(results))
        return values if results > 1 else values[0]

    call.__name__ = call.__qualname__ = name
    call.__doc__ = MEANINGS[name]
    return call


# `min` and `max` also reduce, and so are defined with the algorithms.
_functions = {name: _builtin(name, n) for name, n in _core.builtins if name not in ("min", "max")}
globals().update(_functions)
__all__ = list(_functions)
