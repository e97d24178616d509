"""The two Shuttle figures of Cai, Liao & Carin: exploring at random, and asking an oracle."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from workbench.reports.figures import PALETTE, figure_formats, new_figure
from workbench.studies.shuttle_study.conditions import Condition
from workbench.tasks.pomdp.model import Array
from workbench.training.runs.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Group = tuple[Condition, Sequence[Run]]

_MEASURES = ("Return while learning, less the optimum", "Value of the policy, less the optimum")
_COLOURS = (*PALETTE[:5], "black")
_POINTS = 25  # Each is the mean of a block of episodes.


def figure_files(groups: Sequence[Group]) -> dict[str, bytes]:
    """The contents of each file, by its name."""
    random = _figure([group for group in groups if group[0].cost is None])
    oracle = _figure([group for group in groups if group[0].cost is not None])
    return figure_formats(random, "figure-1-random") | figure_formats(oracle, "figure-2-oracle")


def _figure(groups: Sequence[Group]) -> "Figure":
    panels = list(dict.fromkeys(condition.panel for condition, _ in groups))
    figure = new_figure(11, 1 + 3.2 * len(panels))
    grid = figure.subplots(len(panels), 3, sharex=True, sharey="col", squeeze=False)
    for row, panel in zip(grid, panels, strict=True):
        here = [group for group in groups if group[0].panel == panel]
        for group, colour in zip(here, _COLOURS, strict=False):
            _draw(row, *group, colour)
        for axes, measure in zip(row, (*_MEASURES, "Share of steps exploring"), strict=True):
            axes.axhline(0, color="grey", linewidth=0.6, zorder=0)
            axes.set(title=panel, ylabel=measure)
            axes.spines[["top", "right"]].set_visible(False)
    for axes in grid[-1]:
        axes.set(xlabel="Episode", xlim=(0, groups[0][1][0].summary.episodes))
    figure.suptitle(f"Shuttle, after Cai et al. with changes: means of {len(groups[0][1])} seeds")
    entries = grid[0, 0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=6, frameon=False)
    return figure


def _draw(row: Sequence["Axes"], condition: Condition, runs: Sequence[Run], colour: str) -> None:
    optimum = runs[0].summary.reference.total_reward
    episodes = _blocks(np.arange(1, runs[0].summary.episodes + 1))
    returns, rates = (
        _blocks(np.mean([run.curves[name] for run in runs], axis=0))
        for name in ("return", "exploration")
    )
    values = np.mean([run.evaluations["return"] for run in runs], axis=0)
    tested = runs[0].evaluations["episode"]
    lines = (episodes, returns - optimum), (tested, values - optimum), (episodes, rates)
    for axes, line in zip(row, lines, strict=True):
        axes.plot(*line, "-" if condition.u1 else "--", color=colour, label=condition.label)


def _blocks(values: Array) -> Array:
    return np.array([block.mean() for block in np.array_split(values, min(_POINTS, len(values)))])
