"""Fused expressions and algorithms on the CPU, in float32."""

from collections.abc import Iterator
from typing import Any

import crosscast as xc
import jax.numpy as jnp
import numexpr
import numpy as np
import torch
from peers import Bench, Entrants, jitted
from results import OURS, Result
from samples import Values, aligned
from timing import race

ARITHMETIC = ["x*y + z*x - y", "(x - y) * (x - y) / (z + 1)", "where(x > y, x * 2, z - y)"]
MATH = ["sin(x)*exp(y) + sqrt(z)", "log(x + 1) * cos(y)", "tanh(x) / (1 + exp(-y))"]


def uniform(size: int, seed: int) -> Values:
    values = aligned(size, "float32")
    np.random.default_rng(seed).random(dtype=np.float32, out=values)
    return values


def race_alike(label: str, entrants: Entrants, expected: Any, tolerance: float) -> Result:
    for name, work in entrants.items():
        if not np.allclose(np.asarray(work()), expected, rtol=tolerance, atol=tolerance):
            raise SystemExit(f"{name} gave a wrong result for {label}")
    return Result(label, race(entrants, rounds=7))


def _formula(bench: Bench, text: str, inputs: dict[str, Values]) -> Result:
    def written_for(library: Any, *operands: Any) -> Any:
        functions = {
            name: getattr(library, name)
            for name in ("cos", "exp", "log", "sin", "sqrt", "tanh", "where")
        }
        return eval(text, functions, dict(zip(inputs, operands, strict=True)))

    output = aligned(inputs["x"].size, "float32")
    ours = [xc.asarray(each) for each in inputs.values()]
    entrants: Entrants = {
        OURS: lambda: xc.evaluate(written_for(xc, *ours), output),
        "JAX": jitted(lambda *operands: written_for(jnp, *operands), *inputs.values()),
        "numexpr": lambda: numexpr.evaluate(text, inputs, out=output, casting="same_kind"),
    }
    result = race_alike(f"`{text}`", entrants, written_for(np, *inputs.values()), 1e-5)
    used = sum(name in compile(text, "", "eval").co_names for name in inputs)
    result.seconds_at_peak = bench.peak.seconds(used * output.nbytes, output.nbytes)
    return result


def expressions(bench: Bench) -> Iterator[Result]:
    inputs = {name: uniform(1 << bench.log2_size - 1, seed) for seed, name in enumerate("xyz")}
    for text in ARITHMETIC + MATH:
        yield _formula(bench, text, inputs)


def algorithms(bench: Bench) -> Iterator[Result]:
    """Every contender makes a new array for its result."""
    x = uniform(1 << bench.log2_size - 1, 0)
    ours, tensor = xc.asarray(x), torch.from_numpy(x)
    entrants: Entrants = {OURS: lambda: xc.sum(ours), "NumPy": x.sum, "PyTorch": tensor.sum}
    yield race_alike("sum", entrants, x.sum(dtype=np.float64), 1e-5)
    entrants = {
        OURS: lambda: xc.sort(ours),
        "NumPy": lambda: np.sort(x),
        "PyTorch": lambda: tensor.sort().values,
    }
    yield race_alike("sort", entrants, np.sort(x), 0)

    x -= 0.5  # Else NumPy's running total would grow until it lost every term.
    entrants = {
        OURS: lambda: xc.inclusive_scan(ours),
        "NumPy": x.cumsum,
        "PyTorch": lambda: tensor.cumsum(0),
    }
    yield race_alike("scan", entrants, x.cumsum(dtype=np.float64), 0.5)
