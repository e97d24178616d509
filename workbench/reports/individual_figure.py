"""Figures of the fits of each person."""

from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from workbench.experiments.comparison import Comparison, ConditionMean
from workbench.experiments.free import label_of
from workbench.experiments.individual.results import IndividualFits
from workbench.reports.experiment_figure import in_unit, unit_label
from workbench.reports.figures import Plot, Subplot
from workbench.reports.style import Style
from workbench.tasks.experiment import FreeParameter
from workbench.tasks.measures import Measure

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_NAMED = 30  # People, along an axis.


def estimates_plot(fits: IndividualFits) -> Plot:
    """Return the plot of everyone's estimates and intervals, with a panel for each parameter."""

    def draw(free: FreeParameter, axes: "Axes", style: Style) -> None:
        people = sorted(fits.fitted, key=lambda each: each.parameters[free.name])
        low, high = np.array([each.intervals[free.name] for each in people]).T
        places, values = range(len(people)), [each.parameters[free.name] for each in people]
        axes.vlines(places, low, high, color=style.model, alpha=0.4, lw=1.5, label="95% interval")
        axes.plot(places, values, "o", color=style.model, ms=3, label="Estimate")
        for bound in (free.low, free.high):
            if min(abs(low.min() - bound), abs(high.max() - bound)) < 0.1 * (free.high - free.low):
                style.draw_level(axes, bound, "Bound")
        axes.set(xlabel="People, in order", ylabel=label_of(fits.project, free.name), xticks=[])
        if len(people) <= _MOST_NAMED:
            names = [f"{each.participant:.12}" for each in people]
            axes.set_xticks(places, names, rotation=90, fontsize=0.75 * style.small)

    subplots = [Subplot(free.name, partial(draw, free)) for free in fits.free if fits.fitted]
    caption = "A point is the median of one person's posterior, and its bar the central 95%."
    return Plot("estimates", "Each person's estimates", subplots, caption)


def agreement_plot(fits: IndividualFits) -> Plot:
    """Return the plot of each person's means against the model's, with a panel for each measure."""
    by_measure: dict[Measure, list[ConditionMean]] = defaultdict(list)
    for each in (each for person in fits.fitted for each in person.comparisons):
        by_measure[each.measure] += [c for c in each.conditions if c.mean is not None]

    def draw(pooled: Comparison, axes: "Axes", style: Style) -> None:
        measure, points = pooled.measure, defaultdict(list)
        is_few = len({c.at for c in pooled.conditions}) <= len(style.colours)
        for c in pooled.conditions:
            points[", ".join(c.at) if is_few else ""].append((c.human, c.mean))
        for name, pairs in points.items():
            x, y = in_unit(measure, np.array(pairs, float), style).T
            colour = style.line(names.index(name))["color"] if name else style.model
            axes.plot(x, y, "o", color=colour, ms=3, alpha=0.7, mew=0, label=name)
        style.draw_diagonal(axes)
        axes.set_xlabel(unit_label("The person", measure, style))
        axes.set_ylabel(unit_label("The model", measure, style))

    pooled = [Comparison(measure, tuple(own)) for measure, own in by_measure.items() if own]
    names = list(dict.fromkeys(", ".join(c.at) for each in pooled for c in each.conditions))
    subplots = [Subplot(e.name, partial(draw, e), e.measure.title, e.goodness) for e in pooled]
    caption = "A point is one person in one condition, and the model with that person's values."
    return Plot("means", "Model and people", subplots, caption, panel_size=(3.0, 2.9))


def posteriors_plot(fits: IndividualFits) -> Plot:
    """Return a plot with a panel for each person, of the two parameters that trade off most."""
    names = [free.name for free in fits.free]
    shown = [names.index(name) for name in pairs[0][:2]] if (pairs := fits.trade_offs) else [0]

    def draw(at: int, axes: "Axes", style: Style) -> None:
        x, *y = fits.samples[at].T[shown]
        if y:
            axes.plot(x, y[0], "o", color=style.model, ms=1.5, alpha=0.4, mew=0)
            axes.set_ylabel(names[shown[1]])
        else:
            axes.hist(x, 25, color=style.model)
        axes.set_xlabel(names[shown[0]])
        axes.locator_params(nbins=3, steps=[1, 2, 5, 10])

    people = [each.participant for each in fits.fitted]
    subplots = [Subplot(name, partial(draw, at), name) for at, name in enumerate(people)]
    caption = "Draws from each person's posterior. A slanted cloud is a trade-off."
    return Plot("posteriors", "Posteriors", subplots, caption, panel_size=(2.3, 1.9))
