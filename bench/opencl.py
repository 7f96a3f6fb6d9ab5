"""Crosscast's checked casts beside PyOpenCL's unchecked ones, on the first OpenCL device."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array
from native import DEFAULT_PREFIX, Runtime
from pyopencl.elementwise import ElementwiseKernel
from samples import Values, numpy_dtype, require_same_bits, sample
from timing import Work, print_heading, print_speeds, race

# OpenCL has no bfloat16 or float8, so those have no peer.
CASTS = [
    ("float32", "float16", "float", "ushort", "vstore_half_rte(x[i], i, (__global half*)y)"),
    ("float16", "float32", "ushort", "float", "y[i] = vload_half(i, (__global half*)x)"),
    ("float64", "float32", "double", "float", "y[i] = x[i]"),
    ("float32", "float64", "float", "double", "y[i] = x[i]"),
    ("int64", "int32", "long", "int", "y[i] = x[i]"),
    ("uint8", "float32", "uchar", "float", "y[i] = x[i]"),
    ("float32", "int32", "float", "int", "y[i] = x[i]"),
    ("float32", "uint8", "float", "uchar", "y[i] = x[i]"),
]


def find_queue(description: str) -> Any:
    devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
    device = next(device for device in devices if device.name == description)
    return cl.CommandQueue(cl.Context([device]))


def peers(queue: Any, values: Values, expected: Values, cast: list[str]) -> dict[str, Work]:
    """PyOpenCL's own elementwise kernel, and one written out with a work item for each element."""
    source_type, target_type, statement = cast
    x = cl.array.to_device(queue, values)
    y = cl.array.empty(queue, values.shape, expected.dtype)
    elementwise = ElementwiseKernel(queue.context, f"{source_type}* x, {target_type}* y", statement)
    plain = cl.Program(
        queue.context,
        f"__kernel void cast(__global const {source_type}* restrict x,"
        f" __global {target_type}* restrict y) {{ size_t i = get_global_id(0); {statement}; }}",
    )
    kernel = plain.build().cast
    entrants: dict[str, Work] = {
        "elementwise": lambda: elementwise(x, y).wait(),
        "plain": lambda: kernel(queue, values.shape, None, x.data, y.data).wait(),
    }
    for name, work in entrants.items():
        y.set(np.zeros_like(expected))
        work()
        require_same_bits(y.get(), expected, f"PyOpenCL's {name} kernel")
    return entrants


def ours(runtime: Runtime, values: Values, expected: Values) -> Work:
    x = runtime.empty("opencl", values.shape, values.dtype.name)
    y = runtime.empty("opencl", values.shape, expected.dtype.name)
    actual = np.zeros_like(expected)
    runtime.wrap(values).copy_to(x)
    x.copy_to(y)
    y.copy_to(runtime.wrap(actual))
    require_same_bits(actual, expected, "Crosscast")
    return lambda: x.copy_to(y)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, default=DEFAULT_PREFIX, help="the build tree")
    parser.add_argument("--log2-size", type=int, default=26, help="of the number of elements")
    arguments = parser.parse_args()

    runtime = Runtime(arguments.prefix)
    queue = find_queue(runtime.describe("opencl"))
    print(
        f"{queue.device.name}, driver {queue.device.driver_version}, 2^{arguments.log2_size} "
        f"elements, PyOpenCL {cl.VERSION_TEXT}. GB/s read and written.\n"
    )
    print_heading(["copy", "Crosscast, checked", "ElementwiseKernel", "plain kernel", "lead"])
    for source, target, *cast in CASTS:
        values = sample(1 << arguments.log2_size, source)
        expected = values.astype(numpy_dtype(target))
        entrants = {"ours": ours(runtime, values, expected), **peers(queue, values, expected, cast)}
        print_speeds(f"{source} → {target}", values.nbytes + expected.nbytes, race(entrants))


if __name__ == "__main__":
    main()
