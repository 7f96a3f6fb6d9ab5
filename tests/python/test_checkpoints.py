"""`load` and `save`, and `convert_file` on whole models."""

import logging
import os
from pathlib import Path

import crosscast as xc
import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, basic_indices
from safetensors.numpy import load_file

WEIGHTS = np.random.default_rng(0).normal(0, 0.1, (600, 512)).astype("f4")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("path", ["a.safetensors", "a.npz"])
def test_what_is_saved_from_any_device_loads_onto_any(path, device):
    tensors = {
        "w": xc.asarray(WEIGHTS, device=device).T[::-1],
        "half": WEIGHTS[:2].astype(ml_dtypes.bfloat16),
        "nibbles": xc.asarray([0.5, -6], "fp4"),
        "sum": xc.asarray([1, 2]) + 1,
        "größe": 3,
        "none": np.zeros((0, 2), "c8"),
    }
    xc.save(path, tensors)
    loaded = xc.load(path, device)
    assert loaded.keys() == tensors.keys()
    for name, array in loaded.items():
        expected = xc.asarray(tensors[name])
        assert (array.device, array.dtype, array.shape) == (device, expected.dtype, expected.shape)
        assert array.numpy().tobytes() == expected.numpy().tobytes()


@given(st.data(), array_shapes(min_dims=1, max_dims=4, max_side=9))
def test_any_view_is_saved_in_row_major_order(data, shape):
    values = np.arange(np.prod(shape)).reshape(shape).T
    view = values[data.draw(basic_indices(values.shape))]
    xc.save("a.npy", {"any name": view})
    assert np.array_equal(np.load("a.npy"), view)


def test_floats_are_converted_on_the_way_and_metadata_is_kept():
    xc.save("a.safetensors", {"w": WEIGHTS, "ids": [300]}, {"step": "7"}, dtype="float16")
    assert np.array_equal(load_file("a.safetensors")["w"], WEIGHTS.astype("f2"))
    loaded = xc.load("a.safetensors", dtype=np.float64)
    assert (loaded["w"].dtype, loaded["ids"].dtype, loaded.metadata) == (
        "float64",
        "int64",
        {"step": "7"},
    )


def test_a_tensor_is_read_only_when_it_is_asked_for():
    xc.save("a.safetensors", {"fine": [1.0], "large": [[1, 1e6]]})
    loaded = xc.load("a.safetensors", dtype="f16")
    assert ("large" in loaded, "absent" in loaded, loaded["fine"].tolist()) == (True, False, [1])
    with pytest.raises(xc.ConversionError, match=r'a.safetensors: tensor "large"\[0, 1\]'):
        loaded["large"]
    with pytest.raises(KeyError):
        loaded["absent"]
    assert xc.load("a.safetensors", dtype="f16", mode="saturate")["large"][0, 1] == 65504

    xc.save(
        "a.safetensors", {"fine": [2.0]}
    )  # A new file takes its name, and the old one stays open.
    assert loaded["fine"].tolist() == [1]
    loaded = xc.load("a.safetensors")
    os.truncate("a.safetensors", 9)
    with pytest.raises(xc.FileError, match="shrank"):
        loaded["fine"]


@pytest.mark.parametrize("scheme", ["fp8-block", "int4", "mxfp4"])
def test_a_dtype_dequantises(scheme, device, caplog):
    xc.save("a.safetensors", {"l.weight": WEIGHTS, "l.bias": WEIGHTS[0]})
    with caplog.at_level(logging.INFO, "crosscast"):
        assert xc.convert_file("a.safetensors", "small", quantize=scheme, device=device)[:2] == (
            2,
            1,
        )
    assert '"l.bias"' in caplog.text
    assert "l.weight_scale" in xc.load("small")
    assert "l.weight_scale" in xc.load("small", dtype="f32", raw=True)
    loaded = xc.load("small", device, "f32")
    assert sorted(loaded) == ["l.bias", "l.weight"]
    assert np.array_equal(
        loaded["l.weight"].numpy(), xc.dequantize(xc.quantize(WEIGHTS, scheme)).numpy()
    )


def test_raw_bytes_need_their_dtype():
    xc.save("a.npy", {"w": xc.asarray([1.5], "bf16")})
    with pytest.raises(xc.InvalidInputError, match='input_dtype="bfloat16"'):
        xc.load("a.npy")
    assert xc.load("a.npy", input_dtype="bf16")["a"].tolist() == [1.5]


@pytest.mark.parametrize(
    ("path", "tensors", "options", "error", "cause"),
    [
        ("a.npy", {"a": 1, "b": 2}, {}, ValueError, "exactly one array"),
        ("a.npz", {"a": 1}, {"metadata": {"k": "v"}}, ValueError, "cannot hold metadata"),
        ("a.npz", {"a\0": 1}, {}, ValueError, "has a NUL"),
        ("a.gguf", {"a": 1}, {}, ValueError, "must end in"),
        ("a.safetensors", {"__metadata__": 1}, {}, ValueError, "reserved"),
        ("a.safetensors", {"a": xc.zeros(2, "int4")}, {}, ValueError, "cannot hold"),
        ("a.safetensors", {"a": [1e9]}, {"dtype": "f16"}, OverflowError, "does not fit"),
        ("a.safetensors", {"a": 1}, {"metadata": {"k": 1}}, TypeError, "must be strings"),
        ("a.safetensors", {"\udc80": 1}, {}, UnicodeError, "surrogates"),
        ("a.safetensors", np.zeros(2), {}, TypeError, "takes a mapping"),
    ],
)
def test_a_bad_save_leaves_the_old_file(path, tensors, options, error, cause):
    Path(path).write_text("old")
    with pytest.raises(error, match=cause):
        xc.save(path, tensors, **options)
    assert [file.read_text() for file in Path().iterdir()] == ["old"]


def test_an_array_of_strings_is_left_out_with_a_warning():
    np.savez("a.npz", labels=["a", "b"], w=[1, 2])
    with pytest.warns(UserWarning, match='hold no numbers: "labels"'):
        tensors = xc.load("a.npz")
    assert (repr(tensors), tensors["w"].tolist()) == ("<crosscast.Checkpoint of ['w']>", [1, 2])


def test_a_checkpoint_or_a_quantised_array_is_not_taken_for_an_array():
    xc.save("a.npy", {"a": WEIGHTS})
    with pytest.raises(TypeError, match="pick one by its name"):
        xc.mean(xc.load("a.npy"))
    with pytest.raises(TypeError, match="take its codes and scales"):
        xc.save("b.npz", {"w": xc.quantize(WEIGHTS, "fp8")})


def test_saving_with_a_dtype_never_casts_codes():
    q = xc.quantize(WEIGHTS, "fp8")
    parts = {"up.weight": q.codes, "up.weight_scale": q.scales}
    with pytest.raises(xc.InvalidInputError, match='weight" is codes with scales'):
        xc.save("a.safetensors", parts, dtype="bfloat16")
    assert not Path("a.safetensors").exists()
    xc.save("a.safetensors", parts)
    assert xc.load("a.safetensors", dtype="f32")["up.weight"].tolist() == xc.dequantize(q).tolist()


def count_reads():
    counters = dict(line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())
    return int(counters["syscr"])


def test_an_archive_is_not_searched_for_its_directory_again_for_each_array():
    count = 1000
    np.savez("a.npz", *(np.int32([k]) for k in range(count)))
    before = count_reads()
    assert [array.tolist() for array in xc.load("a.npz").values()] == [[k] for k in range(count)]
    assert count_reads() - before < 15 * count
