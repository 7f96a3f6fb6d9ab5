"""Timing contenders against one another, and printing the result."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence

Work = Callable[[], object]

# Long enough for the last contender's threads to stop spinning. run.py keeps OpenMP's to less.
SETTLE_SECONDS = 0.01
SHORTEST_SAMPLE = 0.002


def _time(work: Work, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) / calls


def race(contenders: Mapping[str, Work], rounds: int = 5) -> dict[str, float]:
    """The median seconds of a call, over rounds in which the contenders take turns.

    They must have been warmed up. A quick one is called many times for each sample, and once more
    beforehand. A slow one that is far behind two others is timed only twice, for the better.
    """
    first = {name: min(_time(work, 1), _time(work, 1)) for name, work in contenders.items()}
    cutoff = max(3 * sorted(first.values())[:2][-1], 0.05)
    samples = {name: [seconds] if seconds > cutoff else [] for name, seconds in first.items()}
    for _ in range(rounds):
        for name, work in contenders.items():
            if first[name] > cutoff:
                continue
            time.sleep(SETTLE_SECONDS)
            estimate = first[name] if first[name] > 0.01 else min(_time(work, 1), _time(work, 1))
            samples[name].append(_time(work, int(SHORTEST_SAMPLE / estimate) + 1))
    return {name: statistics.median(seconds) for name, seconds in samples.items()}


def print_row(cells: Sequence[str]) -> None:
    """One row of a Markdown table, at once, since the next may take a while."""
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(cells: Sequence[str]) -> None:
    print_row(cells)
    print_row(["---"] + ["---:"] * (len(cells) - 1))


def print_speeds(label: str, traffic: int, seconds: Mapping[str, float]) -> None:
    """Each contender's GB/s, then the first one's lead over the best of the others."""
    speeds = [traffic / each / 1e9 for each in seconds.values()]
    print_row([label, *(f"{speed:.1f}" for speed in speeds), f"{speeds[0] / max(speeds[1:]):.2f}×"])
