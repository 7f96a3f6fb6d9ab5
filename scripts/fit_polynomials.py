"""Derives the polynomials of the float32 elementary functions, and writes polynomials.inc.

With --check it writes nothing, and fails if that file is out of date.

Each is a minimax fit by Lawson's method: least squares on a grid, again and again, with more weight
where the error was large. The coefficients are rounded to float32 from the lowest up, and after
each rounding the rest are fitted again, so that they make up for it.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from mpmath import mp
from numpy.polynomial import polynomial

OUTPUT = Path(__file__).resolve().parents[1] / "sdk/include/crosscast/sdk/dialect/polynomials.inc"
GRID, ROUNDS = 300, 200
Real: TypeAlias = Any


@dataclass(frozen=True)
class Fit:
    name: str
    meaning: str
    degree: int
    interval: tuple[float, float]
    value: Callable[[Real], Real]
    #: The relative error of the finished function, for each unit of error in the polynomial.
    weight: Callable[[Real], Real]
    #: The lowest coefficient, where it is prescribed.
    constant: float | None = None


HALF_LN2, LOG_RANGE, QUARTER_PI_SQUARED = 0.3466, (-0.2929, 0.4143), 0.625

FITS = [
    Fit(
        "exp",
        "e^x is 1 + x + x * x * this",
        4,
        (-HALF_LN2, HALF_LN2),
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2 / mp.exp(x),
    ),
    Fit(
        "exp2",
        "2^x is 1 + x * this",
        5,
        (-0.5, 0.5),
        lambda x: (2**x - 1) / x,
        lambda x: x / 2**x,
    ),
    Fit(
        "expm1",
        "e^x - 1 is x + x * x * this",
        5,
        (-HALF_LN2, HALF_LN2),
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2 / mp.expm1(x),
    ),
    Fit(
        "short_expm1",
        "e^x - 1 is x + x * x * this, a little less closely",
        4,
        (-HALF_LN2, HALF_LN2),
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2 / mp.expm1(x),
    ),
    Fit(
        "log",
        "log(1 + x) is x + x * x * this",
        7,
        LOG_RANGE,
        lambda x: (mp.log1p(x) - x) / x**2,
        lambda x: x**2 / mp.log1p(x),
    ),
    Fit(
        "sin",
        "sin(r) is r + r * x * this, where x is r * r",
        2,
        (0, QUARTER_PI_SQUARED),
        lambda x: (mp.sinc(mp.sqrt(x)) - 1) / x,
        lambda x: x / mp.sinc(mp.sqrt(x)),
    ),
    Fit(
        "cos",
        "cos(r) is 1 + x * this, where x is r * r",
        3,
        (0, QUARTER_PI_SQUARED),
        lambda x: (mp.cos(mp.sqrt(x)) - 1) / x,
        lambda x: x / mp.cos(mp.sqrt(x)),
    ),
    Fit(
        "tanh",
        "1 / (2 + x) is this",
        5,
        (-1, 0),
        lambda x: 1 / (2 + x),
        lambda x: 2 + x,
        constant=0.5,
    ),
    Fit(
        "erf",
        "erf(x) is 1 - e^-(x + x * this)",
        8,
        (0, 4),
        lambda x: -mp.log(mp.erfc(x)) / x - 1,
        lambda x: x * mp.erfc(x) / mp.erf(x),
    ),
]


def minimax(xs: list[Real], values: list[Real], weights: list[Real], count: int) -> list[float]:
    """The `count` coefficients, lowest first, with the least greatest weighted error."""
    x, value, weight = (np.array(each, float) for each in (xs, values, weights))
    emphasis = np.ones(GRID)
    for _ in range(ROUNDS):
        terms = polynomial.polyfit(x, value, count - 1, w=weight * np.sqrt(emphasis))
        emphasis *= weight * abs(polynomial.polyval(x, terms) - value)
        emphasis = emphasis / emphasis.max() + 1e-12
    return list(terms)


def derive(fit: Fit) -> tuple[list[float], float]:
    """The coefficients, lowest first, and the relative error that they leave."""
    low, high = fit.interval
    xs = [low + (high - low) * mp.sin(mp.pi * (k + 0.5) / (2 * GRID)) ** 2 for k in range(GRID)]
    values, weights = [fit.value(x) for x in xs], [abs(fit.weight(x)) for x in xs]
    terms: list[float] = []
    for count in range(fit.degree + 1, 0, -1):
        given = None if terms else fit.constant
        terms.append(given or float(np.float32(minimax(xs, values, weights, count)[0])))
        # What is left is x times a polynomial with one term fewer.
        values = [(value - terms[-1]) / x for x, value in zip(xs, values, strict=True)]
        weights = [weight * abs(x) for x, weight in zip(xs, weights, strict=True)]
    return terms, max(abs(value) * weight for value, weight in zip(values, weights, strict=True))


def literal(number: float) -> str:
    significand, exponent = number.hex().split("p")
    return f"{significand.rstrip('0').rstrip('.')}p{int(exponent)}F"


def function(fit: Fit) -> str:
    terms, error = derive(fit)
    first, second, *rest = map(literal, reversed(terms))
    return (
        f"\n// {fit.meaning}.\n// From {fit.interval[0]} to {fit.interval[1]}, "
        f"the relative error is below 2^{int(mp.ceil(10 * mp.log(error, 2))) / 10}.\n"
        f"XC_MATH XcFloat xc_{fit.name}_polynomial(XcFloat x) {{\n"
        f"  XcFloat sum = xc_fma({first}, x, {second});\n"
        + "".join(f"  sum = xc_fma(sum, x, {term});\n" for term in rest)
        + "  return sum;\n}\n"
    )


def main() -> None:
    mp.dps = 40
    text = "// Written by scripts/fit_polynomials.py.\n" + "".join(map(function, FITS))
    if "--check" not in sys.argv:
        OUTPUT.write_text(text)
    elif OUTPUT.read_text() != text:
        raise SystemExit(f"{OUTPUT} is out of date; run scripts/fit_polynomials.py")


if __name__ == "__main__":
    main()
