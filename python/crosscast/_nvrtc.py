"""Tells the CUDA plugin where pip and conda have put NVRTC, which is on no library path."""

import os
import sys
from collections.abc import Iterator

# pathlib is slow to import, and every runtime starts here.
# ruff: noqa: PTH112, PTH117, PTH208

_VARIABLE = "_CROSSCAST_NVRTC_PREFIXES"


def _prefixes() -> Iterator[str]:
    for folder in sys.path:
        if not isinstance(folder, str) or not os.path.isabs(folder):
            continue  # Nothing is looked for in the working directory.
        try:
            parts = sorted(os.listdir(f"{folder}/nvidia"))
        except OSError:
            continue
        # CUDA 12's wheels have a folder each. From 13 on they share one, such as cu13.
        for part in parts:
            if part == "cuda_nvrtc" or (part.startswith("cu") and part[2:].isdigit()):
                yield f"{folder}/nvidia/{part}"
    if os.path.isdir(f"{sys.base_prefix}/conda-meta"):
        yield sys.base_prefix


def announce_prefixes() -> None:
    """By the environment, which also reaches the `crosscast` command."""
    prefixes = "\n".join(_prefixes())
    if prefixes and os.environ.get(_VARIABLE) != prefixes:
        os.environ[_VARIABLE] = prefixes
