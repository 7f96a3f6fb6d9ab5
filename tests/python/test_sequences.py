"""Ranges, random values, and what an expression can do as an array does."""

import crosscast as xc
import jax.extend.random
import numpy as np
import pytest
from layouts import assert_same


@pytest.mark.parametrize(
    "bounds",
    [(5,), (3, 20, 4), (5, -5, -3), (2, 1), (0.1, 2, 0.3), (-(2**63), 2**63 - 1, 2**62 + 1)],
)
def test_arange_is_numpys(device, bounds):
    expected = list(range(*bounds)) if type(bounds[0]) is int else np.arange(*bounds).tolist()
    assert xc.arange(*bounds, device=device).tolist() == expected


def test_linspace_is_numpys(device):
    for arguments in (0.1, 7, 50), (3, -1, 7, False), (2, 3, 1), (2, 3, 0):
        assert_same(xc.linspace(*arguments, device=device), np.linspace(*arguments))
    assert_same(xc.linspace(-3, 3, 5, dtype="int8"), np.linspace(-3, 3, 5, dtype="int8"))


def test_a_bad_range_is_refused():
    for bounds in (0, 1, 0), (0, np.inf), (np.nan,), (0, 1e30):
        with pytest.raises(ValueError, match="cannot make a range"):
            xc.arange(*bounds)
    with pytest.raises(xc.ConversionError):
        xc.arange(300, dtype="uint8").to()


def test_a_sequence_joins_an_array_on_its_device_and_broadcasts(device):
    e = xc.arange(3) + xc.zeros((2, 1), "int8", device)
    assert (e.device, e.tolist()) == (device, [[0, 1, 2]] * 2)


def test_uniform_values_are_threefrys_bits(device):
    seed, count = 0x0123_4567_89AB_CDEF, 1000
    key = np.uint32([seed & 0xFFFF_FFFF, seed >> 32])
    counters = np.concatenate([np.arange(count), np.zeros(count)]).astype("uint32")
    low, high = np.asarray(jax.extend.random.threefry_2x32(key, counters), "uint64").reshape(2, -1)
    for dtype, digits in ("float64", 53), ("float32", 24), ("float16", 11):
        expected = ((high << 32 | low) >> (64 - digits)) / 2**digits
        ours = xc.random_uniform((10, 100), seed, dtype, device)
        assert_same(ours, expected.astype(dtype).reshape(10, 100))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_normal_values_have_the_normal_moments(device, dtype):
    values = xc.random_normal(400_000, 1, dtype, device).numpy().astype("float64")
    moments = [np.mean(values**power) for power in (1, 2, 3, 4)]
    np.testing.assert_allclose(moments, [0, 1, 0, 3], atol=0.03)
    assert abs(np.mean(values[1:] * values[:-1])) < 0.01
    np.testing.assert_allclose(values[:99], xc.random_normal(99, 1, dtype), atol=1e-5)


def test_bad_random_arguments_are_refused():
    with pytest.raises(ValueError, match="must be a signed float"):
        xc.random_uniform(3, 0, "int32")
    with pytest.raises(ValueError, match="a seed is"):
        xc.random_normal(3, -1)


def test_an_expression_does_what_an_array_does(device):
    values = np.arange(6, dtype="float32").reshape(2, 3)
    e = xc.asarray(values, device=device) * 2
    assert (e.shape, e.ndim, e.size, len(e), e.device) == ((2, 3), 2, 6, 2, device)
    assert_same(e.numpy(), values * 2)
    assert_same(e.to("cpu", "int8"), values.astype("int8") * 2)
    assert (e.to("bf16").dtype, e.to().astype("int8").dtype) == ("bfloat16", "int8")
    assert (e[1, 2], e[1].tolist(), e[:1, 1].item()) == (10, [6, 8, 10], 2)
    assert_same(np.from_dlpack(e, device="cpu"), values * 2)
    assert e.__dlpack_device__() == e.to().__dlpack_device__()
    with pytest.raises(TypeError, match="cannot write into"):
        xc.copy(values, e)


def test_slicing_an_expression_computes_only_the_slice():
    assert (xc.arange(10**15) * 2)[-3::2].tolist() == [2 * 10**15 - 6, 2 * 10**15 - 2]
    e = xc.zeros((3, 4), "int8") + xc.element_index() + 100 * xc.element_index(0)
    assert e[1:, -1].tolist() == [107, 211]


@pytest.mark.parametrize(
    ("bounds", "dtype"),
    [
        ((2**63 + 3, 2**63, -1), "uint64"),
        ((2**63 + 4096, 2**63, -1024), "uint64"),
        ((2**63, 2**63), "uint64"),
        ((2**63 - 2, 2**63), "int64"),
        ((0, 10**20, 10**19), "float64"),
    ],
)
def test_a_range_with_bounds_beyond_int64(bounds, dtype):
    assert xc.arange(*bounds, dtype=dtype).tolist() == list(range(*bounds))


def test_a_range_of_integers_is_int64_or_refused():
    assert xc.arange(np.uint64(3)).dtype == "int64"
    with pytest.raises(xc.ConversionError):
        xc.arange(2**63, 2**63 + 3)
