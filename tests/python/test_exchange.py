import array
import gc
import weakref

import crosscast as xc
import numpy as np
import pytest

NAMES = [
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "float32",
    "float64",
]
NARROW = ["bfloat16", "float8_e4m3fn", "float8_e5m2"]


class OnlyDlpack:
    def __init__(self, inner):
        self.__dlpack__, self.__dlpack_device__ = inner.__dlpack__, inner.__dlpack_device__


class OldDlpack:
    def __init__(self, inner):
        self.__dlpack__ = lambda stream=None: inner.__dlpack__()
        self.__dlpack_device__ = inner.__dlpack_device__


def misaligned():
    values = np.zeros(13, np.uint8)[1:].view(np.int32)
    values[:] = [1, 2, 3]
    return values


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("route", [OnlyDlpack, OldDlpack, memoryview])
def test_memory_passes_both_ways_without_a_copy(name, route):
    values = np.arange(12).astype(name).reshape(3, 4)[:, ::2].T
    ours = xc.asarray(route(values))
    back = np.asarray(route(ours)) if route is memoryview else np.from_dlpack(route(ours))
    assert (ours.dtype, back.dtype, back.strides) == (name, values.dtype, values.strides)
    assert back.ctypes.data == values.ctypes.data


@pytest.mark.parametrize("name", NARROW)
def test_narrow_floats_reach_numpy_as_ml_dtypes(name):
    ours = xc.asarray([1.5, -2]).to(dtype=name)
    assert np.asarray(ours).dtype.name == name
    assert np.shares_memory(np.asarray(ours), xc.asarray(ours.numpy()).numpy())
    with pytest.raises(BufferError):
        memoryview(ours)


@pytest.mark.parametrize("route", [np.asarray, OnlyDlpack, memoryview])
def test_read_only_memory_stays_so(route):
    values = np.arange(3)
    values.flags.writeable = False
    ours = xc.asarray(route(values))
    assert not any((ours.numpy().flags.writeable, np.from_dlpack(ours).flags.writeable))
    assert memoryview(ours).readonly
    with pytest.raises(ValueError, match="read-only"):
        xc.copy(0, ours)


@pytest.mark.parametrize(
    "export", [np.asarray, np.from_dlpack, xc.Array.numpy, xc.Array.__dlpack__]
)
@pytest.mark.parametrize("route", [np.asarray, OnlyDlpack, memoryview])
def test_an_owner_lives_as_long_as_anything_made_from_it(route, export):
    values = np.arange(3)
    watch = weakref.ref(values)
    made = export(xc.asarray(route(values))[1:])
    del values
    gc.collect()
    assert watch() is not None
    del made
    gc.collect()
    assert watch() is None


def test_other_buffers_and_sequences_are_taken():
    numbers = array.array("h", [1, 2])
    xc.copy([7, 8], numbers)
    assert numbers.tolist() == [7, 8]
    assert xc.asarray(b"ab").tolist() == [97, 98]
    assert (xc.asarray(2.5).shape, xc.asarray(np.float16(2)).dtype) == ((), "float16")
    assert xc.asarray([[], []]).shape == (2, 0)
    assert bytes(xc.asarray([[1, 2], [3, 4]], "uint8").T) == bytes([1, 3, 2, 4])


def test_swapped_and_misaligned_input_gives_right_values():
    assert xc.asarray(np.array([1, 258], ">i4")).to(dtype="int16").tolist() == [1, 258]
    assert xc.asarray(misaligned()).to(dtype="float32").tolist() == [1, 2, 3]
    records = np.array([(1, 2.5), (3, 4.5)], [("a", "i1"), ("b", "f8")])
    assert xc.sum(records["b"]) == 7


@pytest.mark.parametrize(
    "thing",
    [
        np.array([None]),
        np.array(["a"]),
        "text",
        np.ma.masked_array([1], [True]),
        np.zeros(1, np.clongdouble),
        np.zeros(1, "M8[s]"),
        np.zeros(1, np.longdouble),
        {1: 2},
        None,
        [2**70],
    ],
)
def test_what_holds_no_plain_numbers_is_a_type_error(thing):
    with pytest.raises(TypeError, match="cannot take"):
        xc.asarray(thing)


@pytest.mark.parametrize("target", [[0, 0], np.zeros(2, ">f4"), np.float32(0)])
def test_a_destination_that_would_be_a_copy_is_refused(target):
    with pytest.raises(TypeError, match="cannot write into"):
        xc.copy([1, 2], target)


@pytest.mark.parametrize("values", [np.arange(3)[::-1], misaligned()])
def test_what_a_consumer_may_not_survive_is_copied_or_refused(values):
    ours = xc.asarray(values)
    assert np.from_dlpack(ours).tolist() == values.tolist()
    assert not np.shares_memory(np.from_dlpack(ours), values)
    with pytest.raises(BufferError, match="without a copy"):
        np.from_dlpack(ours, copy=False)


@pytest.mark.parametrize("stride", [4, -24])
@pytest.mark.parametrize("rows", [0, 1])
def test_the_stride_of_an_axis_with_no_second_element_means_nothing(stride, rows):
    values = np.lib.stride_tricks.as_strided(np.arange(3.0), (rows, 3), (stride, 8))
    shared = np.from_dlpack(xc.asarray(values), copy=False)
    assert (shared.tolist(), min(shared.strides) >= 0) == (values.tolist(), True)
    assert rows == 0 or np.shares_memory(shared, values)


def test_copy_is_honoured(toy):
    ours = xc.asarray([1, 2])
    assert not np.shares_memory(np.from_dlpack(ours, copy=True), ours.numpy())
    assert not np.shares_memory(np.array(ours), ours.numpy())
    there = ours.to(toy)
    assert np.from_dlpack(there, device="cpu").tolist() == np.asarray(there).tolist() == [1, 2]
    with pytest.raises(BufferError):
        there.__dlpack__()
    with pytest.raises(ValueError, match="cannot share"):
        np.asarray(there, copy=False)


@pytest.mark.parametrize("name", NAMES + NARROW)
def test_pytorch(name):
    torch = pytest.importorskip("torch")
    tensor = torch.ones(3, 4).to(getattr(torch, name)).T[1:]
    ours = xc.asarray(tensor)
    back = torch.from_dlpack(ours)
    assert (ours.dtype, back.dtype, back.data_ptr()) == (name, tensor.dtype, tensor.data_ptr())
    assert xc.asarray([1]).to(dtype=tensor.dtype).dtype == name
    assert torch.from_dlpack(ours[::-1]).shape == (3, 3)
    xc.copy(0, tensor)
    assert tensor.float().sum() == 0


@pytest.mark.parametrize("name", ["int8", "float32", *NARROW])
def test_jax(name):
    jnp = pytest.importorskip("jax.numpy")
    theirs = jnp.arange(4).astype(name)
    ours = xc.asarray(theirs)
    assert (ours.dtype, ours.tolist(), ours.is_writable) == (name, [0, 1, 2, 3], False)
    assert ours.numpy().ctypes.data == theirs.unsafe_buffer_pointer()
    fresh = ours.to()
    assert jnp.from_dlpack(fresh).unsafe_buffer_pointer() == fresh.numpy().ctypes.data


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_an_array_is_writable_whenever_numpy_says_so():
    values = np.broadcast_arrays(np.ones((1, 3)), np.zeros(3))[1]
    assert xc.asarray(values).is_writable == values.flags.writeable
