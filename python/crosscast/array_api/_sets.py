"""The distinct values of an array, in ascending order. Each NaN is distinct, and -0 equals 0."""

from __future__ import annotations

from typing import NamedTuple

from .._ordering import inclusive_scan
from .._reductions import reduce_by_key
from ._array import Array, array_of
from ._creation import empty_like, zeros_like
from ._indexing import take
from ._manipulation import reshape
from ._operands import ArrayLike, expression_of
from ._sorting import argsort, sort


class UniqueAll(NamedTuple):
    """What `unique_all` gives."""

    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCounts(NamedTuple):
    """What `unique_counts` gives."""

    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    """What `unique_inverse` gives."""

    values: Array
    inverse_indices: Array


def unique_all(x: ArrayLike, /) -> UniqueAll:
    """The values, where each first occurs, which of them each element is, and their counts."""
    array = array_of(x)
    flat = reshape(array, [-1])
    order = argsort(flat)
    ordered = take(flat, order)
    values, counts = map(array_of, reduce_by_key(ordered, 1))
    firsts = array_of(reduce_by_key(ordered, order, "min")[1])

    # The number of a run is how often the value has changed before it.
    changes = zeros_like(order)
    changes[1:] = expression_of(ordered[1:]) != ordered[:-1]
    inverse = empty_like(order)
    inverse[order] = inclusive_scan(changes)
    return UniqueAll(values, firsts, inverse.reshape(array.shape), counts)


def unique_counts(x: ArrayLike, /) -> UniqueCounts:
    """The values, and how often each occurs."""
    return UniqueCounts(*map(array_of, reduce_by_key(sort(reshape(x, [-1])), 1)))


def unique_inverse(x: ArrayLike, /) -> UniqueInverse:
    """The values, and which of them each element is."""
    found = unique_all(x)
    return UniqueInverse(found.values, found.inverse_indices)


def unique_values(x: ArrayLike, /) -> Array:
    """The values alone."""
    return unique_counts(x).values
