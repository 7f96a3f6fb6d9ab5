"""What was measured, and its Markdown."""

from dataclasses import dataclass

OURS = "Crosscast"


@dataclass
class Result:
    label: str
    seconds: dict[str, float]  # Of one call, for each contender. Crosscast comes first.
    traffic: int = 0  # The bytes read and written. With none, times are shown in place of speeds.
    seconds_at_peak: float = 0  # What memory alone needs for the work.
    baseline: str = ""  # Whom the speedup is over, if not the fastest of the others.

    @property
    def our_seconds(self) -> float:
        return next(iter(self.seconds.values()))

    @property
    def speedup(self) -> float:
        ours, *others = self.seconds.values()
        return (self.seconds[self.baseline] if self.baseline else min(others)) / ours

    @property
    def is_behind(self) -> bool:
        """Repeats of one case differ by about a twentieth."""
        return self.speedup < 0.95

    def cell(self, name: str) -> str:
        if name not in self.seconds:
            return ""
        seconds = self.seconds[name]
        return f"{self.traffic / seconds / 1e9:.1f}" if self.traffic else duration(seconds)


def duration(seconds: float) -> str:
    unit, scale = next(
        each for each in (("ms", 1e3), ("µs", 1e6), ("ns", 1e9)) if seconds * each[1] >= 1
    )
    return f"{seconds * scale:.{0 if seconds * scale >= 100 else 1}f} {unit}"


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
        speedup = f"**{result.speedup:.2f}×**" if result.is_behind else f"{result.speedup:.2f}×"
        share = (
            f"{result.seconds_at_peak / result.our_seconds:.0%}" if result.seconds_at_peak else ""
        )
        rows.append([result.label, *map(result.cell, names), speedup, *[share] * has_peak])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)
