"""The low-bit and complex dtypes, chosen roundings, and quantised arrays."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Literal

import crosscast as xc
import numpy as np
from case import Bench, Race
from copies import require_agreement
from results import OURS
from samples import Values, aligned, require_close
from timing import Entrants

DTYPES = [
    *("int4", "uint4", "int2", "uint2", "float8_e4m3fnuz", "float8_e5m2fnuz"),
    *("float6_e2m3fn", "float6_e3m2fn", "float4_e2m1fn", "float8_e8m0fnu"),
    *("complex64", "complex128"),
]
SCHEMES = ["fp8", "fp8-tensor", "fp8-block", "int8", "int4", "mxfp4", "mxfp8", "nvfp4"]
DEFAULT, CAST = "the default", "our cast to float8"


def _normal(shape: int | tuple[int, ...], dtype: str) -> Values:
    """Values like a model's weights, before they are scaled."""
    values = aligned(shape, dtype)
    xc.evaluate(xc.random_normal(values.shape, seed=0), values)
    return values


def _cast(source: Values, output: Values) -> Race:
    label = f"{source.dtype.name} → {output.dtype.name}"
    ours = xc.asarray(source), xc.asarray(output)
    return Race(
        label,
        {OURS: lambda: xc.copy(*ours)},
        lambda peers: peers.low_bit.casts(source, output),
        partial(require_agreement, label, output),
        rounds=5,
        read=source.nbytes,
        written=output.nbytes,
    )


def low_bit_casts(bench: Bench) -> Iterator[Race]:
    for wide in "float32", "bfloat16":
        normal = _normal(1 << bench.log2_size, wide)
        for name in DTYPES:
            # The values fit, and every library rounds them alike.
            source, narrow = aligned(normal.size, wide), aligned(normal.size, name)
            magnitudes = abs(xc.asarray(normal))
            xc.evaluate(xc.fmin(magnitudes, 1.9 if name.endswith("int2") else 5.5) + 0.01, source)
            yield _cast(source, narrow)
            xc.copy(source, narrow)
            yield _cast(narrow, source)


def roundings(bench: Bench) -> Iterator[Race]:
    """The speedup is over the same cast with the default rounding."""
    pairs = [("float32", to) for to in ("bfloat16", "float16", "float8_e4m3fn", "int16")]
    for first, second in [*pairs, ("bfloat16", "float8_e4m3fn"), ("float64", "float32")]:
        source = xc.asarray(_normal(1 << bench.log2_size, first))
        output = xc.asarray(aligned(source.size, second))
        for rounding in "nearest" if "int" in second else "toward_zero", "up", "stochastic":
            ours: Entrants = {
                OURS: partial(xc.copy, source, output, rounding=rounding),
                DEFAULT: partial(xc.copy, source, output),
            }
            yield Race(f"{first} → {second}, `{rounding}`", ours, baseline=DEFAULT)


def _weights(bench: Bench) -> Values:
    return _normal((1 << bench.log2_size - 12, 4096), "bfloat16")


def _dequantizing(weights: Values, scheme: str) -> Race:
    quantized, output = xc.quantize(weights, scheme), xc.asarray(aligned(weights.shape, "bfloat16"))

    def check(entrants: Entrants) -> None:
        expected = xc.dequantize(quantized, "bfloat16")
        for name, work in entrants.items():
            if name != "ggml":  # Its blocks are its own, and it gives float32.
                actual = xc.asarray(work()).reshape(expected.shape)
                require_close(xc.max(abs(actual - expected)), 0, 0.04, f"{name}, in {scheme},")

    return Race(
        f"`{scheme}`",
        {OURS: lambda: xc.dequantize(quantized, out=output)},
        lambda peers: peers.low_bit.dequantizers(weights, quantized),
        check,
        read=quantized.codes.nbytes + np.asarray(quantized.scales).nbytes,
        written=output.nbytes,
        baseline="PyTorch",
    )


def dequantizing(bench: Bench) -> Iterator[Race]:
    weights = _weights(bench)
    for scheme in SCHEMES:
        yield _dequantizing(weights, scheme)


def _quantizing(weights: Values, scheme: str, scales: Literal["best", "amax"]) -> Race:
    source = xc.asarray(weights)

    def check(entrants: Entrants) -> None:
        error = xc.dequantize(xc.quantize(source, scheme, scales=scales)) - source
        require_close(xc.mean(error * error), 0, 0.02, f"{OURS}, in {scheme},")

    return Race(
        f"`{scheme}`, `{scales}`",
        {
            OURS: partial(xc.quantize, source, scheme, scales=scales),
            CAST: lambda: source.to("e4m3"),
        },
        lambda peers: peers.low_bit.quantizers(weights, scheme),
        check,
        baseline=CAST,
    )


def quantizing(bench: Bench) -> Iterator[Race]:
    """Here all allocate their results, and the speedup is over our own plain cast."""
    weights = _weights(bench)
    for scheme in SCHEMES:
        yield _quantizing(weights, scheme, "amax")
    yield _quantizing(weights, "nvfp4", "best")
