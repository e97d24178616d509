"""The studies of two papers, repeated with our agents."""

from collections.abc import Sequence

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
