"""The same training over several seeds, on all cores."""

from collections.abc import Sequence
from functools import partial

from workbench.jobs import GoOn, Workers
from workbench.jobs import Report as Report
from workbench.project import Project
from workbench.training.calls import finish
from workbench.training.runs.run import Run
from workbench.training.training import Training
from workbench.training.user_oracle import Ask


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

    `report` is given the episodes finished in all. After a stop, those that had begun are
    returned as stopped runs. With a user to `ask`, they are trained one after another.
    """
    with Workers(0 if len(projects) == 1 or ask else None) as workers:
        calls = workers.run(partial(_train, store, ask), projects, report, wind_down=True)
        ended = sorted(calls, key=lambda done: done.index)
    if error := next((done.error for done in ended if done.error), None):
        raise error
    return [done.value for done in ended]


def train_to_the_end(projects: Sequence[Project], report: Report) -> list[Run] | None:
    """Every project's run, none of them stored, or None if any was stopped."""
    runs = train_all(projects, report, store=False)
    finished = sum(run.summary.status == "finished" for run in runs)
    return runs if finished == len(projects) else None


def _train(store: bool, ask: Ask | None, project: Project, go_on: GoOn) -> Run:
    training = Training(project)
    training.ask = ask
    run = finish(training, lambda stage: go_on(stage.episodes_in_all), store)
    go_on(run.summary.episodes + sum(stage.episodes for stage in run.summary.earlier))
    return run
