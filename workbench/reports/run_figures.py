"""One run's curves, and the history of one state's values, as figures."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.learning.agents.base import Arrays
from workbench.learning.interface import ReferenceKind
from workbench.reports.figures import Plot, Subplot
from workbench.reports.style import Style
from workbench.training.runs.run import Run, reference_levels
from workbench.training.value_table import ValueTable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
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
_BINS, _FEW_TESTS = 600, 40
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


def curves_figure(run: Run, **options: Any) -> "Figure":
    """Draw a run's learning curves, with the reference's level in each.

    Parameters
    ----------
    run
        The run.
    **options
        Any of the figure options, such as `width`.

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
    return replace(run_plot(run), warnings=run.warnings).figure(**options)


def run_plot(run: Run) -> Plot:
    """Return the plot of a run's learning curves."""
    summary = run.summary
    levels = reference_levels(run.evaluations, summary.reference)
    kind = summary.reference.kind
    return curves_plot(run.curves, levels, kind, run.evaluations, summary.learned_at)


def plot_curves(curves: Arrays, levels: dict[str, float], kind: ReferenceKind) -> "Figure":
    return curves_plot(curves, levels, kind, {}, None).figure()


def curves_plot(
    curves: Arrays,
    levels: dict[str, float],
    kind: ReferenceKind,
    evaluations: Mapping[str, Numbers],
    learned_at: int | None,
) -> Plot:
    """Return the plot of training episodes, with the greedy policy's tests and the reference."""
    curves, levels = curves_to_plot(curves, levels, kind)
    episodes = len(curves["steps"])
    width, window = max(1, ceil(episodes / _BINS)), smoothing_window(episodes)

    def draw(name: str, axes: "Axes", style: Style) -> None:
        series, scale = GrowingCurve(), measure_axis(name, TITLES[name], axes, style)
        series.extend(scale * curves[name])
        each, mean = "Each training episode", f"Mean of the last {window:,}"
        axes.plot(*series.raw(width), color=style.colours[0], alpha=0.25, lw=0.6, label=each)
        axes.plot(*series.smoothed(width, window), color=style.colours[0], label=mean)
        if len(tests := evaluations.get(name, ())):
            some = np.unique(np.linspace(0, len(tests) - 1, _BINS).astype(int))
            x, y = evaluations["episode"][some], scale * np.asarray(tests)[some]
            marker = "o" if len(x) <= _FEW_TESTS else ""
            axes.plot(x, y, marker=marker, ms=2.5, lw=1, c=style.colours[1], label="Greedy policy")
        if name in levels:
            style.draw_level(axes, scale * levels[name], kind.title[:1].upper() + kind.title[1:])
        if learned_at is not None:
            label = f"Learned at episode {learned_at:,}"
            axes.axvline(learned_at, color=style.colours[2], linestyle=":", label=label)
        style.label_episodes(axes)
        axes.set_xlim(0, max(1, episodes))

    subplots = [Subplot(TITLES[name], partial(draw, name)) for name in curves]
    caption = "Training episodes include exploration. The greedy policy is tested without it."
    return Plot("curves", "Learning curves", subplots, caption, (3.0, 2.3))


def measure_axis(name: str, title: str, axes: "Axes", style: Style) -> float:
    """Label the y axis for a measure of episodes. Return what to multiply its values by."""
    if name not in SHARES:
        axes.set_ylabel(title)
        return 1.0
    scale = float(style.shares(1))
    axes.set(ylabel=style.share_label(title), ylim=(-0.03 * scale, 1.03 * scale))
    return scale


def offered_courses(table: ValueTable, row: int) -> tuple[Any, dict[int, Any]]:
    """Return episodes, and the values of each action that was ever offered (NaN while not)."""
    episodes, values = table.history_of(row)
    values = np.where(np.isfinite(values), values, np.nan)
    return episodes, {at: v for at, v in enumerate(values.T) if not np.isnan(v).all()}


def history_figure(
    table: ValueTable, row: int, action: int | None = None, **options: Any
) -> "Figure":
    """Draw how each action's value in one state changed during training.

    Parameters
    ----------
    table
        A run's `table` of values.
    row
        The state, as an index into `table.states`.
    action
        An index into `table.actions`. That action's line is heavier.
    **options
        Any of the figure options, such as `width`.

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
    return history_plot(table, row, action).figure(**options)


def history_plot(table: ValueTable, row: int, action: int | None = None) -> Plot:
    """Return the plot of each action's value in one state, over training."""
    episodes, courses = offered_courses(table, row)

    def draw(axes: "Axes", style: Style) -> None:
        for number, (at, values) in enumerate(courses.items()):
            looks: dict[str, Any] = style.line(number) | {"linewidth": 2.4 if at == action else 1.2}
            axes.plot(episodes, values, label=table.actions[at], **looks)
        style.label_episodes(axes)
        axes.set(ylabel="Value", xlim=(0, max(1, episodes[-1])))

    subplot = Subplot("Values", draw, note=table.state_name(row))
    return Plot("history", "History of values", [subplot], panel_size=(5.5, 3.2))
