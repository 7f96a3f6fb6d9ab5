"""ml_dtypes, PyTorch, torchao and ggml, for the sections of low_bit.py."""

import ctypes
import os
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import crosscast as xc
import numpy as np
import torch
from samples import Values, aligned
from timing import Entrants, Work
from torchao.prototype.mx_formats.mx_tensor import MXTensor
from torchao.prototype.mx_formats.nvfp4_tensor import NVFP4Tensor, per_tensor_amax_to_scale

#: For what ggml has nearest to a scheme: its name, its number, and the bytes of 32 values.
GGML_TYPES = {"int8": ("q8_0", 8, 34), "int4": ("q4_0", 2, 18), "mxfp4": ("mxfp4", 39, 17)}
#: PyTorch has others of ml_dtypes' names, but converts none of them.
TORCH_DTYPES = ("float32", "bfloat16", "float8", "complex")
MX_CODES = {"mxfp4": torch.float4_e2m1fn_x2, "mxfp8": torch.float8_e4m3fn}


def _tensor(values: Any) -> Any:
    return torch.from_dlpack(xc.asarray(values))


def _in_blocks(tensor: Any, block_shape: tuple[int, ...]) -> Any:
    rows, columns = block_shape
    return tensor.reshape(-1, rows, tensor.shape[1] // columns, columns)


def _dequantize_in_torch(quantized: xc.QuantizedArray) -> Work:
    """The usual recipe. PyTorch has no 4-bit dtype to convert, so those codes are packed."""
    scales = _tensor(quantized.scales)[:, None, :, None]
    shape, is_packed = quantized.shape, quantized.codes.dtype in ("int4", "float4_e2m1fn")
    codes = _tensor(xc.pack(quantized.codes) if is_packed else quantized.codes)
    table = _tensor(xc.asarray(np.arange(16, dtype="u1")).view(quantized.codes.dtype).to("f32"))

    def work() -> Any:
        if is_packed:
            values = table[torch.stack([codes & 15, codes >> 4], -1).int()].reshape(shape)
        else:
            values = codes.float()
        factors = scales.float() * quantized.tensor_scale
        return (_in_blocks(values, quantized.block_shape) * factors).bfloat16()

    return work


def _quantize_in_torch(weights: Any, scheme: str) -> Any:
    whole, row = weights.shape, (1, weights.shape[1])
    shapes = {"fp8-tensor": whole, "fp8-block": (128, 128), "int4": (1, 128)}
    blocks = _in_blocks(weights, shapes.get(scheme, row))
    limit = {"int8": 127.5, "int4": 7.5}.get(scheme, 448)
    scales = blocks.abs().amax((1, 3), keepdim=True) / limit
    if limit == 448:
        return (blocks / scales).clamp(-limit, limit).to(torch.float8_e4m3fn), scales
    return (blocks / scales).round().clamp(-limit - 0.5, limit - 0.5).to(torch.int8), scales


def _quantize_in_torchao(weights: Any, scheme: str) -> Any:
    if scheme in MX_CODES:
        return MXTensor.to_mx(weights, MX_CODES[scheme], 32)
    scale = per_tensor_amax_to_scale(weights.abs().max())
    return NVFP4Tensor.to_nvfp4(weights, per_tensor_scale=scale)


class LowBitPeers:
    def __init__(self, numpy_copy: Callable[[Values, Values], Work], threads: int) -> None:
        self._numpy_copy = numpy_copy
        self._threads = threads
        self._pool = ThreadPoolExecutor(threads)
        self._ggml = ctypes.CDLL(path) if (path := os.environ.get("GGML_LIBRARY")) else None
        if self._ggml is None:
            print("ggml is left out, since GGML_LIBRARY does not name libggml-base.so")
        warnings.filterwarnings("ignore", "Casting complex values")

    def casts(self, source: Values, output: Values) -> Entrants:
        entrants = {"ml_dtypes": self._numpy_copy(source, output)}
        if all(each.dtype.name.startswith(TORCH_DTYPES) for each in (source, output)):
            tensor, tensor_output = _tensor(source), _tensor(output)
            entrants["PyTorch"] = lambda: tensor_output.copy_(tensor) is None
        return entrants

    def quantizers(self, weights: Values, scheme: str) -> Entrants:
        tensor, is_in_torchao = _tensor(weights), scheme in (*MX_CODES, "nvfp4")
        entrants: Entrants = (
            {"torchao": lambda: _quantize_in_torchao(tensor, scheme)}
            if is_in_torchao
            else {"PyTorch": lambda: _quantize_in_torch(tensor, scheme)}
        )
        if self._ggml and scheme in GGML_TYPES:
            entrants["ggml"] = self._in_ggml(weights, scheme)[0]
        return entrants

    def dequantizers(self, weights: Values, quantized: xc.QuantizedArray) -> Entrants:
        entrants = {"PyTorch": _dequantize_in_torch(quantized)}
        if self._ggml and quantized.scheme in GGML_TYPES:
            quantize, entrants["ggml"] = self._in_ggml(weights, quantized.scheme)
            quantize()
        return entrants

    def _in_ggml(self, weights: Values, scheme: str) -> tuple[Work, Work]:
        """Both ways, between float32 and blocks that are allocated already, in shares."""
        name, number, size = GGML_TYPES[scheme]
        floats = aligned(weights.shape, "float32")
        xc.copy(weights, floats)
        blocks = aligned((len(weights), weights.shape[1] // 32 * size), "uint8")
        shares = [np.array_split(each, self._threads) for each in (floats, blocks)]
        ggml: Any = self._ggml
        address, count = ctypes.c_void_p, ctypes.c_int64

        def quantize(values: Values, codes: Values) -> None:
            pointers = address(values.ctypes.data), address(codes.ctypes.data)
            ggml.ggml_quantize_chunk(number, *pointers, count(0), *map(count, values.shape), None)

        def dequantize(values: Values, codes: Values) -> None:
            pointers = address(codes.ctypes.data), address(values.ctypes.data)
            getattr(ggml, f"dequantize_row_{name}")(*pointers, count(values.size))

        return (
            lambda: any(self._pool.map(quantize, *shares)),
            lambda: any(self._pool.map(dequantize, *shares)),
        )
