"""The studies of two papers, repeated with our agents."""

from collections.abc import Sequence
from pathlib import Path

from workbench.files import check_unused, check_writable
from workbench.jobs import Cancelled, Progress
from workbench.project import Project
from workbench.training.calls import train_all
from workbench.training.runs.run import Run


def finished_runs(
    projects: Sequence[Project],
    workers: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> list[Run]:
    """Train every project, and store nothing. A study is of no use in part, so it may raise."""
    runs = train_all(projects, workers=workers, scheduler=scheduler, progress=progress, store=False)
    if sum(run.summary.status == "finished" for run in runs) < len(projects):
        raise Cancelled
    return runs


def check_folder(folder: Path, overwrite: bool) -> None:
    """Fail now, and not after minutes of training, if a study's files cannot be written."""
    if not overwrite:
        check_unused(folder / "table.csv", *folder.glob("figure-*"), *folder.glob("runs/*-seed*"))
    check_writable(folder)
