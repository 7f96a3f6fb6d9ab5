"""The example plugin's toy.fixed, an int32 that counts steps of 2^-16, in listings and in files."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from program import convert, crosscast, refused
from safetensors.numpy import load_file, save_file

STEPS = 2**16
VALUES = np.array([[1.5, -2.25, 0], [100, 2**-16, -32768]])


@pytest.fixture(autouse=True)
def toy(empty_folder, monkeypatch):
    if not (plugin := os.environ.get("CROSSCAST_TOY_PLUGIN")):
        pytest.skip("CROSSCAST_TOY_PLUGIN does not name the example plugin")
    Path("toy.json").write_text(json.dumps({"backends": [{"name": "toy", "path": plugin}]}))
    monkeypatch.setenv("CROSSCAST_CONFIG", "toy.json")


def test_devices_lists_it_under_its_device():
    lines = crosscast("devices").stdout.splitlines()
    assert lines[-2].startswith("toy:0")
    assert lines[-1].strip() == "dtype toy.fixed: 32 bits, -32768 to 32767.99998"

    cpu, toy = json.loads(crosscast("devices", "--json").stdout)["devices"]
    assert (cpu["dtypes"], cpu["kernels"]) == ([], [])
    assert toy["dtypes"] == [
        {"name": "toy.fixed", "bits": 32, "carrier": "float64", "range": "-32768 to 32767.99998"}
    ]


@pytest.mark.parametrize("device", ["cpu", "toy"])
@pytest.mark.parametrize(("stored", "order"), [("<f4", "C"), (">f8", "F"), ("longdouble", "F")])
def test_npy_holds_it_as_raw_bytes(stored, order, device):
    np.save("in.npy", VALUES.astype(stored, order=order))
    assert "to toy.fixed" in convert("in.npy", "raw.npy", "--dtype=toy.fixed", "--device", device)
    raw = np.load("raw.npy")
    assert raw.dtype == np.dtype("V4")
    np.testing.assert_array_equal(raw.view("<i4"), VALUES * STEPS)

    convert("raw.npy", "out.npy", "--input-dtype=toy.fixed", "--dtype=f64", "--device", device)
    np.testing.assert_array_equal(np.load("out.npy"), VALUES, strict=True)


def test_a_long_double_is_rounded_once():
    tie = np.longdouble(1) + 2**-17
    np.save("in.npy", np.array([tie, np.nextafter(tie, 2)]))
    convert("in.npy", "out.npy", "--dtype=toy.fixed")
    assert np.load("out.npy").view("<i4").tolist() == [STEPS, STEPS + 1]
    assert "exactly" in refused("in.npy", "out.npy", "--dtype=toy.fixed", "--mode=exact", status=1)


def test_integers_can_be_read_as_it():
    np.save("codes.npy", np.asfortranarray(VALUES * STEPS, ">i4"))
    convert("codes.npy", "out.safetensors", "--input-dtype=toy.fixed", "--dtype=f64")
    np.testing.assert_array_equal(load_file("out.safetensors")["codes"], VALUES)
    convert("codes.npy", "out.npy", "--input-dtype=toy.fixed")
    np.testing.assert_array_equal(np.load("out.npy").view("<i4"), VALUES * STEPS)

    np.save("short.npy", np.zeros(2, "V2"))
    assert "a size of 2, not 4" in refused("short.npy", "out.npy", "--input-dtype=toy.fixed")


def test_safetensors_cannot_hold_it():
    save_file({"w": VALUES}, "in.safetensors")
    message = refused("in.safetensors", "out.safetensors", "--dtype=toy.fixed")
    assert "safetensors cannot hold toy.fixed" in message
    assert "write a .npy file" in message
    convert("in.safetensors", "w.npy", "--dtype=toy.fixed")
    assert "cannot hold toy.fixed" in refused("w.npy", "w.safetensors", "--input-dtype=toy.fixed")


def test_misfits_are_reported_as_for_any_dtype():
    np.save("in.npy", np.array([[1, 0.1], [40000, 50000]]))
    assert refused("in.npy", "out.npy", "--dtype=toy.fixed", status=1).endswith(
        'tensor "in"[1, 0] = 40000 does not fit toy.fixed (-32768 to 32767.99998); '
        "use --mode saturate or --dtype float32\n"
    )
    message = refused("in.npy", "out.npy", "--dtype=toy.fixed", "--mode=exact", status=1)
    assert "[0, 1] = 0.1 does not fit toy.fixed exactly; use --mode checked" in message

    convert("in.npy", "out.npy", "--dtype=toy.fixed", "--mode=saturate")
    message = refused("out.npy", "i8.npy", "--input-dtype=toy.fixed", "--dtype=int8", status=1)
    assert "[1, 0] = 32767.9999" in message
    assert "does not fit int8 (-128 to 127)" in message
