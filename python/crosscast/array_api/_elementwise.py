"""The elementwise functions. Each makes a new array, in one pass."""

from __future__ import annotations

import operator
from functools import partial

from .._operators import apply
from . import _formulas
from ._array import Array, array_of, binary
from ._creation import zeros_like
from ._operands import ArrayLike, expression_of, pair


def _builtin(name: str, x: ArrayLike) -> Array:
    return array_of(apply(name, expression_of(x)))


def abs(x: ArrayLike, /) -> Array:
    """The magnitude, in the same dtype."""
    return array_of(operator.abs(expression_of(x)))


def acos(x: ArrayLike, /) -> Array:
    """The inverse cosine, in radians."""
    return _builtin("acos", x)


def acosh(x: ArrayLike, /) -> Array:
    """The inverse hyperbolic cosine."""
    return _builtin("acosh", x)


def add(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 + x2`. Integers wrap."""
    return binary(operator.add, x1, x2)


def asin(x: ArrayLike, /) -> Array:
    """The inverse sine, in radians."""
    return _builtin("asin", x)


def asinh(x: ArrayLike, /) -> Array:
    """The inverse hyperbolic sine."""
    return _builtin("asinh", x)


def atan(x: ArrayLike, /) -> Array:
    """The inverse tangent, in radians."""
    return _builtin("atan", x)


def atan2(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """The angle of the point (`x2`, `x1`), from -pi to pi."""
    return binary(partial(apply, "atan2"), x1, x2)


def atanh(x: ArrayLike, /) -> Array:
    """The inverse hyperbolic tangent."""
    return _builtin("atanh", x)


def bitwise_and(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 & x2`."""
    return binary(operator.and_, x1, x2)


def bitwise_invert(x: ArrayLike, /) -> Array:
    """Flips every bit."""
    return array_of(~expression_of(x))


def bitwise_left_shift(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 << x2`, which is 0 once the count reaches the width."""
    return binary(_formulas.shift_left, x1, x2)


def bitwise_or(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 | x2`."""
    return binary(operator.or_, x1, x2)


def bitwise_right_shift(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 >> x2`, which is 0 or -1 once the count reaches the width."""
    return binary(_formulas.shift_right, x1, x2)


def bitwise_xor(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 ^ x2`."""
    return binary(operator.xor, x1, x2)


def ceil(x: ArrayLike, /) -> Array:
    """Rounds up. The dtype stays."""
    return array_of(_formulas.whole_number("ceil", expression_of(x)))


def clip(
    x: ArrayLike, /, min: ArrayLike | float | None = None, max: ArrayLike | float | None = None
) -> Array:
    """Within the bounds, and in the dtype of `x`. It is NaN where `x` or a bound is."""
    values = expression_of(x)
    for limit, bound in ((_formulas.minimum, max), (_formulas.maximum, min)):
        if bound is not None:
            given = bound if isinstance(bound, int | float) else expression_of(bound)
            values = limit(*pair(values, _formulas.bound_in(values._dtype, given)))
    return array_of(values)


def conj(x: ArrayLike, /) -> Array:
    """A copy, since every dtype is real."""
    return positive(x)


def copysign(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """The magnitude of `x1` with the sign of `x2`."""
    return binary(partial(apply, "copysign"), x1, x2)


def cos(x: ArrayLike, /) -> Array:
    """The cosine of an angle in radians."""
    return _builtin("cos", x)


def cosh(x: ArrayLike, /) -> Array:
    """The hyperbolic cosine."""
    return _builtin("cosh", x)


def divide(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 / x2`. Integers give float64."""
    return binary(operator.truediv, x1, x2)


def equal(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 == x2`."""
    return binary(operator.eq, x1, x2)


def exp(x: ArrayLike, /) -> Array:
    """e to the power of `x`."""
    return _builtin("exp", x)


def expm1(x: ArrayLike, /) -> Array:
    """`exp(x) - 1`, and accurate near zero."""
    return _builtin("expm1", x)


def floor(x: ArrayLike, /) -> Array:
    """Rounds down. The dtype stays."""
    return array_of(_formulas.whole_number("floor", expression_of(x)))


def floor_divide(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 / x2`, rounded down."""
    return binary(_formulas.floor_divide, x1, x2)


def greater(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 > x2`."""
    return binary(operator.gt, x1, x2)


def greater_equal(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 >= x2`."""
    return binary(operator.ge, x1, x2)


def hypot(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`sqrt(x1**2 + x2**2)`, without overflow on the way."""
    return binary(partial(apply, "hypot"), x1, x2)


def imag(x: ArrayLike, /) -> Array:
    """Zeros, since every dtype is real."""
    return zeros_like(x)


def isfinite(x: ArrayLike, /) -> Array:
    """Whether it is neither infinite nor NaN."""
    return _builtin("isfinite", x)


def isinf(x: ArrayLike, /) -> Array:
    """Whether it is infinite."""
    return _builtin("isinf", x)


def isnan(x: ArrayLike, /) -> Array:
    """Whether it is NaN."""
    return _builtin("isnan", x)


def less(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 < x2`."""
    return binary(operator.lt, x1, x2)


def less_equal(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 <= x2`."""
    return binary(operator.le, x1, x2)


def log(x: ArrayLike, /) -> Array:
    """The natural logarithm."""
    return _builtin("log", x)


def log10(x: ArrayLike, /) -> Array:
    """The logarithm to base 10."""
    return _builtin("log10", x)


def log1p(x: ArrayLike, /) -> Array:
    """`log(1 + x)`, and accurate near zero."""
    return _builtin("log1p", x)


def log2(x: ArrayLike, /) -> Array:
    """The logarithm to base 2."""
    return _builtin("log2", x)


def logaddexp(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`log(exp(x1) + exp(x2))`, without overflow on the way."""
    return binary(_formulas.logaddexp, x1, x2)


def logical_and(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """Whether both are true."""
    return binary(lambda a, b: _formulas.truth(a) & _formulas.truth(b), x1, x2)


def logical_not(x: ArrayLike, /) -> Array:
    """Whether it is false."""
    return array_of(~_formulas.truth(expression_of(x)))


def logical_or(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """Whether either is true."""
    return binary(lambda a, b: _formulas.truth(a) | _formulas.truth(b), x1, x2)


def logical_xor(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """Whether exactly one is true."""
    return binary(lambda a, b: _formulas.truth(a) ^ _formulas.truth(b), x1, x2)


def maximum(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """The greater, or NaN if either is."""
    return binary(_formulas.maximum, x1, x2)


def minimum(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """The lesser, or NaN if either is."""
    return binary(_formulas.minimum, x1, x2)


def multiply(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 * x2`. Integers wrap."""
    return binary(operator.mul, x1, x2)


def negative(x: ArrayLike, /) -> Array:
    """`-x`."""
    return array_of(-expression_of(x))


def nextafter(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """The float next to `x1`, toward `x2`."""
    return binary(_formulas.nextafter, x1, x2)


def not_equal(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 != x2`."""
    return binary(operator.ne, x1, x2)


def positive(x: ArrayLike, /) -> Array:
    """A copy."""
    return array_of(expression_of(x))


def pow(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 ** x2`. An integer's exponent must not be negative."""
    return binary(operator.pow, x1, x2)


def real(x: ArrayLike, /) -> Array:
    """A copy, since every dtype is real."""
    return positive(x)


def reciprocal(x: ArrayLike, /) -> Array:
    """`1 / x`."""
    return array_of(1 / expression_of(x))


def remainder(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 % x2`, which has the sign of `x2`."""
    return binary(operator.mod, x1, x2)


def round(x: ArrayLike, /) -> Array:
    """Rounds to the nearest whole number, and a half to the even one. The dtype stays."""
    return array_of(_formulas.whole_number("rint", expression_of(x)))


def sign(x: ArrayLike, /) -> Array:
    """-1, 0 or 1, and NaN for NaN."""
    return array_of(_formulas.sign(expression_of(x)))


def signbit(x: ArrayLike, /) -> Array:
    """Whether the sign bit is set, as it is in -0."""
    return _builtin("signbit", x)


def sin(x: ArrayLike, /) -> Array:
    """The sine of an angle in radians."""
    return _builtin("sin", x)


def sinh(x: ArrayLike, /) -> Array:
    """The hyperbolic sine."""
    return _builtin("sinh", x)


def sqrt(x: ArrayLike, /) -> Array:
    """The square root."""
    return _builtin("sqrt", x)


def square(x: ArrayLike, /) -> Array:
    """`x * x`."""
    return array_of(expression_of(x) ** 2)


def subtract(x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1 - x2`. Integers wrap."""
    return binary(operator.sub, x1, x2)


def tan(x: ArrayLike, /) -> Array:
    """The tangent of an angle in radians."""
    return _builtin("tan", x)


def tanh(x: ArrayLike, /) -> Array:
    """The hyperbolic tangent."""
    return _builtin("tanh", x)


def trunc(x: ArrayLike, /) -> Array:
    """Rounds toward zero. The dtype stays."""
    return array_of(_formulas.whole_number("trunc", expression_of(x)))
