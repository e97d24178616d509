"""Many participants, on all cores if that is worth it."""

import time
from collections.abc import Collection, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from workbench.errors import SettingError, WorkbenchError, suggest
from workbench.experiments.comparison import Means, compare, participant_means
from workbench.experiments.participants import Participants
from workbench.experiments.response_warnings import response_warnings
from workbench.experiments.results import Results
from workbench.jobs import Pool, Progress
from workbench.project import Project
from workbench.tasks.measures import Measure
from workbench.tasks.python.source import UntrustedError
from workbench.tasks.seeds import REPORTED
from workbench.tasks.task import ModelTask
from workbench.training.runs.run import Run

MAX_ROWS = 5_000_000

_TRIAL_SECONDS = 0.15  # Spent here first, to find out how long the rest will take.
_MEMORY_LEFT_OUT = (
    "The agent was trained with kept memory, but each participant starts with the model's own."
)
_USUAL_MEASURES = (
    Measure(name="Response time", of="rt", trials="correct"),
    Measure(name="Accuracy", of="correct"),
)


class Record(NamedTuple):
    """One participant, packed for the way back from a worker."""

    means: list[Means]  # For each measure.
    finished: bool
    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]


def measures_of(task: ModelTask) -> tuple[Measure, ...]:
    """Those that it declares, or else response time and accuracy by condition."""
    if task.measures or not any(trial.word_list() for trial in task.trials):
        return task.measures or _USUAL_MEASURES
    reading = Measure(name="Reading time", by=("condition", "word"), trials="correct")
    return reading, _USUAL_MEASURES[1]


def check_ready(project: Project) -> None:
    """Raise whatever can be known to go wrong before any participant starts."""
    if reason := project.task.why_not_simulate():
        raise WorkbenchError(reason)
    project.program()
    if project.needs_trust:
        raise UntrustedError
    if project.model_task.HAS_FIXED_COLUMNS:
        check_columns(project.model_task.measures, project.model_task.columns())


def check_columns(measures: Iterable[Measure], columns: Collection[str]) -> None:
    for measure in measures:
        for name in (measure.of, *measure.by):
            if name.lower() not in columns:
                remedy = suggest(name, columns, f"Its columns are {', '.join(columns)}.")
                problem = f"The trial table has no column {name}. {remedy}"
                raise SettingError(f"measure {measure.name}", problem)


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
    records: list[Record] = []
    # Only in a worker can a Python task's endless loop be stopped.
    if pool.break_even_s and not (pool.has_workers and project.task.code):
        start = time.thread_time()
        for record in each_record(project, run, REPORTED, numbers, progress):
            records.append(record)
            spent = time.thread_time() - start
            if spent > _TRIAL_SECONDS and spent * count / len(records) > pool.break_even_s:
                break
    size = -(-count // (4 * max(1, pool.size)))
    batches = [numbers[at : at + size] for at in range(len(records), count, size)]
    rest = pool.map(partial(_batch, project, run), batches, progress)
    return _results(project, run, sum(rest, records))


def _check_size(rows: int) -> None:
    if rows > MAX_ROWS:
        problem = f"That would make over {MAX_ROWS:,} trials in all. Simulate fewer."
        raise SettingError("experiment.participants", problem)


def each_record(
    project: Project, run: Run | None, group: int, numbers: range, progress: Progress
) -> Iterable[Record]:
    """Simulate and count each of these participants. Only the reported group keeps its rows."""
    participants, measures = Participants(project, run), measures_of(project.model_task)
    for number in numbers:
        progress.check()
        done = participants.simulate(group, number, progress)
        progress.done += 1
        for row in done.rows:
            row["participant"] = number
        means = [participant_means(measure, done.rows) for measure in measures]
        rows = done.rows if group == REPORTED else []
        _check_size(len(rows) * project.settings.experiment.participants)
        columns = tuple(dict.fromkeys(name for row in rows for name in row))
        yield Record(means, done.finished, columns, [tuple(map(r.get, columns)) for r in rows])


def _batch(project: Project, run: Run | None, numbers: range, progress: Progress) -> list[Record]:
    return list(each_record(project, run, REPORTED, numbers, progress))


def _results(project: Project, run: Run | None, records: Sequence[Record]) -> Results:
    task = project.model_task
    recorded = dict.fromkeys(name for record in records for name in record.columns)
    columns = tuple(dict.fromkeys((*task.columns(), *recorded)))
    if recorded:
        check_columns(task.measures, columns)
    rows = []
    for number, record in enumerate(records, 1):
        places = {name: at for at, name in enumerate(record.columns)}
        picks = [places.get(name) for name in columns[1:]]
        rows += [
            (number, *[None if at is None else row[at] for at in picks]) for row in record.rows
        ]
    comparisons = [
        compare(measure, (record.means[at] for record in records))
        for at, measure in enumerate(measures_of(task))
    ]
    notes = [_MEMORY_LEFT_OUT] if run and run.environment_state.get("memory") else []
    unfinished = [number for number, record in enumerate(records, 1) if not record.finished]
    return Results(
        project.task_name,
        run.summary.agent if run else None,
        project.settings.training.seed,
        len(records),
        len(unfinished),
        tuple(each for each in comparisons if each.conditions or task.measures),
        columns,
        rows,
        (*notes, *response_warnings(task, columns, rows)),
        min(unfinished, default=None),
    )
