"""The data that the benchmarks convert."""

from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Values = NDArray[Any]


def numpy_dtype(name: str) -> np.dtype[Any]:
    return np.dtype(getattr(ml_dtypes, name, name))


def sample(shape: int | tuple[int, ...], dtype: str) -> Values:
    """Seeded values from 0 to 100, which fit every dtype, so a checked copy runs to its end."""
    values = np.random.default_rng(0).random(shape, dtype=np.float32) * 100
    return values.astype(numpy_dtype(dtype))


def require_same_bits(actual: Values, expected: Values, who: str) -> None:
    if not np.array_equal(actual.view(np.uint8), expected.view(np.uint8)):
        raise SystemExit(f"{who} gave a different result")
