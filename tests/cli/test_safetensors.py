import json
import struct
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from program import convert, refused
from safetensors.numpy import load_file, save_file
from tensor_files import assert_same, entry, read_header, read_tensors, write_safetensors

FILES = ("in.safetensors", "out.safetensors")


@pytest.fixture
def model():
    random = np.random.default_rng(0)
    tensors = {
        "wte.weight": random.standard_normal((1001, 333), "f4"),
        "h.0.weight": random.standard_normal((7, 3)).astype("f2"),
        "h.0.norm": random.standard_normal(5, "f4"),
        "h[1]": np.array(1.5),
        "empty": np.zeros((0, 4), "f4"),
        "ids": np.arange(3),
        "mask": np.array([True, False, True]),
    }
    save_file(tensors, "in.safetensors", metadata={"format": "pt", "note": 'größer\n"'})
    return tensors


def changed(model):
    """The names of the output's tensors whose type is new. The others must be as they were."""
    after = load_file("out.safetensors")
    assert after.keys() == model.keys()
    for name, values in after.items():
        assert_same(values, model[name].astype(values.dtype))
    return {name for name in model if after[name].dtype != model[name].dtype}


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("bfloat16", "BF16"),
        ("float16", "F16"),
        ("float64", "F64"),
        ("float8_e4m3fn", "F8_E4M3"),
        ("float8_e5m2", "F8_E5M2"),
        ("int8", "I8"),
    ],
)
def test_dtype_applies_to_the_floating_point_tensors(model, name, code):
    convert(*FILES, "--dtype", name)
    expected = read_tensors("in.safetensors")
    for key, values in model.items():
        if values.dtype.kind == "f":
            cast = values.astype(getattr(ml_dtypes, name, name))
            expected[key] = (code, list(values.shape), cast.tobytes())
    assert read_tensors("out.safetensors") == expected
    assert read_header(FILES[1])[0]["__metadata__"] == read_header(FILES[0])[0]["__metadata__"]


@pytest.mark.usefixtures("model")
def test_without_a_dtype_the_library_s_own_file_comes_out_the_same():
    assert "copied 7 tensors" in convert(*FILES)
    assert Path(FILES[1]).read_bytes() == Path(FILES[0]).read_bytes()


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        (["--only", "ids"], {"ids"}),
        (["--only", "h.?.*", "--only", "m[a-z]sk"], {"h.0.weight", "h.0.norm", "mask"}),
        (["--only", "h[1]", "--only", "empty"], {"empty"}),
        (["--skip", "*.weight", "--skip", "empty"], {"h.0.norm"}),
        (["--only", "h.*", "--skip", "*norm"], {"h.0.weight"}),
    ],
)
def test_patterns_choose_the_tensors(model, patterns, names):
    assert "warning" not in convert(*patterns, *FILES, "--dtype", "f64")
    assert changed(model) == names


def test_a_pattern_that_matches_nothing_is_reported(model):
    message = refused(*FILES, "--dtype", "f16", "--only", "wte")
    assert 'no tensor matches --only "wte"; it has "ids"' in message
    messages = convert(*FILES, "--dtype", "f16", "--only", "ids", "--only", "x", "--skip", "y")
    assert 'matches --only "x"' in messages
    assert 'matches --skip "y"' in messages
    assert changed(model) == {"ids"}


def test_a_dtype_that_applies_to_nothing_is_reported():
    save_file({"ids": np.arange(3)}, "in.safetensors")
    assert "--dtype applied to no tensor" in convert(*FILES, "--dtype", "int8")


def test_every_tensor_is_aligned(model):
    convert(*FILES, "--dtype", "int8", "--only", "ids")
    header, data_start = read_header("out.safetensors")
    assert data_start % 8 == 0
    for name in model.keys() - {"ids"}:
        assert header[name]["data_offsets"][0] % model[name].itemsize == 0


def test_a_npy_output_takes_exactly_one_tensor(model):
    assert "pick one with --only" in refused("in.safetensors", "out.npy")
    assert "pick one with --only" in refused("in.safetensors", "out.npy", "--only", "h.*")
    assert "--skip leaves none" in refused("in.safetensors", "out.npy", "--skip", "*")
    convert("in.safetensors", "out.npy", "--only", "wte.weight", "--dtype", "f16")
    assert_same(np.load("out.npy"), model["wte.weight"].astype("f2"))


@pytest.mark.parametrize("spaces", range(4))
def test_misaligned_data_is_read(spaces):
    header = {"b": entry("F32", [2], 1, 9), "a": entry("U8", [1], 0, 1)}
    text = b" " * spaces + json.dumps(header).encode()
    write_safetensors("in.safetensors", text, b"\7" + struct.pack("<2f", 1, -2))
    convert(*FILES, "--dtype", "f64")
    tensors = load_file("out.safetensors")
    assert (tensors["a"].tolist(), tensors["b"].tolist()) == ([7], [1, -2])


@pytest.mark.parametrize(
    "header",
    [
        {},
        {"__metadata__": {}},
        {"a": entry("F32", [0, 2**62, 2**62], 0, 0), "__metadata__": {"a": "}", "": "\0"}},
        {"": entry("U8", [0], 0, 0), '"\\\n\0🙂': entry("U8", [0] * 64, 0, 0)},
    ],
)
def test_a_header_without_data_round_trips(header):
    write_safetensors("in.safetensors", header)
    convert(*FILES)
    assert read_header("out.safetensors")[0] == header
    assert read_tensors("out.safetensors") == read_tensors("in.safetensors")


def test_what_the_library_ignores_is_ignored():
    tensor = {"x": [{"dtype": 1, "shape": [None]}], **entry("U8", [], 0, 1), "y": -1.5}
    write_safetensors("in.safetensors", {"__metadata__": None, "a": tensor}, b"\7")
    convert(*FILES)
    assert read_tensors("out.safetensors") == {"a": ("U8", [], b"\7")}


@pytest.mark.parametrize(
    ("code", "bits"),
    [
        ("C64", 64),
        ("F8_E8M0", 8),
        ("F8_E4M3FNUZ", 8),
        ("F8_E5M2FNUZ", 8),
        ("F6_E2M3", 6),
        ("F6_E3M2", 6),
        ("F4", 4),
    ],
)
def test_other_valid_dtypes_pass_through(code, bits):
    header = {"other": entry(code, [2, 4], 0, bits), "w": entry("F32", [], bits, bits + 4)}
    write_safetensors("in.safetensors", header, bytes(range(bits)) + struct.pack("<f", 1))
    assert 'left "other" unchanged' in convert(*FILES, "--dtype", "f16")

    # Read by hand, since older releases of the library do not know all of these.
    header, data_start = read_header("out.safetensors")
    start, end = header["other"]["data_offsets"]
    assert header["other"] == entry(code, [2, 4], start, end)
    assert Path("out.safetensors").read_bytes()[data_start:][start:end] == bytes(range(bits))
    assert header["w"]["dtype"] == "F16"


WHOLE = entry("U8", [4], 0, 4)
WHOLE_TEXT = json.dumps(WHOLE).encode()


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ({"a": entry("U8", [5], 0, 5)}, 'truncated: tensor "a" needs 5 bytes, and only 4'),
        ({"a": entry("U8", [3], 0, 3)}, "last 1 bytes belong to no tensor"),
        ({"a": entry("U8", [3], 1, 4)}, 'bytes before tensor "a" belong to no tensor'),
        ({"a": entry("U8", [1], 2**63 - 2, 2**63 - 1)}, "belong to no tensor"),
        ({"a": WHOLE, "b": entry("U8", [2], 2, 4)}, 'tensor "b" overlaps tensor "a"'),
        ({"a": entry("F32", [2], 0, 4)}, "which is 8 bytes, but its data_offsets span 4"),
        ({"a": entry("F4", [7], 0, 4)}, "does not end at a whole byte"),
        ({"a": entry("U8", [2**62, 2**62], 0, 4)}, "overflows"),
        ({"a": entry("U8", [4], 4, 0)}, "a start and an end"),
        ({"a": entry("U8", [4], 0, 2**64 - 1)}, "a start and an end"),
        ({"a": {**WHOLE, "data_offsets": [0]}}, "a start and an end"),
        ({"a": entry("U8", [-4], 0, 4)}, 'needs a "shape"'),
        ({"a": entry("U8", [4.0], 0, 4)}, 'needs a "shape"'),
        ({"a": entry("U8", [[4]], 0, 4)}, 'needs a "shape"'),
        ({"a": entry("U8", [4] + [1] * 64, 0, 4)}, "at most 64 extents"),
        ({"a": entry("F31", [4], 0, 4)}, 'unknown dtype "F31"'),
        ({"a": entry(8, [4], 0, 4)}, '"dtype" that is a string'),
        ({"a": {"dtype": "U8", "shape": [4]}}, 'has no "data_offsets"'),
        ({"a": 4}, "must be described by a JSON object"),
        ({"a": WHOLE, "__metadata__": {"step": 1}}, "must be an object of strings"),
        (b'{"a":%s,"a":%s}' % (WHOLE_TEXT, WHOLE_TEXT), 'two tensors named "a"'),
        (b'{"a":{"shape":[],"shape":[]}}', "the same field twice"),
        (b'{"__metadata__":{},"__metadata__":{}}', "twice"),
        (b'{"a":{"x":' + b"[" * 200, "limit of 128 levels"),
        (b'{"\xff":%s}' % WHOLE_TEXT, "not valid JSON in UTF-8"),
        (b'{"a":%s} x' % WHOLE_TEXT, "not valid JSON"),
        (b'{"a":', "not valid JSON"),
    ],
)
def test_a_bad_header_is_refused_with_the_cause(header, cause):
    write_safetensors("in.safetensors", header, bytes(4))
    message = refused(*FILES)
    assert message.startswith("crosscast: in.safetensors: ")
    assert cause in message


@pytest.mark.parametrize(("length", "cause"), [(100, "truncated"), (2**40, "format's limit")])
def test_a_wrong_header_length_is_refused(length, cause):
    Path("in.safetensors").write_bytes(struct.pack("<Q", length) + b"{}")
    assert cause in refused(*FILES)


def test_the_reserved_name_is_not_written():
    np.save("__metadata__.npy", np.ones(1))
    assert "reserved" in refused("__metadata__.npy", "out.safetensors")
