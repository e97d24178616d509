"""The study of Cai, Liao & Carin (2009): the dual-policy agent on Shuttle."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from workbench.files import write_all
from workbench.jobs import Progress
from workbench.project import Project, open_project
from workbench.studies import check_folder, finished_runs
from workbench.studies.shuttle_study.conditions import CONDITIONS, Condition
from workbench.studies.shuttle_study.figures import figure_files
from workbench.tables import csv_bytes, make_table
from workbench.training.calls import with_seeds
from workbench.training.runs.run import Run

DEFAULT_SEEDS = 5


class Row(NamedTuple):
    """Means over the seeds of one condition."""

    exploration: str
    agent: str
    value: float  # Of the final policy.
    optimum: float
    return_while_learning: float  # Net of the cost of queries.
    queries: float
    final_rate: float  # Of exploration, over the last episodes.


class ShuttleStudy(NamedTuple):
    rows: list[Row]
    files: list[Path]  # The figures, then the table.


def run_study(
    folder: Path,
    seeds: int = DEFAULT_SEEDS,
    episodes: int | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    overwrite: bool = False,
) -> ShuttleStudy:
    """Train, then write the figures and the table. A cancelled study writes nothing.

    `episodes` is the most that any run has, for a quick look.
    """
    check_folder(folder, overwrite)
    projects = [p for c in CONDITIONS for p in with_seeds(project_of(c, episodes), seeds)]
    runs = finished_runs(projects, workers, scheduler, progress)
    groups = [(c, runs[at * seeds : (at + 1) * seeds]) for at, c in enumerate(CONDITIONS)]
    rows = [summarise(*group) for group in groups]
    contents = figure_files(groups) | {"table.csv": csv_bytes(make_table(Row._fields, rows))}
    return ShuttleStudy(rows, write_all(folder, contents))


def project_of(condition: Condition, episodes: int | None = None) -> Project:
    return open_project("shuttle").changed(condition.settings, episodes=condition.length(episodes))


def summarise(condition: Condition, runs: Sequence[Run]) -> Row:
    last = 100 if condition.cost is None else 10
    return Row(
        condition.panel,
        condition.label,
        fmean(run.evaluations["return"][-1] for run in runs),
        runs[0].summary.reference.total_reward,
        fmean(run.curves["return"].mean() for run in runs),
        fmean(run.curves["queries"].sum() for run in runs),
        fmean(run.curves["exploration"][-last:].mean() for run in runs),
    )


def as_text(rows: Sequence[Row]) -> str:
    lines = [f"{'Exploration':<20}{'Agent':<18}{'Value':>6}{'Learning':>10}{'Queries':>9}  Rate"]
    lines += [
        f"{row.exploration:<20}{row.agent:<18}{row.value:6.2f}{row.return_while_learning:10.2f}"
        f"{row.queries:9.0f}  {row.final_rate:.3f}"
        for row in rows
    ]
    return "\n".join([*lines, f"The optimum is {rows[0].optimum:.2f}."])
