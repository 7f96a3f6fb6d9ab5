"""Chosen roundings, by each way in."""

import crosscast as xc
import numpy as np
import pytest
from jax.extend.random import threefry_2x32

HALVES = [-2.5, -1.5, -0.5, 0.5, 1.5, 2.5, 2.75]


@pytest.mark.parametrize(
    ("rounding", "function"),
    [("nearest", np.rint), ("toward_zero", np.trunc), ("up", np.ceil), ("down", np.floor)],
)
def test_every_way_in_takes_a_rounding(rounding, function, device):
    expected = function(HALVES).tolist()
    a = xc.asarray(HALVES, "float32", device)
    outs = [xc.empty(a.shape, "int16", device) for _ in range(4)]
    xc.copy(a, outs[0], rounding=rounding)
    xc.copy(HALVES, outs[1], rounding=rounding)
    xc.Plan(a, outs[2], rounding=rounding).run()
    xc.evaluate(a * 1, outs[3], rounding=rounding)
    for result in (
        *outs,
        a.to(dtype="int16", rounding=rounding),
        a.astype("int16", rounding=rounding),
        (a * 1).to("int16", rounding=rounding),
        (a * 1).astype("int16", rounding=rounding),
        xc.cast(a, "int16", rounding=rounding) + 0,
        xc.evaluate(a * 1, dtype="int16", rounding=rounding),
    ):
        assert result.tolist() == expected


def test_the_mode_deals_with_what_is_out_of_range_after_rounding():
    assert xc.asarray([65535]).to("float16", rounding="toward_zero").tolist() == [65504]
    for value, rounding in (65536, "toward_zero"), (65505, "up"):
        with pytest.raises(xc.ConversionError, match=f"= {value} does not fit float16"):
            xc.asarray([value]).to("float16", rounding=rounding)
    assert xc.asarray([255.5]).to("uint8", mode="saturate", rounding="nearest").tolist() == [255]


def test_a_computed_narrow_float_is_rounded_once():
    one = xc.full(1, 1, "bfloat16")
    assert xc.evaluate(one + 1e-6, rounding="up").tolist() == [1 + 2**-7]


def test_bad_arguments_say_what_would_do():
    a = xc.zeros(2)
    with pytest.raises(xc.InvalidInputError, match='did you mean "nearest"'):
        a.to("int8", rounding="neerest")
    with pytest.raises(xc.InvalidInputError, match="a seed is from 0"):
        a.to("int8", rounding="stochastic", seed=-1)
    with pytest.raises(xc.InvalidInputError, match="shape"):
        xc.evaluate(a + 1, xc.zeros(3, "int8"), rounding="up")


@pytest.mark.parametrize(
    ("dtype", "below", "above"),
    [
        ("bfloat16", 1, 1 + 2**-7),
        ("bfloat16", 0, 2**-133),
        ("float8_e4m3fn", -448, -416),
        ("float4_e2m1fn", 0, 0.5),
        ("float8_e8m0fnu", 4, 8),
        ("int8", -1, 0),
    ],
)
@pytest.mark.parametrize("share", [2**-10, 0.3125, 0.75])
def test_stochastic_rounding_is_unbiased(dtype, below, above, share):
    count = 1 << 20
    values = xc.full(count, below + share * (above - below), "float32")
    rounded = values.to(dtype, rounding="stochastic", seed=5).to("float64").numpy()
    went_up = rounded == above
    assert np.all(went_up | (rounded == below))
    # Within four standard deviations: of the share, and of that among neighbours.
    for hits, chance in (went_up, share), (went_up[::2] & went_up[1::2], share**2):
        assert abs(hits.mean() - chance) <= 4 * np.sqrt(chance * (1 - chance) / hits.size) + 1e-5


def test_the_draws_are_as_documented(device):
    seed, count = 0x0123456789ABCDEF, 1000
    key = np.array([seed & 0xFFFFFFFF, seed >> 32], "u4")
    counters = np.concatenate([np.arange(count // 2), np.full(count // 2, 1 << 30)]).astype("u4")
    draws = np.asarray(threefry_2x32(key, counters)).reshape(2, -1).T.ravel()
    fractions = np.random.default_rng(0).random((20, 50))
    expected = (np.floor(fractions * 2**32) + draws.reshape(20, 50) >= 2**32).tolist()

    a = xc.asarray(np.asfortranarray(fractions), device=device)
    out = xc.empty((50, 20), "uint8", device).T
    assert a.to("uint8", rounding="stochastic", seed=seed).tolist() == expected
    assert xc.evaluate(a * 1, out, rounding="stochastic", seed=seed).tolist() == expected
    assert xc.cast(a, "uint8", rounding="stochastic", seed=seed)[3:, 7].tolist() == [
        row[7] for row in expected[3:]
    ]
