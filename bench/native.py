"""Crosscast's C++ API, through the small library that native.cpp and plans.cpp build."""

from __future__ import annotations

import ctypes
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

DEFAULT_PREFIX = Path(__file__).resolve().parent.parent / "build" / "release"


class Runtime:
    """A runtime from the build tree or bundle at `prefix`. It lasts as long as the process.

    The small library may come from another tree, `module_prefix`, since it uses only the public
    API. Its need for libcrosscast is then met by the one that is already loaded, from `prefix`.
    """

    def __init__(
        self,
        prefix: Path = DEFAULT_PREFIX,
        config: dict[str, Any] | None = None,
        module_prefix: Path | None = None,
    ) -> None:
        self.prefix = prefix
        ctypes.CDLL(str(prefix / "lib" / "libcrosscast.so"))
        self._library = ctypes.CDLL(
            str((module_prefix or prefix) / "lib" / "libcrosscast_bench.so")
        )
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

    def time(self, name: str, *arguments: Any) -> float:
        """The seconds of a loop in C++. The last argument is the number of calls in it."""
        seconds = ctypes.c_double()
        self.call("time_" + name, *arguments, ctypes.byref(seconds))
        return seconds.value


class Array:
    def __init__(self, runtime: Runtime, handle: ctypes.c_void_p, owner: object = None) -> None:
        self._runtime = runtime
        self._handle = handle
        self._owner = owner

    def __del__(self) -> None:
        self._runtime.call("drop", self._handle)

    def transpose(self) -> Array:
        return Array(self._runtime, self._runtime.make("transpose", self._handle), self._owner)

    def every(self, step: int) -> Array:
        """Along the last axis."""
        return Array(self._runtime, self._runtime.make("every", self._handle, step), self._owner)

    def copy_to(self, destination: Array) -> None:
        self._runtime.call("copy", self, destination)

    def time_copy(self, destination: Array, calls: int) -> float:
        return self._runtime.time("copy", self, destination, calls)


def _to_c(value: Any) -> Any:
    if isinstance(value, Array):
        return value._handle
    if isinstance(value, str):
        return value.encode()
    if isinstance(value, int):
        return ctypes.c_int64(value)
    if isinstance(value, Sequence):
        return (ctypes.c_int64 * len(value))(*value)
    return value
