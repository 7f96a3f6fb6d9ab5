"""From our arrays to other libraries'."""

from __future__ import annotations

from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from . import _core, _dtypes
from ._errors import InvalidInputError

if TYPE_CHECKING:
    from numpy.typing import NDArray

_HOST = (1, 0)
_PINNED = (3, 0)
_MANAGED = (13, 0)
_CUDA_DEVICE_TYPE = 2
_FIRST_WITH_PADDING = (1, 1)
_OTHER_DEVICE_TYPE = 12  # kDLExtDev


def to_numpy(array: _core.Array, copy: bool | None) -> NDArray[Any]:
    import numpy as np

    array = array._as_lanes()
    needs_copy = not array._is_on_host or array._carrier != array._dtype
    if needs_copy and copy is False:
        raise ValueError(f"NumPy cannot share {array._dtype} on {array.device}")
    if needs_copy or copy:
        array = array._to("cpu", array._carrier, "exact")
    dtype = _dtypes.numpy_dtype(array._dtype)
    if array.size == 0:
        return np.empty(array.shape, dtype)
    # The interface cannot name ml_dtypes' types, so each element goes as an integer.
    interface = {
        "version": 3,
        "data": (array._address, not array.is_writable),
        "typestr": (dtype if dtype.kind == "c" else np.dtype(f"u{array.itemsize}")).str,
        "shape": array.shape,
        "strides": array.strides,
    }
    integers = np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))
    values: NDArray[Any] = integers.view(dtype)
    return values


def _exact_device(array: _core.Array) -> tuple[int, int]:
    try:
        return _core.dlpack_device(array)
    except InvalidInputError:
        return _OTHER_DEVICE_TYPE, 0


def dlpack_device(array: _core.Array) -> tuple[int, int]:
    """PyTorch refuses DLPack's names for pinned and managed memory, so those go by plainer ones."""
    device = _exact_device(array)
    if device == _MANAGED:
        return _CUDA_DEVICE_TYPE, int(array.device.rpartition(":")[2])
    return _HOST if device == _PINNED else device


def _device_for(
    array: _core.Array, wanted: tuple[int, ...] | None, has_stream: bool
) -> tuple[int, int] | None:
    """What to tell the consumer that the memory is. None if it is not where that wants it."""
    exact, plain = _exact_device(array), dlpack_device(array)
    if wanted is None:
        # NumPy names no stream, and takes managed memory only under its own name.
        return exact if exact == _MANAGED and not has_stream else plain
    names = (exact, plain, _HOST) if array._is_on_host else (exact,)
    return next((name for name in names if name == tuple(wanted)), None)


def to_dlpack(
    array: _core.Array,
    *,
    version: tuple[int, ...],
    device: tuple[int, int] | None,
    has_stream: bool,
    copy: bool | None,
) -> object:
    array = _without_idle_strides(array._as_lanes())
    is_versioned = version[0] >= 1
    packed = array._dtype if array._bits < 8 and tuple(version) < _FIRST_WITH_PADDING else None
    if packed:
        array, copy = _packed_rows(array, copy), True
    label = _device_for(array, device, has_stream)
    if device is not None and label is None and tuple(device) != _HOST:
        raise BufferError(f"cannot export from {array.device} to the DLPack device {device}")
    obstacle = _obstacle(array, is_versioned) if label else "it is not on the host"
    if obstacle and copy is False:
        raise BufferError(f"cannot export the array without a copy: {obstacle}")
    is_copy = bool(obstacle or copy)
    if is_copy or label is None:
        is_for_host = label in (None, _HOST, _PINNED, _MANAGED)
        array = array._to("cpu" if is_for_host else None, None, "exact")
        label = dlpack_device(array)
    try:
        return _core.to_dlpack(array, label, is_versioned, is_copy, packed)
    except InvalidInputError as error:
        raise BufferError(str(error)) from None


def _packed_rows(array: _core.Array, copy: bool | None) -> _core.Array:
    """For a consumer that takes no padded elements: bytes, each of which holds several."""
    lanes, spare = divmod(8, array._bits)
    subject = f"before DLPack 1.1, {array._dtype} must be packed"
    if copy is False:
        raise BufferError(f"{subject}, which takes a copy")
    if spare or not array.shape or array.shape[-1] % lanes:
        raise BufferError(f"{subject} with whole elements in each byte; export pack(array) instead")
    return _core.pack(array)._reshape([*array.shape[:-1], array.shape[-1] // lanes])


def cuda_array_interface(array: _core.Array) -> dict[str, Any]:
    """Raises AttributeError where there can be none, so that a consumer tries another way."""
    if not array._container.startswith("cuda."):
        raise AttributeError(f"an array on {array.device} has no __cuda_array_interface__")
    array = _without_idle_strides(array._as_lanes())
    if array._dtype not in _dtypes.BUILT_IN or _dtypes.numpy_dtype(array._dtype).isbuiltin != 1:
        raise AttributeError(f"__cuda_array_interface__ cannot name {array._dtype}; use DLPack")
    if obstacle := _obstacle(array, is_versioned=True):
        raise AttributeError(f"the array has no __cuda_array_interface__: {obstacle}")
    return {
        "version": 3,
        "data": (_core.lend_memory(array), not array.is_writable),
        "typestr": _dtypes.numpy_dtype(array._dtype).str,
        "shape": array.shape,
        "strides": None if array.is_contiguous else array.strides,
        "stream": None,  # All work on it is over.
    }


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
