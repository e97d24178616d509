"""Figures of what reviewers ask of a fit: recovery, trade-offs and the comparison of models."""

from itertools import combinations
from math import ceil
from typing import TYPE_CHECKING

from workbench.experiments.recovery import Recovery
from workbench.reports.figures import PALETTE, new_figure, with_warnings
from workbench.tables import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_INTERVALS = 100  # With more, they would hide the points.
_GREY = PALETTE[-1]


def recovery_figure(recovery: Recovery) -> "Figure":
    """Plot each parameter's estimates and their intervals against its true values.

    Parameters
    ----------
    recovery
        What `recover` returned.

    Returns
    -------
    matplotlib.figure.Figure
        For `save_figure`, or to change further.

    Examples
    --------
    >>> recovery = workbench.recover(
    ...     "fan-effect", [":lf"], studies=3, study_participants=2, evaluations=10, workers=0
    ... )
    >>> workbench.recovery_figure(recovery).axes[0].get_xlabel()
    'True :lf'
    """
    summaries = recovery.summaries
    across = 2 if len(summaries) == 4 else min(len(summaries), 3)
    down, side = ceil(len(summaries) / across), min(3.3, 7 / across)
    figure = new_figure(side * across, side * down)
    for at, each in enumerate(summaries, 1):
        axes = figure.add_subplot(down, across, at)
        true, estimate, low, high = recovery.values_of(each.parameter)
        axes.axline((true[0], true[0]), slope=1, color=_GREY, lw=0.8)
        is_crowded = len(true) > _MOST_INTERVALS
        if not is_crowded:
            axes.vlines(true, low, high, color=PALETTE[0], alpha=0.35, lw=1)
        axes.plot(true, estimate, "o", color=PALETTE[0], ms=2 if is_crowded else 4)
        title = f"r {each.r or 0:.2f}, {each.covered:.0%} covered"
        axes.set(title=title, xlabel=f"True {each.parameter}", ylabel=f"Fitted {each.parameter}")
        axes.spines[["top", "right"]].set_visible(False)
    return with_warnings(figure, recovery.warnings)


def pairs_figure(values: Table) -> "Figure":
    """Plot each column of a data frame against each other, with a histogram of each."""
    names, count = list(values.columns), values.shape[1]
    side = max(3.3, min(2.3 * count, 7), 1.1 * count)
    figure = new_figure(side, side)
    grid = figure.add_gridspec(count, count)
    histograms = [figure.add_subplot(grid[at, at]) for at in range(count)]
    for name, axes in zip(names, histograms, strict=True):
        axes.hist(values[name], 30, color=PALETTE[0])
        axes.set(yticks=[], xlabel=name)
        axes.spines["left"].set_visible(False)
    correlations = values.corr().fillna(0).to_numpy()
    for x, y in combinations(range(count), 2):
        axes = figure.add_subplot(grid[y, x], sharex=histograms[x])
        axes.plot(values[names[x]], values[names[y]], "o", color=PALETTE[0], ms=2, alpha=0.4, mew=0)
        axes.set(title=f"r {correlations[x, y]:.2f}", xlabel=names[x], ylabel=names[y])
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.locator_params("x", nbins=4)
        axes.label_outer()
    return figure
