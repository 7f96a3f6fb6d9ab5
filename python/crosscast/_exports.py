"""From our arrays to other libraries'."""

from __future__ import annotations

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from . import _core, _dtypes
from ._errors import InvalidInputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

_HOST = (1, 0)
_OTHER_DEVICE_TYPE = 12  # kDLExtDev


def to_numpy(array: _core.Array, copy: bool | None) -> NDArray[Any]:
    import numpy as np

    array = array._as_lanes()
    needs_copy = not array._is_on_host or array._carrier != array._dtype
    if needs_copy and copy is False:
        raise ValueError(f"NumPy cannot share {array._dtype} on {array.device}")
    if needs_copy or copy:
        array = array._to("cpu", array._carrier, "exact")
    dtype = _dtypes.to_numpy(array._dtype)
    if array.size == 0:
        return np.empty(array.shape, dtype)
    # The interface cannot name ml_dtypes' types, so each element goes as an integer.
    interface = {
        "version": 3,
        "data": (array._address, not array.is_writable),
        "typestr": np.dtype(f"u{array.itemsize}").str,
        "shape": array.shape,
        "strides": array.strides,
    }
    integers = np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))
    values: NDArray[Any] = integers.view(dtype)
    return values


def dlpack_device(array: _core.Array) -> tuple[int, int]:
    try:
        return _core.dlpack_device(array)
    except InvalidInputError:
        return _OTHER_DEVICE_TYPE, 0


def to_dlpack(
    array: _core.Array, is_versioned: bool, device: tuple[int, int] | None, copy: bool | None
) -> object:
    array = _without_idle_strides(array._as_lanes())
    own_device = dlpack_device(array)
    moves = device is not None and tuple(device) != own_device
    if device is not None and moves and tuple(device) != _HOST:
        raise BufferError(f"cannot export from {array.device} to the DLPack device {device}")
    obstacle = "it is not on the host" if moves else _obstacle(array, is_versioned)
    if obstacle and copy is False:
        raise BufferError(f"cannot export the array without a copy: {obstacle}")
    is_copy = bool(obstacle or copy)
    if is_copy:
        array = array._to("cpu" if moves else None, None, "exact")
    try:
        return _core.to_dlpack(array, is_versioned, is_copy)
    except InvalidInputError as error:
        raise BufferError(str(error)) from None


def _without_idle_strides(array: _core.Array) -> _core.Array:
    """The stride of an axis that is never stepped along may be anything, so it is made plain."""
    if all(stride >= 0 and stride % array.itemsize == 0 for stride in array.strides):
        return array
    return array._reshape([extent for extent in array.shape if extent != 1])._reshape(array.shape)


def _obstacle(array: _core.Array, is_versioned: bool) -> str | None:
    if not is_versioned and not array.is_writable:
        return "it is read-only, which DLPack before 1.0 cannot say"
    if any(stride < 0 for stride in array.strides):
        return "it has a negative stride, on which PyTorch aborts"
    start = array._address if array._is_on_host else 0
    if any(distance % array.itemsize for distance in (start, *array.strides)):
        return "its elements are misaligned"
    return None
