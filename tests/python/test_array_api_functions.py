"""The functions that are not elementwise, against array-api-strict.

Each case draws the arguments of one call, and most of them serve several functions.
"""

import crosscast as xc
import crosscast.array_api as xp
import numpy as np
import pytest
import test_array_api_elementwise as elementwise
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from strict_reference import (
    DTYPES,
    FLOATS,
    INTEGERS,
    NUMBERS,
    assert_same,
    call,
    check,
    strict,
    translated,
)

CASES = {}


def case(names):
    return lambda function: CASES.update(dict.fromkeys(names.split(), function))


def shapes(min_dims=0, max_dims=3, min_side=0):
    return hnp.array_shapes(min_dims=min_dims, max_dims=max_dims, min_side=min_side, max_side=4)


@st.composite
def arrays(draw, dtypes=DTYPES, shape=None, **bounds):
    """Floats are small and whole, or not finite, so that no order of summing changes a sum."""
    dtype = np.dtype(draw(st.sampled_from(dtypes)))
    floats = st.sampled_from([-2.0, -1.0, -0.0, 0.0, 1.0, 2.0] * 4 + [np.nan, np.inf, -np.inf])
    shape = draw(shapes(**bounds)) if shape is None else shape
    x = draw(hnp.arrays(dtype, shape, elements=floats if dtype.kind == "f" else None))
    return np.asarray(x, order=draw(st.sampled_from("CF")))


def dtypes(names=DTYPES):
    return st.sampled_from(names).map(np.dtype)


def one_axis(ndim):
    return st.integers(-ndim, ndim - 1) if ndim else st.nothing()


def some_axes(ndim):
    return st.none() | one_axis(ndim) | hnp.valid_tuple_axes(ndim)


def maybe(**options):
    return st.fixed_dictionaries({}, optional=options)


def indices(shape, extent):
    return hnp.arrays("int64", shape, elements=st.integers(-extent, extent - 1))


@case("zeros ones")
def _(draw, name):
    check(name, draw(shapes() | st.integers(0, 3)), **draw(maybe(dtype=dtypes())))


@case("zeros_like ones_like")
def _(draw, name):
    check(name, draw(arrays()), **draw(maybe(dtype=dtypes())))


@case("empty empty_like")
def _(draw, name):
    model = draw(shapes() if name == "empty" else arrays())
    check(
        lambda n, x, **options: n.zeros_like(getattr(n, name)(x, **options)),
        model,
        **draw(maybe(dtype=dtypes())),
    )


@case("full")
def _(draw, name):
    value = draw(st.booleans() | st.integers(0, 100) | st.floats())
    fitting = {bool: ["bool"], int: NUMBERS, float: FLOATS}[type(value)]
    check(name, draw(shapes()), value, **draw(maybe(dtype=dtypes(fitting))))


@case("full_like")
def _(draw, name):
    check(
        name, draw(arrays(NUMBERS)), draw(st.integers(0, 99)), **draw(maybe(dtype=dtypes(NUMBERS)))
    )


@case("asarray")
def _(draw, name):
    x = draw(arrays(["bool", "int64", "float64"]))
    check(name, x.tolist(), **draw(maybe(dtype=st.just(x.dtype), copy=st.just(True))))


@case("from_dlpack")
def _(draw, name):
    x = draw(arrays())
    check(lambda n: n.from_dlpack(x))


@case("arange")
def _(draw, name):
    bounds = st.integers(-9, 9) | st.integers(-20, 20).map(lambda n: n / 4)
    start, stop, step = draw(bounds), draw(st.none() | bounds), draw(bounds.filter(bool))
    check(name, start, stop, step, zero_signs=False, **draw(maybe(dtype=dtypes(FLOATS))))


@case("linspace")
def _(draw, name):
    options = draw(maybe(dtype=dtypes(FLOATS), endpoint=st.booleans()))
    ends = st.integers(1, 9) | st.floats(1, 9)
    check(name, draw(ends), draw(ends), draw(st.integers(0, 9)), ulps=8, **options)


@case("eye")
def _(draw, name):
    options = draw(maybe(k=st.integers(-5, 5), dtype=dtypes()))
    check(name, draw(st.integers(0, 4)), draw(st.none() | st.integers(0, 4)), **options)


@case("tril triu")
def _(draw, name):
    check(name, draw(arrays(min_dims=2)), **draw(maybe(k=st.integers(-5, 5))))


@case("meshgrid")
def _(draw, name):
    vectors = st.lists(arrays([draw(st.sampled_from(NUMBERS))], min_dims=1, max_dims=1), max_size=3)
    check(name, *draw(vectors), **draw(maybe(indexing=st.sampled_from(["xy", "ij"]))))


@case("astype")
def _(draw, name):
    x, dtype = draw(hnp.arrays(dtypes(), shapes())), draw(dtypes())
    if x.dtype.kind == "f" and dtype.kind in "iu":  # Out of range, the result is not specified.
        x = np.asarray(np.clip(np.nan_to_num(x), 0, 127))
    check(name, x, dtype, copy=draw(st.booleans()))


@case("broadcast_arrays")
def _(draw, name):
    given = draw(hnp.mutually_broadcastable_shapes(num_shapes=3, min_side=0)).input_shapes
    check(name, *(draw(arrays(shape=shape)) for shape in given[: draw(st.integers(0, 3))]))


@case("broadcast_to")
def _(draw, name):
    given = draw(hnp.mutually_broadcastable_shapes(num_shapes=2, min_side=0))
    check(name, draw(arrays(shape=given.input_shapes[0])), given.result_shape)


@case("concat stack")
def _(draw, name):
    shape = draw(shapes(min_dims=name == "concat"))
    kind = draw(st.sampled_from([["bool"], FLOATS, INTEGERS[:-1]]))
    parts = draw(st.lists(arrays(kind, shape), min_size=1, max_size=3))
    axes = st.none() | one_axis(len(shape)) if name == "concat" else one_axis(len(shape) + 1)
    check(name, parts, **draw(maybe(axis=axes)))


@case("unstack")
def _(draw, name):
    x = draw(arrays(min_dims=1))
    check(name, x, **draw(maybe(axis=one_axis(x.ndim))))


@case("expand_dims")
def _(draw, name):
    x = draw(arrays())
    check(name, x, axis=draw(one_axis(x.ndim + 1)))


@case("squeeze")
def _(draw, name):
    x = draw(arrays())[None, ..., None]
    check(name, x, axis=draw(st.sampled_from([0, -1, (), (-1, 0)])))


@case("flip")
def _(draw, name):
    x = draw(arrays(min_dims=1))
    check(name, x, axis=draw(some_axes(x.ndim)))


@case("moveaxis")
def _(draw, name):
    x = draw(arrays(max_dims=4))
    source = draw(hnp.valid_tuple_axes(x.ndim))
    check(name, x, source, tuple(draw(st.permutations(range(x.ndim)))[: len(source)]))


@case("permute_dims")
def _(draw, name):
    x = draw(arrays())
    check(name, x, tuple(draw(st.permutations(range(x.ndim)))))


@case("reshape")
def _(draw, name):
    x = draw(arrays())
    shape = draw(st.sampled_from([(-1,), (1, x.size), x.shape[::-1]]))
    check(name, x, shape, **draw(maybe(copy=st.just(True))))


@case("repeat")
def _(draw, name):
    x = draw(arrays())
    axis = draw(st.none() | one_axis(x.ndim))
    extent = draw(st.sampled_from([1, x.size if axis is None else x.shape[axis]]))
    counts = st.integers(0, 3)
    check(name, x, draw(counts | hnp.arrays(dtypes(INTEGERS), extent, elements=counts)), axis=axis)


@case("roll")
def _(draw, name):
    x = draw(arrays(min_dims=1))
    axis, shifts = draw(some_axes(x.ndim)), st.integers(-9, 9)
    if isinstance(axis, tuple) and axis:
        shifts |= st.tuples(*[shifts] * len(axis))
    check(name, x, draw(shifts), axis=axis)


@case("tile")
def _(draw, name):
    check(name, draw(arrays()), draw(shapes()))


@case("take")
def _(draw, name):
    x = draw(arrays(min_dims=1, min_side=1))
    axis = draw(one_axis(x.ndim))
    chosen = draw(indices(st.integers(0, 5), x.shape[axis]))
    check(name, x, chosen, axis=None if x.ndim == 1 else axis)


@case("take_along_axis")
def _(draw, name):
    x = draw(arrays(min_dims=1, min_side=1))
    axis = draw(one_axis(x.ndim))
    shape = [draw(st.sampled_from([1, extent if extent > 1 else 3])) for extent in x.shape]
    shape[axis] = draw(st.integers(0, 5))
    check(name, x, draw(indices(tuple(shape), x.shape[axis])), axis=axis)


@case("argmax argmin")
def _(draw, name):
    x = draw(arrays(NUMBERS, min_side=1))
    check(name, x, **draw(maybe(axis=one_axis(x.ndim), keepdims=st.booleans())))


@case("all any count_nonzero max min mean sum prod")
def _(draw, name):
    allowed = {"mean": FLOATS, "all": DTYPES, "any": DTYPES, "count_nonzero": DTYPES}
    x = draw(arrays(allowed.get(name, NUMBERS), min_side=int(name in ("max", "min"))))
    options = draw(maybe(axis=some_axes(x.ndim), keepdims=st.booleans()))
    if name in ("sum", "prod"):
        options |= draw(maybe(dtype=dtypes(FLOATS if x.dtype.kind == "f" else INTEGERS)))
    check(name, x, ulps=2, zero_signs=False, **options)


@case("var std")
def _(draw, name):
    x = draw(arrays(FLOATS))
    options = draw(
        maybe(axis=some_axes(x.ndim), keepdims=st.booleans(), correction=st.sampled_from([0.5, 1]))
    )
    check(name, x, ulps=32, **options)


@case("cumulative_sum cumulative_prod")
def _(draw, name):
    x = draw(arrays(NUMBERS, min_dims=1))
    same_kind = dtypes(FLOATS if x.dtype.kind == "f" else INTEGERS)
    options = draw(maybe(dtype=same_kind, include_initial=st.booleans()))
    axis = None if x.ndim == 1 else draw(one_axis(x.ndim))
    check(name, x, axis=axis, zero_signs=False, **options)


@case("diff")
def _(draw, name):
    x = draw(arrays(NUMBERS, min_dims=1))
    more = arrays([x.dtype.name], x.shape)
    check(
        name,
        x,
        **draw(maybe(axis=one_axis(x.ndim), n=st.integers(1, 3), prepend=more, append=more)),
    )


@case("nonzero")
def _(draw, name):
    check(name, draw(arrays(min_dims=1)))


@case("searchsorted")
def _(draw, name):
    x = draw(arrays(NUMBERS, draw(st.integers(0, 9))))
    values = np.concatenate([x, draw(arrays([x.dtype.name], 3))])[None]
    side = draw(st.sampled_from(["left", "right"]))
    check(name, np.sort(x), values, side=side)
    check(name, x, values, side=side, sorter=np.argsort(x))


@case("where")
def _(draw, name):
    given = draw(hnp.mutually_broadcastable_shapes(num_shapes=3, min_side=0)).input_shapes
    kind = draw(st.sampled_from([["bool"], FLOATS, INTEGERS[:-1]]))
    mask, a, b = (draw(arrays(*each)) for each in zip([["bool"], kind, kind], given, strict=True))
    for operands in [(a, b), (a, a.dtype.type(1).item()), (b.dtype.type(0).item(), b)]:
        check(name, mask, *operands)


@case("sort argsort")
def _(draw, name):
    x = draw(arrays(NUMBERS, min_dims=1))
    options = draw(maybe(axis=one_axis(x.ndim), descending=st.booleans(), stable=st.just(True)))
    check(name, x, zero_signs=False, **options)


@case("unique_all unique_counts unique_inverse")
def _(draw, name):
    x = draw(arrays())
    if name == "unique_inverse" and x.dtype.kind == "f":  # Which NaN is which is not specified.
        x = np.asarray(np.nan_to_num(x))
    check(name, x, zero_signs=False)


@case("unique_values")
def _(draw, name):
    x = draw(arrays())  # NumPy's are in no particular order.
    expected = np.sort(np.from_dlpack(call(strict, name, [x], {})))
    assert_same(xp.unique_values(xp.asarray(x)), expected, zero_signs=False)


@case("matmul")
def _(draw, name):
    given = draw(
        hnp.mutually_broadcastable_shapes(
            signature=np.matmul.signature, min_side=0, max_side=3, max_dims=2
        )
    )
    kind = draw(st.sampled_from([FLOATS, INTEGERS[:-1]]))
    a, b = (draw(arrays(kind, shape)) for shape in given.input_shapes)
    check(name, a, b, zero_signs=False)
    check(lambda _, a, b: a @ b, a, b, zero_signs=False)


@case("matrix_transpose")
def _(draw, name):
    x = draw(arrays(min_dims=2))
    check(name, x)
    check(lambda _, x: x.mT, x)


@case("vecdot")
def _(draw, name):
    a = draw(arrays(NUMBERS, min_dims=1))
    b = draw(arrays([a.dtype.name], a.shape[draw(st.integers(0, a.ndim - 1)) :]))
    check(name, a, b, axis=draw(st.integers(-b.ndim, -1)), zero_signs=False)


@case("tensordot")
def _(draw, name):
    left, shared, right = (draw(shapes(max_dims=2)) for _ in range(3))
    kind = [draw(st.sampled_from(INTEGERS))]
    a, b = draw(arrays(kind, left + shared)), draw(arrays(kind, shared + right))
    check(name, a, b, axes=len(shared))
    check(name, a.T, b, axes=(tuple(range(len(shared)))[::-1], tuple(range(len(shared)))))


@pytest.mark.parametrize("name", CASES)
@settings(max_examples=40)
@given(data=st.data())
def test_a_function(name, data):
    CASES[name](data.draw, name)


def test_every_function_has_a_test():
    of_dtypes = {"can_cast", "finfo", "iinfo", "isdtype", "result_type", "__array_namespace_info__"}
    tested = {*CASES, *elementwise.UNARY, *elementwise.BINARY, "clip", "imag", *of_dtypes}
    assert {name for name in xp.__all__ if callable(getattr(xp, name))} == tested


@given(data=st.data())
def test_indexing_and_assignment(data):
    x = data.draw(arrays(min_side=1))
    points = hnp.integer_array_indices(x.shape) if x.ndim else st.nothing()
    masks = st.integers(0, x.ndim).flatmap(lambda count: arrays(["bool"], x.shape[:count]))
    key = data.draw(hnp.basic_indices(x.shape, allow_newaxis=True) | points | masks)
    # NumPy is the reference, since array-api-strict refuses much that the standard leaves open.
    ours, our_key = xp.asarray(x, copy=True), translated(key, xp)
    assert_same(ours[our_key], np.asarray(x[key]))
    values = data.draw(arrays([x.dtype.name], np.shape(x[key])))
    x[key], ours[our_key] = values, xp.asarray(values)
    assert_same(ours, x)


SAMPLES = {
    "creation": lambda n, x: (n.tril(x), n.eye(3, k=1, device=x.device), n.ones_like(x)),
    "manipulation": lambda n, x: (n.roll(x, 1), n.tile(x, (2,)), n.reshape(n.flip(x).T, (-1,))),
    "repeat": lambda n, x: n.repeat(x, n.arange(x.shape[0], device=x.device), axis=0),
    "reductions": lambda n, x: (n.sum(x, axis=0), n.any(x, axis=1), n.std(x), n.argmax(x)),
    "scans": lambda n, x: (n.cumulative_sum(x, axis=1, include_initial=True), n.diff(x)),
    "sorting": lambda n, x: n.take_along_axis(x, n.argsort(x, descending=True)),
    "sets": lambda n, x: n.unique_all(x),
    "searching": lambda n, x: (n.nonzero(x), n.searchsorted(n.sort(x[0, :]), x), x[x > 0]),
    "products": lambda n, x: x @ x.mT,
}


@pytest.mark.parametrize("name", SAMPLES)
def test_the_values_stay_on_a_device_that_has_kernels(name, device):
    x = np.random.default_rng(0).integers(-9, 9, (30, 40)).astype("float32")
    before = xc.counters().bytes_downloaded
    ours = call(xp, SAMPLES[name], [x], {}, device)
    # A few counts come back, to give a result its shape.
    assert device == "toy:0" or xc.counters().bytes_downloaded - before < 100
    assert_same(ours, call(strict, SAMPLES[name], [x], {}), device, ulps=16, zero_signs=False)
