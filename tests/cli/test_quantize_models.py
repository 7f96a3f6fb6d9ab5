"""`convert --quantize`. tests/models has transformers load the results."""

from pathlib import Path

import numpy as np
import pytest
from model_folders import BF16, E4M3, load, load_json, normal, save, save_model, transformer
from program import convert, crosscast, refused, report
from tensor_files import assert_same

Q, K, V, DOWN = (
    f"model.layers.0.{name}_proj.weight"
    for name in ("self_attn.q", "self_attn.k", "self_attn.v", "mlp.down")
)
#: The format, a bound on the error, and what the matrix of [200, 256] becomes.
SCHEMES = {
    "fp8": ("float-quantized", 0.03, {"": (E4M3, 200, 256), "_scale": (BF16, 200, 1)}),
    "fp8-tensor": ("float-quantized", 0.03, {"": (E4M3, 200, 256), "_scale": (BF16, 1)}),
    "fp8-block": ("float-quantized", 0.03, {"": (E4M3, 200, 256), "_scale": (BF16, 2, 2)}),
    "int8": ("int-quantized", 0.01, {"": ("i1", 200, 256), "_scale": (BF16, 200, 1)}),
    "int4": (
        "pack-quantized",
        0.12,
        {"_packed": ("i4", 200, 32), "_scale": (BF16, 200, 2), "_shape": ("i8", 2)},
    ),
    "mxfp4": (
        "mxfp4-pack-quantized",
        0.12,
        {"_packed": ("u1", 200, 128), "_scale": ("u1", 200, 8)},
    ),
    "mxfp8": ("mxfp8-quantized", 0.03, {"": (E4M3, 200, 256), "_scale": ("u1", 200, 8)}),
    "nvfp4": (
        "nvfp4-pack-quantized",
        0.09,
        {"_packed": ("u1", 200, 128), "_scale": (E4M3, 200, 16), "_global_scale": ("f4", 1)},
    ),
}


@pytest.fixture(autouse=True)
def model(empty_folder):
    save_model("in", *transformer())


@pytest.mark.parametrize("scheme", SCHEMES)
def test_linear_layers_are_quantised_at_the_cost_that_inspect_foretold(scheme):
    layout, bound, parts = SCHEMES[scheme]
    message = convert("in", "out", "--quantize", scheme)
    for line in (
        f"quantised 4 of 8 tensors to {scheme}",
        '1 tensor (embeddings): "model.embed',
        '(output heads): "lm_head',
        "(norms)",
        "(routers)",
    ):
        assert line in message
    written = {
        name.removeprefix(DOWN): (each.dtype, *each.shape)
        for name, each in load("out").items()
        if name.startswith(DOWN)
    }
    assert written == parts
    settings = load_json("out/config.json")["quantization_config"]
    assert settings["format"] == layout
    assert {"lm_head", "model.layers.0.mlp.gate"} <= set(settings["ignore"])

    foretold = report("inspect", "in", "--quantize", scheme)["tensors"]
    found = report("diff", "in", "out", "--tolerance", str(bound))["tensors"]
    assert {name for name in found if found[name]["error"] > bound / 4} == {Q, K, V, DOWN}
    for name, each in found.items():
        assert each["error"] == pytest.approx(foretold[name]["error"], rel=1e-5)
    assert sum(each["new_bytes"] for each in foretold.values()) == sum(
        each.nbytes for each in load("out").values()
    )


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_matrix_of_many_tiles_in_a_lone_file(scheme):
    weights = normal(1100, 1024) * np.linspace(1, 9, 1100, dtype="f4")[:, None]
    save("in.safetensors", {"l.weight": weights})
    convert("in.safetensors", "small.safetensors", "--quantize", scheme)
    convert("small.safetensors", "out.safetensors", "--dtype", "f32")
    errors = np.linalg.norm(load("out.safetensors")["l.weight"] - weights, axis=1) / np.linalg.norm(
        weights, axis=1
    )
    assert errors.max() < 1.5 * SCHEMES[scheme][1]
    assert report("inspect", "out.safetensors")["metadata"] == {}


def test_fused_layers_share_their_global_scale_across_shards():
    convert("in", "out", "--quantize", "nvfp4", "--scales", "amax")
    before, after = (
        {name: each for shard in transformer() for name, each in shard.items()},
        load("out"),
    )
    largest = max(abs(before[name]).max().astype("f4") for name in (Q, K, V))
    for name in Q, K, V:
        assert_same(
            after[f"{name}_global_scale"], np.array([1 / (largest / np.float32(2688))], "f4")
        )
    convert("in", "best", "--quantize", "nvfp4")
    plain, best = (
        report("diff", "in", each, status=1)["tensors"][DOWN]["error"] for each in ("out", "best")
    )
    assert best < 0.9 * plain


def test_patterns_choose_the_layers():
    assert "1 tensor (skipped)" in convert("in", "a", "--quantize", "fp8", "--skip", "*q_proj*")
    assert Q.removesuffix(".weight") in load_json("a/config.json")["quantization_config"]["ignore"]
    convert("in", "b", "--quantize", "int8", "--only", "lm_head*", "--dtype", "f16")
    assert [load("b")[name].dtype for name in ("lm_head.weight", Q)] == ["i1", "f2"]
    assert not any(
        "lm_head" in each
        for each in load_json("b/config.json")["quantization_config"]["ignore"]
        if "generator" not in each
    )
    assert "is an embedding" in refused("in", "c", "--quantize", "fp8", "--only", "*")


def test_a_quantised_model_is_quantised_anew_only_by_way_of_a_dtype():
    convert("in", "fp8", "--quantize", "fp8")
    assert "is quantised already, as fp8" in refused("fp8", "out", "--quantize", "int4")
    convert("fp8", "direct", "--quantize", "nvfp4", "--dtype", "bf16")
    convert("fp8", "plain", "--dtype", "bf16")
    convert("plain", "stepwise", "--quantize", "nvfp4")
    crosscast("diff", "direct", "stepwise", "--raw")
    assert load_json("direct/config.json") == load_json("stepwise/config.json")


def test_rows_that_the_groups_do_not_divide():
    save_model("odd", *transformer(width=96))
    assert "use --group-size 32" in refused("odd", "out", "--quantize", "int4")
    convert("odd", "out", "--quantize", "int4", "--group-size", "32")
    save("mixed.safetensors", {"a.weight": normal(64, 64), "b.weight": normal(3, 20)})
    message = convert("mixed.safetensors", "out.safetensors", "--quantize", "mxfp4")
    assert '(rows that are not a multiple of 32): "b.weight"' in message
    assert "--quantize fp8" in refused(
        "mixed.safetensors", "b", "--quantize", "mxfp4", "--only", "b*"
    )


@pytest.mark.parametrize(
    ("tensors", "options", "cause"),
    [
        ({"h.0.attn.c_attn.weight": normal(32, 96)}, [], "Conv1D"),
        ({"wte.weight": normal(32, 32)}, [], "no weights of linear layers"),
        ({"a.weight": normal(2, 2), "a.weight_scale": normal(1)}, [], "needs that name"),
        ({"a.weight": normal(2, 2)}, ["--group-size", "2"], "only int4"),
        ({"a.weight": normal(2, 2)}, ["--dtype", "int8"], "must be float32, float16 or bfloat16"),
        ({"a.weight": normal(2, 2)}, ["--scales", "max"], 'did you mean "amax"'),
        ({"a.weight": normal(2, 2)}, ["--raw"], "leave it out"),
    ],
)
def test_what_no_loader_could_use_is_refused(tensors, options, cause):
    save("in.safetensors", tensors)
    assert cause in refused("in.safetensors", "out", "--quantize", "fp8", *options)


@pytest.mark.parametrize("scheme", ["fp8-block", "fp8-tensor", "nvfp4"])
def test_a_value_that_is_not_finite_is_named(scheme):
    weights = normal(1100, 1024)
    weights[900, 5] = weights[1000, 0] = np.nan
    save("in.safetensors", {"a.weight": weights})
    assert '"a.weight"[900, 5] = nan is not finite' in refused(
        "in.safetensors", "out", "--quantize", scheme, status=1
    )
    assert (
        "2 values are not finite"
        in report("inspect", "in.safetensors", "--quantize", scheme)["tensors"]["a.weight"][
            "problem"
        ]
    )


def test_parts_with_other_loaders_are_left():
    save_model("in/2_Dense", {"linear.weight": normal(4, 4)})
    save("in/adapter_model.safetensors", {"lora_A.weight": normal(4, 4)})
    message = convert("in", "out", "--quantize", "fp8")
    assert '(in a part that transformers does not load): "2_Dense/linear.weight"' in message
    assert "1 tensor (an adapter's)" in message
    assert load_json("out/2_Dense/config.json") == load_json("in/2_Dense/config.json")


def test_a_pattern_may_name_a_layer_in_place_of_its_weight():
    convert(
        "in", "out", "--quantize", "fp8", "--only", "*_proj", "--skip", Q.removesuffix(".weight")
    )
    assert [load("out")[name].dtype for name in (Q, K, DOWN)] == [BF16, E4M3, E4M3]


def test_a_head_that_is_tied_to_the_embeddings_is_not_quantised():
    save_model("tied", *transformer(), config={"tie_word_embeddings": True})
    assert "is tied to the embeddings" in refused("tied", "o", "--quantize=fp8", "--only=lm_head")
    config = {"tie_word_embeddings": True, "vocab_size": 8}
    save_model("bert", {"cls.predictions.decoder.weight": normal(8, 4)}, config=config)
    assert "is tied to the embeddings" in refused("bert", "o", "--quantize=fp8", "--only=cls.*")


def test_a_file_of_weights_is_not_quantised_beside_a_config_that_would_not_say_so():
    save_model("one", {Q: normal(8, 8)})
    weights = "one/model.safetensors"
    assert "convert the whole folder" in refused(weights, weights, "--quantize", "fp8")
    convert(weights, "one/small.safetensors", "--quantize", "fp8")


@pytest.mark.parametrize("source", ["small", "small/model.safetensors"])
def test_dequantising_a_file_in_place_warns_of_the_config_beside_it(source):
    save_model("one", {Q: normal(8, 8)})
    convert("one", "small", "--quantize", "fp8")
    weights = "small/model.safetensors"
    assert "remove the quantization_config" in convert(source, weights, "--dtype", "f32")


def test_an_output_inside_the_input_gets_a_warning():
    assert "inside the input" not in convert("in", "inner", "--quantize", "fp8")
    assert "is inside the input" in convert("in", "in/fp8", "--quantize", "fp8")


def test_an_entry_of_the_hugging_face_cache_points_to_its_snapshot():
    save_model("models--a--b/snapshots/abc", *transformer())
    Path("models--a--b/blobs").mkdir()
    assert "the model is models--a--b/snapshots/abc" in refused("models--a--b", "out")


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["out", "--dtype", "NVFP4"], "use --quantize NVFP4"),
        (["out", "--dtype", "int4"], "use --quantize int4"),
        (["out", "--quantize", "bf16"], "use --dtype bf16"),
        (["out", "--quantize", "fp4"], "mxfp4 mxfp8 nvfp4"),
        (["out", "--quantize", "fp8", "--group-size", "32"], "cannot quantise as fp8: only int4"),
        (["out.gguf", "--quantize", "fp8"], ".gguf files are read, but not written"),
    ],
)
def test_a_likely_slip_is_told_what_was_meant(arguments, advice):
    assert advice in refused("in", *arguments)


def test_a_command_or_a_page_that_was_not_meant_is_refused():
    assert "convert quantises with" in crosscast("quantize", "in", "out", status=2).stderr
    assert 'did not expect "b", "c"' in crosscast("inspect", "in", "b", "c", status=2).stderr
    assert "takes a file's name" in crosscast("inspect", "in", "--html", "--json", status=2).stderr


def test_an_input_dtype_is_refused_for_safetensors_behind_an_index_too():
    assert "states the type of each tensor" in refused("in", "out", "--input-dtype", "bf16")
