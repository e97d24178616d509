"""Simulates a project's participants, on all cores if that is worth it."""

import math
import time
from collections.abc import Iterator, Sequence
from functools import partial

from workbench.errors import SettingError, WorkbenchError
from workbench.experiments.caveats import caveats_of
from workbench.experiments.comparison import compare
from workbench.experiments.participants import Participant, Participants
from workbench.experiments.results import Results, SimulationHeader
from workbench.jobs import Pool, Progress
from workbench.project import Project
from workbench.tasks.measuring import check_columns, measures_with_people
from workbench.tasks.python.user_code import UntrustedError
from workbench.tasks.seeds import REPORTED
from workbench.training.runs.run import Run

MAX_ROWS = 5_000_000

_TRIAL_SECONDS = 0.15  # Spent here first, to find out how long the rest will take.
_LONG_SECONDS = 2.0  # Longer work goes to the pool even without workers, as it may keep the parts.
_FEWEST_BATCHES = 30


def check_ready(project: Project) -> None:
    """Raise whatever can be known to go wrong before any participant starts."""
    if reason := project.task.why_not_simulate():
        raise WorkbenchError(reason)
    project.program()
    if project.needs_trust:
        raise UntrustedError
    if project.model_task.HAS_FIXED_COLUMNS:
        check_columns(project.model_task.measures, project.model_task.columns())


def simulate_participants(
    project: Project,
    pool: Pool | None = None,
    progress: Progress | None = None,
    run: Run | None = None,
) -> Results:
    """Simulate the project's participants. With a `run`, its agent chooses their rules."""
    check_ready(project)
    pool, progress = pool or Pool(), progress or Progress()
    count = project.settings.experiment.participants
    progress.start(count, "participants")
    numbers = range(1, count + 1)
    people: list[Participant] = []
    # Only in a worker can a Python task's endless loop be stopped.
    if pool.break_even_s and not (pool.has_workers and project.task.code):
        start = time.thread_time()
        for participant in _each(project, run, numbers, progress):
            people.append(participant)
            spent = time.thread_time() - start
            is_long = spent * count / len(people) > min(pool.break_even_s, _LONG_SECONDS)
            if spent > _TRIAL_SECONDS and is_long:
                break
    # The batches do not depend on how many were done here, so that a journal knows them again.
    every = _batches(numbers, max(1, pool.size))
    batches = [left for each in every if (left := each[max(0, len(people) + 1 - each.start) :])]
    rest = pool.map(partial(_batch, project.for_participants(), run), batches, progress)
    return _results(project, run, sum(rest, people))


def _batches(numbers: range, workers: int) -> Iterator[range]:
    """Yield ever smaller batches, so that the workers end together."""
    largest = math.ceil(len(numbers) / _FEWEST_BATCHES)
    while numbers:
        size = min(largest, math.ceil(len(numbers) / (3 * workers)))
        yield numbers[:size]
        numbers = numbers[size:]


def _each(
    project: Project, run: Run | None, numbers: range, progress: Progress
) -> Iterator[Participant]:
    participants = Participants(project, run)
    for number in numbers:
        done = participants.simulate(REPORTED, number, progress)
        if len(done.rows) * project.settings.experiment.participants > MAX_ROWS:
            problem = f"That would make over {MAX_ROWS:,} trials in all. Simulate fewer."
            raise SettingError("experiment.participants", problem)
        yield done


def _batch(
    project: Project, run: Run | None, numbers: range, progress: Progress
) -> list[Participant]:
    return list(_each(project, run, numbers, progress))


def _results(project: Project, run: Run | None, people: Sequence[Participant]) -> Results:
    task = project.model_task
    columns = tuple(dict.fromkeys(name for each in people for name in each.columns))
    if any(each.rows for each in people):
        check_columns(task.measures, columns)
    rows = []
    for each in people:
        if each.columns == columns:
            rows += each.rows
        else:
            named = (dict(zip(each.columns, row, strict=True)) for row in each.rows)
            rows += [tuple(map(row.get, columns)) for row in named]
    compared = (
        compare(measure, (each.tallies[at] for each in people))
        for at, measure in enumerate(measures_with_people(task))
    )
    comparisons = tuple(each for each in compared if each.conditions or task.measures)
    header = SimulationHeader(
        task=project.task_name,
        seed=project.settings.training.seed,
        caveats=caveats_of(project, people, comparisons, columns, rows),
        participants=len(people),
        agent=run.summary.agent if run else None,
        run=run.path.name if run and run.path else None,
        goodness=next((each.goodness for each in comparisons if each.goodness), ""),
    )
    unfinished = sum(not each.finished for each in people)
    stalls = tuple(each.stall for each in people if each.stall)
    return Results(header, project, comparisons, columns, rows, unfinished, stalls)
