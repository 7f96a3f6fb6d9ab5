"""Writes a made-up float32 checkpoint of 65 MiB, with nothing but the standard library."""

import argparse
import json
import math
import random
import struct
from pathlib import Path

WIDTH = 1024
SHAPES = {"embedding.weight": [12544, WIDTH]} | {
    f"layers.{layer}.{name}": shape
    for layer in range(4)
    for name, shape in [("weight", [WIDTH, WIDTH]), ("bias", [WIDTH])]
}


def safetensors_header() -> bytes:
    entries = {}
    end = 0
    for name, shape in SHAPES.items():
        start, end = end, end + 4 * math.prod(shape)
        entries[name] = {"dtype": "F32", "shape": shape, "data_offsets": [start, end]}
    text = json.dumps(entries).encode()
    return struct.pack("<Q", len(text)) + text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output: Path = parser.parse_args().output

    generator = random.Random(0)
    with output.open("wb") as file:
        file.write(safetensors_header())
        for shape in SHAPES.values():
            row = struct.pack(f"<{WIDTH}f", *(generator.gauss(0, 0.02) for _ in range(WIDTH)))
            file.write(row * (math.prod(shape) // WIDTH))


if __name__ == "__main__":
    main()
