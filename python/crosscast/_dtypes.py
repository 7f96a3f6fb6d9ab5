"""Dtypes are their names. These functions take other libraries' too."""

from __future__ import annotations

import operator
import sys
from functools import cache, lru_cache
from typing import Any, Literal, TypeAlias

from . import _core
from ._errors import InvalidInputError

DTypeLike: TypeAlias = Any
Mode: TypeAlias = Literal["checked", "exact", "saturate", "unchecked"]
Rounding: TypeAlias = Literal["nearest", "toward_zero", "up", "down", "stochastic"]

#: For each built-in dtype, NumPy's letter for its kind.
BUILT_IN = dict(_core.dtypes)


class DTypeName(str):
    """A str that also equals the same dtype of NumPy, JAX or PyTorch. It pickles as a plain str."""

    __slots__ = ()
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str) or not _is_foreign(other):
            return str.__eq__(self, other)
        try:
            return getattr(other, "isnative", True) and name_of(other) == str(self)
        except TypeError:
            return False

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)


#: The one DTypeName of a name.
comparable_name = cache(DTypeName)


def _is_foreign(thing: object) -> bool:
    """Whether it is a type, as the scalar types of NumPy and JAX are, or a library's dtype."""
    libraries = (sys.modules.get(name) for name in ("numpy", "torch"))
    return isinstance(thing, (type, *(library.dtype for library in libraries if library)))


@lru_cache(maxsize=1024)
def _proper_name(name: str) -> str | None:
    """From "f32", "float32". None if it is no dtype's."""
    if "." in name:  # A plugin's dtype has one, and no device does.
        return name
    try:
        return _core.parse_dtype(name)
    except InvalidInputError:
        return None


def is_dtype(thing: object) -> bool:
    """Whether it stands for a dtype, and so for no device."""
    return _proper_name(thing) is not None if isinstance(thing, str) else _is_foreign(thing)


def name_of(dtype: DTypeLike) -> str:
    """The proper name, from any name, a dtype of NumPy, JAX or PyTorch, or bool, int or float."""
    if isinstance(dtype, str):
        # Whatever uses an unknown name reports it, with the dtypes that its runtime has.
        return dtype if dtype in BUILT_IN else _proper_name(dtype) or dtype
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


def device_and_dtype(device: object, dtype: DTypeLike | None) -> tuple[str | None, str | None]:
    """The names in the arguments of `to`, where a dtype may take the place of the device."""
    if dtype is None and device is not None and is_dtype(device):
        device, dtype = None, device
    return None if device is None else str(device), optional_name_of(dtype)


def checked_seed(seed: int) -> int:
    if not 0 <= operator.index(seed) < 2**64:
        raise InvalidInputError(f"a seed is from 0 to 2**64 - 1, not {seed}")
    return operator.index(seed)


def chosen_rounding(rounding: Rounding | None, seed: int | None) -> _core.Rounding | None:
    """None for the default. Only "stochastic" uses the seed, which is 0 unless it is given."""
    if rounding is None:
        return None
    return _core.Rounding(rounding, 0 if seed is None else checked_seed(seed))


def numpy_dtype(name: str) -> Any:
    import numpy as np

    try:
        return np.dtype(name)
    except TypeError:
        import ml_dtypes

        return np.dtype(getattr(ml_dtypes, name))


def is_whole(name: str) -> bool:
    """Whether it is bool, an integer, or a short vector of those."""
    return name.startswith(("bool", "int", "uint"))


def lane_of(name: str) -> str:
    """From "float32x4", "float32". Any other name stays as it is."""
    lane = name.rpartition("x")[0]
    return lane if lane in BUILT_IN else name


def width_of(name: str) -> int:
    """The bits of an integer, or of each lane of a short vector of those."""
    return int(lane_of(name).rpartition("int")[2])


def is_narrow_float(name: str) -> bool:
    """Whether it is a float that is computed as a float32, or a short vector of those."""
    lane = lane_of(name)
    return BUILT_IN.get(lane) == "f" and lane not in ("float32", "float64")
