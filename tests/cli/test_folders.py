"""Folders of shards, as inputs and as outputs."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from model_folders import BF16, INDEX, load, load_json, normal, save, save_json, save_model
from program import convert, crosscast, folder_contents, refused, report
from tensor_files import assert_same, read_header

FIRST, SECOND = {"a": normal(3, 4), "ids": np.arange(3)}, {"b": normal(5)}
SHARD = "in/model-00002-of-00002.safetensors"


@pytest.fixture(autouse=True)
def model(empty_folder):
    config = {"torch_dtype": "float32", "text_config": {"dtype": "float32"}, "n": 1e-5}
    save_model("in", FIRST, SECOND, config=config)
    save_json("in/pooling/settings.json", {"dtype": "float32"})
    Path("in/tokenizer.model").write_bytes(bytes(range(256)) * 9000)


def test_a_folder_gets_a_right_index_and_config_and_the_other_files():
    assert "converted 2 of 3 tensors" in convert("in", "out", "--dtype", "bf16")
    tensors = load("out")
    assert_same(tensors["b"], SECOND["b"].astype(BF16))
    assert_same(tensors["ids"], FIRST["ids"])
    assert load_json(f"out/{INDEX}")["metadata"]["own"] == 2
    config = {"torch_dtype": "bfloat16", "text_config": {"dtype": "bfloat16"}, "n": 1e-5}
    assert load_json("out/config.json") == config
    before, after = folder_contents("in"), folder_contents("out")
    assert before.keys() == after.keys()
    assert all(before[name] == after[name] for name in ("tokenizer.model", "pooling/settings.json"))
    assert read_header(SHARD.replace("in", "out", 1))[0]["__metadata__"] == {"format": "pt"}


def test_an_index_names_its_model_and_shards_can_be_joined():
    save("in/other.safetensors", {"c": normal(1)})
    assert 'left out "other.safetensors"' in convert(f"in/{INDEX}", "out/")
    convert(f"in/{INDEX}", "one.safetensors")
    assert load("out").keys() == load("one.safetensors").keys() == {"a", "b", "ids"}


def test_a_snapshot_of_links_becomes_files():
    Path("cache/blobs").mkdir(parents=True)
    Path("cache/snapshots/1").mkdir(parents=True)
    for number, file in enumerate(each for each in Path("in").iterdir() if each.is_file()):
        shutil.copy(file, f"cache/blobs/{number:064x}")
        Path("cache/snapshots/1", file.name).symlink_to(f"../../blobs/{number:064x}")
    convert("cache/snapshots/1", "out", "--dtype", "f16")
    assert not any(file.is_symlink() for file in Path("out").iterdir())
    assert load("out")["a"].dtype == "f2"
    assert "the Hugging Face cache" in refused("in", "cache/blobs/new")


def test_a_pipeline_has_a_component_in_each_subfolder():
    save_json("pipe/model_index.json", {"unet": ["diffusers", "UNet"]})
    save("pipe/unet/diffusion_pytorch_model.safetensors", {"w": normal(2)})
    save("pipe/unet/diffusion_pytorch_model.fp16.safetensors", {"w": normal(2, dtype="f2")})
    save_model("pipe/text_encoder", {"w": normal(3)}, {"v": normal(4)})
    variant = "unet/diffusion_pytorch_model.fp16.safetensors/w"
    names = {"unet/w", variant, "text_encoder/w", "text_encoder/v"}
    assert report("inspect", "pipe")["tensors"].keys() == names

    convert("pipe", "out", "--dtype", "bf16", "--skip", "text_encoder/v")
    assert folder_contents("out").keys() == folder_contents("pipe").keys()
    assert {name: each.dtype for name, each in load("out/text_encoder").items()} == {
        "w": BF16,
        "v": "f4",
    }
    assert load("out/unet/diffusion_pytorch_model.safetensors")["w"].dtype == BF16


def test_a_config_as_python_writes_it_keeps_its_infinity():
    text = '\ufeff{"dtype": "float32",\r\n"limit": [0.0, Infinity], "s": "NaN é"}'
    Path("in/config.json").write_text(text)
    convert("in", "out", "--dtype", "f16")
    assert load_json("out/config.json") == {"dtype": "float16", "limit": [0, np.inf], "s": "NaN é"}


@pytest.mark.parametrize(
    ("shard", "cause"),
    [
        ("../outside.safetensors", "which is outside its folder"),
        ("sub/../../outside.safetensors", "which is outside its folder"),
        ("ABSOLUTE", "which is outside its folder"),
        ("absent.safetensors", 'lists the shard "absent.safetensors", which is missing'),
        ("model-00001-of-00002.safetensors", 'lacks tensor "b", which the index puts there'),
        (7, "no file's name"),
    ],
)
def test_a_bad_index_is_refused(shard, cause):
    save("outside.safetensors", SECOND)
    shard = str(Path("outside.safetensors").resolve()) if shard == "ABSOLUTE" else shard
    index = load_json(f"in/{INDEX}")
    save_json(f"in/{INDEX}", {"weight_map": {**index["weight_map"], "b": shard}})
    assert cause in refused("in", "out")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is not valid JSON"),
        ("[]", "must be an object"),
        ("{}", 'has no "weight_map"'),
        ("[" * 100_000, "limit of 64 levels"),
        ('{"a":[' + "0," * 600_000 + "0]}", "limit of 500,000 values"),
        (" " * (33 << 20), "limit of 32 MiB"),
    ],
    ids=range(6),
)
def test_a_broken_index_is_refused(text, cause):
    Path("in", INDEX).write_text(text)
    assert cause in refused("in", "out")


def test_a_missing_or_repeated_shard_is_found_without_an_index():
    Path("in", INDEX).unlink()
    save(SHARD, FIRST)
    assert "which another shard has too" in refused("in", "out")
    Path(SHARD).unlink()
    assert "is one of 2 shards, and 1 of them are missing" in refused("in", "out")


def test_a_broken_link_or_a_loop_is_refused():
    Path("in/vocabulary").symlink_to("absent")
    assert "in/vocabulary: cannot open it" in refused("in", "out")
    Path("in/vocabulary").unlink()
    Path("in/again").symlink_to(".")
    assert "loop of links" in crosscast("convert", "in", "out", status=2).stderr


def test_a_failure_in_the_last_shard_leaves_nothing():
    save(SHARD, {"b": np.full(5, 1e6, "f4")})
    message = refused("in", "out", "--dtype", "f16", status=1)
    assert f'{SHARD}: tensor "b"[0] = 1e+06 does not fit' in message
    assert "crosscast inspect" in message
    assert "--skip" in message


def test_only_an_empty_folder_is_replaced():
    assert "is not an empty folder" in refused("in", "in", "--dtype", "f16")
    Path("out").mkdir()
    convert("in", "out")
    assert "is not an empty folder" in refused("in", "out")
    assert "cannot create it" in refused("in", "absent/out")


def test_a_folder_of_loose_files_is_one_model():
    save("loose/x.safetensors", FIRST)
    save("loose/y.safetensors", SECOND)
    crosscast("diff", "loose", "in")
    Path("empty").mkdir()
    assert "a folder with no weights" in refused("empty", "out")


def test_small_weights_that_become_zero_get_a_warning():
    save("small.safetensors", {"w": np.array([0.1, -0.2, 0, 1.5], "f4")})
    message = convert("small.safetensors", "out.safetensors", "--dtype", "int8")
    assert "2 of the 4 converted values became zero" in message
    assert "--quantize" in message
    assert "warning" not in convert("in", "out", "--dtype", "e4m3")


def test_a_whole_file_goes_before_an_index_as_it_does_in_transformers():
    save("in/model.safetensors", {"new": normal(2)})
    Path(SHARD).unlink()
    Path("in/model-00001-of-00002.safetensors").unlink()
    np.save("in/statistics.npy", 1)
    message = convert("in", "out")
    assert f'left out "{INDEX}"' in message
    assert 'took "statistics.npy" for other files' in message
    assert load("out").keys() == {"new"}


def test_shards_may_be_numbered_with_any_digits():
    save("short/model-1-of-002.safetensors", FIRST)
    save("short/model-2-of-002.safetensors", SECOND)
    crosscast("diff", "short", "in")


def test_an_index_may_be_that_of_one_whole_file():
    save("one/model.safetensors", SECOND)
    save_json(f"one/{INDEX}", {"weight_map": {"b": "model.safetensors"}})
    assert "warning" not in convert("one", "out")
    assert load("out").keys() == load_json(f"out/{INDEX}")["weight_map"].keys() == {"b"}
