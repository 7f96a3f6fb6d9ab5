"""Each library's fastest way to do one copy."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import crosscast as xc
import jax
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from native import Runtime
from results import OURS
from peak_bandwidth import PeakBandwidth
from samples import Values
from timing import Work

#: It does the work, and gives the result as something that np.asarray takes.
Entrants = dict[str, Work]
View = Callable[[Any], Any]


@dataclass
class Bench:
    native: Runtime
    peak: PeakBandwidth
    pool: ThreadPoolExecutor
    threads: int
    log2_size: int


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


def copiers(bench: Bench, whole: Values, output: Values, view: View = lambda x: x) -> Entrants:
    """From `view(whole)`. All but JAX write into `output`, and give nothing."""
    source = view(whole)
    ours = xc.asarray(source), xc.asarray(output)
    entrants: Entrants = {OURS: lambda: xc.copy(*ours)}
    if output.size < 1 << 18:
        entrants["NumPy"] = lambda: np.copyto(output, source, "unsafe")
    else:
        # NumPy has no threads of its own, but lets go of the interpreter's lock while it copies.
        shares = [np.array_split(each, bench.threads) for each in (output, source)]
        entrants["NumPy"] = lambda: any(
            bench.pool.map(lambda to, of: np.copyto(to, of, "unsafe"), *shares)
        )
    if min(source.strides) >= 0:
        tensor, tensor_output = as_tensor(source), as_tensor(output)
        entrants["PyTorch"] = lambda: tensor_output.copy_(tensor) is None
    entrants["JAX"] = jitted(lambda x: view(x).astype(output.dtype), whole)
    return entrants


def arrow_cast(bench: Bench, source: Values, dtype: str, is_safe: bool) -> Work:
    """A share for each thread. Arrow takes no output, but its pool gives memory out again."""
    shares = [pa.array(share) for share in np.array_split(source, bench.threads)]
    options = pc.CastOptions(
        pa.type_for_alias(dtype), allow_int_overflow=not is_safe, allow_float_truncate=True
    )
    return lambda: pa.chunked_array(
        list(bench.pool.map(lambda x: pc.cast(x, options=options), shares))
    )
