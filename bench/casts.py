"""Crosscast's checked copy beside PyTorch's and NumPy's unchecked ones, on the CPU."""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from native import DEFAULT_PREFIX, Runtime
from samples import Values, numpy_dtype, require_same_bits, sample
from timing import Work, print_heading, print_speeds, race

DENSE = [
    ("float32", "float16"),
    ("float32", "bfloat16"),
    ("bfloat16", "float32"),
    ("int64", "int32"),
    ("float32", "float8_e4m3fn"),
]
TRANSPOSED = [("float32", "float32"), ("float32", "float16"), ("uint8", "uint8")]


def as_tensor(values: Values) -> Any:
    """The same memory. PyTorch takes no array of ml_dtypes', so it goes by way of integers."""
    integers = torch.from_numpy(values.view(f"i{values.itemsize}"))
    return integers.view(getattr(torch, values.dtype.name))


def contenders(runtime: Runtime, source: Values, output: Values, threads: int) -> dict[str, Work]:
    ours, our_output = runtime.wrap(source), runtime.wrap(output)
    tensor, tensor_output = as_tensor(source), as_tensor(output)
    # NumPy has no threads of its own, but lets go of the interpreter's lock while it copies.
    pool = ThreadPoolExecutor(threads)
    shares = np.array_split(output, threads), np.array_split(source, threads)
    return {
        "Crosscast": lambda: ours.copy_to(our_output),
        "PyTorch": lambda: tensor_output.copy_(tensor),
        "NumPy": lambda: list(pool.map(lambda to, of: np.copyto(to, of, "unsafe"), *shares)),
    }


def measure(runtime: Runtime, label: str, source: Values, dtype: str, threads: int) -> None:
    output = np.empty(source.shape, numpy_dtype(dtype))
    expected = source.astype(output.dtype, order="C")
    entrants = contenders(runtime, source, output, threads)
    for name, work in entrants.items():
        output.fill(0)
        work()
        require_same_bits(output, expected, name)

    print_speeds(label, source.nbytes + output.nbytes, race(entrants))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, default=DEFAULT_PREFIX, help="the build tree")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--log2-size", type=int, default=26, help="of the number of elements")
    arguments = parser.parse_args()

    threads = arguments.threads
    torch.set_num_threads(threads)
    runtime = Runtime(
        arguments.prefix, {"backends": [{"name": "cpu", "options": {"threads": threads}}]}
    )
    print(
        f"{runtime.describe('cpu')}, {threads} threads, 2^{arguments.log2_size} elements, "
        f"PyTorch {torch.__version__}, NumPy {np.__version__}. GB/s read and written.\n"
    )
    print_heading(["copy", "Crosscast, checked", "PyTorch", "NumPy", "lead"])
    size = 1 << arguments.log2_size
    for source, target in DENSE:
        measure(runtime, f"{source} → {target}", sample(size, source), target, threads)
    rows = 1 << arguments.log2_size // 2
    for source, target in TRANSPOSED:
        matrix = sample((rows, size // rows), source).T
        measure(runtime, f"{source} → {target}, transposed", matrix, target, threads)


if __name__ == "__main__":
    main()
