"""Runs a sweep's cells in a pool, and stores each as it ends."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from workbench.errors import ModelError, WorkbenchError
from workbench.experiments.simulating import check_ready, simulate_participants
from workbench.experiments.sweeps.file import (
    SWEEPS,
    begin_sweep,
    continue_sweep,
    load_sweep,
    store_cells,
)
from workbench.experiments.sweeps.plan import Kind, Plan, check_fixed, check_plan, make_plan, varied
from workbench.experiments.sweeps.results import Cell, Sweep, condition_name
from workbench.jobs import CallResult, Cancelled, Progress, open_pool
from workbench.project import Project
from workbench.project.checking import has_errors, text_diagnostics
from workbench.project.results import Caveat
from workbench.tasks.python.user_code import UntrustedError
from workbench.training.calls import as_project
from workbench.training.evaluator import held_out_accuracy
from workbench.training.runs.run import Run
from workbench.training.trainer import trained
from workbench.training.training import Training

Measures = dict[str, float | None]

_log = logging.getLogger(__name__)
_log.addHandler(logging.NullHandler())  # Tracebacks are for the window's log, not the terminal.


def sweep(
    project: Project | str | Path,
    vary: Mapping[str, Any],
    *,
    seeds: int | Iterable[int] = 1,
    of: str | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
    progress: Progress | None = None,
    trust: bool = False,
    **changes: Any,
) -> Sweep:
    """Train or simulate at every combination of some values, and store each cell as it ends.

    The same call again does only what is left.

    Parameters
    ----------
    project
        A project, its file, or an example's name.
    vary
        The values of each setting or parameter: a list, or a text as for `--vary`.
    seeds
        How many seeds each combination gets, or a list of them.
    of
        "training", "participants" or "trained-participants": by default what suits the project.
    workers
        How many processes to use: by default one for each core, and 0 for this process alone.
    scheduler
        The address of a Dask cluster, to use instead.
    fresh
        Whether to start again, even if cells of this sweep are stored.
    progress
        Follows the work. If it is cancelled, the sweep is returned with the cells that had ended.
    trust
        Whether you agree to run the Python of the project's own tasks and agent.
    **changes
        Settings and parameters for this call only, such as `episodes` or `participants`. One that
        would change nothing is refused.

    Returns
    -------
    Sweep
        Every measure of every cell.

    Examples
    --------
    >>> vary = {":lf": [0.5, 0.7]}
    >>> results = workbench.sweep("fan-effect", vary, participants=2, workers=0)
    >>> results.to_frame()[":lf"].tolist()
    [0.5, 0.7]
    """
    plan = make_plan(as_project(project, (), trust, **changes), vary, seeds, of)
    check_fixed(plan, changes)
    return run_sweep(plan, workers, scheduler, progress or Progress(), fresh)


def resume_sweep(
    path: str | Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    trust: bool = False,
    progress: Progress | None = None,
) -> Sweep:
    """Finish a stored sweep, with the project that it holds.

    Parameters
    ----------
    path
        The sweep's file.
    workers
        How many processes to use: by default one for each core, and 0 for this process alone.
    scheduler
        The address of a Dask cluster, to use instead.
    trust
        Whether you agree to run the Python that it holds.
    progress
        Follows the work, and can cancel it.

    Returns
    -------
    Sweep
        The sweep with its new cells.

    Examples
    --------
    >>> vary = {":lf": [0.5, 0.7]}
    >>> results = workbench.sweep("fan-effect", vary, participants=2, workers=0)
    >>> workbench.resume_sweep(results.path, workers=0).complete
    True
    """
    return run_sweep(load_sweep(path, trust), workers, scheduler, progress or Progress())


def _check_sweep(plan: Plan) -> None:
    """Raise what would fail every cell."""
    project = plan.project
    if has_errors(project):
        raise ModelError(text_diagnostics(project))
    if not any(axis.key.endswith("task") for axis in plan.axes):
        if project.needs_trust:
            raise UntrustedError
        if plan.of != "participants":
            project.check_may_train()
        if plan.of != "training":
            check_ready(project)
    check_plan(plan)


def run_sweep(
    what: Plan | Sweep,
    workers: int | None,
    scheduler: str | None,
    progress: Progress,
    fresh: bool = False,
    on_start: Callable[[Sweep], object] = lambda _: None,
    on_cell: Callable[[Cell], object] = lambda _: None,
) -> Sweep:
    """Run the cells that a plan or a stored sweep lacks, and store each as it ends."""
    plan = what if isinstance(what, Plan) else what.plan
    _check_sweep(plan)
    work = partial(measure_cell, replace(plan.project, source=""), plan.of)
    with open_pool(workers, scheduler) as pool:
        results = begin_sweep(what, fresh) if isinstance(what, Plan) else continue_sweep(what)
        on_start(results)
        progress.start(plan.size, "cells", len(results.cells))
        # Every point gets its first seed before any gets a second, so the picture is whole early.
        left = [(p, s) for s in plan.seeds for p in plan.points if (p, s) not in results.cells]
        items = [plan.settings(point) | {"training.seed": seed} for point, seed in left]
        with SWEEPS.locked(results.header, results.path), suppress(Cancelled):
            for call in pool.as_completed(work, items, progress.subtask()):
                measures, caveats = call.value or ({}, ())
                cell = Cell(*left[call.index], _finite(measures), _fault(call), caveats)
                store_cells(results, [cell])
                results.add(cell)
                progress.done += 1
                on_cell(cell)
    return results


def _finite(measures: dict[str, float | None]) -> dict[str, float | None]:
    return {name: v if v is not None and math.isfinite(v) else None for name, v in measures.items()}


def _fault(call: CallResult) -> str:
    if call.error is None or isinstance(call.error, WorkbenchError):
        return str(call.error or "")
    _log.warning("A cell failed", exc_info=call.error)
    return f"Something went wrong inside the program ({type(call.error).__name__}: {call.error})."


def measure_cell(
    project: Project, of: Kind, settings: dict[str, Any], progress: Progress
) -> tuple[Measures, tuple[Caveat, ...]]:
    """Train or simulate with these `settings`, which include the seed. Nothing is audited."""
    project = varied(project, settings)
    if of == "participants":
        return _simulate(project, None, progress)
    training = trained(project, progress)
    measures, fault = _training_measures(training), training.greedy and training.greedy.fault
    caveats = (Caveat("fault", fault),) if fault else ()
    if of == "training":
        return measures, caveats
    simulated, more = _simulate(project, training.result(), progress)
    return measures | simulated, (*caveats, *more)


def _training_measures(training: Training) -> Measures:
    greedy, learned = training.greedy, training.learned_at
    assert greedy
    tested = {"return": greedy.total_reward, "accuracy": greedy.accuracy, "steps": greedy.steps}
    measures: Measures = {n: v for n, v in tested.items() if n in training.reference.kind.measures}
    measures |= {
        "learned": float(learned is not None),
        "learned_at": learned,
        "training_return": fmean(training.curves["return"]),
    }
    if training.project.model_task.held_out:
        memory = getattr(training.env, "memory", None)
        accuracy = held_out_accuracy(training.project, training.agent, memory=memory)
        measures["held_out_accuracy"] = accuracy
    if "queries" in training.curves:
        measures["queries"] = training.queries
    return measures


def _simulate(
    project: Project, run: Run | None, progress: Progress
) -> tuple[Measures, tuple[Caveat, ...]]:
    results = simulate_participants(project, None, progress, run)
    measures: Measures = {}
    for comparison in results.comparisons:
        name = comparison.name
        if comparison.measure.human:
            measures |= {f"{name}.rmse": comparison.rmse, f"{name}.r": comparison.r}
        measures |= {name: comparison.mean, f"{name}.no_response": comparison.no_response}
    measures["unfinished"] = results.unfinished / results.participants
    measures["stalled"] = len(results.stalls) / results.participants
    for comparison in results.comparisons:
        name = comparison.name
        for each in comparison.conditions:
            if any(each.at) or len(comparison.conditions) > 1:
                measures[condition_name(name, each.at)] = each.mean
                measures[condition_name(f"{name}.no_response", each.at)] = each.no_response
    return measures, results.header.caveats
