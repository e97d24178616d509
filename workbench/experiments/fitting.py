"""Fits a project's free parameters to the human data of its task."""

import math
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean, pstdev
from typing import Any, NamedTuple

import numpy as np
from numpy.random import default_rng
from numpy.typing import NDArray

from workbench.errors import SettingError, SimulationError, WorkbenchError
from workbench.experiments.comparison import gathered
from workbench.experiments.free import check_free, present_value
from workbench.experiments.results import Results
from workbench.experiments.simulating import (
    check_ready,
    each_record,
    simulate_participants,
)
from workbench.jobs import Pool, Progress
from workbench.project import Project
from workbench.tables import Table, make_table
from workbench.tasks.experiment import Experiment, Free
from workbench.tasks.measures import Measure, folded
from workbench.tasks.seeds import REPORTED
from workbench.training.runs.run import Run

_DIGITS = 4  # Of a parameter's range, in a fitted value.


class Estimate(NamedTuple):
    """`low` and `high` are a 95% interval, cut off at the bounds."""

    free: Free
    value: float
    low: float
    high: float

    @property
    def remark(self) -> str:
        least, most = self.free.low, self.free.high
        if (self.low, self.high) == (least, most):
            return "not settled"
        if min(self.value - least, most - self.value) < 0.005 * (most - least):
            return "at its bound"
        return ""


@dataclass(frozen=True)
class Fit:
    """The `results` are of fresh participants, whom the search never saw."""

    estimates: tuple[Estimate, ...]
    results: Results
    evaluations: int

    @property
    def parameters(self) -> dict[str, float]:
        return {each.free.name: each.value for each in self.estimates}

    @property
    def table(self) -> Table:
        rows = [(e.free.name, *e[1:], e.free.low, e.free.high, e.remark) for e in self.estimates]
        return make_table(
            ("parameter", "value", "low", "high", "lowest", "highest", "remark"), rows
        )

    def apply_to(self, project: Project) -> Project:
        """The project with the fitted values, which go to the task that was fitted."""
        fitted = project.changed(self.parameters, task=self.results.task)
        return fitted.replaced({("training", "task"): project.settings.training.task})

    def as_json(self) -> dict[str, Any]:
        """As `workbench fit --json` prints it."""
        return self.results.as_json() | {
            "parameters": self.parameters,
            "intervals": {each.free.name: [each.low, each.high] for each in self.estimates},
            "remarks": {each.free.name: each.remark for each in self.estimates if each.remark},
            "evaluations": self.evaluations,
        }


def evaluations_of(experiment: Experiment) -> int:
    return experiment.evaluations or 40 * len(experiment.free) + 20


def _group_size(experiment: Experiment) -> int:
    return experiment.search_participants or math.ceil(experiment.participants / 5)


def _fitted_measures(project: Project) -> list[Measure]:
    return [measure for measure in project.model_task.measures if measure.human and measure.weight]


def check_fit(project: Project) -> None:
    check_ready(project)
    if not _fitted_measures(project):
        raise WorkbenchError("The task has no human data to fit. Give one of its measures some.")
    if not project.settings.experiment.free:
        raise WorkbenchError("No parameter is free. Choose some to fit, with their bounds.")
    check_free(project)


def fit_parameters(
    project: Project,
    pool: Pool | None = None,
    progress: Progress | None = None,
    run: Run | None = None,
) -> Fit:
    """Fit the free parameters. `progress` counts the participants that are simulated."""
    from workbench.experiments import intervals, search  # scipy is slow to import.

    check_fit(project)
    experiment, pool, progress = project.settings.experiment, pool or Pool(), progress or Progress()
    searched = evaluations_of(experiment) * _group_size(experiment)
    progress.start(searched + experiment.participants, "participants")
    trials = _Trials(project, run, pool, progress)
    lows, highs = np.array([(each.low, each.high) for each in experiment.free]).T
    present = np.array([present_value(project, each.name) for each in experiment.free], float)
    start = np.nan_to_num(np.clip((present - lows) / (highs - lows), 0, 1), nan=0.5)
    random = default_rng(project.settings.training.seed)
    try:
        found = search.search(trials.evaluate, start, evaluations_of(experiment), random)
    except search.NothingFits:
        raise trials.failure() from None
    values = _values(experiment.free, found.point)
    fitted = project.changed(values)
    results = simulate_participants(fitted, pool, progress.subtask(counted=True), run)
    means = {
        (each.name, folded(condition.at)): condition.mean
        for each in results.comparisons
        for condition in each.conditions
    }
    residuals = trials.residuals([means[place] for place in trials.places])
    widths = intervals.half_widths(found, residuals, trials.errors, trials.measures)
    widths = np.nan_to_num(widths, nan=np.inf) + 10.0**-_DIGITS
    ends = (_values(experiment.free, found.point + side * widths).values() for side in (-1, 1))
    estimates = map(Estimate, experiment.free, values.values(), *ends)
    results = replace(results, notes=results.notes + trials.warnings())
    return Fit(tuple(estimates), results, trials.count)


def _values(free: Sequence[Free], point: NDArray[Any]) -> dict[str, float]:
    values = {}
    for each, share in zip(free, point.clip(0, 1).tolist(), strict=True):
        low, high = each.low, each.high
        digits = _DIGITS - math.floor(math.log10(high - low))
        values[each.name] = min(max(round(low + share * (high - low), digits), low), high)
    return values


class _Trials:
    """Tries sets of values, each on a group of participants of its own.

    A measure's residuals are in units of the spread of people's means, so that measures in
    seconds and in shares count alike. Its weight is shared among its conditions.
    """

    def __init__(self, project: Project, run: Run | None, pool: Pool, progress: Progress) -> None:
        self._experiment, self._pool, self._progress = project.settings.experiment, pool, progress
        points = [(each, point) for each in _fitted_measures(project) for point in each.human]
        scales = {each.name: _scale(each) for each in _fitted_measures(project)}
        self.places = [(measure.name, folded(point.at)) for measure, point in points]
        self.measures = np.array([measure.name for measure, _ in points])
        self._human = np.array([point.mean for _, point in points])
        self._scales = np.array([scales[measure.name] for measure, _ in points])
        self.errors = np.array([point.error for _, point in points], float) * self._scales
        self._work = partial(_means, project, run, self.places)
        self._errors: dict[int, Exception] = {}  # By group.
        self._ever_seen = np.zeros(len(points), bool)
        self.count = 0

    def residuals(self, means: Sequence[float | None]) -> NDArray[Any]:
        return (np.array(means, float) - self._human) * self._scales

    def evaluate(self, points: NDArray[Any]) -> NDArray[Any]:
        """Values with which the model cannot run give no residuals, so the search avoids them."""
        first = REPORTED + 1 + self.count
        items = list(enumerate((_values(self._experiment.free, p) for p in points), first))
        rows = np.full((len(points), len(self.places)), np.nan)
        with closing(self._pool.as_completed(self._work, items, self._progress)) as calls:
            for call in calls:
                self.count += 1
                if isinstance(call.error, SimulationError | SettingError):
                    self._errors[first + call.index] = call.error
                elif call.error:
                    raise call.error
                else:
                    rows[call.index] = self.residuals(call.value)
        self._progress.done = self.count * _group_size(self._experiment)
        self._ever_seen |= np.isfinite(rows).any(axis=0)
        return rows

    def warnings(self) -> tuple[str, ...]:
        if not self._errors:
            return ()
        share = f"{len(self._errors)} of the {self.count} sets of values that were tried"
        return (
            f"The model failed with {share}. The first error: {self._errors[min(self._errors)]}",
        )

    def failure(self) -> Exception:
        """Why no set of values gave a mean for every condition."""
        if len(self._errors) == self.count:
            return self._errors[min(self._errors)]
        name, at = self.places[int(self._ever_seen.argmin())]
        return WorkbenchError(
            f"None of the values tried gave a mean in every condition, such as {', '.join(at)} of"
            f" {name}. Simulate the model, and check that it answers there."
        )


def _scale(measure: Measure) -> float:
    means = [point.mean for point in measure.human]
    return math.sqrt(measure.weight / len(means)) / (pstdev(means) or abs(means[0]) or 1.0)


def _means(
    project: Project,
    run: Run | None,
    places: Sequence[tuple[str, tuple[str, ...]]],
    item: tuple[int, dict[str, float]],
    progress: Progress,
) -> list[float | None]:
    group, values = item
    numbers = range(1, _group_size(project.settings.experiment) + 1)
    records = list(each_record(project.with_parameters(values), run, group, numbers, progress))
    found = {
        (measure.name, at): fmean(means)
        for number, measure in enumerate(project.model_task.measures)
        for at, (_, means) in gathered(record.means[number] for record in records).items()
    }
    return list(map(found.get, places))
