"""What plugins bring to Python: named kernels and dtypes."""

import re
from pathlib import Path

import crosscast as xc
import numpy as np
import pytest


@pytest.fixture
def scale(abacus_plugin):
    xc.configure({"backends": [{"path": abacus_plugin}]})
    return xc.Kernel("abacus.scale")


def test_a_kernel_describes_itself(scale):
    assert {device: device.kernels for device in xc.devices()} == {
        "cpu": [],
        "abacus:0": ["abacus.scale"],
    }
    assert scale.name == "abacus.scale"
    assert scale.versions[1] == (
        "abacus:0",
        "(x: float64[...], factor: float64) -> (y: float64[...])",
    )
    assert "float32[...]) on abacus:0" in repr(scale)
    assert scale.accepts(["f32"], [np.float32])
    assert not scale.accepts(["f32"], ["f64"])
    with pytest.raises(xc.BackendError, match=r'did you mean "abacus\.scale"'):
        xc.Kernel("abacus.scael")
    with pytest.raises(xc.BackendError, match="cpu: unknown kernel"):
        xc.Kernel("abacus.scale", "cpu")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_kernel_takes_any_librarys_arrays(scale, dtype):
    x = np.arange(6, dtype=dtype).reshape(2, 3)
    y = np.zeros_like(x)
    assert scale.call([x.T], [y.T], [2]) == "abacus:0"
    np.testing.assert_array_equal(y, x * 2)

    there = xc.asarray(x, device="abacus")
    assert scale.try_call([there + 1], [there], [np.float16(0.5)]) == "abacus:0"
    np.testing.assert_array_equal(there.numpy(), (x + 1) / 2)


def test_a_kernel_refuses_other_arguments(scale):
    x = np.ones(2, np.float32)
    assert scale.try_call([x], [x[:1]], [2]) is None
    with pytest.raises(xc.InvalidInputError, match=r"y must have the shape \[2\], not \[1\]"):
        scale.call([x], [x[:1]], [2])
    with pytest.raises(xc.ConversionError, match="the scalar factor = 1e"):
        scale.call([x], [x], [1e300])
    with pytest.raises(TypeError, match="`inputs` must be a list"):
        scale.call(x, [x], [2])
    with pytest.raises(TypeError, match="must be one number"):
        scale.call([x], [x], [x])
    with pytest.raises(TypeError, match="cannot write into this list"):
        scale.call([x], [[0, 0]], [2])


def test_the_manuals_example_runs(scale):
    page = (Path(__file__).parents[2] / "docs/kernels.md").read_text()
    (block,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(block, {})


def test_a_plugins_dtype_is_listed_and_goes_into_files(toy, tmp_path):
    assert {device: device.dtypes for device in xc.devices()} == {"cpu": [], toy: ["toy.fixed"]}
    source, raw, out = (tmp_path / f"{name}.npy" for name in ("in", "raw", "out"))
    np.save(source, [1.5, 300, 40000])

    with pytest.raises(xc.ConversionError, match='use mode="saturate"') as caught:
        xc.convert_file(source, raw, "toy.fixed")
    assert (caught.value.index, caught.value.value) == ((2,), 40000)
    with pytest.raises(xc.InvalidInputError, match="a built-in type with dtype="):
        xc.convert_file(source, tmp_path / "out.safetensors", "toy.fixed")

    xc.convert_file(source, raw, "toy.fixed", "saturate")
    xc.convert_file(raw, out, "int32", input_dtype="toy.fixed")
    assert np.load(out).tolist() == [1, 300, 32767]
    with pytest.raises(xc.ConversionError) as caught:
        xc.convert_file(raw, out, "int8", input_dtype="toy.fixed")
    assert (caught.value.value, caught.value.source_dtype) == (300, "toy.fixed")
