"""The studies of two papers, repeated with our agents."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.jobs import Cancelled, Progress
from workbench.project import Project
from workbench.training.calls import train_all
from workbench.training.runs.run import Run


@dataclass(frozen=True)
class Study:
    """What a study found, and the files that it wrote: the figures, then the table."""

    rows: Sequence[Any]
    files: list[Path]
    runs: list[Run]
    cells: Sequence[Sequence[str]]  # The table in short, with its headings first.
    text: str

    def __repr__(self) -> str:
        return self.text


def finished_runs(
    projects: Sequence[Project],
    workers: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> list[Run]:
    """Train every project to its end, or raise `Cancelled`. Nothing is stored."""
    runs = train_all(projects, workers=workers, scheduler=scheduler, progress=progress, store=False)
    if progress and progress.cancelled:
        raise Cancelled
    return runs
