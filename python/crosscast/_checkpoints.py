"""Loading and saving named arrays."""

from __future__ import annotations

import os
import reprlib
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from . import _core
from ._array import Array
from ._copying import asarray
from ._dtypes import DTypeLike, Mode, optional_name_of
from ._runtime import runtime


class Checkpoint(Mapping[str, Array]):
    """What `load` gives: a mapping from names to arrays, each read anew when it is asked for."""

    def __init__(self, opened: _core.Checkpoint) -> None:
        self._opened = opened
        self._names = {name.decode(errors="surrogateescape"): name for name in opened.names()}

    def __getitem__(self, name: str) -> Array:
        return Array(self._opened.read(self._names[name]))

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<crosscast.Checkpoint of {reprlib.repr(list(self))}>"

    @property
    def metadata(self) -> dict[str, str]:
        """The texts that the files keep beside their tensors."""
        return self._opened.metadata()


def load(
    path: str | os.PathLike[str],
    device: str | None = None,
    dtype: DTypeLike | None = None,
    *,
    mode: Mode = "checked",
    input_dtype: DTypeLike | None = None,
    raw: bool = False,
) -> Checkpoint:
    """Opens a model folder, a shard index, or a safetensors, NumPy, GGUF or PyTorch file.

    `dtype` applies to the floating-point tensors, and dequantises quantised ones unless `raw` is
    set. Without it, every tensor comes as it is stored. `input_dtype` says what NumPy's raw bytes
    really hold. Nothing in a PyTorch file is ever run.

    The array of a .npy file is named after the file, and `dtype` applies to it whatever it holds.
    """
    types = optional_name_of(dtype), optional_name_of(input_dtype)
    opened = _core.load(runtime(), os.fspath(path), device, types[0], mode, types[1], raw)
    for message in opened.warnings():
        warnings.warn(message, stacklevel=2)
    return Checkpoint(opened)


def save(
    path: str | os.PathLike[str],
    tensors: Mapping[str, Any],
    metadata: Mapping[str, str] | None = None,
    *,
    dtype: DTypeLike | None = None,
    mode: Mode = "checked",
) -> None:
    """Writes a .safetensors, .npz or .npy file, which appears whole or not at all.

    The values are whatever `asarray` takes, on any device and in any layout. `dtype` applies to the
    floating-point ones, or to the one array of a .npy file. Only safetensors can hold metadata.
    """
    if not isinstance(tensors, Mapping):
        kind = type(tensors).__name__
        raise TypeError(f'save takes a mapping from names to arrays, as in {{"w": a}}, not {kind}')
    texts = dict(metadata or {})
    for text in *tensors, *texts, *texts.values():
        if not isinstance(text, str):
            raise TypeError(f"names and metadata must be strings, not {type(text).__name__}")
        text.encode()  # A lone surrogate raises here, with its place.
    arrays = [(name, asarray(tensor)) for name, tensor in tensors.items()]
    _core.save(runtime(), os.fspath(path), arrays, texts, optional_name_of(dtype), mode)
