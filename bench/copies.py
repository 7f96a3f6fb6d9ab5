"""Crosscast's checked copies beside the peers' unchecked ones, on the CPU."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import crosscast as xc
import numpy as np
from case import Bench, Race
from results import OURS
from samples import DTYPES, Values, View, aligned, numpy_dtype, require_same_bits, sample
from timing import Entrants, SelfTimed

if TYPE_CHECKING:
    from peers import Peers

COMMON = [
    ("float32", "float16"),
    ("float16", "float32"),
    ("float32", "bfloat16"),
    ("bfloat16", "float32"),
    ("float64", "float32"),
    ("int64", "int32"),
    ("uint8", "float32"),
]
FLOAT8 = [
    pair
    for wide in ("float32", "bfloat16")
    for narrow in DTYPES[-2:]
    for pair in ((wide, narrow), (narrow, wide))
]
NARROWING = [
    ("int64", "int32"),
    ("int64", "int8"),
    ("int32", "int16"),
    ("int32", "uint8"),
    ("int16", "int8"),
    ("uint64", "int64"),
    ("float32", "int32"),
    ("float32", "uint8"),
    ("float64", "int64"),
    ("float64", "int32"),
]


def require_agreement(label: str, output: Values, entrants: Entrants) -> None:
    """All must give the first one's bits."""
    expected = None
    for name, work in entrants.items():
        output.view(np.uint8).fill(0)
        given = work()
        actual = output if given is None or given is False else np.asarray(given)
        expected = actual.copy() if expected is None else expected
        require_same_bits(actual, expected, f"{name}, in {label},")


def _copy(label: str, whole: Values, output: Values, view: View = lambda x: x) -> Race:
    """From `view(whole)`, beside every peer that can take any layout."""
    source = view(whole)
    ours = xc.asarray(source), xc.asarray(output)
    return Race(
        label,
        {OURS: lambda: xc.copy(*ours)},
        lambda peers: peers.copies(whole, output, view),
        partial(require_agreement, label, output),
        read=source.nbytes,
        written=output.nbytes,
        traffic=source.nbytes + output.nbytes,
    )


def _arrow(source: Values, dtype: str, is_safe: bool) -> Callable[[Peers], Entrants]:
    return lambda peers: {"Arrow": peers.arrow_cast(source, dtype, is_safe)}


def _pair(source: Values, output: Values) -> Race:
    first, second = source.dtype.name, output.dtype.name
    case = _copy(f"{first} → {second}", source, output)
    # Arrow's bools are bits, and its cast to the same type does nothing.
    if first == second or not {first, second} <= {*DTYPES[1:9], "float32", "float64"}:
        return case
    arrow = _arrow(source, second, is_safe=False)
    return replace(case, theirs=lambda peers: case.theirs(peers) | arrow(peers))


def _dense(bench: Bench, chosen: list[tuple[str, str]], rounds: int) -> Iterator[Race]:
    size = 1 << bench.log2_size
    room, source = aligned(8 * size, "uint8"), None
    for first, second in chosen:
        if source is None or source.dtype.name != first:
            source = sample(size, first)
        yield replace(_pair(source, room.view(numpy_dtype(second))[:size]), rounds=rounds)


def common(bench: Bench) -> Iterator[Race]:
    yield from _dense(bench, COMMON + FLOAT8, rounds=20)


def pairs(bench: Bench) -> Iterator[Race]:
    yield from _dense(bench, [(first, second) for first in DTYPES for second in DTYPES], rounds=2)


def safe_casts(bench: Bench) -> Iterator[Race]:
    for first, second in NARROWING:
        source, output = sample(1 << bench.log2_size, first), aligned(1 << bench.log2_size, second)
        case = _copy(f"{first} → {second}", source, output)
        yield replace(case, theirs=_arrow(source, second, is_safe=True))


def sizes(bench: Bench) -> Iterator[Race]:
    """An odd power stands for an odd size, which starts one element past a cache line."""
    powers = [4, 7, 10, 13, *range(16, 25), 26, 28]
    for first, second in COMMON:
        for power in (each for each in powers if each <= bench.log2_size + 2):
            size, shift = (1 << power) + 3 * (power % 2), power % 2
            source, output = sample(size, first, shift), aligned(size, second, shift)
            yield replace(_copy(f"{first} → {second}, {size}", source, output), rounds=3)


def _viewed(label: str, whole: Values, dtype: str, view: View) -> Race:
    return _copy(label, whole, aligned(view(whole).shape, dtype), view)


def transposes(bench: Bench) -> Iterator[Race]:
    side = 1 << bench.log2_size // 2
    same = [(each, each) for each in ("uint8", "float16", "float32", "float64")]
    for first, second in [*same, ("float32", "float16"), ("uint8", "float32")]:
        for shape in (side, side), (side - 191, side + 107):
            label = f"{first} → {second}, {shape[0]} × {shape[1]}"
            yield _viewed(label, sample(shape, first), second, lambda x: x.T)


def layouts(bench: Bench) -> Iterator[Race]:
    size = 1 << bench.log2_size
    images = size // (4 * 224 * 224)
    cases: list[tuple[str, tuple[int, ...], str, str, View]] = [
        (
            "NHWC → NCHW",
            (images, 224, 224, 3),
            "uint8",
            "float32",
            lambda x: x.transpose(0, 3, 1, 2),
        ),
        (
            "NCHW → NHWC",
            (images, 3, 224, 224),
            "float32",
            "uint8",
            lambda x: x.transpose(0, 2, 3, 1),
        ),
        ("3 of 4 columns", (size // 4, 4), "float32", "float16", lambda x: x[:, :3]),
        ("20 of 32 columns", (size // 32, 32), "float32", "float32", lambda x: x[:, :20]),
        ("every other element", (size,), "float32", "float16", lambda x: x[::2]),
        (
            "every third row and column",
            (size // 8192, 8192),
            "int16",
            "int32",
            lambda x: x[::3, ::3],
        ),
        ("reversed", (size,), "float32", "bfloat16", lambda x: x[::-1]),
        ("RGB → BGR", (size // 4, 3), "uint8", "uint8", lambda x: x[:, ::-1]),
        ("6 axes reversed", (size >> 21, 16, 16, 16, 16, 16), "float32", "float32", lambda x: x.T),
        (
            "6 axes shuffled",
            (size >> 21, 15, 17, 12, 20, 16),
            "float32",
            "float16",
            lambda x: x.transpose(3, 0, 5, 1, 4, 2),
        ),
    ]
    for label, shape, first, second, view in cases:
        yield _viewed(f"{label}, {first} → {second}", sample(shape, first), second, view)


def _new_array(source: Values, dtype: str) -> Race:
    label = f"{source.dtype} → {dtype}, 2^{source.size.bit_length() - 1}"
    ours = xc.asarray(source)
    return Race(
        label,
        {OURS: lambda: ours.to(dtype=dtype)},
        lambda peers: peers.new_arrays(source, dtype),
        lambda entrants: require_agreement(label, aligned(source.size, dtype), entrants),
        traffic=source.nbytes + source.size * numpy_dtype(dtype).itemsize,
    )


def new_arrays(bench: Bench) -> Iterator[Race]:
    for first, second in ("float32", "float16"), ("uint8", "float32"), ("int64", "int32"):
        for power in bench.log2_size - 10, bench.log2_size - 4, bench.log2_size:
            yield _new_array(sample(1 << power, first), second)


def _import(module: str) -> SelfTimed:
    script = f"from time import perf_counter as now; t = now(); import {module}; print(now() - t)"
    command = [sys.executable, "-c", script]
    return SelfTimed(
        lambda calls: sum(float(subprocess.check_output(command)) for _ in range(calls))
    )


def overheads(bench: Bench) -> Iterator[Race]:
    def both_languages(source: Values, output: Values) -> Entrants:
        native = bench.native.wrap(source), bench.native.wrap(output)
        in_cpp = SelfTimed(lambda calls: native[0].time_copy(native[1], calls))
        return {**_copy("", source, output).ours, "from C++": in_cpp}

    small = sample(16, "float32"), aligned(16, "float16")
    ours = both_languages(*small)
    for language, work in ("C++", ours["from C++"]), ("Python", ours[OURS]):
        yield Race(
            f"16 elements, from {language}",
            {OURS: work},
            lambda peers: {"NumPy": peers.numpy_copy(*small)},
            rounds=21,
        )

    yield Race(
        "16 elements, between two NumPy arrays",
        {OURS: partial(xc.copy, *small)},
        lambda peers: {"NumPy": peers.numpy_copy(*small)},
        rounds=21,
    )
    terms = sample(4096, "float32"), sample(4096, "float32")
    a, b = map(xc.asarray, terms)
    yield Race(
        "`a + b` on 4096 elements, into a new array",
        {OURS: lambda: xc.evaluate(a + b)},
        lambda _: {"NumPy": lambda: terms[0] + terms[1]},
        rounds=21,
    )

    size = 1 << bench.log2_size
    ours = both_languages(sample(size, "float32"), aligned(size, "float16"))
    yield Race(f"2^{bench.log2_size} elements, from Python", ours, rounds=15)
    yield Race(
        "import", {OURS: _import("crosscast")}, lambda _: {"NumPy": _import("numpy")}, rounds=2
    )
