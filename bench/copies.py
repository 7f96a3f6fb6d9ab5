"""Crosscast's checked copies beside the peers' unchecked ones, on the CPU."""

import subprocess
import sys
from collections.abc import Iterator

import crosscast as xc
import jax
import numpy as np
import torch
from peers import Bench, Entrants, View, arrow_cast, as_tensor, copiers
from results import OURS, Result
from samples import DTYPES, Values, aligned, numpy_dtype, require_same_bits, sample
from timing import race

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


def measure(
    bench: Bench, label: str, source: Values, output: Values, entrants: Entrants, rounds: int = 10
) -> Result:
    """Checks that all give the first one's bits, which also warms them up; then times them."""
    expected = None
    for name, work in entrants.items():
        output.view(np.uint8).fill(0)
        given = work()
        actual = output if given is None or given is False else np.asarray(given)
        expected = actual.copy() if expected is None else expected
        require_same_bits(actual, expected, f"{name}, in {label},")
    del given, actual  # JAX cannot reuse memory that NumPy still sees.
    seconds_at_peak = bench.peak.seconds(source.nbytes, output.nbytes)
    return Result(label, race(entrants, rounds), source.nbytes + output.nbytes, seconds_at_peak)


def _dense(bench: Bench, chosen: list[tuple[str, str]], rounds: int) -> Iterator[Result]:
    size = 1 << bench.log2_size
    room, source = aligned(8 * size, "uint8"), None
    for first, second in chosen:
        if source is None or source.dtype.name != first:
            source = sample(size, first)
        output = room.view(numpy_dtype(second))[:size]
        entrants = copiers(bench, source, output)
        # Arrow's bools are bits, and its cast to the same type does nothing.
        if first != second and {first, second} <= {*DTYPES[1:9], "float32", "float64"}:
            entrants["Arrow"] = arrow_cast(bench, source, second, is_safe=False)
        yield measure(bench, f"{first} → {second}", source, output, entrants, rounds)


def common(bench: Bench) -> Iterator[Result]:
    yield from _dense(bench, COMMON + FLOAT8, rounds=20)


def pairs(bench: Bench) -> Iterator[Result]:
    yield from _dense(bench, [(first, second) for first in DTYPES for second in DTYPES], rounds=2)


def safe_casts(bench: Bench) -> Iterator[Result]:
    for first, second in NARROWING:
        source, output = sample(1 << bench.log2_size, first), aligned(1 << bench.log2_size, second)
        entrants = {
            OURS: copiers(bench, source, output)[OURS],
            "Arrow": arrow_cast(bench, source, second, is_safe=True),
        }
        yield measure(bench, f"{first} → {second}", source, output, entrants)


def sizes(bench: Bench) -> Iterator[Result]:
    """An odd power stands for an odd size, which starts one element past a cache line."""
    powers = [4, 7, 10, 13, *range(16, 25), 26, 28]
    for first, second in COMMON:
        for power in (each for each in powers if each <= bench.log2_size + 2):
            size, shift = (1 << power) + 3 * (power % 2), power % 2
            source, output = sample(size, first, shift), aligned(size, second, shift)
            yield measure(
                bench,
                f"{first} → {second}, {size}",
                source,
                output,
                copiers(bench, source, output),
                3,
            )


def _viewed(bench: Bench, label: str, whole: Values, dtype: str, view: View) -> Result:
    output = aligned(view(whole).shape, dtype)
    return measure(bench, label, view(whole), output, copiers(bench, whole, output, view))


def transposes(bench: Bench) -> Iterator[Result]:
    side = 1 << bench.log2_size // 2
    same = [(each, each) for each in ("uint8", "float16", "float32", "float64")]
    for first, second in [*same, ("float32", "float16"), ("uint8", "float32")]:
        for shape in (side, side), (side - 191, side + 107):
            label = f"{first} → {second}, {shape[0]} × {shape[1]}"
            yield _viewed(bench, label, sample(shape, first), second, lambda x: x.T)


def layouts(bench: Bench) -> Iterator[Result]:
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
        yield _viewed(bench, f"{label}, {first} → {second}", sample(shape, first), second, view)


def new_arrays(bench: Bench) -> Iterator[Result]:
    def one(source: Values, dtype: str) -> Result:
        ours, tensor, theirs = xc.asarray(source), as_tensor(source), jax.device_put(source)
        cast = jax.jit(lambda x: x.astype(dtype))
        entrants: Entrants = {
            OURS: lambda: ours.to(dtype=dtype),
            "NumPy": lambda: source.astype(dtype),
            "PyTorch": lambda: tensor.to(getattr(torch, dtype)),
            "JAX": lambda: cast(theirs).block_until_ready(),
        }
        label = f"{source.dtype} → {dtype}, 2^{source.size.bit_length() - 1}"
        result = measure(bench, label, source, aligned(source.size, dtype), entrants)
        return Result(label, result.seconds, result.traffic)

    for first, second in ("float32", "float16"), ("uint8", "float32"), ("int64", "int32"):
        for power in bench.log2_size - 10, bench.log2_size - 4, bench.log2_size:
            yield one(sample(1 << power, first), second)


def overheads(bench: Bench) -> Iterator[Result]:
    source, output = sample(16, "float32"), aligned(16, "float16")
    small = copiers(bench, source, output)
    native, times = (bench.native.wrap(source), bench.native.wrap(output)), 10_000
    seconds = race(
        {
            "C++": lambda: native[0].copy_to(native[1], times=times),
            OURS: small[OURS],
            "NumPy": small["NumPy"],
        },
        rounds=21,
    )
    yield Result(
        "16 elements, from C++", {OURS: seconds.pop("C++") / times, "NumPy": seconds["NumPy"]}
    )
    yield Result("16 elements, from Python", seconds)

    source, output = (
        sample(1 << bench.log2_size, "float32"),
        aligned(1 << bench.log2_size, "float16"),
    )
    large = bench.native.wrap(source), bench.native.wrap(output)
    entrants = {
        OURS: copiers(bench, source, output)[OURS],
        "from C++": lambda: large[0].copy_to(large[1]),
    }
    yield Result(f"2^{bench.log2_size} elements, from Python", race(entrants, rounds=15))

    def import_time(module: str) -> float:
        script = (
            f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
        )
        return min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5))

    yield Result("import", {OURS: import_time("crosscast"), "NumPy": import_time("numpy")})
