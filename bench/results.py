"""What was measured, and its Markdown."""

import math
from dataclasses import dataclass

OURS = "Crosscast"


@dataclass
class Result:
    label: str
    seconds: dict[str, float]  # Of one call, for each contender.
    traffic: int = 0  # The bytes read and written. With none, times are shown in place of speeds.
    roof: float = 0  # The seconds that memory alone needs for that traffic.

    @property
    def best_peer(self) -> str:
        return min((name for name in self.seconds if name != OURS), key=self.seconds.__getitem__)

    @property
    def lead(self) -> float:
        return self.seconds[self.best_peer] / self.seconds[OURS]

    def cell(self, name: str) -> str:
        if name not in self.seconds:
            return ""
        seconds = self.seconds[name]
        if self.traffic:
            return f"{self.traffic / seconds / 1e9:.1f}"
        unit, scale = next(
            each for each in (("ms", 1e3), ("µs", 1e6), ("ns", 1e9)) if seconds * each[1] >= 1
        )
        return f"{seconds * scale:.{0 if seconds * scale >= 100 else 1}f} {unit}"


def geometric_mean(results: list[Result]) -> float:
    return math.exp(sum(math.log(result.lead) for result in results) / len(results))


def table(results: list[Result]) -> str:
    names = list(dict.fromkeys(name for result in results for name in result.seconds))
    has_roof = any(result.roof for result in results)
    rows = [["GB/s" if results[0].traffic else "time", *names, "lead", *["of the roof"] * has_roof]]
    rows.append(["---"] + ["---:"] * (len(rows[0]) - 1))
    for result in results:
        lead = f"{result.lead:.2f}×" if result.lead >= 1 else f"**{result.lead:.2f}×**"
        share = f"{result.roof / result.seconds[OURS]:.0%}" if result.roof else ""
        rows.append([result.label, *map(result.cell, names), lead, *[share] * has_roof])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)
