"""Each layout of codes and scales, beside its recipe in NumPy."""

import json
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from model_folders import BF16, DTYPES, E4M3, load, load_json, normal, save, save_json, save_model
from program import convert, crosscast, folder_contents, refused, report
from tensor_files import assert_same, entry, write_safetensors

RANDOM = np.random.default_rng(0)
FLOAT4 = np.arange(16, dtype="u1").view(ml_dtypes.float4_e2m1fn).astype("f4")
ROWS, COLUMNS = 200, 2048  # More than one tile.
SHAPE = ROWS, COLUMNS


def integers(end, *shape, dtype="u1"):
    return RANDOM.integers(0, end, shape).astype(dtype)


def scales(*shape, dtype="f4"):
    return RANDOM.uniform(0.5, 2, shape).astype(dtype)


def float8(*shape, dtype=E4M3):
    return (normal(*shape) * 900).astype(dtype)


def spread(grid, block, shape=SHAPE):
    repeated = grid.astype("f4").repeat(block[0], -2).repeat(block[1], -1)
    return repeated[..., : shape[-2], : shape[-1]]


def packed(codes, bits, dtype):
    """Along the last axis, with the first in the lowest bits."""
    stream = np.unpackbits(codes.astype("u1")[..., None], -1, bits, "little").reshape(
        *codes.shape[:-1], -1
    )
    padding = [(0, 0)] * (codes.ndim - 1) + [
        (0, -stream.shape[-1] % (8 * np.dtype(dtype).itemsize))
    ]
    return np.ascontiguousarray(np.packbits(np.pad(stream, padding), -1, "little")).view(dtype)


def powers(exponents):
    return np.ldexp(np.float32(1), exponents.astype(int) - 127)


def weights(**settings):
    return {"quant_method": "compressed-tensors", "config_groups": {"g": {"weights": settings}}}


# Each of these gives the layout's tensors, its settings, and the values in float32.


def deepseek(block=(128, 128), shape=(192, 2100), name="weight_scale_inv", dtype=E4M3):
    grid = scales(*shape[:-2], -(-shape[-2] // block[0]), -(-shape[-1] // block[1]))
    codes = float8(*shape, dtype=dtype)
    settings = {"quant_method": "fp8", "weight_block_size": block}
    return {"weight": codes, name: grid}, settings, codes.astype("f4") * spread(grid, block, shape)


def per_row(codes, grid, name="weight_scale"):
    values = codes.astype("f4") * grid.astype("f4").reshape(-1, 1)
    return {"weight": codes, name: grid, "input_scale": scales(1)}, weights(), values


def asymmetric_int8():
    codes, zeros, grid = (
        integers(256, *SHAPE, dtype="i1"),
        integers(9, ROWS, 1, dtype="i1"),
        scales(ROWS, 1),
    )
    tensors = {"weight": codes, "weight_scale": grid, "weight_zero_point": zeros}
    return tensors, weights(), (codes.astype("f4") - zeros) * grid


def pack_quantized(bits=4, columns=COLUMNS, group=128, is_symmetric=True, is_shuffled=False):
    codes, grid = integers(2**bits, 203, columns), scales(203, -(-columns // group), dtype=BF16)
    zeros = np.full(grid.shape, 2 ** (bits - 1)) if is_symmetric else integers(2**bits, *grid.shape)
    groups = np.arange(columns, dtype="i4") // group
    tensors = {
        "weight_packed": packed(codes, bits, "i4"),
        "weight_scale": grid,
        "weight_shape": np.array(codes.shape),
    }
    if not is_symmetric:
        tensors["weight_zero_point"] = packed(zeros.T, bits, "i4").T
    if is_shuffled:
        tensors["weight_g_idx"] = groups = RANDOM.permutation(groups)
    values = (codes.astype("f4") - zeros[:, groups].astype("f4")) * grid.astype("f4")[:, groups]
    return tensors, weights(num_bits=bits, group_size=group), values


def mxfp4(name="weight_packed", dtype="u1", scale_name="weight_scale", scale_dtype="u1"):
    codes, exponents = integers(16, *SHAPE), integers(20, ROWS, COLUMNS // 32) + 110
    tensors = {name: packed(codes, 4, dtype), scale_name: exponents.view(scale_dtype)}
    return tensors, weights(group_size=32), FLOAT4[codes] * spread(powers(exponents), (1, 32))


def mxfp8():
    codes, exponents = float8(*SHAPE), integers(20, ROWS, COLUMNS // 32) + 110
    values = codes.astype("f4") * spread(powers(exponents), (1, 32))
    return {"weight": codes, "weight_scale": exponents}, weights(group_size=32), values


def nvfp4(is_modelopt):
    codes, grid, outer = integers(16, *SHAPE), scales(ROWS, COLUMNS // 16, dtype=E4M3), scales(1)
    tensors = {
        "weight" if is_modelopt else "weight_packed": packed(codes, 4, "u1"),
        "weight_scale": grid,
    }
    tensors |= (
        {"weight_scale_2": outer.reshape(())} if is_modelopt else {"weight_global_scale": outer}
    )
    factors = grid.astype("f4") * outer if is_modelopt else grid.astype("f4") / outer
    return tensors, weights(group_size=16), FLOAT4[codes] * spread(factors, (1, 16))


def gpt_oss(mark):
    codes, exponents = integers(16, 3, 70, 5, 32), integers(20, 3, 70, 5) + 110
    values = (FLOAT4[codes] * powers(exponents)[..., None]).reshape(3, 70, 160)
    tensors = {f"weight{mark}blocks": packed(codes, 4, "u1"), f"weight{mark}scales": exponents}
    return tensors, {"quant_method": "mxfp4"}, values.swapaxes(1, 2) if mark == "_" else values


def gptq(bits=4, version="gptq"):
    codes, zeros, grid = (
        integers(2**bits, 64, 256),
        integers(2**bits, 4, 64),
        scales(4, 64, dtype="f2"),
    )
    groups = RANDOM.permutation(np.arange(256, dtype="i4") // 64)
    tensors = {
        "qweight": packed(codes, bits, "i4").T,
        "qzeros": packed(zeros, bits, "i4"),
        "scales": grid,
        "g_idx": groups,
    }
    values = (codes.astype("f4") - zeros[groups].T - (version == "gptq")) * grid[groups].T
    return tensors, {"quant_method": "gptq", "bits": bits, "checkpoint_format": version}, values


def awq():
    codes, zeros, grid = integers(16, 256, 64), integers(16, 2, 64), scales(2, 64, dtype="f2")

    def words(numbers):
        return packed(
            numbers.reshape(-1, 8)[:, [0, 2, 4, 6, 1, 3, 5, 7]].reshape(numbers.shape), 4, "i4"
        )

    values = (codes.astype("f4") - zeros.repeat(128, 0)) * grid.repeat(128, 0)
    return (
        {"qweight": words(codes), "qzeros": words(zeros), "scales": grid},
        {"quant_method": "awq"},
        values.T,
    )


def nf4(is_nested):
    shape = 333, 1001
    count = shape[0] * shape[1]
    codes, table, blocks = integers(16, count + 1), normal(16), -(-count // 64)
    state = {"shape": shape, "blocksize": 64}
    tensors = {"weight": (codes[::2] << 4 | codes[1::2])[:, None], "weight.quant_map": table}
    tensors["weight.absmax"] = factors = integers(256, blocks) if is_nested else scales(blocks)
    if is_nested:
        inner, outer = normal(256), scales(-(-blocks // 256))
        tensors |= {"weight.nested_quant_map": inner, "weight.nested_absmax": outer}
        state |= {"nested_blocksize": 256, "nested_offset": 0.25}
        factors = inner[factors] * outer.repeat(256)[:blocks] + np.float32(0.25)
    tensors["weight.quant_state.bitsandbytes__nf4"] = np.frombuffer(
        json.dumps(state).encode(), "u1"
    )
    values = table[codes[:count]] * factors.repeat(64)[:count]
    return tensors, {"quant_method": "bitsandbytes"}, values.reshape(shape)


LAYOUTS = {
    "fp8-block": deepseek,
    "fp8-block, of 96": lambda: deepseek((96, 64)),
    "fp8-block, experts": lambda: deepseek(shape=(3, 130, 1000)),
    "fp8-block, FNUZ": lambda: deepseek(name="scale", dtype=DTYPES["F8_E4M3FNUZ"]),
    "fp8-block, fused": lambda: deepseek(name="weight_weight_scale"),
    "fp8": lambda: per_row(float8(*SHAPE), scales(ROWS, 1, dtype=BF16)),
    "fp8, one axis": lambda: per_row(float8(*SHAPE, dtype=DTYPES["F8_E5M2"]), scales(ROWS)),
    "fp8-tensor": lambda: per_row(float8(*SHAPE), scales(1)),
    "fp8-tensor, ComfyUI": lambda: per_row(float8(*SHAPE), scales(1).reshape(()), "scale_weight"),
    "int8": lambda: per_row(integers(256, *SHAPE, dtype="i1"), scales(ROWS, 1, dtype="f2")),
    "int8, asymmetric": asymmetric_int8,
    "int8, packed": lambda: pack_quantized(8, is_symmetric=False),
    "int4": pack_quantized,
    "int4, ragged": lambda: pack_quantized(columns=203),
    "int4, asymmetric": lambda: pack_quantized(is_symmetric=False),
    "int4, shuffled": lambda: pack_quantized(is_shuffled=True),
    "int2": lambda: pack_quantized(2),
    "mxfp4": mxfp4,
    "mxfp4, as int8": lambda: mxfp4("weight", "i1", "scale", DTYPES["F8_E8M0"]),
    "mxfp4, gpt-oss": lambda: gpt_oss("_"),
    "mxfp4, OpenAI": lambda: gpt_oss("."),
    "mxfp8": mxfp8,
    "nvfp4": lambda: nvfp4(False),
    "nvfp4, ModelOpt": lambda: nvfp4(True),
    "gptq": gptq,
    "gptq, version 2": lambda: gptq(8, "gptq_v2"),
    "awq": awq,
    "nf4": lambda: nf4(False),
    "nf4, nested": lambda: nf4(True),
}


def write(tensors, settings):
    """The codes are in one shard, and all else in another."""
    codes, *rest = ((f"l.{name}", values) for name, values in tensors.items())
    config = {"dtype": "float16", "quantization_config": settings}
    save_model(
        "in",
        dict([codes]),
        {**dict(rest), "l.bias": normal(2), "a.k_scale": scales(1)},
        config=config,
    )


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_decodes_to_its_recipe(layout):
    tensors, settings, values = LAYOUTS[layout]()
    write(tensors, settings)
    listed = report("inspect", "in")["tensors"]["l.weight"]
    assert (listed["scheme"], listed["shape"]) == (layout.split(",")[0], list(values.shape))
    for dtype in np.dtype("f4"), BF16:
        convert("in", dtype.name, "--dtype", dtype.name)
        assert load(dtype.name).keys() == {"l.weight", "l.bias"}
        assert_same(load(dtype.name)["l.weight"], values.astype(dtype, order="C"))
        assert load_json(f"{dtype.name}/config.json") == {"dtype": dtype.name}
    assert report("diff", "float32", "in", status=1)["tensors"]["l.weight"]["error"] == 0


def test_a_lone_shard_finds_its_scales_and_raw_ignores_them():
    tensors, settings, values = deepseek()
    write(tensors, settings)
    shard = "in/model-00001-of-00002.safetensors"
    convert(shard, "out.npy", "--dtype", "f32")
    assert_same(np.load("out.npy"), values)
    convert(shard, "out.npy", "--dtype", "f32", "--raw")
    assert_same(np.load("out.npy"), tensors["weight"].astype("f4"))
    convert("in", "copy")
    assert folder_contents("copy")["config.json"] == folder_contents("in")["config.json"]
    crosscast("diff", "in", "copy", "--raw")


def test_a_file_with_no_config_has_blocks_of_128_or_is_refused():
    for block in (128, 128), (96, 64):
        tensors, _, values = deepseek(block)
        save("in.safetensors", tensors, {"kept": "yes"})
        if block == (96, 64):
            assert "no config.json gives a block size" in refused(
                "in.safetensors", "out.npy", "--dtype", "f32"
            )
        else:
            convert("in.safetensors", "out.safetensors", "--dtype", "f32")
            assert_same(load("out.safetensors")["weight"], values)
            assert report("inspect", "out.safetensors")["metadata"] == {"kept": "yes"}


def test_comfyuis_marks_go():
    tensors, _, values = per_row(float8(2, 2), scales(1))
    save("in.safetensors", tensors | {"scaled_fp8": float8(2)}, {"_quantization_metadata": "{}"})
    convert("in.safetensors", "out.safetensors", "--dtype", "f32")
    assert {name: each.tolist() for name, each in load("out.safetensors").items()} == {
        "weight": values.tolist()
    }
    assert report("inspect", "out.safetensors")["metadata"] == {}


def test_a_skipped_tensor_keeps_its_scales_and_the_config_says_so():
    tensors, settings, _ = deepseek()
    both = {f"{layer}.{name}": values for layer in "ab" for name, values in tensors.items()}
    save_model("in", both, config={"quantization_config": settings})
    save_json("in/hf_quant_config.json", {})
    convert("in", "part", "--dtype", "bf16", "--skip", "b.weight")
    dtypes = {name: values.dtype for name, values in load("part").items()}
    assert dtypes == {"a.weight": BF16, "b.weight": E4M3, "b.weight_scale_inv": "f4"}
    assert load_json("part/config.json")["quantization_config"]["modules_to_not_convert"] == ["a"]
    convert("part", "all", "--dtype", "bf16")
    assert folder_contents("all").keys() == {"config.json", "model.safetensors"}


def test_a_decoded_value_takes_the_mode_and_the_rounding():
    tensors, settings, values = deepseek()
    write(tensors, settings)
    convert("in", "out.npy", "--only", "l.weight", "--dtype", "int16", "--rounding", "up")
    assert_same(np.load("out.npy"), np.ceil(values).astype("i2"))
    tensors["weight_scale_inv"][1, 3] = 1e9
    write(tensors, settings)
    assert '"l.weight"[128, 384] = ' in refused("in", "out", "--dtype", "f16", status=1)


def changed(layout, without=(), settings=None, **more):
    tensors, usual, _ = layout
    return {
        name: each for name, each in (tensors | more).items() if name not in without
    }, settings or usual


REFUSED = {
    "its scales were not found": lambda: changed(deepseek(), ["weight_scale_inv"]),
    "in the config's blocks": lambda: changed(deepseek(), weight_scale_inv=scales(3, 3)),
    'no tensor "l.weight_global_scale"': lambda: changed(nvfp4(False), ["weight_global_scale"]),
    "pre_quant_scale": lambda: changed(nvfp4(True), pre_quant_scale=scales(4)),
    "have 3 bits": lambda: changed(pack_quantized(3)),
    "do not suit the shape": lambda: changed(pack_quantized(), weight_shape=np.array([203, 2**40])),
    "names a group that has no scale": lambda: changed(gptq(), g_idx=np.full(256, 4, "i4")),
    'format "marlin"': lambda: changed(gptq(version="marlin")),
    "also rotated": lambda: changed(mxfp4(), settings={"transform_config": {"a": 1}}),
    "the wrong length": lambda: changed(nf4(False), **{"weight.absmax": scales(3)}),
    "of ComfyUI's layouts": lambda: changed(nvfp4(True), comfy_quant=integers(9, 5)),
    '"l.up_blocks", which is uint8': lambda: changed(deepseek(), up_blocks=integers(9, 2, 16)),
    '"l.up", which is float8_e4m3fn': lambda: changed(deepseek(), up=float8(2, 4, 4)),
    "bitsandbytes int8": lambda: ({"weight": integers(9, 2, 2, dtype="i1"), "SCB": scales(2)}, {}),
    "MLX": lambda: ({"weight": integers(9, 2, 2, dtype="u4"), "scales": scales(2, 1)}, {}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_codes_with_scales_are_never_cast_in_silence(cause):
    write(*REFUSED[cause]())
    assert cause in refused("in", "out", "--dtype", "bf16")
    convert("in", "out", "--dtype", "bf16", "--raw")


def test_scales_of_a_packed_dtype_are_refused():
    header = {
        "qweight": entry("I32", [2, 8], 0, 64),
        "qzeros": entry("I32", [2, 1], 64, 72),
        "scales": entry("F4", [2, 8], 72, 80),
    }
    write_safetensors("in.safetensors", header, bytes(80))
    assert "a dtype that no layout gives it" in refused(
        "in.safetensors", "out.npz", "--dtype", "f32"
    )


def test_a_lone_shard_needs_no_config_and_only_the_shards_with_its_scales():
    tensors, settings, values = deepseek()
    shards = [{f"l.{name}": each} for name, each in tensors.items()]
    for config in {"quantization_config": settings}, {"dtype": "float32"}:
        save_model("in", *shards, {"other.weight": normal(2)}, config=config)
        Path("in/model-00003-of-00003.safetensors").unlink()
        convert("in/model-00001-of-00003.safetensors", "out.npy", "--dtype", "f32")
        assert_same(np.load("out.npy"), values)


def test_the_settings_go_along_between_a_folder_and_a_file():
    write(*deepseek((96, 96), (192, 192))[:2])
    convert("in", "one.safetensors")
    convert("one.safetensors", "again")
    crosscast("diff", "in", "one.safetensors")
    assert load_json("again/config.json").items() <= load_json("in/config.json").items()
    save("free.safetensors", {"n": np.arange(2)}, {"quantization_config": "None"})
    crosscast("inspect", "free.safetensors")


def test_what_is_not_decoded_is_neither_cast_nor_dropped():
    tensors, settings, _ = pack_quantized()
    both = {f"{layer}.{name}": values for layer in "ab" for name, values in tensors.items()}
    save_model("in", {**both, "a.k_scale": scales(32)}, config={"quantization_config": settings})
    convert("in", "part", "--dtype", "f32", "--only", "*", "--skip", "b.weight")
    for name, values in tensors.items():
        assert_same(load("part")[f"b.{name}"], values)
    convert("in", "all", "--dtype", "f32")
    assert "a.k_scale" in load("all")


@pytest.mark.parametrize(
    "names", [("W_q", "scale"), ("q_weight", "q_scale"), ("codes", "codebooks")]
)
def test_plain_floats_are_not_taken_for_codes_by_their_names(names):
    save("in.safetensors", dict.fromkeys(names, np.ones((2, 2), "f4")))
    convert("in.safetensors", "out.safetensors", "--dtype", "f16")
    assert [each.dtype for each in load("out.safetensors").values()] == ["f2", "f2"]
