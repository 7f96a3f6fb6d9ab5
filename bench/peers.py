"""Each other library's fastest way to do a case's work on the CPU.

An entrant gives its result as something that np.asarray takes, or else writes into the output.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any

import jax
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
import torch._inductor.config
from low_bit_peers import LowBitPeers
from native import Runtime
from opencl_peers import OpenClPeers
from peak_bandwidth import PeakBandwidth
from samples import Values, View
from timing import Entrants, Work


def as_tensor(values: Values) -> Any:
    """The same memory. PyTorch takes no array of ml_dtypes', so it goes by way of integers."""
    integers = torch.from_numpy(values.view(f"i{values.itemsize}"))
    return integers.view(getattr(torch, values.dtype.name))


def jitted(formula: Callable[..., Any], *inputs: Values) -> Work:
    """Each call donates the last one's result, so that JAX too writes into memory that it has."""
    arrays = [jax.device_put(each) for each in inputs]
    compiled = jax.jit(lambda _, *xs: formula(*xs), donate_argnums=0, keep_unused=True)
    model = jax.eval_shape(formula, *arrays)
    results = [jax.numpy.zeros(model.shape, model.dtype)]

    def work() -> Any:
        results[0] = compiled(results[0], *arrays).block_until_ready()
        return results[0]

    return work


class Peers:
    def __init__(self, native: Runtime, threads: int) -> None:
        self.peak = PeakBandwidth(native, threads)
        self._native = native
        self._threads = threads
        self._pool = ThreadPoolExecutor(threads)

    @cached_property
    def opencl(self) -> OpenClPeers:
        return OpenClPeers(self._native)

    @cached_property
    def low_bit(self) -> LowBitPeers:
        return LowBitPeers(self.numpy_copy, self._threads)

    def copies(self, whole: Values, output: Values, view: View) -> Entrants:
        """From `view(whole)`. All but JAX write into `output`."""
        source = view(whole)
        entrants = {"NumPy": self.numpy_copy(source, output)}
        if min(source.strides) >= 0:
            tensor, tensor_output = as_tensor(source), as_tensor(output)
            entrants["PyTorch"] = lambda: tensor_output.copy_(tensor) is None
        entrants["JAX"] = jitted(lambda x: view(x).astype(output.dtype), whole)
        return entrants

    def numpy_copy(self, source: Values, output: Values) -> Work:
        if output.size < 1 << 18:
            return lambda: np.copyto(output, source, "unsafe")
        # NumPy has no threads of its own, but lets go of the interpreter's lock while it copies.
        shares = [np.array_split(each, self._threads) for each in (output, source)]
        return lambda: any(self._pool.map(lambda to, of: np.copyto(to, of, "unsafe"), *shares))

    def arrow_cast(self, source: Values, dtype: str, is_safe: bool) -> Work:
        """A share for each thread. Arrow takes no output, but its pool gives memory out again."""
        shares = [pa.array(share) for share in np.array_split(source, self._threads)]
        options = pc.CastOptions(
            pa.type_for_alias(dtype), allow_int_overflow=not is_safe, allow_float_truncate=True
        )
        return lambda: pa.chunked_array(
            list(self._pool.map(lambda x: pc.cast(x, options=options), shares))
        )

    @staticmethod
    def new_arrays(source: Values, dtype: str) -> Entrants:
        tensor, array = as_tensor(source), jax.device_put(source)
        cast = jax.jit(lambda x: x.astype(dtype))
        return {
            "NumPy": lambda: source.astype(dtype),
            "PyTorch": lambda: tensor.to(getattr(torch, dtype)),
            "JAX": lambda: cast(array).block_until_ready(),
        }

    @staticmethod
    def formula(written_for: Callable[..., Any], inputs: list[Values], output: Values) -> Entrants:
        """`written_for` takes a library's modules, and gives a function of its arrays."""
        tensors, into = [as_tensor(each) for each in inputs], as_tensor(output)
        in_torch = written_for(torch)
        torch.compiler.reset()
        # Its own test of the compiler fails in some environments, and then it writes scalar code.
        torch._inductor.config.cpp.vec_isa_ok = True
        compiled = torch.compile(
            lambda *xs: into.copy_(in_torch(*xs)), fullgraph=True, dynamic=False
        )

        def run_compiled() -> Values:
            compiled(*tensors)
            return output

        return {
            "JAX": jitted(written_for(jax.numpy, jax.lax), *inputs),
            "torch.compile": run_compiled,
        }

    @staticmethod
    def jitted_formula(formula: Callable[..., Any], inputs: list[Values]) -> Entrants:
        return {"JAX": jitted(partial(formula, jax.numpy), *inputs)}

    @staticmethod
    def each_way(ways: dict[str, Callable[..., Any]], inputs: list[Values]) -> Entrants:
        """A way takes its library's module, and the inputs as that library's arrays."""
        entrants: Entrants = {
            "NumPy": partial(ways["NumPy"], np, *inputs),
            "PyTorch": partial(ways["PyTorch"], torch, *map(torch.from_numpy, inputs)),
        }
        if "JAX" in ways:
            compiled, arrays = jax.jit(partial(ways["JAX"], jax.numpy)), jax.device_put(inputs)
            entrants["JAX"] = lambda: compiled(*arrays).block_until_ready()
        return entrants

    @staticmethod
    def algorithm(name: str, values: Values) -> Entrants:
        tensor = torch.from_numpy(values)
        algorithms: dict[str, Entrants] = {
            "sum": {"NumPy": values.sum, "PyTorch": tensor.sum},
            "sort": {"NumPy": lambda: np.sort(values), "PyTorch": lambda: tensor.sort().values},
            "scan": {"NumPy": values.cumsum, "PyTorch": lambda: tensor.cumsum(0)},
        }
        return algorithms[name]
