"""Lazy formulas, for where the standard's meaning is not that of an operator or a built-in.

Each binary one takes what `pair` gives.
"""

from __future__ import annotations

import math

from .._copying import asarray
from .._dtypes import is_narrow_float, is_whole, width_of
from .._operators import Expression, Operand, apply, cast, lazy, where


def _promoted(a: Operand, b: Operand) -> tuple[Expression, Expression]:
    dtype = apply("add", a, b)._dtype
    return cast(a, dtype), cast(b, dtype)


def truth(x: Operand) -> Expression:
    """Whether it is not zero."""
    return cast(x, "bool")


def whole_number(builtin: str, x: Expression) -> Expression:
    """Rounds floats by a built-in, which would make floats of integers too."""
    return x if is_whole(x._dtype) else apply(builtin, x)


def sign(x: Expression) -> Expression:
    """The built-in gives 0 for NaN, and a float for an integer."""
    return where(x > 0, True, where(x < 0, -1, abs(x)) if _is_signed(x) else x)


def _is_signed(x: Expression) -> bool:
    return not x._dtype.startswith(("uint", "bool"))


def maximum(a: Operand, b: Operand) -> Expression:
    """The built-in would ignore a NaN."""
    x, y = _promoted(a, b)
    return apply("max", x, y) if is_whole(x._dtype) else where((x > y) | (x != x), x, y)


def minimum(a: Operand, b: Operand) -> Expression:
    """The built-in would ignore a NaN."""
    x, y = _promoted(a, b)
    return apply("min", x, y) if is_whole(x._dtype) else where((x < y) | (x != x), x, y)


def floor_divide(a: Operand, b: Operand) -> Expression:
    """With an infinite operand, the standard prefers the plain quotient to Python's result."""
    x, y = _promoted(a, b)
    floored: Expression = x // y
    if is_whole(x._dtype):
        return floored
    return where(apply("isinf", x) | apply("isinf", y), x / y, floored)


def _is_within_width(count: Expression) -> Expression:
    width = width_of(count._dtype) if "int" in count._dtype else 8  # The shift judges other dtypes.
    return (count >= 0) & (count < width)


def shift_left(a: Operand, b: Operand) -> Expression:
    """The operator would take the count modulo the width."""
    x, count = _promoted(a, b)
    return where(_is_within_width(count), x << count, 0)


def shift_right(a: Operand, b: Operand) -> Expression:
    """Past the width, only the sign is left."""
    x, count = _promoted(a, b)
    return where(_is_within_width(count), x >> count, -cast(x < 0, x._dtype))


def logaddexp(a: Operand, b: Operand) -> Expression:
    """Equal operands are a case of their own, since two infinities have no difference."""
    x, y = _promoted(a, b)
    if is_whole(x._dtype):
        x, y = cast(x, "float64"), cast(y, "float64")
    excess = apply("log1p", apply("exp", -abs(x - y)))
    return apply("fmax", x, y) + where(x == y, math.log(2), excess)


def nextafter(a: Operand, b: Operand) -> Expression:
    """A narrow float would take a step of float32, and round back to where it was."""
    result = apply("nextafter", a, b)
    if is_narrow_float(result._dtype):
        raise TypeError(f"nextafter takes float32 or float64, not {result._dtype}; use astype")
    return result


def bound_in(dtype: str, bound: Operand) -> Operand:
    """A bound of `clip`, in the dtype of what it clips."""
    is_number = isinstance(bound, int | float)
    if not is_whole(dtype):
        return bound if is_number else cast(bound, dtype, "unchecked")
    if isinstance(bound, float) or not (is_number or is_whole(lazy(bound)._dtype)):
        raise TypeError(f"cannot clip {dtype} by a float; convert one of them with astype")
    if is_number:
        return asarray(bound, dtype, "cpu", "saturate").item()
    return cast(bound, dtype, "saturate")
