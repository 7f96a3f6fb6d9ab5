"""An error names what a Python programmer can write, and not a C++ function or a flag."""

import crosscast as xc
import numpy as np
import pytest
from safetensors.numpy import save_file

FIRST = xc.function("long first(const long* values) { return values[0]; }")


@pytest.mark.parametrize(
    ("mistake", "remedy"),
    [
        (lambda a: a.T.reshape(-1), "copy the array first, with .to()"),
        (lambda a: xc.copy(0, a.broadcast_to((2, 2, 2))), "copy it first, with .to()"),
        (lambda a: FIRST(a.T), "copy it, with .to()"),
        (lambda a: -(a > 0), "use ^ or ~"),
        (lambda a: xc.configure({"plugin_paths": ["here"]}), "give an absolute one"),
    ],
)
def test_an_error_about_arrays(mistake, remedy):
    with pytest.raises(xc.InvalidInputError) as caught:
        mistake(xc.asarray([[1, 2], [3, 4]]))
    assert remedy in str(caught.value)


def test_an_error_about_devices(toy):
    with pytest.raises(xc.InvalidInputError, match=r"move one with \.to\(device\)"):
        xc.zeros(1) + xc.zeros(1, device=toy)


@pytest.mark.parametrize(
    ("source", "options", "remedy"),
    [
        ("--mode.safetensors", {"dtype": "f16"}, 'use mode="saturate" or dtype="bfloat16"'),
        ("--mode.safetensors", {"dtype": "f32", "mode": "exact"}, 'use mode="checked"'),
        ("--mode.safetensors", {"only": "--skip"}, 'no tensor matches only="--skip"'),
        ("--mode.safetensors", {"skip": "*"}, "skip= leaves none"),
        ("--mode.safetensors", {"input_dtype": "f16"}, "input_dtype= is for .npy inputs"),
        ("raw.npy", {}, 'say so with input_dtype="bfloat16"'),
        ("raw.npy", {"input_dtype": "f32"}, 'cannot be read with input_dtype="float32"'),
    ],
)
def test_an_error_about_a_file_keeps_the_users_own_words(tmp_path, source, options, remedy):
    save_file({"--dtype clone": np.array([1e6 + 0.1])}, tmp_path / "--mode.safetensors")
    np.save(tmp_path / "raw.npy", np.zeros(1, "V2"))
    with pytest.raises(ValueError, match=source) as caught:
        xc.convert_file(tmp_path / source, tmp_path / "out.npy", **options)
    assert remedy in str(caught.value)
    assert not isinstance(caught.value, xc.ConversionError) or "--dtype clone" in str(caught.value)


def test_a_warning_about_a_file(tmp_path):
    np.save(tmp_path / "a.npy", np.zeros(1))
    with pytest.warns(UserWarning, match="only= and skip= have no effect"):
        xc.convert_file(tmp_path / "a.npy", tmp_path / "b.npy", only="a")
