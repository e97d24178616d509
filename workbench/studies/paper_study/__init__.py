"""The study of Brasoveanu & Dotlačil (2020): tabular Q and DQN on three lexical decision tasks."""

from pathlib import Path
from typing import Any

from workbench.files import check_writable, write_all
from workbench.jobs import Progress
from workbench.project import Project, open_project
from workbench.studies import Study, finished_runs
from workbench.studies.paper_study.figures import figure_files
from workbench.studies.paper_study.results import AGENT_TITLES, TASKS
from workbench.studies.paper_study.table import as_table, as_text, comparison
from workbench.tables import csv_bytes
from workbench.training.calls import with_seeds
from workbench.training.runs.file import RUNS, save_run
from workbench.training.runs.run import Run
from workbench.training.training import Training

DEFAULT_SEEDS = 5
_SETTINGS = {"masking": False, "alpha": 0.001, "gamma": 0.95}  # The paper's.


def run_study(
    folder: Path,
    seeds: int = DEFAULT_SEEDS,
    episodes: int | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Study:
    """Train, then write the figures, the table and the runs. A cancelled study writes nothing.

    `episodes` shortens every run, for a quick look.
    """
    projects = _projects(seeds, episodes)
    check_writable(folder)  # Now, and not after minutes of training.
    Training(projects[0])  # Fail now, and not after minutes, if torch cannot be used.
    runs = finished_runs(projects, workers, scheduler, progress)
    runs = [save_run(run, folder / "runs" / _file_name(run)) for run in runs]
    rows = comparison(runs)
    contents = figure_files(runs) | {"table.csv": csv_bytes(as_table(rows))}
    cells = [("Agent", "Measure", "Task", "Paper", "Ours"), *(row[:5] for row in rows)]
    return Study(rows, write_all(folder, contents), runs, cells, as_text(rows))


def _projects(seeds: int, episodes: int | None) -> list[Project]:
    """Return every run to make. The longest come first, so that the cores end together."""
    example = open_project("lexical-decision")
    changes: dict[str, Any] = _SETTINGS | ({"episodes": episodes} if episodes else {})
    return [
        project
        for agent in reversed(AGENT_TITLES)
        for task in reversed(TASKS)
        for project in with_seeds(example.changed(changes, agent=agent, task=task), seeds)
    ]


def _file_name(run: Run) -> str:
    summary = run.summary
    return f"{summary.agent}-{summary.task}-seed{summary.seed}{RUNS.suffix}"
