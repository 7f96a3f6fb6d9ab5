"""A piece of work to time. run.py puts it beside its peers, and compare.py beside another build.

A section's module imports no peer, and works out what is expected only when it is asked to check.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from native import Runtime
from results import Result
from timing import Entrants, race

if TYPE_CHECKING:
    from peers import Peers


@dataclass
class Bench:
    """What a section is given."""

    native: Runtime
    log2_size: int
    scratch: Path  # A folder on the disk, for temporary files.


class Case(Protocol):
    @property
    def label(self) -> str: ...

    @property
    def ours(self) -> Entrants:
        """Crosscast's ways to do the work. The first is the one whose speedup is given."""

    def measure(self, peers: Peers) -> Iterator[Result]: ...


@dataclass
class Race:
    """The usual case: every entrant's result is checked, and then they take turns."""

    label: str
    ours: Entrants
    theirs: Callable[[Peers], Entrants] = lambda _: {}
    check: Callable[[Entrants], None] = lambda _: None
    rounds: int = 10
    read: int = 0  # These bytes and the next give the share of the CPU's peak bandwidth.
    written: int = 0
    traffic: int = 0  # As in Result, like the next.
    baseline: str = ""

    def measure(self, peers: Peers) -> Iterator[Result]:
        entrants = {**self.ours, **self.theirs(peers)}
        self.check(entrants)
        at_peak = peers.peak.seconds(self.read, self.written)
        yield Result(self.label, race(entrants, self.rounds), self.traffic, at_peak, self.baseline)
