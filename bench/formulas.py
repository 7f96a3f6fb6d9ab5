"""Fused expressions and algorithms on the CPU."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import crosscast as xc
import numpy as np
from case import Bench, Race
from results import OURS
from samples import Values, aligned, close_to, uniform
from timing import Work

FORMULAS = {
    "GELU": "0.5 * x * (1 + erf(x * 0.70710678))",
    "GELU by `tanh`": "0.5 * x * (1 + tanh(0.79788456 * (x + 0.044715 * x * x * x)))",
    "SiLU": "x / (1 + exp(-x))",
    "SwiGLU": "x / (1 + exp(-x)) * y",
    "ELU": "where(x > 0, x, expm1(x))",
    "softplus": "log1p(exp(x))",
    "soft-capping": "30 * tanh(x / 30)",
    "a Gaussian": "exp(-0.5 * (x - 1) * (x - 1)) * 0.39894228",
    "a distance": "sqrt(x*x + y*y + z*z)",
    "products": "x*y + z*x - y",
    "a quotient": "(x - y) * (x - y) / (z + 5)",
    "a choice": "where(x > y, x * 2, z - y)",
    "a damped wave": "sin(x) * exp(y) + sqrt(z + 4)",
    "a logarithm": "log(x + 5) * cos(y)",
    "a gate": "tanh(x) / (1 + exp(-y))",
}


def _formula(name: str, inputs: dict[str, Values]) -> Race:
    text = FORMULAS[name]
    names = compile(text, "", "eval").co_names
    used = {variable: values for variable, values in inputs.items() if variable in names}
    output = aligned(inputs["x"].size, inputs["x"].dtype.name)

    def written_for(*libraries: Any) -> Any:
        """The formula as a function, which calls those of the first library that has them."""
        functions = {
            each: getattr(library, each)
            for library in reversed(libraries)
            for each in names
            if hasattr(library, each)
        }
        return eval(f"lambda {', '.join(used)}: {text}", functions)

    def exact() -> Any:
        return written_for(xc)(*(xc.cast(each, "float64") for each in used.values())).numpy()

    ours = partial(written_for(xc), *map(xc.asarray, used.values()))
    is_single = output.dtype == np.float32
    return Race(
        f"{name}, `{text}`",
        {OURS: lambda: xc.evaluate(ours(), output)},
        lambda peers: peers.formula(written_for, list(used.values()), output),
        close_to(name, exact, 1e-5 if is_single else 2**-8, of_peers=1e-5 if is_single else 0.2),
        rounds=7,
        read=len(used) * output.nbytes,
        written=output.nbytes,
    )


def _formulas(bench: Bench, dtype: str) -> Iterator[Race]:
    size = 1 << bench.log2_size - 1
    inputs = {name: aligned(size, dtype) for name in "xyz"}
    for seed, values in enumerate(inputs.values()):
        values[:] = uniform(size, seed) * 8 - 4
    for name in FORMULAS:
        yield _formula(name, inputs)


def expressions(bench: Bench) -> Iterator[Race]:
    return _formulas(bench, "float32")


def bfloat16_expressions(bench: Bench) -> Iterator[Race]:
    return _formulas(bench, "bfloat16")


def algorithms(bench: Bench) -> Iterator[Race]:
    """Every contender makes a new array for its result."""
    x = uniform(1 << bench.log2_size - 1, 0)
    ours = xc.asarray(x)

    def one(name: str, work: Work, expect: Work, tolerance: float, read: int = 0) -> Race:
        check = close_to(name, expect, tolerance)
        return Race(name, {OURS: work}, lambda peers: peers.algorithm(name, x), check, read=read)

    yield one("sum", lambda: xc.sum(ours), lambda: x.sum(dtype=np.float64), 1e-5, x.nbytes)
    yield one("sort", lambda: xc.sort(ours), lambda: np.sort(x), 0)
    x -= 0.5  # Else NumPy's running total would grow until it lost every term.
    yield one("scan", lambda: xc.inclusive_scan(ours), lambda: x.cumsum(dtype=np.float64), 0.5)
