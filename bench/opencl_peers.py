"""PyOpenCL, kernels written out, and Boost.Compute, on Crosscast's first OpenCL device.

Their results stay in buffers of their own, so each method runs its entrants once and checks them.
"""

import ctypes
from collections.abc import Callable

import crosscast as xc
import numpy as np
import pyopencl as cl
import pyopencl.array
from native import Runtime
from pyopencl.elementwise import ElementwiseKernel
from samples import Values, numpy_dtype, require_same_bits
from timing import Entrants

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
SPLIT_CHANNELS = """
__kernel void split(__global const uchar* restrict x, __global float* restrict y) {
  const size_t i = get_global_id(0), n = get_global_size(0);
  for (int channel = 0; channel < 3; ++channel) y[channel * n + i] = x[3 * i + channel];
}
"""

C_TYPES = {
    "uint8": "uchar",
    "int32": "int",
    "int64": "long",
    "float16": "ushort",
    "float32": "float",
    "float64": "double",
}
HALF_CASTS = {
    ("float32", "float16"): "vstore_half_rte(x[i], i, (__global half*)y)",
    ("float16", "float32"): "y[i] = vload_half(i, (__global half*)x)",
}
# By the names that boost_compute.cpp has for them.
FORMULAS = {"arithmetic": "x[i] * y[i] + x[i] - y[i]", "math": "sin(x[i]) * exp(y[i])"}


class OpenClPeers:
    def __init__(self, native: Runtime) -> None:
        description = next(each.description for each in xc.devices() if each == "opencl:0")
        devices = [device for platform in cl.get_platforms() for device in platform.get_devices()]
        device = next(device for device in devices if device.name == description)
        self._context = cl.Context([device])  # Intel's runtime does not keep it for its queue.
        self._queue = cl.CommandQueue(self._context)
        self._native = native

    def cast(self, values: Values, dtype: str) -> Entrants:
        """PyOpenCL's own elementwise kernel, and one with a work item for each element."""
        queue, expected = self._queue, values.astype(numpy_dtype(dtype))
        source, target = C_TYPES[values.dtype.name], C_TYPES[dtype]
        statement = HALF_CASTS.get((values.dtype.name, dtype), "y[i] = x[i]")
        x = cl.array.to_device(queue, values)
        y = cl.array.empty(queue, values.shape, expected.dtype)
        elementwise = ElementwiseKernel(queue.context, f"{source}* x, {target}* y", statement)
        plain = cl.Program(
            queue.context,
            f"__kernel void cast(__global const {source}* restrict x,"
            f" __global {target}* restrict y) {{ size_t i = get_global_id(0); {statement}; }}",
        )
        kernel = plain.build().cast
        entrants: Entrants = {
            "PyOpenCL": lambda: elementwise(x, y).wait(),
            "a plain kernel": lambda: kernel(queue, values.shape, None, x.data, y.data).wait(),
        }
        return _checked(entrants, y, expected)

    def transpose(self, values: Values) -> Entrants:
        queue = self._queue
        x, y = (cl.array.to_device(queue, values) for _ in range(2))
        plain, tiled = sorted(
            cl.Program(queue.context, TRANSPOSES).build().all_kernels(),
            key=lambda kernel: kernel.function_name,
        )
        entrants: Entrants = {
            "a plain kernel": lambda: plain(queue, values.shape, (32, 32), x.data, y.data).wait(),
            "a tiled kernel": lambda: tiled(queue, values.shape, (32, 32), x.data, y.data).wait(),
        }
        return _checked(entrants, y, values.T)

    def split_channels(self, pixels: Values) -> Entrants:
        queue, expected = self._queue, pixels.T.astype(np.float32, order="C")
        x, y = (cl.array.to_device(queue, each) for each in (pixels, expected))
        kernel = cl.Program(queue.context, SPLIT_CHANNELS).build().split
        entrants: Entrants = {
            "a plain kernel": lambda: kernel(queue, pixels.shape[:1], None, x.data, y.data).wait()
        }
        return _checked(entrants, y, expected)

    def computation(
        self, name: str, x: Values, y: Values, verify: Callable[[str, object], None]
    ) -> Entrants:
        """`verify` takes an entrant's name and its result."""
        queue = self._queue
        arrays = [cl.array.to_device(queue, each) for each in (x, y, y)]

        def boost_compute() -> None:
            objects = queue, *(array.data for array in arrays)
            handles = (ctypes.c_void_p(each.int_ptr) for each in objects)
            self._native.call("boost_compute", name, *handles, x.size)

        entrants: Entrants = {}
        if name in FORMULAS:
            kernel = ElementwiseKernel(
                queue.context, "float* x, float* y, float* z", f"z[i] = {FORMULAS[name]}"
            )
            entrants["PyOpenCL"] = lambda: kernel(*arrays).wait()
        if name == "sum":
            entrants["PyOpenCL"] = lambda: cl.array.sum(arrays[0]).get()
        entrants["Boost.Compute"] = boost_compute

        size = 1 if name == "sum" else x.size
        for who, work in entrants.items():
            arrays[2].fill(0).finish()
            given = work()
            verify(who, arrays[2].get()[:size] if given is None else given)
        return entrants


def _checked(entrants: Entrants, output: cl.array.Array, expected: Values) -> Entrants:
    for name, work in entrants.items():
        output.set(np.zeros(expected.shape, expected.dtype))
        work()
        require_same_bits(output.get(), expected, name)
    return entrants
