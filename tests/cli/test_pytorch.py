"""PyTorch's checkpoints, put together by hand. tests/models has those that PyTorch itself saves."""

import pickle
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from model_folders import load, load_json, save, save_json
from program import convert, refused, report
from tensor_files import assert_same

STORAGE = np.arange(6000, dtype="f4")


def plain(value):
    """The opcodes that push it, with no use of the memo."""
    if isinstance(value, bytes):
        return value
    if isinstance(value, str):
        return b"X" + struct.pack("<I", len(value.encode())) + value.encode()
    if isinstance(value, dict):
        return b"}(" + b"".join(plain(k) + plain(v) for k, v in value.items()) + b"u"
    if isinstance(value, tuple):
        return b"(" + b"".join(map(plain, value)) + b"t"
    return pickle.dumps(value, 2)[2:-1]


def tensor(offset, shape, strides, *more, key="0"):
    storage = plain(("storage", b"ctorch\nFloatStorage\n", key, "cpu", len(STORAGE))) + b"Q"
    arguments = storage, offset, shape, strides, False, {}, *more
    return b"ctorch._utils\n_rebuild_tensor_v2\n" + plain(arguments) + b"R"


def write(value, path="in.pt", order="little", method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("any name/data.pkl", b"\x80\x02" + plain(value) + b".")
        archive.writestr("any name/byteorder", order)
        archive.writestr(
            "any name/data/0", STORAGE.astype(">f4" if order == "big" else "<f4").tobytes()
        )


@pytest.mark.parametrize("order", ["little", "big"])
def test_any_view_of_a_shared_storage_comes_out_right(order):
    random = np.random.default_rng(0)
    views = {"scalar": (5, (), ()), "none": (9999, (0, 3), (3, 1)), "far": (1, (3, 2), (2500, 1))}
    for number in range(200):
        rank = random.integers(1, 5)
        shape, strides = random.integers(1, 7, rank), random.choice([0, 1, 2, 6, 36, 250], rank)
        views[f"view{number}"] = number, tuple(shape.tolist()), tuple(strides.tolist())
    write({name: tensor(*view) for name, view in views.items()}, order=order)
    convert("in.pt", "out.safetensors", "--dtype", "f64")
    for name, actual in load("out.safetensors").items():
        offset, shape, strides = views.pop(name)
        view = np.lib.stride_tricks.as_strided(STORAGE[offset:], shape, [4 * s for s in strides])
        assert_same(actual, view.astype("f8", order="C"))
    assert not views


def test_nested_values_get_dotted_names():
    one = tensor(0, (1,), (1,))
    write({"model": {"a": one, 3: (one, one)}, "epoch": 7, "rate": 0.5, "best": None})
    found = report("inspect", "in.pt")
    assert list(found["tensors"]) == ["model.a", "model.3.0", "model.3.1"]
    assert found["metadata"] == {"epoch": "7", "rate": "0.5"}
    write(one)
    assert list(report("inspect", "in.pt")["tensors"]) == ["in"]


def test_a_folder_of_them_becomes_one_of_safetensors():
    names = {each: f"pytorch_model-0000{n}-of-00002.bin" for n, each in enumerate("ab", 1)}
    save_json("in/pytorch_model.bin.index.json", {"weight_map": names})
    for name, file in names.items():
        write({name: tensor(0, (2,), (1,))}, f"in/{file}")
    Path("in/training_args.bin").write_text("no tensors")
    convert("in", "out")
    assert load("out").keys() == {"a", "b"}
    assert load_json("out/model.safetensors.index.json")["weight_map"]["a"].startswith(
        "model-00001"
    )
    assert Path("out/training_args.bin").exists()

    write({}, "out/pytorch_model.bin")
    assert 'left out "pytorch_model.bin"' in convert("out", "again")


def doubled(times):
    """A tuple of two of a tuple of two of..., by the memo."""
    return b"Nq\0" + b"h\0\x86q\0" * times


BAD = {
    'names "pathlib.Path.touch", which is not allowed': b"cpathlib\nPath.touch\n"
    + plain(("ran",))
    + b"R",
    'names "builtins.print"': plain("builtins") + plain("print") + b"\x93",
    'names "torch.nn.modules.linear.Linear"': b"ctorch.nn.modules.linear\nLinear\n",
    'has the opcode "i"': b"(ibuiltins\nprint\n",
    "damaged before byte": b"h\5",
    "limit of 64 levels": b"]q\0h\0a",
    "limit of 2,000,000 values": doubled(60),
    "limit of 2,000,000 opcodes": b"N" * 2_000_001,
    "limit of 32 MiB": plain("x" * (32 << 20)),
    "reaches outside its storage": {"w": tensor(1, (6000,), (1,))},
    '"far" reaches outside': {"far": tensor(0, (3,), (2**62,))},
    "is not described as": {"w": tensor(0, (2,), (-1,))},
    "repeat their storage past the limit": {"w": tensor(0, (2**40,), (0,))},
    "which the archive lacks": {"w": tensor(0, (1,), (1,), key="../1")},
    "resolve_neg()": {"w": tensor(0, (1,), (1,), {"neg": True})},
    'two tensors named "a.b"': {"a": {"b": tensor(0, (), ())}, "a.b": tensor(0, (), ())},
}


@pytest.mark.parametrize("cause", BAD)
def test_anything_else_is_refused_and_nothing_runs(cause):
    write(BAD[cause])
    assert cause in refused("in.pt", "out.safetensors")


def test_other_forms_are_named():
    write({"w": tensor(0, (), ())}, method=zipfile.ZIP_DEFLATED)
    assert "is compressed" in refused("in.pt", "out.safetensors")
    Path("in.pt").write_bytes(pickle.dumps(0x1950A86A20F9469CFC6C, 2))
    assert "PyTorch before 1.6" in refused("in.pt", "out.safetensors")
    write({})
    assert "are read, but not written" in refused("in.pt", "out.pt")


def test_an_adapter_does_not_supersede_the_model():
    save("in/adapter_model.safetensors", {"lora": STORAGE})
    write({"w": tensor(0, (2,), (1,))}, "in/pytorch_model.bin")
    convert("in", "out")
    assert load("out").keys() == {"lora", "w"}
