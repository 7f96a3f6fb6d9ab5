"""Reading and writing through indices, and joining arrays."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any

from . import _core
from ._array import Array, value_for
from ._computing import Combination
from ._imports import destination_of
from ._keys import index_on
from ._operators import Expression, Operand, lazy


def _flat(values: Operand) -> _core.Expression:
    array = (
        values
        if isinstance(values, Array) and values.is_contiguous
        else Expression(lazy(values)).to()
    )
    return lazy(array.reshape(-1))


def take(a: Operand, indices: Any, axis: int | None = None) -> Array:
    """A new array, in whose shape that of the indices takes the place of the axis.

    With no axis, they count the elements in row-major order. A negative index counts from the end.
    Raises OutOfBoundsError for the first that is out of range.
    """
    values = lazy(a)
    if axis is None and len(values.shape) != 1:
        values = _flat(a)
    index = index_on(values.device, indices)
    return Array(_core.take_points(values, [index], operator.index(axis or 0)))


def scatter(
    a: Any, indices: Any, values: Operand, combine: Combination | None = None, *, axis: int = 0
) -> None:
    """Writes to the elements of `a` that `take` would read along the axis.

    Where an index repeats, the last value stays; or with `combine`, which must commute, the element
    is combined with them all. After an error, nothing has been written.
    """
    array = destination_of(a)
    index = index_on(array.device, indices)
    _core.scatter_points(array, [index], value_for(array, values), operator.index(axis), combine)


def concatenate(arrays: Iterable[Operand], axis: int | None = 0) -> Array:
    """Joins arrays or expressions along one of their axes; or with None, all their elements."""
    parts = list(map(_flat if axis is None else lazy, arrays))
    return Array(_core.concatenate(parts, operator.index(axis or 0)))


def stack(arrays: Iterable[Operand], axis: int = 0) -> Array:
    """Joins arrays or expressions of one shape along a new axis."""
    return Array(_core.stack(list(map(lazy, arrays)), operator.index(axis)))
