"""Indices, masks, joining and counting, beside NumPy."""

import crosscast as xc
import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from layouts import assert_same, layouts, on_each_device, small_integers


@st.composite
def keys_into(draw, shape):
    """Some of everything that NumPy takes. The arrays in it broadcast together."""
    index_shape = draw(st.sampled_from([(4,), (2, 3), (0,)]))
    if draw(st.booleans()):
        first = draw(st.integers(0, len(shape) - 1))
        mask = small_integers(shape[first : draw(st.integers(first + 1, len(shape)))]) > 4
        return (*[slice(None, None, -1)] * first, mask)
    parts = []
    for extent in shape:
        positions = st.integers(-extent, extent - 1)
        indices = arrays(draw(st.sampled_from(["int8", "int64"])), index_shape, elements=positions)
        parts.append(draw(st.one_of(indices, indices, positions, st.slices(extent))))
    parts.insert(draw(st.integers(0, len(parts))), draw(st.sampled_from([None, ...])))
    return tuple(parts)


@on_each_device
@given(layouts(), st.data())
def test_a_key_reads_and_writes_as_in_numpy(device, layout, data):
    shape, place = layout
    values = np.arange(np.prod(shape), dtype="float32").reshape(shape)
    key, a = data.draw(keys_into(shape)), place(values, device)
    assert_same(a[key], values[key])
    assert_same((a + 1)[key], values[key] + 1)

    new = -np.arange(values[key].size, dtype="float32").reshape(values[key].shape)
    a[key] = values[key] = data.draw(st.sampled_from([new, 7]))
    assert_same(a, values)


def test_take_along_an_axis_and_from_all(device):
    values = small_integers((50, 40, 3), "int16")
    a, indices = xc.asarray(values, device=device), np.int32([[0, -1], [2, 2]])
    for axis in 0, 1, -1, None:
        assert_same(xc.take(a, indices, axis), np.take(values, indices, axis))
    assert_same(xc.take(a, xc.asarray(indices, device=device) * 9, axis=1), values[:, indices * 9])
    assert_same(a[[]], values[[]])
    assert_same(a[True], values[True])
    assert_same(a.as_vectors()[[3, 1]].as_lanes(), values[[3, 1]])


def test_elements_keep_their_bits(device):
    bits = np.arange(2**16, dtype="uint16")
    a = xc.asarray(bits.view(ml_dtypes.bfloat16), device=device).to()
    assert_same(a[bits[::-1]].view("uint16"), bits[::-1])
    assert_same(a[bits % 3 == 0].view("uint16"), bits[::3])
    a[bits == 5] = 0
    assert_same(a.view("uint16"), np.where(bits == 5, np.uint16(0), bits))


@pytest.mark.parametrize("bad", [np.int8(5), np.int8(-6), np.uint64(2**64 - 1), np.int64(-(2**63))])
def test_an_index_out_of_range_is_named_and_nothing_is_written(device, bad):
    indices = np.zeros((2, 3000), bad.dtype)
    indices[1, 7] = indices[1, 2900] = bad
    a = xc.zeros((4, 5, 2), device=device)
    message = rf"index {bad} is out of bounds for axis 1 of shape \[4, 5, 2\].*element \[1, 7\]"
    with pytest.raises(xc.OutOfBoundsError, match=message):
        xc.take(a, indices, axis=1)
    with pytest.raises(xc.OutOfBoundsError, match=message):
        a[:, indices] = 1
    with pytest.raises(xc.ConversionError):
        a[[0, 1]] = np.array([1, 1e300])
    assert not a.numpy().any()


def test_bad_indices_and_masks_are_refused():
    a = xc.zeros((2, 3))
    with pytest.raises(IndexError, match="index 0 is out of bounds"):
        xc.take(a[:0], [0], axis=0)
    for key in [True] * 3, (..., [True] * 2), np.ones((2, 3, 1), bool):
        with pytest.raises(IndexError):
            a[key]
    with pytest.raises(TypeError, match="not of float64"):
        a[[0.5]]
    with pytest.raises(ValueError, match="must be integers"):
        xc.take(a, [True])
    with pytest.raises(ValueError, match="cannot scatter"):
        a[a == 0] = [1, 2]
    with pytest.raises(ValueError, match="read-only"):
        a.broadcast_to((2, 3))[[0]] = 1


@pytest.mark.parametrize("dtype", ["int32", "float64", "float16"])
@pytest.mark.parametrize(
    ("combine", "ufunc"), [(None, None), ("sum", np.add), ("max", np.maximum), ("min", np.minimum)]
)
def test_repeated_indices_are_combined_or_the_last_stays(device, dtype, combine, ufunc):
    indices = np.random.default_rng(0).integers(0, 2000, 200_000)
    values, expected = small_integers(indices.size, dtype), np.full(2100, 3, dtype)
    a = xc.asarray(expected, device=device).to()
    xc.scatter(a, indices, values, combine)
    ufunc.at(expected, indices, values) if ufunc else expected.put(indices, values)
    assert_same(a, expected)


def test_a_scatter_reads_first_and_takes_a_function(device):
    a = xc.arange(6, dtype="int32", device=device).to()
    a[a[::-1]] = a
    assert a.tolist() == [5, 4, 3, 2, 1, 0]
    either = xc.function("int either(int a, int b) { return a | b; }")
    xc.scatter(a, [5, 5, 0], [8, 16, 2], either)
    assert a.tolist() == [7, 4, 3, 2, 1, 24]


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 1])
def test_a_large_mask(device, share):
    values = np.random.default_rng(0).random((700, 500), "float32")
    a = xc.asarray(values, device=device)
    assert_same(a.T[share > a.T], values.T[share > values.T])


def test_arrays_and_expressions_are_joined(device):
    x, y = small_integers((2, 3), "int8"), small_integers((2, 3), "float32") / 2
    a, b = (xc.asarray(each, device=device) for each in (x, y))
    for axis in 0, -1, None:
        assert_same(xc.concatenate([a, b * 2, a], axis), np.concatenate([x, y * 2, x], axis))
    for axis in 0, 1, -1:
        assert_same(xc.stack([a, a], axis), np.stack([x, x], axis))
    with pytest.raises(ValueError, match=r"array 1 has shape \[3, 2\]"):
        xc.concatenate([a, a.T])
    with pytest.raises(ValueError, match="there is no array"):
        xc.stack([])


@pytest.mark.parametrize("dtype", ["float32", "float64", "int16"])
@pytest.mark.parametrize(
    "options", [{}, {"bins": 77, "range": (-50, 130.5)}, {"bins": [-90, 0, 0, 1, 50]}]
)
def test_a_histogram_is_numpys(device, dtype, options):
    values = np.random.default_rng(0).normal(0, 60, (300, 500)).astype(dtype)
    edges = np.histogram_bin_edges(values, **options).astype(dtype)
    values[0, : edges.size] = edges
    if options and dtype != "int16":
        values[1, :3] = np.nan, np.inf, -np.inf
    a = xc.asarray(values, device=device)
    for ours, theirs in zip(
        xc.histogram(a, **options), np.histogram(values, **options), strict=True
    ):
        assert_same(ours, theirs)
    weights = small_integers(values.shape, "float64")
    ours = xc.histogram(a, **options, weights=xc.asarray(weights, device=device))
    assert_same(ours[0], np.histogram(values, **options, weights=weights)[0])


def test_a_histogram_of_little_or_of_nonsense():
    assert xc.histogram([2.0, 2.0], 2)[1].tolist() == [1.5, 2, 2.5]
    assert xc.histogram(xc.zeros(0), 2)[0].tolist() == [0, 0]
    for values, bins, reason in [
        ([1, np.nan], 2, "give a finite range"),
        ([1.0], 0, "not 0"),
        ([1.0], [2, 1], "do not decrease"),
        (np.float32([1e8, 1e8 + 8]), 100, "give fewer bins"),
    ]:
        with pytest.raises(ValueError, match=reason):
            xc.histogram(values, bins)


def test_integers_are_counted(device):
    values = np.random.default_rng(0).integers(0, 6000, 300_000)
    a = xc.asarray(values, device=device)
    assert_same(xc.bincount(a), np.bincount(values))
    assert_same(xc.bincount(a % 7, a, 9), np.bincount(values % 7, values, 9))
    assert xc.bincount(a[:0], minlength=2).tolist() == [0, 0]
    with pytest.raises(xc.ConversionError, match="-1"):
        xc.bincount(a - 1)


def test_only_what_is_taken_from_an_expression_is_computed(device):
    column = xc.asarray(np.float32([[1], [2], [3]]), device=device)
    huge = xc.arange(2**40) * 2 + xc.cast(column, "int64", "unchecked")
    assert huge[[2, 0], [5, -1]].tolist() == [13, 2**41 - 1]
    assert xc.take(huge, [7], axis=1).tolist() == [[15], [16], [17]]
    with pytest.raises(IndexError, match="index 3"):
        huge[[3], [0]]


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_taking_from_a_formula_of_narrow_and_broadcast_operands(device, axis):
    x = np.arange(12 * 20 * 16, dtype="float16").reshape(12, 20, 16)[::-1]
    is_kept = np.arange(16) % 3 > 0
    ours = xc.where(xc.asarray(is_kept, device=device), xc.asarray(x, device=device), -1)
    expected = np.where(is_kept, x, np.float16(-1)).take([[3], [-2]], axis)
    assert_same(xc.take(ours, [[3], [-2]], axis), expected)


def test_inputs_that_numpy_takes_too(device):
    a = xc.asarray([[5, 3], [4, 1]], device=device)
    assert a[[[]]].shape == (1, 0, 2)
    assert xc.concatenate([xc.arange(2), a], axis=None).tolist() == [0, 1, 5, 3, 4, 1]
    assert xc.argsort(a, axis=None).tolist() == [3, 1, 2, 0]
    assert xc.stack([xc.sum(a), 2.5]).tolist() == [13, 2.5]
    assert xc.bincount([]).tolist() == []
    assert xc.histogram([1, 2, 4], np.array(2))[0].tolist() == [2, 1]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda a: a[2**70], IndexError, str(2**70)),
        (lambda a: xc.histogram(a, "auto"), ValueError, "not a rule"),
        (lambda a: xc.histogram(a, 2, (0, 1, 9)), ValueError, "two numbers"),
        (lambda a: xc.argsort(a, 0), TypeError, "an axis is given by keyword"),
        (lambda a: xc.reduce(a, np.add, 1, axis=0), TypeError, "crosscast.function"),
        (lambda a: xc.scatter(a, [0], 1, max), TypeError, "crosscast.function"),
        (lambda a: xc.exclusive_scan(a, combine="min"), ValueError, "needs an initial value"),
    ],
)
def test_a_wrong_argument_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call(xc.asarray([1, 2]))


@pytest.mark.parametrize("rows", [3, 64, 1000])
def test_a_mask_that_broadcasts_long_rows_selects_from_a_transposed_array(rows):
    random = np.random.default_rng(rows)
    a, limits, b = (random.random(shape, "f4") for shape in ((rows, 512), 512, (512, rows)))
    mask = xc.asarray(a) > xc.asarray(limits)
    assert xc.asarray(b).T[mask].tolist() == b.T[a > limits].tolist()
