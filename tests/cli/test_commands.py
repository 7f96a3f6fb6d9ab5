"""Arguments, help, configs, `devices` and `explain`."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import PROGRAM, convert, crosscast, refused
from safetensors.numpy import save_file


@pytest.fixture
def config():
    backends = [{"name": "acme", "path": "./absent.so"}, {"name": "off", "enabled": False}]
    Path("config.json").write_text(json.dumps({"backends": backends}))
    return "config.json"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ([], "convert devices explain"),
        (["convert"], "--dtype --mode --device --only --skip --input-dtype --config saturate"),
        (["devices"], "--json --config"),
        (["explain"], "--from --to --mode --config float8_e4m3fn"),
    ],
)
def test_help_names_everything(command, words):
    assert set(words.split()) <= set(crosscast(*command, "--help").stdout.split())


def test_version():
    assert re.fullmatch(r"crosscast \d+\.\d+\.\d+\n", crosscast("--version").stdout)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a command"),
        (["convrt"], 'no command "convrt"; see `crosscast --help`'),
        (["convert", "in.npy"], "OUT is required; see `crosscast convert --help`"),
        (["devices", "--jsn"], "--jsn"),
        (["explain", "--from", "f32", "--to", "cpu:f16"], "must name a device and a dtype"),
        (["devices", "--config", "absent.json"], "absent.json"),
    ],
)
def test_a_mistake_gets_status_2(arguments, message):
    result = crosscast(*arguments, status=2)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("flag", "value", "message"),
    [
        ("--dtype", "bflaot16", "bfloat16"),
        ("--dtype", "", "dtype"),
        ("--mode", "saturat", "saturate"),
        ("--device", "cpuu", "cpuu"),
        ("--input-dtype", "bf16", "is for .npy inputs"),
    ],
)
def test_a_wrong_value_is_refused(flag, value, message):
    save_file({"a": np.ones(1)}, "in.safetensors")
    assert message in refused("in.safetensors", "out.npy", flag, value)


def test_the_flag_chooses_the_device_before_the_environment(config, monkeypatch):
    np.save("in.npy", np.ones(1))
    arguments = ("in.npy", "out.npy", "--dtype", "f16", "--config", config)
    monkeypatch.setenv("CROSSCAST_DEVICE", "acme")
    assert "absent.so" in refused(*arguments)
    assert " on cpu, " in convert(*arguments, "--device", "cpu")


def test_devices_says_why_a_backend_has_none(config):
    rows = dict(
        line.split(maxsplit=1)
        for line in crosscast("--config", config, "devices").stdout.splitlines()
    )
    assert rows.keys() == {"cpu", "acme", "off"}
    assert re.match(r"failed: .*absent\.so", rows["acme"])
    assert rows["off"] == "disabled by the config"


def test_devices_as_json(config):
    report = json.loads(crosscast("devices", "--json", "--config", config).stdout)
    (cpu,) = report["devices"]
    assert (cpu["name"], cpu["backend"], cpu["is_accelerator"]) == ("cpu", "cpu", False)
    backends = {backend["name"]: backend for backend in report["backends"]}
    states = {name: backend["state"] for name, backend in backends.items()}
    assert states == {"cpu": "running", "acme": "failed", "off": "disabled"}
    assert "absent.so" in backends["acme"]["reason"]


def test_output_that_cannot_be_written_is_an_error(config):
    with Path(config).open() as read_only:
        result = subprocess.run([PROGRAM, "devices", "--config", config], stdout=read_only)
    assert result.returncode == 2


@pytest.mark.parametrize("device", ["cpu", "cpu:0"])
def test_explain_shows_the_route(device):
    result = crosscast("explain", "--from", f"{device}:f32", "--to", "cpu:BF16", "--mode", "exact")
    for word in ("cpu", "float32", "bfloat16", "exact"):
        assert word in result.stdout


def test_opencl_converts_a_file_that_is_larger_than_its_memory():
    options = {"memory_limit": 4 << 20}
    Path("small.json").write_text(
        json.dumps({"backends": [{"name": "opencl", "options": options}]})
    )
    if "opencl:0" not in crosscast("devices", "--config", "small.json").stdout:
        pytest.skip("there is no OpenCL device")
    values = np.random.default_rng(0).normal(size=4 << 20).astype(np.float32)
    np.save("in.npy", values)
    assert "on opencl:0" in convert(
        "in.npy", "out.npy", "--dtype=f16", "--device=opencl", "--config=small.json"
    )
    np.testing.assert_array_equal(np.load("out.npy"), values.astype(np.float16), strict=True)
