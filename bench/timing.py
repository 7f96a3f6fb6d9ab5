"""Timing contenders against one another, and printing the result."""

import random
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


def race(contenders: Mapping[str, Work], rounds: int = 10) -> dict[str, float]:
    """The best seconds of a call, since all that a shared machine can do is slow one down.

    In each round the contenders take turns, in a new order, for two samples each. A quick one is
    called many times in a sample. After the first round, a slow one that is far behind is left out.
    """
    best = {name: _time(work, 1) for name, work in contenders.items()}
    names, shuffler = list(contenders), random.Random(0)
    for number in range(rounds):
        shuffler.shuffle(names)
        for name in names:
            is_far_behind = best[name] > max(3 * min(best.values()), 0.05)
            if is_far_behind and number > 0:
                continue
            time.sleep(SETTLE_SECONDS)
            for _ in range(1 if is_far_behind else 2):
                calls = int(SHORTEST_SAMPLE / best[name]) + 1
                best[name] = min(best[name], _time(contenders[name], calls))
    return best


def print_row(cells: Sequence[str]) -> None:
    """One row of a Markdown table, at once, since the next may take a while."""
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(cells: Sequence[str]) -> None:
    print_row(cells)
    print_row(["---"] + ["---:"] * (len(cells) - 1))
