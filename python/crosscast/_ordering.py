"""Scans and sorts. Without `axis`, they take only an input that has one axis."""

from __future__ import annotations

import operator

from . import _core
from ._array import Array
from ._computing import Combination, Function, checked_combination, operand_dtype, require_function
from ._dtypes import is_narrow_float
from ._errors import InvalidInputError
from ._indexing import flat
from ._operators import Operand, lazy, lazy_for, literal_in


def _axis_of(values: _core.Expression, axis: int | None, action: str) -> int:
    if axis is None and len(values.shape) != 1:
        raise InvalidInputError(
            f"cannot {action}: it takes one axis, not shape {list(values.shape)}; "
            "say which with `axis`"
        )
    return 0 if axis is None else operator.index(axis)


def _start_of(values: _core.Expression, initial: Operand, combine: Combination) -> _core.Expression:
    if initial is None:
        if combine in ("min", "max"):
            raise InvalidInputError(f'an exclusive scan by "{combine}" needs an initial value')
        initial = 1 if combine == "prod" else 0
    if not isinstance(checked_combination(combine), str):
        return lazy_for(initial, operand_dtype(combine))
    if type(initial) in (int, float) and is_narrow_float(values._dtype):
        initial = literal_in(values._dtype, initial)
    return lazy_for(initial, values._dtype)


def inclusive_scan(
    e: Operand, combine: Combination | None = None, *, axis: int | None = None
) -> Array:
    """Element k combines values 0 to k: by addition, or by an associative `T combine(T, T)`."""
    values, how = lazy(e), checked_combination(combine or "sum")
    return Array(_core.scan(values, _axis_of(values, axis, "scan"), how, None))


def exclusive_scan(
    e: Operand,
    initial: Operand = None,
    combine: Combination | None = None,
    *,
    axis: int | None = None,
) -> Array:
    """Element k combines `initial` and values 0 to k - 1. By default that is 0, or 1 for "prod"."""
    values, how = lazy(e), combine or "sum"
    start = _start_of(values, initial, how)
    return Array(_core.scan(values, _axis_of(values, axis, "scan"), how, start))


def inclusive_scan_by_key(
    keys: Operand, values: Operand, combine: Combination = "sum", *, equal: Function | None = None
) -> Array:
    """As `inclusive_scan`, but it starts over wherever a key differs from the one before."""
    how = checked_combination(combine)
    return Array(_core.scan_by_key(lazy(keys), lazy(values), how, equal, None))


def exclusive_scan_by_key(
    keys: Operand,
    values: Operand,
    initial: Operand = None,
    combine: Combination = "sum",
    *,
    equal: Function | None = None,
) -> Array:
    """As `exclusive_scan`, but it starts over wherever a key differs from the one before."""
    given = lazy(values)
    start = _start_of(given, initial, combine)
    return Array(_core.scan_by_key(lazy(keys), given, combine, equal, start))


def _check_order(less: Function | None, descending: bool) -> None:
    if less is None:
        return
    require_function(less, "the comparator (an axis is given by keyword)")
    if descending:
        raise ValueError(
            "cannot sort with both descending=True and a comparator; "
            "swap the comparator's arguments instead"
        )


def sort(
    keys: Operand,
    less: Function | None = None,
    *,
    axis: int | None = None,
    descending: bool = False,
) -> Array:
    """From low to high with NaN last, or the reverse; or stably, by `bool less(T, T)`."""
    _check_order(less, descending)
    given = lazy(keys)
    return Array(_core.sort(given, _axis_of(given, axis, "sort"), bool(descending), less))


def argsort(
    keys: Operand, less: Function | None = None, *, axis: int | None = -1, descending: bool = False
) -> Array:
    """The int64 positions along the axis that `sort` the keys. Either direction is stable."""
    _check_order(less, descending)
    given = flat(keys) if axis is None else lazy(keys)
    return Array(_core.argsort(given, operator.index(axis or 0), bool(descending), less))


def sort_by_key(
    keys: Operand, values: Operand, less: Function | None = None, *, descending: bool = False
) -> tuple[Array, Array]:
    """The sorted keys, and `values` with its first axis in their order. It is stable."""
    _check_order(less, descending)
    if descending:
        sorted_keys, sorted_values = _core.sort_by_key_descending(lazy(keys), lazy(values))
    else:
        sorted_keys, sorted_values = _core.sort_by_key(lazy(keys), lazy(values), less)
    return Array(sorted_keys), Array(sorted_values)
