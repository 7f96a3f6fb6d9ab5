"""Crosscast beside PyOpenCL and Boost.Compute, on the first OpenCL device."""

import ctypes
from collections.abc import Iterator
from typing import Any

import crosscast as xc
import numpy as np
import pyopencl as cl
import pyopencl.array
from formulas import uniform
from peers import Bench
from pyopencl.elementwise import ElementwiseKernel
from results import OURS, Result
from samples import Values, numpy_dtype, require_same_bits, sample
from timing import Work, race

TRANSPOSES = """
__kernel void plain(__global const float* x, __global float* y) {
  const size_t i = get_global_id(0), j = get_global_id(1), n = get_global_size(0);
  y[j * n + i] = x[i * n + j];
}
__kernel void tiled(__global const float* x, __global float* y) {
  __local float tile[32][33];
  const size_t i = get_local_id(0), j = get_local_id(1), n = get_global_size(0);
  const size_t a = get_group_id(0) * 32, b = get_group_id(1) * 32;
  tile[j][i] = x[(a + j) * n + b + i];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[(b + j) * n + a + i] = tile[i][j];
}
"""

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


def find_queue() -> Any:
    description = next(each.description for each in xc.devices() if each == "opencl:0")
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
        "PyOpenCL": lambda: elementwise(x, y).wait(),
        "a plain kernel": lambda: kernel(queue, values.shape, None, x.data, y.data).wait(),
    }
    for name, work in entrants.items():
        y.set(np.zeros_like(expected))
        work()
        require_same_bits(y.get(), expected, name)
    return entrants


def ours(source: xc.Array, expected: Values) -> Work:
    output = xc.empty(expected.shape, expected.dtype, "opencl")
    xc.copy(source, output)
    require_same_bits(output.numpy(), expected, OURS)
    return lambda: xc.copy(source, output)


def opencl_copies(bench: Bench) -> Iterator[Result]:
    queue = find_queue()
    for source, target, *cast in CASTS:
        values = sample(1 << bench.log2_size, source)
        expected = values.astype(numpy_dtype(target))
        entrants = {
            OURS: ours(xc.asarray(values, device="opencl"), expected),
            **peers(queue, values, expected, cast),
        }
        yield Result(f"{source} → {target}", race(entrants), values.nbytes + expected.nbytes)

    values = sample((1 << bench.log2_size // 2,) * 2, "float32")
    x, y = (cl.array.to_device(queue, values) for _ in range(2))
    plain, tiled = sorted(
        cl.Program(queue.context, TRANSPOSES).build().all_kernels(),
        key=lambda kernel: kernel.function_name,
    )
    entrants = {
        "a plain kernel": lambda: plain(queue, values.shape, (32, 32), x.data, y.data).wait(),
        "a tiled kernel": lambda: tiled(queue, values.shape, (32, 32), x.data, y.data).wait(),
    }
    for name, work in entrants.items():
        y.fill(0)
        work()
        require_same_bits(y.get(), values.T, name)
    entrants = {OURS: ours(xc.asarray(values, device="opencl").T, values.T), **entrants}
    yield Result("float32, transposed", race(entrants), 2 * values.nbytes)


def opencl_computations(bench: Bench) -> Iterator[Result]:
    queue = find_queue()
    x, y = (uniform(1 << bench.log2_size - 2, seed) - 0.5 for seed in range(2))
    a, b, c = (xc.asarray(each, device="opencl") for each in (x, y, y))
    theirs = [cl.array.to_device(queue, each) for each in (x, y, y)]
    handles = [ctypes.c_void_p(each.int_ptr) for each in (queue, *(array.data for array in theirs))]

    def elementwise(formula: str) -> Work:
        kernel = ElementwiseKernel(
            queue.context, "float* x, float* y, float* z", f"z[i] = {formula}"
        )
        return lambda: kernel(*theirs).wait()

    def one(
        label: str, name: str, expected: Values, tolerance: float, entrants: dict[str, Work]
    ) -> Result:
        entrants["Boost.Compute"] = lambda: bench.native.call(
            "boost_compute", name, *handles, x.size
        )
        for who, work in entrants.items():
            theirs[2].fill(0).finish()
            given = work()
            actual = theirs[2].get()[: expected.size] if given is None else np.asarray(given)
            if not np.allclose(actual, expected, rtol=tolerance, atol=tolerance):
                raise SystemExit(f"{who} gave a wrong result for {label}")
        return Result(label, race(entrants))

    entrants = {
        OURS: lambda: xc.evaluate(a * b + a - b, c),
        "PyOpenCL": elementwise("x[i] * y[i] + x[i] - y[i]"),
    }
    yield one("`x*y + x - y`", "arithmetic", x * y + x - y, 1e-5, entrants)
    entrants = {
        OURS: lambda: xc.evaluate(xc.sin(a) * xc.exp(b), c),
        "PyOpenCL": elementwise("sin(x[i]) * exp(y[i])"),
    }
    yield one("`sin(x) * exp(y)`", "math", np.sin(x) * np.exp(y), 1e-5, entrants)
    totals = x.cumsum(dtype=np.float64)
    entrants = {OURS: lambda: xc.sum(a), "PyOpenCL": lambda: cl.array.sum(theirs[0]).get()}
    yield one("sum", "sum", totals[-1:], 0.01, entrants)
    yield one("scan", "scan", totals, 0.2, {OURS: lambda: xc.inclusive_scan(a)})
    yield one("sort", "sort", np.sort(x), 0, {OURS: lambda: xc.sort(a)})
