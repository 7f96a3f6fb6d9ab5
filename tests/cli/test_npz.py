"""NumPy's archives."""

import io
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from model_folders import BF16, E4M3, load, normal, save
from program import convert, crosscast, refused
from tensor_files import assert_same

ARRAYS = {
    "w": normal(700, 500),
    "columns/größe": np.asfortranarray(normal(30, 20, dtype=">f8")),
    "none": np.zeros((0, 2), "f4"),
    "one": np.array(7),
}


def npy_of(values):
    file = io.BytesIO()
    np.save(file, values)
    return file.getvalue()


def write_zip(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile("in.npz", "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


@pytest.mark.parametrize("savez", [np.savez, np.savez_compressed])
def test_it_is_read_and_written_as_numpy_does(savez):
    savez("in.npz", **ARRAYS)
    convert("in.npz", "out.npz", "--dtype", "f16")
    assert zipfile.ZipFile("out.npz").testzip() is None
    written = np.load("out.npz")
    assert list(written) == list(ARRAYS)
    for name, values in ARRAYS.items():
        assert_same(written[name], values.astype("f2" if values.ndim else "i8", order="C"))


def test_an_archive_may_be_empty_or_have_other_members():
    np.savez("in.npz")
    convert("in.npz", "out.npz")
    assert list(np.load("out.npz")) == []
    write_zip({"a.npy": npy_of(1), "notes.txt": "x", "__MACOSX/._a.npy": "x"})
    assert 'such as "notes.txt"' in convert("in.npz", "out.npy")


def test_the_types_that_numpy_lacks_come_back():
    tensors = {
        "a": normal(4, dtype=BF16),
        "b": normal(4, dtype=E4M3),
        "c": np.arange(3, dtype="u2"),
    }
    save("in.safetensors", tensors)
    convert("in.safetensors", "ours.npz")
    crosscast("diff", "in.safetensors", "ours.npz")

    np.savez("theirs.npz", a=tensors["a"], c=tensors["c"])
    assert "--input-dtype bfloat16" in refused("theirs.npz", "out.safetensors")
    convert("theirs.npz", "out.safetensors", "--input-dtype", "bf16")
    assert [load("out.safetensors")[name].dtype for name in "ac"] == [BF16, "u2"]


@pytest.mark.parametrize("savez", [np.savez, np.savez_compressed])
def test_damage_is_noticed(savez):
    savez("in.npz", w=ARRAYS["w"])
    data = bytearray(Path("in.npz").read_bytes())
    data[len(data) // 2] ^= 1
    Path("in.npz").write_bytes(data)
    assert 'its member "w.npy" is damaged' in refused("in.npz", "out.npz")
    Path("in.npz").write_bytes(data[:-30])
    assert "is truncated or damaged" in refused("in.npz", "out.npz")


def test_what_inflates_without_end_is_refused_at_once():
    member = npy_of(np.zeros(3))
    write_zip({"w.npy": member + bytes(50 << 20)})
    assert f"has {50 << 20} bytes after its array" in refused("in.npz", "out.npz")

    data = bytearray(Path("in.npz").read_bytes())
    for size, cause in (len(member), "its checksum is wrong"), (2**31, "claims more bytes"):
        for place in 22, data.rindex(b"PK\1\2") + 24:
            struct.pack_into("<I", data, place, size)
        Path("in.npz").write_bytes(data)
        assert cause in refused("in.npz", "out.npz")


def test_other_archives_are_refused_with_the_cause():
    write_zip({"w.npy": npy_of(1)}, zipfile.ZIP_BZIP2)
    assert "neither stored nor deflated" in refused("in.npz", "out.npz")
    write_zip({"w.npy": "text"})
    assert "in.npz/w.npy: is not a .npy file" in refused("in.npz", "out.npz")
    Path("in.npz").rename("in.pt")
    assert "name it .npz" in refused("in.pt", "out.npz")


@pytest.mark.parametrize(
    "other",
    [np.array(["a"]), np.array([b"a"]), np.zeros(1, "M8[s]"), np.zeros(1, "i4,f4"), np.array([{}])],
    ids=["text", "bytes", "dates", "records", "objects"],
)
def test_an_array_that_holds_no_numbers_spoils_no_other_and_is_never_lost(other):
    np.savez("in.npz", labels=other, w=ARRAYS["w"])
    listing = crosscast("inspect", "in.npz")
    assert listing.stdout.splitlines()[1].startswith("w ")
    assert 'left out the arrays that hold no numbers: "labels"' in listing.stderr
    for output in "in.npz", "out.npy", "folder":
        assert '("labels"), so the output would lack them' in refused("in.npz", output)
    assert "cannot be compared" in crosscast("diff", "in.npz", "in.npz", status=2).stderr
    convert("in.npz", "w.npy", "--only", "w")
    assert_same(np.load("w.npy"), ARRAYS["w"])
