"""From other libraries' arrays to ours. Nothing is imported that the caller has not."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from . import _core, _dtypes
from ._errors import InvalidInputError
from ._runtime import runtime

if TYPE_CHECKING:
    from numpy.typing import NDArray

_CUDA_DEVICE_TYPES = (2, 13)
_CUDA_LEGACY_STREAM = 1


def view_of(source: Any) -> _core.Array | None:
    """The object's own memory. None if it has none that Crosscast can use as it is."""
    if isinstance(source, _core.Array):
        return source
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(source, numpy.ndarray):
        return _view_of_numpy(source)
    if numpy and isinstance(source, numpy.generic):
        return None
    if isinstance(source, _core.Expression):
        return None
    if hasattr(source, "__dlpack__"):
        return _view_by_dlpack(source)
    if interface := getattr(source, "__cuda_array_interface__", None):
        return _view_by_cuda_interface(source, interface)
    try:
        buffer = memoryview(source)
    except TypeError:
        return None
    import numpy as np

    return _view_of_numpy(np.asarray(buffer))


def view_or_copy_of(values: NDArray[Any]) -> _core.Array:
    """A copy only if the bytes are swapped."""
    if (view := _view_of_numpy(values)) is not None:
        return view
    native = values.astype(values.dtype.newbyteorder("="))
    native.flags.writeable = values.flags.writeable
    return view_or_copy_of(native)


def destination_of(target: Any) -> _core.Array:
    if (view := view_of(target)) is None:
        raise TypeError(
            f"cannot write into this {type(target).__name__}: "
            "a destination must be an array in the machine's byte order"
        )
    return view


def _name_of(dtype: Any) -> str:
    # The name of the scalar type is the same, and far quicker to get, for all but a few.
    name: str = dtype.type.__name__
    if name not in _dtypes.BUILT_IN and (name := dtype.name) not in _dtypes.BUILT_IN:
        raise TypeError(f"cannot take an array of {dtype}; Crosscast has only numbers and bool")
    return name


def _view_of_numpy(values: Any) -> _core.Array | None:
    if (view := _core.try_view(runtime(), values)) is not None:
        return view
    if (masked := sys.modules.get("numpy.ma")) and isinstance(values, masked.MaskedArray):
        raise TypeError("cannot take a masked array, whose mask would be lost; use its .filled()")
    dtype = values.dtype
    name = _name_of(dtype)
    if not dtype.isnative:
        return None
    address = values.__array_interface__["data"][0]
    view = _core.wrap(runtime(), address, name, values.shape, values.strides, values)
    return view if values.flags.writeable else view._read_only()


def _view_by_dlpack(source: Any) -> _core.Array:
    if getattr(source, "is_neg", bool)():  # PyTorch would export the values without their sign.
        raise TypeError("cannot take a tensor that is negated lazily; use its .resolve_neg()")
    device_type, number = source.__dlpack_device__()
    is_cuda = device_type in _CUDA_DEVICE_TYPES
    # Naming a stream has a lazy library, such as JAX, queue the work that makes the values.
    stream = {"stream": _CUDA_LEGACY_STREAM} if is_cuda else {}
    # PyTorch exports only from its current device.
    torch = sys.modules.get("torch") if is_cuda else None
    with torch.cuda.device(number) if torch and isinstance(source, torch.Tensor) else nullcontext():
        try:
            capsule = source.__dlpack__(max_version=(1, 1), **stream)
        except TypeError:  # It is from before DLPack 1.0.
            capsule = source.__dlpack__(**stream)
    try:
        view = _core.from_dlpack(runtime(), capsule)
    except InvalidInputError as error:
        raise TypeError(str(error)) from None
    # JAX's arrays are immutable, and its capsules do not say so.
    jax = sys.modules.get("jax")
    return view._read_only() if jax and isinstance(source, jax.Array) else view


def _view_by_cuda_interface(source: Any, interface: Mapping[str, Any]) -> _core.Array:
    """Its "stream" needs no look, since each use of the array waits for all of them."""
    import numpy as np

    try:
        (address, is_read_only), shape = interface["data"], interface["shape"]
        dtype = np.dtype(interface["typestr"])
    except KeyError as error:
        raise TypeError(f"this __cuda_array_interface__ lacks the key {error}") from None
    if interface.get("mask") is not None:
        raise TypeError("cannot take a masked array, whose mask would be lost")
    if not dtype.isnative:
        raise TypeError("cannot take a CUDA array that is not in the machine's byte order")
    strides = interface.get("strides") or ()
    try:
        view = _core.borrow_cuda_memory(
            runtime(), address or 0, _name_of(dtype), shape, strides, source
        )
    except InvalidInputError as error:
        raise TypeError(str(error)) from None
    return view._read_only() if is_read_only else view
