"""Writes what derives from the built-in table: the manual's page and the Python stubs.

With --check it writes nothing, and fails if either is out of date.
"""

import re
import runpy
import sys
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
TABLE = ROOT / "sdk/include/crosscast/sdk/operation_rows.hpp"
PAGE = ROOT / "docs/builtins.md"
STUBS = ROOT / "python/crosscast/_builtins.pyi"
MEANINGS = runpy.run_path(str(ROOT / "python/crosscast/_meanings.py"))["MEANINGS"]
MARK = "<!-- scripts/write_builtins.py writes the rest. -->\n"

TYPES = {
    "singles": "float32",
    "only_uint32": "uint32",
    "only_uint64": "uint64",
    "words": "int32, uint32",
    "words_and_singles": "int32, uint32, float32",
    "widenable": "integers to 32 bits",
    "signed_integers": "signed integers",
}
LETTERS = {"b": "bool", "i": "int", "P": "T*"}


class Row(NamedTuple):
    name: str
    group: str
    types: str
    results: str
    parameters: str
    ulps: str


def read_rows() -> list[Row]:
    pattern = r'X\((\w+), (\w+), (\w+), "(\w+)", "(\w+)", (-?\d+)\)'
    rows = [Row(*fields) for fields in re.findall(pattern, TABLE.read_text())]
    return [row for row in rows if row.group != "operators"]


def page(rows: list[Row]) -> str:
    def spelled(letters: str) -> str:
        return ", ".join(LETTERS.get(letter, letter) for letter in letters)

    def form(row: Row) -> tuple[str, str, str]:
        error = {"0": "exact", "-1": "no bound in ULPs"}.get(row.ulps, f"{row.ulps} ULP")
        return (
            f"({spelled(row.parameters)}) → {spelled(row.results)}",
            TYPES.get(row.types, row.types),
            error,
        )

    text = PAGE.read_text().partition(MARK)[0] + MARK
    for group, members in groupby(rows, lambda row: row.group):
        title = group.replace("_", " ").capitalize().replace("Cuda", "CUDA")
        text += f"\n## {title}\n\n| name | gives | form | T | error |\n{'| --- ' * 5}|\n"
        for row in members:
            text += f"| `{row.name}` | {MEANINGS[row.name]} | {' | '.join(form(row))} |\n"
    return text


def stubs(rows: list[Row]) -> str:
    text = "# Written by scripts/write_builtins.py.\n# ruff: noqa: N802\n"
    text += "from ._operators import Expression, Operand\n\n"
    rows = [row for row in rows if row.name not in ("min", "max")]
    for row in rows:
        parameters = "".join(f"{name}: Operand, " for name in "xyz"[: len(row.parameters)])
        result = "Expression" if len(row.results) == 1 else "tuple[Expression, Expression]"
        text += f'def {row.name}({parameters}/) -> {result}:\n    """{MEANINGS[row.name]}"""\n\n'
    return text.removesuffix("\n")


def main() -> None:
    rows = read_rows()
    for path, text in {PAGE: page(rows), STUBS: stubs(rows)}.items():
        if "--check" not in sys.argv:
            path.write_text(text)
        elif path.read_text() != text:
            raise SystemExit(f"{path} is out of date; run scripts/write_builtins.py")


if __name__ == "__main__":
    main()
