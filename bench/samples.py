"""The data that is timed, and the check of what comes of it."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from results import OURS
from timing import Entrants, Work

Values = NDArray[Any]
# Makes the same view of any library's array.
View = Callable[[Any], Any]

DTYPES = [
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "float8_e4m3fn",
    "float8_e5m2",
]
PERIOD = 65521


def numpy_dtype(name: str) -> np.dtype[Any]:
    return np.dtype(getattr(ml_dtypes, name, name))


def aligned(shape: int | tuple[int, ...], dtype: str, shift: int = 0) -> Values:
    """Zeros in pages that exist, from `shift` elements past a cache line. JAX shares only such."""
    kind = numpy_dtype(dtype)
    size = (int(np.prod(shape)) + shift) * kind.itemsize
    raw = np.empty(size + 64, np.uint8)
    raw.fill(0)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(kind)[shift:].reshape(shape)


def sample(shape: int | tuple[int, ...], dtype: str, shift: int = 0) -> Values:
    """Random quarters below 100, which fit every dtype, and which no peer can round twice."""
    period = np.random.default_rng(0).integers(0, 2 if dtype == "bool" else 400, PERIOD) / 4
    values = aligned(shape, dtype, shift)
    block, flat = period.astype(values.dtype), values.reshape(-1)
    for start in range(0, flat.size, PERIOD):
        flat[start : start + PERIOD] = block[: flat.size - start]
    return values


def uniform(size: int, seed: int) -> Values:
    values = aligned(size, "float32")
    np.random.default_rng(seed).random(dtype=np.float32, out=values)
    return values


def require_same_bits(actual: Values, expected: Values, who: str) -> None:
    bits = f"V{expected.itemsize}" if expected.itemsize > 8 else f"u{expected.itemsize}"
    if actual.dtype != expected.dtype or not np.array_equal(actual.view(bits), expected.view(bits)):
        raise SystemExit(f"{who} gave a wrong result")


def require_close(actual: object, expected: object, tolerance: float, who: str) -> None:
    values = np.asarray(actual)
    if values.dtype == ml_dtypes.bfloat16:
        values = values.astype(np.float32)
    if not np.allclose(values, np.asarray(expected), rtol=tolerance, atol=tolerance):
        raise SystemExit(f"{who} gave a wrong result")


def close_to(
    label: str, expect: Work, tolerance: float, of_peers: float = 0
) -> Callable[[Entrants], None]:
    """A check of each entrant's result. The peers may be given a wider tolerance."""

    def check(entrants: Entrants) -> None:
        expected = expect()
        for name, work in entrants.items():
            allowed = tolerance if name == OURS else max(tolerance, of_peers)
            require_close(work(), expected, allowed, f"{name}, in {label},")

    return check
