"""Copies and computations on the first OpenCL device."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import crosscast as xc
import numpy as np
from case import Bench, Race
from results import OURS
from samples import Values, View, numpy_dtype, require_close, require_same_bits, sample, uniform
from timing import Entrants, Work

# OpenCL has no bfloat16 or float8, so those have no peer.
CASTS = [
    ("float32", "float16"),
    ("float16", "float32"),
    ("float64", "float32"),
    ("float32", "float64"),
    ("int64", "int32"),
    ("uint8", "float32"),
    ("float32", "int32"),
    ("float32", "uint8"),
]


def _copy(label: str, values: Values, dtype: str, view: View = lambda x: x) -> Race:
    source = view(xc.asarray(values, device="opencl"))
    output = xc.empty(source.shape, dtype, "opencl")

    def check(entrants: Entrants) -> None:
        entrants[OURS]()
        require_same_bits(output.numpy(), view(values).astype(numpy_dtype(dtype)), OURS)

    return Race(
        label,
        {OURS: lambda: xc.copy(source, output)},
        lambda peers: peers.opencl.cast(values, dtype),
        check,
        traffic=values.nbytes + values.size * numpy_dtype(dtype).itemsize,
    )


def opencl_copies(bench: Bench) -> Iterator[Race]:
    for source, target in CASTS:
        yield _copy(f"{source} → {target}", sample(1 << bench.log2_size, source), target)

    square = sample((1 << bench.log2_size // 2,) * 2, "float32")
    case = _copy("float32, transposed", square, "float32", lambda x: x.T)
    yield replace(case, theirs=lambda peers: peers.opencl.transpose(square))

    pixels = sample((1 << bench.log2_size - 2, 3), "uint8")
    case = _copy("NHWC → NCHW, uint8 → float32", pixels, "float32", lambda x: x.T)
    yield replace(case, theirs=lambda peers: peers.opencl.split_channels(pixels))


def opencl_computations(bench: Bench) -> Iterator[Race]:
    x, y = (uniform(1 << bench.log2_size - 2, seed) - 0.5 for seed in range(2))
    a, b, c = (xc.asarray(each, device="opencl") for each in (x, y, y))

    def one(label: str, name: str, work: Work, expect: Work, tolerance: float) -> Race:
        expected = cache(expect)

        def verify(who: str, actual: object) -> None:
            require_close(actual, expected(), tolerance, f"{who}, in {label},")

        return Race(
            label,
            {OURS: work},
            lambda peers: peers.opencl.computation(name, x, y, verify),
            lambda _: verify(OURS, work()),
        )

    yield one(
        "`x*y + x - y`",
        "arithmetic",
        lambda: xc.evaluate(a * b + a - b, c),
        lambda: x * y + x - y,
        1e-5,
    )
    yield one(
        "`sin(x) * exp(y)`",
        "math",
        lambda: xc.evaluate(xc.sin(a) * xc.exp(b), c),
        lambda: np.sin(x) * np.exp(y),
        1e-5,
    )
    yield one("sum", "sum", lambda: xc.sum(a), lambda: x.sum(dtype=np.float64), 0.01)
    yield one("scan", "scan", lambda: xc.inclusive_scan(a), lambda: x.cumsum(dtype=np.float64), 0.2)
    yield one("sort", "sort", lambda: xc.sort(a), lambda: np.sort(x), 0)
