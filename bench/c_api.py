"""The part of Crosscast's C API that device.py times. It works with any Python 3."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_int64, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any


class _DeviceInfo(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("name", c_char_p),
        ("backend", c_char_p),
        ("description", c_char_p),
        ("rest", c_int64 * 5),
    )


class _ErrorInfo(ctypes.Structure):
    _fields_ = (("struct_size", c_size_t), ("message", c_char_p), ("rest", c_int64 * 16))


class Handle(c_void_p):
    library: ctypes.CDLL

    def __del__(self) -> None:
        self.library.crosscast_release(self)


class Api:
    """A runtime from the build tree or bundle at `prefix`. Names lack their "crosscast_"."""

    def __init__(self, prefix: Path) -> None:
        self._library = ctypes.CDLL(str(prefix / "lib" / "libcrosscast.so"))
        self._runtime = self.make("runtime_create", None)

    def call(self, name: str, *arguments: Any) -> None:
        error = self.new_handle()
        if getattr(self._library, "crosscast_" + name)(*map(_to_c, arguments), byref(error)) != 0:
            info = _ErrorInfo(ctypes.sizeof(_ErrorInfo))
            self._library.crosscast_error_get_info(error, byref(info), None)
            raise RuntimeError(info.message.decode())

    def new_handle(self) -> Handle:
        handle = Handle()
        handle.library = self._library
        return handle

    def make(self, name: str, *arguments: Any) -> Handle:
        result = self.new_handle()
        self.call(name, *arguments, byref(result))
        return result

    def device(self, name: str) -> Handle:
        return self.make("device_find", self._runtime, name)

    def describe(self, device: Handle) -> str:
        info = _DeviceInfo(ctypes.sizeof(_DeviceInfo))
        self.call("device_get_info", device, byref(info))
        return str(info.description.decode())

    def dtype(self, name: str) -> c_uint32:
        number = c_uint32()
        self.call("dtype_find", self._runtime, name, byref(number))
        return number

    def wrap(self, values: Any, dtype: str) -> Handle:
        """Shows a NumPy array, which must outlive the result, under a dtype of its size."""
        layout = values.ndim, values.shape, values.strides
        first = c_void_p(values.ctypes.data)
        return self.make("array_wrap", self.device("cpu"), first, self.dtype(dtype), *layout, None)


def _to_c(value: Any) -> Any:
    if isinstance(value, str):
        return value.encode()
    if not isinstance(value, Sequence):
        return value
    element: Any = c_void_p if any(isinstance(each, Handle) for each in value) else c_int64
    return (element * len(value))(*value)
