"""Lazy values, and Python's operators on them, which mean what they do in NumPy."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

from . import _core, _dtypes, _imports
from ._runtime import runtime

#: An array of any library, an expression, nested lists or a number.
Operand: TypeAlias = Any
_Binary: TypeAlias = Callable[[Operand, Operand], "Expression"]


def lazy(value: Operand) -> _core.Expression:
    if isinstance(value, _core.Expression):
        return value
    if isinstance(value, _core.Array):
        return _core.Expression(value)
    if (numpy := sys.modules.get("numpy")) and isinstance(value, numpy.generic):
        return _core.Expression._scalar(_imports.values_of(value))  # It keeps its dtype.
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        raise OverflowError(f"{value} does not fit 64 bits")
    return _core.Expression(value if isinstance(value, int | float) else _imports.values_of(value))


def apply(name: str, *arguments: Operand, result: int = 0) -> Expression:
    return Expression(_core.apply(name, [lazy(each) for each in arguments], result))


def cast(value: Operand, dtype: _dtypes.DTypeLike, mode: _dtypes.Mode = "checked") -> Expression:
    """Converts each value. One that the mode refuses raises ConversionError on evaluation."""
    return Expression(_core.cast(runtime(), lazy(value), _dtypes.name_of(dtype), mode))


def where(condition: Operand, a: Operand, b: Operand) -> Expression:
    """`a` where the condition holds, and else `b`. Both are computed."""
    return Expression(_core.where(lazy(condition), lazy(a), lazy(b)))


def _promoted(a: Operand, b: Operand) -> tuple[Expression, Expression]:
    dtype = apply("add", a, b).dtype
    x, y = (Expression(lazy(each)) for each in (a, b))
    return x if x.dtype == dtype else cast(x, dtype), y if y.dtype == dtype else cast(y, dtype)


def _divide(a: Operand, b: Operand) -> Expression:
    a, b = lazy(a), lazy(b)
    if _dtypes.is_whole(a.dtype) and _dtypes.is_whole(b.dtype):
        a, b = cast(a, "float64"), cast(b, "float64")
    return apply("divide", a, b)


def _divmod(a: Operand, b: Operand) -> tuple[Expression, Expression]:
    """The quotient rounds down, so the remainder takes the divisor's sign."""
    x, y = _promoted(a, b)
    if x.dtype == "bool":
        x, y = cast(x, "int8"), cast(y, "int8")
    rest = apply("modulo", x, y)
    overshoots = (rest != 0) & ((rest < 0) != (y < 0))
    remainder = where(overshoots, rest + y, rest)
    if _dtypes.is_whole(x.dtype):
        return apply("divide", x, y) - overshoots, remainder

    # The difference is a multiple of y, so this is within a rounding of a whole number.
    nearly = (x - rest) / y - overshoots
    below = apply("floor", nearly)
    whole = where(nearly == 0, apply("copysign", 0, x / y), below + (nearly - below > 0.5))
    return where(y == 0, x / y, whole), where(rest == 0, apply("copysign", 0, y), remainder)


def _power(a: Operand, b: Operand) -> Expression:
    base = Expression(lazy(a))
    if type(b) is int and b == 2:
        return base * base
    if not _dtypes.is_whole(apply("add", base, b).dtype):
        return apply("pow", base, b)
    if type(b) is not int or b < 0:
        raise TypeError("an integer's exponent must be a Python int, 0 or more; or cast to a float")
    result = base * 0 + 1
    for digit in f"{b:b}":
        result = result * result * base if digit == "1" else result * result
    return result


def _both_ways(operation: str | _Binary) -> tuple[_Binary, _Binary]:
    def forward(a: Operand, b: Operand) -> Expression:
        return apply(operation, a, b) if isinstance(operation, str) else operation(a, b)

    return forward, lambda a, b: forward(b, a)


class Operators:
    """What arrays and expressions share. Each operator gives an Expression."""

    __slots__ = ()
    __array_priority__ = 100  # NumPy's arrays leave mixed operations to us.

    __add__, __radd__ = _both_ways("add")
    __sub__, __rsub__ = _both_ways("subtract")
    __mul__, __rmul__ = _both_ways("multiply")
    __truediv__, __rtruediv__ = _both_ways(_divide)
    __floordiv__, __rfloordiv__ = _both_ways(lambda a, b: _divmod(a, b)[0])
    __mod__, __rmod__ = _both_ways(lambda a, b: _divmod(a, b)[1])
    __pow__, __rpow__ = _both_ways(_power)
    __and__, __rand__ = _both_ways("bit_and")
    __or__, __ror__ = _both_ways("bit_or")
    __xor__, __rxor__ = _both_ways("bit_xor")
    __lshift__, __rlshift__ = _both_ways("shift_left")
    __rshift__, __rrshift__ = _both_ways("shift_right")
    __lt__, __gt__ = _both_ways("less")
    __le__, __ge__ = _both_ways("less_equal")

    def __eq__(self, other: Operand) -> Expression:  # type: ignore[override]
        return _compare("equal", self, other)

    def __ne__(self, other: Operand) -> Expression:  # type: ignore[override]
        return _compare("not_equal", self, other)

    def __pos__(self) -> Expression:
        return Expression(lazy(self))

    def __neg__(self) -> Expression:
        return apply("negate", self)

    def __invert__(self) -> Expression:
        return apply("bit_not", self)

    def __abs__(self) -> Expression:
        x = +self
        if not _dtypes.is_whole(x.dtype):
            return apply("fabs", x)
        return where(x < 0, -x, x) if x.dtype.startswith("int") else x

    def __bool__(self) -> bool:
        x = +self
        if any(extent != 1 for extent in x.shape):
            raise ValueError(f"the shape {x.shape} has no one truth value; use max, min or sum")
        return bool(_core.max(x != 0))


def _compare(name: str, a: Operand, b: Operand) -> Expression:
    try:
        other = lazy(b)
    except TypeError:  # None, a string and the like are simply unequal.
        return NotImplemented  # type: ignore[no-any-return]
    return apply(name, a, other)


class Expression(_core.Expression, Operators):
    """A value for each element of a shape, not yet computed. See `evaluate`."""

    __slots__ = ()

    def lane(self, number: int) -> Expression:
        """One lane of a short vector."""
        return Expression(self._lane(number))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        from ._exports import to_numpy

        if copy is False:
            raise ValueError("an expression has no memory to share")
        values = to_numpy(_core.evaluate(runtime(), self, None, "checked"), None)
        return values if dtype is None else values.astype(dtype, copy=False)

    def __repr__(self) -> str:
        return f"<crosscast.Expression of shape {self.shape} and dtype {self.dtype}>"
