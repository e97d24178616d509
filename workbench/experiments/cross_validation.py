"""Compares two models of the same people by how well each predicts a person who was left out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.random import Generator, default_rng

from workbench.confidence import t_quantile
from workbench.errors import WorkbenchError
from workbench.experiments.fitting import (
    check_fit,
    fit_data,
    loss_method,
    require_free,
    search_method,
)
from workbench.experiments.human_data import Array, HumanData
from workbench.experiments.results import Estimate
from workbench.experiments.simulating import check_ready
from workbench.jobs import Pool, Progress
from workbench.project import Project
from workbench.project.differences import experiment_differences
from workbench.project.results import Caveat, OutcomeHeader, Result
from workbench.tables import Table, make_table
from workbench.tasks.measuring import kept_people, measures_of
from workbench.tasks.python.user_code import UntrustedError
from workbench.tasks.task import ModelTask
from workbench.training.runs.run import Run

if TYPE_CHECKING:
    from workbench.experiments.search import Minimum

_FEWEST_PEOPLE = 3
_NOISE_DRAWS = 200
_METHOD = (
    "Two models were compared by leave-one-person-out cross-validation. Each was refitted, on its"
    " response surface, to the means of all but one of the {:,} people, and scored by its loss on"
    " the person who was left out. The 95% interval of the mean difference is Student's, over"
    " people, with the noise of simulation added."
)
_OTHER_DATA = Caveat(
    "other data",
    "The second project has other human data or measures. Both models were fitted to the first's.",
)
_MOSTLY_NOISE = Caveat(
    "simulation noise",
    "Most of the doubt about the difference is the noise of simulation. Raise search_participants.",
)


class ComparedModel(NamedTuple):
    """One model of a comparison."""

    name: str
    estimates: tuple[Estimate, ...]  # Of its fit to all the people.
    goodness: str  # Of that fit, in its first measure.
    errors: tuple[float, ...]  # In predicting each person, when fitted to the others.

    @property
    def error(self) -> float:
        return float(np.mean(self.errors))


class ComparisonHeader(OutcomeHeader, frozen=True):
    """The header of a comparison of two models."""

    KIND = "two models"


@dataclass(frozen=True, repr=False)
class ModelComparison(Result):
    """Two models' errors in predicting people who were left out, as `compare_models` returns them.

    Attributes
    ----------
    winner
        The name of the model that predicts better, or None if the data do not tell.
    difference, low, high
        The first model's mean error less the second's, with its 95% interval.
    table
        A data frame with a row for each model.
    people
        A data frame with a row for each person: each model's error, and their difference.
    verdict
        The outcome in one sentence.
    method
        What was done, in sentences for a paper.

    Examples
    --------
    >>> project = workbench.open_project("fan-effect").changed(participants=4, evaluations=10)
    >>> trials = workbench.simulate(project, ans=0.2, workers=0).table.to_csv(index=False)
    >>> project = project.changed({"people.data": trials, "measures": []})
    >>> found = workbench.compare_models(project, other_free=[":lf"], workers=0)
    >>> list(found.table["model"])
    ['fan-effect (:lf, :mas)', 'fan-effect (:lf)']
    """

    header: ComparisonHeader = field(compare=False)
    project: Project = field(compare=False)
    other: Project = field(compare=False)
    models: tuple[ComparedModel, ComparedModel]
    participants: tuple[str, ...]
    margin: float  # Half the width of the difference's interval.
    method: str
    path: Path | None = field(default=None, compare=False)

    def _overview(self) -> Table:
        return self.table

    @property
    def difference(self) -> float:
        return self.models[0].error - self.models[1].error

    @property
    def low(self) -> float:
        return self.difference - self.margin

    @property
    def high(self) -> float:
        return self.difference + self.margin

    @property
    def winner(self) -> str | None:
        return None if self.low <= 0 <= self.high else self.models[self.difference > 0].name

    @property
    def verdict(self) -> str:
        better, worse = sorted(self.models, key=lambda each: each.error)
        gain = abs(self.difference)
        by = f"{gain:.3g} (95% interval {gain - self.margin:.3g} to {gain + self.margin:.3g})"
        if self.winner:
            return f"{better.name} predicts new people better than {worse.name}, by {by}."
        return f"The data do not tell the models apart: {better.name} is ahead by only {by}."

    @property
    def table(self) -> Table:
        rows = [
            (
                each.name,
                len(each.estimates),
                each.error,
                ", ".join(f"{e.free.name} {e.value:.4g}" for e in each.estimates),
                each.goodness,
            )
            for each in self.models
        ]
        return self.annotated(make_table(("model", "free", "error", "estimates", "fit"), rows))

    @property
    def people(self) -> Table:
        first, second = self.models
        rows = zip(self.participants, first.errors, second.errors, strict=True)
        columns = "participant", first.name, second.name, "difference"
        return self.annotated(make_table(columns, ((p, a, b, a - b) for p, a, b in rows)))

    def changes(self, project: Project) -> list[str]:
        return experiment_differences(self.project, project)

    def as_json(self) -> dict[str, Any]:
        """Return the comparison as `workbench compare-models --json` prints it."""
        models = [
            {
                "name": each.name,
                "error": each.error,
                "parameters": {e.free.name: e.value for e in each.estimates},
                "intervals": {e.free.name: [e.low, e.high] for e in each.estimates},
                "errors": dict(zip(self.participants, each.errors, strict=True)),
            }
            for each in self.models
        ]
        return {
            "task": self.header.task,
            "seed": self.header.seed,
            "verdict": self.verdict,
            "method": self.method,
            "winner": self.winner,
            "difference": self.difference,
            "interval": [self.low, self.high],
            "models": models,
            "warnings": self.warnings,
            "versions": self.header.versions,
        }


def check_comparable(project: Project, other: Project) -> None:
    """Raise whatever can be known to go wrong before either model is fitted."""
    check_fit(project)
    if HumanData.of_task(project.model_task).people < _FEWEST_PEOPLE:
        raise WorkbenchError(
            f"Comparing models needs the trials of at least {_FEWEST_PEOPLE} people, so that each"
            " can be left out in turn. Import them, and remove any published means from a measure."
        )
    with _about_the_second():
        check_ready(other)
        check_ready(other := _with_data_of(project, other))
        require_free(other)
    first, second = (
        (each.model, each.task, each.settings.lexicons, set(each.settings.experiment.free))
        for each in (_with_data_of(project, project), other)
    )
    if first == second:
        remedy = "Name another project, or other free parameters."
        raise WorkbenchError(f"The two models are the same. {remedy}")


def cross_validate(
    project: Project,
    other: Project,
    pool: Pool | None = None,
    progress: Progress | None = None,
    run: Run | None = None,
) -> ModelComparison:
    """Compare two models on the first one's people. `progress` counts simulated participants."""
    check_comparable(project, other)
    pool, progress = pool or Pool(), progress or Progress()
    projects, data = (project, _with_data_of(project, other)), HumanData.of_task(project.model_task)
    totals = [each.settings.experiment.fit_participants for each in projects]
    progress.start(sum(totals), "participants")
    fits = [fit_data(project, data, pool, progress.subtask(counted=True), run)]
    progress.total = progress.done + totals[1]
    with _about_the_second():
        fits.append(fit_data(projects[1], data, pool, progress.subtask(counted=True), run))
    progress.total = progress.done
    seed, has_scores = project.settings.training.seed, np.isfinite(data.scores).any(axis=1)
    models, searches, noise, random = [], [], 0.0, default_rng(seed)
    for name, each, (fit, minima) in zip(_names(projects), projects, fits, strict=True):
        errors = tuple(left_out_errors(minima, data)[has_scores].tolist())
        models.append(ComparedModel(name, fit.estimates, fit.header.goodness, errors))
        searches.append(f"For {name}, t{search_method(each, fit.evaluations)[1:]}")
        noise += _noise(minima[0], data, random)
    sampling = np.subtract(models[0].errors, models[1].errors).var(ddof=1) / data.people
    found = ModelComparison(
        ComparisonHeader(task=project.task_name, seed=seed),
        *projects,
        (models[0], models[1]),
        tuple(compress(kept_people(project.model_task.people).rows, np.ravel(has_scores))),
        float(t_quantile(data.people - 1) * np.sqrt(sampling + noise)),
        " ".join([_METHOD.format(data.people), *searches, loss_method(project, data)]),
    )
    first, second = (fit.header.caveats for fit, _ in fits)
    caveats = [each for each in first if each in second]
    for model, own in zip(models, (first, second), strict=True):
        caveats += [Caveat(c.kind, f"{model.name}: {c.text}") for c in own if c not in caveats]
    caveats += [_OTHER_DATA] * _has_other_data(other.model_task, project.model_task)
    caveats += [_MOSTLY_NOISE] * bool(noise > sampling and not found.winner)
    outcome = f"{found.winner} predicts better" if found.winner else "no clear difference"
    return found.with_header(caveats=tuple(caveats), outcome=outcome)


def left_out_errors(minima: Sequence["Minimum"], data: HumanData) -> Array:
    """Return the loss on each person, of the fit to all the others in the valley best for them."""
    people, count = data.scores.shape
    shifts = data.shifts(1 - np.eye(people)) * data.scales
    refits = [each.refit(shifts) for each in minima]
    valleys = np.argmin([losses for _, losses in refits], axis=0)
    residuals = np.array([m.surface(p) for m, (p, _) in zip(minima, refits, strict=True)])
    misses = (
        residuals[valleys, np.arange(people), :count] - (data.scores - data.means) * data.scales
    )
    return np.nansum(misses**2, axis=1)


def _noise(found: "Minimum", data: HumanData, random: Generator) -> float:
    """Return the variance of a model's mean error that comes from the noise in its surface."""
    scored = np.flatnonzero(np.isfinite(data.scores).any(axis=0))
    residuals = (
        found.surface(found.point) + found.surface.errors(found.point, _NOISE_DRAWS, random)[0]
    )
    return float((residuals[:, scored] ** 2).sum(axis=1).var())


def _with_data_of(project: Project, other: Project) -> Project:
    task = project.model_task
    return other.with_task({"measures": measures_of(task), "people": task.people})


def _has_other_data(task: ModelTask, first: ModelTask) -> bool:
    has_other_people = bool(task.people.data) and task.people != first.people
    return has_other_people or task.measures not in ((), first.measures)


def _names(projects: Sequence[Project]) -> list[str]:
    """Return the shortest names that tell the two models apart."""
    free = [", ".join(each.name for each in p.settings.experiment.free) for p in projects]
    choices = (
        [each.name for each in projects],
        [f"{each.name} ({names})" for each, names in zip(projects, free, strict=True)],
        [f"{each.name} ({number})" for number, each in enumerate(projects, 1)],
    )
    return next(names for names in choices if names[0] != names[1])


@contextmanager
def _about_the_second() -> Iterator[None]:
    try:
        yield
    except UntrustedError:
        raise
    except WorkbenchError as error:
        raise WorkbenchError(f"In the second model: {error}") from None
