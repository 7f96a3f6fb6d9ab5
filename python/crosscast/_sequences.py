"""Expressions that need no memory, since each element follows from its position.

Each is computed on `device`, or else the default one, unless it meets an array.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

from . import _core
from ._arguments import integers_of
from ._dtypes import DTypeLike, checked_seed, is_whole, name_of, optional_name_of
from ._operators import Expression, cast
from ._runtime import device_or_default, runtime
from ._values import values_of


def _number_of(bound: Any) -> Any:
    return bound.item() if hasattr(bound, "item") else bound


def _range_beyond_int64(numbers: range, dtype: str, device: str | None) -> Expression:
    count = max(-((numbers.start - numbers.stop) // numbers.step), 0)
    positions = arange(count, device=device)
    if not is_whole(dtype):
        return cast(positions * float(numbers.step) + float(numbers.start), dtype)
    for end in (*numbers[:1], *numbers[-1:]):
        values_of(end, dtype)._to(None, dtype, "checked")  # Raises unless it fits.
    wrapped = cast(positions, "uint64", "unchecked") * (numbers.step % 2**64)
    return cast(wrapped + numbers.start % 2**64, dtype, "unchecked")


def arange(
    start: float,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    device: str | None = None,
) -> Expression:
    """From `start` up or down to `stop`, and without it. By default it is int64 or float64."""
    bounds = list(map(_number_of, [0, start, step] if stop is None else [start, stop, step]))
    name = optional_name_of(dtype)
    are_integers = all(isinstance(each, int) for each in bounds)
    if are_integers and step != 0 and not all(-(2**63) <= each < 2**63 for each in bounds):
        return _range_beyond_int64(range(*bounds), name or "int64", device)
    return Expression(_core.arange(runtime(), device_or_default(device), values_of(bounds), name))


def linspace(
    start: float,
    stop: float,
    num: int = 50,
    endpoint: bool = True,
    dtype: DTypeLike = "float64",
    device: str | None = None,
) -> Expression:
    """`num` evenly spaced values. Without `endpoint`, they end a step short of `stop`."""
    where, count = device_or_default(device), operator.index(num)
    return Expression(
        _core.linspace(runtime(), where, start, stop, count, bool(endpoint), name_of(dtype))
    )


def _random(
    draw: Callable[..., _core.Expression],
    shape: int | Sequence[int],
    seed: int,
    dtype: DTypeLike,
    device: str | None,
) -> Expression:
    seed = checked_seed(seed)
    extents = integers_of(shape)
    return Expression(draw(runtime(), device_or_default(device), extents, seed, name_of(dtype)))


def random_uniform(
    shape: int | Sequence[int], seed: int, dtype: DTypeLike = "float32", device: str | None = None
) -> Expression:
    """From 0 up to 1, and without it. A seed gives the same bits every time, on every device."""
    return _random(_core.random_uniform, shape, seed, dtype, device)


def random_normal(
    shape: int | Sequence[int], seed: int, dtype: DTypeLike = "float32", device: str | None = None
) -> Expression:
    """With mean 0 and variance 1. For one seed, devices differ only in the last digits."""
    return _random(_core.random_normal, shape, seed, dtype, device)
