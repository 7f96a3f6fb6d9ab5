"""Making arrays, and copying between them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from . import _core
from ._arguments import integers_of, is_named_by
from ._array import Array
from ._dtypes import DTypeLike, Mode, Rounding, chosen_rounding, name_of, optional_name_of
from ._imports import destination_of
from ._runtime import device_or_default, runtime
from ._values import values_of


def _source_of(source: Any, dtype: str | None, mode: Mode) -> _core.Array:
    if isinstance(source, _core.Expression):
        return _core.evaluate(runtime(), source, None, "checked")
    return values_of(source, dtype, mode)


def asarray(
    obj: Any, dtype: DTypeLike | None = None, device: str | None = None, mode: Mode = "checked"
) -> Array:
    """Shows another library's array, or any buffer, as an Array, without copying it.

    It does copy nested lists, numbers, expressions and byte-swapped data, and for a `dtype` or a
    `device` that is not the object's own. Lists and numbers are on the CPU unless you name a
    device, whatever the config's default is. Raises TypeError for what holds no plain numbers.
    """
    name = optional_name_of(dtype)
    array = obj if isinstance(obj, Array) else Array(_source_of(obj, name, mode))
    if (device is None or is_named_by(array.device, device)) and (
        name is None or name == array._dtype
    ):
        return array
    return array.to(device, name, mode)


def empty(
    shape: int | Sequence[int], dtype: DTypeLike = "float32", device: str | None = None
) -> Array:
    """A dense array whose elements are not set. With no device, it is on the default one."""
    return Array(runtime().empty(device_or_default(device), integers_of(shape), name_of(dtype)))


def full(
    shape: int | Sequence[int],
    value: float,
    dtype: DTypeLike | None = None,
    device: str | None = None,
) -> Array:
    """With no dtype, it has the value's: bool, int64 or float64."""
    element = values_of(value, optional_name_of(dtype))
    array = empty(shape, element._dtype if dtype is None else dtype, device)
    _core.copy(element, array, "checked")
    return array


def zeros(
    shape: int | Sequence[int], dtype: DTypeLike = "float32", device: str | None = None
) -> Array:
    """As `empty`, with every element 0."""
    name = "int64" if dtype is None else name_of(dtype)  # As `full` would for the value 0.
    return Array(runtime().zeros(device_or_default(device), integers_of(shape), name))


def copy(
    src: Any,
    dst: Any,
    mode: Mode = "checked",
    *,
    rounding: Rounding | None = None,
    seed: int | None = None,
) -> None:
    """Converts `src`, broadcast to the shape of `dst`, into `dst`. Each is what `asarray` takes.

    They may differ in dtype, layout and device, and may overlap. Raises ConversionError for the
    first value that `mode` refuses. `rounding` and `seed` are those of `Array.to`.
    """
    if rounding is None:
        if type(src) is Array and type(dst) is Array:
            return _core.copy(src, dst, mode)
        if _core.try_copy(runtime(), src, dst, mode):
            return None
    destination = destination_of(dst)
    source = _source_of(src, None if rounding else destination._dtype, mode)
    if rounding is None:
        return _core.copy(source, destination, mode)
    return _core.copy_rounded(source, destination, mode, chosen_rounding(rounding, seed))


class Plan(_core.Plan):
    """A copy that has been validated and routed, to print or to run many times.

    With `all_or_nothing`, a value that does not fit leaves `dst` as it was. Without
    `allow_staging`, a route through staging chunks is an error.
    """

    def __init__(
        self,
        src: Any,
        dst: Any,
        mode: Mode = "checked",
        *,
        all_or_nothing: bool = False,
        allow_staging: bool = True,
        rounding: Rounding | None = None,
        seed: int | None = None,
    ) -> None:
        destination = destination_of(dst)
        source = _source_of(src, None if rounding else destination._dtype, mode)
        chosen = chosen_rounding(rounding, seed)
        super().__init__(source, destination, mode, all_or_nothing, allow_staging, chosen)
