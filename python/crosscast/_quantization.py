"""Packed and quantised arrays."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, Literal

from . import _core
from ._arguments import integers_of
from ._array import Array
from ._copying import asarray, empty
from ._dtypes import DTypeLike, Mode, name_of, optional_name_of
from ._imports import destination_of


def pack(a: Any) -> Array:
    """From a dtype of fewer than 8 bits to one stream of uint8, in row-major order.

    The first element is in the lowest bits, and the last byte is padded with zeros.
    """
    return Array(_core.pack(asarray(a)))


def unpack(packed: Any, dtype: DTypeLike, shape: int | Sequence[int] | None = None) -> Array:
    """The way back from `pack`. With no shape, it gives all the elements that the bytes hold."""
    extents = None if shape is None else integers_of(shape)
    return Array(_core.unpack(asarray(packed), name_of(dtype), extents))


class QuantizedArray(_core.QuantizedArray):
    """Codes, scales and a scheme, from `quantize` or from their parts.

    For a plugin's block encoding, `codes` are its bytes and there are no `scales`.
    """

    def __init__(
        self, scheme: str, codes: Any, scales: Any = None, tensor_scale: float = 1.0
    ) -> None:
        if scales is None:
            super().__init__(scheme, asarray(codes))
        else:
            super().__init__(scheme, asarray(codes), asarray(scales), tensor_scale)

    @property
    def codes(self) -> Array:
        """One for each value, or the bytes of a block encoding."""
        return Array(self._codes)

    @property
    def scales(self) -> Array | None:
        """One for each block. None for a block encoding."""
        return Array(self._scales) if self.scheme in _core.scheme_names() else None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.scheme, self.codes, self.scales, self.tensor_scale)

    def __repr__(self) -> str:
        return f"<crosscast.QuantizedArray of shape {self.shape} in {self.scheme}>"


def quantize(
    a: Any,
    scheme: str,
    *,
    scales: Literal["best", "amax"] = "best",
    group_size: int | None = None,
    scale_dtype: DTypeLike | None = None,
    largest_magnitude: float | None = None,
) -> QuantizedArray:
    """From float32, float16 or bfloat16, on the array's own device.

    The schemes are fp8, fp8-tensor, fp8-block, int8, int4, mxfp4, mxfp8 and nvfp4. `group_size` is
    for int4. `scale_dtype` may be the array's own, where scales are otherwise float32.
    `largest_magnitude` stands in for the array's in fp8-tensor and nvfp4, so that several arrays
    can share a scale. Raises ConversionError for a NaN or an infinity.
    """
    group_size = None if group_size is None else operator.index(group_size)
    stored = optional_name_of(scale_dtype)
    parts = _core.quantize(asarray(a), scheme, scales, group_size, stored, largest_magnitude)
    return QuantizedArray(parts.scheme, parts._codes, parts._scales, parts.tensor_scale)


def dequantize(
    q: QuantizedArray, dtype: DTypeLike | None = None, mode: Mode = "checked", *, out: Any = None
) -> Array:
    """Computes each value in float32, and converts it into `out`, or to a new array of `dtype`.

    With neither, the result is float32.
    """
    if not isinstance(q, QuantizedArray):
        raise TypeError(
            f"dequantize takes a QuantizedArray, not {type(q).__name__}; "
            "to dequantise the tensors of a file, give `load` a dtype"
        )
    if out is None:
        out = empty(q.shape, "float32" if dtype is None else dtype, q._codes.device)
    elif dtype is not None:
        raise TypeError("give `out` or `dtype`, not both")
    array = out if isinstance(out, Array) else Array(destination_of(out))
    _core.dequantize(q, array, mode)
    return array
