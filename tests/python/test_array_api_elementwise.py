"""Each elementwise function and operator, against array-api-strict."""

import itertools
import operator

import crosscast.array_api as xp
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from strict_reference import DTYPES, FLOATS, INTEGERS, NUMBERS, assert_same, call, check, strict

APPROXIMATE = """acos acosh asin asinh atan atanh cos cosh exp expm1 log log10 log1p log2 sin sinh
    tan tanh atan2 hypot pow logaddexp"""
BITS = ["bool", *INTEGERS]


def table(*rows):
    return {name: dtypes for names, dtypes in rows for name in names.split()}


UNARY = table(
    ("acos acosh asin asinh atan atanh cos cosh exp expm1 log log10 log1p log2", FLOATS),
    ("reciprocal signbit sin sinh sqrt tan tanh", FLOATS),
    ("abs ceil conj floor isfinite isinf isnan negative positive real round", NUMBERS),
    ("sign square trunc", NUMBERS),
    ("bitwise_invert", BITS),
    ("logical_not", ["bool"]),
)
BINARY = table(
    ("atan2 copysign divide hypot logaddexp nextafter", FLOATS),
    ("add floor_divide maximum minimum multiply pow remainder subtract", NUMBERS),
    ("greater greater_equal less less_equal", NUMBERS),
    ("equal not_equal", DTYPES),
    ("bitwise_and bitwise_or bitwise_xor", BITS),
    ("bitwise_left_shift bitwise_right_shift", INTEGERS),
    ("logical_and logical_or logical_xor", ["bool"]),
)
OPERATORS = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "pow": "pow",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
    "lshift": "bitwise_left_shift",
    "rshift": "bitwise_right_shift",
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
    "eq": "equal",
    "ne": "not_equal",
}


def special_values(dtype):
    if dtype == "bool":
        return np.array([False, True])
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        near = [-7, -1, 0, 1, 2, 7, limits.bits - 1, limits.bits, limits.bits + 1]
        return np.array([limits.min, limits.max, *(n for n in near if n >= limits.min)], dtype)
    limits = np.finfo(dtype)
    sizes = [0, limits.smallest_subnormal, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 1e3, limits.max, np.inf]
    return np.array([np.nan, *sizes, *(-float(size) for size in sizes)], dtype)


def ulps_of(name):
    return 20 if name in APPROXIMATE.split() else 0


def check_binary(name, a, b, on="cpu"):
    """Keeps to what the standard specifies, and to its special cases where NumPy leaves them."""
    if "shift" in name or (name == "pow" and np.result_type(a, b).kind != "f"):
        b = np.asarray(np.maximum(b, 0)) if isinstance(b, np.ndarray) else abs(b) % 100
    ours = call(xp, name, (a, b), {}, on)
    dtype = np.result_type(a, b)
    if dtype.kind == "f" and name in ("pow", "floor_divide", "logaddexp"):
        # With one exponent of 0.5 for all, NumPy takes square roots, whose special cases differ.
        x, y = (each.astype(dtype) for each in np.broadcast_arrays(a, b))
        expected = np.from_dlpack(
            call(strict, name, (x[..., None].repeat(2, -1), y[..., None].repeat(2, -1)), {})
        )[..., 0]
        with np.errstate(all="ignore"):
            if name == "floor_divide":
                expected = np.where(np.isinf(x) | np.isinf(y), x / y, expected)
            if name == "logaddexp":  # Near zero, the result is a difference of larger terms.
                is_close = abs(ours.numpy() - expected) <= 4 * np.finfo(dtype).eps
                expected = np.where(is_close & (np.maximum(x, y) < 0), ours.numpy(), expected)
    else:
        expected = call(strict, name, (a, b), {})
    assert_same(ours, expected, on, ulps_of(name), zero_signs=name not in ("maximum", "minimum"))


def promotes(first, second):
    try:
        return bool(strict.result_type(getattr(strict, first), getattr(strict, second)))
    except TypeError:
        return False


@pytest.mark.parametrize("name", UNARY)
def test_special_values_of_a_unary_function(name):
    for dtype in UNARY[name]:
        check(name, special_values(dtype), ulps=ulps_of(name))


@pytest.mark.parametrize("name", BINARY)
def test_special_values_of_a_binary_function_for_each_pair_of_dtypes(name):
    for first, second in itertools.product(BINARY[name], repeat=2):
        if promotes(first, second):
            check_binary(name, special_values(first)[:, None], special_values(second))


@pytest.mark.parametrize("name", UNARY)
@settings(max_examples=15)
@given(data=st.data())
def test_a_unary_function(name, data):
    shapes = hnp.array_shapes(min_dims=0, min_side=0)
    x = data.draw(hnp.arrays(st.sampled_from(UNARY[name]), shapes))
    check(name, x.T, ulps=ulps_of(name))


@pytest.mark.parametrize("name", BINARY)
@settings(max_examples=25)
@given(data=st.data())
def test_a_binary_function_of_arrays_or_a_number(name, data):
    dtype = data.draw(st.sampled_from(BINARY[name]))
    shapes = data.draw(hnp.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_side=4))
    a, b = (data.draw(hnp.arrays(dtype, shape)) for shape in shapes.input_shapes)
    number = data.draw(hnp.from_dtype(np.dtype(dtype))).item()
    for operands in [(a, b), (a, number), (number, b)]:
        check_binary(name, *operands)


@pytest.mark.parametrize(("short", "name"), OPERATORS.items())
def test_an_operator_is_its_function_plain_reflected_and_in_place(short, name):
    plain, function = getattr(operator, f"__{short}__"), getattr(xp, name)
    for dtype in {"int16", "float32"} & set(BINARY[name]):
        values = special_values(dtype)
        values = np.maximum(values, 0) if (name, dtype) == ("pow", "int16") else values
        a, b = (xp.asarray(each, copy=True) for each in np.meshgrid(values, values))
        for operands in [(a, b), (a, 3), (3, b)]:
            assert_same(plain(*operands), function(*operands).numpy())
        if in_place := getattr(operator, f"__i{short}__", None):
            expected, view = function(a, b).numpy(), a[...]
            assert in_place(a, b) is a
            assert_same(view, expected)


@pytest.mark.parametrize("function", [operator.neg, operator.pos, operator.abs, operator.invert])
def test_a_unary_operator(function):
    check(lambda _, x: function(x), special_values("int8"))


@pytest.mark.parametrize("dtype", NUMBERS)
def test_clip(dtype):
    x = special_values(dtype)
    for low, high in [
        (None, None),
        (1, None),
        (None, 2),
        (1, 2),
        (x[:, None], None),
        (None, x[:, None]),
    ]:
        check("clip", x, min=low, max=high, zero_signs=False)


def test_clip_keeps_the_dtype_whatever_the_bounds():
    small = xp.asarray([-100, 100], dtype=xp.int8)
    assert_same(xp.clip(small, -1000, xp.asarray([1000, 5])), np.array([-100, 5], "int8"))
    single = xp.asarray([1.0, 3.0], dtype=xp.float32)
    assert_same(xp.clip(single, xp.asarray(2.0), 1e300), np.array([2, 3], "float32"))


@pytest.mark.parametrize("dtype", FLOATS)
def test_the_imaginary_part_is_zero(dtype):
    assert_same(xp.imag(xp.asarray([1.5, np.nan], dtype=dtype)), np.zeros(2, dtype))


def test_a_number_that_overflows_a_float_is_infinite():
    x = np.array([1, np.inf], "float32")
    check("multiply", x, 1e300)
    check("equal", 1e300, x)
    check("where", np.array([True, False]), x, -1e300)


@pytest.mark.parametrize("device", ["opencl:0", "toy:0"], indirect=True)
def test_special_values_on_other_devices(device):
    x, n = special_values("float32"), special_values("int8")
    for name in ["round", "sign"]:
        check(name, x, on=device)
    for name in ["maximum", "remainder", "floor_divide", "logaddexp"]:
        check_binary(name, x[:, None], x, on=device)
    for name in ["bitwise_left_shift", "bitwise_right_shift", "floor_divide"]:
        check_binary(name, n[:, None], n, on=device)


def test_a_narrow_integer_is_shifted_within_its_own_width():
    one = xp.asarray([1, 1], dtype="uint4")
    assert (one << xp.asarray([3, 5], dtype="uint4")).tolist() == [8, 0]
    with pytest.raises(ValueError, match="shift_left does not take float"):
        xp.bitwise_left_shift(xp.asarray([1.0]), 1)
