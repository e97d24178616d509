"""The commands that repeat published studies."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import Overwrite, Scheduler, Workers, progress_bar, tell
from workbench.studies import shuttle_study
from workbench.studies.paper_study import DEFAULT_SEEDS, run_study
from workbench.studies.paper_study.table import as_text

Episodes = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Shorter runs, for a quick look.")
]


def study(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Where the figures, table and runs go.")
    ] = Path("paper-study"),
    seeds: Annotated[
        int, typer.Option(min=1, max=1000, metavar="K", help="Seeds for each agent and task.")
    ] = DEFAULT_SEEDS,
    episodes: Episodes = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Repeat Brasoveanu & Dotlačil's study: two figures, and our numbers beside theirs."""
    with progress_bar() as progress:
        result = run_study(
            folder,
            seeds,
            episodes,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            overwrite=overwrite,
        )
    _show(as_text(result.rows), result.files)


def study_shuttle(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Where the figures and the table go.")
    ] = Path("shuttle-study"),
    seeds: Annotated[
        int, typer.Option(min=1, max=1000, metavar="K", help="Seeds for each condition.")
    ] = shuttle_study.DEFAULT_SEEDS,
    episodes: Episodes = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Draw Cai, Liao & Carin's two Shuttle figures, with our dual-policy agent."""
    with progress_bar() as progress:
        result = shuttle_study.run_study(
            folder,
            seeds,
            episodes,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            overwrite=overwrite,
        )
    _show(shuttle_study.as_text(result.rows), result.files)


def _show(table: str, files: list[Path]) -> None:
    print(table)
    tell("\n".join(f"Wrote {path}" for path in files))
