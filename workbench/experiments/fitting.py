"""Fits a project's free parameters to the human data of its task."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from numpy.random import default_rng

from workbench.errors import WorkbenchError
from workbench.experiments.caveats import unmatched_conditions
from workbench.experiments.free import can_widen, check_free, values_at
from workbench.experiments.human_data import HumanData, usual_correlation
from workbench.experiments.objective import Objective
from workbench.experiments.results import Estimate, Fit
from workbench.experiments.simulating import check_ready, simulate_participants
from workbench.jobs import Pool, Progress
from workbench.names import counted, joined
from workbench.project import Project
from workbench.project.results import Caveat, versions
from workbench.tasks.measuring import kept_people, people_remarks
from workbench.tasks.task import ModelTask
from workbench.training.runs.run import Run

if TYPE_CHECKING:
    from workbench.experiments.intervals import Uncertainty
    from workbench.experiments.search import Minimum

FEW_PEOPLE = 8

_WIDEN = (
    "The best value may lie beyond, and the interval is cut off there. Widen the bounds and fit"
    " again."
)
_AT_THE_LIMIT = (
    "It can go no further, so the interval is cut off there. If the fit is poor, free another"
    " parameter or change the model."
)
_PATIENCE = (
    "So that losing trials could gain nothing, the search let slow participants finish their"
    " responses. The means that are shown are with the task's time-outs."
)


def check_fit(project: Project) -> None:
    """Raise whatever can be known to go wrong before the search starts."""
    check_ready(project)
    task = project.model_task
    if not HumanData.of_task(task).measures:
        raise WorkbenchError(f"The task has no human data to fit. {_how_to_get_data(task)}")
    if unmatched := unmatched_conditions(task):
        raise WorkbenchError(unmatched)
    require_free(project)


def _how_to_get_data(task: ModelTask) -> str:
    if not task.people.data:
        return "Import people's trials, or type published means into a measure."
    if not kept_people(task.people).rows:
        return "The exclusions leave nobody. Loosen them."
    return " ".join([*people_remarks(task), "A measure needs people's columns, and a weight."])


def require_free(project: Project) -> None:
    """Refuse a project that has no free parameters, or faulty ones."""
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
    check_fit(project)
    data = HumanData.of_task(project.model_task)
    return fit_data(project, data, pool or Pool(), progress or Progress(), run)[0]


def fit_data(
    project: Project, data: HumanData, pool: Pool, progress: Progress, run: Run | None
) -> tuple[Fit, list["Minimum"]]:
    """Return the fit to these data, and the minima on whose surfaces others can be fitted."""
    experiment = project.settings.experiment
    progress.start(experiment.fit_participants, "participants")
    objective = Objective(project, data, run, pool, progress)
    minima = objective.minimise()
    estimates, found = estimate(project, data, minima)
    values = {each.free.name: each.value for each in estimates}
    fitted = project.changed(values)
    results = simulate_participants(fitted, pool, progress.subtask(counted=True), run)
    caveats = [*_several_solutions(estimates), *results.header.caveats, *objective.caveats()]
    caveats += [*_at_bounds(project, estimates), *_weak_intervals(data, found)]
    if objective.is_patient and "no response" in dict(caveats):
        caveats.append(Caveat("patience", _PATIENCE))
    assumptions = _assumptions(data, found)
    return Fit(
        estimates,
        results.with_header(fitted=values, caveats=tuple(caveats)),
        objective.count,
        data.people,
        tuple(tuple(values_at(experiment.free, point).values()) for point in found.draws),
        f"{search_method(project, objective.count)} {loss_method(project, data)} {assumptions}"
        f" Goodness of fit is for {counted(results.participants, 'new simulated participant')}.",
        assumptions,
    ), minima


def estimate(
    project: Project, data: HumanData, minima: Sequence["Minimum"]
) -> tuple[tuple[Estimate, ...], "Uncertainty"]:
    """Return the best solution, with intervals that take in every other that is about as good."""
    from workbench.experiments.intervals import uncertainty  # scipy is slow to import.

    experiment, random = project.settings.experiment, default_rng(project.settings.training.seed)
    found = uncertainty(minima, data, experiment.correlation, random)
    points = found.low, found.high, *found.solutions
    columns = (values_at(experiment.free, point).values() for point in points)
    return tuple(
        Estimate(each, value, low, high, tuple(others))
        for each, low, high, value, *others in zip(experiment.free, *columns, strict=True)
    ), found


def search_method(project: Project, evaluations: int) -> str:
    """Return what a search tried, in a sentence for a paper."""
    experiment = project.settings.experiment
    free = joined([f"{e.name} (from {e.low:g} to {e.high:g})" for e in experiment.free])
    subject = f"parameters {free} were" if experiment.free[1:] else f"parameter {free} was"
    return (
        f"The {subject} fitted by a search with quadratic response surfaces, which tried"
        f" {evaluations:,} sets of values, each on"
        f" {counted(experiment.group_size, 'simulated participant')}."
    )


def loss_method(project: Project, data: HumanData) -> str:
    """Return what a search minimised, and with which program, in sentences for a paper."""
    measures = [
        f"{each.title} in {counted(len(each.human), 'condition')}"
        + f" with weight {each.weight:g}" * (each.weight != 1)
        for each in data.measures
    ]
    return (
        f"The loss was the mean squared error of the condition means, divided by the variance of"
        f" the observed ones, {'summed over' if measures[1:] else 'for'} {joined(measures)}."
        f" Simulations were run in ACT-R Workbench {versions()['workbench']}, with seed"
        f" {project.settings.training.seed}."
    )


def _assumptions(data: HumanData, found: "Uncertainty") -> str:
    """Return what the intervals rest on, in sentences for a paper."""
    source = f"bootstrap samples of the {data.people:,} people" if data.people else "sets of means"
    sentences = [
        f"The 95% intervals are percentiles of refits, on the response surface, to"
        f" {len(found.draws):,} {'simulated ' * (not data.people)}{source}. They include the noise"
        f" of simulation{', and are widened for the size of the sample' * bool(data.people)}."
    ]
    for measure, own in data.published:
        size = "their standard errors" if data.has_errors(own) else "the residuals"
        correlation = found.correlations[measure.name]
        together = f"are assumed to correlate {usual_correlation(measure)}"
        if correlation is not None:
            together = f"are taken to correlate {correlation:.2f}"
        sentences.append(
            f"Only means of {measure.name} are known, so their errors are taken to be normal and"
            f" sized by {size}, and {together} between conditions."
        )
    return " ".join(sentences)


def _several_solutions(estimates: Sequence[Estimate]) -> Iterator[Caveat]:
    solutions = zip(*((each.value, *each.others) for each in estimates), strict=True)
    best, *others = (
        ", ".join(f"{e.free.name} {value:.4g}" for e, value in zip(estimates, values, strict=True))
        for values in solutions
    )
    if others:
        yield Caveat(
            "several solutions",
            f"There is more than one solution. The best has {best}, but the data are fitted about"
            f" as well with {', or with '.join(others)}. The intervals take in all of them. Narrow"
            " the bounds to choose one.",
        )


def _at_bounds(project: Project, estimates: Sequence[Estimate]) -> Iterator[Caveat]:
    for each in estimates:
        if each.bound is not None:
            advice = _WIDEN if can_widen(project, each.free, each.bound) else _AT_THE_LIMIT
            text = f"{each.free.name} is at its bound of {each.bound:g}. {advice}"
            yield Caveat("at a bound", text)


def _weak_intervals(data: HumanData, found: "Uncertainty") -> Iterator[Caveat]:
    if 0 < data.people < FEW_PEOPLE:
        text = f"There are only {data.people} people to resample, so the intervals are rough."
        yield Caveat("few people", text)
    if assumed := [each for each, _ in data.published if found.correlations[each.name] is None]:
        usual = joined([f"{usual_correlation(each)} in {each.name}" for each in assumed])
        yield Caveat(
            "only means",
            "The means do not show how far people differ overall. The intervals assume that a"
            f" person's scores correlate {usual}. They are too narrow if that is higher, and too"
            " wide if each condition had other people. Import several people's trials, or give the"
            " setting correlation.",
        )
