"""Fits a project's free parameters to the human data of its task."""

import math
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from statistics import fmean, pstdev
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import default_rng
from numpy.typing import NDArray

from workbench.errors import SettingError, SimulationError, WorkbenchError
from workbench.experiments.caveats import beyond_timeout
from workbench.experiments.comparison import ConditionMean
from workbench.experiments.free import check_free, present_value
from workbench.experiments.participants import Participants
from workbench.experiments.results import Estimate, Fit
from workbench.experiments.simulating import check_ready, simulate_participants
from workbench.jobs import Pool, Progress
from workbench.project import Project
from workbench.project.results import Caveat
from workbench.tasks.experiment import Experiment, FreeParameter
from workbench.tasks.measures import Measure, folded
from workbench.tasks.measuring import Levels, gathered, measures_of, measures_with_people
from workbench.tasks.seeds import REPORTED
from workbench.training.runs.run import Run

if TYPE_CHECKING:
    from workbench.experiments.search import Minimum

_DIGITS = 4  # Of a parameter's range, in a fitted value.
_LOST_TRIAL = 10.0  # One counts as if it missed people's mean by so many times that mean.
_BEYOND_CHANCE = 3.0  # A share of lost trials depends on the values if its variance is this high.
_AS_GOOD = 0.01  # In the loss: a miss of a tenth of the spread of people's means.
_SAME = 0.02  # Of each parameter's range: two solutions that are closer are one.
_PATIENCE = (
    "So that losing trials could gain nothing, the search let slow participants finish their"
    " responses. The means that are shown are with the task's time-outs."
)


def check_fit(project: Project) -> None:
    """Raise whatever can be known to go wrong before the search starts."""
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
    from workbench.experiments import search  # scipy is slow to import.

    check_fit(project)
    experiment, pool, progress = project.settings.experiment, pool or Pool(), progress or Progress()
    free, budget = experiment.free, experiment.evaluations or 40 * len(experiment.free) + 20
    progress.start(budget * _group_size(experiment) + experiment.participants, "participants")
    objective = _Objective(project, run, pool, progress)
    lows, highs = np.array([(each.low, each.high) for each in free]).T
    present = np.array([present_value(project, each.name) for each in free], float)
    start = np.nan_to_num(np.clip((present - lows) / (highs - lows), 0, 1), nan=0.5)
    try:
        minima = search.search(
            objective, start, budget, default_rng(project.settings.training.seed)
        )
    except search.NothingFits:
        raise objective.failure() from None
    values = _values(free, minima[0].point)
    fitted = project.changed(values)
    results = simulate_participants(fitted, pool, progress.subtask(counted=True), run)
    found = {
        (each.name, folded(condition.at)): condition
        for each in results.comparisons
        for condition in each.conditions
    }
    estimates = _estimates(free, objective, minima, [found[place] for place in objective.places])
    caveats = [*results.header.caveats, *objective.caveats()]
    if estimates[0].others:
        caveats.insert(0, _several_solutions(estimates))
    if objective.is_patient and "no response" in dict(caveats):
        caveats.append(Caveat("patience", _PATIENCE))
    return Fit(
        estimates, results.with_header(fitted=values, caveats=tuple(caveats)), objective.count
    )


def _group_size(experiment: Experiment) -> int:
    return experiment.search_participants or math.ceil(experiment.participants / 5)


def _fitted_measures(project: Project) -> list[Measure]:
    return [
        measure
        for measure in measures_with_people(project.model_task)
        if measure.human and measure.weight
    ]


def _values(free: Sequence[FreeParameter], point: NDArray[Any]) -> dict[str, float]:
    """Return the parameters' values at a point of the unit cube."""
    values = {}
    for each, share in zip(free, point.clip(0, 1).tolist(), strict=True):
        low, high = each.low, each.high
        digits = _DIGITS - math.floor(math.log10(high - low))
        values[each.name] = min(max(round(low + share * (high - low), digits), low), high)
    return values


def _estimates(
    free: Sequence[FreeParameter],
    objective: "_Objective",
    minima: Sequence["Minimum"],
    conditions: Sequence[ConditionMean],
) -> tuple[Estimate, ...]:
    """Return the best solution, with intervals that take in every other that is about as good."""
    from workbench.experiments.search import half_widths

    best, residuals = minima[0], objective.residuals([each.mean for each in conditions])
    if objective.is_patient and any(each.no_response for each in conditions):
        residuals = best.surface(best.point)[: len(conditions)]  # Those that it was fitted by.
    variance = max(np.nan_to_num(objective.errors**2).mean(), best.loss / len(residuals))
    solutions: list[tuple[NDArray[Any], NDArray[Any]]] = []  # Each with its half widths.
    for each in minima:
        is_as_good = each.loss - best.loss <= 4 * variance + best.noise + _AS_GOOD
        is_known = any((abs(each.point - at) <= np.maximum(r, _SAME)).all() for at, r in solutions)
        if not solutions or (is_as_good and not is_known):
            widths = half_widths(each, residuals, objective.errors, objective.measures)
            solutions.append((each.point, np.nan_to_num(widths, nan=np.inf) + 10.0**-_DIGITS))
    points, widths = np.array(solutions).transpose(1, 0, 2)
    ends = (points - widths).min(axis=0), (points + widths).max(axis=0)
    columns = (_values(free, point).values() for point in (*ends, *points))
    return tuple(
        Estimate(each, value, low, high, tuple(others))
        for each, low, high, value, *others in zip(free, *columns, strict=True)
    )


def _several_solutions(estimates: Sequence[Estimate]) -> Caveat:
    solutions = zip(*((each.value, *each.others) for each in estimates), strict=True)
    best, *others = (
        ", ".join(f"{e.free.name} {value:.4g}" for e, value in zip(estimates, values, strict=True))
        for values in solutions
    )
    return Caveat(
        "several solutions",
        f"There is more than one solution. The best has {best}, but the data are fitted about as"
        f" well with {', or with '.join(others)}. The intervals take in all of them. Narrow the"
        " bounds to choose one.",
    )


class _Objective:
    """Gives the residuals of sets of values, each tried on a group of participants of its own.

    A measure's residuals are in units of the spread of people's means, so that measures in
    seconds and in shares count alike. Its weight is shared among its conditions.

    Leaving trials out of a mean must not pay. Where people's accuracy is fitted, a trial with no
    response costs as an error. Elsewhere slow participants get time to finish, and a last residual
    is the cost of the trials that are lost all the same. Those never reached are always lost.
    """

    def __init__(self, project: Project, run: Run | None, pool: Pool, progress: Progress) -> None:
        self._experiment, self._pool, self._progress = project.settings.experiment, pool, progress
        fitted = _fitted_measures(project)
        points = [(each, point) for each in fitted for point in each.human]
        spreads = {each.name: _spread(each) for each in fitted}
        self.places = [(measure.name, folded(point.at)) for measure, point in points]
        self.measures = np.array([measure.name for measure, _ in points])
        self._human = np.array([point.mean for _, point in points])
        spread = np.array([spreads[measure.name] for measure, _ in points])
        self._scales = np.sqrt([m.weight / len(m.human) for m, _ in points]) / spread
        self.errors = np.array([point.error for _, point in points], float) * self._scales
        self._costs = _LOST_TRIAL * np.maximum(np.abs(self._human), spread) * self._scales
        self._unavoidable: NDArray[Any] | None = None  # The least share lost, in each condition.
        has_accuracy = any(m.of.lower() == "correct" and m.trials == "all" for m in fitted)
        self.is_patient = project.model_task.HAS_FIXED_COLUMNS and (
            not has_accuracy or bool(beyond_timeout(project.model_task, fitted))
        )
        self._work = partial(_group, project, run, self.places, self.is_patient, not has_accuracy)
        self._failures: dict[int, Exception] = {}  # By group.
        self._ever_seen = np.zeros(len(points), bool)
        self.count = 0

    def residuals(self, means: Any) -> NDArray[Any]:
        return (np.array(means, float) - self._human) * self._scales

    def __call__(self, points: NDArray[Any]) -> NDArray[Any]:
        """Values with which the model cannot run give NaN, so that the search avoids them."""
        first, progress, experiment = REPORTED + 1 + self.count, self._progress, self._experiment
        items = list(enumerate((_values(experiment.free, point) for point in points), first))
        self.count += len(items)
        searched = self.count * _group_size(experiment)
        progress.total = max(progress.total, searched + experiment.participants)
        found = np.full((3, len(points), len(self.places)), np.nan)
        with closing(self._pool.as_completed(self._work, items, progress)) as calls:
            for call in calls:
                if isinstance(call.error, SimulationError | SettingError):
                    self._failures[first + call.index] = call.error
                elif call.error:
                    raise call.error
                else:
                    found[:, call.index] = call.value
        progress.update(searched)
        means, lost, noise = found
        self._ever_seen |= np.isfinite(means).any(axis=0)
        if self._unavoidable is None:  # The first points cover all the bounds.
            self._unavoidable = _unavoidable(lost, noise)
        cost = np.linalg.norm(self._costs * np.maximum(lost - self._unavoidable, 0), axis=1)
        return np.column_stack([self.residuals(means), cost])

    def caveats(self) -> list[Caveat]:
        if not self._failures:
            return []
        share = f"{len(self._failures)} of the {self.count} sets of values that were tried"
        first = self._failures[min(self._failures)]
        return [Caveat("failed", f"The model failed with {share}. The first error: {first}")]

    def failure(self) -> Exception:
        """Return why no set of values gave a mean for every condition."""
        if len(self._failures) == self.count:
            return self._failures[min(self._failures)]
        name, at = self.places[int(self._ever_seen.argmin())]
        return WorkbenchError(
            f"None of the values tried gave a mean in every condition, such as {', '.join(at)} of"
            f" {name}. Simulate the model, and check that it answers there."
        )


def _spread(measure: Measure) -> float:
    means = [point.mean for point in measure.human]
    return pstdev(means) or abs(means[0]) or 1.0


def _unavoidable(lost: NDArray[Any], noise: NDArray[Any]) -> NDArray[Any]:
    """Return the share of each condition's trials that may be lost at no cost.

    Where it does not depend on the values, that is all: a cost would only add noise.
    """
    ran = np.isfinite(lost).all(axis=1)
    if not ran.any():
        return np.zeros(lost.shape[1])
    is_chance = lost[ran].var(axis=0) < _BEYOND_CHANCE * noise[ran].mean(axis=0)
    return np.where(is_chance, 1.0, lost[ran].min(axis=0))


def _group(
    project: Project,
    run: Run | None,
    places: Sequence[tuple[str, Levels]],
    is_patient: bool,
    misses_are_lost: bool,
    item: tuple[int, dict[str, float]],
    progress: Progress,
) -> NDArray[Any]:
    """Return rows of each place's mean, its share of lost trials, and that share's variance."""
    group, values = item
    participants = Participants(project.with_parameters(values), run, is_patient)
    numbers = range(1, _group_size(project.settings.experiment) + 1)
    people = [participants.simulate(group, number, progress) for number in numbers]
    finished, found = [each for each in people if each.finished], {}
    for number, measure in enumerate(measures_of(project.model_task)):
        whole = gathered(each.tallies[number] for each in finished)
        for at, (_, tallies) in gathered(each.tallies[number] for each in people).items():
            own = whole.get(at, ((), []))[1]
            lost = [t.missed / t.asked if t.asked and misses_are_lost else 0.0 for t in own]
            lost += [1.0] * (len(people) - len(finished))
            means, share = [t.mean for t in tallies if t.mean is not None], fmean(lost)
            noise = fmean((each - share) ** 2 for each in lost) / max(1, len(lost) - 1)
            found[measure.name, at] = fmean(means) if means else math.nan, share, noise
    return np.array([found.get(place, (math.nan, 1.0, 0.0)) for place in places]).T
