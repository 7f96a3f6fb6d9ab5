"""Builds each mutant from the examples' real sources, and fails unless `crosscast conform --depth
quick` names its fault. The unbroken examples must pass the same cases.

A case's inputs do not depend on which others run, so one that fails alone fails the whole depth.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from mutants import MUTANTS, Edit, Mutant

SDK = Path(__file__).parents[2] / "sdk"
# The headers that take most of a compilation, and that no mutant changes.
PRECOMPILED = ["crosscast/sdk/elements.hpp", "crosscast/sdk/plugin.hpp", "deque", "future"]


class Workshop:
    """Builds and runs plugins in one folder."""

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.program: str = options.program
        self.folder = folder
        flags = ["-w", "-fPIC", "-pthread", f"-I{SDK / 'include'}"]
        self.c = [options.cc, *flags]
        self.cxx = [options.cxx, "-std=c++20", *flags]
        self.header = folder / "precompiled.hpp"
        self.header.write_text("".join(f"#include <{name}>\n" for name in PRECOMPILED))
        subprocess.run([*self.cxx, self.header, "-o", f"{self.header}.gch"], check=True)

    def build(self, example: str, *edits: Edit | None) -> Path:
        for name in {"example_plugin", example}:
            shutil.copytree(SDK / name, self.folder / name, dirs_exist_ok=True)
        for file, old, new in filter(None, edits):
            text = (self.folder / file).read_text()
            if text.count(old) != 1 or "\n" in old + new:
                sys.exit(f"sdk/{file} must have `{old}` in exactly one line")
            (self.folder / file).write_text(text.replace(old, new))
        (source,) = (self.folder / example).glob("plugin.c*")
        compiler = self.c if source.suffix == ".c" else [*self.cxx, "-include", str(self.header)]
        plugin = self.folder / "libcrosscast_mutant.so"
        toy = f"-I{self.folder / 'example_plugin'}"
        subprocess.run([*compiler, toy, "-shared", source, "-o", plugin], check=True)
        return plugin

    def conform(self, plugin: Path, patterns: list[str], seed: int) -> tuple[int, list[str]]:
        """Gives the exit status, and the name and reason of each case that did not pass."""
        command = [self.program, "conform", "--plugin", str(plugin), "--depth", "quick", "--json"]
        command += [f"--seed={seed}", *(f"--only={pattern}" for pattern in patterns)]
        result = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=False)
        cases = json.loads(result.stdout)["cases"] if result.stdout else []
        faults = [f"{case['name']}: {case['reason']}" for case in cases if "reason" in case]
        return result.returncode, faults


def example_of(mutant: Mutant) -> str:
    return Path(mutant.file).parts[0]


def check_mutant(workshop: Workshop, mutant: Mutant) -> Iterator[str]:
    breakage = Edit(mutant.file, mutant.old, mutant.new)
    plugin = workshop.build(example_of(mutant), mutant.given, breakage)
    for seed in range(mutant.seeds):
        status, faults = workshop.conform(plugin, [mutant.cases], seed)
        named = [fault for fault in faults if re.search(mutant.cause, fault)]
        if status != 1 or not named:
            yield f"{mutant.name}, seed {seed}: status {status}, no /{mutant.cause}/ in {faults}"
        elif seed == 0:
            print(f"{mutant.name}\n  {named[0]}", flush=True)


def check_unbroken(workshop: Workshop, example: str, mutants: list[Mutant]) -> Iterator[str]:
    patterns = ["entry", "dtype", "stream", *(mutant.cases for mutant in mutants)]
    for given in dict.fromkeys([None, *(mutant.given for mutant in mutants)]):
        status, faults = workshop.conform(workshop.build(example, given), patterns, seed=0)
        if status != 0 or faults:
            yield f"{example}, unbroken, given {given}: status {status}, with {faults}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True, help="the crosscast program")
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--cxx", default="c++")
    parser.add_argument("name", nargs="?", default="", help="run only the mutants that match this")
    options = parser.parse_args()
    selected = [mutant for mutant in MUTANTS if re.search(options.name, mutant.name)]
    if not selected:
        parser.error(f"no mutant's name matches {options.name}")

    problems: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        workshop = Workshop(options, Path(folder))
        for example in sorted({example_of(mutant) for mutant in selected}):
            mutants = [mutant for mutant in selected if example_of(mutant) == example]
            problems += check_unbroken(workshop, example, mutants)
            for mutant in mutants:
                problems += check_mutant(workshop, mutant)
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
