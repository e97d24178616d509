"""One measure of a sweep over two of its settings: what lines and a heat map show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from workbench.errors import WorkbenchError
from workbench.experiments.sweeps.plan import Axis
from workbench.experiments.sweeps.results import (
    Numbers,
    Sweep,
    chosen,
    conditions_of,
    human_means,
    with_profiles,
)
from workbench.experiments.sweeps.values import parse_value, spell_value
from workbench.experiments.sweeps.wording import measure_title, number
from workbench.tasks.measuring import measures_of

_NO_AXIS, _CONDITION = Axis("", ("",)), "Condition"
_MOST_TICKS = _MOST_LINES = 12


class Line(NamedTuple):
    label: str
    x: Numbers
    mean: Numbers
    margin: Numbers
    partial: Numbers


@dataclass(frozen=True)
class SweepView:
    """What a plot shows. Its arrays have a row for each value of `by`, a column for `across`."""

    title: str
    across: Axis
    by: Axis  # Without a key if there is no second setting.
    held: str  # The values of the other settings, in words.
    mean: Numbers
    margin: Numbers
    partial: Numbers  # Where some finished seeds have no value, such as those that never learned.
    people: Numbers  # Across conditions, the human mean in each.
    warnings: list[str]  # The sweep's.
    is_time: bool  # Then it is in seconds.

    @property
    def is_numeric(self) -> bool:
        return _numbers(self.across) == len(self.across.values)

    @property
    def is_joined(self) -> bool:
        """Whether lines lead from point to point. Agents and tasks come in no order."""
        return self.is_numeric or self.across.key == _CONDITION

    @property
    def positions(self) -> Numbers:
        """Each value's place on the axis: its logarithm, if those are spaced more evenly."""
        if not self.is_numeric:
            return np.arange(len(self.across.values), dtype=float)
        values = np.array(self.across.values, float)
        return np.log10(values) if self.is_logarithmic else values

    @property
    def is_logarithmic(self) -> bool:
        values = np.sort(self.across.values if self.is_numeric else ())
        if len(values) < 3 or values[0] <= 0 or values[-1] < 10 * values[0]:
            return False
        return bool(_unevenness(np.log(values)) < _unevenness(values))

    @property
    def across_title(self) -> str:
        return self.across.key + " (log scale)" * self.is_logarithmic

    @property
    def note(self) -> str:
        """How to read the lines."""
        bars = ["Bars are 95% intervals over seeds."] * bool(np.isfinite(self.margin).any())
        gaps = ["Seeds without a value are left out: such a point is hollow, or missing."]
        return " ".join(bars + gaps * bool(self.partial.any()))

    @property
    def tile_note(self) -> str:
        return "Seeds without a value are left out (*)." * bool(self.partial.any())

    def tile(self, row: int, column: int) -> str:
        """Return a heat map's text for one point."""
        text, is_partial = number(self.mean[row, column]), self.partial[row, column]
        return text + "*" * int(is_partial) if text else "none" * int(is_partial)

    def ticks(self) -> list[tuple[float, str]]:
        """Return ticks at the values that were tried, as far as there is room for them."""
        ticks = sorted(zip(self.positions.tolist(), self.across.labels, strict=True))
        room = (ticks[-1][0] - ticks[0][0]) / _MOST_TICKS if self.is_numeric else 0
        kept = ticks[:1]
        for tick in ticks[1:]:
            if tick[0] - kept[-1][0] >= room:
                kept.append(tick)
        return kept

    def lines(self) -> list[Line]:
        """Return the lines to draw. If there are too many to tell apart, an even spread of them."""
        positions, total = self.positions, len(self.by.values)
        order, count = np.argsort(positions), min(total, _MOST_LINES)
        # The lines are set a little apart, so that no bar hides another.
        apart = np.diff(positions[order]).min(initial=np.ptp(positions) or 1) * 0.4 / count
        if self.is_joined:
            apart = min(apart, np.ptp(positions) * 0.006) * (self.margin > 0).any()
        labels, rows = self.by.labels, np.linspace(0, total - 1, count).round().astype(int)
        return [
            Line(
                labels[row],
                positions[order] + apart * (at - (count - 1) / 2),
                *(array[row, order] for array in (self.mean, self.margin, self.partial)),
            )
            for at, row in enumerate(rows)
        ]


def view_of(
    sweep: Sweep,
    measure: str | None = None,
    across: str | None = None,
    by: str | None = None,
    held: Mapping[str, Any] | None = None,
) -> SweepView:
    """Return a view: by default of the first measure, across the setting with most numbers.

    Any further setting is held at its value in `held`, or else at its first.
    """
    if not sweep.cells:
        raise WorkbenchError("No cell of the sweep has finished, so there is nothing to show.")
    measure = chosen("measure", measure, with_profiles(sweep.measures))
    axes = {axis.key: axis for axis in ranked(sweep.plan.axes)}
    if conditions := conditions_of(measure, sweep.measures):
        levels = (parse_value(text.replace(", ", "\n")) for text in conditions.values())
        first = Axis(_CONDITION, tuple(levels))
    else:
        first = axes.pop(chosen("across", across, list(axes))) if axes else _NO_AXIS
    varying = [key for key, axis in axes.items() if len(axis.values) > 1]
    second = axes.pop(chosen("by", by, varying)) if by or varying else _NO_AXIS
    labels = {key: axis.labels[0] for key, axis in axes.items()}
    for key, value in (held or {}).items():
        labels[key] = chosen(key, spell_value(value), axes[chosen("held", key, list(axes))].labels)
    at = {key: axes[key].labels.index(label) for key, label in labels.items()}
    rows, columns = np.indices((len(second.values), len(first.values)))
    places = {key: np.full_like(rows, place) for key, place in at.items()}
    places |= {first.key: columns, second.key: rows}
    index = tuple(places[axis.key] for axis in sweep.plan.axes)
    summaries = map(sweep.summary, conditions or [measure])
    layers = [(each.mean, each.margin, each.n < sweep.finished_at) for each in summaries]
    layer = columns * bool(conditions)
    mean, margin, partial = (np.array(part)[(layer, *index)] for part in zip(*layers, strict=True))
    words = ", ".join(f"{key} {label}" for key, label in labels.items())
    people = np.array(human_means(sweep.plan.project, measure, [*conditions.values()]), float)
    if any(axis.key.endswith("task") for axis in sweep.plan.axes):  # Each has its own people.
        people[:] = np.nan
    title, warnings = measure_title(measure), sweep.warnings
    times = {each.name for each in measures_of(sweep.project.model_task) if each.is_time}
    is_time = measure.partition("[")[0].removesuffix(".rmse") in times
    return SweepView(title, first, second, words, mean, margin, partial, people, warnings, is_time)


def ranked(axes: tuple[Axis, ...]) -> list[Axis]:
    """Order settings for a plot: that with most numbers goes across, then words make the lines."""
    order = sorted(axes, key=lambda axis: (len(axis.values) == 1, -_numbers(axis)))
    return order[:1] + sorted(order[1:], key=lambda axis: _numbers(axis) > 0)


def _numbers(axis: Axis) -> int:
    return sum(type(value) in (int, float) for value in axis.values)


def _unevenness(values: Numbers) -> float:
    return np.diff(values).max() / (values[-1] - values[0])
