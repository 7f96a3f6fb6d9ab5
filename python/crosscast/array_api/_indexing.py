"""Reading through indices. A negative one counts from the end, and one out of range is an error."""

from __future__ import annotations

from .. import _core, _indexing
from .._errors import InvalidInputError
from .._keys import index_on
from ._array import Array, array_of
from ._axes import axis_of, required_axis
from ._creation import arange
from ._operands import ArrayLike, expression_of


def take(x: ArrayLike, indices: ArrayLike, /, *, axis: int | None = None) -> Array:
    """The same positions of every line along the axis. Only a vector may go without `axis`."""
    values = expression_of(x)
    return array_of(_indexing.take(values, indices, required_axis(axis, values.ndim, "take")))


def take_along_axis(x: ArrayLike, indices: ArrayLike, /, *, axis: int = -1) -> Array:
    """Each line along the axis has indices of its own, such as `argsort` gives."""
    values = expression_of(x)
    axis, chosen = axis_of(axis, values.ndim), index_on(values.device, indices)
    if len(chosen.shape) != values.ndim:
        raise InvalidInputError(
            f"indices of shape {list(chosen.shape)} need as many axes as shape {list(values.shape)}"
        )

    def every_position(other: int) -> _core.Expression:
        extent, later_axes = values.shape[other], values.ndim - 1 - other
        return expression_of(
            arange(extent, device=values.device).reshape(extent, *[1] * later_axes)
        )

    points = [chosen if each == axis else every_position(each) for each in range(values.ndim)]
    return array_of(_core.take_points(values, points, 0))
