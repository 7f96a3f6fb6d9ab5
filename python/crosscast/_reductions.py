"""Reductions. Each gives a number; or with `axis` or `keepdims`, an Array on the input's device."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, TypeAlias, overload

from . import _core
from ._arguments import integers_of
from ._array import Array
from ._computing import Combination, Function, checked_combination, operand_dtype
from ._operators import Expression, Operand, apply, lazy
from ._values import is_wide, values_of

Axes: TypeAlias = SupportsIndex | Sequence[SupportsIndex]


def _axes_of(values: _core.Expression, axis: Axes | None) -> Sequence[int]:
    if axis is None:
        return range(len(values.shape))
    return integers_of(axis)


def _reduce(
    whole: Callable[..., float],
    along: Callable[..., _core.Array],
    e: Operand,
    axis: Axes | None,
    keepdims: bool,
    *more: float,
) -> Any:
    values = lazy(e)
    if axis is None and not keepdims:
        return whole(values, *more)
    return Array(along(values, _axes_of(values, axis), bool(keepdims), *more))


@overload
def sum(e: Operand) -> float: ...
@overload
def sum(e: Operand, *, axis: Axes | None = None, keepdims: bool = False) -> Any: ...
def sum(e: Operand, *, axis: Axes | None = None, keepdims: bool = False) -> Any:
    """Integers add up in 64 bits, and floats pairwise, along any axis."""
    return _reduce(_core.sum, _core.sum_along, e, axis, keepdims)


@overload
def prod(e: Operand) -> float: ...
@overload
def prod(e: Operand, *, axis: Axes | None = None, keepdims: bool = False) -> Any: ...
def prod(e: Operand, *, axis: Axes | None = None, keepdims: bool = False) -> Any:
    """In the dtype of `sum`. Integers wrap."""
    return _reduce(_core.prod, _core.prod_along, e, axis, keepdims)


@overload
def mean(e: Operand) -> float: ...
@overload
def mean(e: Operand, *, axis: Axes | None = None, keepdims: bool = False) -> Any: ...
def mean(e: Operand, *, axis: Axes | None = None, keepdims: bool = False) -> Any:
    """Of integers in float64, and of narrow floats in float32."""
    return _reduce(_core.mean, _core.mean_along, e, axis, keepdims)


@overload
def var(e: Operand, *, ddof: float = 0) -> float: ...
@overload
def var(
    e: Operand, *, axis: Axes | None = None, keepdims: bool = False, ddof: float = 0
) -> Any: ...
def var(e: Operand, *, axis: Axes | None = None, keepdims: bool = False, ddof: float = 0) -> Any:
    """The squared distances from the mean, summed and divided by the count less `ddof`."""
    return _reduce(_core.var, _core.var_along, e, axis, keepdims, ddof)


@overload
def min(a: Operand) -> float: ...
@overload
def min(a: Operand, b: Operand) -> Expression: ...
@overload
def min(a: Operand, *, axis: Axes | None = None, keepdims: bool = False) -> Any: ...
def min(a: Operand, b: Operand = None, *, axis: Axes | None = None, keepdims: bool = False) -> Any:
    """The least element, which is NaN if any is; or, of two operands, the built-in."""
    if b is None:
        return _reduce(_core.min, _core.min_along, a, axis, keepdims)
    if axis is not None or keepdims:
        raise TypeError("give min two operands or an axis, not both")
    return apply("min", a, b)


@overload
def max(a: Operand) -> float: ...
@overload
def max(a: Operand, b: Operand) -> Expression: ...
@overload
def max(a: Operand, *, axis: Axes | None = None, keepdims: bool = False) -> Any: ...
def max(a: Operand, b: Operand = None, *, axis: Axes | None = None, keepdims: bool = False) -> Any:
    """The greatest element, which is NaN if any is; or, of two operands, the built-in."""
    if b is None:
        return _reduce(_core.max, _core.max_along, a, axis, keepdims)
    if axis is not None or keepdims:
        raise TypeError("give max two operands or an axis, not both")
    return apply("max", a, b)


@overload
def argmin(e: Operand) -> int: ...
@overload
def argmin(e: Operand, *, axis: Axes | None = None, keepdims: bool = False) -> Any: ...
def argmin(e: Operand, *, axis: Axes | None = None, keepdims: bool = False) -> Any:
    """The position of the first NaN, or else of the first least element, in row-major order."""
    return _reduce(_core.argmin, _core.argmin_along, e, axis, keepdims)


@overload
def argmax(e: Operand) -> int: ...
@overload
def argmax(e: Operand, *, axis: Axes | None = None, keepdims: bool = False) -> Any: ...
def argmax(e: Operand, *, axis: Axes | None = None, keepdims: bool = False) -> Any:
    """The position of the first NaN, or else of the first greatest element, in row-major order."""
    return _reduce(_core.argmax, _core.argmax_along, e, axis, keepdims)


@overload
def reduce(e: Operand, combine: Combination, initial: float | None = None) -> float: ...
@overload
def reduce(
    e: Operand,
    combine: Combination,
    initial: float | None = None,
    *,
    axis: Axes | None = None,
    keepdims: bool = False,
) -> Any: ...
def reduce(
    e: Operand,
    combine: Combination,
    initial: float | None = None,
    *,
    axis: Axes | None = None,
    keepdims: bool = False,
) -> Any:
    """With `T combine(T, T)`, which must be associative and commutative, or a built-in's name."""
    values = lazy(e)
    dtype = operand_dtype(checked_combination(combine))
    if is_wide(initial):
        dtype = dtype or values._dtype
    start = None if initial is None else values_of(initial, dtype)
    is_whole = axis is None and not keepdims
    if is_whole and not isinstance(combine, str):
        return _core.reduce(values, combine, start)
    result = Array(
        _core.reduce_along(values, combine, _axes_of(values, axis), bool(keepdims), start)
    )
    return result.item() if is_whole else result


def reduce_vectors(e: Operand, combine: Function) -> Array:
    """As `reduce`, where T is a short vector. Gives its lanes."""
    return Array(_core.reduce_vectors(lazy(e), combine))


def reduce_by_key(
    keys: Operand, values: Operand, combine: Combination = "sum", *, equal: Function | None = None
) -> tuple[Array, Array]:
    """For each run of neighbours with equal keys: its first key, and its values combined."""
    how = checked_combination(combine)
    firsts, totals = _core.reduce_by_key(lazy(keys), lazy(values), how, equal)
    return Array(firsts), Array(totals)
