"""Whole models, beside llmcompressor's `model_free_ptq` and compressed-tensors' own dequantiser."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import crosscast as xc
from case import Bench
from huggingface_hub import snapshot_download
from processes import ProcessRace
from results import OURS, Result

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
#: The peer's presets. Their weights are what ours are, and only weights are compared.
PRESETS = {"fp8": "FP8_DYNAMIC", "int8": "W8A8", "nvfp4": "NVFP4A16"}
COPY = "a copy"

# It prints the time of the work alone, without starting Python and importing the libraries.
PEER = """
import os, pathlib, sys, time
from compressed_tensors.entrypoints.convert import CompressedTensorsDequantizer, convert_checkpoint
from llmcompressor import model_free_ptq
source, output, preset = sys.argv[1:]
start = time.perf_counter()
if preset:
    model_free_ptq(source, output, preset, ignore=["lm_head", "model.embed_tokens"], device="cpu")
else:
    convert_checkpoint(source, output, CompressedTensorsDequantizer(source), device="cpu")
for file in pathlib.Path(output).iterdir():
    os.fsync(os.open(file, os.O_RDONLY))
print("seconds:", time.perf_counter() - start)
"""


@cache
def original() -> Path:
    return Path(snapshot_download(MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"]))


def log_probabilities(folder: Path) -> Any:
    """Of each next token in the start of our own manual, by the folder's weights in float32."""
    # Imported here, since compare.py loads no peer.
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    text = "".join(
        page.read_text() for page in sorted(Path(__file__).parents[1].glob("docs/*.md"))
    )[:20000]
    tokens = AutoTokenizer.from_pretrained(original())(text, return_tensors="pt").input_ids
    with tempfile.TemporaryDirectory(
        dir=folder.parent if folder != original() else None
    ) as scratch:
        xc.convert_file(folder, Path(scratch, "plain"), "float32")
        model = AutoModelForCausalLM.from_pretrained(Path(scratch, "plain"))
        with torch.no_grad():
            return model(tokens[:, :4096].reshape(-1, 256)).logits.log_softmax(-1)


class FolderRace(ProcessRace):
    """Each command writes the folder of its own name. The input is in the page cache."""

    def __init__(
        self,
        label: str,
        folder: Path,
        commands: dict[str, list[str]],
        quality: Callable[[Path], str] | None = None,
    ) -> None:
        super().__init__(commands, {name: folder / name for name in commands})
        self.label, self._quality = label, quality

    def measure(self, peers: object) -> Iterator[Result]:
        # A peer takes far longer, and gets three runs in all.
        turns = [
            name
            for turn in range(9)
            for name in self._commands
            if name in (OURS, COPY) or turn % 4 == 0
        ]
        for peer, peaks, seconds in self.run(turns):
            label = f"{self.label}; {peaks}"
            if self._quality:
                losses = (self._quality(self._outputs[name]) for name in (OURS, peer))
                label += "; KL " + " and ".join(losses)
            yield Result(label, seconds)


def model_quantizing(bench: Bench) -> Iterator[FolderRace]:
    program = str(bench.native.prefix / "bin" / "crosscast")
    exact = cache(partial(log_probabilities, original()))

    def divergence(folder: Path) -> str:
        return (
            f"{float((exact().exp() * (exact() - log_probabilities(folder))).sum(-1).mean()):.4f}"
        )

    with tempfile.TemporaryDirectory(dir=bench.scratch) as scratch:
        for scheme, preset in PRESETS.items():
            ours = [program, "convert", str(original()), f"{scratch}/{OURS}", "--quantize", scheme]
            theirs = [
                sys.executable,
                "-c",
                PEER,
                str(original()),
                f"{scratch}/llmcompressor",
                preset,
            ]
            yield FolderRace(
                f"`{scheme}`", Path(scratch), {OURS: ours, "llmcompressor": theirs}, divergence
            )


def model_dequantizing(bench: Bench) -> Iterator[FolderRace]:
    program = str(bench.native.prefix / "bin" / "crosscast")
    with tempfile.TemporaryDirectory(dir=bench.scratch) as scratch:
        for scheme in "fp8", "nvfp4":
            source, copy = f"{scratch}/{scheme}", f"{scratch}/{COPY}"
            xc.convert_file(original(), source, quantize=scheme)
            commands = {
                OURS: [program, "convert", source, f"{scratch}/{OURS}", "--dtype=bf16"],
                "compressed-tensors": [
                    sys.executable,
                    "-c",
                    PEER,
                    source,
                    f"{scratch}/compressed-tensors",
                    "",
                ],
                COPY: [
                    "sh",
                    "-c",
                    'cp -r "$0" "$1" && sync "$1"/* "$1"',
                    f"{scratch}/{OURS}",
                    copy,
                ],
            }
            yield FolderRace(f"`{scheme}`", Path(scratch), commands)
