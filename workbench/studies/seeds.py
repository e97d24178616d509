"""The same training over several seeds, on all cores."""

import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, wait
from multiprocessing import get_context
from typing import Any

from workbench.project import Project
from workbench.studies.calls import finish
from workbench.studies.run import Run
from workbench.studies.training import Ask, Training

# Given the number of episodes finished in all, it returns whether to go on.
Report = Callable[[int], bool]

_worker: dict[str, Any] = {}  # A worker process's line to its parent.


def with_seeds(project: Project, count: int) -> list[Project]:
    """The project with its own seed, and with those that follow."""
    first = project.settings.training.seed
    return [project.changed(seed=seed) for seed in range(first, first + count)]


def train_all(
    projects: Sequence[Project],
    report: Report = lambda _: True,
    store: bool = True,
    ask: Ask | None = None,
) -> list[Run]:
    """Train each project, and return the run of its last stage.

    After a stop, those that had begun are returned as stopped runs. With a user to
    `ask`, they are trained one after another.
    """
    if len(projects) == 1 or ask:
        return _train_here(projects, report, store, ask)
    context = get_context("spawn")  # Forking a process with threads is unsafe.
    episodes, stop = context.RawArray("q", len(projects)), context.RawValue("b", 0)
    workers = min(len(projects), os.cpu_count() or 1)
    with ProcessPoolExecutor(workers, context, _start_worker, (episodes, stop)) as pool:
        futures = [pool.submit(_train, *job, store) for job in enumerate(projects)]
        try:
            while wait(futures, timeout=0.05).not_done and report(sum(episodes)):
                pass
        finally:
            stop.value = 1
        return [run for future in futures if (run := future.result())]


def train_to_the_end(projects: Sequence[Project], report: Report) -> list[Run] | None:
    """Every project's run, none of them stored, or None if any was stopped."""
    runs = train_all(projects, report, store=False)
    finished = sum(run.summary.status == "finished" for run in runs)
    return runs if finished == len(projects) else None


def _train_here(
    projects: Sequence[Project], report: Report, store: bool, ask: Ask | None
) -> list[Run]:
    runs: list[Run] = []

    def go_on(training: Training) -> bool:
        return report(sum(map(_episodes_in_all, runs)) + training.episodes_in_all)

    for project in projects:
        training = Training(project)
        training.ask = ask
        runs.append(finish(training, go_on, store))
        if runs[-1].summary.status != "finished":
            break
    return runs


def _episodes_in_all(run: Run) -> int:
    return run.summary.episodes + sum(stage.episodes for stage in run.summary.earlier)


def _start_worker(episodes: Any, stop: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    _worker.update(episodes=episodes, stop=stop)


def _train(number: int, project: Project, store: bool) -> Run | None:
    def go_on(training: Training) -> bool:
        _worker["episodes"][number] = training.episodes_in_all
        return not _worker["stop"].value

    if _worker["stop"].value:
        return None
    run = finish(Training(project), go_on, store)
    _worker["episodes"][number] = _episodes_in_all(run)
    return run
