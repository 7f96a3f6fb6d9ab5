"""The accuracy of float32 functions, and the ten of them that give the same bits everywhere.

With CROSSCAST_SWEEP_STEP=1, the test of every float takes all 2^32, and `-s` prints its errors.
"""

import os
import zlib

import crosscast as xc
import numpy as np
import pytest
from scipy.special import erf

STEP = int(os.environ.get("CROSSCAST_SWEEP_STEP", "16381"))

#: A checksum of each one's results on `sample()`. No target, device or compiler may change it.
REPRODUCIBLE = {
    "cos": 0x6C8E3BE9,
    "erf": 0xD5C1F05F,
    "exp": 0x4431335F,
    "exp2": 0xA27575D1,
    "expm1": 0x57AF6DCC,
    "log": 0x70285326,
    "log1p": 0x8C096536,
    "log2": 0x24DE7902,
    "sin": 0x33135283,
    "tanh": 0xB0B4EE23,
}
#: The CPU makes the later ones from the ten. Theirs are the bounds of docs/builtins.md.
BOUNDS = dict.fromkeys(REPRODUCIBLE, 2) | dict(asinh=4, atanh=5, cbrt=2, cosh=4, log10=3, sinh=4)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def sample():
    """It has the zeros, the powers of two, the infinities and the neighbours of each."""
    edges = np.arange(0, 2**32, 2**23)[:, None] + [-1, 0, 1]
    return np.append(np.arange(0, 2**32, 65521), edges).astype("u4").view("f4")


def exactly(name, x):
    return (erf if name == "erf" else getattr(np, name))(x.astype("f8"))


def ulps_between(actual, exact):
    """Infinite where the two differ in sign, or in being finite."""
    actual, exact = xc.asarray(actual), xc.asarray(exact)
    rounded = xc.cast(exact, "float32", "unchecked")
    ulps = xc.ldexp(abs(actual - exact), 23 - xc.max(xc.ilogb(exact), -126))
    ulps = xc.where(xc.isfinite(rounded), ulps, xc.where(actual == rounded, 0.0, np.inf))
    ulps = xc.where((xc.signbit(actual) == xc.signbit(exact)) & ~xc.isnan(actual), ulps, np.inf)
    return xc.evaluate(xc.where(xc.isnan(actual) & xc.isnan(exact), 0.0, ulps))


def bits_of(values):
    """A NaN may have any sign and payload."""
    values = np.asarray(values)
    return np.where(np.isnan(values), np.uint32(0x7FC00000), values.view("u4"))


def computed(name, x, device="cpu"):
    return getattr(xc, name)(xc.asarray(x, device=device)).numpy()


@pytest.mark.parametrize("name", BOUNDS)
def test_every_float_is_within_the_bound(name):
    worst = (0, 0)
    length = STEP << 20
    for first in range(0, 2**32, length):
        x = np.arange(first, min(first + length, 2**32), STEP, "u4").view("f4")
        ulps = ulps_between(computed(name, x), exactly(name, x))
        at = xc.argmax(ulps)
        worst = max(worst, (ulps[at], x[at]))
    print(f"{name} is {worst[0]:.2f} ULP off at {worst[1]!r}")
    assert worst[0] <= BOUNDS[name]


@pytest.mark.parametrize("name", REPRODUCIBLE)
def test_every_float_gives_opencl_the_bits_of_the_cpu(name):
    if "opencl:0" not in xc.devices():
        pytest.skip("there is no OpenCL device")
    length = STEP << 22
    for first in range(0, 2**32, length):
        x = np.arange(first, min(first + length, 2**32), STEP, "u4").view("f4")
        a, b = (xc.asarray(computed(name, x, device)) for device in ("cpu", "opencl:0"))
        is_same = (a == b) & (xc.signbit(a) == xc.signbit(b)) | xc.isnan(a) & xc.isnan(b)
        assert xc.min(is_same), x[xc.argmin(is_same)]


@pytest.mark.parametrize("name", BOUNDS)
def test_each_simd_target_is_within_the_bound(simd_target, name):
    x = sample()
    assert xc.max(ulps_between(computed(name, x), exactly(name, x))) <= BOUNDS[name]


def test_each_simd_target_gives_the_same_bits(simd_target):
    assert {name: zlib.crc32(bits_of(computed(name, sample()))) for name in REPRODUCIBLE} == (
        REPRODUCIBLE
    )


def test_a_body_gives_the_same_bits(device):
    cases = "".join(f"if (k == {k}) return {name}(x);" for k, name in enumerate(REPRODUCIBLE))
    body = xc.function(f"float chosen(float x, int k) {{ {cases} return 0; }}")
    x = xc.asarray(sample(), device=device)
    ours = {name: zlib.crc32(bits_of(body(x, k).numpy())) for k, name in enumerate(REPRODUCIBLE)}
    assert ours == REPRODUCIBLE


@pytest.mark.parametrize("name", REPRODUCIBLE)
def test_flushing_changes_only_subnormal_arguments_and_results(name):
    xc.configure({"backends": [{"name": "opencl", "options": {"minimal_floats": True}}]})
    if "opencl:0" not in xc.devices():
        pytest.skip("there is no OpenCL device")
    x = sample()
    expected = computed(name, x)
    kept = ~np.any([(each != 0) & (abs(each) < 2.0**-126) for each in (x, expected)], axis=0)
    np.testing.assert_array_equal(
        bits_of(computed(name, x, "opencl:0"))[kept], bits_of(expected)[kept]
    )


def test_our_devices_say_that_their_math_is_reproducible():
    assert all("reproducible_math" in device.features for device in xc.devices())


def test_a_power_is_within_its_bound(simd_target):
    random = np.random.default_rng(0)
    special = np.float32([0, 1e-45, 0.5, 1, 2, 3, 2**24, 2**24 + 2, 3e38, np.inf, np.nan])
    special = np.append(special, -special)
    # The exponents take each base to anywhere in the range, and a little past it.
    bases = np.append(abs(sample()), random.uniform(0.5, 2, 200_000).astype("f4"))
    exponents = (random.uniform(-155, 135, bases.size) / np.log2(bases)).astype("f4")
    for x, y in (bases, exponents), (-bases, np.rint(exponents)), np.meshgrid(special, special):
        ours = xc.pow(xc.asarray(x), y).numpy()
        assert xc.max(ulps_between(ours, x.astype("f8") ** y.astype("f8"))) <= 16


@pytest.mark.parametrize("exponent", [0.5, -0.5, 1, -1, 2, -2, 3, 4])
def test_a_simple_power_has_the_special_values_of_any_other(device, exponent):
    x = sample()
    exact = x.astype("f8") ** np.full(x.shape, exponent, "f8")
    assert xc.max(ulps_between((xc.asarray(x, device=device) ** exponent).numpy(), exact)) <= 4
