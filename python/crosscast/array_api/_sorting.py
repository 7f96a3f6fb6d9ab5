"""Sorting along an axis. NaN counts as the greatest value."""

from __future__ import annotations

from .. import _ordering, _reductions
from .._dtypes import is_whole
from .._operators import apply
from ._array import Array, array_of
from ._indexing import take_along_axis
from ._operands import ArrayLike, expression_of


def argsort(
    x: ArrayLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Array:
    """The int64 positions that sort each line. Equal elements keep their order."""
    return array_of(_ordering.argsort(expression_of(x), axis=axis, descending=descending))


def sort(
    x: ArrayLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> Array:
    """A sorted copy. Unless it is `stable`, -0 counts as less than 0."""
    values = expression_of(x)
    # Of equal values, only zeros can be told apart, and the quicker sort would move those.
    may_show = stable and not is_whole(values._dtype)
    if may_show and _reductions.sum((values == 0) & apply("signbit", values)):
        return take_along_axis(x, argsort(x, axis=axis, descending=descending), axis=axis)
    return array_of(_ordering.sort(values, axis=axis, descending=descending))
