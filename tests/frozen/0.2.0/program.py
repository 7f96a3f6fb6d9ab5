"""A program written against release 0.2.0, and the files that it stored."""

import math
import pickle
import tempfile
import warnings
from pathlib import Path

import crosscast as xc
import crosscast.array_api as xp

STORED = Path(__file__).parent / "stored"
WEIGHT = "layers.0.up_proj.weight"

# The first values of the generator, and of stochastic rounding.
assert xc.random_uniform(3, seed=2).tolist() == [
    0.06426072120666504,
    0.448652982711792,
    0.4752974510192871,
]
assert xc.random_uniform(2, seed=2, dtype="float64").tolist() == [
    0.06426074859212194,
    0.44865302745807334,
]
for found, known in zip(xc.random_normal(2, seed=2).tolist(), [-0.2662462, 0.4408228], strict=True):
    assert math.isclose(found, known, rel_tol=1e-5)
halves = xc.full(8, 0.5, "float32")
assert halves.to(dtype="int8", rounding="stochastic", seed=2).tolist() == [0, 0, 0, 1, 0, 1, 1, 1]

# Algorithms and indexing.
x = xc.asarray([[3.0, 1.0, 2.5], [1.0, 7.0, -0.5]], "float32")
assert xc.sum(x, axis=0, keepdims=True).tolist() == [[4, 8, 2]]
assert xc.var(x, axis=0, ddof=1).tolist() == [2, 18, 4.5]
assert xc.inclusive_scan(x, "max", axis=1).tolist() == [[3, 3, 3], [1, 7, 7]]
assert xc.argsort(x, axis=-1, descending=True).tolist() == [[0, 2, 1], [1, 0, 2]]
assert (x[x > 2].tolist(), xc.take(x, [-1], axis=1).tolist()) == ([3, 2.5, 7], [[2.5], [-0.5]])
assert xc.histogram(x, bins=2, range=(0, 4))[0].tolist() == [2, 2]
assert xc.pack(x.to(dtype="int4", rounding="up")).tolist() == [0x13, 0x13, 0x07]
assert xp.std(xp.asarray([1.0, 3.0])) == 1

# What was stored.
decoded = xc.load(STORED / "decoded.npz", device="cpu")
original = decoded["original"]
assert original.dtype == "bfloat16"
for scheme in "fp8", "int4", "mxfp4", "nvfp4":
    model = xc.load(STORED / scheme, dtype="float32")
    assert sorted(model) == [WEIGHT, "norm.weight"]
    assert model[WEIGHT].tolist() == decoded[scheme].tolist()
pickled = pickle.loads((STORED / "arrays.pickle").read_bytes())
assert pickled["array"].tolist() == original.tolist()
assert xc.dequantize(pickled["quantized"]).tolist() == decoded["nvfp4"].tolist()

# Quantising, saving and converting.
q = xc.quantize(original, "mxfp4", scales="amax")
assert (q.scheme, q.shape, q.codes.dtype, q.scales.shape) == (
    "mxfp4",
    (2, 32),
    "float4_e2m1fn",
    (2, 1),
)
assert xc.dequantize(q, dtype="bfloat16").tolist() == decoded["mxfp4"].tolist()
with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
    first, second = Path(folder, "a.safetensors"), Path(folder, "b.safetensors")
    xc.save(first, {"h": halves}, metadata={"step": "1"})
    assert xc.convert_file(first, second, "int8", rounding="stochastic", seed=2).converted == 1
    rounded = xc.load(second)
    assert (rounded["h"].tolist(), rounded.metadata) == ([1, 1, 0, 0, 0, 1, 1, 0], {"step": "1"})
