"""Timing whole processes."""

import os
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from results import OURS
from timing import Entrants, SelfTimed


def run_measured(command: list[str]) -> tuple[float, float]:
    """Seconds and peak resident MiB. A command that prints "seconds: N" is taken at its word.

    GNU time takes the peak, since a child of this large process would inherit ours.
    """
    os.sync()
    start = time.perf_counter()
    done = subprocess.run(["time", "--format=%M", *command], capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr}")
    stated = re.search(r"^seconds: (.*)", done.stdout, re.MULTILINE)
    return float(stated[1]) if stated else seconds, int(done.stderr.split()[-1]) / 1024


class ProcessRace:
    """Commands that each write a file or a folder, which is removed before each run."""

    def __init__(self, commands: dict[str, list[str]], outputs: dict[str, Path]) -> None:
        self._commands, self._outputs = commands, outputs
        self.ours: Entrants = {
            OURS: SelfTimed(lambda calls: sum(self._run(OURS)[0] for _ in range(calls)))
        }

    def run(self, turns: list[str]) -> Iterator[tuple[str, str, dict[str, float]]]:
        """For each peer: its name, our peak and its own in words, and the two median times."""
        runs: dict[str, list[tuple[float, float]]] = {name: [] for name in self._commands}
        for name in turns:
            runs[name].append(self._run(name))
        for peer in list(runs)[1:]:
            names = OURS, peer
            peaks = " and ".join(f"{max(peak for _, peak in runs[name]):.0f}" for name in names)
            seconds = {name: statistics.median(each for each, _ in runs[name]) for name in names}
            yield peer, f"{peaks} MiB", seconds

    def _run(self, name: str) -> tuple[float, float]:
        shutil.rmtree(self._outputs[name], ignore_errors=True)
        self._outputs[name].unlink(missing_ok=True)
        return run_measured(self._commands[name])
