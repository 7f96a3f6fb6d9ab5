"""Published models, quantised and then used. It downloads 1 GB; see docs/models.md."""

import pytest
import torch
import transformers
from huggingface_hub import snapshot_download
from test_loaders import SCHEMES


def quantized(crosscast, name, scheme, kind):
    folder = snapshot_download(
        name, allow_patterns=["*.json", "*.txt", "*.model", "model.safetensors"]
    )
    crosscast(
        "convert", folder, "out", "--quantize", scheme, *["--group-size", "64"] * (scheme == "int4")
    )
    model, report = kind.from_pretrained("out", output_loading_info=True)
    assert not report["missing_keys"]
    assert not report["mismatched_keys"]
    return model, transformers.AutoTokenizer.from_pretrained("out")


def generated(model, tokenizer, prompt):
    tokens = model.generate(
        **tokenizer(prompt, return_tensors="pt"), max_new_tokens=6, do_sample=False
    )
    return tokenizer.decode(tokens[0])


@pytest.mark.parametrize("scheme", SCHEMES)
def test_smollm2(crosscast, scheme):
    parts = quantized(
        crosscast, "HuggingFaceTB/SmolLM2-135M-Instruct", scheme, transformers.AutoModelForCausalLM
    )
    assert "Thursday" in generated(*parts, "Monday, Tuesday, Wednesday,")


@pytest.mark.parametrize("scheme", SCHEMES)
def test_flan_t5(crosscast, scheme):
    parts = quantized(crosscast, "google/flan-t5-small", scheme, transformers.AutoModelForSeq2SeqLM)
    assert (
        "positive"
        in generated(
            *parts, "Review: I loved this wonderful film. Is this review positive or negative?"
        ).lower()
    )


@pytest.mark.parametrize("scheme", SCHEMES)
def test_bert(crosscast, scheme):
    model, tokenizer = quantized(
        crosscast, "google-bert/bert-base-uncased", scheme, transformers.AutoModelForMaskedLM
    )
    inputs = tokenizer("the sun rises in the east and sets in the [MASK].", return_tensors="pt")
    with torch.no_grad():
        assert tokenizer.decode(model(**inputs).logits[0, -3].argmax()) == "west"
