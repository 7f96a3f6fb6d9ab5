"""Compares the speed of two builds of Crosscast, which take turns on the cases of run.py.

A ratio is the new build's time over the old one's. docs/performance.md has the method.
"""

import argparse
import math
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean

from native import DEFAULT_PREFIX
from results import duration
from sections import add_options
from timing import print_heading, print_row
from worker import Worker

# With fewer, each half of a build's turns would not have been both first and second in a round.
FEWEST_ROUNDS = 4
MOST_ROUNDS = 40


@dataclass
class Comparison:
    label: str
    old: list[float]  # The seconds of a call, in each turn.
    new: list[float]

    @property
    def ratio(self) -> float:
        return min(self.new) / min(self.old)

    @property
    def control_ratios(self) -> list[float]:
        """Each build against itself: its rounds 0, 1, 4, 5 and so on against the others."""
        return [
            min(turns[0::4] + turns[1::4]) / min(turns[2::4] + turns[3::4])
            for turns in (self.old, self.new)
        ]


def noise(ratios: list[float]) -> str:
    """How far from 1 they are, as a root mean square."""
    return f"{math.expm1(math.sqrt(fmean(math.log(ratio) ** 2 for ratio in ratios))):.1%}"


def compare(section: str, old: Worker, new: Worker, seconds: float) -> Iterator[Comparison]:
    while True:
        label, _ = old.next_case(section), new.next_case(section)
        if label is None:
            return
        comparison = Comparison(label, [], [])
        order = [(old, comparison.old), (new, comparison.new)]
        deadline = time.monotonic() + seconds
        for number in range(MOST_ROUNDS):
            if number >= FEWEST_ROUNDS and time.monotonic() > deadline:
                break
            for worker, turns in order:
                turns.append(worker.take_turn())
            order.reverse()
        yield comparison


def print_section(section: str, comparisons: list[Comparison], shown: int) -> None:
    controls = [ratio for each in comparisons for ratio in each.control_ratios]
    mean = geometric_mean(each.ratio for each in comparisons)
    print(
        f"## {section}\n\nThe geometric mean of {len(comparisons)} ratios is {mean:.3f}. "
        f"For each build against itself it is {geometric_mean(controls):.3f}, "
        f"and a case's noise is {noise(controls)}.\n"
    )
    print_heading(["the worst cases", "old", "new", "ratio", "noise"])
    for each in sorted(comparisons, key=lambda each: -each.ratio)[:shown]:
        times = duration(min(each.old)), duration(min(each.new))
        print_row([each.label, *times, f"{each.ratio:.3f}", noise(each.control_ratios)])
    print(flush=True)


def build_tree(text: str) -> Path:
    prefix = Path(text).resolve()
    if not any(prefix.glob("python/crosscast/_core.*.so")):
        raise argparse.ArgumentTypeError(
            f"{text} has no Python module; build it with -DCROSSCAST_BUILD_PYTHON=ON"
        )
    return prefix


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=build_tree, help="a build tree")
    parser.add_argument(
        "new", type=build_tree, nargs="?", default=str(DEFAULT_PREFIX), help="one of these sources"
    )
    add_options(parser)
    parser.add_argument("--seconds", type=float, default=0.6, help="to spend on a case")
    parser.add_argument("--worst", type=int, default=5, help="how many cases of a section to show")
    arguments = parser.parse_args()

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=arguments.new)))
        old, new = (
            stack.enter_context(closing(Worker(tree, arguments.new, arguments.log2_size, scratch)))
            for tree in (arguments.old, arguments.new)
        )
        for section in arguments.only:
            comparisons = list(compare(section, old, new, arguments.seconds))
            print_section(section, comparisons, arguments.worst)


if __name__ == "__main__":
    main()
