"""Whole runs in one call, for scripts."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from workbench.engine import TraceLine
from workbench.project import Project, open_project
from workbench.studies.plain_run import DEFAULT_SECONDS, PlainRun
from workbench.studies.run import Run
from workbench.studies.run_file import store_run
from workbench.studies.training import Training

BATCH_SECONDS = 0.05


def as_project(project: Project | str | Path, **changes: Any) -> Project:
    opened = project if isinstance(project, Project) else open_project(project)
    return opened.changed(changes)


def train(project: Project | str | Path, *, store: bool = True, **changes: Any) -> Run:
    """Train an agent and store the run. `changes` are settings, such as `task`, `seed`, `alpha`."""
    return finish(Training(as_project(project, **changes)), store=store)


def finish(
    training: Training, go_on: Callable[[Training], bool] = lambda _: True, store: bool = True
) -> Run:
    """Train to the end, or until `go_on` returns False. Even a run that fails is stored."""
    try:
        while not training.done and go_on(training):
            training.advance(BATCH_SECONDS)
    finally:
        result = training.result()
        if store:
            result = store_run(result, training.project)
    return result


def run_model(
    project: Project | str | Path,
    seconds: float = DEFAULT_SECONDS,
    *,
    seed: int | None = None,
    detail: str | None = None,
    **changes: Any,
) -> list[TraceLine]:
    """Run a model by its own rules, and return the trace."""
    lines: list[TraceLine] = []
    run = PlainRun(as_project(project, **changes), seconds, seed, lines.append, detail)
    while not run.done:
        run.advance(BATCH_SECONDS)
    return lines
