"""Making arrays. With no device, a new one is on the default device."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from .. import _copying, _core, _sequences
from .._arguments import Integers
from .._computing import element_index, evaluate
from .._dtypes import DTypeLike, name_of, optional_name_of
from .._errors import InvalidInputError
from .._imports import view_of
from .._operators import Expression, cast, where
from .._runtime import default_device
from .._values import values_of
from ._array import Array, array_of
from ._data_types import DEFAULT_FLOAT, dtype_of
from ._operands import ArrayLike, expression_of, is_integral, mode_for


def _or_float(dtype: DTypeLike | None) -> str:
    return DEFAULT_FLOAT if dtype is None else dtype_of(dtype)


def _like(x: ArrayLike, dtype: DTypeLike | None, device: str | None) -> dict[str, Any]:
    model = expression_of(x)
    name = model.dtype if dtype is None else dtype
    return {"shape": model.shape, "dtype": name, "device": device or model.device}


def _diagonal_number(ndim: int) -> Expression:
    """0 on the main diagonal of the last two axes, and more above it."""
    if ndim < 2:
        raise InvalidInputError(f"a triangle takes 2 axes or more, not {ndim}")
    return element_index(ndim - 1) - element_index(ndim - 2)


def asarray(
    obj: Any,
    /,
    *,
    dtype: DTypeLike | None = None,
    device: str | None = None,
    copy: bool | None = None,
) -> Array:
    """Shares the object's memory if it can, unless `copy` is true.

    With no device, lists and other libraries' host arrays go to the default one, unless `copy` is
    false. A value that does not fit an integer dtype raises ConversionError.
    """
    name = None if dtype is None else dtype_of(dtype)
    is_ours = isinstance(obj, _core.Array | _core.Expression)
    view = view_of(obj)
    if view is None and copy is False:
        raise InvalidInputError(f"copy=False, but this {type(obj).__name__} has no memory to share")
    if view is None:
        source = array_of(obj if is_ours else values_of(obj, name, mode_for(name)))
    else:
        source = array_of(view)
    if device is None and copy is not False and not is_ours and source.device == "cpu":
        device = default_device()

    result = array_of(_copying.asarray(source, name, device, mode_for(name)))
    if result is not source and copy is False:
        raise InvalidInputError(
            f"copy=False, but it takes a copy to get {result.dtype} on {result.device} "
            f"from {source.dtype} on {source.device}"
        )
    return result.to() if copy and result is source else result


def from_dlpack(x: Any, /, *, device: str | None = None, copy: bool | None = None) -> Array:
    """Shares the memory of an object that has `__dlpack__`, on the device where that is."""
    if not hasattr(x, "__dlpack__"):
        raise AttributeError(f"this {type(x).__name__} has no __dlpack__; use asarray")
    view = view_of(x)
    return asarray(x if view is None else view, device=device, copy=copy)


def _sequence(make: Callable[[str | None], Expression], dtype: str | None) -> Array:
    """A float may overflow, so `make` is asked for it in full, and it is narrowed afterwards."""
    values = make(dtype if dtype is None or is_integral(dtype) else "float64")
    return array_of(values.to(dtype=dtype, mode=mode_for(dtype)))


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DTypeLike | None = None,
    device: str | None = None,
) -> Array:
    """From `start` up or down to `stop`, and without it. By default it is int64 or float64."""
    make = partial(_sequences.arange, start, stop, step, device=device)
    return _sequence(make, optional_name_of(dtype))


def linspace(
    start: float,
    stop: float,
    /,
    num: int,
    *,
    dtype: DTypeLike | None = None,
    device: str | None = None,
    endpoint: bool = True,
) -> Array:
    """`num` evenly spaced values. Without `endpoint`, they end a step short of `stop`."""
    make = partial(_sequences.linspace, start, stop, num, endpoint, device=device)
    return _sequence(make, name_of(_or_float(dtype)))


def empty(shape: Integers, *, dtype: DTypeLike | None = None, device: str | None = None) -> Array:
    """An array whose elements are not set. By default it is float64."""
    return array_of(_copying.empty(shape, _or_float(dtype), device))


def full(
    shape: Integers, fill_value: float, *, dtype: DTypeLike | None = None, device: str | None = None
) -> Array:
    """With no dtype, it has the value's: bool, int64 or float64."""
    element: Any = asarray(fill_value, dtype=dtype, device="cpu")
    return array_of(_copying.full(shape, element, device=device))


def ones(shape: Integers, *, dtype: DTypeLike | None = None, device: str | None = None) -> Array:
    """As `empty`, with every element 1."""
    return full(shape, 1, dtype=_or_float(dtype), device=device)


def zeros(shape: Integers, *, dtype: DTypeLike | None = None, device: str | None = None) -> Array:
    """As `empty`, with every element 0."""
    return full(shape, 0, dtype=_or_float(dtype), device=device)


def empty_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: str | None = None
) -> Array:
    """As `empty`, with the shape of `x`, and by default its dtype and device."""
    return empty(**_like(x, dtype, device))


def full_like(
    x: ArrayLike, /, fill_value: float, *, dtype: DTypeLike | None = None, device: str | None = None
) -> Array:
    """As `full`, with the shape of `x`, and by default its dtype and device."""
    return full(fill_value=fill_value, **_like(x, dtype, device))


def ones_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: str | None = None
) -> Array:
    """As `full_like`, with every element 1."""
    return full_like(x, 1, dtype=dtype, device=device)


def zeros_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: str | None = None
) -> Array:
    """As `full_like`, with every element 0."""
    return full_like(x, 0, dtype=dtype, device=device)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DTypeLike | None = None,
    device: str | None = None,
) -> Array:
    """A matrix of zeros, with ones on the diagonal that is `k` above the main one."""
    matrix = empty((n_rows, n_rows if n_cols is None else n_cols), dtype=dtype, device=device)
    return array_of(evaluate(_diagonal_number(2) == operator.index(k), matrix))


def tril(x: ArrayLike, /, *, k: int = 0) -> Array:
    """A copy of each matrix, with zeros above the diagonal `k`."""
    values = expression_of(x)
    is_kept = _diagonal_number(values.ndim) <= operator.index(k)
    return array_of(where(is_kept, values, cast(0, values.dtype)))


def triu(x: ArrayLike, /, *, k: int = 0) -> Array:
    """A copy of each matrix, with zeros below the diagonal `k`."""
    values = expression_of(x)
    is_kept = _diagonal_number(values.ndim) >= operator.index(k)
    return array_of(where(is_kept, values, cast(0, values.dtype)))


def meshgrid(*arrays: ArrayLike, indexing: Literal["xy", "ij"] = "xy") -> list[Array]:
    """For each vector, a new array that varies along one axis. "xy" swaps the first two axes."""
    if indexing not in ("xy", "ij"):
        raise InvalidInputError(f'indexing is "xy" or "ij", not {indexing!r}')
    vectors = list(map(array_of, arrays))
    if any(vector.ndim != 1 for vector in vectors):
        raise InvalidInputError(f"meshgrid takes vectors, not {[each.shape for each in vectors]}")
    axes = list(range(len(vectors)))
    if indexing == "xy":
        axes[:2] = reversed(axes[:2])
    shape = [vectors[axis].size for axis in axes]
    return [
        vector.reshape(vector.size, *[1] * (len(axes) - 1 - axis)).broadcast_to(shape).to()
        for vector, axis in zip(vectors, axes, strict=True)
    ]
