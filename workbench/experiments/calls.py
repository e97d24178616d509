"""Simulating and fitting in one call, for scripts."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.experiments.fitting import fit_parameters
from workbench.experiments.results import Fit, Results
from workbench.experiments.simulating import simulate_participants
from workbench.experiments.stored import keep
from workbench.jobs import Progress, open_pool
from workbench.project import Project
from workbench.project.relevance import with_agent
from workbench.training.calls import as_project
from workbench.training.runs.file import RunName, find_run
from workbench.training.runs.run import Run


def trained_run(name: RunName, trust: bool) -> Run:
    """Find a run. With `trust` its agent may run, but never its tasks, which are not used."""
    run = find_run(name)
    return replace(run, trusted=run.trusted | {run.project.agent_code}) if trust else run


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
    """Simulate participants, and store the results. `changes` are settings, such as `lf`.

    With a `run`, its trained agent chooses the rules. `trust` lets a Python task or agent run.
    """
    chosen = as_project(project, with_agent("simulate", run), trust, **changes)
    trained = trained_run(run, trust) if run else None
    with open_pool(workers, scheduler) as pool:
        results = simulate_participants(chosen, pool, progress, trained)
    return keep(results) if store else results


def fit(
    project: Project | str | Path,
    free: dict[str, tuple[float, float]] | None = None,
    *,
    run: RunName | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    store: bool = True,
    trust: bool = False,
    **changes: Any,
) -> Fit:
    """Fit the project's free parameters, or those whose bounds are in `free`, and store the fit."""
    if free is not None:
        changes["free"] = [{"name": n, "low": low, "high": high} for n, (low, high) in free.items()]
    chosen = as_project(project, with_agent("fit", run), trust, **changes)
    trained = trained_run(run, trust) if run else None
    with open_pool(workers, scheduler) as pool:
        found = fit_parameters(chosen, pool, progress, trained)
    return keep(found) if store else found
