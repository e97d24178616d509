"""A sweep's results, as far as they have come."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.confidence import Summary, summarise
from workbench.errors import SettingError, WorkbenchError
from workbench.experiments.sweeps.plan import Plan, Point, varied
from workbench.experiments.sweeps.values import in_words, spell_value
from workbench.names import counted
from workbench.project import Project
from workbench.project.differences import differences, experiment_differences
from workbench.project.results import Caveat, Header, Result
from workbench.tables import Table, make_table
from workbench.tasks.measuring import measures_with_people

Numbers = NDArray[Any]

EVERY = "[*]"  # After a measure's name, it stands for all its conditions.


class Cell(NamedTuple):
    """One combination of settings with one seed."""

    point: Point
    seed: int
    measures: dict[str, float | None]
    error: str = ""
    caveats: tuple[Caveat, ...] = ()


class SweepHeader(Header, frozen=True):
    of: str
    vary: dict[str, list[Any]]
    seeds: list[int]
    project_name: str

    @property
    def title(self) -> str:
        return f"{self.task}, sweep of {', '.join(self.vary) or 'seeds'}".removeprefix(", ")

    @property
    def verdict(self) -> str:
        return counted(math.prod(map(len, (*self.vary.values(), self.seeds))), "cell")

    @property
    def may_be_running(self) -> bool:
        return True


@dataclass(eq=False, repr=False)
class Sweep(Result):
    """The cells of a sweep, as far as they have ended.

    A cell is one combination of values with one seed. `to_frame` and `means_frame` give data
    frames, and `values` and `summary` arrays.

    Attributes
    ----------
    measures
        The names of what was measured.
    complete
        Whether every cell has finished.
    failures
        The cells that failed, each with its `error`.
    path
        Where it is stored.

    Examples
    --------
    >>> vary = {":lf": [0.5, 0.7]}
    >>> results = workbench.sweep("fan-effect", vary, participants=2, workers=0)
    >>> results.values("Response time").shape
    (2, 1)
    """

    plan: Plan
    header: SweepHeader
    path: Path | None = None
    cells: dict[tuple[Point, int], Cell] = field(default_factory=dict)
    failures: dict[tuple[Point, int], Cell] = field(default_factory=dict)

    def __post_init__(self) -> None:
        ended = *self.cells.values(), *self.failures.values()
        self.cells, self.failures = {}, {}  # So that a copy fills in by itself.
        self.finished_at = np.zeros(self.plan.shape, int)  # How many seeds each point has finished.
        self._seed_at = {seed: at for at, seed in enumerate(self.plan.seeds)}
        self._values: dict[str, Numbers] = {}
        self._listed: dict[tuple[str, ...], Any] = {}  # Each list of measures, by its first cell.
        self._warned: dict[str, list[tuple[Point, int]]] = {}  # The cells with each kind of caveat.
        for cell in ended:
            self.add(cell)

    def _overview(self) -> Table:
        return self.means_frame()

    @property
    def project(self) -> Project:  # type: ignore[override]
        return self.plan.project

    @property
    def versions(self) -> dict[str, str]:
        return self.header.versions

    @property
    def warnings(self) -> list[str]:
        """The sweep's own, and each kind that its cells have, with the first such cell."""
        found = super().warnings
        for kind, places in sorted(self._warned.items()):
            cell = self.cells[min(places)]
            where = in_words(self.plan.settings(cell.point) | {"seed": cell.seed})
            others = f" Likewise in {counted(len(places) - 1, 'other cell')}." * (len(places) > 1)
            found.append(f"With {where}: {dict(cell.caveats)[kind]}{others}")
        return found

    def changes(self, project: Project) -> list[str]:
        """Return what differs in `project`, apart from the settings that the sweep varies."""
        then, of = self.project, self.plan.of
        with suppress(SettingError):
            settings = self.plan.settings(next(iter(self.cells))[0]) if self.cells else {}
            now = project.changed(task=then.task_name or None, agent=then.agent_name)
            then, project = varied(then, settings), varied(now, settings)
        found = differences(then, project) if of != "participants" else []
        found += experiment_differences(then, project) if of != "training" else []
        return list(dict.fromkeys(found))

    def apply_to(self, project: Project, point: Point) -> Project:
        """Return the project with one point's settings, unless it has changed since the sweep."""
        if stale := self.staleness(project):
            raise WorkbenchError(f"{stale} Sweep it again, or restore this sweep's settings.")
        return varied(project, self.plan.settings(point))

    def add(self, cell: Cell) -> None:
        """Add a cell. A finished one replaces a failure, and is itself never replaced."""
        place = cell.point, cell.seed
        if place in self.cells or cell.seed not in self._seed_at:
            return
        if cell.error:
            self.failures[place] = cell
            return
        self.cells[place] = cell
        self.failures.pop(place, None)
        self.finished_at[cell.point] += 1
        for kind in dict(cell.caveats).keys() - dict(self.header.caveats).keys():
            self._warned.setdefault(kind, []).append(place)
        names = tuple(cell.measures)
        self._listed[names] = min(place, self._listed.get(names, place))
        for name, value in cell.measures.items():
            if name not in self._values:
                self._values[name] = np.full((*self.plan.shape, len(self.plan.seeds)), np.nan)
            self._values[name][(*cell.point, self._seed_at[cell.seed])] = value

    def copy(self, plan: Plan | None = None) -> "Sweep":
        """Return one that can fill in without touching this. `plan` must have the same cells."""
        return replace(self, plan=plan or self.plan)

    @property
    def complete(self) -> bool:
        return len(self.cells) == self.plan.size

    @property
    def measures(self) -> list[str]:
        """The measures' names, in an order that does not depend on which cell finished first."""
        lists = sorted(self._listed, key=self._listed.__getitem__)
        return list(dict.fromkeys(name for names in lists for name in names))

    def values(self, measure: str) -> Numbers:
        """Return a measure with an axis for each setting, and a last one for the seeds."""
        return self._values[chosen("measure", measure, self.measures)]

    def summary(self, measure: str) -> Summary:
        """Return a measure's mean and interval over seeds, with an axis for each setting."""
        return summarise(self.values(measure))

    def ended(self) -> Iterator[Cell]:
        """Yield the finished and the failed cells, in the plan's order."""
        for point in self.plan.points:
            for seed in self.plan.seeds:
                if cell := self.cells.get((point, seed)) or self.failures.get((point, seed)):
                    yield cell

    def to_frame(self) -> Table:
        """Return a data frame with a row for each cell."""
        return self.annotated(make_table(*self.table()))

    def means_frame(self) -> Table:
        """Return a data frame with a row for each point and measure."""
        return self.annotated(make_table(*self.means()))

    def table(self) -> tuple[list[str], list[list[Any]]]:
        """Return the columns and rows of `to_frame` as plain lists."""
        measures = self.measures
        rows = [
            [*self._row(cell.point), cell.seed, *map(cell.measures.get, measures), cell.error]
            for cell in self.ended()
        ]
        return [*self._keys(), "seed", *measures, "error"], rows

    def means(self) -> tuple[list[str], list[list[Any]]]:
        """Return the columns and rows of `means_frame` as plain lists."""
        rows = [
            [*self._row(point), name, *figures.values()]
            for point, measures in self._figures()
            for name, figures in measures.items()
        ]
        return [*self._keys(), "measure", "mean", "low", "high", "n"], rows

    def as_json(self) -> dict[str, Any]:
        plan = self.plan
        return {
            "of": plan.of,
            "vary": {axis.key: list(axis.values) for axis in plan.axes},
            "seeds": list(plan.seeds),
            "complete": self.complete,
            "cells": [self.cell_json(cell) for cell in self.ended()],
            "means": [{"settings": plan.settings(p), "measures": m} for p, m in self._figures()],
            "warnings": self.warnings,
            "versions": self.versions,
            "file": self.path and str(self.path),
        }

    def cell_json(self, cell: Cell) -> dict[str, Any]:
        return {
            "settings": self.plan.settings(cell.point),
            "seed": cell.seed,
            "measures": cell.measures,
            "warnings": [caveat.text for caveat in cell.caveats],
            "error": cell.error or None,
        }

    def _figures(self) -> Iterator[tuple[Point, dict[str, dict[str, Any]]]]:
        summaries = {name: self.summary(name) for name in self.measures}
        for point in self.plan.points:
            yield point, {name: _at(summary, point) for name, summary in summaries.items()}

    def _keys(self) -> list[str]:
        return [axis.key for axis in self.plan.axes]

    def _row(self, point: Point) -> list[Any]:
        """Return a point's values for a table. Lists and the like are spelt out."""
        values = self.plan.settings(point).values()
        return [v if type(v) in (int, float, str) else spell_value(v) for v in values]


def condition_name(measure: str, at: Sequence[str]) -> str:
    return f"{measure}[{', '.join(at)}]"


def conditions_of(name: str, measures: list[str]) -> dict[str, str]:
    """Given M[*], return each M[condition] with its condition. Any other name gives nothing."""
    start = name.removesuffix("*]")
    own = (m for m in measures if name.endswith(EVERY) and m.startswith(start) and m.endswith("]"))
    return {measure: measure[len(start) : -1] for measure in own}


def with_profiles(measures: list[str]) -> list[str]:
    """Return the measures, with M[*] after each that has conditions."""
    split = {name.partition("[")[0] for name in measures if name.endswith("]")}
    return [each for name in measures for each in [name, name + EVERY][: 1 + (name in split)]]


def human_means(project: Project, name: str, conditions: list[str]) -> list[float | None]:
    """Return people's mean in each of these conditions of M[*]."""
    if not conditions:
        return []
    measures = (m for m in measures_with_people(project.model_task) if m.name + EVERY == name)
    means = {", ".join(point.at): point.mean for m in measures for point in m.human}
    return list(map(means.get, conditions))


def chosen(what: str, name: str | None, names: list[str]) -> str:
    """Return `name` if it is among the names, or with none given, the first."""
    if name is not None and name not in names:
        remedy = f"Choose from: {', '.join(names) or 'nothing'}."
        raise SettingError(what, f"The sweep has no {name} to use here. {remedy}")
    return name or names[0]


def _at(summary: Summary, point: Point) -> dict[str, Any]:
    mean, margin = float(summary.mean[point]), float(summary.margin[point])
    numbers = {"mean": mean, "low": mean - margin, "high": mean + margin}
    known = {name: None if math.isnan(number) else number for name, number in numbers.items()}
    return known | {"n": int(summary.n[point])}
