"""Every operator, common function and algorithm, by dtype and size, beside NumPy.

It is for finding our worst cases. Both make a new array, and the time includes building our
expression.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import crosscast as xc
import numpy as np
from case import Bench, Race
from results import OURS
from samples import Values, close_to

SIGNED = ["int8", "int16", "int32", "int64"]
INTEGERS = [*SIGNED, "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
NUMBERS = INTEGERS + FLOATS
#: Where the sign of an integer makes no difference to the work.
WIDTHS = SIGNED + FLOATS


@dataclass(frozen=True)
class Group:
    """Each text is a formula in the library `lib`. If NumPy's differs, it follows a semicolon."""

    dtypes: list[str]
    texts: list[str]


def _calls(names: str) -> list[str]:
    return [f"lib.{name}(a)" for name in names.split()]


GROUPS = [
    Group(
        WIDTHS, ["a + b", "a - b", "a * b", "a * 3", "-a", "abs(a)", "a ** 2", "a ** 3", "a / b"]
    ),
    Group(WIDTHS, ["a == b", "a < b", "a >= 50", "lib.where(m, a, b)"]),
    Group(WIDTHS, ["lib.max(a, b); lib.maximum(a, b)", "lib.clamp(a, 9, 90); lib.clip(a, 9, 90)"]),
    Group(NUMBERS, ["a // 7", "a % 7", "a // b", "a % b"]),
    Group(INTEGERS, ["a << 1", "a >> 3", "a << small", "a >> small"]),
    Group(SIGNED, ["a ** small"]),
    Group(["bool", *SIGNED], ["a & b", "a | b", "a ^ b", "~a"]),
    Group(FLOATS, ["a ** -1", "a ** 0.5", "a ** 1.3", "a ** (b / 64)"]),
    Group(FLOATS, _calls("sqrt cbrt log log2 log10 log1p sin cos tan tanh atan asinh")),
    Group(
        FLOATS,
        [text.replace("(a)", "(u)") for text in _calls("exp exp2 expm1 sinh cosh asin acos atanh")],
    ),
    Group(FLOATS, _calls("floor ceil trunc rint sign isnan isfinite")),
    Group(FLOATS, ["lib.atan2(a, b)", "lib.hypot(a, b)", "lib.copysign(a, b)"]),
    Group(["bool", *WIDTHS], _calls("max min argmax sort")),
    Group(["bool", *SIGNED, "float32", "float64"], _calls("sum mean var")),
    Group(WIDTHS, ["lib.sort(few)", "lib.argsort(a); lib.argsort(a, kind='stable')"]),
    Group(
        [*SIGNED, "float32", "float64"], ["lib.inclusive_scan(few); few.cumsum(dtype=few.dtype)"]
    ),
    Group(WIDTHS, ["a[m]", "lib.take(a, places, 0)", "lib.concatenate([a, b])"]),
    Group(WIDTHS, ["lib.max(s, axis=0)", "lib.max(s, axis=1)", "s.T + t.T", "s + t.T", "s + t[0]"]),
    Group(["uint8", "int64"], ["lib.bincount(b)"]),
    Group(["float32"], ["lib.zeros(a.size, 'float32')", "lib.full(a.size, 2.5, 'float32')"]),
]


def _operands(size: int, dtype: str) -> dict[str, Values]:
    random = np.random.default_rng(0)
    if dtype == "bool":  # NumPy stops at the first that decides, so that is the last.
        a, b = np.arange(size) == size - 1, random.random(size) < 0.5
    else:
        highest = 40 if dtype in FLOATS else min(np.iinfo(dtype).max, 10**9)
        a, b = (
            random.uniform(1, highest, size).astype(dtype),
            random.uniform(1, 100, size).astype(dtype),
        )
    rows = 1 << size.bit_length() // 2
    return {
        "a": a,
        "b": b,
        "s": a.reshape(rows, -1),
        "t": b.reshape(rows, -1),
        "u": random.uniform(-0.99, 0.99, size).astype(dtype),
        "m": random.random(size) < 0.5,
        "few": random.integers(0, 4, size).astype(dtype),
        "small": random.integers(0, 7, size).astype(dtype),
        "places": random.integers(0, size, size),
    }


def _computed(work: Any) -> Any:
    result = work()
    return xc.evaluate(result) if isinstance(result, xc.Expression) else result


def races(size: int, dtype: str) -> Iterator[Race]:
    arrays = _operands(size, dtype)
    ours = {name: xc.asarray(values) for name, values in arrays.items()}
    for text in (text for group in GROUPS if dtype in group.dtypes for text in group.texts):
        own, _, theirs = text.partition("; ")
        in_numpy = eval(f"lambda: {theirs or own}", {"lib": np, **arrays})
        shown = own.replace("lib.", "").replace("|", r"\|")
        label = f"`{shown}`, {dtype}, 2^{size.bit_length() - 1}"
        yield Race(
            label,
            {OURS: partial(_computed, eval(f"lambda: {own}", {"lib": xc, **ours}))},
            partial(lambda work, _: {"NumPy": work}, in_numpy),
            close_to(label, in_numpy, 2e-3),
            rounds=2,
        )


def sweep(bench: Bench) -> Iterator[Race]:
    for power in 12, 18, min(22, bench.log2_size):
        for dtype in "bool", *NUMBERS:
            yield from races(1 << power, dtype)
