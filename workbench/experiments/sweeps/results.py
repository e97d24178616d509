"""A sweep's results, as far as they have come."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.confidence import Summary, summarise
from workbench.errors import SettingError
from workbench.experiments.sweeps.plan import Plan, Point
from workbench.experiments.sweeps.values import spell_value
from workbench.tables import Table, make_table

Numbers = NDArray[Any]


class Cell(NamedTuple):
    point: Point
    seed: int
    measures: dict[str, float | None]
    error: str = ""


class Sweep:
    def __init__(self, plan: Plan, versions: dict[str, str], path: Path | None = None) -> None:
        self.plan, self.versions, self.path = plan, versions, path
        self.cells: dict[tuple[Point, int], Cell] = {}
        self.failures: dict[tuple[Point, int], Cell] = {}
        self.finished_at = np.zeros(plan.shape, int)  # How many seeds each point has finished.
        self._seed_at = {seed: at for at, seed in enumerate(plan.seeds)}
        self._values: dict[str, Numbers] = {}
        self._listed: dict[tuple[str, ...], Any] = {}  # Each list of measures, by its first cell.

    def add(self, cell: Cell) -> None:
        """A finished cell takes the place of a failure, and nothing takes its own."""
        place = cell.point, cell.seed
        if place in self.cells or cell.seed not in self._seed_at:
            return
        if cell.error:
            self.failures[place] = cell
            return
        self.cells[place] = cell
        self.failures.pop(place, None)
        self.finished_at[cell.point] += 1
        names = tuple(cell.measures)
        self._listed[names] = min(place, self._listed.get(names, place))
        for name, value in cell.measures.items():
            if name not in self._values:
                self._values[name] = np.full((*self.plan.shape, len(self.plan.seeds)), np.nan)
            self._values[name][(*cell.point, self._seed_at[cell.seed])] = value

    def copy(self, plan: Plan | None = None) -> "Sweep":
        """One that can fill in without touching this. `plan` must have the same cells."""
        twin = Sweep(plan or self.plan, self.versions, self.path)
        for cell in (*self.cells.values(), *self.failures.values()):
            twin.add(cell)
        return twin

    @property
    def complete(self) -> bool:
        return len(self.cells) == self.plan.size

    @property
    def measures(self) -> list[str]:
        """Their order does not depend on which cell happened to finish first."""
        lists = sorted(self._listed, key=self._listed.__getitem__)
        return list(dict.fromkeys(name for names in lists for name in names))

    def values(self, measure: str) -> Numbers:
        """With an axis for each setting, and a last one for the seeds."""
        return self._values[chosen("measure", measure, self.measures)]

    def summary(self, measure: str) -> Summary:
        """Over seeds, with an axis for each setting."""
        return summarise(self.values(measure))

    def ended(self) -> Iterator[Cell]:
        """The finished and the failed cells, in the plan's order."""
        for point in self.plan.points:
            for seed in self.plan.seeds:
                if cell := self.cells.get((point, seed)) or self.failures.get((point, seed)):
                    yield cell

    def to_frame(self) -> Table:
        """Return a data frame with a row for each cell."""
        return make_table(*self.table())

    def means_frame(self) -> Table:
        """Return a data frame with a row for each point and measure."""
        return make_table(*self.means())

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
            "versions": self.versions,
            "file": self.path and str(self.path),
        }

    def cell_json(self, cell: Cell) -> dict[str, Any]:
        return {
            "settings": self.plan.settings(cell.point),
            "seed": cell.seed,
            "measures": cell.measures,
            "error": cell.error or None,
        }

    def _figures(self) -> Iterator[tuple[Point, dict[str, dict[str, Any]]]]:
        summaries = {name: self.summary(name) for name in self.measures}
        for point in self.plan.points:
            yield point, {name: _at(summary, point) for name, summary in summaries.items()}

    def _keys(self) -> list[str]:
        return [axis.key for axis in self.plan.axes]

    def _row(self, point: Point) -> list[Any]:
        """Numbers stay numbers, and the rest is spelt."""
        values = self.plan.settings(point).values()
        return [v if type(v) in (int, float, str) else spell_value(v) for v in values]


def chosen(what: str, name: str | None, names: list[str]) -> str:
    """One of the names: by default the first."""
    if name is not None and name not in names:
        remedy = f"Choose from: {', '.join(names) or 'nothing'}."
        raise SettingError(what, f"The sweep has no {name} to use here. {remedy}")
    return name or names[0]


def _at(summary: Summary, point: Point) -> dict[str, Any]:
    mean, margin = float(summary.mean[point]), float(summary.margin[point])
    numbers = {"mean": mean, "low": mean - margin, "high": mean + margin}
    known = {name: None if math.isnan(number) else number for name, number in numbers.items()}
    return known | {"n": int(summary.n[point])}
