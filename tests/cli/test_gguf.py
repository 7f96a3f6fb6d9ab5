"""GGUF files, as gguf-py writes and decodes them."""

import struct
from pathlib import Path

import gguf
import numpy as np
import pytest
from model_folders import BF16, load, normal, save_json
from program import convert, crosscast, refused, report
from tensor_files import assert_same

Type = gguf.GGMLQuantizationType
TYPES = ["Q4_0", "Q4_1", "Q5_0", "Q5_1", "Q8_0", "Q4_K", "Q5_K", "Q6_K", "MXFP4"]


def write(tensors, alignment=None):
    writer = gguf.GGUFWriter("in.gguf", "llama")
    writer.add_token_list(["a", "b"])
    writer.add_array("nested", [[1, 2], [3]])
    writer.add_float32("scale", 0.5)
    if alignment:
        writer.add_custom_alignment(alignment)
    for name, (values, kind) in tensors.items():
        writer.add_tensor(name, values, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def noise(kind, *shape):
    """Every bit is random, so the scales take in subnormals, infinity and NaN."""
    size = gguf.GGML_QUANT_SIZES[kind][1]
    return np.random.default_rng(0).integers(0, 256, (*shape[:-1], shape[-1] * size), "u1")


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", TYPES)
def test_blocks_decode_to_the_bits_of_gguf_py(name):
    blocks = noise(Type[name], 2, 700, 9)
    write({"w": (blocks, Type[name])})
    convert("in.gguf", "out.npy", "--dtype", "f32")
    actual, expected = np.load("out.npy"), gguf.dequantize(blocks, Type[name])
    assert np.array_equal(np.isnan(actual), np.isnan(expected))
    assert_same(actual[~np.isnan(actual)], expected[~np.isnan(expected)])


@pytest.mark.parametrize("alignment", [None, 4, 256])
def test_plain_tensors_and_keys_come_too(alignment):
    weights = normal(3, 64)
    blocks = gguf.quantize(weights, Type.Q8_0)
    write(
        {
            "odd": (normal(3, dtype="f2"), None),
            "w": (blocks, Type.Q8_0),
            "n": (np.arange(6).reshape(2, 3), None),
        },
        alignment,
    )
    found = report("inspect", "in.gguf")
    assert {"general.architecture": "llama", "scale": "0.5"}.items() <= found["metadata"].items()
    assert {"shape": [3, 64], "scheme": "gguf.q8_0", "bytes": 204}.items() <= found["tensors"][
        "w"
    ].items()

    convert("in.gguf", "out.safetensors", "--dtype", "bf16")
    assert_same(load("out.safetensors")["w"], gguf.dequantize(blocks, Type.Q8_0).astype(BF16))
    assert load("out.safetensors")["n"].tolist() == [[0, 1, 2], [3, 4, 5]]
    crosscast("diff", "in.gguf", "out.safetensors", "--tolerance", "0.004")
    assert "which only GGUF can hold" in refused("in.gguf", "raw.safetensors")
    convert("in.gguf", "raw.safetensors", "--raw")
    assert_same(load("raw.safetensors")["w"], blocks)


def test_a_type_that_no_plugin_decodes_is_listed_and_refused():
    write({"w": (noise(Type.Q2_K, 1, 1), Type.Q2_K)})
    assert report("inspect", "in.gguf")["tensors"]["w"]["scheme"] == "gguf.q2_k"
    assert "gguf.q2_k: no plugin" in refused("in.gguf", "out.npy", "--dtype", "f32")
    write({"w": (noise(Type.Q8_0, 1, 1), Type.Q8_0)})
    save_json("cpu.json", {"backends": [{"name": "cpu"}]})
    assert "gguf.q8_0: no plugin" in refused(
        "in.gguf", "out.npy", "--dtype", "f32", "--config", "cpu.json"
    )


def header(tensors=0, keys=0, version=3):
    return b"GGUF" + struct.pack("<IQQ", version, tensors, keys)


def text(word):
    return struct.pack("<Q", len(word)) + word


def record(shape, kind=0, offset=0, name=b"w"):
    return text(name) + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, kind, offset)


BAD = {
    "ends too soon": header(1),
    "only 2 and 3": header(version=1),
    "big-endian": header(version=3 << 24),
    "limit of 250000 tensors": header(2**60),
    "limit of 65,536 keys": header(keys=2**60),
    "limit of 65,535 bytes": header(keys=1) + struct.pack("<Q", 2**63),
    "limit of 16 MiB": header(keys=1) + text(b"k") + struct.pack("<IQ", 8, 2**63),
    "its header ends": header(keys=1) + text(b"k") + struct.pack("<IIQ", 9, 10, 2**62),
    "limit of 8 levels": header(keys=1)
    + text(b"k")
    + b"\x09\0\0\0"
    + struct.pack("<IQ", 9, 1) * 99,
    "power of two": header(keys=1) + text(b"general.alignment") + struct.pack("<II", 4, 0),
    "more than 4 axes": header(1) + record([1] * 5),
    "size overflows": header(1) + record([2**40, 2**40]),
    "unknown type 99": header(1) + record([1], 99),
    "not whole blocks": header(1) + record([33], 8),
    "not aligned": header(1) + record([1], offset=1),
    "ends before": header(1) + record([1], offset=2**62),
    "overlaps": header(2) + record([1]) + record([1], name=b"v") + bytes(64),
    "two tensors named": header(2) + record([1]) + record([1], offset=32) + bytes(99),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_refused(cause):
    Path("in.gguf").write_bytes(BAD[cause])
    assert cause in refused("in.gguf", "out.safetensors")
