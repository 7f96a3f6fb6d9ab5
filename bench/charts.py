"""The heat map of all pairs, and the plot of speed against size."""

from itertools import groupby
from pathlib import Path

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from results import OURS, Result
from samples import DTYPES


def draw_pairs(results: list[Result], file: Path) -> None:
    speedups = np.array([result.speedup for result in results]).reshape(len(DTYPES), -1)
    figure = Figure(figsize=(8, 7), layout="constrained")
    axes = figure.subplots()
    axes.imshow(speedups, cmap="RdYlGn", norm=LogNorm(1 / 4, 4), alpha=0.8)
    for (row, column), speedup in np.ndenumerate(speedups):
        axes.text(
            column,
            row,
            f"{speedup:.{2 if speedup < 1.05 else 1}f}",
            ha="center",
            va="center",
            fontsize=8,
        )
    axes.set_xticks(range(len(DTYPES)), DTYPES, rotation=45, ha="right")
    axes.set_yticks(range(len(DTYPES)), DTYPES)
    axes.set(
        xlabel="to",
        ylabel="from",
        title="Speedup of Crosscast, checked, over the fastest peer, unchecked",
    )
    figure.savefig(file, dpi=90)


def draw_sizes(results: list[Result], file: Path) -> None:
    figure = Figure(figsize=(12, 5.5), layout="constrained")
    panels = iter(figure.subplots(2, 4, sharex=True, sharey=True).flat)
    for pair, group in groupby(results, lambda result: result.label.split(", ")[0]):
        axes, points = next(panels), list(group)
        sizes = [int(result.label.split(", ")[1]) for result in points]
        for name in points[0].seconds:
            speeds = [result.traffic / result.seconds[name] / 1e9 for result in points]
            axes.loglog(sizes, speeds, label=name, linewidth=2.5 if name == OURS else 1)
        axes.set_title(pair)
    spare = next(panels)
    spare.legend(*axes.get_legend_handles_labels(), loc="center")
    spare.axis("off")
    figure.supxlabel("elements")
    figure.supylabel("GB/s")
    figure.savefig(file, dpi=80)
