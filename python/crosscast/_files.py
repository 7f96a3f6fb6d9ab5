"""Converting files and model folders, as `crosscast convert` does."""

from __future__ import annotations

import operator
import os
import warnings
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

from . import _core
from ._dtypes import DTypeLike, Mode, Rounding, checked_seed, optional_name_of
from ._runtime import runtime


class ConvertSummary(NamedTuple):
    """What `convert_file` did."""

    #: How many the output has.
    tensors: int
    #: How many of them changed their type.
    converted: int
    #: The size of what was read.
    input_bytes: int
    #: The size of what was written.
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
    raw: bool = False,
    quantize: str | None = None,
    scales: Literal["best", "amax"] = "best",
    group_size: int | None = None,
    client: Any = None,
) -> ConvertSummary:
    """Converts a file or a model in bounded memory. `dst` appears whole, or not at all.

    `dtype` applies to the floating-point tensors, or to those that the shell patterns in `only`
    name, less those in `skip`. It dequantises quantised ones, unless `raw` is set. `quantize` names
    a scheme for the weights of linear layers, and the logger "crosscast" is told what was left.
    `progress(done, total)` gets bytes of the input, and may raise.

    With a Dask `client`, its workers write a folder's shards, with the same bytes. They must all
    see both paths. `progress` then counts shards.
    """
    only, skip = ([each] if isinstance(each, str) else list(each) for each in (only, skip))
    for text in *only, *skip, mode, scales, device or "", rounding or "", quantize or "":
        if not isinstance(text, str):
            raise TypeError(f"names and patterns must be strings, not {type(text).__name__}")
    options = {
        "dtype": optional_name_of(dtype),
        "mode": mode,
        "device": device,
        "only": only,
        "skip": skip,
        "input_dtype": optional_name_of(input_dtype),
        "rounding": rounding,
        "seed": 0 if seed is None else checked_seed(seed),
        "raw": bool(raw),
        "quantize": quantize,
        "scales": scales,
        "group_size": None if group_size is None else operator.index(group_size),
    }
    paths = os.fspath(src), os.fspath(dst)
    if client is None:
        result = _core.convert_file(runtime(), *paths, options, progress, None)
    else:
        from ._cluster import shard_writer

        writer = shard_writer(client, *paths, options, progress)
        result = _core.convert_file(runtime(), *paths, options, None, writer)

    for message in result[4]:
        warnings.warn(message, stacklevel=2)
    for reason, names in result[5].items():
        import logging

        logging.getLogger("crosscast").info("not quantised (%s): %s", reason, names)
    return ConvertSummary(*result[:4])
