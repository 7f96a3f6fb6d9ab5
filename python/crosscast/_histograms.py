"""Counting values. Counts are int64, and with `weights` they are float64 sums."""

from __future__ import annotations

import operator
from numbers import Number
from typing import Any, cast

from . import _core
from ._array import Array
from ._copying import asarray
from ._errors import InvalidInputError
from ._keys import integers_if_empty
from ._operators import Operand, lazy
from ._values import values_of


def histogram(
    a: Operand, bins: Any = 10, range: tuple[float, float] | None = None, *, weights: Operand = None
) -> tuple[Array, Array]:
    """The counts and the edges, as NumPy gives them. `bins` is their number, or their edges."""
    if isinstance(bins, str):
        raise InvalidInputError(f"bins is their number or their edges, not a rule such as {bins!r}")
    if range is not None and len(range) != 2:
        raise InvalidInputError(f"the range of a histogram is two numbers, not {range!r}")
    given = values_of(bins) if isinstance(bins, Number) else asarray(bins)
    cut = given if given.shape else operator.index(cast(int, Array(given).item()))
    limits = None if range is None else (float(range[0]), float(range[1]))
    counts, edges = _core.histogram(
        lazy(a), cut, limits, None if weights is None else lazy(weights)
    )
    return Array(counts), Array(edges)


def bincount(a: Operand, weights: Operand = None, minlength: int = 0) -> Array:
    """How often each integer from 0 to the greatest occurs."""
    given = None if weights is None else lazy(weights)
    return Array(_core.bincount(lazy(integers_if_empty(a)), operator.index(minlength), given))
