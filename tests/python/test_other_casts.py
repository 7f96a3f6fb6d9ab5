"""Our casts beside three that others wrote. docs/numerics.md lists each difference allowed here."""

from pathlib import Path

import crosscast as xc
import gfloat
import gfloat.formats
import ml_dtypes
import numpy as np
import onnx
import pytest
from test_low_bit import FLOATS, INTEGERS, REALS, as_floats, every_value

NODE_TESTS = Path(onnx.__file__).parent / "backend/test/data/node"
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def floats():
    """Every bfloat16, and its two neighbours as a float32."""
    bits = np.arange(2**16, dtype="u4")[:, None] << 16
    return (bits + np.array([-1, 0, 1]).astype("u4")).ravel().view("f4")


def assert_same(actual, expected):
    actual, expected = as_floats(actual), as_floats(expected)
    assert np.array_equal(actual, expected, equal_nan=True)
    assert np.array_equal(np.signbit(actual[actual == 0]), np.signbit(expected[actual == 0]))


@pytest.mark.parametrize("name", REALS)
def test_ml_dtypes(name):
    codes, values = every_value(name), floats()
    assert_same(xc.asarray(codes, "float32"), codes.astype("f4"))
    if name in INTEGERS:
        whole = np.arange(-300, 300, dtype="i2")
        assert (
            xc.asarray(whole, name, mode="unchecked").numpy().tobytes()
            == whole.astype(codes.dtype).tobytes()
        )
        limits = ml_dtypes.iinfo(codes.dtype)
        values = values[(values > limits.min - 1) & (values < limits.max + 1)]
    elif name in FLOATS[2:]:
        values = values[~np.isnan(values)]
    elif name == "float8_e8m0fnu":
        values = values[~((values > 2.0**-127) & (values < 1.5 * 2.0**-127))]
    assert_same(xc.asarray(values, name, mode="unchecked"), values.astype(codes.dtype))


def fnuz(precision, bias):
    return gfloat.FormatInfo(
        "fnuz",
        8,
        precision,
        bias=bias,
        is_signed=True,
        domain=gfloat.Domain.Finite,
        has_nz=False,
        num_high_nans=0,
        has_subnormals=True,
        is_twos_complement=False,
    )


GFLOATS = {
    "float32": gfloat.formats.format_info_binary32,
    "float16": gfloat.formats.format_info_binary16,
    "bfloat16": gfloat.formats.format_info_bfloat16,
    "float8_e4m3fn": gfloat.formats.format_info_ocp_e4m3,
    "float8_e5m2": gfloat.formats.format_info_ocp_e5m2,
    "float8_e4m3fnuz": fnuz(4, 8),
    "float8_e5m2fnuz": fnuz(3, 16),
    "float6_e2m3fn": gfloat.formats.format_info_ocp_e2m3,
    "float6_e3m2fn": gfloat.formats.format_info_ocp_e3m2,
    "float4_e2m1fn": gfloat.formats.format_info_ocp_e2m1,
    "float8_e8m0fnu": gfloat.formats.format_info_ocp_e8m0,
}
ROUNDINGS = {
    "toward_zero": gfloat.RoundMode.TowardZero,
    "up": gfloat.RoundMode.TowardPositive,
    "down": gfloat.RoundMode.TowardNegative,
}


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize("name", GFLOATS)
def test_gfloat(name, rounding):
    singles = floats()
    singles = singles[np.isfinite(singles) & ((singles >= 2.0**-127) | (name != "float8_e8m0fnu"))]
    for values in singles, singles.astype("f8") * (1 + 2**-40):
        expected = gfloat.round_ndarray(
            GFLOATS[name], values.astype("f8"), ROUNDINGS[rounding], sat=True
        )
        assert_same(xc.asarray(values).to(name, mode="saturate", rounding=rounding), expected)


@pytest.mark.parametrize("folder", sorted(each.name for each in NODE_TESTS.glob("test_cast*")))
def test_onnx(folder):
    data = NODE_TESTS / folder / "test_data_set_0"
    source, expected = (
        onnx.numpy_helper.to_array(onnx.load_tensor(data / f"{name}_0.pb"))
        for name in ("input", "output")
    )
    name, array = expected.dtype.name, xc.asarray(source)
    if name in INTEGERS:  # ONNX wraps a float, which we saturate.
        actual = array.to("int64").to(name, mode="unchecked")
    elif name == "float8_e8m0fnu":
        actual = array.to(name, mode="saturate", rounding="up")
    else:
        saturates = name.startswith("float8") and "no_saturate" not in folder
        actual = array.to(name, mode="saturate" if saturates else "unchecked")
        if saturates:  # ONNX saturates an infinity even where the dtype has one.
            limit = float(ml_dtypes.finfo(expected.dtype).max)
            actual = xc.where(xc.isinf(actual), xc.copysign(limit, actual), actual)
    if name == "float4_e2m1fn":  # Its NaN becomes -0, and ours 0.
        expected = np.where(np.isnan(source), 0, expected.astype("f8"))
    assert_same(actual, expected)
