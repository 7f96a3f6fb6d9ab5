"""From other libraries' arrays to ours. Nothing is imported that the caller has not."""

from __future__ import annotations

import sys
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
    if hasattr(source, "__dlpack__"):
        return _view_by_dlpack(source)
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


def _view_of_numpy(values: Any) -> _core.Array | None:
    if (masked := sys.modules.get("numpy.ma")) and isinstance(values, masked.MaskedArray):
        raise TypeError("cannot take a masked array, whose mask would be lost; use its .filled()")
    dtype = values.dtype
    # The name of the scalar type is the same, and far quicker to get, for all but a few.
    name = dtype.type.__name__
    if name not in _dtypes.BUILT_IN and (name := dtype.name) not in _dtypes.BUILT_IN:
        raise TypeError(f"cannot take an array of {dtype}; Crosscast has bool, integers and floats")
    if not dtype.isnative:
        return None
    address = values.__array_interface__["data"][0]
    view = _core.wrap(runtime(), address, name, values.shape, values.strides, values)
    return view if values.flags.writeable else view._read_only()


def _view_by_dlpack(source: Any) -> _core.Array:
    if getattr(source, "is_neg", bool)():  # PyTorch would export the values without their sign.
        raise TypeError("cannot take a tensor that is negated lazily; use its .resolve_neg()")
    device_type, number = source.__dlpack_device__()
    gpu = f"cuda:{number}" if device_type in _CUDA_DEVICE_TYPES else None
    stream = {"stream": _CUDA_LEGACY_STREAM} if gpu else {}
    try:
        capsule = source.__dlpack__(max_version=(1, 1), **stream)
    except TypeError:  # It is from before DLPack 1.0.
        capsule = source.__dlpack__(**stream)
    try:
        view = _core.from_dlpack(runtime(), capsule, gpu)
    except InvalidInputError as error:
        raise TypeError(str(error)) from None
    # JAX's arrays are immutable, and its capsules do not say so.
    jax = sys.modules.get("jax")
    return view._read_only() if jax and isinstance(source, jax.Array) else view
