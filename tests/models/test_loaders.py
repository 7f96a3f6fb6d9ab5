"""What we write, as transformers loads it."""

import pytest
import torch
from compressed_tensors.entrypoints.convert import CompressedTensorsDequantizer, convert_checkpoint
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    GPT2Config,
    LlamaConfig,
    T5Config,
    T5ForConditionalGeneration,
)

SCHEMES = ["fp8", "fp8-tensor", "fp8-block", "int8", "int4", "mxfp4", "mxfp8", "nvfp4"]
TOKENS = torch.arange(24)[None]


def load(folder):
    model, report = AutoModelForCausalLM.from_pretrained(folder, output_loading_info=True)
    assert not any(report.values()), report
    return model


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_quantised_model_loads_and_computes_what_its_dequantised_form_does(crosscast, scheme):
    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "intermediate_size": 384, "num_hidden_layers": 2, "vocab_size": 99}
    config = LlamaConfig(
        **sizes, num_attention_heads=4, num_key_value_heads=1, tie_word_embeddings=True
    )
    AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(
        "in", max_shard_size="200KB"
    )
    crosscast("convert", "in", "small", "--quantize", scheme)
    crosscast("convert", "small", "back", "--dtype", "bf16")

    if scheme != "int8":  # docs/models.md says why not.
        convert_checkpoint("small", "theirs", CompressedTensorsDequantizer("small"), device="cpu")
        crosscast("diff", "back", "theirs", "--tolerance", "0.004" if scheme == "nvfp4" else "0")

    original, small, back = map(load, ("in", "small", "back"))
    assert small.generate(TOKENS, min_new_tokens=3, max_new_tokens=3).shape == (1, 27)
    with torch.no_grad():
        exact, ours, theirs = (model(TOKENS).logits.float() for model in (original, back, small))
    assert 0 < (ours - exact).norm() < 0.25 * exact.norm()
    # compressed-tensors rounds an nvfp4 scale to bfloat16 on the way.
    assert (theirs - ours).norm() <= (0.02 * exact.norm() if scheme == "nvfp4" else 0)


@pytest.mark.parametrize("scheme", ["int8", "nvfp4"])
def test_an_encoder_and_decoder_of_float32_generates(crosscast, scheme):
    config = T5Config(
        vocab_size=99,
        d_model=32,
        d_kv=16,
        d_ff=64,
        num_layers=1,
        num_heads=2,
        decoder_start_token_id=0,
    )
    T5ForConditionalGeneration(config).save_pretrained("in")
    crosscast("convert", "in", "small", "--quantize", scheme)
    model = T5ForConditionalGeneration.from_pretrained("small")
    assert model.generate(TOKENS, min_new_tokens=3, max_new_tokens=3).shape == (1, 4)


def test_gpt2_is_refused(crosscast):
    AutoModelForCausalLM.from_config(GPT2Config(n_embd=32, n_layer=1, n_head=1)).save_pretrained(
        "in"
    )
    assert "Conv1D" in crosscast("convert", "in", "out", "--quantize", "fp8", status=2)


@pytest.mark.parametrize(
    ("kind", "scheme"),
    [
        *(("mixtral", scheme) for scheme in ("fp8", "fp8-tensor", "int4", "mxfp4")),
        ("albert", "int8"),
        ("ctrl", "fp8"),
        ("falcon", "nvfp4"),
    ],
)
def test_other_architectures(crosscast, kind, scheme):
    torch.manual_seed(0)
    sizes = {
        "hidden_size": 128,
        "intermediate_size": 128,
        "dff": 128,
        "num_hidden_layers": 1,
        "vocab_size": 99,
    }
    config = AutoConfig.for_model(kind, **sizes, num_attention_heads=4, num_key_value_heads=4)
    auto = AutoModelForMaskedLM if kind == "albert" else AutoModelForCausalLM
    original = auto.from_config(config, dtype="float32" if kind == "ctrl" else "bfloat16").eval()
    original.save_pretrained("in")
    crosscast("convert", "in", "small", "--quantize", scheme)
    with torch.no_grad():
        exact, small = (
            model(TOKENS).logits.float() for model in (original, auto.from_pretrained("small"))
        )
    assert (small - exact).norm() < 0.3 * exact.norm()
    if kind == "mixtral":
        assert "mixture of experts" in crosscast(
            "convert", "in", "out", "--quantize", "nvfp4", status=2
        )
