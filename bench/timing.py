"""Timing contenders against one another, and printing the result."""

import math
import random
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

Work = Callable[[], object]
Entrants = dict[str, Work]

# Long enough for the last contender's threads to stop spinning. run.py keeps OpenMP's to less.
SETTLE_SECONDS = 0.01
SHORTEST_SAMPLE = 0.002


@dataclass(frozen=True)
class SelfTimed:
    """Work that Python's clock would get wrong, as a loop in C++ or a part of another process."""

    seconds_of: Callable[[int], float]  # Does it so many times, and gives their time in all.

    def __call__(self) -> None:
        self.seconds_of(1)


def time_call(work: Work, estimate: float = SHORTEST_SAMPLE) -> float:
    """The seconds of a call. Work that is estimated to be quick is called many times."""
    calls = math.ceil(SHORTEST_SAMPLE / estimate)
    if isinstance(work, SelfTimed):
        return work.seconds_of(calls) / calls
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) / calls


def race(contenders: Mapping[str, Work], rounds: int = 10) -> dict[str, float]:
    """The best seconds of a call, since all that a shared machine can do is slow one down.

    In each round the contenders take turns, in a new order, for two samples each. After the first
    round, a slow one that is far behind is left out.
    """
    best = {name: time_call(work) for name, work in contenders.items()}
    names, shuffler = list(contenders), random.Random(0)
    for number in range(rounds):
        shuffler.shuffle(names)
        for name in names:
            is_far_behind = best[name] > max(3 * min(best.values()), 0.05)
            if is_far_behind and number > 0:
                continue
            time.sleep(SETTLE_SECONDS)
            for _ in range(1 if is_far_behind else 2):
                best[name] = min(best[name], time_call(contenders[name], best[name]))
    return best


def print_row(cells: Sequence[str]) -> None:
    """One row of a Markdown table, at once, since the next may take a while."""
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(cells: Sequence[str]) -> None:
    print_row(cells)
    print_row(["---"] + ["---:"] * (len(cells) - 1))
