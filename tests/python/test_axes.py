"""Reductions, scans and sorts along axes and by key, beside NumPy."""

import crosscast as xc
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from layouts import assert_same, layouts, on_each_device, small_integers


def axes_of(shape):
    return st.lists(st.integers(-len(shape), -1), unique=True).map(tuple)


@on_each_device
@given(layouts(), st.sampled_from(["sum", "min", "max", "mean", "var"]), st.booleans(), st.data())
def test_a_reduction_is_numpys(device, layout, name, keepdims, data):
    shape, place = layout
    values, axis = small_integers(shape), data.draw(axes_of(shape))
    ours = getattr(xc, name)(place(values, device) * 2, axis=axis, keepdims=keepdims)
    theirs = getattr(np, name)(values * np.float64(2), axis=axis, keepdims=keepdims)
    assert (type(ours), ours.device, ours.dtype) == (xc.Array, device, "float32")
    np.testing.assert_allclose(ours.numpy().astype("f8"), theirs, 2e-6, strict=True)


@on_each_device
@given(layouts(), st.sampled_from(["argmin", "argmax"]), st.booleans(), st.data())
def test_a_position_is_the_first_and_nan_wins(device, layout, name, has_nan, data):
    shape, place = layout
    values = small_integers(shape)
    values[values == 4] = np.nan if has_nan else 4
    axis = data.draw(st.none() | st.integers(0, len(shape) - 1))
    assert_same(
        getattr(xc, name)(place(values, device), axis=axis), getattr(np, name)(values, axis)
    )


@pytest.mark.parametrize("shape", [(70_001, 3), (3, 70_001), (1100, 5000), (40, 33, 900)])
def test_large_reductions_along_every_axis(device, shape):
    values = np.random.default_rng(1).integers(-999, 999, shape).astype("int32")
    a = xc.asarray(values, device=device)
    for axis in range(len(shape)):
        for name in "sum", "max", "argmin":
            assert_same(getattr(xc, name)(a, axis=axis), getattr(np, name)(values, axis))
        assert_same(xc.argmax(xc.cast(a, "float32"), axis=axis), values.argmax(axis))


def test_the_dtypes_of_results():
    def dtypes(dtype):
        a = xc.zeros((2, 9), dtype)
        return [f(a, axis=1).dtype for f in (xc.sum, xc.prod, xc.max, xc.mean, xc.var, xc.argmax)]

    assert dtypes("bool") == ["int64", "int64", "bool", "float64", "float64", "int64"]
    assert dtypes("uint8") == ["uint64", "uint64", "uint8", "float64", "float64", "int64"]
    assert dtypes("bf16") == ["float32", "float32", "bfloat16", "float32", "float32", "int64"]


def test_whole_reductions_give_numbers(device):
    a = xc.asarray([[1, 2], [3, 4]], "int8", device)
    results = (
        xc.prod(a),
        xc.mean(a),
        xc.var(a),
        xc.var(a, ddof=1),
        xc.argmax(a),
        xc.reduce(a, "max"),
    )
    assert results == (24, 2.5, 1.25, 5 / 3, 3, 4)
    assert xc.prod(a, axis=0).tolist() == [3, 8]
    assert xc.sum(a, keepdims=True).tolist() == [[10]]


def test_a_users_function_along_an_axis(device):
    either = xc.function("uint either(uint a, uint b) { return a | b; }")
    values = (1 << small_integers((300, 5), "uint32")) * np.uint32(2)
    a = xc.asarray(values, device=device)
    for axis in 0, 1:
        assert_same(
            xc.reduce(a, either, 1, axis=axis), np.bitwise_or.reduce(values, axis, initial=1)
        )
    assert xc.reduce(a[:0], either, 7, axis=0).tolist() == [7] * 5


@pytest.mark.parametrize("shape", [(3_000_000, 2), (4000, 1500)])
def test_a_sum_down_columns_is_accurate(device, shape):
    a = xc.full(shape, 0.1, "float32", device)
    np.testing.assert_allclose(xc.sum(a, axis=0), shape[0] * np.float64(np.float32(0.1)), 6e-7)


def test_the_bits_do_not_depend_on_the_threads():
    values = np.random.default_rng(2).standard_normal((3000, 700), "float32")

    def results(threads):
        xc.configure({"backends": [{"name": "cpu", "options": {"threads": threads}}]})
        sums = [
            f(values, axis=axis) for f in (xc.sum, xc.var, xc.inclusive_scan) for axis in (0, 1)
        ]
        weighted = xc.bincount(abs(values).astype("int8"), values)
        return [each.numpy().tobytes() for each in (*sums, weighted)]

    assert results(1) == results(2) == results(5)


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("shape", [(4, 3), (7, 5000), (100_003, 3), (1001, 301)])
def test_a_variance_keeps_its_digits_beside_a_large_mean(device, shape, axis):
    values = (4e6 + np.random.default_rng(3).standard_normal(shape)).astype("float32")
    ours = xc.var(xc.asarray(values, device=device), axis=axis)
    np.testing.assert_allclose(ours, values.astype("f8").var(axis), 1e-5)


def test_a_variance_down_columns_that_start_with_an_outlier(device):
    values = np.random.default_rng(4).standard_normal((50_001, 5), "float32")
    values[0] = 1e4, 0, np.inf, 0, 7
    values[-1, 3] = np.nan
    values[:, 4] = 7
    ours = xc.var(xc.asarray(values, device=device), axis=0)
    expected = [*values[:, :2].astype("f8").var(0), np.nan, np.nan, 0]
    np.testing.assert_allclose(ours, expected, 1e-5)


def test_a_fused_reduction_takes_no_memory_of_its_inputs_size(python):
    python("""
import resource
import crosscast as xc

e = xc.arange(20_000, dtype="float32").to().reshape(-1, 1) * xc.arange(5000, dtype="float32")
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
for axis in 0, 1:
    for reduction in xc.sum, xc.var, xc.argmax:
        reduction(e, axis=axis)
assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before < 40_000  # KiB, of 390,000
""")


def test_empty_and_wrong_axes():
    empty = xc.zeros((0, 3))
    assert xc.sum(empty, axis=0).tolist() == [0] * 3
    assert xc.prod(empty, axis=0).tolist() == [1] * 3
    assert np.isnan([xc.mean(empty, axis=0), xc.var(empty, axis=0)]).all()
    assert xc.max(empty, axis=1).shape == xc.argmax(empty, axis=1).shape == (0,)
    for reduction in xc.max, xc.argmin:
        with pytest.raises(ValueError, match="there is no value"):
            reduction(empty, axis=0)
    with pytest.raises(ValueError, match="name axis 1 twice"):
        xc.sum(empty, axis=(1, -1))
    for function in xc.sum, xc.sort, xc.inclusive_scan:
        with pytest.raises(IndexError, match="has no axis 2"):
            function(empty, axis=2)
    with pytest.raises(TypeError, match="two operands or an axis"):
        xc.max(empty, 1, axis=0)


@pytest.mark.parametrize("function", [xc.sum, xc.var, xc.argmax, xc.sort, xc.exclusive_scan])
def test_a_misfit_names_its_element(device, function):
    values = np.zeros((3, 40), "int32")
    values[1, 30] = values[2, 0] = 300
    for axis in 0, 1:
        with pytest.raises(xc.ConversionError) as caught:
            function(xc.cast(xc.asarray(values, device=device), "int8"), axis=axis)
        assert caught.value.index == (1, 30)


@on_each_device
@given(layouts(), st.sampled_from(["sum", "max"]), st.data())
def test_a_scan_is_numpys(device, layout, combine, data):
    shape, place = layout
    values, axis = small_integers(shape, "int32"), data.draw(st.integers(0, len(shape) - 1))
    accumulate = {"sum": np.add, "max": np.maximum}[combine].accumulate
    a = place(values, device)
    assert_same(xc.inclusive_scan(a, combine, axis=axis), accumulate(values, axis, "int32"))
    shifted = np.delete(np.insert(values, 0, 5, axis), -1, axis)
    assert_same(xc.exclusive_scan(a, 5, combine, axis=axis), accumulate(shifted, axis, "int32"))


@on_each_device
@given(layouts(), st.booleans(), st.data())
def test_a_sort_is_stable(device, layout, descending, data):
    shape, place = layout
    values, axis = small_integers(shape), data.draw(st.integers(0, len(shape) - 1))
    order = np.argsort(-values if descending else values, axis, stable=True)
    a = place(values, device)
    assert_same(xc.argsort(a, axis=axis, descending=descending), order)
    assert_same(
        xc.sort(a, axis=axis, descending=descending), np.take_along_axis(values, order, axis)
    )


def test_long_rows_and_comparators_sort(device):
    values = np.random.default_rng(4).integers(0, 5000, (2, 150_000)).astype("float32")
    values[values == 7] = np.nan
    a = xc.asarray(values, device=device)
    assert_same(xc.argsort(a), np.argsort(values, stable=True))
    assert_same(xc.sort(a, axis=1), np.sort(values))
    by_digit = xc.function("bool by_digit(int a, int b) { return a % 10 < b % 10; }")
    keys = xc.asarray([[21, 10, 11], [9, 8, 18]], "int32", device)
    assert xc.argsort(keys, by_digit).tolist() == [[1, 0, 2], [1, 2, 0]]


@pytest.mark.parametrize("mean_length", [1, 4, 30_000])
def test_runs_of_equal_keys(device, mean_length):
    count = 100_000
    keys = np.cumsum(np.random.default_rng(5).random(count) < 1 / mean_length) % 3
    values = small_integers(count, "int32")
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    k, v = (xc.asarray(each, device=device) for each in (keys, values))

    firsts, totals = xc.reduce_by_key(k, v)
    assert_same(firsts, keys[starts])
    assert_same(totals, np.add.reduceat(values, starts))
    running = np.cumsum(values, dtype="int32")
    running -= np.repeat((running - values)[starts], np.diff(starts, append=count))
    assert_same(xc.inclusive_scan_by_key(k, v), running)
    assert_same(xc.exclusive_scan_by_key(k, v, 2), running - values + 2)


def test_by_key_keeps_the_order_and_takes_an_equality(device):
    later = xc.function("int later(int a, int b) { return b; }")
    same_ten = xc.function("bool same_ten(int a, int b) { return a / 10 == b / 10; }")
    keys = xc.asarray([11, 12, 25, 13, 14, 19], "int32", device)
    firsts, lasts = xc.reduce_by_key(keys, keys, later, equal=same_ten)
    assert (firsts.tolist(), lasts.tolist()) == ([11, 25, 13], [12, 25, 19])
    assert xc.reduce_by_key(keys // 10, 1)[1].tolist() == [2, 1, 3]
    assert [each.shape for each in xc.reduce_by_key(keys[:0], keys[:0])] == [(0,), (0,)]
    with pytest.raises(ValueError, match="there are 6 keys"):
        xc.reduce_by_key(keys, keys[1:])


def test_initial_values():
    assert xc.exclusive_scan([2, 3, 4], combine="prod").tolist() == [1, 2, 6]
    assert xc.exclusive_scan_by_key([1, 1, 2], [2, 3, 4], combine="prod").tolist() == [1, 2, 1]
    assert xc.reduce([1.0, 2.0], "sum", 10**30) == 1e30


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "f2", "i4", "f4", "u8", "f8"])
@pytest.mark.parametrize("distinct", [1, 4, 256, 257, 600])
def test_sorting_keys_with_few_distinct_values(dtype, distinct):
    random = np.random.default_rng(distinct)
    keys = (random.integers(0, distinct, 140_001) - distinct // 2).astype(dtype)
    if keys.dtype.kind == "f":
        keys[5::1000] = np.nan
    keys[-1] = 99
    order = np.argsort(keys, kind="stable")  # With AVX-512, np.sort misplaces float16 beside NaN.
    assert_same(xc.sort(keys), keys[order])
    assert_same(xc.argsort(keys), order)


@pytest.mark.parametrize("place", [None, 0, 4095, 4096, 70_000, 2_999_999])
def test_the_one_bool_that_decides_may_be_anywhere(place):
    flags = np.zeros(3_000_000, "?")
    if place is not None:
        flags.view("u1")[place] = 2  # Any byte but zero is true.
    expected = (place is not None, place or 0)
    assert (xc.max(flags), xc.argmax(flags)) == expected
    assert (not xc.min(~flags), xc.argmin(~flags)) == expected
