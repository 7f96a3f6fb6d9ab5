"""Sorting along an axis. NaN counts as the greatest value, and `stable` makes no difference."""

from __future__ import annotations

from .. import _ordering
from ._array import Array, array_of
from ._operands import ArrayLike, expression_of


def argsort(
    x: ArrayLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Array:
    """The int64 positions that sort each line. Equal elements keep their order."""
    return array_of(_ordering.argsort(expression_of(x), axis=axis, descending=descending))


def sort(
    x: ArrayLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Array:
    """A sorted copy, in which -0 counts as less than 0."""
    return array_of(_ordering.sort(expression_of(x), axis=axis, descending=descending))
