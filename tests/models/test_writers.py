"""What other libraries write, beside their own way of reading it."""

import collections
import json
from pathlib import Path

import bitsandbytes.functional as bnb
import pytest
import torch
from compressed_tensors.entrypoints.convert import CompressedTensorsDequantizer, convert_checkpoint
from llmcompressor import model_free_ptq
from safetensors.torch import load_file, save_file
from transformers.integrations.mxfp4 import convert_moe_packed_tensors


def weights(*shape):
    return (torch.randn(shape, generator=torch.Generator().manual_seed(0)) / 20).bfloat16()


@pytest.mark.parametrize(
    "scheme",
    [
        "FP8_DYNAMIC",
        "FP8_BLOCK",
        "W8A8",
        "W8A16",
        "W4A16",
        "W4A16_ASYM",
        "MXFP4A16",
        "MXFP8A16",
        "NVFP4A16",
    ],
)
def test_compressed_tensors(crosscast, scheme):
    Path("in").mkdir()
    Path("in/config.json").write_text("{}")
    save_file({"l.weight": weights(200, 384)}, "in/model.safetensors")
    model_free_ptq("in", "small", scheme, device="cpu")
    convert_checkpoint("small", "theirs", CompressedTensorsDequantizer("small"), device="cpu")
    crosscast("convert", "small", "ours", "--dtype", "bf16")
    crosscast("diff", "theirs", "ours", "--tolerance", "0.004" if scheme == "NVFP4A16" else "0")
    assert json.loads(Path("ours/config.json").read_text()) == {}


def test_gpt_oss(crosscast):
    blocks = torch.randint(0, 256, (2, 40, 3, 16), dtype=torch.uint8)
    scales = torch.randint(110, 130, (2, 40, 3), dtype=torch.uint8)
    save_file({"down_proj_blocks": blocks, "down_proj_scales": scales}, "in.safetensors")
    crosscast("convert", "in.safetensors", "out.safetensors", "--dtype", "bf16")
    assert torch.equal(
        load_file("out.safetensors")["down_proj"], convert_moe_packed_tensors(blocks, scales)
    )


@pytest.mark.parametrize("kind", ["nf4", "fp4"])
@pytest.mark.parametrize("is_nested", [False, True])
def test_bitsandbytes(crosscast, kind, is_nested):
    codes, state = bnb.quantize_4bit(
        weights(300, 128).float(), quant_type=kind, compress_statistics=is_nested
    )
    parts = {f"l.weight.{name}": part for name, part in state.as_dict(packed=True).items()}
    save_file({"l.weight": codes, **parts}, "in.safetensors")
    crosscast("convert", "in.safetensors", "out.safetensors", "--dtype", "f32")
    expected = {"l.weight": bnb.dequantize_4bit(codes, state)}
    torch.testing.assert_close(load_file("out.safetensors"), expected, rtol=1e-6, atol=0)


@pytest.mark.parametrize("protocol", [2, 5])
def test_torch_save(crosscast, protocol):
    big = weights(900, 700)
    dtypes = "bool", "uint16", "int64", "float64", "complex64", "float8_e4m3fn", "float8_e8m0fnu"
    flat = {
        **{name: (big[:3] * 99).abs().to(getattr(torch, name)) for name in dtypes},
        "transposed": big.T,
        "stepped": big[5::2, 1::3],
        "permuted": big.view(30, 30, 700).permute(2, 0, 1),
        "expanded": big[7].expand(3, 700),
        "parameter": torch.nn.Parameter(big[1]),
        "pairs": torch.arange(6, dtype=torch.uint8).view(2, 3).view(torch.float4_e2m1fn_x2),
    }
    layer = torch.nn.BatchNorm1d(2).state_dict()
    nested = {
        **flat,
        "net": layer,
        "size": big.shape,
        "seen": {1},
        "more": collections.OrderedDict(),
    }
    torch.save(nested, "in.pt", pickle_protocol=protocol)
    crosscast("convert", "in.pt", "out.safetensors")

    actual = load_file("out.safetensors")
    expected = flat | {f"net.{name}": each for name, each in layer.items()}
    assert actual.keys() == expected.keys()
    for name, each in expected.items():
        assert (actual[name].dtype, actual[name].shape) == (each.dtype, each.shape)
        assert torch.equal(
            *(t.detach().contiguous().view(-1).view(torch.uint8) for t in (actual[name], each))
        )


def test_a_whole_module_or_the_old_format_is_refused(crosscast):
    torch.save(torch.nn.Linear(1, 1), "module.pt")
    assert "state_dict()" in crosscast("inspect", "module.pt", status=2)
    torch.save({}, "old.pt", _use_new_zipfile_serialization=False)
    assert "before 1.6" in crosscast("inspect", "old.pt", status=2)
