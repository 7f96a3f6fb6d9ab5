"""Spreads the shards of a conversion over a Dask cluster.

Every process makes the same plan from the same headers, so a task needs only its shard's number.
"""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from distributed import as_completed

from . import _core
from ._runtime import runtime


def convert_shard(number: int, src: str, dst: str, options: dict[str, Any], draft: str) -> None:
    """A shard appears whole or not at all, so Dask may run this again if its worker dies."""
    _core.convert_shard(runtime(), src, dst, options, draft, number)


def shard_writer(
    client: Any,
    src: str,
    dst: str,
    options: dict[str, Any],
    progress: Callable[[int, int], object] | None,
) -> Callable[[str | os.PathLike[str], int], None]:
    # The workers have working folders of their own.
    paths = {"src": str(Path(src).absolute()), "dst": str(Path(dst).absolute())}

    def write_shards(draft: str | os.PathLike[str], count: int) -> None:
        arguments = {**paths, "options": options, "draft": os.fspath(draft)}
        tasks = client.map(convert_shard, range(count), pure=False, **arguments)
        try:
            for done, task in enumerate(as_completed(tasks, loop=client.loop), 1):
                task.result()
                if progress is not None:
                    progress(done, count)
        finally:
            client.cancel(tasks)

    return write_shards
