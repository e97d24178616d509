"""One run's curves, and the history of one state's values, as figures."""

from math import ceil
from textwrap import fill
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from workbench.learning.agents.base import Arrays
from workbench.learning.interface import ReferenceKind
from workbench.reports.figures import (
    PALETTE,
    add_legend,
    episode_axes,
    line_style,
    new_figure,
)
from workbench.reports.series import Series
from workbench.training.runs.run import Run, reference_levels
from workbench.training.value_table import ValueTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

TITLES = {
    "steps": "Steps per episode",
    "return": "Return",
    "accuracy": "Accuracy",
    "exploration": "Share of steps exploring",
    "queries": "Queries per episode",
}
SHARES = ("accuracy", "exploration")
_BINS = 600
T = TypeVar("T")


def meaningful(
    curves: dict[str, T], levels: dict[str, float], kind: ReferenceKind
) -> tuple[dict[str, T], dict[str, float]]:
    """Return the curves and reference levels to plot beside this kind of reference."""
    names = [name for name in TITLES if name in curves and name not in kind.hidden_curves]
    return {n: curves[n] for n in names}, {n: levels[n] for n in levels if n in kind.measures}


def smoothing_window(episodes: int) -> int:
    return max(5, min(1000, episodes // 100))


def legend_entries(window: int, kind: ReferenceKind) -> tuple[str, str, str]:
    return "each training episode", f"mean of the last {window:,}", kind.title


def curves_figure(run: Run) -> "Figure":
    levels = reference_levels(run.evaluations, run.summary.reference)
    return plot_curves(run.curves, levels, run.summary.reference.kind)


def plot_curves(curves: Arrays, levels: dict[str, float], kind: ReferenceKind) -> "Figure":
    curves, levels = meaningful(curves, levels, kind)
    episodes = len(curves["steps"])
    width, window = max(1, ceil(episodes / _BINS)), smoothing_window(episodes)
    figure = new_figure(7, 2.5 if len(curves) <= 3 else 4.6)
    for axes, (name, values) in zip(episode_axes(figure, len(curves)), curves.items(), strict=True):
        series = Series()
        series.extend(values)
        keys = axes.plot(*series.raw(width), color="#B8D8EA", linewidth=0.6)
        keys += axes.plot(*series.smoothed(width, window), color=PALETTE[0], linewidth=1.3)
        if name in levels:
            reference = axes.axhline(levels[name], color=PALETTE[1], linestyle="--", linewidth=1)
        axes.set(ylabel=TITLES[name], xlim=(0, max(1, episodes)))
        if name in SHARES:
            axes.set_ylim(-0.03, 1.03)
    add_legend(figure, [*keys, reference], legend_entries(window, kind))
    return figure


def offered_courses(table: ValueTable, row: int) -> tuple[Any, dict[int, Any]]:
    """Episodes, and the values of each action that was ever offered. Where it was not, NaN."""
    episodes, values = table.history_of(row)
    values = np.where(np.isfinite(values), values, np.nan)
    return episodes, {at: v for at, v in enumerate(values.T) if not np.isnan(v).all()}


def history_figure(table: ValueTable, row: int, action: int | None = None) -> "Figure":
    """Each action's value in the state of that row. The line of `action` is heavier."""
    episodes, courses = offered_courses(table, row)
    figure = new_figure(5.5, 3.4)
    (axes,) = episode_axes(figure, 1)
    lines = [
        axes.plot(episodes, values, linewidth=2.4 if at == action else 1.2, **line_style(n))[0]
        for n, (at, values) in enumerate(courses.items())
    ]
    axes.set(ylabel="Value", xlim=(0, max(1, episodes[-1])))
    axes.set_title(fill(table.state_name(row), 75, max_lines=4), fontsize=9)
    add_legend(figure, lines, [table.actions[at] for at in courses])
    return figure
