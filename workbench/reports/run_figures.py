"""One run's curves, and the history of one state's values, as figures."""

from math import ceil
from textwrap import fill
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.learning.agents.base import Arrays
from workbench.learning.interface import ReferenceKind
from workbench.reports.figures import (
    PALETTE,
    add_legend,
    episode_axes,
    line_style,
    new_figure,
    with_warnings,
)
from workbench.training.runs.run import Run, reference_levels
from workbench.training.value_table import ValueTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Numbers = NDArray[Any]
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


class GrowingCurve:
    """A learning curve that is thinned for drawing, at a cost that does not grow with it."""

    def __init__(self) -> None:
        self.size = 0
        self._values = np.empty(1024)
        self._sums = np.zeros(1025)  # Of the values before each position.
        self._width = 0
        self._extremes = np.empty((0, 2))  # Of each full bin of that width.

    @property
    def values(self) -> Numbers:
        return self._values[: self.size]

    def extend(self, values: Numbers) -> None:
        start, self.size = self.size, self.size + len(values)
        if self.size > len(self._values):
            self._values = np.resize(self._values, 2 * self.size)
            self._sums = np.resize(self._sums, 2 * self.size + 1)
        self._values[start : self.size] = values
        self._sums[start + 1 : self.size + 1] = self._sums[start] + np.cumsum(values)

    def raw(self, width: int) -> tuple[Numbers, Numbers]:
        """Return the lowest and highest value in each bin of episodes, so that no spike is lost."""
        if width == 1:
            return np.arange(1, self.size + 1), self.values
        if width != self._width:
            self._width, self._extremes = width, np.empty((0, 2))
        done = len(self._extremes) * width
        if done == self.size:
            extremes = self._extremes
        else:
            rest, starts = self.values[done:], np.arange(0, self.size - done, width)
            new = np.stack(
                [np.minimum.reduceat(rest, starts), np.maximum.reduceat(rest, starts)], 1
            )
            extremes = np.concatenate([self._extremes, new])
            self._extremes = extremes[: self.size // width]
        return self._ends(width).repeat(2), extremes.ravel()

    def smoothed(self, width: int, window: int) -> tuple[Numbers, Numbers]:
        """Return the mean of the last `window` episodes, at the end of each bin."""
        ends = self._ends(width)
        starts = np.maximum(ends - window, 0)
        return ends, (self._sums[ends] - self._sums[starts]) / (ends - starts)

    def _ends(self, width: int) -> Numbers:
        return np.minimum(np.arange(width, self.size + width, width), self.size)


def curves_to_plot(
    curves: dict[str, T], levels: dict[str, float], kind: ReferenceKind
) -> tuple[dict[str, T], dict[str, float]]:
    """Return the curves and reference levels to plot. A POMDP's only level is its return."""
    names = [name for name in TITLES if name in curves and name not in kind.hidden_curves]
    return {n: curves[n] for n in names}, {n: levels[n] for n in levels if n in kind.measures}


def smoothing_window(episodes: int) -> int:
    return max(5, min(1000, episodes // 100))


def legend_entries(window: int, kind: ReferenceKind) -> tuple[str, str, str]:
    return "each training episode", f"mean of the last {window:,}", kind.title


def curves_figure(run: Run) -> "Figure":
    """Draw a run's learning curves, with the reference's level in each.

    Parameters
    ----------
    run
        The run.

    Returns
    -------
    matplotlib.figure.Figure
        For `save_figure`, or to change further.

    Examples
    --------
    >>> run = workbench.train("lexical-decision", task="1-stim", episodes=50, alpha=0.1)
    >>> workbench.curves_figure(run).axes[0].get_ylabel()
    'Steps per episode'
    """
    levels = reference_levels(run.evaluations, run.summary.reference)
    return with_warnings(plot_curves(run.curves, levels, run.summary.reference.kind), run.warnings)


def plot_curves(curves: Arrays, levels: dict[str, float], kind: ReferenceKind) -> "Figure":
    curves, levels = curves_to_plot(curves, levels, kind)
    episodes = len(curves["steps"])
    width, window = max(1, ceil(episodes / _BINS)), smoothing_window(episodes)
    figure = new_figure(7, 2.5 if len(curves) <= 3 else 4.6)
    for axes, (name, values) in zip(episode_axes(figure, len(curves)), curves.items(), strict=True):
        series = GrowingCurve()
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
    """Return episodes, and the values of each action that was ever offered (NaN while not)."""
    episodes, values = table.history_of(row)
    values = np.where(np.isfinite(values), values, np.nan)
    return episodes, {at: v for at, v in enumerate(values.T) if not np.isnan(v).all()}


def history_figure(table: ValueTable, row: int, action: int | None = None) -> "Figure":
    """Draw how each action's value in one state changed during training.

    Parameters
    ----------
    table
        A run's `table` of values.
    row
        The state, as an index into `table.states`.
    action
        An index into `table.actions`. That action's line is heavier.

    Returns
    -------
    matplotlib.figure.Figure
        For `save_figure`, or to change further.

    Examples
    --------
    >>> run = workbench.train("lexical-decision", task="1-stim", episodes=50, alpha=0.1)
    >>> workbench.history_figure(run.table, 0).axes[0].get_ylabel()
    'Value'
    """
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
