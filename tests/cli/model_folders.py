"""Writes and reads model folders, as transformers lays them out."""

import json
from pathlib import Path

import ml_dtypes
import numpy as np
from tensor_files import entry, read_tensors, write_safetensors

BF16 = np.dtype(ml_dtypes.bfloat16)
E4M3 = np.dtype(ml_dtypes.float8_e4m3fn)
DTYPES = {
    **{
        f"{kind.upper()}{8 * size}": np.dtype(f"{kind}{size}")
        for kind in "iu"
        for size in (1, 2, 4, 8)
    },
    **{f"F{8 * size}": np.dtype(f"f{size}") for size in (2, 4, 8)},
    "BF16": BF16,
    "F8_E4M3": E4M3,
    "F8_E5M2": np.dtype(ml_dtypes.float8_e5m2),
    "F8_E4M3FNUZ": np.dtype(ml_dtypes.float8_e4m3fnuz),
    "F8_E8M0": np.dtype(ml_dtypes.float8_e8m0fnu),
}
TAGS = {dtype: tag for tag, dtype in DTYPES.items()}
INDEX = "model.safetensors.index.json"


def normal(*shape, dtype="f4", seed=0):
    return np.random.default_rng([seed, *shape]).normal(0, 0.05, shape).astype(dtype)


def save(path, tensors, metadata=None):
    header, data = {"__metadata__": metadata} if metadata else {}, b""
    for name, values in tensors.items():
        header[name] = entry(TAGS[values.dtype], values.shape, len(data), len(data) + values.nbytes)
        data += values.tobytes()
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    write_safetensors(path, header, data)


def save_json(path, value):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(value))


def load_json(path):
    return json.loads(Path(path).read_text())


def save_model(folder, *shards, config=None):
    save_json(f"{folder}/config.json", config or {"dtype": "float32"})
    if len(shards) == 1:
        return save(f"{folder}/model.safetensors", shards[0], {"format": "pt"})
    weight_map = {}
    for number, tensors in enumerate(shards, 1):
        name = f"model-{number:05}-of-{len(shards):05}.safetensors"
        save(f"{folder}/{name}", tensors, {"format": "pt"})
        weight_map |= dict.fromkeys(tensors, name)
    save_json(
        f"{folder}/{INDEX}", {"metadata": {"total_size": 1, "own": 2}, "weight_map": weight_map}
    )


def load(path):
    """A file's tensors, or those of a folder, whose index it checks if there is one."""
    if Path(path).is_file():
        return {
            name: np.frombuffer(data, DTYPES[tag]).reshape(shape)
            for name, (tag, shape, data) in read_tensors(path).items()
        }
    shards = {file.name: load(file) for file in Path(path).glob("*.safetensors")}
    tensors = {name: values for shard in shards.values() for name, values in shard.items()}
    if Path(path, INDEX).exists():
        index = load_json(Path(path, INDEX))
        assert index["weight_map"] == {name: file for file in shards for name in shards[file]}
        assert index["metadata"]["total_size"] == sum(each.nbytes for each in tensors.values())
    return tensors


def transformer(width=128, dtype=BF16):
    """Two shards, with a block's q in one, and its k and v in the other."""
    block = "model.layers.0"
    first = {"model.embed_tokens": (50, width), f"{block}.self_attn.q_proj": (width, width)}
    second = {
        f"{block}.self_attn.k_proj": (64, width),
        f"{block}.self_attn.v_proj": (64, width),
        f"{block}.mlp.down_proj": (200, 2 * width),
        f"{block}.mlp.gate": (4, width),
        f"{block}.input_layernorm": (width,),
        "lm_head": (50, width),
    }
    return [
        {
            f"{name}.weight": normal(*shape, dtype=dtype, seed=len(name) + ord(name[-6]))
            for name, shape in shard.items()
        }
        for shard in (first, second)
    ]
