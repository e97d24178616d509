"""Parameter recovery: how well fits find the values with which data were simulated."""

import math
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.random import SeedSequence, default_rng

from workbench.errors import SettingError, SimulationError, WorkbenchError
from workbench.experiments.fitting import estimate, loss_method, require_free, search_method
from workbench.experiments.free import latin_hypercube, values_at
from workbench.experiments.human_data import Array, HumanData
from workbench.experiments.objective import Objective
from workbench.experiments.participants import Participants
from workbench.experiments.simulating import check_ready, simulate_participants
from workbench.jobs import Pool, Progress
from workbench.names import counted, joined
from workbench.project import Project
from workbench.project.differences import experiment_differences
from workbench.project.results import Caveat, OutcomeHeader, Result, project_caveats
from workbench.tables import Table, make_table
from workbench.tasks.measures import HumanMean
from workbench.tasks.measuring import measure_array, measures_of
from workbench.tasks.seeds import REPORTED
from workbench.training.runs.run import Run

_USUAL_PEOPLE = 30
_WELL, _ROUGHLY = 0.9, 0.7  # Correlations between true and fitted values.


class RecoveredValue(NamedTuple):
    """A true value and its estimate, in one simulated study or person. The interval is of 95%."""

    case: int
    parameter: str
    true: float
    estimate: float
    low: float
    high: float


class RecoverySummary(NamedTuple):
    """How well one parameter was recovered."""

    parameter: str
    r: float | None  # Between true and fitted values. None if either never varies.
    bias: float
    rmse: float
    covered: float  # The share of intervals that held the true value.

    @property
    def grade(self) -> str:
        r = self.r or 0.0
        return "well" if r >= _WELL else "roughly" if r >= _ROUGHLY else "poorly"


class RecoveryHeader(OutcomeHeader, frozen=True):
    """The header of a parameter recovery."""

    KIND = "recovery"


@dataclass(frozen=True, repr=False)
class Recovery(Result):
    """True and fitted values of simulated data, as `recover` returns them.

    Attributes
    ----------
    table
        A data frame with a row for each study and parameter.
    summary
        A data frame with a row for each parameter: `r`, `bias`, `rmse` and `covered`.
    verdict
        The outcome in one sentence.
    method
        What was done, in sentences for a paper.

    Examples
    --------
    >>> recovery = workbench.recover(
    ...     "fan-effect", [":lf"], studies=3, study_participants=2, evaluations=10, workers=0
    ... )
    >>> list(recovery.summary["parameter"])
    [':lf']
    """

    header: RecoveryHeader = field(compare=False)
    project: Project = field(compare=False)
    values: tuple[RecoveredValue, ...]
    method: str
    path: Path | None = field(default=None, compare=False)

    def _overview(self) -> Table:
        return self.summary

    def values_of(self, parameter: str) -> Any:
        """Return an array with four rows: true values, estimates, and the ends of the intervals."""
        return np.array([each[2:] for each in self.values if each.parameter == parameter]).T

    @property
    def summaries(self) -> list[RecoverySummary]:
        found = []
        for name in dict.fromkeys(each.parameter for each in self.values):
            true, estimate, low, high = self.values_of(name)
            varies = np.ptp(true) > 0 and np.ptp(estimate) > 0
            r = float(np.corrcoef(true, estimate)[0, 1]) if varies else None
            errors, covered = estimate - true, float(np.mean((low <= true) & (true <= high)))
            rmse = math.sqrt(np.mean(errors**2))
            found.append(RecoverySummary(name, r, float(errors.mean()), rmse, covered))
        return found

    @property
    def table(self) -> Table:
        return self.annotated(make_table(RecoveredValue._fields, self.values))

    @property
    def summary(self) -> Table:
        return self.annotated(make_table(RecoverySummary._fields, self.summaries))

    @property
    def verdict(self) -> str:
        grades = [
            f"{each.parameter} {'is recovered ' * (not at)}{each.grade} (r {each.r or 0:.2f})"
            for at, each in enumerate(self.summaries)
        ]
        held = sum(each.low <= each.true <= each.high for each in self.values)
        intervals = f"{held:,} of the {len(self.values):,} intervals held the true value"
        return f"{joined(grades)}; {intervals}."

    def changes(self, project: Project) -> list[str]:
        return experiment_differences(self.project, project)

    def as_json(self) -> dict[str, Any]:
        """Return the recovery as `workbench recover --json` prints it."""
        return {
            "task": self.header.task,
            "seed": self.header.seed,
            "verdict": self.verdict,
            "method": self.method,
            "summary": [each._asdict() for each in self.summaries],
            "values": [each._asdict() for each in self.values],
            "warnings": self.warnings,
            "versions": self.header.versions,
        }


def recover_parameters(
    project: Project,
    pool: Pool | None = None,
    progress: Progress | None = None,
    run: Run | None = None,
) -> Recovery:
    """Simulate studies with values from all over the bounds, and fit each as people's would be.

    `progress` counts the studies.
    """
    check_ready(project)
    require_free(project)
    pool, progress, experiment = pool or Pool(), progress or Progress(), project.settings.experiment
    progress.start(experiment.studies, "studies")
    data, seed = HumanData.of_task(project.model_task), project.settings.training.seed
    people = experiment.study_participants or data.people or _USUAL_PEOPLE
    if not data.measures:
        data = _own_means(project.changed(participants=people), pool, progress.subtask(), run)
    points = latin_hypercube(experiment.studies, len(experiment.free), default_rng(seed))
    studies = [(case, values_at(experiment.free, point)) for case, point in enumerate(points, 1)]
    values, failures = list[RecoveredValue](), dict[int, Exception]()
    work = partial(_study, project.for_participants(), data, people, run)
    with closing(pool.as_completed(work, studies, progress.subtask())) as calls:
        for call in calls:
            if isinstance(call.error, SimulationError | SettingError):
                failures[call.index] = call.error
            elif call.error:
                raise call.error
            values += call.value or ()
            progress.update(progress.done + 1)
    caveats = list(project_caveats(project))
    if failures:
        first = ", ".join(f"{name} {value:g}" for name, value in studies[min(failures)][1].items())
        problem = f"{len(failures):,} of the {len(studies):,} studies could not be fitted"
        reason = f"The first had {first}. {failures[min(failures)]} Narrow the bounds."
        if len(studies) - len(failures) < 3:
            raise WorkbenchError(f"{problem}. {reason}")
        caveats.append(Caveat("failed", f"{problem}, so only the rest count. {reason}"))
    alike = [measure.name for measure, own in data.published if not data.has_errors(own)]
    if alike:
        text = (
            f"How far people differ in {joined(alike)} is not known, so the simulated ones differ"
        )
        text += " only by the model's noise. Recovery from real people may be worse."
        caveats.append(Caveat("people alike", text))
    added = ", and variation was added until they differed as much as the real people"
    method = (
        f"For parameter recovery, {len(studies):,} sets of true values were drawn from the bounds"
        f" by Latin hypercube. With each, {counted(people, 'participant')} were simulated"
        f"{added * (len(alike) < len(data.measures))}. Each such study was then fitted from the"
        " project's own values, with intervals from resampling its participants."
        f" {search_method(project, experiment.budget)} {loss_method(project, data)}"
    )
    header = RecoveryHeader(task=project.task_name, seed=seed, caveats=tuple(caveats))
    found = Recovery(header, project, tuple(sorted(values, key=lambda each: each.case)), method)
    worst = min(found.summaries, key=lambda each: each.r or 0)
    return found.with_header(outcome=f"lowest r {worst.r or 0:.2f}, for {worst.parameter}")


def _own_means(project: Project, pool: Pool, progress: Progress, run: Run | None) -> HumanData:
    """Return the model's own means, which stand for a study that has not been run yet."""
    measures = []
    for each in simulate_participants(project, pool, progress, run).comparisons:
        means = [HumanMean(at=c.at, mean=c.mean) for c in each.conditions if c.mean is not None]
        if means and each.measure.weight:
            measures.append(each.measure.model_copy(update={"human": tuple(means)}))
    if not measures:
        raise WorkbenchError("No measure has a mean to fit. Simulate the model to see why.")
    return HumanData(measures, np.empty((0, sum(len(each.human) for each in measures))))


def _study(
    project: Project,
    data: HumanData,
    people: int,
    run: Run | None,
    study: tuple[int, dict[str, float]],
    progress: Progress,
) -> list[RecoveredValue]:
    case, truth = study
    (seed,) = SeedSequence([project.settings.training.seed, case]).generate_state(1).tolist()
    project = project.changed(seed=seed // 2)
    scores = simulated_scores(project.with_parameters(truth), data, people, run, progress)
    deviations = data.deviations(people, default_rng(seed))
    for own in data.columns:  # Only what the model's own noise does not already give is added.
        simulated, real = np.nanvar(scores[:, own], axis=0).mean(), deviations[:, own].var(0).mean()
        scores[:, own] += deviations[:, own] * (
            np.sqrt(1 - simulated / real) if real > simulated else 0
        )
    data = data.with_scores(scores)
    estimates, _ = estimate(
        project, data, Objective(project, data, run, Pool(), progress).minimise()
    )
    return [RecoveredValue(case, e.free.name, truth[e.free.name], *e[1:4]) for e in estimates]


def simulated_scores(
    project: Project, data: HumanData, people: int, run: Run | None, progress: Progress
) -> Array:
    """Return simulated participants' scores in the conditions of `data`."""
    participants, names = (
        Participants(project, run),
        [m.name for m in measures_of(project.model_task)],
    )
    group = [participants.simulate(REPORTED, n, progress) for n in range(1, people + 1)]
    scores = np.hstack(
        [
            measure_array(
                [each.tallies[names.index(measure.name)] for each in group],
                [point.at for point in measure.human],
            ).values
            for measure in data.measures
        ]
    )
    for (name, at), column in zip(data.places, scores.T, strict=True):
        if np.isnan(column).all():
            raise SimulationError(f"No participant had a score at {', '.join(at)} of {name}.")
    return scores
