"""From anything that holds numbers to an array, such that each number is converted only once.

NumPy reads nested lists, and gives all their numbers one dtype. Where that may have changed an
integer, or Python's integer is too wide for any dtype, the numbers are converted here instead.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping
from itertools import repeat
from typing import TYPE_CHECKING, Any, TypeGuard

from . import _core, _dtypes
from ._dtypes import Mode
from ._errors import ConversionError
from ._exports import to_numpy
from ._imports import view_of, view_or_copy_of
from ._runtime import runtime

if TYPE_CHECKING:
    from numpy.typing import NDArray

_DIGITS = sys.float_info.mant_dig
#: From here on, a float64 does not hold every integer.
_FIRST_GAP = 2.0**_DIGITS
#: The least integer that rounds to no finite float64.
FLOAT64_OVERFLOW = 2**1024 - 2 ** (1023 - _DIGITS)


class TooWideError(TypeError, OverflowError):
    """An integer past 64 bits, where nothing says what it is to become."""


TOO_WIDE = (
    "cannot take an integer that does not fit 64 bits here; "
    "make it a float, or give it a dtype with asarray"
)


def is_wide(value: object) -> TypeGuard[int]:
    """Whether it is an integer that neither int64 nor uint64 holds."""
    return isinstance(value, int) and not -(2**63) <= value < 2**64


def values_of(source: Any, dtype: str | None = None, mode: Mode = "checked") -> _core.Array:
    """A view if there can be one, and else a copy.

    `dtype` and `mode` say what the caller will convert it to. The result may have been converted
    already, and then this is what raises ConversionError.
    """
    if (view := view_of(source)) is not None:
        return view
    if isinstance(source, Mapping):
        kind = type(source).__name__
        raise TypeError(f"cannot take a {kind}, which maps names to arrays; pick one by its name")
    if isinstance(source, _core.QuantizedArray):
        raise TypeError("cannot take a QuantizedArray; dequantize it, or take its codes and scales")
    import numpy as np

    values = np.asanyarray(source)
    is_suspect = not hasattr(source, "__array__") and _may_be_changed(source, values, dtype, mode)
    if not is_suspect or (numbers := _python_numbers(source)) is None:
        return view_or_copy_of(values)

    is_integer = np.fromiter(map(isinstance, numbers, repeat(int)), bool, numbers.size)
    if is_integer.all():
        low, high = numbers.min(), numbers.max()
        if not is_wide(low) and high < 2**63:
            return view_or_copy_of(numbers.astype(np.int64).reshape(values.shape))
        if low >= 0 and not is_wide(high):
            return view_or_copy_of(numbers.astype(np.uint64).reshape(values.shape))
        if dtype is None and (is_wide(low) or is_wide(high)):
            raise TooWideError(TOO_WIDE)
    inferred = "float64" if values.dtype == object else values.dtype.name
    return _convert(numbers, is_integer, values.shape, dtype or inferred, mode)


def float_for(integer: int, dtype: str) -> float:
    """The float64 that rounds to `dtype` as the integer would. It is the largest, if none does.

    Rounding to odd keeps, in the last digit, whether any were dropped. So 2**60 + 2**36 + 1 stays
    above the tie of float32 that it would reach by rounding to nearest.
    """
    magnitude = abs(integer)
    if dtype != "float64" and (spare := magnitude.bit_length() - _DIGITS) > 0:
        kept, dropped = divmod(magnitude, 1 << spare)
        magnitude = (kept | (dropped != 0)) << spare
    rounded = float(magnitude) if magnitude < FLOAT64_OVERFLOW else sys.float_info.max
    return -rounded if integer < 0 else rounded


def _may_be_changed(source: Any, values: NDArray[Any], dtype: str | None, mode: Mode) -> bool:
    """Whether `values`, which is NumPy's reading of `source`, may not convert as that would."""
    import numpy as np

    name = values.dtype.type.__name__
    if name == "object_":
        return True
    if _dtypes.BUILT_IN.get(name) != "f" or values.ndim == 0 or values.size == 0:
        return False
    may_wrap = mode == "unchecked" and dtype is not None  # An integer does, and a float does not.
    if may_wrap or _dtypes.is_narrow_float(name):
        return _may_have_integer(source)
    if name != "float64":
        return False
    magnitudes = abs(values)
    is_large = magnitudes >= _FIRST_GAP
    may_be_rounded = np.count_nonzero(is_large) and magnitudes[is_large].min() <= 2.0**64
    return bool(may_be_rounded) and _may_have_integer(source)


def _may_have_integer(source: Any) -> bool:
    """False only if it is sure that there are just floats, in whatever lists and NumPy arrays."""
    if isinstance(source, list | tuple):
        types = set(map(type, source))
        return int in types or (types != {float} and any(map(_may_have_integer, source)))
    scalar_type = getattr(getattr(source, "dtype", None), "type", type(source))
    return scalar_type is not float and _dtypes.BUILT_IN.get(scalar_type.__name__) != "f"


def _python_numbers(source: Any) -> NDArray[Any] | None:
    """In row-major order, each as an int or a float. None if one is neither."""
    import numpy as np

    numbers = np.array(source, object).ravel()
    if set(map(type, numbers)) <= {int, float}:
        return numbers
    items = [each.item() if getattr(each, "ndim", None) == 0 else each for each in numbers]
    are_numbers = all(isinstance(item, int | float) for item in items)
    return np.array(items, object) if are_numbers else None


def _convert(
    numbers: NDArray[Any], is_integer: NDArray[Any], shape: tuple[int, ...], dtype: str, mode: Mode
) -> _core.Array:
    """The library converts the floats, and floats that stand for integers where those can."""
    import numpy as np

    lane, carrier, limits = runtime().describe_lane(dtype)
    integers = numbers[is_integer]
    floats = np.where(is_integer, 0, numbers).astype(np.float64)
    is_to_integers = _dtypes.BUILT_IN[carrier] in "iu"
    if is_to_integers:
        fitted, is_misfit = _fit_integers(integers, carrier, mode)
    else:
        floats[is_integer], is_misfit = _fit_floats(
            integers, "float64" if lane == "complex128" else lane, mode
        )

    misfits = list(np.flatnonzero(is_integer)[is_misfit][:1])
    try:
        converted = view_or_copy_of(floats)._to(None, carrier, mode)
    except ConversionError as error:
        misfits.append(error.index[0])
    if misfits:
        index = tuple(map(int, np.unravel_index(min(misfits), shape)))
        raise _misfit(numbers[min(misfits)], index, lane, limits, mode)

    if is_to_integers:
        to_numpy(converted, copy=False)[is_integer] = fitted
    elif lane != carrier:  # A plugin's dtype rounds from the floats, and not from its carrier.
        converted = view_or_copy_of(floats)
    return converted._reshape(shape)


def _fit_integers(integers: NDArray[Any], dtype: str, mode: Mode) -> tuple[Any, NDArray[Any]]:
    """Python's integers within the range of an integer dtype, and which the mode refuses."""
    import ml_dtypes

    limits = ml_dtypes.iinfo(_dtypes.numpy_dtype(dtype))  # type: ignore[no-untyped-call]
    low, high = int(limits.min), int(limits.max)
    if mode == "unchecked":
        fitted = (integers - low) % (high - low + 1) + low
    else:
        fitted = integers.clip(low, high)
    return fitted, (fitted != integers) & (mode in ("checked", "exact"))


def _fit_floats(integers: NDArray[Any], dtype: str, mode: Mode) -> tuple[Any, NDArray[Any]]:
    """A float64 for each integer, and which of them the mode refuses where that does not show."""
    import numpy as np

    floats = np.array([float_for(integer, dtype) for integer in integers], object)
    overflows = (abs(integers) >= FLOAT64_OVERFLOW) & (dtype == "float64")
    if mode == "unchecked":
        floats[overflows] *= np.inf
    return floats, floats != integers if mode == "exact" else overflows & (mode == "checked")


def _misfit(
    number: float, index: tuple[int, ...], dtype: str, limits: str, mode: Mode
) -> ConversionError:
    is_too_long = isinstance(number, int) and number.bit_length() > 256
    text = f"an integer of {int(number).bit_length()} bits" if is_too_long else str(number)
    subject = f"element {list(index)} = {text}" if index else text
    problem = "has no exact equal in" if mode == "exact" else "does not fit"
    remedy = "a mode that rounds" if mode == "exact" else "the mode saturate"
    roomier = "a signed dtype" if dtype.startswith("uint") and number < 0 else "a wider dtype"
    message = f"{subject} {problem} {dtype} ({limits}); use {roomier}, or {remedy}"
    source = "int" if isinstance(number, int) else "float64"
    return ConversionError(message, index, number, source, dtype, mode)
