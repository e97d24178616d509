"""Simulating, fitting and checking a fit, each in one call, for scripts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from workbench.experiments.cross_validation import ModelComparison, cross_validate
from workbench.experiments.fitting import fit_parameters
from workbench.experiments.free import Free, with_free
from workbench.experiments.individual.fitting import fit_people
from workbench.experiments.individual.results import IndividualFits
from workbench.experiments.recovery import Recovery, recover_parameters
from workbench.experiments.results import Fit, Results
from workbench.experiments.simulating import simulate_participants
from workbench.experiments.stored import keep
from workbench.jobs import Pool, Progress
from workbench.project import Project
from workbench.project.journal import JournaledPool
from workbench.project.relevance import Work, with_agent
from workbench.project.results import Result
from workbench.training.calls import as_project
from workbench.training.runs.file import RunName, find_run
from workbench.training.runs.run import Run

_R = TypeVar("_R", bound=Result)


def _carry_out(
    work: Callable[[Pool, Progress | None, Run | None], _R],
    run: RunName | None,
    workers: int | None,
    scheduler: str | None,
    progress: Progress | None,
    store: bool,
    trust: bool,
) -> _R:
    """Do the work on a pool of workers, with the agent of `run` if any, and store its result."""
    trained = find_run(run) if run else None
    if trained and trust:  # Its agent may run, but never its tasks, which are not used.
        trained = replace(trained, trusted=trained.trusted | {trained.project.agent_code})
    with JournaledPool(workers, scheduler) as pool:
        result = work(pool, progress, trained)
    return keep(result) if store else result


def simulate(
    project: Project | str | Path,
    *,
    run: RunName | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    store: bool = True,
    trust: bool = False,
    **changes: Any,
) -> Results:
    """Simulate participants on a task, and compare their means with people's.

    Parameters
    ----------
    project
        A project, its file, or an example's name.
    run
        A run or its file, whose trained agent is to choose the rules.
    workers
        How many processes to use: by default one for each core, and 0 for this process alone.
    scheduler
        The address of a Dask cluster, to use instead.
    progress
        Follows the work, and can cancel it.
    store
        Whether to store the results beside the project.
    trust
        Whether you agree to run the Python of the project's own tasks and agent.
    **changes
        Settings and parameters for this call only, such as `participants`, `task`, `seed` or `lf`.
        One that would change nothing is refused.

    Returns
    -------
    Results
        Every trial, the condition means, and any warnings.

    Examples
    --------
    >>> results = workbench.simulate("fan-effect", participants=3, workers=0)
    >>> results.participants, len(results.means)
    (3, 18)
    """
    chosen = as_project(project, with_agent("simulate", run), trust, **changes)
    return _carry_out(
        partial(simulate_participants, chosen), run, workers, scheduler, progress, store, trust
    )


def fit(
    project: Project | str | Path,
    free: Free | None = None,
    *,
    run: RunName | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    store: bool = True,
    trust: bool = False,
    **changes: Any,
) -> Fit:
    """Fit a model's parameters to the task's human data.

    Parameters
    ----------
    project
        A project, its file, or an example's name.
    free
        Each parameter's lowest and highest value, or only names, for their usual bounds. By
        default, the project's own free parameters.
    run
        A run or its file, whose trained agent is to choose the rules.
    workers
        How many processes to use: by default one for each core, and 0 for this process alone.
    scheduler
        The address of a Dask cluster, to use instead.
    progress
        Follows the work, and can cancel it.
    store
        Whether to store the fit beside the project.
    trust
        Whether you agree to run the Python of the project's own tasks and agent.
    **changes
        Settings and parameters for this call only, such as `participants` or `evaluations`. One
        that would change nothing is refused.

    Returns
    -------
    Fit
        The values with their intervals, and how well they do on fresh participants.

    Examples
    --------
    >>> found = workbench.fit(
    ...     "fan-effect", {":lf": (0.1, 2)}, participants=2, evaluations=10, workers=0
    ... )
    >>> list(found.parameters)
    [':lf']
    """
    chosen = with_free(as_project(project, with_agent("fit", run), trust, **changes), free)
    return _carry_out(
        partial(fit_parameters, chosen), run, workers, scheduler, progress, store, trust
    )


def fit_each(
    project: Project | str | Path,
    free: Free | None = None,
    *,
    run: RunName | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    store: bool = True,
    trust: bool = False,
    **changes: Any,
) -> IndividualFits:
    """Fit a model's parameters to each of the task's people, on their own sequence of trials.

    Parameters
    ----------
    project
        A project, its file, or an example's name. Its task must have people's trials.
    free
        The free parameters, as for `fit`. Their bounds are the prior.
    run
        A run or its file, whose trained agent is to choose the rules.
    workers
        How many processes to use: by default one for each core, and 0 for this process alone.
    scheduler
        The address of a Dask cluster, to use instead.
    progress
        Follows the work, and can cancel it.
    store
        Whether to store the fits beside the project.
    trust
        Whether you agree to run the Python of the project's own tasks and agent.
    **changes
        Settings and parameters for this call only, such as `simulations` or `seed`.

    Returns
    -------
    IndividualFits
        Each person's values with 95% intervals, how well they fit, and a check of recovery.

    Examples
    --------
    >>> game = workbench.open_project("probability-learning").changed(repeat=1)
    >>> trials = workbench.simulate(game, participants=2, workers=0).table.to_csv(index=False)
    >>> fits = workbench.fit_each(game.changed({"people.data": trials}), simulations=200, workers=0)
    >>> [(each.participant, list(each.intervals)) for each in fits.people]
    [('1', [':egs', ':alpha']), ('2', [':egs', ':alpha'])]
    """
    chosen = with_free(as_project(project, with_agent("each", run), trust, **changes), free)
    return _carry_out(partial(fit_people, chosen), run, workers, scheduler, progress, store, trust)


def recover(
    project: Project | str | Path,
    free: Free | None = None,
    *,
    run: RunName | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    store: bool = True,
    trust: bool = False,
    **changes: Any,
) -> Recovery:
    """Find out how well a fit recovers known values, by fitting studies that the model made.

    Parameters
    ----------
    project
        A project, its file, or an example's name. It needs no human data.
    free
        The free parameters, as for `fit`. The true values are drawn from their bounds.
    run
        A run or its file, whose trained agent is to choose the rules.
    workers
        How many processes to use: by default one for each core, and 0 for this process alone.
    scheduler
        The address of a Dask cluster, to use instead.
    progress
        Follows the work, and can cancel it.
    store
        Whether to store the result beside the project.
    trust
        Whether you agree to run the Python of the project's own tasks and agent.
    **changes
        Settings and parameters for this call only, such as `studies` or `study_participants`.

    Returns
    -------
    Recovery
        True and fitted values, and how often the intervals held the truth.

    Examples
    --------
    >>> recovery = workbench.recover(
    ...     "fan-effect", [":lf"], studies=3, study_participants=2, evaluations=10, workers=0
    ... )
    >>> len(recovery.table)
    3
    """
    work: tuple[Work, ...] = "recover", *with_agent("fit", run)
    chosen = with_free(as_project(project, work, trust, **changes), free)
    return _carry_out(
        partial(recover_parameters, chosen), run, workers, scheduler, progress, store, trust
    )


def compare_models(
    project: Project | str | Path,
    other: Project | str | Path | None = None,
    *,
    free: Free | None = None,
    other_free: Free | None = None,
    run: RunName | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    store: bool = True,
    trust: bool = False,
    **changes: Any,
) -> ModelComparison:
    """Compare two models by how well each predicts a person who was left out of its fit.

    Parameters
    ----------
    project
        The first model, with the people's trials and the measures for both.
    other
        The second model. By default it is the first, with `other_free`.
    free
        The first model's free parameters, as for `fit`: by default its project's own.
    other_free
        The second model's.
    run
        A run or its file, whose trained agent is to choose the rules.
    workers
        How many processes to use: by default one for each core, and 0 for this process alone.
    scheduler
        The address of a Dask cluster, to use instead.
    progress
        Follows the work, and can cancel it.
    store
        Whether to store the result beside the project.
    trust
        Whether you agree to run the Python of the project's own tasks and agent.
    **changes
        Settings and parameters of both models, for this call only.

    Returns
    -------
    ModelComparison
        Each model's error on each person, and which predicts better.

    Examples
    --------
    >>> project = workbench.open_project("fan-effect").changed(participants=4, evaluations=10)
    >>> trials = workbench.simulate(project, ans=0.2, workers=0).table.to_csv(index=False)
    >>> project = project.changed({"people.data": trials, "measures": []})
    >>> len(workbench.compare_models(project, other_free=[":lf"], workers=0).people)
    4
    """
    work = with_agent("fit", run)
    first = with_free(as_project(project, work, trust, **changes), free)
    second = with_free(as_project(other, work, trust, **changes) if other else first, other_free)
    return _carry_out(
        partial(cross_validate, first, second), run, workers, scheduler, progress, store, trust
    )
