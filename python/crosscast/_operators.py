"""Lazy values, and Python's operators on them, which mean what they do in NumPy."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, overload

from . import _core, _dtypes
from ._errors import ConversionError, InvalidInputError
from ._foreign import ForeignOperand, refuse_in_place
from ._keys import Key
from ._runtime import runtime
from ._values import FLOAT64_OVERFLOW, TOO_WIDE, TooWideError, float_for, is_wide, values_of

if TYPE_CHECKING:
    from types import ModuleType

    from ._array import Array

#: An array of any library, an expression, nested lists or a number.
Operand: TypeAlias = Any
_Result = TypeVar("_Result")
_Binary: TypeAlias = Callable[[Operand, Operand], _Result]
_LISTS = (list, tuple, range)


def lazy(value: Operand) -> _core.Expression:
    if isinstance(value, _core.Expression):
        return value
    if isinstance(value, _core.Array):
        return _core.Expression(value)
    if (
        (numpy := sys.modules.get("numpy"))
        and isinstance(value, numpy.generic)
        and not isinstance(value, numpy.complexfloating)
    ):
        return _core.Expression._scalar(values_of(value))  # It keeps its dtype.
    if not isinstance(value, (int, float)):
        return _core.Expression(values_of(value))
    try:
        return _core.Expression(value)
    except TypeError:  # Of all numbers, the module refuses only a wide integer.
        raise TooWideError(TOO_WIDE) from None


def lazy_for(value: Operand, dtype: str | None, mode: _dtypes.Mode = "checked") -> _core.Expression:
    """As `lazy`, for a value that is about to be converted to `dtype`."""
    if is_wide(value):
        return _core.Expression._scalar(values_of(value, dtype, mode))
    return lazy(values_of(value, dtype, mode) if isinstance(value, _LISTS) else value)


def rounded_for(
    value: Operand,
    shape: Sequence[int],
    dtype: str | None,
    mode: _dtypes.Mode,
    rounding: _core.Rounding | None,
) -> _core.Expression:
    """As `lazy_for`, and rounded as a copy to an array of that shape would round it."""
    if rounding is None:
        return lazy_for(value, dtype, mode)
    source = lazy(value)
    return _core.rounded_for(runtime(), source, shape, dtype or source._dtype, rounding, mode)


def apply(name: str, *arguments: Operand, result: int = 0) -> Expression:
    if (quick := _core.try_apply(Expression, name, arguments, result)) is not None:
        return quick
    try:
        operands = [lazy(each) for each in arguments]
    except TooWideError:
        operands = narrowed(arguments, lambda probes: _core.apply(name, probes, 0))
    return Expression(_core.apply(name, operands, result))


def narrowed(
    arguments: Sequence[Operand], build: Callable[[list[_core.Expression]], _core.Expression]
) -> list[_core.Expression]:
    """Lazy operands for `build`, with a float that has the same effect for each wide integer."""

    def operands(replace: Callable[[int], Operand]) -> list[_core.Expression]:
        return [lazy(replace(each) if is_wide(each) else each) for each in arguments]

    dtype = _dtypes.lane_of(build(operands(lambda _: 1))._dtype)
    if dtype == "bool" and len(arguments) == 2:
        other = lazy(arguments[1] if is_wide(arguments[0]) else arguments[0])
        return operands(lambda integer: _comparable(integer, other))
    if _dtypes.is_whole(dtype):
        raise TooWideError(TOO_WIDE)
    try:
        dtype = _dtypes.lane_of(build(operands(lambda _: 1.0))._dtype)
    except InvalidInputError:  # It is an argument that must be an integer.
        raise TooWideError(TOO_WIDE) from None
    return operands(lambda n: lazy_for(n, dtype) if dtype == "float64" else float_for(n, dtype))


def _comparable(integer: int, other: _core.Expression) -> Operand:
    """What compares with `other` as a wide integer does."""
    beyond = float("inf" if integer > 0 else "-inf")
    if _dtypes.is_whole(other._dtype):
        return beyond
    if abs(integer) >= FLOAT64_OVERFLOW:  # It lies between the finite values and infinity.
        return where(apply("isinf", other), 0, beyond)
    return float_for(integer, _dtypes.lane_of(other._dtype))


def cast(
    value: Operand,
    dtype: _dtypes.DTypeLike,
    mode: _dtypes.Mode = "checked",
    *,
    rounding: _dtypes.Rounding | None = None,
    seed: int | None = None,
) -> Expression:
    """Converts each value. One that the mode refuses raises ConversionError on evaluation.

    `rounding` and `seed` are those of `Array.to`.
    """
    name = _dtypes.name_of(dtype)
    source = rounded_for(value, (), name, mode, _dtypes.chosen_rounding(rounding, seed))
    return Expression(_core.cast(runtime(), source, name, mode))


def where(condition: Operand, a: Operand, b: Operand) -> Expression:
    """`a` where the condition holds, and else `b`. Both are computed."""
    try:
        return Expression(_core.where(lazy(condition), lazy(a), lazy(b)))
    except TooWideError:
        return apply("where", lazy_for(condition, "bool"), a, b)


def literal_in(dtype: str, number: float) -> Expression:
    """A number as an operation in `dtype` holds it: in a float32, if that is a narrow float."""
    return where(False, cast(1, dtype), number)


def _lazy_or_int(value: Operand) -> Operand:
    """An int stays one, since a wide one is lazy only when it is known what it meets."""
    return value if isinstance(value, int) else lazy(value)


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


def _divide(a: Operand, b: Operand) -> Expression:
    a, b = _lazy_or_int(a), _lazy_or_int(b)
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


def _divmod(a: Operand, b: Operand) -> tuple[Expression, Expression]:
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


def _power(a: Operand, b: Operand) -> Expression:
    a, b = _lazy_or_int(a), _lazy_or_int(b)
    if type(b) is int and b == 2:
        return apply("multiply", a, a)
    dtype = apply("add", a, b)._dtype
    if not _dtypes.is_whole(dtype):
        return apply("pow", a, b)
    if type(b) is not int:
        return _power_by_array(cast(a, dtype.replace("bool", "int8")), Expression(lazy(b)))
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
    bits = cast(exponent, f"uint{_width_of(lane)}")  # This is what refuses a negative one.
    # A kernel has an argument for each scalar, so all the steps share these two.
    low_bit, one = cast(1, bits._dtype), cast(1, base._dtype)
    result = one
    for _ in range(min(6, _width_of(lane))):
        result = result * where(bits & low_bit, base, one)
        bits, base = bits >> low_bit, base * base

    # The base is now its own 64th power, which wraps to 0 if it was even. Otherwise it is 1 + u,
    # where 2^8 divides u, so the binomial series of (1 + u)^bits wraps to 0 after a few terms.
    width, word = _width_of(base._dtype), "u" + _dtypes.lane_of(base._dtype).removeprefix("u")
    u, count = (cast(each, word, "unchecked") for each in (base - one, bits))
    series = term = cast(1, word)
    for k in range(1, width // 8):
        twos = (k & -k).bit_length() - 1
        u_over_k = (u >> twos) * cast(pow(k >> twos, -1, 1 << width), word)
        term = term * (count - (k - 1)) * u_over_k
        series = series + term
    return result * where(base, cast(series, base._dtype, "unchecked"), bits == 0)


def _width_of(integer_dtype: str) -> int:
    return int(_dtypes.lane_of(integer_dtype).rpartition("int")[2])


@overload
def both_ways(operation: str) -> tuple[_Binary[Expression], _Binary[Expression]]: ...
@overload
def both_ways(operation: _Binary[_Result]) -> tuple[_Binary[_Result], _Binary[_Result]]: ...
def both_ways(operation: str | _Binary[Any]) -> tuple[_Binary[Any], _Binary[Any]]:
    """An operator and its reflection, from a function or the name of a built-in."""

    def forward(a: Operand, b: Operand) -> Any:
        if not isinstance(operation, str):
            return operation(a, b)
        quick = _core.try_apply(Expression, operation, (a, b), 0)
        return apply(operation, a, b) if quick is None else quick

    def reflected(b: Operand, a: Operand) -> Any:
        if not isinstance(a, (int, float)):
            refuse_in_place(a, sys._getframe().f_back)
        return forward(a, b)

    return forward, reflected


class Operators(ForeignOperand):
    """What arrays and expressions share. Each operator gives an Expression."""

    __slots__ = ()

    @property
    def dtype(self) -> str:
        """The dtype's name, which also equals that dtype of NumPy, JAX and PyTorch."""
        return _dtypes.comparable_name(self._dtype)  # type: ignore[attr-defined]

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        """`crosscast.array_api`, whose functions take arrays and expressions alike."""
        from . import array_api

        if api_version not in (None, array_api.__array_api_version__):
            raise InvalidInputError(
                f"crosscast.array_api follows version {array_api.__array_api_version__} "
                f"of the array API standard, not {api_version!r}"
            )
        return array_api

    __add__, __radd__ = both_ways("add")
    __sub__, __rsub__ = both_ways("subtract")
    __mul__, __rmul__ = both_ways("multiply")
    __truediv__, __rtruediv__ = both_ways(_divide)
    __floordiv__, __rfloordiv__ = both_ways(lambda a, b: _divmod(a, b)[0])
    __mod__, __rmod__ = both_ways(lambda a, b: _divmod(a, b)[1])
    __pow__, __rpow__ = both_ways(_power)
    __and__, __rand__ = both_ways("bit_and")
    __or__, __ror__ = both_ways("bit_or")
    __xor__, __rxor__ = both_ways("bit_xor")
    __lshift__, __rlshift__ = both_ways("shift_left")
    __rshift__, __rrshift__ = both_ways("shift_right")
    __lt__, __gt__ = both_ways("less")
    __le__, __ge__ = both_ways("less_equal")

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
        if not _dtypes.is_whole(x._dtype):
            return apply("fabs", x)
        return cast(apply("abs", x), x._dtype, "unchecked") if x._dtype.startswith("int") else x

    def __bool__(self) -> bool:
        x = +self
        if any(extent != 1 for extent in x.shape):
            raise ValueError(f"the shape {x.shape} has no one truth value; use max, min or sum")
        return bool(_core.max(x != 0))


def _compare(name: str, a: Operand, b: Operand) -> Expression:
    try:
        other = _lazy_or_int(b)
    except TooWideError:
        raise
    except TypeError:  # None, a string and the like are simply unequal.
        return NotImplemented  # type: ignore[no-any-return]
    return apply(name, a, other)


@cache
def _array_class() -> type[Array]:
    """Its module imports this one, and an import statement takes a microsecond each time."""
    from ._array import Array

    return Array


class Expression(_core.Expression, Operators):
    """A value for each element of a shape, not yet computed. See `evaluate`."""

    __slots__ = ()

    def lane(self, number: int) -> Expression:
        """One lane of a short vector."""
        return Expression(self._lane(number))

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    def to(
        self,
        device: str | _dtypes.DTypeLike | None = None,
        dtype: _dtypes.DTypeLike | None = None,
        mode: _dtypes.Mode = "checked",
        *,
        rounding: _dtypes.Rounding | None = None,
        seed: int | None = None,
    ) -> Array:
        """Computes it into a new array. The arguments are those of `Array.to`."""
        if device is None and dtype is None and rounding is None and mode == "checked":
            return _core.evaluate_as(_array_class(), self)
        device, name = _dtypes.device_and_dtype(device, dtype)
        source = rounded_for(self, (), name, mode, _dtypes.chosen_rounding(rounding, seed))
        result = _array_class()(_core.evaluate(runtime(), source, name, mode))
        return (
            result
            if device is None or result.device in (device, f"{device}:0")
            else result.to(device)
        )

    def astype(
        self,
        dtype: _dtypes.DTypeLike,
        mode: _dtypes.Mode = "checked",
        *,
        rounding: _dtypes.Rounding | None = None,
        seed: int | None = None,
    ) -> Expression:
        """The same as `cast`, and as lazy."""
        return cast(self, dtype, mode, rounding=rounding, seed=seed)

    def numpy(self) -> Any:
        """Computes it, as a NumPy array."""
        return self.to().numpy()

    def tolist(self) -> Any:
        """Computes it, as nested lists of Python numbers."""
        return self.to().tolist()

    def item(self) -> float:
        """Computes the only element, as a Python number."""
        if self.size != 1:
            raise ValueError(f"an expression of shape {self.shape} is not one number")
        return self.to().item()

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an expression with no axes has no length")
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        """As on its values. With only integers and slices, no other element is computed."""
        from ._array import selected

        parsed = Key(key, self)
        view = self._viewed(parsed.view)
        return selected(Expression(view).to() if parsed.is_basic else parsed.take(view), parsed)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("an expression has no memory to share")
        values = self.numpy()
        return values if dtype is None else values.astype(dtype, copy=False)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (
            Expression(self._viewed(lambda each: each._broadcast([0, *each.shape])))
            .to()
            .__dlpack_device__()
        )

    def __dlpack__(self, *, copy: bool | None = None, **options: Any) -> object:
        """Computes it, and exports the result."""
        if copy is False:
            raise BufferError("an expression has no memory to share")
        return self.to().__dlpack__(**options)

    def __repr__(self) -> str:
        return f"<crosscast.Expression of shape {self.shape} and dtype {self.dtype}>"
