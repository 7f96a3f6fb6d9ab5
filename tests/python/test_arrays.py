import pickle

import crosscast as xc
import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

DTYPES = [
    np.dtype(name)
    for name in ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
] + [
    np.dtype(each) for each in (ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2)
]


@st.composite
def views(draw, shape, dtype):
    """Values that every dtype holds, in memory that is permuted, stepped and reversed."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, -1, 2, -3])) for _ in shape]
    stored = [shape[axis] * abs(steps[axis]) for axis in order]
    values = np.random.default_rng(draw(st.integers(0, 99))).integers(0, 8, stored)
    whole = np.asarray(values).astype(dtype).transpose(np.argsort(order))
    return whole[(*(slice(None, None, step) for step in steps), ...)]


shapes = hnp.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=6)
dtypes = st.sampled_from(DTYPES)


@given(st.data(), shapes, dtypes, dtypes)
def test_a_copy_between_any_layouts_is_numpys(data, shape, source_dtype, dtype):
    source, destination = data.draw(views(shape, source_dtype)), data.draw(views(shape, dtype))
    xc.copy(source, destination)
    np.testing.assert_array_equal(
        destination.astype(float), source.astype(float).astype(dtype).astype(float)
    )


@given(st.data(), shapes, dtypes)
def test_indexing_is_numpys_and_shares_memory(data, shape, dtype):
    values = data.draw(views(shape, dtype))
    key = data.draw(hnp.basic_indices(shape, allow_newaxis=True))
    ours, expected = xc.asarray(values)[key], values[key]
    if not isinstance(expected, np.ndarray):
        assert ours == float(expected)
        return
    assert (ours.shape, ours.numpy().dtype) == (expected.shape, dtype)
    assert ours.T.numpy().tobytes() == expected.T.tobytes()
    assert expected.size == 0 or np.shares_memory(ours.numpy(), values)


@given(st.data(), shapes, dtypes, st.integers(2, 5))
def test_an_array_pickles(data, shape, dtype, protocol):
    values = data.draw(views(shape, dtype))
    back = pickle.loads(pickle.dumps(xc.asarray(values), protocol))
    assert (back.shape, back.dtype, back.numpy().tobytes()) == (shape, dtype.name, values.tobytes())


def test_protocol_5_leaves_the_data_out_of_band():
    array, buffers = xc.zeros((100, 100), "bfloat16"), []
    stream = pickle.dumps(array, 5, buffer_callback=buffers.append)
    assert len(stream) < 200
    assert np.shares_memory(pickle.loads(stream, buffers=buffers).numpy(), array.numpy())


def test_a_misfit_is_named_and_its_error_pickles():
    with pytest.raises(xc.ConversionError, match="70000") as caught:
        xc.asarray([[1, 2], [3, 70000]]).T.to(dtype=np.float16)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.index, error.value, error.destination_dtype) == ((1, 1), 70000, "float16")
    assert str(error) == str(caught.value)
    assert isinstance(error, ValueError)
    assert isinstance(error, xc.Error)


def test_modes_and_dtypes_go_by_name():
    values = xc.asarray([300, -1])
    assert values.to(dtype="U8", mode="saturate").tolist() == [255, 0]
    assert values.to(dtype=np.uint8, mode="unchecked").tolist() == [44, 255]
    assert xc.asarray([1, 2], dtype=ml_dtypes.bfloat16).dtype == "bfloat16"
    with pytest.raises(ValueError, match="float16"):
        values.to(dtype="flaot16")
    with pytest.raises(ValueError, match="saturate"):
        xc.copy(values, values, mode="saturated")
    with pytest.raises(TypeError, match="datetime"):
        values.to(dtype=np.datetime64)


def test_an_array_behaves_as_a_sequence_of_numbers():
    array = xc.full((2, 3), 1, "int8")
    array[0, 1:] = [5, 6]
    array[1] = array[0] * 2
    array += 1
    assert [list(row) for row in array] == [[2, 6, 7], [3, 11, 13]]
    assert (len(array), int(array[1, 2:]), array.reshape(-1)[4]) == (2, 13, 11)
    assert all(word in repr(array) for word in ("11", "int8", "cpu"))
    with pytest.raises(xc.ConversionError):
        array[0] = 128
    with pytest.raises(IndexError):
        array[2]
    with pytest.raises(IndexError):
        array[0, 0, 0]
    with pytest.raises(TypeError, match="an index is made of"):
        array[0.5]


def test_a_third_partys_device_and_dtype_are_reached_by_config(toy):
    assert {device: device.description for device in xc.devices()}[toy] == "A toy"
    there = xc.asarray([1.5, -2.25]).to(device="toy", dtype="toy.fixed")
    assert (there.device, there.dtype, there.tolist()) == (toy, "toy.fixed", [1.5, -2.25])
    back = pickle.loads(pickle.dumps(there))
    assert (back.device, back.dtype, back.tolist()) == (toy, "toy.fixed", [1.5, -2.25])

    out = np.zeros(2, np.int8)
    plan = xc.Plan(there, out)
    plan.run()
    assert out.tolist() == [1, -2]
    assert plan.is_staged
    assert plan.steps[0] in repr(plan)
    assert xc.counters().bytes_uploaded == 16
    with pytest.raises(xc.BackendError):
        xc.Plan(there, out, allow_staging=False)


def test_a_config_file_chooses_backends_and_failures_are_kept(tmp_path):
    (tmp_path / "backends.json").write_text('{"backends": [{"name": "absent"}]}')
    xc.configure(tmp_path / "backends.json")
    assert xc.devices() == ["cpu"]
    assert "libcrosscast_absent.so" in xc.backend_failures()["absent"]
    with pytest.raises(ValueError, match="backends"):
        xc.configure({"backend": []})


def test_opencl_gives_the_same_bits():
    if "opencl:0" not in xc.devices():
        pytest.skip("there is no OpenCL device")
    values = np.random.default_rng(0).normal(size=1000)
    there = xc.asarray(values).to(device="opencl", dtype="bfloat16")
    assert there.numpy().tobytes() == xc.asarray(values).to(dtype="bfloat16").numpy().tobytes()
    assert xc.max(there * 2) == 2 * float(there.numpy().max())


@pytest.mark.parametrize("count", [0, 5, 100_000, 40_000_000])
def test_zeros_are_zeros_in_memory_that_was_used_before(count):
    xc.full(count, 7, "uint8")
    zeros = xc.zeros(count, "uint8").numpy()
    assert (zeros.any(), zeros.flags.writeable) == (False, True)
    assert count == 0 or zeros.ctypes.data % 64 == 0


def test_a_dtype_without_zero_has_no_zeros():
    with pytest.raises(xc.ConversionError):
        xc.zeros(100_000, "float8_e8m0fnu")
