"""Condition means over the human data, with the residuals below, as a figure for a paper."""

from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.experiments.results import Results
from workbench.reports.experiment_chart import Chart, charts_of
from workbench.reports.figures import PALETTE, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ACROSS = 3


def results_figure(results: Results) -> "Figure":
    charts = [chart for each in results.comparisons for chart in charts_of(each)]
    across = max(1, min(len(charts), _ACROSS))
    down = max(1, -(-len(charts) // across))
    figure = new_figure(4 * across, 4.2 * down)
    grid = figure.add_gridspec(2 * down, across, height_ratios=[3, 1] * down)
    for number, chart in enumerate(charts):
        row, column = divmod(number, across)
        means = lowest = figure.add_subplot(
            grid[2 * row : 2 * row + (1 if chart.fit else 2), column]
        )
        means.set_title("\n".join(filter(None, [chart.title, chart.fit])), fontsize="medium")
        _draw_means(means, chart)
        if chart.fit:
            lowest = figure.add_subplot(grid[2 * row + 1, column], sharex=means)
            means.tick_params(labelbottom=False)
            _draw_residuals(lowest, chart)
        lowest.set_xticks(*zip(*chart.ticks, strict=True))
        lowest.set_xlabel(chart.x_label)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    return figure


def _draw_means(axes: Any, chart: Chart) -> None:
    keys = {}
    for series, colour in zip(chart.series, PALETTE, strict=False):
        x, mean, low, high, human, error = series.arrays("mean low high human human_error")
        label = f", {series.label}" if series.label else ""
        reach = np.maximum([mean - low, high - mean], 0)
        keys[f"Model{label}"] = axes.errorbar(x, mean, reach, fmt="o-", color=colour, ms=4)
        if np.isfinite(human).any():
            looks = {"fmt": "s:", "color": colour, "ms": 5, "mfc": "white", "lw": 1}
            keys[f"People{label}"] = axes.errorbar(x, human, error, **looks)
    axes.set_ylabel(chart.y_label)
    axes.set_ylim(chart.limits)
    axes.legend(keys.values(), keys.keys(), frameon=False, fontsize="x-small")


def _draw_residuals(axes: Any, chart: Chart) -> None:
    axes.axhline(0, color=PALETTE[-1], lw=0.8)
    for series, colour in zip(chart.series, PALETTE, strict=False):
        axes.plot(*series.arrays("residual"), "o", color=colour, ms=4)
    axes.set_ylabel("Residual")
    axes.set_ylim(-1.2 * chart.largest_residual, 1.2 * chart.largest_residual)
