"""Converts data that is larger than one machine, on dask.distributed.

    python convert_on_cluster.py MODEL OUT [--dtype bfloat16] [--scheduler ADDRESS]

Dask does the scheduling. Crosscast converts each chunk or file where it lies, and an error that a
worker meets comes back as it was raised. The workers need crosscast, and both folders.
"""

import argparse
from pathlib import Path
from typing import Any

import crosscast as xc
import numpy as np
from distributed import Client


def convert_chunk(chunk: Any, target: str, block_info: Any = None) -> Any:
    try:
        return xc.asarray(chunk).to(dtype=target).numpy()
    except xc.ConversionError as error:
        corner = [start for start, _ in block_info[0]["array-location"]]
        error.index = tuple(int(at) for at in np.add(corner, error.index))
        error.add_note(f"That is the element {error.index} of the whole array.")
        raise


def convert_array(array: Any, dtype: str) -> Any:
    """A lazy Dask array of another dtype. Computing it raises if a value does not fit."""
    model = xc.empty([0] * array.ndim, dtype, "cpu").numpy()
    return array.map_blocks(convert_chunk, dtype, meta=model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--dtype", default="bfloat16")
    parser.add_argument("--scheduler", help="default: a cluster on this machine")
    arguments = parser.parse_args()
    with Client(arguments.scheduler) as client:
        done = xc.convert_file(arguments.model, arguments.out, arguments.dtype, client=client)
    print(f"{done.converted} of {done.tensors} tensors converted")


if __name__ == "__main__":
    main()
