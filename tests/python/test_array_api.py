"""The namespace's names, dtypes and array object."""

import copy
import inspect
import itertools
import operator
import os
import pickle
import re

import crosscast as xc
import crosscast.array_api as xp
import numpy as np
import pytest
from strict_reference import DTYPES, FLOATS, INTEGERS, assert_same, strict

#: What array-api-strict has beyond the real part of the standard's main namespace in 2024.12.
NOT_OURS = """ArrayAPIStrictFlags Device __version__ get_array_api_strict_flags
    reset_array_api_strict_flags set_array_api_strict_flags broadcast_shapes isin
    complex64 complex128 fft linalg"""
KINDS = ["bool", "signed integer", "unsigned integer", "integral", "real floating", "numeric"]


def test_it_has_the_standards_names_and_no_others():
    assert set(xp.__all__) == set(strict.__all__) - set(NOT_OURS.split())
    assert {name for name in vars(xp) if not name.startswith("_")} <= set(xp.__all__)
    for name in ["e", "pi", "inf", "nan", "newaxis", "__array_api_version__"]:
        assert repr(getattr(xp, name)) == repr(getattr(strict, name))


def test_the_signatures_are_the_standards():
    def parameters(function):
        for each in inspect.signature(function).parameters.values():
            is_unset = "Undef" in repr(each.default)  # It stands for None there.
            yield each.name, each.kind, None if is_unset else each.default

    for name in xp.__all__:
        if callable(function := getattr(xp, name)):
            expected = list(parameters(getattr(strict, name)))
            if name == "expand_dims":  # In 2024.12, it still has a default.
                expected[1] = (*expected[1][:2], 0)
            assert (name, list(parameters(function))) == (name, expected)
            assert function.__doc__


def test_the_array_has_the_standards_attributes():
    theirs = {name for name in vars(type(strict.asarray(0))) if not re.match("_[a-z]", name)}
    assert theirs - set(dir(xp.asarray(0))) <= {"__annotations__", "__buffer__", "__weakref__"}


def test_the_namespace_is_imported_only_when_it_is_asked_for(python):
    python("""
import sys, crosscast as xc
a = xc.asarray([1.0])
assert "crosscast.array_api" not in sys.modules
namespace = a.__array_namespace__()
assert namespace is (a + 1).__array_namespace__() is sys.modules["crosscast.array_api"]
""")


def test_inspection():
    info, theirs = xp.__array_namespace_info__(), strict.__array_namespace_info__()
    assert info.capabilities() == theirs.capabilities()
    assert xp.zeros([1] * info.capabilities()["max dimensions"]).size == 1
    assert (info.devices(), info.default_device()) == (xc.devices(), "cpu")
    assert info.default_dtypes() == {
        "real floating": xp.float64,
        "integral": xp.int64,
        "indexing": xp.int64,
    }
    for kind in [None, *KINDS, "complex floating", ("bool", "real floating")]:
        names = [name for name in theirs.dtypes(kind=kind) if "complex" not in name]
        assert info.dtypes(kind=kind) == {name: getattr(xp, name) for name in names}


def test_promotion():
    for pair in itertools.product(DTYPES, repeat=2):
        ours, theirs = ([getattr(n, name) for name in pair] for n in (xp, strict))
        assert xp.can_cast(*ours) is strict.can_cast(*theirs)
        assert xp.isdtype(*ours) is strict.isdtype(*theirs)
        assert xp.result_type(xp.empty(0, dtype=ours[0]), ours[1]) == np.result_type(*pair)
    assert xp.result_type(1, xp.int8, True) == xp.int8
    assert xp.result_type(xp.float32, 1e300, 2) == xp.float32


@pytest.mark.parametrize("dtype", DTYPES)
def test_kinds_and_limits(dtype):
    for kind in [*KINDS, "complex floating", ("bool", "unsigned integer")]:
        assert xp.isdtype(getattr(xp, dtype), kind) is strict.isdtype(getattr(strict, dtype), kind)
    for function, dtypes in [("finfo", FLOATS), ("iinfo", INTEGERS)]:
        if dtype in dtypes:
            expected = vars(getattr(strict, function)(getattr(strict, dtype))) | {"dtype": dtype}
            for given in (getattr(xp, dtype), xp.empty(0, dtype=dtype)):
                assert repr(vars(getattr(xp, function)(given))) == repr(expected)


def test_narrow_floats_pass_through():
    x = xp.asarray([[1, 2], [3, 100]], dtype="f16")
    results = [x + 0.1, xp.sum(x), xp.mean(x), xp.std(x), x @ x, xp.cumulative_sum(x, axis=0)]
    assert {each.dtype for each in results} == {"float16"}
    assert xp.exp(x)[1, 1] == xp.inf == xp.cumulative_prod(x[1, :] * 100)[1]
    assert xp.finfo("bf16").eps == 2**-7


def test_a_result_does_not_change_when_its_inputs_are_written():
    x = xp.asarray([[1.0, 2.0], [3.0, 4.0]])
    results = [
        x + 1,
        1 - x,
        +x,
        abs(x),
        x > 2,
        x @ x,
        xp.astype(x, x.dtype),
        xp.asarray(x, copy=True),
    ]
    results += [xp.positive(x), xp.real(x), xp.clip(x), xp.roll(x, 0), xp.roll(x, 0, axis=())]
    results += [
        xp.tile(x, ()),
        xp.repeat(x, 1),
        xp.concat([x]),
        xp.sum(x, axis=()),
        xp.diff(x, n=0),
    ]
    results += [xp.reshape(x, (4,), copy=True), *xp.meshgrid(x[0, :]), copy.copy(x), x[x > 0]]
    before = [each.tolist() for each in results]
    x[...] = -1
    assert [each.tolist() for each in results] == before


def test_memory_is_shared_where_the_standard_asks_for_it():
    values = np.zeros(4)
    x = xp.asarray(values)
    views = [x, xp.asarray(values, copy=False), xp.from_dlpack(values), xp.reshape(x, (2, 2)), x[0]]
    views += [xp.astype(x, xp.float64, copy=False), x.to_device("cpu"), np.from_dlpack(x)]
    copied = xp.from_dlpack(values, copy=True)
    values[:] = 7
    assert [np.min(each) for each in [*views, copied]] == [7] * len(views) + [0]


def test_plain_arrays_and_expressions_go_both_ways():
    plain = xc.asarray([0.5, 2.5])
    assert_same(xp.round(plain), np.array([0.0, 2.0]))
    assert_same(xp.reshape(plain * 2, (2, 1)), np.array([[1.0], [5.0]]))
    assert_same(plain + xp.asarray(plain), np.array([1.0, 5.0]))
    assert_same(np.ones(2) + xp.asarray(plain), np.array([1.5, 3.5]))
    assert xc.round(xp.asarray(plain)).tolist() == [1, 3]
    assert (type(plain + 1), type(plain[0])) == (xc.Expression, float)


def test_an_array_with_no_axes_is_a_python_number():
    x = xp.asarray([[0, 3]])
    three = x[0, 1]
    assert_same(three, np.array(3))
    numbers = [convert(three) for convert in (bool, int, float, complex, operator.index)]
    assert repr(numbers) == "[True, 3, 3.0, (3+0j), 3]"
    assert (bool(x[0, 0]), bool(xp.asarray(xp.nan)), x == "three") == (False, True, False)
    assert_same(list(x[0, :]), [np.array(0), np.array(3)])
    assert_same(xp.arange(5)[:three], np.arange(3))


def test_a_product_in_place():
    x = view = xp.asarray([[1, 2], [3, 4]])
    x @= x.T
    assert_same(view, np.array([[5, 11], [11, 25]]))


def test_the_variance_with_no_degree_of_freedom_is_nan():
    assert_same(xp.var(xp.asarray([1.0, 2.0]), correction=2), np.array(np.nan))


@pytest.mark.parametrize("protocol", [4, 5])
def test_it_pickles(device, protocol):
    values = np.arange(6, dtype="int16").reshape(2, 3)
    x = xp.asarray(values, device=device)
    assert_same(pickle.loads(pickle.dumps(x, protocol)), values, device)
    assert type(pickle.loads(pickle.dumps(xc.Array(x), protocol))) is xc.Array


def test_devices(toy):
    x = xp.asarray([1.0, 2.0]).to_device(toy)
    assert x.to_device(toy) is x
    assert_same(x * xp.asarray(2.0), np.array([2.0, 4.0]), toy)
    assert_same(xp.astype(x, xp.int8, device="cpu"), np.array([1, 2], "int8"))
    assert_same([xp.asarray(x), xp.from_dlpack(x)], [np.array([1.0, 2.0])] * 2, toy)
    with pytest.raises(ValueError, match="one device"):
        x + xp.ones(2)
    with pytest.raises(ValueError, match="takes a copy"):
        xp.asarray(x, device="cpu", copy=False)


def test_new_arrays_go_to_the_default_device(device, monkeypatch):
    if device == "toy:0":
        xc.configure(
            {
                "backends": [{"name": "toy", "path": os.environ["CROSSCAST_TOY_PLUGIN"]}],
                "default_device": device,
            }
        )
    else:
        monkeypatch.setenv("CROSSCAST_DEVICE", device)
        xc.configure()
    host = np.ones(2)
    assert {each.device for each in (xp.asarray([1]), xp.asarray(host), xp.ones(1))} == {device}
    staying = [xp.asarray(host, copy=False), xp.from_dlpack(host), xp.asarray(xc.asarray(host))]
    assert {each.device for each in staying} == {"cpu"}


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda x: x.__array_namespace__(api_version="2020.01"), ValueError, "version 2024.12"),
        (lambda x: x[0, :].T, ValueError, "2 axes"),
        (lambda x: x[0, :].mT, ValueError, "2 axes or more"),
        (lambda x: x[2, 0], IndexError, "2"),
        (lambda x: bool(x), ValueError, "not one number"),
        (lambda x: operator.index(x[0, 0] / 2), TypeError, "an index is an integer"),
        (lambda x: operator.iadd(x, 0.5), TypeError, "in place"),
        (lambda x: operator.iadd(x[0, :], x), ValueError, "in place"),
        (lambda x: x + 2**63, OverflowError, "does not fit"),
        (lambda x: x.to_device("cpu", stream=1), ValueError, "no stream"),
        (lambda x: x @ x[:1, :], ValueError, "extents differ"),
        (lambda x: x @ x[0, 0], ValueError, "at least one axis"),
        (lambda x: xp.add(1, 2), TypeError, "must be an array"),
        (lambda x: xp.sin(1.0), TypeError, "expected an array"),
        (lambda x: xp.asarray([1], copy=False), ValueError, "no memory to share"),
        (lambda x: xp.asarray([300], dtype=xp.int8), OverflowError, "does not fit"),
        (lambda x: xp.clip(x, 0.5), TypeError, "by a float"),
        (lambda x: xp.cumulative_sum(x), ValueError, "needs `axis`"),
        (lambda x: xp.diff(x, n=-1), ValueError, "-1 times"),
        (lambda x: xp.expand_dims(x, axis=3), IndexError, "axis 3"),
        (lambda x: xp.finfo(x), ValueError, "float dtype"),
        (lambda x: xp.iinfo(xp.bool), ValueError, "integer dtype"),
        (lambda x: xp.from_dlpack([1]), AttributeError, "__dlpack__"),
        (lambda x: xp.isdtype(x.dtype, "whole"), ValueError, "neither a dtype"),
        (lambda x: xp.meshgrid(x), ValueError, "vectors"),
        (lambda x: xp.meshgrid(indexing="yx"), ValueError, "indexing"),
        (lambda x: xp.moveaxis(x, (0, 1), 0), ValueError, "a place for each"),
        (lambda x: xp.nextafter(xp.astype(x, "float16"), 0), TypeError, "not float16"),
        (lambda x: xp.nonzero(x[0, 0]), ValueError, "at least one axis"),
        (lambda x: xp.repeat(x, xp.asarray([2, -1]), axis=0), ValueError, "-1 times"),
        (lambda x: xp.repeat(x, xp.asarray([1.0])), TypeError, "integers"),
        (lambda x: xp.reshape(x.T, (6,), copy=False), ValueError, "no strides"),
        (lambda x: xp.result_type(1), ValueError, "at least one"),
        (lambda x: xp.roll(x, (1, 2), axis=0), ValueError, "a shift for each"),
        (lambda x: xp.searchsorted(x[0, :], x, side="up"), ValueError, "side"),
        (lambda x: xp.squeeze(x, axis=0), ValueError, "not 1"),
        (lambda x: xp.sum(x, axis=(0, -2)), ValueError, "twice"),
        (lambda x: xp.take_along_axis(x, x[0, :]), ValueError, "as many axes"),
        (lambda x: xp.tensordot(x, x, axes=-1), ValueError, "-1 axes"),
        (lambda x: xp.tensordot(x, x, axes=((0,), ())), ValueError, "numbers differ"),
        (lambda x: xp.tril(x[0, :]), ValueError, "2 axes or more"),
    ],
)
def test_a_mistake_is_explained(call, error, words):
    with pytest.raises(error, match=words):
        call(xp.asarray([[0, 1, 2], [3, 4, 5]]))


def test_a_numpy_scalar_is_an_array_with_no_axes(device):
    x = xp.asarray([1, 5], device=device)
    assert (x + np.int64(1)).tolist() == [2, 6]
    assert (np.float32(2) * xp.astype(x, xp.float32)).tolist() == [2, 10]
    assert xp.clip(x, np.int64(2)).tolist() == [2, 5]


@pytest.mark.parametrize("descending", [False, True])
def test_a_stable_sort_keeps_the_order_of_zeros(descending):
    ordered = xp.sort(xp.asarray([0.0, -0.0, 0.0, -0.0]), descending=descending)
    assert xp.signbit(ordered).tolist() == [False, True, False, True]


def test_counts_that_overflow_are_refused_and_floats_may_overflow():
    with pytest.raises(ValueError, match="no array can be that long"):
        xp.repeat(xp.arange(5), xp.asarray([2**62] * 4 + [1]))
    assert xp.linspace(0, 1e39, 2, dtype=xp.float32).tolist() == [0, np.inf]
    assert xp.arange(0, 10**20, 6 * 10**19, dtype="float16").tolist() == [0, np.inf]
