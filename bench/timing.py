"""Timing contenders against one another, and printing the result."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence

Work = Callable[[], object]

# OpenMP's workers spin for up to 0.2 s after a job, which would slow whoever runs next.
SETTLE_SECONDS = 0.25


def race(contenders: Mapping[str, Work], rounds: int = 5, calls: int = 5) -> dict[str, float]:
    """The median seconds of a call. Each round gives every contender a warm-up and `calls`."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, work in contenders.items():
            time.sleep(SETTLE_SECONDS)
            work()
            for _ in range(calls):
                start = time.perf_counter()
                work()
                samples[name].append(time.perf_counter() - start)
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
