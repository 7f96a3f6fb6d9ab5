"""Converting .npy and safetensors files, as `crosscast convert` does."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable
from typing import NamedTuple

from . import _core
from ._dtypes import DTypeLike, Mode, Rounding, chosen_rounding, optional_name_of
from ._runtime import runtime


class ConvertSummary(NamedTuple):
    tensors: int
    converted: int
    input_bytes: int
    output_bytes: int


def convert_file(
    src: str | os.PathLike[str],
    dst: str | os.PathLike[str],
    dtype: DTypeLike | None = None,
    mode: Mode = "checked",
    *,
    device: str | None = None,
    only: str | Iterable[str] = (),
    skip: str | Iterable[str] = (),
    input_dtype: DTypeLike | None = None,
    progress: Callable[[int, int], object] | None = None,
    rounding: Rounding | None = None,
    seed: int | None = None,
) -> ConvertSummary:
    """Converts a file in bounded memory. `dst` appears whole, or after any exception not at all.

    `dtype` applies to the floating-point tensors, or to those that the shell patterns in `only`
    name, less those in `skip`. `progress(done, total)` gets bytes of the input, and may raise.
    """
    only, skip = ([each] if isinstance(each, str) else list(each) for each in (only, skip))
    types = optional_name_of(dtype), optional_name_of(input_dtype)
    summary = _core.convert_file(
        runtime(),
        os.fspath(src),
        os.fspath(dst),
        types[0],
        mode,
        device,
        only,
        skip,
        types[1],
        progress,
        chosen_rounding(rounding, seed),
    )
    for message in summary[-1]:
        warnings.warn(message, stacklevel=2)
    return ConvertSummary(*summary[:-1])
