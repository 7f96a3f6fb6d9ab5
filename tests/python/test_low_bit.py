"""The low-bit and complex dtypes in Python: exchange, packing and expressions."""

import operator
import pickle

import crosscast as xc
import ml_dtypes
import numpy as np
import pytest

INTEGERS = ["int4", "uint4", "int2", "uint2"]
FLOATS = ["float8_e4m3fnuz", "float8_e5m2fnuz", "float6_e2m3fn", "float6_e3m2fn", "float4_e2m1fn"]
REALS = [*INTEGERS, *FLOATS, "float8_e8m0fnu"]


def every_value(name):
    kind = getattr(ml_dtypes, name)
    info = ml_dtypes.iinfo if name in INTEGERS else ml_dtypes.finfo
    return np.arange(2 ** info(kind).bits, dtype="u1").view(kind)


def as_floats(array):
    return np.asarray(xc.asarray(array, "float64"))


@pytest.mark.parametrize("name", [*REALS, "complex64", "complex128"])
def test_an_array_is_shared_with_numpy_and_survives_a_pickle(name):
    values = every_value(name) if name in REALS else np.array([1 + 2j, -3j], name)
    array = xc.asarray(values[::-1])
    assert array.dtype == name
    assert array.numpy().dtype == values.dtype
    assert np.shares_memory(array.numpy(), values)
    assert pickle.loads(pickle.dumps(array)).numpy().tobytes() == values[::-1].tobytes()


def test_python_numbers_are_checked():
    assert xc.asarray([-8, 7], "int4").tolist() == [-8, 7]
    assert xc.asarray([2**70 + 9, 1], "int4", mode="unchecked").tolist() == [-7, 1]
    assert xc.asarray([2**70 + 1], "complex128").tolist() == [2.0**70]
    with pytest.raises(xc.ConversionError, match=r"8 does not fit int4 \(-8 to 7\)"):
        xc.asarray([1, 8], "int4")
    with pytest.raises(xc.ConversionError, match=r"\(5.877472e-39 to 1.7014118e\+38\)"):
        xc.zeros(3, "e8m0")


def test_complex_numbers_are_stored_and_viewed(device):
    z = xc.asarray([1 + 2j, 3], "complex64", device)
    z[1] = 4 - 5j
    z.real[0] = 6
    assert (z[0], z.imag.tolist(), complex(z[1:])) == (6 + 2j, [2, -5], 4 - 5j)
    assert xc.concatenate([z, z[::-1]])[[3, 1]].tolist() == [6 + 2j, 4 - 5j]
    assert z[z.imag < 0].tolist() == [4 - 5j]
    assert z.real.imag.tolist() == [0, 0]
    assert xc.evaluate(z.real + 1, dtype="complex128").tolist() == [7, 5]
    assert np.from_dlpack(z.to("cpu")).tolist() == z.tolist()
    with pytest.raises(xc.ConversionError, match="imaginary part") as caught:
        z.to("float32")
    assert caught.value.value == 6 + 2j
    for compute in lambda: z * 2, lambda: abs(z), lambda: z.real * 1j, lambda: xc.max(z):
        with pytest.raises(xc.InvalidInputError, match=r"\.real and \.imag"):
            compute()


@pytest.mark.parametrize("name", INTEGERS)
def test_narrow_integers_wrap_as_the_others_do(name):
    values = every_value(name)
    a, b = xc.asarray(values[:, None]), xc.asarray(values[values != 0])
    x, y = (np.asarray(each).astype(int) for each in (a, b))
    for name_of_operation in "add", "sub", "mul", "floordiv", "mod", "xor":
        operation = getattr(operator, name_of_operation)
        result = operation(a, b)
        assert result.dtype == name
        assert np.array_equal(as_floats(result), as_floats(operation(x, y).astype(values.dtype)))
    assert xc.sum(a) == x.sum()
    assert xc.max(a) == x.max()
    assert as_floats(xc.inclusive_scan(b)).tolist() == y.cumsum().astype(values.dtype).tolist()
    assert xc.take(xc.arange(16), b).tolist() == np.arange(16)[y].tolist()
    assert xc.sum(a < 100) == len(values)
    with pytest.raises(xc.ConversionError):
        a + 100


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [
        ("int2", "uint2", "int4"),
        ("int4", "uint2", "int4"),
        ("int4", "uint4", "int8"),
        ("uint4", "uint8", "uint8"),
        ("int4", "uint8", "int16"),
        ("int4", "float4_e2m1fn", "float4_e2m1fn"),
        ("float4_e2m1fn", "float8_e8m0fnu", "float32"),
    ],
)
def test_promotion(first, second, result):
    assert (xc.full(1, 1, first) * xc.full(1, 1, second)).dtype == result


@pytest.mark.parametrize("name", REALS)
def test_sorting_and_searching(name, device):
    values = np.random.default_rng(0).permutation(every_value(name))
    array, floats = xc.asarray(values, device=device), values.astype("f8")
    assert np.array_equal(as_floats(xc.sort(array).to("cpu")), np.sort(floats), equal_nan=True)
    assert xc.argsort(array).tolist() == floats.argsort(kind="stable").tolist()
    assert xc.argmax(array) == floats.argmax()
    assert np.array_equal(as_floats(array[array > 1].to("cpu")), floats[floats > 1])


def test_a_float_without_nan_is_computed_in_float32_and_compared_as_stored(device):
    x = xc.asarray([1, 6, 0], "float4_e2m1fn", device)
    assert ((x * 8 + 0.1) / 8).tolist() == [1, 6, 0]
    assert (x * 1.1 == x).tolist() == [True, True, True]
    assert (x * 2 > 6).tolist() == [False, True, False]
    assert xc.isnan(x / x).tolist() == [False, False, True]
    with pytest.raises(xc.ConversionError, match=r"\[1\] = 12"):
        xc.evaluate(x * 2)


@pytest.mark.parametrize("name", [*INTEGERS, *FLOATS[2:]])
def test_pack_is_one_stream_of_bits_in_any_layout(name):
    codes = every_value(name)
    bits = len(codes).bit_length() - 1
    values = np.random.default_rng(0).choice(codes, (7, 10))[1:, 1:].T[:, :5]
    stream = np.unpackbits(values.view("u1")[..., None], -1, bits, "little")
    packed = xc.pack(values)
    assert packed.tolist() == np.packbits(stream, bitorder="little").tolist()
    assert xc.unpack(packed, name, values.shape).numpy().tobytes() == values.tobytes()
    assert xc.pack(np.ravel(values)[1:]).tolist() == xc.pack(np.ravel(values)[1:].copy()).tolist()


def test_what_cannot_be_packed_says_why():
    assert xc.unpack(b"\x21", "uint4").tolist() == [1, 2]
    with pytest.raises(xc.InvalidInputError, match="int8 takes whole bytes"):
        xc.pack(xc.zeros(2, "int8"))
    with pytest.raises(xc.InvalidInputError, match=r"int4\[5\] takes 3 bytes, not 2"):
        xc.unpack(b"ab", "int4", 5)
    with pytest.raises(xc.InvalidInputError, match="must be uint8, not int32"):
        xc.unpack(xc.zeros(2, "int32"), "int4")


class OlderConsumer:
    """Hands on what an array exports to a library that knows only DLPack 1.0, as PyTorch is."""

    def __init__(self, array):
        self.__dlpack_device__ = array.__dlpack_device__
        self.__dlpack__ = lambda **_: array.__dlpack__(max_version=(1, 0))


def test_a_consumer_that_knows_no_padding_gets_packed_lanes():
    array = xc.asarray([[0.5, -6, 1, 2], [3, 4, 0, -1]], "fp4")
    copied = xc.asarray(OlderConsumer(array))
    assert (copied.tolist(), copied.is_writable) == (array.tolist(), False)
    with pytest.raises(BufferError, match="takes a copy"):
        array.__dlpack__(max_version=(1, 0), copy=False)
    with pytest.raises(BufferError, match="export pack"):
        array[:, :3].__dlpack__(max_version=(1, 0))


def test_pytorch_takes_and_gives_them():
    torch = pytest.importorskip("torch")
    array = xc.asarray([[0.5, -6, 1, 2]], "fp4")
    tensor = torch.from_dlpack(array)
    assert (tensor.dtype, tensor.view(torch.uint8).tolist()) == (
        torch.float4_e2m1fn_x2,
        [[0xF1, 0x42]],
    )
    assert xc.asarray(tensor).tolist() == array.tolist()
    for name in "float8_e4m3fnuz", "float8_e5m2fnuz", "float8_e8m0fnu", "complex64", "complex128":
        tensor = torch.tensor([0.25, 3]).to(getattr(torch, name))
        assert torch.from_dlpack(xc.asarray(tensor)).data_ptr() == tensor.data_ptr()
        assert xc.asarray([0.25, 3], tensor.dtype).tolist() == xc.asarray(tensor).tolist()
