"""What goes between the brackets of an array or an expression, with NumPy's meaning."""

from __future__ import annotations

import operator
from typing import Any, SupportsIndex

from . import _core, _dtypes
from ._errors import OutOfBoundsError
from ._values import values_of

_KINDS = "integers, slices, ..., None, and arrays of integers or bools"


def lazy_on(device: str, array: _core.Array) -> _core.Expression:
    """An index or a value, which unlike other operands is moved to where it is needed."""
    return _core.Expression(array if array.device == device else array._to(device, None, "exact"))


def integers_if_empty(values: Any) -> Any:
    """Lists with nothing in them would otherwise be taken as float64."""
    if not isinstance(values, (list, tuple, range)):
        return values
    array = values_of(values)
    return array._to(None, "int64", "exact") if 0 in array.shape else array


def index_on(device: str, index: Any) -> _core.Expression:
    """An array of integers or of bools, from anything that holds one."""
    try:
        given = integers_if_empty(index)
        result = given if isinstance(given, _core.Expression) else lazy_on(device, values_of(given))
    except TypeError:
        raise TypeError(f"an index is made of {_KINDS}, not {index!r}") from None
    if not _dtypes.is_whole(result._dtype):
        raise TypeError(f"an index is made of {_KINDS}, not of {result._dtype}")
    return result


def _is_basic(part: Any) -> bool:
    if part is None or part is ... or type(part) in (int, slice):
        return True
    if isinstance(part, (bool, _core.Array)) or not isinstance(part, SupportsIndex):
        return False
    return getattr(part, "ndim", 0) == 0 and "bool" not in str(getattr(part, "dtype", ""))


def _bound(value: SupportsIndex | None) -> int | None:
    return None if value is None else max(-(2**62), min(operator.index(value), 2**62))


def _is_mask(part: Any) -> bool:
    return isinstance(part, _core.Expression) and part._dtype == "bool"


def _axes_taken_by(part: Any) -> int:
    return len(part.shape) if _is_mask(part) else part is not None and part is not ...


def indices_where(mask: _core.Expression) -> list[_core.Expression]:
    """For each axis of the mask."""
    numbers = (_core.element_index(axis) for axis in range(len(mask.shape)))
    broadcast = (_core.where(mask, each, each) for each in numbers)
    return [_core.Expression(_core.take_where(each, mask)) for each in broadcast]


class Key:
    """A view, and then perhaps arrays that index some of its axes."""

    def __init__(self, key: Any, indexed: _core.Array | _core.Expression) -> None:
        parts = key if isinstance(key, tuple) else (key,)
        self.is_basic = all(map(_is_basic, parts))
        if not self.is_basic:
            # Beside an array, an integer is one too.
            parts = tuple(
                part
                if part is None or part is ... or type(part) is slice
                else index_on(indexed.device, part)
                for part in parts
            )
        self._parts = parts
        self._spare = len(indexed.shape) - sum(map(_axes_taken_by, parts))
        ellipses = sum(part is ... for part in parts)
        if self._spare < 0 or ellipses > 1:
            raise OutOfBoundsError(f"{key!r} is no index into {len(indexed.shape)} axes")
        self.has_ellipsis = ellipses > 0

    def view(self, array: _core.Array) -> _core.Array:
        """Without the arrays. A mask that has no axis gets a new one."""
        axis = 0
        for part in self._parts:
            if part is ...:
                axis += self._spare
            elif part is None or (_is_mask(part) and not part.shape):
                array = array._reshape((*array.shape[:axis], 1, *array.shape[axis:]))
                axis += 1
            elif isinstance(part, slice):
                step = _bound(part.step)
                start, stop = _bound(part.start), _bound(part.stop)
                array = array._slice(axis, start, stop, 1 if step is None else step)
                axis += 1
            elif isinstance(part, _core.Expression):
                axis += _axes_taken_by(part)
            else:
                if (index := operator.index(part)) != _bound(part):
                    raise OutOfBoundsError(f"index {index} is out of bounds for any axis")
                array = array._index(axis, index)
        return array

    def take(self, view: _core.Expression) -> _core.Array:
        if mask := self._leading_mask():
            return _core.take_where(view, *mask)
        order, first_axis, indices = self._points(view.shape)
        return _core.take_points(
            view._viewed(lambda each: each._permute(order)), indices, first_axis
        )

    def put(self, view: _core.Array, values: _core.Expression) -> None:
        if mask := self._leading_mask():
            _core.scatter_where(view, *mask, values)
        else:
            order, first_axis, indices = self._points(view.shape)
            _core.scatter_points(view._permute(order), indices, values, first_axis, None)

    def _leading_mask(self) -> tuple[_core.Expression] | None:
        first, *rest = self._parts
        is_alone = not any(isinstance(part, _core.Expression) for part in rest)
        return (first,) if is_alone and _is_mask(first) and first.shape else None

    def _points(self, shape: tuple[int, ...]) -> tuple[list[int], int, list[_core.Expression]]:
        """An order that makes the indexed axes neighbours, the first of them, and the indices."""
        indices: dict[int, _core.Expression] = {}
        places = []
        axis = 0
        for place, part in enumerate(self._parts):
            if not isinstance(part, _core.Expression):
                axis += self._spare if part is ... else 1
                continue
            places.append(place)
            found = [part]
            if _is_mask(part):
                mask = part if part.shape else part._viewed(lambda each: each._reshape([1]))
                if mask.shape != shape[axis : axis + len(mask.shape)]:
                    raise OutOfBoundsError(
                        f"a mask of shape {list(mask.shape)} does not match "
                        f"shape {list(shape)} from axis {axis} on"
                    )
                found = indices_where(mask)
            indices.update(enumerate(found, axis))
            axis += len(found)

        axes = list(range(len(shape)))
        if places[-1] - places[0] == len(places) - 1:
            return axes, min(indices), list(indices.values())
        return sorted(axes, key=lambda each: each not in indices), 0, list(indices.values())
