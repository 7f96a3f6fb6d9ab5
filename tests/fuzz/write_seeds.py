"""Writes small valid files into the folders of a corpus, by the writers of tests/cli."""

import os
import sys
import zipfile
from pathlib import Path

import numpy as np
import test_gguf
import test_pytorch
from model_folders import E4M3, save, save_json

for parser in "gguf", "index", "npz", "pickle", "pytorch", "safetensors":
    Path(sys.argv[1], parser).mkdir(parents=True, exist_ok=True)
os.chdir(sys.argv[1])
values = np.arange(6, dtype="f4").reshape(2, 3)
np.savez("npz/stored.npz", a=values, b=values.T)
np.savez_compressed("npz/deflated.npz", a=values)
save_json("index/seed", {"metadata": {"n": float("inf")}, "weight_map": {"w": "a/b.safetensors"}})

kinds = [test_gguf.Type[name] for name in ("Q4_0", "Q6_K", "MXFP4")]
test_gguf.write({"f": (values, None), **{k.name: (test_gguf.noise(k, 1, 1), k) for k in kinds}})
Path("in.gguf").replace("gguf/seed")

test_pytorch.STORAGE = values.ravel()
views = test_pytorch.tensor(0, (3, 2), (1, 3)), test_pytorch.tensor(1, (2, 2), (2, 0))
test_pytorch.write({"a": {"b": views}, "epoch": 3}, "pytorch/seed")
Path("pickle/seed").write_bytes(zipfile.ZipFile("pytorch/seed").read("any name/data.pkl"))


def ones(dtype, *shape):
    return np.ones(shape, dtype)


state = np.frombuffer(b'{"shape":[2,4],"blocksize":4}', "u1")
layouts = [
    {
        "weight": ones(E4M3, 2, 4),
        "weight_scale_inv": ones("f4", 2, 2),
        "weight_zero_point": ones("i1", 2, 2),
    },
    {"weight": ones("u1", 2, 8), "weight_scale": ones(E4M3, 2, 1), "weight_scale_2": ones("f4")},
    {
        "weight_packed": ones("i4", 8, 4),
        "weight_scale": ones("f2", 8, 2),
        "weight_shape": np.array([8, 32]),
        "weight_zero_point": ones("i4", 1, 2),
    },
    {"w_blocks": ones("u1", 2, 2, 1, 16), "w_scales": ones("u1", 2, 2, 1)},
    {
        "qweight": ones("i4", 2, 8),
        "qzeros": ones("i4", 2, 1),
        "scales": ones("f2", 2, 8),
        "g_idx": ones("i4", 16),
    },
    {"qweight": ones("i4", 4, 1), "qzeros": ones("i4", 2, 1), "scales": ones("f2", 2, 8)},
    {
        "weight": ones("u1", 4, 1),
        "weight.absmax": ones("f4", 2),
        "weight.quant_map": ones("f4", 16),
        "weight.quant_state.bitsandbytes__nf4": state,
    },
]
for number, tensors in enumerate(layouts):
    save(f"safetensors/layout{number}", tensors, {"quantization_config": '{"bits":4}'})
