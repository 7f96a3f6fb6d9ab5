import os
import subprocess
import sys

import crosscast as xc
import pytest
from hypothesis import settings

os.environ["SCIPY_ARRAY_API"] = "1"  # SciPy reads it when it is imported, which JAX may do.

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.load_profile("seeded")


def simd_targets():
    cpu = next(device for device in xc.devices() if device == "cpu")
    return [each.removeprefix("simd=") for each in cpu.features if each.startswith("simd=")]


@pytest.fixture(autouse=True)
def default_runtime(monkeypatch):
    monkeypatch.delenv("CROSSCAST_CONFIG", raising=False)
    monkeypatch.delenv("CROSSCAST_DEVICE", raising=False)
    monkeypatch.delenv("CROSSCAST_DISCOVERY", raising=False)
    xc.configure()


@pytest.fixture
def toy():
    """A third party's device, whose memory the host cannot address."""
    if not (plugin := os.environ.get("CROSSCAST_TOY_PLUGIN")):
        pytest.skip("CROSSCAST_TOY_PLUGIN does not name the example plugin")
    xc.configure({"backends": [{"name": "toy", "path": plugin}]})
    return "toy:0"


@pytest.fixture
def abacus_plugin():
    """The file of the example that has a named kernel and a byte copy."""
    if not (plugin := os.environ.get("CROSSCAST_ABACUS_PLUGIN")):
        pytest.skip("CROSSCAST_ABACUS_PLUGIN does not name the example plugin")
    return plugin


@pytest.fixture(params=["cpu", "opencl:0", "toy:0"])
def device(request):
    """Each kind of device in turn: the host, one that compiles kernels, and one that stages."""
    if request.param == "toy:0":
        return request.getfixturevalue("toy")
    if request.param != "cpu" and request.param not in xc.devices():
        pytest.skip("there is no OpenCL device")
    return request.param


@pytest.fixture(params=simd_targets())
def simd_target(request):
    """Each SIMD target in turn. It has no cache to count on, so even small outputs are streamed."""
    options = {"simd": request.param, "cache_size": 0, "streaming": True}
    xc.configure({"backends": [{"name": "cpu", "options": options}]})


@pytest.fixture
def python():
    """Runs a script in a new interpreter, which must succeed and complain of nothing."""

    def run(script):
        done = subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, timeout=120
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run
