"""How time and memory grow with a model's tensors and an expression's nodes, to past their limits.

Each case is a process of its own, with 2 GiB of address space.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
import torch
from native import DEFAULT_PREFIX
from timing import print_heading, print_row

# A sum of products, each of another array: four nodes to a term. It prints the time of the work.
EXPRESSION = """
import sys, time, crosscast as xc
terms = [xc.asarray([1.0] * 16) for _ in range(int(sys.argv[1]) // 4)]
start = time.perf_counter()
try:
    total = xc.evaluate(sum(term * k for k, term in enumerate(terms)))
except ValueError:
    sys.exit(2)
finally:
    print(time.perf_counter() - start)
assert total.tolist() == [sum(range(len(terms)))] * 16
"""

Command = list[str]


def names(count: int) -> list[str]:
    return [f"model.layers.{k}.self_attn.q_proj.weight" for k in range(count)]


# Every tensor has 16 float32 zeros.


def write_safetensors(path: Path, tensors: list[str]) -> None:
    entries = {
        name: {"dtype": "F32", "shape": [1, 16], "data_offsets": [64 * k, 64 * (k + 1)]}
        for k, name in enumerate(tensors)
    }
    header = json.dumps(entries).encode()
    path.write_bytes(len(header).to_bytes(8, "little") + header + bytes(64 * len(tensors)))


def write_npz(path: Path, tensors: list[str]) -> None:
    np.savez(path, allow_pickle=False, **{name: np.zeros((1, 16), "f4") for name in tensors})


def write_pytorch(path: Path, tensors: list[str]) -> None:
    torch.save({name: torch.zeros(1, 16) for name in tensors}, path)


def write_gguf(path: Path, tensors: list[str]) -> None:
    writer = gguf.GGUFWriter(path, "llama")
    for name in tensors:
        writer.add_tensor(name, np.zeros((1, 16), "f4"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_folder(path: Path, tensors: list[str]) -> None:
    """A shard for each hundred tensors, and their index."""
    path.mkdir(exist_ok=True)
    weight_map: dict[str, str] = {}
    for first in range(0, len(tensors), 100):
        shard, own = f"part{first}.safetensors", tensors[first : first + 100]
        write_safetensors(path / shard, own)
        weight_map |= dict.fromkeys(own, shard)
    (path / "model.safetensors.index.json").write_text(json.dumps({"weight_map": weight_map}))


#: A label, the input's name, its writer, and what is done with it.
FILE_CASES = [
    ("safetensors to bfloat16", "in.safetensors", write_safetensors, "--dtype=bf16"),
    ("`.npz` to bfloat16", "in.npz", write_npz, "--dtype=bf16"),
    ("PyTorch to bfloat16", "in.pt", write_pytorch, "--dtype=bf16"),
    ("GGUF to bfloat16", "in.gguf", write_gguf, "--dtype=bf16"),
    ("Shards to nvfp4", "shards", write_folder, "--quantize=nvfp4"),
]


def cases(prefix: Path, folder: Path) -> Iterator[tuple[str, Command]]:
    for label, name, write, option in FILE_CASES:
        source, output = folder / name, folder / "out.safetensors"
        for count in 10_000, 100_000, *([1_000_000] if write is write_safetensors else []):
            write(source, names(count))
            command = [f"{prefix}/bin/crosscast", "convert", str(source), str(output), option]
            yield f"{label}, {count:,} tensors", command
    for count in 1_000, 10_000, 100_000, 1_100_000:
        yield f"{count:,} nodes", [sys.executable, "-c", EXPRESSION, str(count)]


def measure(command: Command, report: Path) -> tuple[float, int, bool]:
    """Seconds, peak resident KiB, and whether the input was refused."""
    capped = ["time", "--quiet", "--format=%M", f"--output={report}", "prlimit", f"--as={2 << 30}"]
    start = time.perf_counter()
    process = subprocess.run([*capped, *command], capture_output=True, text=True, check=False)
    if process.returncode not in (0, 2):
        raise SystemExit(process.stderr)
    seconds = float(process.stdout or time.perf_counter() - start)
    return seconds, int(report.read_text()), process.returncode == 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, default=DEFAULT_PREFIX, help="the build tree")
    prefix = parser.parse_args().prefix.resolve()
    os.environ["PYTHONPATH"] = str(prefix / "python")

    print_heading(["input", "ms", "MiB at the peak"])
    with tempfile.TemporaryDirectory(dir=prefix) as folder:
        for label, command in cases(prefix, Path(folder)):
            seconds, peak, refused = min(measure(command, Path(folder, "report")) for _ in range(3))
            print_row([label + ", refused" * refused, f"{seconds * 1e3:.0f}", f"{peak >> 10}"])


if __name__ == "__main__":
    main()
