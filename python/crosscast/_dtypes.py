"""Dtypes are their names. These functions take other libraries' too."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

from . import _core

DTypeLike: TypeAlias = Any
Mode: TypeAlias = Literal["checked", "exact", "saturate", "unchecked"]

#: For each built-in dtype, NumPy's letter for its kind.
BUILT_IN = dict(_core.dtypes)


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

    try:
        return np.dtype(name)
    except TypeError:
        import ml_dtypes

        return np.dtype(getattr(ml_dtypes, name))


def is_whole(name: str) -> bool:
    """Whether it is bool, an integer, or a short vector of those."""
    return name.startswith(("bool", "int", "uint"))
