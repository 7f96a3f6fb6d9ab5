"""Libraries that are written for the standard, and know nothing of Crosscast."""

import crosscast as xc
import crosscast.array_api as xp
import einops.array_api as einops
import numpy as np
import pytest
from scipy import special, stats
from strict_reference import assert_same

VALUES = np.random.default_rng(0).uniform(0.1, 0.9, (4, 6))
#: A call costs OpenCL some ten kernels, so only these run there.
SAMPLED = {
    "softmax": lambda x: special.softmax(x, axis=1),
    "logsumexp": lambda x: special.logsumexp(x, axis=1),
    "erf": special.erf,
    "zscore": lambda x: stats.zscore(x, axis=1),
    "ttest_ind": lambda x: tuple(stats.ttest_ind(x, x * x, axis=1)),
}
SCIPY = SAMPLED | {
    "log_softmax": special.log_softmax,
    "xlogy": lambda x: special.xlogy(x, x),
    "logit": special.logit,
    "describe": lambda x: stats.describe(x)[1:],
    "entropy": stats.entropy,
    "gmean": stats.gmean,
    "hmean": stats.hmean,
    "moment": lambda x: stats.moment(x, order=[2, 3]),
    "sem": stats.sem,
    "variation": stats.variation,
    "tmean": lambda x: stats.tmean(x, (0.2, 0.8)),
    "trim_mean": lambda x: stats.trim_mean(x, 0.25),
    "rankdata": lambda x: stats.rankdata(x, axis=1),
    "quantile": lambda x: stats.quantile(x, 0.3),
    "mode": lambda x: tuple(stats.mode(x[0, :])),
    "circmean": stats.circmean,
    "pearsonr": lambda x: tuple(stats.pearsonr(x, x * x, axis=1)),
    "chisquare": lambda x: tuple(stats.chisquare(x)),
}


def as_arrays(result):
    return tuple(map(as_arrays, result)) if isinstance(result, tuple) else np.asarray(result)


@pytest.mark.parametrize(
    ("device", "name"),
    [*(("cpu", name) for name in SCIPY), *(("opencl:0", name) for name in SAMPLED)],
    indirect=["device"],
)
def test_scipy(device, name, monkeypatch):
    monkeypatch.setenv("CROSSCAST_DEVICE", device)  # SciPy makes some arrays without naming one.
    xc.configure()
    assert_same(SCIPY[name](xp.asarray(VALUES)), as_arrays(SCIPY[name](VALUES)), device, ulps=1000)


def test_scipy_takes_a_plain_array_or_an_expression():
    plain = xc.asarray(VALUES)
    assert_same(special.softmax(plain), special.softmax(VALUES), ulps=100)
    assert_same(stats.gmean(plain * 2), stats.gmean(VALUES * 2), ulps=100)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: einops.rearrange(x, "a (b c) -> (c a) b", b=2),
        lambda x: einops.rearrange([x, x], "n a b -> a (b n)"),
        lambda x: einops.reduce(x, "a (b c) -> b a", "max", b=2),
        lambda x: einops.reduce(x, "a b -> b", "mean"),
        lambda x: einops.repeat(x, "a b -> a (n b)", n=2),
        lambda x: einops.unpack(*einops.pack([x, x[:, 0]], "a *"), "a *"),
    ],
)
def test_einops(device, call):
    assert_same(call(xp.asarray(VALUES, device=device)), call(VALUES), device, ulps=4)
