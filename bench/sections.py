"""The benchmark's sections, and the options that choose what of them is run."""

import argparse
from collections.abc import Iterator
from importlib import import_module

from case import Bench, Case

# Each is a function of that name, in the module given.
SECTIONS = {
    "common": "copies",
    "pairs": "copies",
    "safe_casts": "copies",
    "sizes": "copies",
    "transposes": "copies",
    "layouts": "copies",
    "new_arrays": "copies",
    "overheads": "copies",
    "low_bit_casts": "low_bit",
    "roundings": "low_bit",
    "dequantizing": "low_bit",
    "quantizing": "low_bit",
    "plans": "plans",
    "expressions": "formulas",
    "bfloat16_expressions": "formulas",
    "algorithms": "formulas",
    "sweep": "sweep",
    "reductions": "axes",
    "normalisations": "axes",
    "indexing": "axes",
    "checkpoint": "checkpoint",
    "model_quantizing": "models",
    "model_dequantizing": "models",
    "opencl_copies": "opencl",
    "opencl_computations": "opencl",
}


def cases(section: str, bench: Bench) -> Iterator[Case]:
    """A case is good only until the next is asked for, which may take over its memory."""
    yield from getattr(import_module(SECTIONS[section]), section)(bench)


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--only",
        nargs="*",
        choices=SECTIONS,
        default=SECTIONS,
        metavar="SECTION",
        help=f"of {', '.join(SECTIONS)}",
    )
    parser.add_argument("--log2-size", type=int, default=26, help="of the number of elements")
