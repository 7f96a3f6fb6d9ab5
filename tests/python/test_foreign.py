"""Our values among other libraries' operators, functions and dtypes."""

import json
import operator
import pickle

import crosscast as xc
import numpy as np
import pytest

SYMBOLS = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%"}
SYMBOLS |= {"pow": "**", "and": "&", "or": "|", "xor": "^", "lshift": "<<", "rshift": ">>"}


@pytest.fixture(params=["numpy", "torch", "jax.numpy"])
def library(request):
    return pytest.importorskip(request.param)


@pytest.mark.parametrize("name", SYMBOLS)
def test_an_in_place_operator_is_the_other_librarys(library, device, name):
    dtype = "float32" if name == "truediv" else "int32"
    step = xc.asarray([1, 2], dtype, device)
    function = getattr(operator, f"i{name}")
    expected = function(np.array([5, 6], dtype), step.numpy()).tolist()
    for operand in (step, +step):
        for statement in (f"total {SYMBOLS[name]}= operand", "total = function(total, operand)"):
            before = library.asarray(np.array([5, 6], dtype))
            names = {"total": before, "operand": operand, "function": function}
            exec(statement, names)
            assert (type(names["total"]), names["total"].tolist()) == (type(before), expected)
            assert names["total"] is before or library.__name__ == "jax.numpy"


def test_a_running_total_reads_each_step_when_it_is_added(library):
    total, step = library.zeros(2), xc.zeros(2)
    for k in (1, 2, 3):
        step[:] = k
        total += step
    assert total.tolist() == [6, 6]


@pytest.mark.parametrize("symbol", [*SYMBOLS.values(), "<", "<=", ">", ">=", "==", "!="])
def test_a_plain_operator_stays_lazy(library, symbol):
    left, right = np.array([5, 2], np.int32), np.array([1, 2], np.int32)
    formula = f"a {symbol} b"
    result = eval(formula, {"a": library.asarray(left), "b": xc.asarray(right)})
    assert isinstance(result, xc.Expression)
    assert np.asarray(result).tolist() == eval(formula, {"a": left, "b": right}).tolist()


def test_a_library_that_asks_no_hook_cannot_have_its_array_replaced():
    total = pytest.importorskip("dask.array").zeros(2)
    step = xc.zeros(2)
    assert isinstance(total + step, xc.Expression)
    with pytest.raises(TypeError, match="cannot be updated"):
        total += step


def test_a_numpy_scalar_leaves_the_work_on_the_device(device):
    ours = xc.asarray([1, 3], device=device)
    for e in (np.int8(2) * ours, np.int8(2) < ours):
        assert xc.evaluate(e).device == device


def test_numpys_functions_give_numpys_arrays():
    total, step = np.ones(2), xc.asarray([1.0, 2.0])
    assert np.add(total, step, out=total, where=step > 1) is total
    results = np.add(total, step), np.negative(step), np.add.accumulate(step)
    assert [type(each) for each in results] == [np.ndarray] * 3
    assert [each.tolist() for each in results] == [[2, 5], [-1, -2], [1, 3]]
    with pytest.raises(TypeError):
        np.add(total, total, out=step)


def test_dask_reads_an_array_into_numpy_chunks():
    chunked = pytest.importorskip("dask.array").from_array(xc.asarray([1, 2, 3]), chunks=2)
    assert type(chunked.blocks[0].compute()) is np.ndarray
    assert chunked.cumsum(0).compute().tolist() == [1, 3, 6]


@pytest.mark.parametrize("name", ["bool", "int32", "float32", "bfloat16", "float8_e5m2"])
def test_jax_takes_an_array_or_an_expression(device, name):
    jnp = pytest.importorskip("jax.numpy")
    ours = xc.asarray([0, 1], name, device)
    for theirs in (jnp.asarray(ours), jnp.array(+ours)):
        assert (theirs.dtype.name, theirs.tolist()) == (name, [0, 1])


def test_a_dtype_equals_the_other_librarys(library):
    ours = xc.zeros(1, "float32")
    for dtype in (ours.dtype, (ours + 1).dtype):
        for same, other in [
            (library.float32, library.int32),
            (library.zeros(1, dtype=library.float32).dtype, library.complex64),
        ]:
            assert [dtype == same, same == dtype, dtype != other, other != dtype] == [True] * 4
            assert [dtype != same, same != dtype, dtype == other, other == dtype] == [False] * 4


def test_a_dtype_is_still_a_str():
    dtype = xc.zeros(1).dtype
    assert (dtype == np.float32, {"float32": 1}[dtype]) == (True, 1)
    assert dtype not in (None, 4, "f32", list, np.dtype(">f4"), np.float32(1).shape)
    assert (json.dumps({dtype: dtype}), repr(dtype)) == ('{"float32": "float32"}', "'float32'")
    assert b"crosscast" not in pickle.dumps(dtype)
    assert type(pickle.loads(pickle.dumps(dtype))) is str


def test_an_arrays_pickle_is_as_it_was_released():
    stored = bytes.fromhex(
        "8004955b000000000000008c1063726f7373636173742e5f6172726179948c095f756e7069636b6c65949394"
        "288c086275696c74696e73948c096279746561727261799493944302010294859452948c04696e7438944b02"
        "85948c036370759489749452942e"
    )
    assert pickle.dumps(xc.asarray([1, 2], "int8"), 4) == stored
    assert pickle.loads(stored).tolist() == [1, 2]


def test_to_takes_a_dtype_in_place_of_a_device(library, device):
    ours = xc.asarray([1.5], device=device)
    for dtype, name in [(library.float16, "float16"), ("bf16", "bfloat16"), (int, "int64")]:
        assert (ours.to(dtype).dtype, ours.to(dtype).device) == (name, device)
