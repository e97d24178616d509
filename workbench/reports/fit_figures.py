"""Figures of what reviewers ask of a fit: recovery, trade-offs and the comparison of models."""

from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any

from workbench.experiments.recovery import Recovery
from workbench.reports.figures import Plot, Subplot
from workbench.reports.style import Style
from workbench.tables import Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_INTERVALS = 100  # With more, they would hide the points.


def recovery_figure(recovery: Recovery, **options: Any) -> "Figure":
    """Plot each parameter's estimates and their intervals against its true values.

    Parameters
    ----------
    recovery
        What `recover` returned.
    **options
        Any of the figure options, such as `width`.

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
    return replace(recovery_plot(recovery), warnings=recovery.warnings).figure(**options)


def recovery_plot(recovery: Recovery) -> Plot:
    """Return the plot of fitted against true values, with a panel for each parameter."""

    def draw(name: str, axes: "Axes", style: Style) -> None:
        true, estimate, low, high = recovery.values_of(name)
        axes.axline((true[0], true[0]), slope=1, color=style.muted, lw=0.8, label="Perfect")
        is_crowded = len(true) > _MOST_INTERVALS
        if not is_crowded:
            axes.vlines(true, low, high, color=style.model, alpha=0.35, lw=1, label="95% interval")
        axes.plot(true, estimate, "o", color=style.model, ms=2 if is_crowded else 4, label="Fitted")
        axes.set(xlabel=f"True {name}", ylabel=f"Fitted {name}")

    subplots = [
        Subplot(
            each.parameter,
            partial(draw, each.parameter),
            note=f"r {each.r or 0:.2f}, {each.covered:.0%} covered",
        )
        for each in recovery.summaries
    ]
    return Plot("recovery", "Parameter recovery", subplots, panel_size=(3.0, 2.9))


def pairs_plot(values: Table, name: str = "trade-offs", title: str = "Trade-offs") -> Plot:
    """Return a plot of each column of a data frame against each other, and of each alone."""

    def draw_pair(x: str, y: str, axes: "Axes", style: Style) -> None:
        axes.plot(values[x], values[y], "o", color=style.model, ms=2.5, alpha=0.4, mew=0)
        axes.set(xlabel=x, ylabel=y)
        axes.locator_params(nbins=4)

    def draw_one(x: str, axes: "Axes", style: Style) -> None:
        axes.hist(values[x], 30, color=style.model)
        axes.set(xlabel=x, ylabel="Count")
        axes.locator_params(nbins=4)

    r = values.corr().fillna(0)
    subplots = [
        Subplot(f"{x} and {y}", partial(draw_pair, x, y), note=f"r {r[x][y]:.2f}")
        for x, y in combinations(values.columns, 2)
    ]
    subplots += [Subplot(x, partial(draw_one, x)) for x in values.columns]
    return Plot(name, title, subplots, panel_size=(2.7, 2.5))
