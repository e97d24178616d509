"""Figures of what reviewers ask of a fit: recovery, trade-offs and the comparison of models."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.experiments.cross_validation import ModelComparison
from workbench.experiments.recovery import Recovery
from workbench.experiments.results import Fit
from workbench.reports.figures import Plot, Subplot
from workbench.reports.style import Style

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
        is_crowded = len(true) > _MOST_INTERVALS
        if not is_crowded:
            axes.vlines(true, low, high, color=style.model, alpha=0.35, lw=1, label="95% interval")
        axes.plot(true, estimate, "o", color=style.model, ms=2 if is_crowded else 4, label="Fitted")
        style.draw_diagonal(axes)
        axes.set(xlabel=f"True {name}", ylabel=f"Fitted {name}")

    subplots = [
        Subplot(
            each.parameter,
            partial(draw, each.parameter),
            note=f"r {each.r or 0:.2f}, {each.covered:.0%} covered",
        )
        for each in recovery.summaries
    ]
    caption = (
        "A point is one fit to simulated data whose true value is known. Covered is the share of"
        " 95% intervals that held it."
    )
    return Plot("recovery", "Parameter recovery", subplots, caption, (3.0, 2.9))


def trade_off_figure(fit: Fit, **options: Any) -> "Figure":
    """Plot each two parameters of a fit against each other, with a point for each resample.

    Parameters
    ----------
    fit
        What `fit` returned.
    **options
        Any of the figure options, such as `width`.

    Returns
    -------
    matplotlib.figure.Figure
        For `save_figure`, or to change further.

    Examples
    --------
    >>> found = workbench.fit("fan-effect", participants=1, evaluations=20, workers=0)
    >>> workbench.save_figure(workbench.trade_off_figure(found), "trade-offs.pdf")
    """
    return replace(trade_off_plot(fit), warnings=fit.warnings).figure(**options)


def trade_off_plot(fit: Fit) -> Plot:
    """Return the plot of a fit's estimates in each resample."""
    values = dict(zip(fit.parameters, np.array(fit.resamples).T, strict=True))
    sample = "a resample of the people" if fit.people else "means that another study might have had"
    caption = f"{fit.trade_offs.verdict} Each value is a fit to {sample}."
    return Plot("trade-offs", "Trade-offs", _pair_subplots(values), caption, (2.7, 2.5))


def comparison_plot(compared: ModelComparison) -> Plot:
    """Return the plot of the difference between two models' errors, person by person."""
    first, second = compared.models
    differences = np.sort(np.subtract(first.errors, second.errors))

    def draw(axes: "Axes", style: Style) -> None:
        style.draw_level(axes, 0)
        axes.axhspan(compared.low, compared.high, color=style.model, alpha=0.2, lw=0)
        axes.axhline(compared.difference, color=style.model, label="Mean (95% CI)")
        places = range(1, len(differences) + 1)
        axes.plot(places, differences, "o", color=style.people, ms=4, label="A person left out")
        axes.set(xlabel="People, in order", ylabel="Difference in error", xticks=[])

    note = f"Above zero, {second.name} predicts better; below it, {first.name}."
    subplots = [Subplot("differences", draw, note=note)]
    return Plot("comparison", "Errors on people who were left out", subplots, panel_size=(6, 3))


def _pair_subplots(values: Mapping[str, Any]) -> list[Subplot]:
    """Return a panel for each two parameters against each other, and for each alone."""

    def draw_pair(x: str, y: str, axes: "Axes", style: Style) -> None:
        axes.plot(values[x], values[y], "o", color=style.model, ms=2.5, alpha=0.4, mew=0)
        axes.set(xlabel=x, ylabel=y)
        axes.locator_params(nbins=4)

    def draw_one(x: str, axes: "Axes", style: Style) -> None:
        axes.hist(values[x], 30, color=style.model)
        axes.set(xlabel=x, ylabel="Count")
        axes.locator_params(nbins=4)

    names = list(values)
    with np.errstate(all="ignore"):  # A column may never vary.
        r = np.nan_to_num(np.corrcoef([np.asarray(values[x], float) for x in names]))
    subplots = [
        Subplot(f"{x} and {y}", partial(draw_pair, x, y), note=f"r {r[i, j]:.2f}")
        for (i, x), (j, y) in combinations(enumerate(names), 2)
    ]
    return subplots + [Subplot(x, partial(draw_one, x)) for x in names]
