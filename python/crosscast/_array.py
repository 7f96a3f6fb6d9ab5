"""The Array class."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

from . import _core, _exports
from ._dtypes import BUILT_IN, DTypeLike, Mode, Rounding, chosen_rounding, device_and_dtype, name_of
from ._keys import Key, lazy_on
from ._operators import Operand, Operators
from ._values import values_of

if TYPE_CHECKING:
    from numpy.typing import NDArray


def _in_place(operation: Callable[[Any, Any], Any]) -> Callable[[Array, Operand], Array]:
    def update(array: Array, other: Operand) -> Array:
        _core.assign(array, operation(array, other), "checked")
        return array

    return update


def _integers(given: tuple[Any, ...]) -> Sequence[int]:
    """From f(2, 3) or f((2, 3))."""
    return given[0] if len(given) == 1 and isinstance(given[0], Sequence) else given


def selected(array: _core.Array, key: Key) -> Any:
    """What indexing gives: for an integer on every axis, a Python number."""
    is_number = array.ndim == 0 and not key.has_ellipsis and array._as_lanes().ndim == 0
    return array._get([]) if is_number else Array(array)


def value_for(array: _core.Array, value: Operand) -> _core.Expression:
    """What is about to be written to some elements of the array."""
    if isinstance(value, _core.Expression):
        return value
    return lazy_on(array.device, values_of(value, array._dtype))


class Array(_core.Array, Operators):
    """N-dimensional data on some device. Get one from `asarray`, `empty` or `evaluate`.

    `dtype` and `device` are names, and `strides` are in bytes. Slicing, `T`, `transpose`,
    `reshape`, `broadcast_to` and `view` give views, and never copy. Indexing by an array copies.
    """

    __slots__ = ()

    def to(
        self,
        device: str | DTypeLike | None = None,
        dtype: DTypeLike | None = None,
        mode: Mode = "checked",
        *,
        rounding: Rounding | None = None,
        seed: int | None = None,
    ) -> Array:
        """A new, dense copy. Raises ConversionError for the first value that `mode` refuses.

        A dtype may take the place of the device, as in PyTorch: `a.to("bf16")`. Without a
        `rounding`, floats round to nearest and integers toward zero. Only "stochastic" uses `seed`.
        """
        return Array(
            self._to(*device_and_dtype(device, dtype), mode, chosen_rounding(rounding, seed))
        )

    def astype(
        self,
        dtype: DTypeLike,
        mode: Mode = "checked",
        *,
        rounding: Rounding | None = None,
        seed: int | None = None,
    ) -> Array:
        """A new, dense copy in another dtype, as `to` gives."""
        return self.to(None, dtype, mode, rounding=rounding, seed=seed)

    def numpy(self) -> NDArray[Any]:
        """The same memory if it is the host's, and else a copy."""
        return _exports.to_numpy(self, copy=None)

    def tolist(self) -> Any:
        """As nested lists of Python numbers."""
        return self.numpy().tolist()

    def item(self) -> float:
        """The only element, as a Python number."""
        if self.size != 1:
            raise ValueError(f"an array of shape {self.shape} is not one number")
        return self._get([0] * self.ndim)

    @property
    def T(self) -> Array:  # noqa: N802
        """With the axes in reverse order."""
        return self.transpose()

    def transpose(self, *axes: int | Sequence[int]) -> Array:
        """Axis k of the result is axis `axes[k]`. With none, the axes are reversed."""
        return Array(self._permute(_integers(axes) or range(self.ndim)[::-1]))

    def reshape(self, *shape: int | Sequence[int]) -> Array:
        """One extent may be -1. Raises ValueError if no view has that shape: use `to` first."""
        return Array(self._reshape(_integers(shape)))

    def broadcast_to(self, shape: Sequence[int]) -> Array:
        """The result is read-only."""
        return Array(self._broadcast(shape))

    def view(self, dtype: DTypeLike) -> Array:
        """The same bytes under another dtype."""
        return Array(self._reinterpret(name_of(dtype)))

    @property
    def real(self) -> Array:
        """A view of the real parts. An array that is not complex is its own."""
        return Array(self._real())

    @property
    def imag(self) -> Array:
        """A view of the imaginary parts. As in NumPy, a real array has read-only zeros."""
        if BUILT_IN.get(self._dtype) == "c":
            return Array(self._imag())
        return Array(values_of(0)._to(self.device, self._dtype, "checked")._broadcast(self.shape))

    def as_vectors(self) -> Array:
        """Makes a last axis of 2, 3, 4, 8 or 16 elements the lanes of a short vector dtype."""
        return Array(self._as_vectors())

    def as_lanes(self) -> Array:
        """Makes a short vector's lanes a last axis."""
        return Array(self._as_lanes())

    def __getitem__(self, key: Any) -> Any:
        """A view, or with an array in the key a copy; for an integer on every axis, a number."""
        parsed = Key(key, self)
        view = parsed.view(self)
        return selected(view if parsed.is_basic else parsed.take(_core.Expression(view)), parsed)

    def __setitem__(self, key: Any, value: Operand) -> None:
        parsed = Key(key, self)
        view = parsed.view(self)
        if not parsed.is_basic:
            parsed.put(view, value_for(view, value))
        elif isinstance(value, _core.Expression):
            _core.assign(view, value, "checked")
        else:
            _core.copy(values_of(value, self._dtype), view, "checked")

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[position] for position in range(len(self)))

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __repr__(self) -> str:
        return self._text()

    __iadd__ = _in_place(operator.add)
    __isub__ = _in_place(operator.sub)
    __imul__ = _in_place(operator.mul)
    __itruediv__ = _in_place(operator.truediv)
    __ifloordiv__ = _in_place(operator.floordiv)
    __imod__ = _in_place(operator.mod)
    __ipow__ = _in_place(operator.pow)
    __iand__ = _in_place(operator.and_)
    __ior__ = _in_place(operator.or_)
    __ixor__ = _in_place(operator.xor)
    __ilshift__ = _in_place(operator.lshift)
    __irshift__ = _in_place(operator.rshift)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        values = _exports.to_numpy(self, copy)
        if dtype is None or values.dtype == dtype:
            return values
        if copy is False:
            raise ValueError(f"converting {self.dtype} to {dtype} takes a copy")
        return values.astype(dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _exports.dlpack_device(self)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """All work on the array is complete, so it is ready for any `stream`."""
        return _exports.to_dlpack(
            self,
            version=max_version or (0, 0),
            device=dl_device,
            has_stream=stream is not None,
            copy=copy,
        )

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return _exports.cuda_array_interface(self)

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        from pickle import PickleBuffer

        lanes = self._as_lanes()
        is_ready = lanes._is_on_host and lanes.is_contiguous
        dense = lanes if is_ready else lanes._to("cpu", None, "exact")
        raw = dense._reshape([dense.size])._reinterpret("uint8")
        data = PickleBuffer(raw) if operator.index(protocol) >= 5 else bytearray(raw)
        return _unpickle, (data, lanes._dtype, lanes.shape, self.device, lanes.ndim != self.ndim)


def _unpickle(data: Any, dtype: str, shape: tuple[int, ...], device: str, has_lanes: bool) -> Array:
    """Pickles name this function and these arguments, so neither may change."""
    array = values_of(memoryview(data).cast("B") if len(memoryview(data)) else bytearray())
    array = array._reinterpret(dtype)._reshape(shape)
    if device != array.device:
        array = array._to(device, None, "exact")
    return Array(array._as_vectors() if has_lanes else array)
