"""How time and memory grow with a file's tensors and an expression's nodes, to past their limits.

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


def write_tensors(path: Path, count: int) -> None:
    """Each has 16 float32 zeros."""
    entries = {
        f"model.layers.{k}.self_attn.q_proj.weight": {
            "dtype": "F32",
            "shape": [4, 4],
            "data_offsets": [64 * k, 64 * (k + 1)],
        }
        for k in range(count)
    }
    header = json.dumps(entries).encode()
    path.write_bytes(len(header).to_bytes(8, "little") + header + bytes(64 * count))


def cases(prefix: Path, folder: Path) -> Iterator[tuple[str, Command]]:
    source, output = folder / "in.safetensors", folder / "out.safetensors"
    convert = [f"{prefix}/bin/crosscast", "convert", str(source), str(output), "--dtype=bf16"]
    for count in 10_000, 100_000, 1_000_000:
        write_tensors(source, count)
        yield f"{count:,} tensors", convert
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
