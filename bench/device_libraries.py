"""The work of device.py, as Crosscast, PyTorch and CuPy each do it."""

import importlib
from collections.abc import Sequence
from ctypes import byref
from typing import Any, Protocol

import numpy as np
from c_api import Api, Handle
from numpy.typing import NDArray

#: An array of the library's own.
Own = Any
#: On the host. Where NumPy lacks the dtype, the elements are integers of its size.
Values = NDArray[Any]


class Library(Protocol):
    name: str

    def on_host(self, values: Values, dtype: str) -> Own:
        """Shares the memory."""

    def upload(self, values: Values, dtype: str) -> Own: ...
    def download(self, array: Own, dtype: str, into: Values) -> None: ...
    def permute(self, array: Own, order: Sequence[int]) -> Own: ...
    def synchronize(self) -> None: ...

    # What is timed. Each gives the array that holds its result.

    def copy(self, source: Own, output: Own) -> Own: ...
    def multiply_add(self, x: Own, y: Own, z: Own, output: Own) -> Own: ...
    def sum(self, values: Own) -> Own: ...
    def scan(self, values: Own) -> Own: ...
    def sort(self, keys: Own) -> Own: ...
    def sort_pairs(self, keys: Own, positions: Own) -> Own:
        """Gives the int64 positions in the keys' order. A peer makes its own."""


class Crosscast:
    name = "Crosscast"

    def __init__(self, api: Api, device: str) -> None:
        self._api = api
        self._device = api.device(device)

    def on_host(self, values: Values, dtype: str) -> Own:
        return self._api.wrap(values, dtype)

    def upload(self, values: Values, dtype: str) -> Own:
        return self._api.make("array_to", self.on_host(values, dtype), self._device, 0, None)

    def download(self, array: Own, dtype: str, into: Values) -> None:
        self.copy(array, self.on_host(into, dtype))

    def permute(self, array: Own, order: Sequence[int]) -> Own:
        return self._api.make("array_permute", array, len(order), order)

    def synchronize(self) -> None:
        """Every call has finished its work already."""

    def copy(self, source: Own, output: Own) -> Own:
        self._api.call("copy", source, output, None)
        return output

    def multiply_add(self, x: Own, y: Own, z: Own, output: Own) -> Own:
        product = self._api.make("expression_apply", "multiply", 2, self._lazy(x, y), 0)
        value = self._api.make("expression_apply", "add", 2, [product, *self._lazy(z)], 0)
        self._api.call("assign", 1, [value], [output], None)
        return output

    def sum(self, values: Own) -> Own:
        return self._api.make("reduce", *self._lazy(values), "sum", None)

    def scan(self, values: Own) -> Own:
        return self._api.make("scan", *self._lazy(values), None)

    def sort(self, keys: Own) -> Own:
        return self._api.make("sort", *self._lazy(keys), None)

    def sort_pairs(self, keys: Own, positions: Own) -> Own:
        sorted_keys = self._api.new_handle()
        return self._api.make("sort_by_key", *self._lazy(keys, positions), None, byref(sorted_keys))

    def _lazy(self, *arrays: Own) -> list[Handle]:
        return [self._api.make("expression_array", array) for array in arrays]


class PyTorch:
    def __init__(self, device: str) -> None:
        self._torch = importlib.import_module("torch")
        self._device = self._torch.empty(1, device=device).device
        self.name = f"PyTorch {self._torch.__version__}"

    def on_host(self, values: Values, dtype: str) -> Own:
        return self._torch.from_numpy(values).view(getattr(self._torch, dtype))

    def upload(self, values: Values, dtype: str) -> Own:
        return self.on_host(values, dtype).to(self._device, copy=True)

    def download(self, array: Own, dtype: str, into: Values) -> None:
        self.on_host(into, dtype).copy_(array)

    def permute(self, array: Own, order: Sequence[int]) -> Own:
        return array.permute(*order)

    def synchronize(self) -> None:
        getattr(self._torch, self._device.type).synchronize(self._device)

    def copy(self, source: Own, output: Own) -> Own:
        return output.copy_(source)

    def multiply_add(self, x: Own, y: Own, z: Own, output: Own) -> Own:
        return self._torch.addcmul(z, x, y, out=output)

    def sum(self, values: Own) -> Own:
        return values.sum()

    def scan(self, values: Own) -> Own:
        return values.cumsum(0)

    def sort(self, keys: Own) -> Own:
        """It has no sort that leaves the positions out."""
        return keys.sort().values

    def sort_pairs(self, keys: Own, positions: Own) -> Own:
        return keys.sort(stable=True).indices


class CuPy:
    def __init__(self, device: str) -> None:
        backend, _, ordinal = device.partition(":")
        if backend != "cuda":
            raise ValueError("it runs only on CUDA")
        self._cupy = importlib.import_module("cupy")
        self._device = self._cupy.cuda.Device(int(ordinal or 0))
        self._device.use()
        self._multiply_add = self._cupy.ElementwiseKernel(
            "T x, T y, T z", "T result", "result = x * y + z", "multiply_add"
        )
        self.name = f"CuPy {self._cupy.__version__}"

    def on_host(self, values: Values, dtype: str) -> Own:
        module = np if hasattr(np, dtype) else importlib.import_module("ml_dtypes")
        return values.view(getattr(module, dtype))

    def upload(self, values: Values, dtype: str) -> Own:
        return self._cupy.asarray(self.on_host(values, dtype))

    def download(self, array: Own, dtype: str, into: Values) -> None:
        self.on_host(into, dtype)[...] = array.get()

    def permute(self, array: Own, order: Sequence[int]) -> Own:
        return array.transpose(*order)

    def synchronize(self) -> None:
        self._device.synchronize()

    def copy(self, source: Own, output: Own) -> Own:
        if isinstance(source, np.ndarray):
            output.set(source)
        else:
            self._cupy.copyto(output, source, casting="unsafe")
        return output

    def multiply_add(self, x: Own, y: Own, z: Own, output: Own) -> Own:
        return self._multiply_add(x, y, z, output)

    def sum(self, values: Own) -> Own:
        return values.sum()

    def scan(self, values: Own) -> Own:
        return values.cumsum()

    def sort(self, keys: Own) -> Own:
        return self._cupy.sort(keys)

    def sort_pairs(self, keys: Own, positions: Own) -> Own:
        return self._cupy.argsort(keys)
