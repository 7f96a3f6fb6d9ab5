"""Values that do not fit."""

import numpy as np
import pytest
from program import convert, refused
from safetensors.numpy import save_file


def test_the_message_says_where_what_and_what_to_do():
    weight = np.zeros((20, 8), "f4")
    weight[17, 4] = 70144
    save_file({"lm_head.weight": weight}, "model.safetensors")
    assert refused("model.safetensors", "model.safetensors", "--dtype", "f16", status=1) == (
        'crosscast: model.safetensors: tensor "lm_head.weight"[17, 4] = 70144 does not fit '
        "float16 (±65504); use --mode saturate or --dtype bfloat16\n"
    )


@pytest.mark.parametrize(
    ("value", "dtype", "mode", "ending"),
    [
        (300, "uint8", "checked", "= 300 does not fit uint8 (0 to 255); use --mode saturate or "),
        (-1, "uint8", "exact", "; use --mode saturate or --dtype int8\n"),
        (0.1, "f16", "exact", "fit float16 exactly; use --mode checked or --dtype float64\n"),
        (np.nan, "int32", "checked", "; use --mode saturate\n"),
    ],
)
def test_the_advice_suits_the_value(value, dtype, mode, ending):
    np.save("in.npy", np.array(value))
    assert ending in refused("in.npy", "out.npy", "--dtype", dtype, "--mode", mode, status=1)


@pytest.mark.parametrize(("mode", "expected"), [("saturate", [255, 0]), ("unchecked", [44, 255])])
def test_the_lenient_modes_do_not_fail(mode, expected):
    np.save("in.npy", np.array([300, -1]))
    convert("in.npy", "out.npy", "--dtype", "uint8", "--mode", mode)
    assert np.load("out.npy").tolist() == expected


@pytest.mark.parametrize("order", "CF")
def test_the_first_in_row_major_order_is_reported(order):
    values = np.zeros((1500, 1, 3000), order=order)
    values[2:] = values[1, 0, 2999] = 1e9
    np.save("in.npy", values)
    assert '"in"[1, 0, 2999]' in refused("in.npy", "out.safetensors", "--dtype", "f16", status=1)


def test_the_first_tensor_in_the_file_is_reported():
    first = np.zeros(1_000_000, "f4")
    first[-1] = 1e9
    save_file({"a": first, "b": np.full(9, 1e9, "f4")}, "in.safetensors")
    message = refused("in.safetensors", "out.safetensors", "--dtype", "f16", status=1)
    assert '"a"[999999]' in message


def test_a_tensor_s_name_cannot_steer_the_terminal():
    save_file({"\x1b[2J\n": np.array(1e9)}, "in.safetensors")
    message = refused("in.safetensors", "out.safetensors", "--dtype", "f16", status=1)
    assert r'tensor "\x1b[2J\x0a" = ' in message
