"""However the CPU fuses, caches or reorders an expression, it gives what its steps give alone."""

import crosscast as xc
import ml_dtypes
import numpy as np
import pytest
from layouts import assert_same

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

#: Each has the same meaning in NumPy, where it is rounded after every operation too.
FORMULAS = [
    "x * y + z * x - y",
    "2 / x - (3 - y) / (z * z)",
    "(x + y) * (x + y) - (y + z) * (x + y)",
    "lib.where((x > y) & (z <= 1) | (x == z), -x, lib.sqrt(abs(y)))",
    "(x - y) * (x + y) + (y - x) * (x - y)",
    "(x < y) * z + (1 >= z)",
    "(x != y) ^ (z > 0)",
    "lib.floor(x * 3) * y + lib.fmax(x, z)",
]


def floats(shape, seed, dtype="f4"):
    return np.random.default_rng(seed).normal(size=shape).astype(dtype)


def both(formula, **arrays):
    ours = {name: xc.asarray(values) for name, values in arrays.items()}
    return eval(formula, {"lib": xc, **ours}), eval(formula, {"lib": np, **arrays})


@pytest.mark.parametrize("formula", FORMULAS)
def test_any_length_and_alignment(simd_target, formula):
    for length in 1, 31, 128, 129, 4096 + 77, 300_001:
        x, y, z = (floats(length + k, k)[k:] for k in range(3))
        x[::7], y[::11] = np.nan, np.inf
        ours, theirs = both(formula, x=x, y=y, z=z)
        assert_same(ours.numpy(), theirs)


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("shape", [(40, 5), (7, 511), (9, 777), (3, 9000)])
def test_operands_that_a_row_or_a_column_shares(simd_target, formula, shape):
    x, row, column = floats(shape, 0), floats(shape[1], 1), floats((shape[0], 1), 2)
    for y, z in (row, column), (column, column * 2):
        ours, theirs = both(formula, x=x, y=y, z=z)
        assert_same(ours.numpy(), theirs)


def random_formula(random, depth):
    if depth == 0:
        return random.choice(["x", "x", "row", "column", "other", "single"])
    a, b, c = (random_formula(random, random.integers(depth)) for _ in range(3))
    forms = [f"({a} {sign} {b})" for sign in "+-*/"] + [f"({a} * 3)", f"(2 - {a})", f"abs({a})"]
    forms += [f"lib.floor({a})", f"lib.where({a} < {b}, {c}, {a})", f"(({a} >= {b}) * {c})"]
    return random.choice(forms)


@pytest.mark.parametrize("shape", [(1, 700), (30, 9), (5, 777), (2, 4500)])
def test_random_formulas(simd_target, shape):
    random = np.random.default_rng(shape[1])
    columns = {"column": floats((shape[0], 1), 2), "other": floats((shape[0], 1), 3)}
    arrays = {"x": floats(shape, 0), "row": floats(shape[1], 1), "single": floats(1, 4), **columns}
    for _ in range(60):
        formula = f"x + {random_formula(random, 6)}"
        ours, theirs = both(formula, **arrays)
        np.testing.assert_array_equal(ours.numpy(), theirs, formula, strict=True)
        counts = xc.sum(ours > 0, axis=1)
        np.testing.assert_array_equal(counts, np.sum(theirs > 0, axis=1), formula)


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_halves_round_at_each_cast_alone(simd_target, dtype):
    x, y = (floats(5001, seed, dtype) for seed in (0, 1))
    a, b = xc.asarray(x), xc.asarray(y)
    inner = (x.astype("f4") * y.astype("f4") + 1).astype(dtype)
    expected = (inner.astype("f4") / 3 - y.astype("f4")).astype(dtype)
    ours = xc.cast(xc.cast(a * b + 1, "float32"), dtype) / 3 - b
    assert_same(ours.numpy().view("u2"), expected.view("u2"))


def test_an_update_in_place(simd_target):
    x, y = floats(70_001, 0), floats(70_001, 1)
    expected = x * y + x
    xc.evaluate(xc.asarray(x) * y + x, out=x)
    assert_same(x, expected)


@pytest.mark.parametrize("shift", [-1, 1])
def test_a_small_output_may_overlap_its_input(shift):
    x = floats(1002, 0)
    expected = x[1 + shift :][:1000] * 2
    xc.evaluate(xc.asarray(x[1 + shift :][:1000]) * 2, out=x[1:-1])
    assert_same(x[1:-1], expected)


@pytest.mark.parametrize("first", [0, 200, 4999])
def test_the_first_misfit_is_named_and_an_update_in_place_loses_nothing(simd_target, first):
    x = np.ones(5000, "f2")
    x[first::13] = 300
    a, before = xc.asarray(x), x.copy()
    for out in None, a:
        with pytest.raises(xc.ConversionError) as caught:
            xc.evaluate(a * a + 1, out=out)
        assert (caught.value.index, caught.value.value) == ((first,), 90001)
    assert_same(x, before)


def test_a_repeated_form_takes_its_own_arrays_and_numbers():
    for seed in range(4):
        x, y = floats(1000, seed), floats(1000, seed + 9)
        for a, b in (x, y), (y, x), (x, x):
            assert_same((xc.asarray(a) * seed - b).numpy(), a * seed - b)
        whole = xc.asarray(np.arange(1000, dtype="i2"))
        assert_same((whole // (seed + 2)).numpy(), np.arange(1000, dtype="i2") // (seed + 2))


def test_two_deep_formulas_that_are_alike_do_not_take_exponential_time():
    x = np.array([3, 5, 7], "u8")
    a = xc.asarray(x)
    assert_same((a ** (2**44) + a ** (2**44 + 1)).numpy(), x ** (2**44) + x ** (2**44 + 1))


def test_a_repeated_form_forgets_its_last_failure():
    a = xc.asarray(np.arange(100, dtype="f4"))
    with pytest.raises(xc.ConversionError):
        xc.evaluate(a * 2, dtype="int8")
    assert_same(xc.evaluate(a * 1, dtype="int8"), np.arange(100, dtype="i1"))


@pytest.mark.parametrize("dtype", ["i1", "i2", "f4", "f8"])
@pytest.mark.parametrize("shape", [(256, 256), (701, 333), (259, 2, 2100)])
def test_inputs_that_are_all_transposed(simd_target, dtype, shape):
    x, y = ((floats(shape, seed) * 9).astype(dtype).T for seed in (0, 1))
    room = np.zeros((*x.shape[:-1], x.shape[-1] + 3), dtype)
    xc.evaluate(xc.asarray(x) - y + x[:, :1], out=room[..., 1:-2])
    assert_same(room[..., 1:-2], x - y + x[:, :1])
    assert not room[..., [0, -2, -1]].any()


def test_transposed_inputs_name_the_first_misfit_in_row_major_order():
    x = np.zeros((300, 400), "f4").T
    x[350, 2] = x[20, 290] = x[21, 0] = 1000
    with pytest.raises(xc.ConversionError) as caught:
        xc.evaluate(xc.asarray(x) + x, dtype="int8")
    assert caught.value.index == (20, 290)
