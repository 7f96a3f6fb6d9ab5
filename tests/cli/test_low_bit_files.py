"""Chosen roundings, and the low-bit and complex dtypes, in files."""

import ml_dtypes
import numpy as np
import pytest
from program import convert, refused
from safetensors.numpy import load_file, save_file
from tensor_files import assert_same, entry, read_tensors, write_safetensors

STOCHASTIC = "--dtype", "int8", "--rounding", "stochastic"


@pytest.mark.parametrize("source", ["f4", ">f8", "g"])
@pytest.mark.parametrize(("rounding", "function"), [("nearest", np.rint), ("up", np.ceil)])
def test_a_rounding_is_chosen(source, rounding, function):
    values = np.asfortranarray(np.arange(-12, 12).reshape(4, 6) / 4, source)
    np.save("in.npy", values)
    convert("in.npy", "out.npy", "--dtype", "int16", "--rounding", rounding)
    assert_same(np.load("out.npy"), np.ascontiguousarray(function(values), "i2"))


def test_draws_depend_on_neither_the_order_the_type_nor_the_tiles():
    def rounded(values, seed="3"):
        np.save("in.npy", values)
        convert("in.npy", "out.npy", *STOCHASTIC, "--seed", seed)
        return np.load("out.npy")

    quarters = np.full((2100, 2101), 0.25, "f4")
    expected = rounded(quarters)
    assert abs(expected.mean() - 0.25) < 0.001
    assert_same(rounded(np.asfortranarray(quarters, "f8")), expected)
    assert_same(rounded(np.asfortranarray(quarters[:9], "g")), expected[:9])
    assert not np.array_equal(rounded(quarters[:9], seed="4"), expected[:9])


def test_a_tensor_has_the_seed_that_its_name_gives():
    halves = np.full(1000, 0.5, "f4")
    save_file({"a": halves, "b": halves}, "in.safetensors")
    convert("in.safetensors", "out.safetensors", *STOCHASTIC, "--seed", "1")
    tensors = load_file("out.safetensors")
    assert not np.array_equal(tensors["a"], tensors["b"])

    np.save("a.npy", halves)
    convert("a.npy", "a.npy", *STOCHASTIC, "--seed", str(0xAF63DC4C8601EC8C ^ 1))  # FNV-1a of "a".
    assert_same(np.load("a.npy"), tensors["a"])


def test_a_bad_rounding_or_seed_is_refused():
    np.save("in.npy", np.zeros(2))
    assert 'did you mean "down"' in refused("in.npy", "out.npy", "--rounding", "donw")
    for seed in "-1", "1.5", str(2**64):
        assert "--seed" in refused("in.npy", "out.npy", *STOCHASTIC, "--seed", seed)


@pytest.mark.parametrize(
    ("name", "tag", "bits"), [("float4_e2m1fn", "F4", 4), ("float6_e3m2fn", "F6_E3M2", 6)]
)
def test_safetensors_packs_what_npy_gives_a_byte_each(name, tag, bits):
    codes = np.random.default_rng(0).integers(0, 2**bits, (301, 1004), "u1")
    values = codes.view(getattr(ml_dtypes, name)).astype("f4")
    packed = np.packbits(np.unpackbits(codes[..., None], -1, bits, "little"), bitorder="little")
    save_file({"w": values}, "in.safetensors")

    convert("in.safetensors", "small.safetensors", "--dtype", name)
    assert read_tensors("small.safetensors") == {"w": (tag, [301, 1004], packed.tobytes())}
    convert("small.safetensors", "w.npy")
    assert_same(np.load("w.npy").view("u1"), codes)
    convert("w.npy", "again.safetensors", "--input-dtype", name)
    assert read_tensors("again.safetensors") == read_tensors("small.safetensors")
    convert("again.safetensors", "out.safetensors", "--dtype", "f32", "--only", "w")
    assert_same(load_file("out.safetensors")["w"], values)


def test_what_cannot_be_packed_is_refused():
    np.save("odd.npy", np.zeros(3))
    np.save("columns.npy", np.zeros((2, 2), order="F"))
    assert "whole bytes" in refused("odd.npy", "out.safetensors", "--dtype", "fp4")
    assert "row-major" in refused("columns.npy", "out.safetensors", "--dtype", "fp4")
    assert "or write a .npy file" in refused("odd.npy", "out.safetensors", "--dtype", "int4")


def test_a_rarer_float_is_converted_only_if_it_is_named():
    write_safetensors("in.safetensors", {"s": entry("F8_E8M0", [2], 0, 2)}, bytes([126, 130]))
    assert "only if --only names them" in convert(
        "in.safetensors", "out.safetensors", "--dtype", "f32"
    )
    assert read_tensors("out.safetensors") == read_tensors("in.safetensors")
    convert("in.safetensors", "out.safetensors", "--dtype", "f32", "--only", "s")
    assert load_file("out.safetensors")["s"].tolist() == [0.5, 8]


def test_complex_numbers_are_converted():
    values = np.asfortranarray([[1, 2 + 0.1j], [3j, 4]], ">c16")
    np.save("in.npy", values)
    convert("in.npy", "out.safetensors", "--dtype", "complex64")
    assert read_tensors("out.safetensors")["in"] == ("C64", [2, 2], values.astype("c8").tobytes())
    assert "[0, 1] = 2+0.1j has an imaginary part" in refused(
        "in.npy", "out.npy", "--dtype", "f32", status=1
    )
