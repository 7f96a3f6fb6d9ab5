"""Fused expressions and algorithms on the CPU, in float32."""

from collections.abc import Iterator
from typing import Any

import crosscast as xc
import numpy as np
from case import Bench, Race
from results import OURS
from samples import Values, aligned, close_to, uniform
from timing import Work

ARITHMETIC = ["x*y + z*x - y", "(x - y) * (x - y) / (z + 1)", "where(x > y, x * 2, z - y)"]
MATH = ["sin(x)*exp(y) + sqrt(z)", "log(x + 1) * cos(y)", "tanh(x) / (1 + exp(-y))"]


def written_for(library: Any, text: str, *operands: Any) -> Any:
    """The formula with that library's functions, on the operands x, y and z."""
    names = "cos", "exp", "log", "sin", "sqrt", "tanh", "where"
    functions = {name: getattr(library, name) for name in names}
    return eval(text, functions, dict(zip("xyz", operands, strict=True)))


def _formula(text: str, inputs: dict[str, Values]) -> Race:
    output = aligned(inputs["x"].size, "float32")
    ours = [xc.asarray(each) for each in inputs.values()]
    used = sum(name in compile(text, "", "eval").co_names for name in inputs)
    return Race(
        f"`{text}`",
        {OURS: lambda: xc.evaluate(written_for(xc, text, *ours), output)},
        lambda peers: peers.formula(text, inputs, output),
        close_to(text, lambda: written_for(np, text, *inputs.values()), 1e-5),
        rounds=7,
        read=used * output.nbytes,
        written=output.nbytes,
    )


def expressions(bench: Bench) -> Iterator[Race]:
    inputs = {name: uniform(1 << bench.log2_size - 1, seed) for seed, name in enumerate("xyz")}
    for text in ARITHMETIC + MATH:
        yield _formula(text, inputs)


def algorithms(bench: Bench) -> Iterator[Race]:
    """Every contender makes a new array for its result."""
    x = uniform(1 << bench.log2_size - 1, 0)
    ours = xc.asarray(x)

    def one(name: str, work: Work, expect: Work, tolerance: float) -> Race:
        check = close_to(name, expect, tolerance)
        return Race(name, {OURS: work}, lambda peers: peers.algorithm(name, x), check, rounds=7)

    yield one("sum", lambda: xc.sum(ours), lambda: x.sum(dtype=np.float64), 1e-5)
    yield one("sort", lambda: xc.sort(ours), lambda: np.sort(x), 0)
    x -= 0.5  # Else NumPy's running total would grow until it lost every term.
    yield one("scan", lambda: xc.inclusive_scan(ours), lambda: x.cumsum(dtype=np.float64), 0.5)
