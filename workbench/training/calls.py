"""Whole runs in one call, for scripts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from workbench.engine import TraceLine
from workbench.project import Project, open_project
from workbench.project.plain_run import PlainRun
from workbench.project.store import results_folder
from workbench.training.curriculum import with_episodes
from workbench.training.keeper import Keeper
from workbench.training.runs.file import load_run
from workbench.training.runs.run import Run
from workbench.training.training import Training
from workbench.training.user_oracle import Ask

BATCH_SECONDS = 0.05

Watcher = Callable[[Training], bool]  # Called between batches, it returns whether to go on.


def as_project(project: Project | str | Path, trust: bool = False, **changes: Any) -> Project:
    opened = project if isinstance(project, Project) else open_project(project)
    episodes = changes.pop("episodes", None)
    changed = with_episodes(opened.changed(changes), episodes)
    return changed.trusting() if trust else changed


def train(
    project: Project | str | Path, *, store: bool = True, trust: bool = False, **changes: Any
) -> Run:
    """Train an agent and store the run. `changes` are settings, such as `task`, `seed`, `alpha`."""
    return finish(Training(as_project(project, trust, **changes)), store=store)


def finish(training: Training, go_on: Watcher = lambda _: True, store: bool = True) -> Run:
    """Train to the end, or until `go_on` returns False, and audit the run.

    Each stage of a curriculum is a run, and the last is returned. Even a run that fails is stored,
    and a long one is stored every few seconds. If no folder can take it, its `path` is None.
    """
    return _finish_stages(
        training, go_on, partial(results_folder, training.project) if store else None
    )


def resume(
    path: str | Path, go_on: Watcher = lambda _: True, ask: Ask | None = None, trust: bool = False
) -> Run:
    """Finish a stored run in its own file, and any later stages in files beside it.

    With `trust`, the Python task that it holds may be run.
    """
    stored, folder = load_run(path), Path(path).parent
    training = Training.resume(stored.trusting() if trust else stored)
    training.ask = ask
    return _finish_stages(training, go_on, lambda: folder, stored)


def _finish_stages(
    training: Training, go_on: Watcher, folder: Callable[[], Path] | None, stored: Run | None = None
) -> Run:
    while True:
        with Keeper(folder, stored) as keeper:
            run = _finish_stage(training, go_on, keeper)
        if (following := training.next_stage(run)) is None:
            return run
        training, stored = following, None


def _finish_stage(training: Training, go_on: Watcher, keeper: Keeper) -> Run:
    try:
        while not training.done and go_on(training):
            keeper.watch(training)
            training.advance(BATCH_SECONDS)
    except BaseException as error:  # Whatever went wrong, the training that was done is kept.
        # Ctrl+C in a script breaks an episode off anywhere, so only a checkpoint can be resumed.
        if isinstance(error, Exception) or not keeper.has_checkpoint:
            keeper.keep(training.result())
        raise
    run = keeper.keep(training.result())  # Before the audit, which takes a while.
    audited = training.audit(run)
    return run if audited is run else keeper.keep(audited)


def run_model(
    project: Project | str | Path,
    seconds: float | None = None,
    *,
    seed: int | None = None,
    participant: int | None = None,
    detail: str | None = None,
    trust: bool = False,
    **changes: Any,
) -> list[TraceLine]:
    """Run a model by its own rules, by default for 60 seconds, and return the trace.

    With a `participant`, it is the whole run of the one that `simulate` gives that number.
    """
    lines: list[TraceLine] = []
    chosen = as_project(project, trust, **changes)
    run = PlainRun(chosen, seconds, seed, lines.append, detail, participant)
    while not run.done:
        run.advance(BATCH_SECONDS)
    return lines
