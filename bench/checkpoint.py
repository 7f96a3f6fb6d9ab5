"""`crosscast convert --dtype bf16` on a real checkpoint, beside PyTorch's load, cast and save."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from native import DEFAULT_PREFIX
from safetensors.torch import load_file
from timing import print_heading, print_row

# It prints the time of the work alone, without starting Python and importing PyTorch.
PYTORCH = """
import os, sys, time, torch
from safetensors.torch import load_file, save_file
start = time.perf_counter()
tensors = load_file(sys.argv[1])
cast = {k: v.to(torch.bfloat16) if v.is_floating_point() else v for k, v in tensors.items()}
save_file(cast, sys.argv[2])
if sys.argv[3] == "sync":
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


def require_same_tensors(ours: Path, theirs: Path) -> int:
    actual, expected = load_file(ours), load_file(theirs)
    if actual.keys() != expected.keys():
        raise SystemExit("the outputs hold different tensors")
    for name, tensor in expected.items():
        same_kind = (actual[name].dtype, actual[name].shape) == (tensor.dtype, tensor.shape)
        bits = [each.reshape(-1).view(torch.uint8) for each in (actual[name], tensor)]
        if not (same_kind and torch.equal(*bits)):
            raise SystemExit(f"{name} differs from PyTorch's cast")
    return len(expected)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, default=DEFAULT_PREFIX, help="the build tree")
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()

    model = str(hf_hub_download(arguments.model, "model.safetensors"))
    program = str(arguments.prefix / "bin" / "crosscast")
    with tempfile.TemporaryDirectory(dir=arguments.prefix) as folder:
        ours, theirs = Path(folder, "ours.safetensors"), Path(folder, "theirs.safetensors")
        pytorch = [sys.executable, "-c", PYTORCH, model, str(theirs)]
        contenders = {
            "Crosscast, with fsync": (ours, [program, "convert", model, str(ours), "--dtype=bf16"]),
            "PyTorch, with fsync": (theirs, [*pytorch, "sync"]),
            "PyTorch, without": (theirs, [*pytorch, "cached"]),
        }
        samples: dict[str, list[tuple[float, float]]] = {name: [] for name in contenders}
        for _ in range(arguments.rounds):
            for name, (output, command) in contenders.items():
                output.unlink(missing_ok=True)
                os.sync()
                samples[name].append(run(command, Path(folder, "report")))
        count = require_same_tensors(ours, theirs)

    print(f"{arguments.model}: all {count} tensors equal PyTorch's cast, bit for bit.\n")
    print_heading(["to bfloat16", "seconds", "peak MiB"])
    for name, runs in samples.items():
        seconds, peaks = zip(*runs, strict=True)
        print_row([name, f"{statistics.median(seconds):.2f}", f"{max(peaks):.0f}"])


if __name__ == "__main__":
    main()
