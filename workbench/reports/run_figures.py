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
    """Numbers that arrive in batches. Summing them up in bins costs no more as they grow."""

    def __init__(self) -> None:
        self.size = 0
        self._values = np.empty(1024)
        self._sums = np.zeros(1025)  # Of the values before each position.
        self._extremes = np.empty((3, 0))  # The last answer: each bin's end, lowest and highest.

    @property
    def values(self) -> Numbers:
        return self._values[: self.size]

    def extend(self, values: Numbers) -> None:
        start, self.size = self.size, self.size + len(values)
        if self.size > len(self._values):
            self._values = np.resize(self._values, 2 * self.size)
            self._sums = np.resize(self._sums, 2 * self.size + 1)
        self._values[start : self.size] = values
        self._sums[start + 1 : self.size + 1] = self._sums[start] + values.cumsum()

    def means(self, starts: Numbers, ends: Numbers) -> Numbers:
        return (self._sums[ends] - self._sums[starts]) / (ends - starts)

    def extremes(self, ends: Numbers) -> tuple[Numbers, Numbers]:
        """Return the highest and the lowest value in each bin. The last one ends at `size`."""
        kept = max(0, min(self._extremes.shape[1], len(ends)) - 1)
        kept *= np.array_equal(self._extremes[0, :kept], ends[:kept])
        starts = np.concatenate([[0], ends[:-1]])[kept:]
        lows, highs = (each.reduceat(self.values, starts) for each in (np.minimum, np.maximum))
        self._extremes = np.hstack([self._extremes[:, :kept], [ends[kept:], lows, highs]])
        return self._extremes[2], self._extremes[1]


def curves_to_plot(
    curves: dict[str, T], levels: dict[str, float], kind: ReferenceKind
) -> tuple[dict[str, T], dict[str, float]]:
    """Return the curves and reference levels to plot. A POMDP's only level is its return."""
    names = [name for name in TITLES if name in curves and name not in kind.hidden_curves]
    return {n: curves[n] for n in names}, {n: levels[n] for n in levels if n in kind.measures}


def smoothing_window(episodes: int) -> int:
    return max(5, min(1000, episodes // 100))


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
    ends = np.minimum(np.arange(width, episodes + width, width), episodes)

    def draw(name: str, axes: "Axes", style: Style) -> None:
        series, scale = GrowingCurve(), measure_axis(name, TITLES[name], axes, style)
        series.extend(scale * curves[name])
        each, mean = "Each training episode", f"Mean of the last {window:,}"
        if episodes:
            colour, starts = style.colours[1], np.maximum(ends - window, 0)
            extremes = np.column_stack(series.extremes(ends)).ravel()
            axes.plot(ends.repeat(2), extremes, color=colour, alpha=0.25, lw=0.6, label=each)
            axes.plot(ends, series.means(starts, ends), color=colour, lw=1, label=mean)
        if len(tests := evaluations.get(name, ())):
            some = np.unique(np.linspace(0, len(tests) - 1, _BINS).astype(int))
            x, y = evaluations["episode"][some], scale * np.asarray(tests)[some]
            is_few = len(x) <= _FEW_TESTS  # A line through many would hide all else.
            marks, size = ("o-", 3) if is_few else ("o", 2)
            axes.plot(x, y, marks, ms=size, mew=0, c=style.colours[0], label="Greedy policy")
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
