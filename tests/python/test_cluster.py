"""A model's shards, spread over worker processes."""

import json
import os
import signal
from pathlib import Path

import crosscast as xc
import numpy as np
import pytest
from distributed import Client, LocalCluster

NAMES = [f"layers.{block}.{layer}_proj.weight" for block in range(2) for layer in "qkv"]


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as connected:
        yield connected


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    """Each layer is in a shard of its own, so those that share a scale are apart."""
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    shards = {name: f"model-{k + 1:05}-of-00006.safetensors" for k, name in enumerate(NAMES)}
    for k, (name, file) in enumerate(shards.items()):
        xc.save(f"in/{file}", {name: xc.random_normal((512, 1024), seed=k) * (k + 1)})
    Path("in/model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    Path("in/config.json").write_text('{"dtype": "float32"}')


def contents(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


@pytest.mark.parametrize(
    "options", [{"quantize": "nvfp4"}, {"dtype": "bf16", "rounding": "stochastic", "seed": 3}]
)
def test_a_cluster_gives_the_same_bytes(client, options):
    seen = []
    summary = xc.convert_file(
        "in", "far", client=client, progress=lambda *now: seen.append(now), **options
    )
    assert summary == xc.convert_file("in", "near", **options)
    assert contents("far") == contents("near")
    assert seen == [(done, 6) for done in range(1, 7)]


def test_a_worker_may_die_in_the_middle_of_a_shard(client, tmp_path):
    def sabotage():
        from crosscast import _core

        usual = _core.convert_shard

        def dying(runtime, src, dst, options, draft, number):
            if number == 3 and not (mark := tmp_path / "died").exists():
                mark.touch()
                # Its output is open, and has its header, when progress is first reported.
                shard = f"{src}/model-00004-of-00006.safetensors"
                xc.convert_file(
                    shard,
                    f"{draft}/half.safetensors",
                    progress=lambda *_: os.kill(os.getpid(), signal.SIGKILL),
                )
            usual(runtime, src, dst, options, draft, number)

        _core.convert_shard = dying

    client.run(sabotage)
    xc.convert_file("in", "far", quantize="nvfp4", client=client)
    xc.convert_file("in", "near", quantize="nvfp4")
    assert Path("died").exists()
    assert contents("far") == contents("near")


def test_a_workers_error_comes_back_and_leaves_nothing(client):
    xc.save("in/model-00005-of-00006.safetensors", {NAMES[4]: np.full((2, 16), 1e9)})
    with pytest.raises(xc.ConversionError, match=NAMES[4]):
        xc.convert_file("in", "far", "f16", client=client)
    assert [each.name for each in Path().iterdir()] == ["in"]
    with pytest.raises(xc.InvalidInputError, match="names a file"):
        xc.convert_file("in", "far.safetensors", client=client)
