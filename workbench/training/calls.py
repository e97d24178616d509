"""Whole runs in one call: on one seed or many, here or on a cluster."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from workbench.engine import TraceLine
from workbench.jobs import Cancelled, Pool, Progress, open_pool
from workbench.project import Project, open_project
from workbench.project.plain_run import PlainRun
from workbench.project.relevance import Work, changed_for, run_work
from workbench.project.store import results_folder
from workbench.training.checkpointer import Checkpointer
from workbench.training.curriculum import planned_in_all, whole_project, with_episodes
from workbench.training.runs.file import load_run
from workbench.training.runs.run import Run
from workbench.training.trainer import BATCH_SECONDS, Trainer
from workbench.training.training import Training
from workbench.training.user_oracle import Ask


def as_project(
    project: Project | str | Path, work: Sequence[Work], trust: bool = False, **changes: Any
) -> Project:
    """Open a project if need be, and make a call's changes, refusing any that `work` ignores."""
    opened = project if isinstance(project, Project) else open_project(project)
    changed = with_episodes(changed_for(opened, changes, *work), changes.get("episodes"))
    return changed.trusting() if trust else changed


def train(
    project: Project | str | Path,
    *,
    store: bool = True,
    trust: bool = False,
    progress: Progress | None = None,
    **changes: Any,
) -> Run:
    """Train an agent and store the run. `changes` are settings, such as `task`, `seed`, `alpha`."""
    chosen, progress = as_project(project, ["train"], trust, **changes), progress or Progress()
    progress.start(planned_in_all(chosen), "episodes")
    return finish(Training(chosen), progress, store)


def finish(training: Training, progress: Progress | None = None, store: bool = True) -> Run:
    """Train to the end, or until `progress` is cancelled, and audit the run.

    Each stage of a curriculum is a run, and the last is returned. Even a run that fails is stored,
    and a long one is stored every few seconds. If no folder can take it, its `path` is None.
    """
    folder = partial(results_folder, training.project) if store else None
    return Trainer(progress or Progress(), folder).train(training)[-1]


def resume(
    path: str | Path, progress: Progress | None = None, ask: Ask | None = None, trust: bool = False
) -> Run:
    """Finish a stored run in its own file, and any later stages in files beside it.

    With `trust`, the Python task that it holds may be run.
    """
    stored, progress = load_run(path), progress or Progress()
    training = Training.resume(stored.trusting() if trust else stored)
    training.ask = ask
    progress.start(planned_in_all(whole_project(stored)), "episodes", training.episodes_in_all)
    return Trainer(progress, lambda: Path(path).parent, stored).train(training)[-1]


def with_seeds(project: Project, count: int) -> list[Project]:
    """Return so many copies of a project: with its own seed, and with the seeds that follow."""
    first = project.settings.training.seed
    return [project.changed(seed=seed) for seed in range(first, first + count)]


def train_all(
    projects: Sequence[Project],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    store: bool = True,
    ask: Ask | None = None,
) -> list[Run]:
    """Train several projects side by side, and return the run of each one's last stage.

    `workers` is the number of local processes, and `scheduler` the address of a Dask cluster.
    If `progress` is cancelled, the runs that had begun are returned as stopped runs.
    With a user to `ask`, the projects are trained here, one after another.
    """
    progress = progress or Progress()
    progress.start(sum(map(planned_in_all, projects)), "episodes")
    runs: dict[int, Run] = {}
    errors: dict[int, Exception] = {}
    pool = Pool() if ask else open_pool(0 if len(projects) == 1 else workers, scheduler)
    with pool, suppress(Cancelled):
        function = partial(_train_stages, store and pool.shares_disk, ask)
        for call in pool.as_completed(function, projects, progress, graceful=True):
            if call.error:
                errors[call.index] = call.error
            elif store and not pool.shares_disk:
                runs[call.index] = _store_stages(projects[call.index], call.value)
            else:
                runs[call.index] = call.value[-1]
    if errors:
        raise errors[min(errors)]
    return [runs[index] for index in sorted(runs)]


def _train_stages(store: bool, ask: Ask | None, project: Project, progress: Progress) -> list[Run]:
    training = Training(project)
    training.ask = ask
    return Trainer(progress, partial(results_folder, project) if store else None).train(training)


def _store_stages(project: Project, runs: Sequence[Run]) -> Run:
    """Store the stages that a cluster sent back, and return the last."""
    files: list[str | None] = []
    for run in runs:
        named = zip(run.summary.earlier, files, strict=True)
        earlier = tuple(stage.model_copy(update={"file": file}) for stage, file in named)
        run = replace(run, summary=run.summary.model_copy(update={"earlier": earlier}))
        with Checkpointer(partial(results_folder, project)) as checkpointer:
            run = checkpointer.save(run)
        files.append(run.path.name if run.path else None)
    return run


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
    chosen = as_project(project, run_work(participant), trust, **changes)
    run = PlainRun(chosen, seconds, seed, lines.append, detail, participant)
    while not run.done:
        run.advance(BATCH_SECONDS)
    return lines
