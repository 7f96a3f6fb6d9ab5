"""Reductions, running totals and differences. With no `axis`, a reduction takes all of them."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from .. import _reductions
from .._arguments import Integers
from .._dtypes import DTypeLike, is_narrow_float, is_whole
from .._errors import InvalidInputError
from .._operators import Expression, apply, cast
from .._ordering import inclusive_scan
from ._array import Array, array_of
from ._axes import along, axes_of, axis_of, required_axis
from ._creation import full
from ._data_types import DEFAULT_FLOAT, DEFAULT_INTEGER, dtype_of
from ._formulas import truth
from ._manipulation import concat
from ._operands import ArrayLike, expression_of


def reduced(
    reduction: Callable[..., Any],
    x: ArrayLike,
    axis: Integers | None,
    keepdims: bool,
    dtype: str | None = None,
) -> Array:
    """Names the axes to a top-level reduction, which then gives an array and never a number."""
    values = expression_of(x)
    return array_of(reduction(values, axis=axes_of(axis, values.ndim), keepdims=keepdims), dtype)


def _terms(x: ArrayLike, dtype: DTypeLike | None) -> Expression:
    """In the dtype of their sum or product. By default, integers widen to 64 bits."""
    values = expression_of(x)
    if dtype is not None:
        return cast(values, dtype_of(dtype), "unchecked")
    if not is_whole(values.dtype):
        return values
    return cast(values, "uint64" if values.dtype.startswith("uint") else DEFAULT_INTEGER)


def _mean_dtype(x: ArrayLike) -> str:
    dtype = expression_of(x).dtype
    return DEFAULT_FLOAT if is_whole(dtype) else dtype


def _variance(x: ArrayLike, axis: Integers | None, correction: float, keepdims: bool) -> Array:
    """That of narrow floats is still a float32."""
    shape = expression_of(x).shape
    count = math.prod(shape[each] for each in axes_of(axis, len(shape)))
    variance = reduced(partial(_reductions.var, ddof=correction), x, axis, keepdims)
    if count <= correction:
        variance[...] = math.nan
    return variance


def _cumulative(
    combine: Literal["sum", "prod"], terms: Expression, axis: int | None, include_initial: bool
) -> Array:
    axis = required_axis(axis, terms.ndim, f"cumulative_{combine}")
    wide = cast(terms, "float32") if is_narrow_float(terms.dtype) else terms
    totals = array_of(inclusive_scan(wide, combine, axis=axis), terms.dtype)
    if not include_initial:
        return totals
    shape = [*terms.shape[:axis], 1, *terms.shape[axis + 1 :]]
    initial = full(shape, int(combine == "prod"), dtype=totals.dtype, device=totals.device)
    return concat([initial, totals], axis=axis)


def all(x: ArrayLike, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Whether no element is zero."""
    conjunction = partial(_reductions.reduce, combine="min", initial=True)
    return reduced(conjunction, truth(expression_of(x)), axis, keepdims)


def any(x: ArrayLike, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """Whether some element is not zero."""
    disjunction = partial(_reductions.reduce, combine="max", initial=False)
    return reduced(disjunction, truth(expression_of(x)), axis, keepdims)


def max(x: ArrayLike, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """The greatest element, which is NaN if any is. There must be one."""
    return reduced(_reductions.max, x, axis, keepdims)


def min(x: ArrayLike, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """The least element, which is NaN if any is. There must be one."""
    return reduced(_reductions.min, x, axis, keepdims)


def sum(
    x: ArrayLike,
    /,
    *,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
) -> Array:
    """By default, floats keep their dtype and integers widen to 64 bits."""
    terms = _terms(x, dtype)
    return reduced(_reductions.sum, terms, axis, keepdims, terms.dtype)


def prod(
    x: ArrayLike,
    /,
    *,
    axis: Integers | None = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
) -> Array:
    """The product, in the dtype of `sum`."""
    terms = _terms(x, dtype)
    return reduced(_reductions.prod, terms, axis, keepdims, terms.dtype)


def mean(x: ArrayLike, /, *, axis: Integers | None = None, keepdims: bool = False) -> Array:
    """That of integers is a float64, and that of no elements is NaN."""
    return reduced(_reductions.mean, x, axis, keepdims, _mean_dtype(x))


def var(
    x: ArrayLike,
    /,
    *,
    axis: Integers | None = None,
    correction: float = 0.0,
    keepdims: bool = False,
) -> Array:
    """The variance. Its divisor is the count less `correction`; if that is not positive, NaN."""
    return array_of(_variance(x, axis, correction, keepdims), _mean_dtype(x))


def std(
    x: ArrayLike,
    /,
    *,
    axis: Integers | None = None,
    correction: float = 0.0,
    keepdims: bool = False,
) -> Array:
    """The square root of `var`."""
    return array_of(apply("sqrt", _variance(x, axis, correction, keepdims)), _mean_dtype(x))


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """Running sums, in the dtype of `sum`. With `include_initial`, a 0 comes first."""
    return _cumulative("sum", _terms(x, dtype), axis, include_initial)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """Running products, in the dtype of `sum`. With `include_initial`, a 1 comes first."""
    return _cumulative("prod", _terms(x, dtype), axis, include_initial)


def diff(
    x: ArrayLike,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Array:
    """Each element less the one before it, `n` times over, after the parts have been joined."""
    if operator.index(n) < 0:
        raise InvalidInputError(f"cannot take differences {n} times")
    parts = [part for part in (prepend, x, append) if part is not None]
    array = concat(parts, axis=axis) if len(parts) > 1 or n == 0 else array_of(x)
    axis = axis_of(axis, array.ndim)
    for _ in range(n):
        array = array[along(axis, slice(1, None))] - array[along(axis, slice(-1))]
    return array
