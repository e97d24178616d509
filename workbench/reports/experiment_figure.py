"""Charts of condition means over the human data: their layout, and a figure for a paper.

The window's plots follow the same layout.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.experiments.caveats import percent
from workbench.experiments.comparison import Comparison, ConditionMean
from workbench.experiments.results import Results
from workbench.experiments.wording import goodness
from workbench.reports.figures import PALETTE, new_figure, with_warnings
from workbench.tasks.measuring import Levels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PANELS, _MOST_SERIES, _MOST_TICKS = 4, 5, 8
_GAP = 0.03  # Between series, as a share of the width, so that none hides another.
_TITLES = {"rt": "Response time, s", "correct": "Share correct"}
_ACROSS = 3


class ChartLine(NamedTuple):
    label: str
    points: list[tuple[float, ConditionMean]]  # From left to right.

    def arrays(self, names: str) -> list[NDArray[Any]]:
        """Return the x positions, then these fields of the conditions, with NaN for none."""
        values = ([getattr(each, name) for _, each in self.points] for name in names.split())
        return [np.array(column, float) for column in ([x for x, _ in self.points], *values)]

    def miss_labels(self, bottom: float) -> list[tuple[float, float, str]]:
        """Return where to hang each share of trials with no response, and its text."""
        return [
            (x, next(y for y in (c.low, c.mean, bottom) if y is not None), f"{percent(share)} NR")
            for x, c in self.points
            if (share := c.no_response)
        ]


class Chart(NamedTuple):
    title: str
    fit: str  # r and RMSE, if there are any.
    x_label: str
    y_label: str
    ticks: list[tuple[float, str]]
    series: list[ChartLine]
    limits: tuple[float, float]  # Upwards. They are the same in all of a measure's charts.
    largest_residual: float

    @property
    def bottom(self) -> float:
        """The height for a label that has no mean to hang from."""
        return self.limits[0] + 0.08 * (self.limits[1] - self.limits[0])


def charts_of(comparison: Comparison) -> list[Chart]:
    """Lay out a measure's conditions as charts.

    The last column that groups the measure goes across, the one before it makes the lines, and
    the rest make a chart each. With too many of those, all the conditions go across.
    """
    measure, conditions = comparison.measure, comparison.conditions
    if not conditions:
        return []
    by = measure.by
    counts = [len({each.at[cut] for each in conditions}) for cut in (slice(-2), slice(-2, -1))]
    is_flat = counts[0] > _MOST_PANELS or counts[1] > _MOST_SERIES
    panel, series, across = (
        (slice(0), slice(0), slice(None))
        if is_flat
        else (slice(-2), slice(-2, -1), slice(-1, None))
    )
    places = _places(list(dict.fromkeys(each.at[across] for each in conditions)))
    grouped: dict[Levels, dict[Levels, list[tuple[float, ConditionMean]]]] = defaultdict(dict)
    for each in conditions:
        points = grouped[each.at[panel]].setdefault(each.at[series], [])
        points.append((places[each.at[across]], each))
    y_label = _TITLES.get(measure.of.lower(), f"Mean {measure.of}")
    if (fit := goodness(comparison)) and len(grouped) > 1:
        fit += f", over all {len(measure.human)} means"
    gap = (max(places.values()) - min(places.values()) or 1) * _GAP
    return [
        Chart(
            ": ".join(filter(None, [measure.name, _named(by[panel], at)])),
            fit,
            ", ".join(by[across]),
            y_label if measure.equals is None else f"Share with {measure.of} {measure.equals}",
            _ticks(places),
            [
                ChartLine(
                    _named(by[series], levels), _shifted(points, gap * (n - len(lines) / 2 + 0.5))
                )
                for n, (levels, points) in enumerate(lines.items())
            ],
            _limits(conditions),
            max(abs(each.residual or 0.0) for each in conditions) or 1.0,
        )
        for at, lines in grouped.items()
    ]


def _shifted(
    points: list[tuple[float, ConditionMean]], by: float
) -> list[tuple[float, ConditionMean]]:
    return [(x + by, each) for x, each in sorted(points, key=lambda point: point[0])]


def _limits(conditions: Sequence[ConditionMean]) -> tuple[float, float]:
    values = [value for c in conditions for value in (c.mean, c.low, c.high) if value is not None]
    for each in conditions:
        if each.human is not None:
            values += [each.human + side * (each.human_error or 0) for side in (-1, 1)]
    low, high = min(values, default=0.0), max(values, default=1.0)
    margin = 0.08 * (high - low) or 0.1 * abs(high) or 1.0
    return low - margin, high + margin


def _named(columns: Levels, levels: Levels) -> str:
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


def _ticks(places: dict[Levels, float]) -> list[tuple[float, str]]:
    """Return as many ticks as have room."""
    ticks: list[tuple[float, str]] = []
    room = (max(places.values()) - min(places.values())) / _MOST_TICKS
    for at, place in sorted(places.items(), key=lambda item: item[1]):
        if not ticks or place - ticks[-1][0] >= room * 0.999:
            ticks.append((place, f"{', '.join(at) or 'all':.24}"))
    return ticks


def results_figure(results: Results) -> "Figure":
    """Draw simulated means over people's, with the residuals below.

    Parameters
    ----------
    results
        What `simulate` returned, or a fit's `results`.

    Returns
    -------
    matplotlib.figure.Figure
        For `save_figure`, or to change further.

    Examples
    --------
    >>> results = workbench.simulate("fan-effect", participants=3, workers=0)
    >>> workbench.results_figure(results).axes[0].get_ylabel()
    'Response time, s'
    """
    charts = [chart for each in results.comparisons for chart in charts_of(each)]
    across = max(1, min(len(charts), _ACROSS))
    down = max(1, -(-len(charts) // across))
    figure = new_figure(4 * across, 4.2 * down)
    grid = figure.add_gridspec(2 * down, across, height_ratios=[3, 1] * down)
    for number, chart in enumerate(charts):
        row, column = divmod(number, across)
        means = lowest = figure.add_subplot(
            grid[2 * row : 2 * row + (1 if chart.fit else 2), column]
        )
        means.set_title("\n".join(filter(None, [chart.title, chart.fit])), fontsize="medium")
        _draw_means(means, chart)
        if chart.fit:
            lowest = figure.add_subplot(grid[2 * row + 1, column], sharex=means)
            means.tick_params(labelbottom=False)
            _draw_residuals(lowest, chart)
        lowest.set_xticks(*zip(*chart.ticks, strict=True))
        lowest.set_xlabel(chart.x_label)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    return with_warnings(figure, results.warnings)


def _draw_means(axes: Any, chart: Chart) -> None:
    keys = {}
    for series, colour in zip(chart.series, PALETTE, strict=False):
        x, mean, low, high, human, error = series.arrays("mean low high human human_error")
        label = f", {series.label}" if series.label else ""
        reach = np.maximum([mean - low, high - mean], 0)
        keys[f"Model{label}"] = axes.errorbar(x, mean, reach, fmt="o-", color=colour, ms=4)
        if np.isfinite(human).any():
            looks = {"fmt": "s:", "color": colour, "ms": 5, "mfc": "white", "lw": 1}
            keys[f"People{label}"] = axes.errorbar(x, human, error, **looks)
        for place, height, text in series.miss_labels(chart.bottom):
            looks = {"color": colour, "size": 6, "ha": "center", "va": "top"}
            axes.annotate(text, (place, height), (0, -4), textcoords="offset points", **looks)
    if any(each.no_response for series in chart.series for _, each in series.points):
        keys["NR: no response"] = axes.plot([], [], " ")[0]
    axes.set_ylabel(chart.y_label)
    axes.set_ylim(chart.limits)
    axes.legend(keys.values(), keys.keys(), frameon=False, fontsize="x-small")


def _draw_residuals(axes: Any, chart: Chart) -> None:
    axes.axhline(0, color=PALETTE[-1], lw=0.8)
    for series, colour in zip(chart.series, PALETTE, strict=False):
        axes.plot(*series.arrays("residual"), "o", color=colour, ms=4)
    axes.set_ylabel("Residual")
    axes.set_ylim(-1.2 * chart.largest_residual, 1.2 * chart.largest_residual)
