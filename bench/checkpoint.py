"""`crosscast convert --dtype bf16` on a real checkpoint, beside PyTorch's load, cast and save."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from peers import Bench
from results import OURS, Result
from safetensors.torch import load_file

MODEL = "openai-community/gpt2"

# It prints the time of the work alone, without starting Python and importing PyTorch.
PYTORCH = """
import os, sys, time, torch
from safetensors.torch import load_file, save_file
start = time.perf_counter()
tensors = load_file(sys.argv[1])
cast = {k: v.to(torch.bfloat16) if v.is_floating_point() else v for k, v in tensors.items()}
save_file(cast, sys.argv[2])
os.fsync(os.open(sys.argv[2], os.O_RDONLY))
print(time.perf_counter() - start)
"""


def run(command: list[str], report: Path) -> tuple[float, float]:
    """Seconds and peak resident MiB.

    GNU time takes the peak, since a child of this large process would inherit ours.
    """
    start = time.perf_counter()
    measured = ["time", "--format=%M", f"--output={report}", *command]
    printed = subprocess.run(measured, check=True, capture_output=True, text=True).stdout
    return float(printed or time.perf_counter() - start), int(report.read_text()) / 1024


def require_same_tensors(ours: Path, theirs: Path) -> None:
    actual, expected = load_file(ours), load_file(theirs)
    if actual.keys() != expected.keys():
        raise SystemExit("the outputs hold different tensors")
    for name, tensor in expected.items():
        same_kind = (actual[name].dtype, actual[name].shape) == (tensor.dtype, tensor.shape)
        bits = [each.reshape(-1).view(torch.uint8) for each in (actual[name], tensor)]
        if not (same_kind and torch.equal(*bits)):
            raise SystemExit(f"{name} differs from PyTorch's cast")


def checkpoint(bench: Bench) -> Iterator[Result]:
    """The input is in the page cache, and every output is flushed to the disk."""
    model = str(hf_hub_download(MODEL, "model.safetensors"))
    prefix = bench.native.prefix
    with tempfile.TemporaryDirectory(dir=prefix) as folder:
        ours, theirs, copy = (Path(folder, f"{name}.safetensors") for name in "abc")
        contenders = {
            OURS: (ours, [f"{prefix}/bin/crosscast", "convert", model, str(ours), "--dtype=bf16"]),
            "PyTorch": (theirs, [sys.executable, "-c", PYTORCH, model, str(theirs)]),
            "a file copy": (copy, ["dd", f"if={model}", f"of={copy}", "bs=1M", "conv=fsync"]),
        }
        samples: dict[str, list[tuple[float, float]]] = {name: [] for name in contenders}
        for _ in range(5):
            for name, (output, command) in contenders.items():
                output.unlink(missing_ok=True)
                os.sync()
                samples[name].append(run(command, Path(folder, "report")))
        require_same_tensors(ours, theirs)

    seconds = {name: statistics.median(run[0] for run in runs) for name, runs in samples.items()}
    peaks = {name: max(run[1] for run in runs) for name, runs in samples.items()}
    for peer in list(contenders)[1:]:
        label = f"beside {peer}; at the peak, {peaks[OURS]:.0f} and {peaks[peer]:.0f} MiB"
        yield Result(label, {name: seconds[name] for name in (OURS, peer)})
