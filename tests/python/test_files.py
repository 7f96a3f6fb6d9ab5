import signal
import subprocess
import sys

import crosscast as xc
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file


@pytest.fixture
def model(tmp_path):
    save_file(
        {"w": np.ones((9, 9), np.float32), "big": np.full(2, 1e6)}, tmp_path / "m.safetensors"
    )
    return tmp_path / "m.safetensors"


def test_a_file_is_converted_with_progress(model):
    out, seen = model.with_stem("out"), []
    summary = xc.convert_file(
        model, out, np.float16, skip="b*", progress=lambda *now: seen.append(now)
    )
    assert (summary.tensors, summary.converted, seen[-1]) == (2, 1, (340, 340))
    assert {name: str(t.dtype) for name, t in load_file(out).items()} == {
        "w": "float16",
        "big": "float64",
    }
    with pytest.warns(UserWarning, match="nothing_like_it"):
        xc.convert_file(model, out, "bf16", skip=["nothing_like_it"])


def test_a_failure_or_ctrl_c_leaves_no_file(model):
    out = model.with_stem("out")
    with pytest.raises(xc.ConversionError, match="big"):
        xc.convert_file(model, out, "float16")
    with pytest.raises(OSError, match="absent"):
        xc.convert_file(model.with_stem("absent"), out)
    # os.kill would run the handler by itself. A timer's signal arrives while the library works.
    np.save(model.with_suffix(".npy"), np.zeros(1 << 24))
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.005)
            xc.convert_file(model.with_suffix(".npy"), out, "float32")
    finally:
        signal.signal(signal.SIGALRM, previous)
    with pytest.raises(ZeroDivisionError):
        xc.convert_file(model, out, progress=lambda done, total: 1 / 0)
    assert sorted(path.name for path in model.parent.iterdir()) == ["m.npy", "m.safetensors"]


def test_the_command_is_in_the_package():
    printed = subprocess.check_output([sys.executable, "-m", "crosscast", "--version"], text=True)
    assert printed == f"crosscast {xc.__version__}\n"
