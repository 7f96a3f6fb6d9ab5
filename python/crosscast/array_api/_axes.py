"""Axis numbers, as the standard's functions take them."""

from __future__ import annotations

import operator

from .._arguments import Integers, integers_of
from .._errors import InvalidInputError, OutOfBoundsError


def axis_of(axis: int, ndim: int) -> int:
    """Counted from the front."""
    if not -ndim <= (number := operator.index(axis)) < ndim:
        raise OutOfBoundsError(f"axis {number} is out of range for {ndim} axes")
    return number % ndim


def axes_of(axis: Integers | None, ndim: int) -> list[int]:
    """Distinct axes, counted from the front. None stands for all."""
    axes = list(range(ndim)) if axis is None else [axis_of(k, ndim) for k in integers_of(axis)]
    if len(set(axes)) != len(axes):
        raise InvalidInputError(f"the axes {axis} name one axis twice")
    return axes


def required_axis(axis: int | None, ndim: int, function: str) -> int:
    """For a function whose `axis` only a vector may go without."""
    if axis is None and ndim != 1:
        raise InvalidInputError(f"{function} needs `axis` for an array of {ndim} axes")
    return axis_of(0 if axis is None else axis, ndim)


def along(axis: int, part: int | slice) -> tuple[int | slice, ...]:
    """The key that indexes only one axis, which is counted from the front."""
    return (*[slice(None)] * axis, part)
