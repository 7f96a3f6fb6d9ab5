"""From the arguments of a function to the expressions that it computes with."""

from __future__ import annotations

from typing import TypeAlias

from .. import _core
from .._array import Array
from .._dtypes import BUILT_IN, Mode, is_whole
from .._keys import lazy_on
from .._operators import Expression, Operand, cast, lazy
from .._values import is_wide, values_of

#: The namespace's own array, a plain crosscast.Array, or an expression.
ArrayLike: TypeAlias = Array | Expression


def expression_of(x: Operand) -> Expression:
    """For an argument that must be an array."""
    if isinstance(x, int | float):
        raise TypeError(f"expected an array, not the number {x!r}; make one with asarray")
    return Expression(lazy(x if isinstance(x, _core.Array | _core.Expression) else values_of(x)))


def on_one_device(*arguments: Operand) -> list[Operand]:
    """An expression for each array, while Python's numbers stay as they are.

    Libraries often make a constant without naming a device, so an array with no axes on the CPU
    goes to the device of the others, as in PyTorch. Any other mixture is an error when it is used.
    """
    operands = [x if isinstance(x, int | float) else expression_of(x) for x in arguments]
    arrays = {place: x for place, x in enumerate(operands) if isinstance(x, Expression)}
    if not arrays:
        raise TypeError("at least one operand must be an array; make one with asarray")
    if device := next((x.device for x in arrays.values() if x.device != "cpu"), None):
        for place, x in arrays.items():
            if x.device == "cpu" and not x.shape:
                operands[place] = Expression(lazy_on(device, x.to(mode="unchecked")))
    return operands


def beside(value: Operand, other: Operand) -> Operand:
    """A Python number takes the dtype of the floats that it meets, even if it overflows there."""
    may_overflow = isinstance(value, float) or is_wide(value)
    if may_overflow and isinstance(other, _core.Expression | Array) and not is_whole(other._dtype):
        return cast(float(value) if isinstance(value, float) else value, other._dtype, "unchecked")
    return value


def pair(x1: Operand, x2: Operand) -> tuple[Operand, Operand]:
    """The operands of a binary function, of which one may be a Python number."""
    a, b = on_one_device(x1, x2)
    return beside(a, b), beside(b, a)


def is_integral(dtype: str) -> bool:
    """Whether it is a signed or an unsigned integer."""
    return BUILT_IN.get(dtype) in ("i", "u")


def mode_for(dtype: str | None) -> Mode:
    """How a new array takes its values: a float may overflow, and an integer must fit."""
    return "checked" if dtype is None or is_integral(dtype) else "unchecked"
