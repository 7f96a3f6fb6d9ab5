"""`inspect` and `diff`."""

from pathlib import Path

import numpy as np
import pytest
from model_folders import BF16, normal, save, save_model, transformer
from program import convert, crosscast, folder_contents, report

HOSTILE = "\x1b[2J\u202e</script><img src=x onerror=\"document.title='ran'\">"


def test_a_listing_has_every_tensor():
    save("in.safetensors", {"w": normal(2, 3, dtype=BF16), "n": np.array(1)}, {"by": "us"})
    assert crosscast("inspect", "in.safetensors").stdout.splitlines() == [
        "name  dtype     shape   bytes  scheme",
        "w     bfloat16  [2, 3]  12 B",
        "n     int64     []      8 B",
        'metadata "by": "us"',
        "2 tensors of 7 values in 20 B.",
    ]


def test_a_conversion_is_rehearsed_for_every_tensor_worst_first():
    weights = normal(700, 900)
    tensors = {
        "exact": np.array([1, np.nan, np.inf], "f4"),
        "usual": weights,
        "tiny": np.array([1e-9, 0, 1e-7], "f4"),
        "edge": np.array([65519, 65520, -65520, 1], "f4"),
        "ids": np.array([10**6]),
    }
    save("in.safetensors", tensors)
    before = folder_contents()
    found = report("inspect", "in.safetensors", "--dtype", "f16")["tensors"]
    assert folder_contents() == before
    assert list(found) == ["edge", "tiny", "usual", "exact", "ids"]
    counts = {
        name: (each["overflows"], each["became_zero"], each["changed"])
        for name, each in found.items()
    }
    rounded = weights.astype("f2").astype("f8")
    assert counts == {
        "edge": (2, 0, 3),
        "tiny": (0, 1, 2),
        "usual": (0, (rounded == 0).sum(), (rounded != weights).sum()),
        "exact": (0, 0, 0),
        "ids": (0, 0, 0),
    }
    assert found["usual"]["error"] == pytest.approx(
        np.linalg.norm(rounded - weights) / np.linalg.norm(weights.astype("f8"))
    )
    assert found["usual"]["largest_error"] == abs(rounded - weights).max()
    assert [found[name]["becomes"] for name in ("usual", "ids")] == ["float16", None]
    assert (
        "4 would be converted, and 1 would fail"
        in crosscast("inspect", "in.safetensors", "--dtype", "f16").stdout
    )


@pytest.mark.parametrize("dtype", ["uint8", "int64", "bool", "fp4", "e4m3", "e8m0", "bf16"])
@pytest.mark.parametrize("rounding", ["nearest", "up"])
def test_a_value_overflows_exactly_when_convert_refuses_it(dtype, rounding):
    values = [0, -0.6, 1e-300, 6.5, 7, 255.4, 460, 465, 2.0**63, -(2.0**63), 3.4e38, np.inf, np.nan]
    save("in.safetensors", {f"t{k}": np.array([value], "f8") for k, value in enumerate(values)})
    options = "--dtype", dtype, "--rounding", rounding
    for name, each in report("inspect", "in.safetensors", *options)["tensors"].items():
        crosscast(
            "convert",
            "in.safetensors",
            "out.npy",
            "--only",
            name,
            *options,
            status=each["overflows"],
        )


def test_diff_goes_by_value_across_formats():
    values = np.arange(600_000, dtype="f4").reshape(600, 1000)
    np.savez_compressed("a.npz", w=np.asfortranarray(values, ">f8"), n=np.array([np.nan, -0.0]))
    save("b.safetensors", {"n": np.array([np.nan, 0], BF16), "w": values.astype("i4")})
    assert crosscast("diff", "a.npz", "b.safetensors").stdout.startswith(
        "2 of 2 tensors agree within 0."
    )
    np.save("x.npy", values)
    np.save("y.npy", values * np.float32(1.01))
    assert report("diff", "x.npy", "y.npy", status=1)["tensors"]["x"]["error"] == pytest.approx(
        0.01, rel=1e-4
    )
    crosscast("diff", "x.npy", "y.npy", "--tolerance", "0.0101")
    crosscast("diff", "x.npy", "y.npy", "--tolerance", "0.0099", status=1)
    for tolerance in "-1", "nan", "x":
        assert (
            "--tolerance"
            in crosscast("diff", "x.npy", "y.npy", "--tolerance", tolerance, status=2).stderr
        )


@pytest.mark.parametrize(
    ("a", "b", "error"),
    [
        ([2**62 + 1], [2**62], 2.0**-62),
        (np.array([2**64 - 1], "u8"), [-1], 1),
        ([1e200, 0], [1e200, 1e199], 0.1),
        ([3 + 4j], np.array([3], "f2"), 0.8),
        ([0.0], [1e-30], None),
        ([1.0], [np.nan], None),
        ([np.inf], [-np.inf], None),
    ],
)
def test_no_difference_is_missed(a, b, error):
    np.save("a.npy", a)
    np.save("b.npy", b)
    assert report("diff", "a.npy", "b.npy", status=1)["tensors"]["a"]["error"] == (
        error and pytest.approx(error, abs=0, rel=1e-9)
    )


def test_a_missing_or_reshaped_tensor_never_agrees():
    save("a.safetensors", {"same": normal(2), "flat": normal(4), "ours": normal(1)})
    save("b.safetensors", {"same": normal(2), "flat": normal(4).reshape(2, 2), "theirs": normal(1)})
    found = report("diff", "a.safetensors", "b.safetensors", "--tolerance", "inf", status=1)[
        "tensors"
    ]
    assert {name: each["problem"] for name, each in found.items()} == {
        "same": None,
        "flat": "the second has shape [2, 2]",
        "ours": "only in the first",
        "theirs": "only in the second",
    }
    assert "cannot open it" in crosscast("diff", "a.safetensors", "absent.npy", status=2).stderr


def test_names_stay_text_in_a_terminal():
    save(
        "a.safetensors", {f"{HOSTILE}.weight": normal(2, 2), HOSTILE: normal(2)}, {HOSTILE: HOSTILE}
    )
    outputs = [
        convert("a.safetensors", "b.safetensors", "--quantize", "fp8"),
        crosscast("inspect", "a.safetensors").stdout,
        crosscast("inspect", "a.safetensors", "--json").stdout,
        crosscast("diff", "a.safetensors", "b.safetensors", status=1).stdout,
    ]
    assert all("[2J" in text and text.replace("\n", "").isprintable() for text in outputs)
    assert HOSTILE in report("inspect", "a.safetensors")["tensors"]


def test_a_page_never_replaces_a_model():
    save_model("in", *transformer())
    Path("model.safetensors").write_text("precious")
    assert (
        "ends in .html"
        in crosscast("inspect", "in", "--html", "model.safetensors", status=2).stderr
    )
    assert Path("model.safetensors").read_text() == "precious"
