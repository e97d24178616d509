"""Whole runs in one call: on one seed or many, here or on a cluster."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from workbench.engine import TraceLine
from workbench.jobs import Cancelled, Pool, Progress, open_pool
from workbench.jobs.progress import BATCH_SECONDS
from workbench.project import Project, open_project
from workbench.project.plain_run import PlainRun, Score
from workbench.project.relevance import Work, changed_for, run_work
from workbench.project.store import results_folder
from workbench.training.checkpointer import Checkpointer
from workbench.training.curriculum import planned_in_all, whole_project, with_episodes
from workbench.training.runs.file import load_run
from workbench.training.runs.run import Run
from workbench.training.trainer import Trainer
from workbench.training.training import Training
from workbench.training.user_oracle import Ask


def as_project(
    project: Project | str | Path, work: Sequence[Work], trust: bool = False, **changes: Any
) -> Project:
    """Open a project if need be, and make a call's changes, refusing any that `work` ignores."""
    opened = project if isinstance(project, Project) else open_project(project)
    if changes.get("episodes", 0) is None:  # It stands for the tasks' own numbers.
        del changes["episodes"]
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
    """Train an agent to choose among a model's rules, then audit and store the run.

    Parameters
    ----------
    project
        A project, its file, or an example's name.
    store
        Whether to store the run beside the project.
    trust
        Whether you agree to run the Python of the project's own tasks and agent.
    progress
        Follows the work, and can cancel it.
    **changes
        Settings and parameters for this call only, such as `task`, `agent`, `episodes`, `seed` or
        `lf`. One that would change nothing is refused.

    Returns
    -------
    Run
        The run, or with a curriculum that of the last stage.

    Examples
    --------
    >>> run = workbench.train("lexical-decision", task="1-stim", episodes=50, alpha=0.1)
    >>> run.summary.greedy.rules
    ('retrieving', 'lexeme-retrieved', 'finished')
    """
    chosen, progress = as_project(project, ["train"], trust, **changes), progress or Progress()
    progress.start(planned_in_all(chosen), "episodes")
    return finish(Training(chosen), progress, store)


def finish(training: Training, progress: Progress | None = None, store: bool = True) -> Run:
    """Carry a `Training` on to its end, then audit and store the run.

    Even a run that fails is stored, and a long one is stored every few seconds. If no folder can
    take it, its `path` is None.

    Parameters
    ----------
    training
        The training, which may have begun.
    progress
        Follows the work. If it is cancelled, the run is returned as stopped.
    store
        Whether to store the run beside the project.

    Returns
    -------
    Run
        The run, or with a curriculum that of the last stage.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> training = workbench.Training(project.changed(episodes=20))
    >>> workbench.finish(training).summary.status
    'finished'
    """
    folder = partial(results_folder, training.project) if store else None
    return Trainer(progress or Progress(), folder).train(training)[-1]


def resume(
    path: str | Path, progress: Progress | None = None, ask: Ask | None = None, trust: bool = False
) -> Run:
    """Finish a stopped or interrupted run. It ends exactly as an unbroken one would have.

    Parameters
    ----------
    path
        The run's file, which is updated. Any later stages get files beside it.
    progress
        Follows the work, and can cancel it.
    ask
        Puts an agent's questions to the user.
    trust
        Whether you agree to run the Python that the run holds.

    Returns
    -------
    Run
        The run, or with a curriculum that of the last stage.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> training = workbench.Training(project.changed(episodes=20))
    >>> path = workbench.save_run(training.result(), "begun.actrrun").path
    >>> workbench.resume(path).summary.episodes
    20
    """
    stored, progress = load_run(path), progress or Progress()
    training = Training.resume(stored.trusting() if trust else stored)
    training.ask = ask
    progress.start(planned_in_all(whole_project(stored)), "episodes", training.episodes_in_all)
    return Trainer(progress, lambda: Path(path).parent, stored).train(training)[-1]


def with_seeds(project: Project, count: int) -> list[Project]:
    """Return copies of a project that differ only in their seeds.

    Parameters
    ----------
    project
        The project.
    count
        How many copies to make.

    Returns
    -------
    list of Project
        The first has the project's own seed, and the others the seeds that follow.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> [each.value_of("seed") for each in workbench.with_seeds(project, 3)]
    [1, 2, 3]
    """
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
    """Train several projects side by side.

    Parameters
    ----------
    projects
        The projects, such as those from `with_seeds`.
    workers
        How many processes to use: by default one for each core, and 0 for this process alone.
    scheduler
        The address of a Dask cluster, to use instead.
    progress
        Follows the work. If it is cancelled, the runs that had begun are returned as stopped.
    store
        Whether to store the runs.
    ask
        Puts an agent's questions to the user. The projects are then trained here, one by one.

    Returns
    -------
    list of Run
        The run of each project's last stage, in their order.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> projects = workbench.with_seeds(project.changed(episodes=20), 2)
    >>> [run.summary.seed for run in workbench.train_all(projects, workers=0)]
    [1, 2]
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
        run = run.with_header(earlier=earlier)
        with Checkpointer(partial(results_folder, project)) as checkpointer:
            run = checkpointer.save(run)
        files.append(run.path.name if run.path else None)
    return run


class ScoredTrace(list[TraceLine]):
    """The lines of a run's trace, with its accuracy and response times in `score`."""

    score: Score


def run_model(
    project: Project | str | Path,
    seconds: float | None = None,
    *,
    seed: int | None = None,
    participant: int | None = None,
    detail: str | None = None,
    trust: bool = False,
    **changes: Any,
) -> ScoredTrace:
    """Run a model by its own rules, and return ACT-R's trace.

    Parameters
    ----------
    project
        A project, its file, or an example's name.
    seconds
        The most model time: by default 60 s, or for a participant the experiment's time limit.
    seed
        Overrides the model's `:seed`. With a participant, it is the seed of the simulation.
    participant
        Makes it the whole run of the participant to whom `simulate` gives this number.
    detail
        "low", "medium" or "high": by default the model's `:trace-detail`.
    trust
        Whether you agree to run the Python of the project's own tasks and agent.
    **changes
        Settings and parameters for this call only, such as `task` or `lf`. One that would change
        nothing is refused.

    Returns
    -------
    list of TraceLine
        Each has `time_ms`, `module` and `text`, and prints as in ACT-R. The list's `score` has the
        run's `accuracy`, `mean_rt` and `conditions`.

    Examples
    --------
    >>> lines = workbench.run_model("lexical-decision", task="1-stim", detail="low")
    >>> [line.text.split()[1] for line in lines if "FIRED" in line.text]
    ['RETRIEVING', 'LEXEME-RETRIEVED', 'FINISHED']
    >>> lines.score.accuracy
    1.0
    """
    lines = ScoredTrace()
    chosen = as_project(project, run_work(participant), trust, **changes)
    run = PlainRun(chosen, seconds, seed, lines.append, detail, participant)
    while not run.done:
        run.advance(BATCH_SECONDS)
    lines.score = run.score()
    return lines
