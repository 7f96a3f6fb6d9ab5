"""Products of vectors, matrices and tensors.

Each is one reduction, fused with the multiplication. None is tiled for the cache as a BLAS is.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence

from .. import _reductions
from .._errors import InvalidInputError
from ._array import Array, array_of
from ._axes import axes_of
from ._manipulation import moveaxis
from ._operands import ArrayLike, expression_of
from ._statistics import reduced


def _contract(a: Array, b: Array, count: int) -> Array:
    """Sums the products over the last `count` axes, which unlike the others do not broadcast."""
    left, right = a.shape[a.ndim - count :], b.shape[b.ndim - count :]
    if left != right:
        raise InvalidInputError(
            f"cannot sum products over axes whose extents differ: {list(left)} and {list(right)}"
        )
    products = expression_of(a) * b
    return reduced(_reductions.sum, products, range(-count, 0), False, products.dtype)


def matmul(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The matrix product. A vector counts as a row or a column, and leading axes broadcast."""
    a, b = array_of(x1), array_of(x2)
    if a.ndim == 0 or b.ndim == 0:
        raise InvalidInputError("matmul takes arrays with at least one axis; use multiply")
    if a.ndim > 1 and b.ndim > 1:
        return _contract(a[..., None, :], b.mT[..., None, :, :], 1)
    return _contract(a, b.mT if b.ndim > 1 else b, 1)


def matrix_transpose(x: ArrayLike, /) -> Array:
    """A view with the last two axes swapped."""
    return array_of(x).mT


def tensordot(
    x1: ArrayLike, x2: ArrayLike, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2
) -> Array:
    """Sums products over pairs of axes. A number pairs the last of `x1` with the first of `x2`."""
    a, b = array_of(x1), array_of(x2)
    if not isinstance(axes, Sequence):
        if operator.index(axes) < 0:
            raise InvalidInputError(f"cannot sum products over {axes} axes")
        axes = range(-axes, 0), range(axes)
    left, right = axes_of(axes[0], a.ndim), axes_of(axes[1], b.ndim)
    if (count := len(left)) != len(right):
        raise InvalidInputError(f"cannot pair the axes {left} with {right}: their numbers differ")
    a, b = moveaxis(a, left, range(-count, 0)), moveaxis(b, right, range(-count, 0))
    room_for_b = [None] * (b.ndim - count)
    return _contract(a[..., *room_for_b, *[slice(None)] * count], b, count)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The dot products along an axis, which is counted from the end. The others broadcast."""
    a, b = array_of(x1), array_of(x2)
    return _contract(moveaxis(a, axis, -1), moveaxis(b, axis, -1), 1)
