"""Timing a whole process."""

import os
import re
import subprocess
import time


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
