"""Lazy values, and Python's operators on them, which mean what they do in NumPy."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, overload

from . import _core, _dtypes
from ._arguments import is_named_by
from ._errors import InvalidInputError
from ._foreign import ForeignOperand, refuse_in_place
from ._keys import Key, lazy_on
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


def _again_with_lists_moved(operation: Callable[..., _Result], *operands: Operand) -> _Result:
    """For a handler of InvalidInputError, whose cause may be a list beside another device's array.

    Looking for lists only then costs the usual call nothing.
    """
    devices = set()
    for each in operands:
        if isinstance(each, _core.Array | _core.Expression):
            with suppress(InvalidInputError):  # An expression of no array has no device.
                devices.add(each.device)
    devices.discard("cpu")
    if len(devices) != 1 or not any(isinstance(each, _LISTS) for each in operands):
        raise
    device = devices.pop()
    return operation(
        *(lazy_on(device, values_of(x)) if isinstance(x, _LISTS) else x for x in operands)
    )


def apply(name: str, *arguments: Operand, result: int = 0) -> Expression:
    if (quick := _core.try_apply(Expression, name, arguments, result)) is not None:
        return quick
    try:
        operands = [lazy(each) for each in arguments]
    except TooWideError:
        operands = narrowed(arguments, lambda probes: _core.apply(name, probes, 0))
    try:
        return Expression(_core.apply(name, operands, result))
    except InvalidInputError:
        return _again_with_lists_moved(
            lambda *moved: apply(name, *moved, result=result), *arguments
        )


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
    except InvalidInputError:
        return _again_with_lists_moved(where, condition, a, b)


def literal_in(dtype: str, number: float) -> Expression:
    """A number as an operation in `dtype` holds it: in a float32, if that is a narrow float."""
    return where(False, cast(1, dtype), number)


def lazy_or_int(value: Operand) -> Operand:
    """An int stays one, since a wide one is lazy only when it is known what it meets."""
    return value if isinstance(value, int) else lazy(value)


@overload
def both_ways(operation: str) -> tuple[_Binary[Expression], _Binary[Expression]]: ...
@overload
def both_ways(operation: _Binary[_Result]) -> tuple[_Binary[_Result], _Binary[_Result]]: ...
def both_ways(operation: str | _Binary[Any]) -> tuple[_Binary[Any], _Binary[Any]]:
    """An operator and its reflection, from a function or the name of a built-in."""

    def forward(a: Operand, b: Operand) -> Any:
        if not isinstance(operation, str):
            try:
                return operation(a, b)
            except InvalidInputError:
                return _again_with_lists_moved(operation, a, b)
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
    __truediv__, __rtruediv__ = both_ways(lambda a, b: _arithmetic.divide(a, b))
    __floordiv__, __rfloordiv__ = both_ways(lambda a, b: _arithmetic.floor_divmod(a, b)[0])
    __mod__, __rmod__ = both_ways(lambda a, b: _arithmetic.floor_divmod(a, b)[1])
    __pow__, __rpow__ = both_ways(lambda a, b: _arithmetic.power(a, b))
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
        other = lazy_or_int(b)
    except TooWideError:
        raise
    except TypeError:  # None, a string and the like are simply unequal.
        return NotImplemented  # type: ignore[no-any-return]
    return apply(name, a, b if isinstance(b, _LISTS) else other)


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
        return result if device is None or is_named_by(result.device, device) else result.to(device)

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


from . import _arithmetic  # noqa: E402 (it is built on all of the above)
