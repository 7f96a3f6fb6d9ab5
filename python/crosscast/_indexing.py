"""Reading and writing through indices, and joining arrays."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from numbers import Number
from typing import Any

from . import _core
from ._array import Array, value_for
from ._computing import Combination, checked_combination
from ._imports import destination_of
from ._keys import index_on
from ._operators import Expression, Operand, lazy
from ._values import values_of


def flat(values: Operand) -> _core.Expression:
    """The elements in row-major order."""
    given = lazy(values)
    if len(given.shape) == 1:
        return given
    is_dense = isinstance(values, Array) and values.is_contiguous
    return lazy((values if is_dense else Expression(given).to()).reshape(-1))


def take(a: Operand, indices: Any, axis: int | None = None) -> Array:
    """A new array, in whose shape that of the indices takes the place of the axis.

    With no axis, they count the elements in row-major order. A negative index counts from the end.
    Raises OutOfBoundsError for the first that is out of range.
    """
    values = flat(a) if axis is None else lazy(a)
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
    how = None if combine is None else checked_combination(combine)
    _core.scatter_points(array, [index], value_for(array, values), operator.index(axis), how)


def concatenate(arrays: Iterable[Operand], axis: int | None = 0) -> Array:
    """Joins arrays or expressions along one of their axes; or with None, all their elements."""
    parts = list(map(flat if axis is None else lazy, arrays))
    return Array(_core.concatenate(parts, operator.index(axis or 0)))


def stack(arrays: Iterable[Operand], axis: int = 0) -> Array:
    """Joins arrays or expressions of one shape along a new axis."""
    parts = list(arrays)
    if all(isinstance(part, Number) for part in parts):
        parts = list(map(values_of, parts))  # A number alone has no device.
    return Array(_core.stack(list(map(lazy, parts)), operator.index(axis)))
