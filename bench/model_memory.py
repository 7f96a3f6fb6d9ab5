"""Shows the peak memory of each command on a model of 4 GiB, one of whose tensors has 1 GiB.

    python bench/model_memory.py [PROGRAM]

It needs 12 GiB in the temporary folder, and fails if a command passes 256 MiB.
"""

import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import crosscast as xc
from processes import run_measured
from timing import print_heading, print_row

COMMANDS = [
    "convert model out --dtype f16",
    "convert model out.npz --dtype e4m3",
    "convert model out --quantize fp8-block",
    "convert model small --quantize nvfp4",
    "convert small out --dtype bf16",
    "inspect model --dtype f16 --html page.html",
    "inspect model --quantize nvfp4",
    "diff model small --tolerance 0.1",
]


def write_model(folder: Path) -> None:
    """Every tensor repeats one row, which costs no memory."""
    row = xc.evaluate(xc.random_normal((1, 16384), seed=0) / 50, dtype="bfloat16")
    folder.mkdir()
    for shard, heights in enumerate([[32768], *[[8192] * 4] * 3], 1):
        tensors = {
            f"layers.{shard}.{k}.weight": row.broadcast_to((rows, 16384))
            for k, rows in enumerate(heights)
        }
        xc.save(folder / f"model-{shard:05}-of-00004.safetensors", tensors)


def main() -> None:
    program = Path(sys.argv[1] if sys.argv[1:] else "build/release/bin/crosscast").resolve()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        write_model(Path("model"))
        print_heading(["command", "seconds", "MiB at the peak"])
        for command in COMMANDS:
            seconds, peak = run_measured([str(program), *command.split()])
            print_row([f"`{command}`", f"{seconds:.1f}", f"{peak:.0f}"])
            if peak > 256:
                raise SystemExit("that is above 256 MiB")
            shutil.rmtree("out", ignore_errors=True)
            Path("out.npz").unlink(missing_ok=True)


if __name__ == "__main__":
    main()
