"""NumPy's `/`, `//`, `%` and `**`, made of built-ins whose own rules are those of C."""

from __future__ import annotations

from . import _core, _dtypes
from ._errors import ConversionError
from ._operators import Expression, Operand, apply, cast, lazy, lazy_or_int, literal_in, where


def _is_whole(value: _core.Expression | int) -> bool:
    return isinstance(value, int) or _dtypes.is_whole(value._dtype)


def _converted(value: Operand, dtype: str) -> Expression:
    """An operand in the dtype that it promotes to. A literal is rounded to that, if it fits."""
    if isinstance(value, int | float):
        try:
            return cast(value, dtype)
        except ConversionError:
            return literal_in(dtype, value)
    x = Expression(lazy(value))
    return x if x._dtype == dtype else cast(x, dtype)


def _unrounded(x: Expression) -> Expression:
    """For a comparison that is a step of arithmetic, and so must not round a narrow float."""
    return cast(x, "float32") if _dtypes.is_narrow_float(x._dtype) else x


def divide(a: Operand, b: Operand) -> Expression:
    a, b = lazy_or_int(a), lazy_or_int(b)
    if _is_whole(a) and _is_whole(b):
        a, b = cast(a, "float64"), cast(b, "float64")
    return apply("divide", a, b)


def _whole_divmod(x: Expression, y: Expression, is_positive: bool) -> tuple[Expression, Expression]:
    """Each of the two takes one division. `is_positive` says what is known of `y`."""
    if x._dtype.startswith("uint"):
        return apply("divide", x, y), apply("modulo", x, y)
    if is_positive:
        # For a negative x it is ~(~x / y). Shifting by -1 is shifting by all but one bit.
        signs = x >> -1
        sizes, divisor = (cast(each, "u" + x._dtype, "unchecked") for each in (x ^ signs, y))
        quotient = cast(apply("divide", sizes, divisor), x._dtype, "unchecked") ^ signs
        return quotient, x - quotient * y
    quotient, rest = apply("divide", x, y), apply("modulo", x, y)
    is_inexact = (quotient * y != x) & (y != 0)
    return quotient - (is_inexact & ((x ^ y) < 0)), where(
        (rest != 0) & ((rest ^ y) < 0), rest + y, rest
    )


def floor_divmod(a: Operand, b: Operand) -> tuple[Expression, Expression]:
    """The quotient rounds down, so the remainder takes the divisor's sign."""
    dtype = apply("add", a, b)._dtype
    x, y = (_converted(each, "int8" if dtype == "bool" else dtype) for each in (a, b))
    if _dtypes.is_whole(dtype):
        return _whole_divmod(x, y, is_positive=type(b) is int and b > 0)
    rest = apply("modulo", x, y)
    exact_rest, divisor = _unrounded(rest), _unrounded(y)
    overshoots = (exact_rest != 0) & ((exact_rest < 0) != (divisor < 0))
    remainder = where(overshoots, rest + y, rest)

    # The difference is a multiple of y, so this is within a rounding of a whole number.
    nearly = (x - rest) / y - overshoots
    below = apply("floor", nearly)
    nearest = below + (_unrounded(nearly - below) > 0.5)
    whole = where(_unrounded(nearly) == 0, apply("copysign", 0, x / y), nearest)
    return (
        where(divisor == 0, x / y, whole),
        where(exact_rest == 0, apply("copysign", 0, y), remainder),
    )


def power(a: Operand, b: Operand) -> Expression:
    a, b = lazy_or_int(a), lazy_or_int(b)
    if type(b) is int and b == 2:
        return apply("multiply", a, a)
    dtype = apply("add", a, b)._dtype
    if not _dtypes.is_whole(dtype):
        return apply("pow", a, b)
    if type(b) is not int:
        return _power_by_array(
            cast(a, dtype.replace("bool", "int8")),
            Expression(lazy(b)),
        )
    if b < 0:
        raise TypeError("an integer's exponent must be 0 or more; cast the base to a float")
    result = base = cast(a, dtype)
    if b == 0:
        return base * 0 + 1
    for digit in f"{b:b}"[1:]:
        result = result * result * base if digit == "1" else result * result
    return result


def _power_by_array(base: Expression, exponent: Expression) -> Expression:
    """Squares and multiplies for the exponent's low six bits, and takes the rest in one step."""
    lane = _dtypes.lane_of(exponent._dtype).replace("bool", "uint8")
    # This is what refuses a negative one.
    bits = cast(exponent, f"uint{_dtypes.width_of(lane)}")
    # A kernel has an argument for each scalar, so all the steps share these two.
    low_bit, one = cast(1, bits._dtype), cast(1, base._dtype)
    result = one
    for _ in range(min(6, _dtypes.width_of(lane))):
        result = result * where(bits & low_bit, base, one)
        bits, base = bits >> low_bit, base * base

    # The base is now its own 64th power, which wraps to 0 if it was even. Otherwise it is 1 + u,
    # where 2^8 divides u, so the binomial series of (1 + u)^bits wraps to 0 after a few terms.
    width, word = (
        _dtypes.width_of(base._dtype),
        "u" + _dtypes.lane_of(base._dtype).removeprefix("u"),
    )
    u, count = (cast(each, word, "unchecked") for each in (base - one, bits))
    series = term = cast(1, word)
    for k in range(1, width // 8):
        twos = (k & -k).bit_length() - 1
        u_over_k = (u >> twos) * cast(pow(k >> twos, -1, 1 << width), word)
        term = term * (count - (k - 1)) * u_over_k
        series = series + term
    return result * where(base, cast(series, base._dtype, "unchecked"), bits == 0)
