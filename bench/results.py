"""What was measured, and its Markdown."""

import math
from dataclasses import dataclass

OURS = "Crosscast"


@dataclass
class Result:
    label: str
    seconds: dict[str, float]  # Of one call, for each contender.
    traffic: int = 0  # The bytes read and written. With none, times are shown in place of speeds.
    seconds_at_peak: float = 0  # The seconds that memory alone needs for that traffic.

    @property
    def best_peer(self) -> str:
        return min((name for name in self.seconds if name != OURS), key=self.seconds.__getitem__)

    @property
    def speedup(self) -> float:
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
    return math.exp(sum(math.log(result.speedup) for result in results) / len(results))


def table(results: list[Result]) -> str:
    names = list(dict.fromkeys(name for result in results for name in result.seconds))
    has_peak = any(result.seconds_at_peak for result in results)
    rows = [
        [
            "GB/s" if results[0].traffic else "time",
            *names,
            "speedup",
            *["of peak bandwidth"] * has_peak,
        ]
    ]
    rows.append(["---"] + ["---:"] * (len(rows[0]) - 1))
    for result in results:
        speedup = f"{result.speedup:.2f}×" if result.speedup >= 1 else f"**{result.speedup:.2f}×**"
        share = (
            f"{result.seconds_at_peak / result.seconds[OURS]:.0%}" if result.seconds_at_peak else ""
        )
        rows.append([result.label, *map(result.cell, names), speedup, *[share] * has_peak])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)
