"""Arguments that many functions take in the same several forms."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, TypeAlias

#: A shape, or some axes. Any sequence does for a tuple.
Integers: TypeAlias = int | Sequence[int]


def integers_of(given: Any) -> list[int]:
    """From one integer, or from a sequence or an array of them."""
    # The quick tests come first.
    is_several = (
        isinstance(given, (tuple, list))
        or getattr(given, "ndim", 0) > 0
        or isinstance(given, Sequence)
    )
    return list(map(operator.index, given if is_several else [given]))


def is_named_by(device: str, name: str) -> bool:
    """Whether it is the device that the caller means, who may leave out ":0"."""
    return device in (name, f"{name}:0")
