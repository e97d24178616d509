"""Carries out a sweep's cells, and stores each as it ends."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from workbench.errors import ModelError, WorkbenchError
from workbench.experiments.simulating import check_ready
from workbench.experiments.sweeps.cells import measure_cell
from workbench.experiments.sweeps.file import (
    SWEEPS,
    begin_sweep,
    continue_sweep,
    load_sweep,
    store_cells,
)
from workbench.experiments.sweeps.plan import Plan, check_fixed, check_plan, make_plan
from workbench.experiments.sweeps.results import Cell, Sweep
from workbench.jobs import CallResult, Cancelled, Pool, Progress, open_pool
from workbench.project import Project
from workbench.project.checking import has_errors, text_diagnostics
from workbench.tasks.python.source import UntrustedError
from workbench.training.calls import as_project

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
    **changes: Any,
) -> Sweep:
    """Run every combination of the values in `vary` with each seed, or what is left of that.

    If `progress` is cancelled, the sweep is returned with the cells that had ended.
    """
    plan = make_plan(as_project(project, (), **changes), vary, seeds, of)
    check_fixed(plan, changes.keys() - {"trust"})
    check_sweep(plan)
    with open_pool(workers, scheduler) as pool:
        results = begin_sweep(plan, fresh)
        fill_sweep(results, pool, progress or Progress())
    return results


def resume_sweep(
    path: str | Path,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    trust: bool = False,
    progress: Progress | None = None,
) -> Sweep:
    """Finish a stored sweep, with the project that it holds."""
    stored = load_sweep(path, trust)
    check_sweep(stored.plan)
    with open_pool(workers, scheduler) as pool:
        results = continue_sweep(stored)
        fill_sweep(results, pool, progress or Progress())
    return results


def check_sweep(plan: Plan) -> None:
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


def fill_sweep(
    results: Sweep,
    pool: Pool,
    progress: Progress,
    on_cell: Callable[[Cell], object] = lambda _: None,
) -> None:
    """Run the cells that a sweep lacks, and store and add each as it ends."""
    plan = results.plan
    progress.start(plan.size, "cells", len(results.cells))
    # Every point gets its first seed before any gets a second, so the picture is whole early.
    left = [(p, seed) for seed in plan.seeds for p in plan.points if (p, seed) not in results.cells]
    work = partial(measure_cell, replace(plan.project, source=""), plan.of)
    items = [plan.settings(point) | {"training.seed": seed} for point, seed in left]
    with SWEEPS.locked(results.header, results.path), suppress(Cancelled):
        for call in pool.as_completed(work, items, progress.subtask()):
            measures, caveats = call.value or ({}, ())
            cell = Cell(*left[call.index], _finite(measures), _fault(call), caveats)
            store_cells(results, [cell])
            results.add(cell)
            progress.done += 1
            on_cell(cell)


def _finite(measures: dict[str, float | None]) -> dict[str, float | None]:
    return {name: v if v is not None and math.isfinite(v) else None for name, v in measures.items()}


def _fault(call: CallResult) -> str:
    if call.error is None or isinstance(call.error, WorkbenchError):
        return str(call.error or "")
    _log.warning("A cell failed", exc_info=call.error)
    return f"Something went wrong inside the program ({type(call.error).__name__}: {call.error})."
