"""Integer division, shifts and powers, which take ways of their own for a constant operand."""

import crosscast as xc
import numpy as np
import pytest
from layouts import assert_same

pytestmark = [
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
    pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]),
]


def edges(dtype):
    """The powers of two and their neighbours, of either sign, and a few small numbers."""
    limits = np.iinfo(dtype)
    sizes = {2**k + step for k in range(65) for step in (-1, 0, 1)} | {6, 10, 100, 641}
    return [n for size in sorted(sizes) for n in (size, -size) if limits.min <= n <= limits.max]


def numbers(dtype, seed=0):
    """They have every magnitude."""
    random, limits = np.random.default_rng(seed), np.iinfo(dtype)
    wide = random.integers(limits.min, limits.max, 1001, dtype, endpoint=True)
    shifts = random.integers(0, limits.bits, wide.size, dtype)
    return np.append(wide >> shifts, np.array(edges(dtype), dtype))


def test_dividing_by_a_constant(simd_target, dtype):
    x = numbers(dtype)
    a = xc.asarray(x)
    for divisor in edges(dtype):
        assert_same((a // divisor).numpy(), x // divisor)
        assert_same((a % divisor).numpy(), x % divisor)


def test_dividing_by_an_array(simd_target, dtype):
    x, y = numbers(dtype)[:, None], numbers(dtype, 1)[-400:]
    assert_same((xc.asarray(x) // y).numpy(), x // y)
    assert_same((xc.asarray(x) % y).numpy(), x % y)


def test_a_shift_count_is_taken_modulo_the_width(simd_target, dtype):
    x, width = numbers(dtype), np.iinfo(dtype).bits
    a = xc.asarray(x)
    for count in [*range(width + 2), 127, numbers(dtype, 1)]:
        assert_same((a << count).numpy(), x << (count & (width - 1)))
        assert_same((a >> count).numpy(), x >> (count & (width - 1)))


def test_powers_and_magnitudes_wrap(dtype):
    x = numbers(dtype)
    for exponent in 0, 1, 2, 3, 13:
        assert_same((xc.asarray(x) ** exponent).numpy(), x**exponent)
    exponents = numbers(dtype, 1) & np.iinfo(dtype).max
    assert_same(
        (xc.asarray(x[:, None]) ** exponents[-300:]).numpy(), x[:, None] ** exponents[-300:]
    )
    assert_same(abs(xc.asarray(x)).numpy(), abs(x))
