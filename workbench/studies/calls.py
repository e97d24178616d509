"""Whole runs in one call, for scripts."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from workbench.engine import TraceLine
from workbench.project import Project, open_project
from workbench.studies.curriculum import with_episodes
from workbench.studies.plain_run import DEFAULT_SECONDS, PlainRun
from workbench.studies.run import Run
from workbench.studies.run_file import load_run, run_name, save_run, store_run
from workbench.studies.training import Ask, Training

BATCH_SECONDS = 0.05

Watcher = Callable[[Training], bool]  # Called between batches, it returns whether to go on.


def as_project(project: Project | str | Path, **changes: Any) -> Project:
    opened = project if isinstance(project, Project) else open_project(project)
    episodes = changes.pop("episodes", None)
    return with_episodes(opened.changed(changes), episodes)


def train(project: Project | str | Path, *, store: bool = True, **changes: Any) -> Run:
    """Train an agent and store the run. `changes` are settings, such as `task`, `seed`, `alpha`."""
    return finish(Training(as_project(project, **changes)), store=store)


def finish(training: Training, go_on: Watcher = lambda _: True, store: bool = True) -> Run:
    """Train to the end, or until `go_on` returns False, and audit the run.

    Each stage of a curriculum is a run, and the last is returned. Even a run that fails is stored.
    """
    home = training.project
    return _finish_stages(training, go_on, lambda run: store_run(run, home) if store else run)


def resume(path: str | Path, go_on: Watcher = lambda _: True, ask: Ask | None = None) -> Run:
    """Finish a stored run in its own file, and any later stages in files beside it."""
    stored, path = load_run(path), Path(path)

    def keep(run: Run) -> Run:
        is_same = run.summary.earlier == stored.summary.earlier
        return save_run(run, path if is_same else path.with_name(run_name(run)))

    training = Training.resume(stored)
    training.ask = ask
    return _finish_stages(training, go_on, keep)


def _finish_stages(training: Training, go_on: Watcher, keep: Callable[[Run], Run]) -> Run:
    while True:
        run = _finish_stage(training, go_on, keep)
        if (following := training.next_stage(run)) is None:
            return run
        training = following


def _finish_stage(training: Training, go_on: Watcher, keep: Callable[[Run], Run]) -> Run:
    run = None
    try:
        while not training.done and go_on(training):
            training.advance(BATCH_SECONDS)
        run = training.result()
        run = training.audit(run)
    finally:  # Whatever went wrong, the training that was done is worth keeping.
        run = keep(run or training.result())
    return run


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
