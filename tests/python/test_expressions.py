import ast
import operator
from pathlib import Path

import crosscast as xc
import numpy as np
import pytest

OPERATORS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%"}
OPERATORS |= {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
NARROW = ["float16", "bfloat16", "float8_e4m3fn", "float8_e5m2"]
INTEGERS = [-128, -7, -2, -1, 0, 1, 2, 7, 127]
FLOATS = [-np.inf, -7.5, -2, -0.1, -0.0, 0.0, 0.1, 1, 2, 7.5, 1e30, np.inf, np.nan]


def assert_same(expression, expected):
    actual = xc.evaluate(expression).numpy()
    np.testing.assert_array_equal(actual, expected, strict=True)
    numbers = ~np.isnan(expected)
    np.testing.assert_array_equal(np.signbit(actual[numbers]), np.signbit(expected[numbers]))


@pytest.mark.parametrize("name", OPERATORS)
@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("int8", "int8"),
        ("int8", "uint8"),
        ("int64", "int16"),
        ("float32", "float32"),
        ("float64", "int32"),
    ],
)
def test_operators_mean_what_they_do_in_numpy(name, left, right):
    operation = getattr(operator, name)
    x, y = (
        np.array(FLOATS if "float" in each else INTEGERS).astype(each) for each in (left, right)
    )
    x = x[:, None]
    with np.errstate(all="ignore"):
        assert_same(operation(xc.asarray(x), y), operation(x, y))
        assert_same(eval(f"x {OPERATORS[name]} y", {"x": x, "y": xc.asarray(y)}), operation(x, y))
        for literal in (3, -2.5, np.float32(2)):
            assert_same(operation(xc.asarray(x), literal), operation(x, literal))
            assert_same(operation(literal, xc.asarray(x)), operation(literal, x))


def test_unary_operators_bits_and_powers():
    x = np.array(INTEGERS, np.int16)
    for formula in (
        abs,
        lambda v: -v,
        lambda v: ~v & 12 | v ^ 5,
        lambda v: v << 2 >> 1,
        lambda v: v**5,
        lambda v: v**0,
    ):
        assert_same(formula(xc.asarray(x)), formula(x))
    assert xc.evaluate(2.0 ** xc.asarray([3.0])).tolist() == [8]
    with pytest.raises(TypeError, match="exponent"):
        xc.asarray(x) ** -1


@pytest.mark.parametrize(
    ("left", "right"), [("int64", "int64"), ("int8", "uint8"), ("uint64", "uint64"), ("?", "?")]
)
def test_an_integers_exponent_may_be_an_array(device, left, right):
    x = np.array(INTEGERS).astype(left)[:, None]
    n = np.array([0, 1, 2, 5, 63, 127, 2**63 - 1]).astype(right)
    assert_same(xc.asarray(x, device=device) ** xc.asarray(n, device=device), x**n)
    assert_same(3 ** xc.asarray(n, device=device), 3**n)


def test_a_negative_exponent_in_an_array_is_named(device):
    with pytest.raises(xc.ConversionError) as caught:
        xc.evaluate(2 ** xc.asarray([3, -1], "int8", device))
    assert (caught.value.index, caught.value.value) == ((1,), -1)


@pytest.mark.parametrize("dtype", NARROW)
def test_a_comparison_sees_a_narrow_float_as_it_would_be_stored(device, dtype):
    tenth = xc.full(1, 0.1, dtype, device)
    assert (tenth == 0.1) & (tenth >= 0.1) & (tenth <= 0.1) & xc.isequal(0.1, tenth)
    e = xc.asarray([1, 2, 5], dtype, device) / 3
    assert xc.sum(e == xc.max(e)) == xc.sum(e <= xc.min(e)) == 1
    assert xc.sum(xc.where(e > 1, e, 0.1) == 0.1) == 2


def test_a_literal_must_fit_only_what_a_narrow_float_is_computed_in(device):
    h = xc.asarray([0.5, 300], "float16", device)
    results = h * 1e5, h % 1e5, -h // 1e5, 1e5 % h, -h % 1e5
    expected = [[5e4, 3e7], [0.5, 300], [-1, -1], [0, 100], [99999.5, 99700]]
    assert [xc.evaluate(e, dtype="float32").tolist() for e in results] == expected
    assert {e.dtype for e in results} == {"float16"}
    assert_same(h % 0.1, h.numpy() % 0.1)
    for operation in (operator.mul, operator.mod):
        with pytest.raises(xc.ConversionError, match="float32"):
            operation(h, 1e39)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_signalling_nan_is_as_any_other(device, dtype):
    bits = np.full(3, np.inf, dtype).view(f"u{np.dtype(dtype).itemsize}") | 1
    nan = xc.asarray(bits.view(dtype), device=device)
    results = nan**0, 1**nan, xc.pown(nan, 0), xc.hypot(nan, np.inf)
    assert [xc.evaluate(e)[0] for e in results] == [1, 1, 1, np.inf]


def test_an_expression_is_lazy_and_has_a_truth_only_if_it_is_one_value():
    values = np.zeros(2)
    e = xc.sin(values) * xc.asarray(values) + 1
    values[:] = np.pi / 2
    assert np.asarray(e).tolist() == [1 + np.pi / 2] * 2
    assert "float64" in repr(e)
    assert xc.asarray([2]) == 2
    assert e not in (None, "text")
    with pytest.raises(ValueError, match="truth"):
        bool(e)


def test_evaluation_converts_into_any_array():
    x = xc.asarray([1.0, 200.0])
    out = np.zeros(2, np.int8)
    assert xc.evaluate(x + 1, out=out, mode="saturate").tolist() == out.tolist() == [2, 127]
    assert xc.evaluate(xc.cast(x / 3, "bfloat16"), dtype="float32").tolist() == [0.333984375, 66.5]
    with pytest.raises(xc.ConversionError) as caught:
        xc.evaluate(x + 1, out)
    assert (caught.value.index, caught.value.value) == ((1,), 201)

    fractions, wholes = np.zeros(2), np.zeros(2)
    plan = xc.ExpressionPlan(zip((fractions, wholes), xc.modf(x + 0.25), strict=True))
    plan.run()
    assert (fractions.tolist(), wholes.tolist(), plan.is_staged) == ([0.25] * 2, [1, 200], False)
    assert "modf" in plan.source


def test_every_builtin_is_there_as_its_stub_says():
    stubs = ast.parse((Path(xc.__file__).parent / "_builtins.pyi").read_text()).body
    names = [node.name for node in stubs if isinstance(node, ast.FunctionDef)]
    assert len(names) + len(["min", "max"]) == 142
    assert all(getattr(xc, name).__name__ == name for name in names)
    assert xc.evaluate(xc.max(xc.popcount([7, 1]), 2)).tolist() == [3, 2]
    assert xc.evaluate(xc.length(xc.asarray([[3.0, 4.0]]).as_vectors())).tolist() == [5]


def test_user_functions():
    g = xc.function("float g(float x) { return FACTOR * x; }", preamble="#define FACTOR 2")
    f = xc.function("float f(float x) { return g(x) + 1; }", depends=[g])
    assert xc.evaluate(f([1, 2])).tolist() == [3, 5]

    bins = np.zeros(3, np.int32)
    xc.for_each(xc.function("void count(int k, int* n) { atomic_inc(n + k); }")([2, 0, 2], bins))
    assert bins.tolist() == [1, 0, 2]
    with pytest.raises(xc.CompileError, match="oops"):
        xc.evaluate(xc.function("int bad(int x) { return oops; }")([1]))


def test_algorithms():
    x = xc.asarray([3, 1, 2, 1])
    assert (xc.sum(x * x), xc.min(x), xc.max(x / 2)) == (15, 1, 1.5)
    assert type(xc.sum(x)) is int
    assert xc.inclusive_scan(x).tolist() == [3, 4, 6, 7]
    assert xc.exclusive_scan(x, 10).tolist() == [10, 13, 14, 16]
    assert xc.sort(x).tolist() == [1, 1, 2, 3]
    assert xc.sort_by_key(x, xc.element_index())[1].tolist() == [1, 3, 2, 0]
    assert xc.reduce(x, xc.alias("long larger(long, long)", "max"), initial=9) == 9


def test_a_descending_sort_is_stable_and_takes_no_comparator():
    x = xc.asarray([1, 3, float("nan"), 1])
    assert str(xc.sort(x, descending=True).tolist()) == "[nan, 3.0, 1.0, 1.0]"
    assert xc.sort_by_key(x, xc.element_index(), descending=True)[1].tolist() == [2, 1, 0, 3]
    less = xc.function("bool less(double a, double b) { return a < b; }")
    with pytest.raises(ValueError, match="swap the comparator's arguments"):
        xc.sort(x, less, descending=True)


def test_a_mistyped_backend_of_a_native_function_is_a_warning(recwarn):
    f = xc.function("float f(float x) { return x; }")
    f.with_native("cuda", "g")
    assert not recwarn
    with pytest.warns(UserWarning, match='did you mean "opencl"'):
        f.with_native("opnecl", "g")
