"""Changing shapes, which gives views, and joining and repeating, which give new arrays."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Sequence

from .. import _core, _indexing, _reductions
from .._arguments import Integers, integers_of
from .._errors import InvalidInputError
from .._operators import cast, where
from .._ordering import inclusive_scan
from .._sequences import arange
from .._values import values_of
from ._array import Array, array_of
from ._axes import along, axes_of, axis_of
from ._operands import ArrayLike, is_integral, on_one_device


def broadcast_arrays(*arrays: ArrayLike) -> list[Array]:
    """Read-only views that all have one shape."""
    views = list(map(array_of, arrays))
    # An expression finds the shape, and is never computed.
    blanks = (array_of(values_of(False)).broadcast_to(view.shape) for view in views)
    shape = functools.reduce(lambda a, b: where(True, a, b), blanks, cast(0, "bool")).shape
    return [view.broadcast_to(shape) for view in views]


def broadcast_to(x: ArrayLike, /, shape: Sequence[int]) -> Array:
    """A read-only view."""
    return array_of(x).broadcast_to(integers_of(shape))


def concat(arrays: Sequence[ArrayLike], /, *, axis: int | None = 0) -> Array:
    """Joins arrays along one of their axes; or with None, all their elements."""
    return array_of(_indexing.concatenate(on_one_device(*arrays), axis))


def stack(arrays: Sequence[ArrayLike], /, *, axis: int = 0) -> Array:
    """Joins arrays of one shape along a new axis."""
    return array_of(_indexing.stack(on_one_device(*arrays), axis))


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view for each position along the axis."""
    return tuple(moveaxis(x, axis, 0))


def expand_dims(x: ArrayLike, /, axis: int = 0) -> Array:
    """A view with a new axis of one element."""
    array = array_of(x)
    place = axis_of(axis, array.ndim + 1)
    return array.reshape([*array.shape[:place], 1, *array.shape[place:]])


def squeeze(x: ArrayLike, /, axis: Integers) -> Array:
    """A view without some axes, which must each have one element."""
    array = array_of(x)
    axes = axes_of(integers_of(axis), array.ndim)
    if any(array.shape[each] != 1 for each in axes):
        raise InvalidInputError(
            f"cannot squeeze axis {axis} of shape {list(array.shape)}: its extent is not 1"
        )
    return array.reshape([extent for each, extent in enumerate(array.shape) if each not in axes])


def flip(x: ArrayLike, /, *, axis: Integers | None = None) -> Array:
    """A view that runs backward along some axes, or by default along all."""
    array = array_of(x)
    axes = axes_of(axis, array.ndim)
    return array[tuple(slice(None, None, -1 if k in axes else 1) for k in range(array.ndim))]


def moveaxis(x: ArrayLike, source: Integers, destination: Integers, /) -> Array:
    """A view with some axes in new places. The others keep their order."""
    array = array_of(x)
    moved, places = axes_of(source, array.ndim), axes_of(destination, array.ndim)
    if len(moved) != len(places):
        raise InvalidInputError(f"cannot move the axes {moved} to {places}: give a place for each")
    order = [axis for axis in range(array.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return permute_dims(array, order)


def permute_dims(x: ArrayLike, /, axes: Sequence[int]) -> Array:
    """A view whose axis k is axis `axes[k]`."""
    return Array(array_of(x)._permute(integers_of(axes)))


def reshape(x: ArrayLike, /, shape: Sequence[int], *, copy: bool | None = None) -> Array:
    """A view if strides can describe one, and else a copy. One extent may be -1."""
    array, extents = array_of(x), integers_of(shape)
    if not copy:
        try:
            return array.reshape(extents)
        except InvalidInputError:
            if copy is False or array.is_contiguous:  # Then a copy would not help.
                raise
    return array.to().reshape(extents)


def repeat(x: ArrayLike, repeats: int | ArrayLike, /, *, axis: int | None = None) -> Array:
    """Repeats each element along the axis, or of the flattened array, as often as its count."""
    array = reshape(x, [-1]) if axis is None else array_of(x)
    axis = axis_of(0 if axis is None else axis, array.ndim)
    before, extent, after = array.shape[:axis], array.shape[axis], array.shape[axis + 1 :]
    if not isinstance(repeats, _core.Array | _core.Expression):
        count = _count_of(repeats)
        copies = expand_dims(array, axis + 1).broadcast_to([*before, extent, count, *after])
        return copies.to().reshape([*before, extent * count, *after])

    if not is_integral(repeats._dtype):
        raise TypeError(f"repeat takes counts that are integers, not {repeats._dtype}")
    counts = cast(broadcast_to(repeats, [extent]).to_device(array.device), "int64")
    if extent == 0:
        return array.to()
    _count_of(int(_reductions.min(counts)))
    if _reductions.sum(cast(counts, "float32")) >= 2**62:
        raise InvalidInputError("cannot repeat elements so often: no array can be that long")
    # With the counts 2, 0, 1 the runs end at 2, 2, 3, so positions 0, 1, 2 read 0, 0, 2.
    ends = inclusive_scan(counts)
    sources = _core.rank_among(ends, arange(ends[-1], device=array.device), True)
    return array_of(_indexing.take(array, sources, axis))


def _count_of(repetitions: int) -> int:
    if (count := operator.index(repetitions)) < 0:
        raise InvalidInputError(f"cannot repeat anything {count} times")
    return count


def tile(x: ArrayLike, repetitions: Sequence[int], /) -> Array:
    """Repeats the whole array along each axis. The shorter of the two gets leading ones."""
    array, counts = array_of(x), list(map(_count_of, integers_of(repetitions)))
    shape = [1] * (len(counts) - array.ndim) + list(array.shape)
    counts = [1] * (array.ndim - len(counts)) + counts
    pairs = list(zip(counts, shape, strict=True))
    spaced = array.reshape([each for extent in shape for each in (1, extent)])
    copies = spaced.broadcast_to([each for both in pairs for each in both])
    return copies.to().reshape(list(map(math.prod, pairs)))


def roll(x: ArrayLike, /, shift: Integers, *, axis: Integers | None = None) -> Array:
    """Moves the elements along some axes, or of the flattened array, and around the end."""
    array = array_of(x)
    if axis is None:
        return roll(reshape(array, [-1]), shift, axis=0).reshape(array.shape)
    axes = [axis_of(each, array.ndim) for each in integers_of(axis)]
    shifts = integers_of(shift) * (1 if isinstance(shift, Sequence) else len(axes))
    if len(shifts) != len(axes):
        raise InvalidInputError(f"cannot roll the axes {axes} by {shifts}: give a shift for each")
    if not axes or array.size == 0:
        return array.to()
    for each, distance in zip(axes, shifts, strict=True):
        cut = -distance % array.shape[each]
        parts = array[along(each, slice(cut, None))], array[along(each, slice(cut))]
        array = concat(parts, axis=each)
    return array
