"""The figure of a simulation's condition means beside people's."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.experiments.comparison import Comparison, ConditionMean
from workbench.experiments.results import Results
from workbench.names import percent
from workbench.reports.figures import Plot, Subplot
from workbench.reports.style import Style
from workbench.tasks.measures import Measure
from workbench.tasks.measuring import Levels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_PANELS, _MOST_SERIES = 12, 6  # Of one measure, and in one panel.
_MOST_JOINED = 4  # Conditions that are words. A line through more would only zigzag.
_FEW = 8  # Conditions that a narrow panel has room for.


@dataclass(frozen=True)
class _MeansPanel:
    """One panel of a measure's means. All of the measure's panels have the same axes."""

    measure: Measure
    conditions: Sequence[ConditionMean]  # Those of all the panels.
    across: slice  # Which of the columns that group the measure go across.
    places: dict[Levels, float]
    series: dict[str, list[ConditionMean]]

    def _arrays(self, conditions: list[ConditionMean], names: str, style: Style) -> list[Any]:
        """Return the places, then these fields in the user's unit, with NaN for none."""
        ordered = sorted(conditions, key=lambda each: self.places[each.at[self.across]])
        columns = ([getattr(each, name) for each in ordered] for name in names.split())
        x = np.array([self.places[each.at[self.across]] for each in ordered])
        return [x, *(in_unit(self.measure, column, style) for column in columns)]

    def draw(self, axes: "Axes", style: Style) -> None:
        measure, conditions = self.measure, self.conditions
        width = self._label_conditions(axes, style)
        is_scale = all(len(at) == 1 and _number(at[0]) is not None for at in self.places)
        joined = is_scale or len(self.places) <= _MOST_JOINED
        has_people = any(each.human is not None for each in conditions)
        has_both = not is_scale and any(each.residual is not None for each in conditions)
        # Points are set a little apart, so that no bar hides another.
        gap = width * min(0.07 / style.panel_width, 0.3 / len(self.places))
        for number, (label, own) in enumerate(self.series.items()):
            fields = "mean low high human human_error"
            x, mean, low, high, human, error = self._arrays(own, fields, style)
            x = x + gap * (number - (len(self.series) - 1) / 2 - has_both / 2)
            looks = number + (has_people and number > 0)  # The second colour is people's.
            style.draw_model(axes, x, mean, (low, high), label or "Model", "95% CI", joined, looks)
            if number == len(self.series) - 1:
                bars = human - error, human + error
                style.draw_people(axes, x + gap * has_both, human, bars, joined=joined)
        axes.set_ylim(*in_unit(measure, _limits(conditions, measure.is_share), style))
        is_log = is_scale and any(_number(at[0]) != place for at, place in self.places.items())
        across = ", ".join(measure.by[self.across]) * any(map(any, self.places))
        axes.set_xlabel(across + " (log scale)" * is_log)
        axes.set_ylabel(unit_label(measure.name, measure, style))
        axes.locator_params("y", nbins=6, steps=[1, 2, 5, 10], min_n_ticks=3)
        self._mark_misses(axes, style)

    def draw_residuals(self, axes: "Axes", style: Style) -> None:
        self._label_conditions(axes, style)
        style.draw_level(axes, 0)
        for own in self.series.values():
            x, residuals = self._arrays(own, "residual", style)
            axes.vlines(x, 0, residuals, color=style.muted, linewidth=0.8)
            axes.plot(x, residuals, "o", color=style.muted, markersize=3)
        largest = max(abs(each.residual or 0.0) for each in self.conditions) or 0.012
        reach = float(in_unit(self.measure, largest, style))
        step = float(f"{0.85 * reach:.1g}")
        axes.set(ylabel="Residual", ylim=(-1.45 * reach, 1.45 * reach), yticks=[-step, 0, step])

    def _label_conditions(self, axes: "Axes", style: Style) -> float:
        ticks = [(place, ", ".join(at) or "All trials") for at, place in self.places.items()]
        style.label_conditions(axes, ticks)
        return float(np.ptp(axes.get_xlim()))

    def _mark_misses(self, axes: "Axes", style: Style) -> None:
        """Write the share of trials with no response along the bottom."""
        looks: dict[str, Any] = {"size": 0.85 * style.small, "ha": "center", "va": "bottom"}
        looks |= {"xycoords": ("data", "axes fraction"), "textcoords": "offset points"}
        if not any(each.no_response for each in self.conditions):
            return
        low, high = axes.get_ylim()
        axes.set_ylim(low - 0.08 * len(self.series) * (high - low), high)
        room = style.letters_in(style.panel_width / len(self.places))
        if room < 3:  # The result's warning and its table still give them.
            return
        for number, own in enumerate(self.series.values()):
            for each in (each for each in own if each.no_response):
                place, lift = self.places[each.at[self.across]], 2 + number * style.small
                text = percent(each.no_response or 0)
                axes.annotate(text, (place, 0), (0, lift), c=style.line(number)["color"], **looks)
        axes.plot([], [], " ", label="% above the axis: no response")


def in_unit(measure: Measure, values: ArrayLike, style: Style) -> NDArray[Any]:
    """Return a measure's values in the unit that the user chose, with NaN for none."""
    if measure.is_time:
        return style.times(values)
    return style.shares(values) if measure.is_share else np.asarray(values, float)


def unit_label(text: str, measure: Measure, style: Style) -> str:
    """Return the label of an axis, followed by the measure's unit."""
    if measure.is_time:
        return style.time_label(text)
    return style.share_label(text) if measure.is_share else text


def _subplots(models: Mapping[str, Comparison]) -> list[Subplot]:
    """Lay out a measure's conditions as panels. Several models, by their labels, are a line each.

    The last column that groups the measure goes across, and the others make a panel each, so that
    colour can tell the model from people. With no people, the one before the last makes lines
    instead. With too many panels, all the conditions go across.
    """
    comparison, is_single = next(iter(models.values())), len(models) == 1
    measure, conditions = comparison.measure, [c for m in models.values() for c in m.conditions]
    panel, series, across = slice(-1), slice(0), slice(-1, None)

    def count(cut: slice) -> int:
        return len({each.at[cut] for each in conditions})

    has_people = any(each.human is not None for each in conditions)
    if is_single and not has_people and count(slice(-2, -1)) <= _MOST_SERIES:
        panel, series = slice(-2), slice(-2, -1)
    if count(panel) > _MOST_PANELS or (count(panel) > 1 and count(slice(None)) == count(panel)):
        panel, series, across = slice(0), slice(0), slice(None)
    places = _places(list(dict.fromkeys(each.at[across] for each in conditions)))
    lines = [
        label or condition_title(measure.by[series], each.at[series])
        for label, model in models.items()
        for each in model.conditions
    ]
    grouped: dict[Levels, dict[str, list[ConditionMean]]] = defaultdict(
        lambda: {line: [] for line in lines}  # So that a line has one colour in all panels.
    )
    for each, line in zip(conditions, lines, strict=True):
        grouped[each.at[panel]][line].append(each)
    fit = re.sub(r"\b(r|RMSE) ", r"\1 = ", comparison.goodness) * is_single
    notes = [
        f"Share with {measure.of} {measure.equals}" * (measure.equals is not None),
        measure.qualifiers[:1].upper() + measure.qualifiers[1:],
        fit and fit + ", over all conditions" * (len(grouped) > 1),
    ]
    subplots: list[Subplot] = []
    for at, own in grouped.items():
        means, title = (
            _MeansPanel(measure, conditions, across, places, own),
            condition_title(measure.by[panel], at),
        )
        name = ": ".join(filter(None, [measure.name, title]))
        note = ". ".join(filter(None, notes))
        subplots.append(
            Subplot(name, means.draw, title, note, means.draw_residuals if fit else None)
        )
    return subplots


def _limits(conditions: Sequence[ConditionMean], is_share: bool) -> tuple[float, float]:
    values = [value for c in conditions for value in (c.mean, c.low, c.high) if value is not None]
    for each in conditions:
        if each.human is not None:
            values += [each.human + side * (each.human_error or 0) for side in (-1, 1)]
    low, high = min(values, default=0.0), max(values, default=1.0)
    if is_share:  # Student's interval may reach past what is possible.
        low, high = max(0.0, min(low, high - 0.1)), min(1.0, max(high, 0.1))
    margin = 0.08 * (high - low) if high - low > 1e-9 else 0.1 * abs(high) or 1.0
    return low - margin, high + margin


def condition_title(columns: Levels, levels: Levels) -> str:
    """Label some levels. A word speaks for itself, but a number needs its column's name."""
    pairs = zip(columns, levels, strict=True)
    return ", ".join(text if _number(text) is None else f"{name} {text}" for name, text in pairs)


def _number(text: str) -> float | None:
    try:
        return number if math.isfinite(number := float(text)) else None
    except ValueError:
        return None


def _places(levels: list[Levels]) -> dict[Levels, float]:
    """Place levels across: numbers on a scale, logarithmic if wide, and words in order."""
    numbers = [number for at in levels if len(at) == 1 and (number := _number(at[0])) is not None]
    if len(set(numbers)) < len(levels):
        return {at: place for place, at in enumerate(levels)}
    middle = sorted(numbers)[len(numbers) // 2] if numbers else 0
    is_wide = numbers and min(numbers) > 0 and max(numbers) > 8 * middle
    return dict(zip(levels, map(math.log10, numbers) if is_wide else numbers, strict=True))


def means_plot(comparisons: Sequence[Comparison]) -> Plot:
    """Return the plot of each measure's means: the model's, people's or both."""
    return _plot([{"": each} for each in comparisons if each.conditions])


def models_plot(models: Mapping[str, Sequence[Comparison]]) -> Plot:
    """Return the plot of several simulations' means, for each measure that they have in common.

    A measure is in common only if people's means are the same too.
    """
    shared: dict[Measure, dict[str, Comparison]] = defaultdict(dict)
    for label, comparisons in models.items():
        for each in comparisons:
            if each.conditions:
                shared[each.measure.model_copy(update={"weight": 1.0})][label] = each
    return _plot([own for own in shared.values() if len(own) > 1])


def _plot(measures: Sequence[Mapping[str, Comparison]]) -> Plot:
    groups = [_subplots(models) for models in measures]
    filled = [next(iter(models.values())) for models in measures]
    conditions = [c for each in filled for c in each.conditions]
    has_residuals = any(subplot.residuals for group in groups for subplot in group)
    has_model, has_people, has_bars, has_errors = (
        any(getattr(c, name) is not None for c in conditions)
        for name in ("mean", "human", "low", "human_error")
    )
    caption = [
        "Filled points are the model's means" * has_model,
        ", with 95% confidence intervals over simulated participants" * has_bars,
        ". " * has_model,
        "Hollow squares are people's means" * has_people,
        ", with one standard error to either side" * has_errors,
        ". " * has_people,
        "A residual is the model less people." * has_residuals,
    ]
    sizes = {len(group) for group in groups}
    crowd = max(
        (len(each.conditions) / len(own) for each, own in zip(filled, groups, strict=True)),
        default=0,
    )
    return Plot(
        "means",
        "Model and people" if has_model and has_people else "People" if has_people else "Means",
        [subplot for group in groups for subplot in group],
        "".join(caption).strip(),
        (3.4, 2.6) if crowd <= 1.5 * _FEW else (6.0, 2.8),
        columns=max(sizes) if len(sizes) == 1 and len(groups) > 1 and max(sizes) > 1 else 0,
    )


def results_figure(results: Results, **options: Any) -> "Figure":
    """Draw simulated means beside people's, with the residuals below.

    Parameters
    ----------
    results
        What `simulate` returned, or a fit's `results`.
    **options
        Any of the figure options, such as `width` or `time_unit`.

    Returns
    -------
    matplotlib.figure.Figure
        For `save_figure`, or to change further.

    Examples
    --------
    >>> results = workbench.simulate("fan-effect", participants=3, workers=0)
    >>> workbench.results_figure(results, time_unit="s").axes[0].get_ylabel()
    'Response time (s)'
    """
    plot = means_plot(results.comparisons).with_caveats(results.warnings, results.header.caveats)
    return plot.figure(**options)
