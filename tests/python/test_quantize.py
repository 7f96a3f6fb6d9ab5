"""What a user may count on in a quantised array. The conformance suite checks its bits."""

import pickle

import crosscast as xc
import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from test_low_bit import as_floats, every_value

#: The codes, the scales' dtype and shape for [200, 384], and a bound on the relative RMS error.
SCHEMES = {
    "fp8": ("float8_e4m3fn", "float32", (200, 1), 0.03),
    "fp8-tensor": ("float8_e4m3fn", "float32", (1, 1), 0.03),
    "fp8-block": ("float8_e4m3fn", "float32", (2, 3), 0.03),
    "int8": ("int8", "float32", (200, 1), 0.01),
    "int4": ("int4", "float32", (200, 3), 0.12),
    "mxfp4": ("float4_e2m1fn", "float8_e8m0fnu", (200, 12), 0.12),
    "mxfp8": ("float8_e4m3fn", "float8_e8m0fnu", (200, 12), 0.03),
    "nvfp4": ("float4_e2m1fn", "float8_e4m3fn", (200, 24), 0.09),
}
WEIGHTS = np.random.default_rng(0).normal(0, 0.02, (200, 384)).astype("f4")


def block_errors(values, scales):
    decoded = as_floats(xc.dequantize(xc.quantize(values, "nvfp4", scales=scales)))
    return ((decoded - values).reshape(-1, 16) ** 2).sum(1)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_each_value_gets_the_nearest_code(scheme):
    q = xc.quantize(WEIGHTS, scheme)
    assert (q.codes.dtype, q.scales.dtype, q.scales.shape) == SCHEMES[scheme][:3]
    assert (q.scheme, q.shape) == (scheme, WEIGHTS.shape)
    scales = as_floats(q.scales).astype("f4") * np.float32(q.tensor_scale)
    scales = scales.repeat(q.block_shape[0], 0).repeat(q.block_shape[1], 1)[:200]
    decoded = xc.dequantize(q).numpy()
    assert np.array_equal(decoded, as_floats(q.codes).astype("f4") * scales)
    assert np.linalg.norm(decoded - WEIGHTS) < SCHEMES[scheme][3] * np.linalg.norm(WEIGHTS)

    codes = np.arange(-128, 128) if scheme == "int8" else as_floats(every_value(q.codes.dtype))
    least = np.nanmin(abs(codes * scales[::9, :, None] - WEIGHTS[::9, :, None]), -1)
    assert np.all(abs(decoded - WEIGHTS)[::9] <= least + 1e-6 * abs(WEIGHTS[::9]))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_device_gives_the_same_bits(scheme, device):
    weights = xc.asarray(WEIGHTS, "bfloat16")
    here, there = xc.quantize(weights, scheme), xc.quantize(weights.to(device), scheme)
    assert there.codes.device == device
    for part in lambda q: q.codes, lambda q: q.scales, lambda q: xc.dequantize(q, "bfloat16"):
        assert part(there).numpy().tobytes() == part(here).numpy().tobytes()


def test_a_search_cuts_the_error_of_nvfp4_by_a_quarter():
    assert block_errors(WEIGHTS, "best").sum() < 0.76 * block_errors(WEIGHTS, "amax").sum()


FINITE = arrays("f4", 128, elements=st.floats(width=32, allow_nan=False, allow_infinity=False))


@given(FINITE)
def test_a_search_never_makes_a_block_worse(values):
    assert np.all(block_errors(values, "best") <= block_errors(values, "amax"))


@given(FINITE, st.sampled_from(list(SCHEMES)), st.sampled_from(["float32", "float16", "bfloat16"]))
def test_any_finite_values_get_sound_scales_and_come_back_in_their_dtype(values, scheme, dtype):
    array = xc.asarray(values[None], dtype, mode="saturate")
    q = xc.quantize(array, scheme)
    scales = as_floats(q.scales) * q.tensor_scale
    assert np.all(np.isfinite(scales) & (scales > 0))
    decoded = as_floats(xc.dequantize(q, dtype))
    assert np.all(np.isfinite(decoded))
    assert not decoded[as_floats(array) == 0].any()


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_value_that_is_not_finite_is_named(scheme):
    weights = WEIGHTS.copy()
    weights[150, 7], weights[199, 0] = np.nan, np.inf
    with pytest.raises(xc.ConversionError, match=r"element \[150, 7\] = nan is not finite"):
        xc.quantize(weights, scheme)


@pytest.mark.parametrize(
    ("shape", "scheme", "options", "message"),
    [
        (
            (2, 576),
            "int4",
            {},
            "multiple of 128; pad the last axis to 640, or use a group size .* 96",
        ),
        ((2, 100), "mxfp4", {}, "multiple of 32; pad the last axis to 128, or use fp8 or int8"),
        ((256,), "fp8-block", {}, "two axes"),
        ((), "int8", {}, "an axis"),
        ((32,), "nvfp4", {"group_size": 32}, "only int4"),
        ((32,), "int4", {"group_size": 0}, "1 or more"),
        ((32,), "nvpf4", {}, 'did you mean "nvfp4"'),
        ((32,), "nvfp4", {"scales": "max"}, 'did you mean "amax"'),
        ((32,), "fp8", {"scale_dtype": "float16"}, "the values' own dtype"),
        ((32,), "fp8", {"largest_magnitude": 1}, "only fp8-tensor and nvfp4"),
        ((32,), "nvfp4", {"largest_magnitude": np.nan}, "must be finite"),
    ],
)
def test_what_a_scheme_cannot_take_says_what_would_fit(shape, scheme, options, message):
    with pytest.raises(xc.InvalidInputError, match=message):
        xc.quantize(xc.zeros(shape), scheme, **options)


def test_other_dtypes_are_refused():
    with pytest.raises(xc.InvalidInputError, match="not float64; convert them first"):
        xc.quantize(np.zeros(32), "fp8")


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("shape", [(0, 128), (3, 0), (2, 1, 1, 128)])
def test_empty_and_deep_arrays(scheme, shape):
    assert xc.dequantize(xc.quantize(xc.zeros(shape), scheme)).tolist() == np.zeros(shape).tolist()


@pytest.mark.parametrize("scheme", ["nvfp4", "fp8-tensor"])
def test_parts_of_a_tensor_can_share_its_scale(scheme):
    part = xc.quantize(WEIGHTS[:9], scheme, largest_magnitude=abs(WEIGHTS).max())
    assert xc.dequantize(part).tolist() == xc.dequantize(xc.quantize(WEIGHTS, scheme))[:9].tolist()


def test_an_array_is_made_from_its_parts():
    codes = np.array([[1, -8, 3, 7]], ml_dtypes.int4)
    q = xc.QuantizedArray("int4", codes, np.array([[2, 0.5]], "f2"))
    out = np.zeros((1, 4))
    xc.dequantize(pickle.loads(pickle.dumps(q)), out=out)
    assert out.tolist() == [[2, -16, 1.5, 3.5]]
    with pytest.raises(xc.InvalidInputError, match=r"need scales of shape \[1, 1\], not \[2\]"):
        xc.QuantizedArray("int8", codes.astype("i1"), np.ones(2, "f4"))
    with pytest.raises(xc.InvalidInputError, match="codes must be int8, not int4"):
        xc.QuantizedArray("int8", codes, np.ones((1, 1), "f4"))


def test_a_decoded_value_that_does_not_fit_is_named():
    weights = WEIGHTS.copy()
    weights[1, 300], weights[5, 2] = 1e6, 1e6
    q = xc.quantize(weights, "fp8-block")
    with pytest.raises(xc.ConversionError, match=r"element \[1, 300\] = .* float16"):
        xc.dequantize(q, "float16")
    assert xc.dequantize(q, "float16", "saturate")[5, 2] == 65504


@pytest.mark.parametrize("shape", [4, np.int64(4), [4], np.array([4])])
def test_the_shape_to_unpack_may_be_numpys(shape):
    assert xc.unpack(np.uint8([0x21, 0x43]), "int4", shape).tolist() == [1, 2, 3, 4]
