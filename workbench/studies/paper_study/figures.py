"""The paper's two figures: each agent's training curves on the three tasks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from workbench.reports.figures import figure_formats, new_figure
from workbench.reports.style import PALETTE
from workbench.studies.paper_study import results as paper
from workbench.training.runs.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_NAMES = {"q": "figure-2-tabular-q", "dqn": "figure-3-dqn"}  # Numbered as in the paper.
# The paper shows only steps, but timing out takes few steps too.
_CURVES = {"steps": "Steps per episode", "return": "Return", "accuracy": "Accuracy"}
_BLUE, _VERMILION, _SKY = PALETTE[0], PALETTE[1], PALETTE[5]


def figure_files(runs: Sequence[Run]) -> dict[str, bytes]:
    """Return the contents of each file, by its name."""
    files: dict[str, bytes] = {}
    for agent, name in _NAMES.items():
        files |= figure_formats(_figure(runs, agent), name)
    return files


def _figure(runs: Sequence[Run], agent: str) -> "Figure":
    figure = new_figure(10, 7)
    grid = figure.subplots(len(_CURVES), len(paper.TASKS), sharex="col", height_ratios=[2, 1, 1])
    for column, task, settled in zip(grid.T, paper.TASKS, paper.SETTLED[agent], strict=True):
        for axes, curve in zip(column, _CURVES, strict=True):
            _draw(axes, paper.select(runs, agent, task), curve)
        if settled:
            label = "Learned, in the paper"
            column[0].axvline(settled, color=_VERMILION, linestyle=":", linewidth=2, label=label)
        column[0].set_title(task if settled else f"{task} (unstable in the paper)")
        column[-1].set(xlabel="Episode", ylim=(-0.03, 1.03))
        column[-1].xaxis.set_major_formatter("{x:,.0f}")
    for axes, title in zip(grid[:, 0], _CURVES.values(), strict=True):
        axes.set_ylabel(title)
    figure.align_ylabels()
    figure.suptitle(f"{paper.AGENT_TITLES[agent]} in training: means of {paper.BLOCK} episodes")
    entries = grid[0, 0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=4, frameon=False)
    return figure


def _draw(axes: "Axes", runs: list[Run], curve: str) -> None:
    episodes, _ = paper.smoothed(runs[0], curve)
    means = np.array([paper.smoothed(run, curve)[1] for run in runs])
    seeds = axes.plot(episodes, means.T, color=_SKY, linewidth=0.6)
    seeds[0].set_label(f"Each seed (n = {len(runs)})")
    axes.plot(episodes, np.median(means, axis=0), color=_BLUE, linewidth=1.5, label="Median")
    level = paper.reference_level(runs[0], curve)
    axes.axhline(level, color="black", linestyle="--", linewidth=1, label="Hand-ordered model")
    axes.set_xlim(0, episodes[-1])
    axes.locator_params("x", nbins=4, steps=[1, 2, 5, 10])
    axes.spines[["top", "right"]].set_visible(False)
