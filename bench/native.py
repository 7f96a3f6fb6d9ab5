"""Crosscast's C++ API, through the small library that native.cpp builds."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

DEFAULT_PREFIX = Path(__file__).resolve().parent.parent / "build" / "release"


class Runtime:
    """A runtime from the build tree or bundle at `prefix`. It lasts as long as the process."""

    def __init__(self, prefix: Path = DEFAULT_PREFIX, config: dict[str, Any] | None = None) -> None:
        self.prefix = prefix
        self._library = ctypes.CDLL(str(prefix / "lib" / "libcrosscast_bench.so"))
        self._handle = self.make("start", json.dumps(config or {}))

    def describe(self, device: str) -> str:
        text = ctypes.cast(self.make("describe", self._handle, device), ctypes.c_char_p).value
        return (text or b"").decode()

    def empty(self, device: str, shape: Sequence[int], dtype: str) -> Array:
        return Array(self, self.make("empty", self._handle, device, dtype, len(shape), shape))

    def wrap(self, values: Any, dtype: str | None = None) -> Array:
        """Shows a NumPy array's memory, under its own dtype or another of the same size."""
        first = ctypes.c_void_p(values.ctypes.data)
        layout = (values.ndim, values.shape, values.strides)
        handle = self.make("wrap", self._handle, first, dtype or values.dtype.name, *layout)
        return Array(self, handle, owner=values)

    def call(self, name: str, *arguments: Any) -> None:
        function = getattr(self._library, "bench_" + name)
        function.restype = ctypes.c_char_p
        if error := function(*map(_to_c, arguments)):
            raise RuntimeError(error.decode())

    def make(self, name: str, *arguments: Any) -> ctypes.c_void_p:
        result = ctypes.c_void_p()
        self.call(name, *arguments, ctypes.byref(result))
        return result


class Array:
    def __init__(self, runtime: Runtime, handle: ctypes.c_void_p, owner: object = None) -> None:
        self._runtime = runtime
        self._handle = handle
        self._owner = owner

    def __del__(self) -> None:
        self._runtime.call("drop", self._handle)

    def transpose(self) -> Array:
        return Array(self._runtime, self._runtime.make("transpose", self._handle), self._owner)

    def copy_to(self, destination: Array, mode: str = "checked", times: int = 1) -> None:
        """Repeats in C++, so that a small copy can be timed without Python's overhead."""
        self._runtime.call("copy", self._handle, destination._handle, mode, times)


def _to_c(value: Any) -> Any:
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, int):
        return ctypes.c_int64(value)
    if isinstance(value, Sequence):
        return (ctypes.c_int64 * len(value))(*value)
    return value
