"""`crosscast convert --dtype bf16` on a real checkpoint, beside PyTorch's load, cast and save."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from case import Bench
from huggingface_hub import hf_hub_download
from processes import ProcessRace
from results import OURS, Result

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
print("seconds:", time.perf_counter() - start)
"""


def require_same_tensors(ours: Path, theirs: Path) -> None:
    # Imported here, since compare.py loads no peer.
    import torch
    from safetensors.torch import load_file

    actual, expected = load_file(ours), load_file(theirs)
    if actual.keys() != expected.keys():
        raise SystemExit("the outputs hold different tensors")
    for name, tensor in expected.items():
        same_kind = (actual[name].dtype, actual[name].shape) == (tensor.dtype, tensor.shape)
        bits = [each.reshape(-1).view(torch.uint8) for each in (actual[name], tensor)]
        if not (same_kind and torch.equal(*bits)):
            raise SystemExit(f"{name} differs from PyTorch's cast")


class Conversion(ProcessRace):
    """The input is in the page cache, and every output is flushed to the disk."""

    label = f"{MODEL} to bfloat16"

    def __init__(self, program: Path, folder: Path) -> None:
        model = str(hf_hub_download(MODEL, "model.safetensors"))
        ours, theirs, copy = (folder / f"{name}.safetensors" for name in "abc")
        outputs = {OURS: ours, "PyTorch": theirs, "a file copy": copy}
        commands = {
            OURS: [str(program), "convert", model, str(ours), "--dtype=bf16"],
            "PyTorch": [sys.executable, "-c", PYTORCH, model, str(theirs)],
            "a file copy": ["dd", f"if={model}", f"of={copy}", "bs=1M", "conv=fsync"],
        }
        super().__init__(commands, outputs)

    def measure(self, peers: object) -> Iterator[Result]:
        results = list(self.run(5 * list(self._commands)))
        require_same_tensors(self._outputs[OURS], self._outputs["PyTorch"])
        for peer, peaks, seconds in results:
            yield Result(f"beside {peer}; at the peak, {peaks}", seconds)


def checkpoint(bench: Bench) -> Iterator[Conversion]:
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        yield Conversion(bench.native.prefix / "bin" / "crosscast", Path(folder))
