"""Dtypes are their names. These functions take other libraries' too."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

DTypeLike: TypeAlias = Any
Mode: TypeAlias = Literal["checked", "exact", "saturate", "unchecked"]

INTEGERS = frozenset(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))
ML_DTYPES = frozenset({"bfloat16", "float8_e4m3fn", "float8_e5m2"})
BUILT_IN = INTEGERS | ML_DTYPES | {"bool", "float16", "float32", "float64"}


def name_of(dtype: DTypeLike) -> str:
    """Takes a name, a dtype of NumPy, JAX or PyTorch, or bool, int or float."""
    if isinstance(dtype, str):
        return dtype
    if type(dtype).__module__ == "torch":
        name = str(dtype).removeprefix("torch.")
    else:
        import numpy as np

        name = "None" if dtype is None else np.dtype(dtype).name
    if name not in BUILT_IN:
        raise TypeError(f"Crosscast has no dtype for {dtype}")
    return name


def optional_name_of(dtype: DTypeLike | None) -> str | None:
    return None if dtype is None else name_of(dtype)


def to_numpy(name: str) -> Any:
    import numpy as np

    if name in ML_DTYPES:
        import ml_dtypes

        return np.dtype(getattr(ml_dtypes, name))
    return np.dtype(name)


def is_whole(name: str) -> bool:
    """Whether it is bool, an integer, or a short vector of those."""
    return name.startswith(("bool", "int", "uint"))
