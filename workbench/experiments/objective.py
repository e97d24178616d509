"""What a fit minimises: how far simulated participants' means are from people's."""

import math
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import default_rng
from numpy.typing import NDArray

from workbench.errors import SettingError, SimulationError
from workbench.experiments.caveats import beyond_timeout
from workbench.experiments.free import present_value, values_at
from workbench.experiments.human_data import HumanData
from workbench.experiments.participants import Participants
from workbench.jobs import Pool, Progress
from workbench.names import joined
from workbench.project import Project
from workbench.project.results import Caveat
from workbench.tasks.measuring import Levels, gathered, measures_of
from workbench.tasks.seeds import REPORTED
from workbench.training.runs.run import Run

if TYPE_CHECKING:
    from workbench.experiments.search import Minimum

_LOST_TRIAL = 10.0  # One counts as if it missed people's mean by so many times that mean.
_BEYOND_CHANCE = 3.0  # A share of lost trials depends on the values if its variance is this high.


class Objective:
    """Gives the residuals of sets of values, each tried on a group of participants of its own.

    Leaving trials out of a mean must not pay. Where people's accuracy is fitted, a trial with no
    response costs as an error. Elsewhere slow participants get time to finish, and a last residual
    is the cost of the trials that are lost all the same. Those never reached are always lost.
    """

    def __init__(
        self, project: Project, data: HumanData, run: Run | None, pool: Pool, progress: Progress
    ) -> None:
        self._project, self._data, self._pool, self._progress = project, data, pool, progress
        self._experiment, fitted = project.settings.experiment, data.measures
        self._costs = _LOST_TRIAL * np.maximum(np.abs(data.means), data.spreads) * data.scales
        self._unavoidable: NDArray[Any] | None = None  # The least share lost, in each condition.
        has_accuracy = any(m.of.lower() == "correct" and m.trials == "all" for m in fitted)
        self.is_patient = project.model_task.HAS_FIXED_COLUMNS and (
            not has_accuracy or bool(beyond_timeout(project.model_task, fitted))
        )
        self._work = partial(
            _group, project.for_participants(), run, data.places, self.is_patient, not has_accuracy
        )
        self._failures: dict[int, Exception] = {}  # By group.
        self._means = np.empty((0, len(data.means)))  # A row for each set of values tried.
        self.count = 0

    @property
    def start(self) -> NDArray[Any]:
        """The project's present values, as a point of the unit cube."""
        free = self._experiment.free
        lows, highs = np.array([(each.low, each.high) for each in free]).T
        present = np.array([present_value(self._project, each.name) for each in free], float)
        return np.nan_to_num(np.clip((present - lows) / (highs - lows), 0, 1), nan=0.5)

    def minimise(self) -> list["Minimum"]:
        """Return the minimum of each valley that a search finds, best first."""
        from workbench.experiments import search  # scipy is slow to import.

        random = default_rng(self._project.settings.training.seed)
        try:
            return search.search(self, self.start, self._experiment.budget, random)
        except search.NothingFits:
            raise self._failure() from None

    def __call__(self, points: NDArray[Any]) -> NDArray[Any]:
        """Return a row of residuals for each point. Where the model cannot run, they are NaN."""
        first, progress, experiment = REPORTED + 1 + self.count, self._progress, self._experiment
        items = list(enumerate((values_at(experiment.free, point) for point in points), first))
        self.count += len(items)
        searched = self.count * experiment.group_size
        progress.total = max(progress.total, searched + experiment.participants)
        found = np.full((3, len(points), len(self._data.places)), np.nan)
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
        self._means = np.vstack([self._means, means])
        if self._unavoidable is None:  # The first points cover all the bounds.
            self._unavoidable = _unavoidable(lost, noise)
        cost = np.linalg.norm(self._costs * np.maximum(lost - self._unavoidable, 0), axis=1)
        return np.column_stack([(means - self._data.means) * self._data.scales, cost])

    def caveats(self) -> list[Caveat]:
        """Return the caveats of the search: values that failed, and measures that none changed."""
        found = []
        if self._failures:
            share = f"{len(self._failures)} of the {self.count} sets of values that were tried"
            first = self._failures[min(self._failures)]
            found += [Caveat("failed", f"The model failed with {share}. The first error: {first}")]
        if names := joined(self._unfitted_measures()):
            text = f"Near the best values, no free parameter changes the model's {names}."
            found += [Caveat("not fitted", f"{text} To fit that too, free one that does.")]
        return found

    def _unfitted_measures(self) -> list[str]:
        """Return the measures that missed people's means, and never changed late in the search."""
        data, means = self._data, self._means[np.isfinite(self._means).all(axis=1)]
        means = means[len(means) // 2 :]  # At the far bounds, time-outs change almost any measure.
        return [
            measure.name
            for measure, own in zip(data.measures, data.columns, strict=True)
            if np.allclose(means[:, own], means[0, own])
            and not np.allclose(means[0, own], data.means[own])
        ]

    def _failure(self) -> Exception:
        """Return why no set of values gave a mean for every condition."""
        if len(self._failures) == self.count:
            return self._failures[min(self._failures)]
        name, at = self._data.places[int(np.isfinite(self._means).any(axis=0).argmin())]
        return SimulationError(
            f"None of the values tried gave a mean in every condition, such as {', '.join(at)} of"
            f" {name}. Simulate the model, and check that it answers there."
        )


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
    numbers = range(1, project.settings.experiment.group_size + 1)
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
