"""Finding elements. Positions are int64."""

from __future__ import annotations

from typing import Literal

from .. import _core, _operators, _reductions
from .._arguments import Integers
from .._errors import InvalidInputError
from .._keys import indices_where
from ._array import Array, array_of
from ._formulas import truth
from ._indexing import take
from ._operands import ArrayLike, beside, expression_of, on_one_device, pair
from ._statistics import reduced


def argmax(x: ArrayLike, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The position of the first NaN, or else of the first greatest element."""
    return reduced(_reductions.argmax, x, axis, keepdims)


def argmin(x: ArrayLike, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The position of the first NaN, or else of the first least element."""
    return reduced(_reductions.argmin, x, axis, keepdims)


def count_nonzero(
    x: ArrayLike, /, *, axis: Integers | None = None, keepdims: bool = False
) -> Array:
    """How many elements are not zero."""
    return reduced(_reductions.sum, truth(expression_of(x)), axis, keepdims)


def nonzero(x: ArrayLike, /) -> tuple[Array, ...]:
    """For each axis, the indices of the elements that are not zero, in row-major order."""
    mask = truth(expression_of(x))
    if mask.ndim == 0:
        raise InvalidInputError("nonzero takes an array with at least one axis; use reshape")
    return tuple(map(array_of, indices_where(mask)))


def searchsorted(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    *,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> Array:
    """Where each value of `x2` would go in the sorted vector `x1`: before its equals, or after."""
    if side not in ("left", "right"):
        raise InvalidInputError(f'side is "left" or "right", not {side!r}')
    ordered = array_of(x1) if sorter is None else take(x1, sorter)
    values = _operators.lazy(pair(ordered, x2)[1])
    return array_of(_core.rank_among(ordered, values, side == "right"))


def where(condition: ArrayLike, x1: ArrayLike | float, x2: ArrayLike | float, /) -> Array:
    """`x1` where the condition holds, and else `x2`."""
    mask, a, b = on_one_device(condition, x1, x2)
    return array_of(_operators.where(mask, beside(a, b), beside(b, a)))
