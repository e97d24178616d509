"""The distributions of the model's times and people's, by condition: a figure and quantiles."""

from collections import defaultdict
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from workbench.experiments.results import Results
from workbench.reports.experiment_figure import condition_title
from workbench.reports.figures import Plot, Subplot
from workbench.reports.style import Style
from workbench.tables import Table, make_table
from workbench.tasks.measures import Measure, folded
from workbench.tasks.measuring import Levels, kept_people, lacking_columns, pooled_values

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
_SHOWN = 0.995  # The slowest trials would squeeze the rest into a corner.
_LEAST_BINS, _MOST_BINS = 12, 45


class Distributions:
    """Each condition's times under one measure. They are gathered when first needed."""

    def __init__(self, results: Results, measure: Measure, conditions: list[Levels]) -> None:
        self._results, self.measure, self.conditions = results, measure, conditions
        self._people = people = results.project.model_task.people
        self.has_people = bool(people.data) and not lacking_columns(measure, people.columns)

    @cached_property
    def times(self) -> dict[str, dict[Levels, list[float]]]:
        """The times of "model" and of any "people", by the folded form of the condition."""
        results, people, simulated = self._results, self._people, defaultdict(list)
        for row in (dict(zip(results.columns, cells, strict=True)) for cells in results.rows):
            simulated[row["participant"]].append(row)
        found = {"model": pooled_values(self.measure, people, simulated.values())}
        if self.has_people:
            real = map(people.rows().__getitem__, kept_people(people).rows)
            found["people"] = pooled_values(self.measure, people, real)
        return found

    @cached_property
    def edges(self) -> NDArray[Any]:
        """The bins of all panels, in seconds. They lie between whole milliseconds."""
        groups = [times for own in self.times.values() for times in own.values() if times] or [[0]]
        pooled = [np.concatenate([[], *own.values()]) for own in self.times.values()]
        low = min(map(min, groups))
        high = max((np.quantile(times, _SHOWN) for times in pooled if times.size), default=low)
        usual = min(np.median([*map(len, own.values())]) for own in self.times.values() if own)
        bins = np.clip(1.5 * np.sqrt(usual), _LEAST_BINS, _MOST_BINS)
        step = float(f"{max((high - low) / bins, 0.001 if high > low else 0.01):.1g}")
        return step * np.arange(low // step - 1, high // step + 3) - 0.0005

    @cached_property
    def shares(self) -> dict[tuple[str, Levels], NDArray[Any]]:
        """The share of a condition's trials that is in each bin."""
        return {
            (who, at): np.histogram(times, self.edges)[0] / len(times)
            for who, own in self.times.items()
            for at, times in own.items()
            if times
        }

    def draw(self, at: Levels, axes: "Axes", style: Style) -> None:
        axes.set(xlabel=style.time_label(self._name), ylabel=style.share_label("Share of trials"))
        if not any(any(own.values()) for own in self.times.values()):
            return
        edges = style.times(self.edges)
        if (shares := self.shares.get(("model", folded(at)))) is not None:
            looks: dict[str, Any] = {"fill": True, "color": style.model, "alpha": 0.45, "lw": 0}
            axes.stairs(style.shares(shares), edges, label="Model", **looks)
        if (shares := self.shares.get(("people", folded(at)))) is not None:
            axes.stairs(style.shares(shares), edges, color=style.people, lw=1.3, label="People")
        top = style.shares(max(map(max, self.shares.values())))
        axes.set(xlim=(max(0, edges[0]), edges[-1]), ylim=(0, 1.05 * top))
        axes.locator_params(nbins=5, steps=[1, 2, 2.5, 5, 10], min_n_ticks=3)

    @property
    def _name(self) -> str:
        is_mean = self.measure.statistic == "mean"
        return self.measure.name if is_mean else "Response time"

    def subplots(self) -> list[Subplot]:
        """Return a panel for each condition."""
        note = "Correct trials only" * (self.measure.trials == "correct")
        titles = {at: condition_title(self.measure.by, at) for at in self.conditions}
        return [
            Subplot(title or "All trials", partial(self.draw, at), title, note)
            for at, title in titles.items()
        ]

    def plot(self, name: str, title: str) -> Plot:
        """Return the plot of histograms: the model's filled, and people's in outline."""
        who = "The model's trials are filled, and people's in outline. Both are"
        caption = (
            f"{who if self.has_people else 'The trials are'} pooled over participants, after any"
            " exclusions. Up to 0.5% of all trials are too slow for the axis."
        )
        size = (3.4, 2.5) if len(self.conditions) <= 4 else (2.7, 1.8)
        return Plot(name, title, self.subplots(), caption, size)

    def table(self) -> Table:
        """Return a data frame of quantiles in seconds, for each condition, model and people."""
        rows = [
            (*at, who, len(times), *np.quantile(times, _QUANTILES).tolist())
            for at in self.conditions
            for who, own in self.times.items()
            if (times := own.get(folded(at)))
        ]
        columns = *self.measure.by, "source", "trials", *(f"q{q}" for q in _QUANTILES)
        return self._results.annotated(make_table(columns, rows))


def distributions_of(results: Results) -> list[Distributions]:
    """Return one for each way in which a simulation's measures group its response times."""
    found: dict[tuple[Any, ...], Distributions] = {}
    for each in results.comparisons:
        measure, conditions = each.measure, [c.at for c in each.conditions]
        if measure.is_time and measure.of.lower() == "rt" and conditions:
            key = measure.columns, measure.trials
            found.setdefault(key, Distributions(results, measure, conditions))
    return list(found.values())
