"""The commands that repeat published studies."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import Overwrite, Scheduler, Workers, progress_bar, tell
from workbench.files import check_unused
from workbench.studies import Study, paper_study, shuttle_study

Episodes = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Shorter runs, for a quick look.")
]


def study(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Where the figures, table and runs go.")
    ] = Path("paper-study"),
    seeds: Annotated[
        int, typer.Option(min=1, max=1000, metavar="K", help="Seeds for each agent and task.")
    ] = paper_study.DEFAULT_SEEDS,
    episodes: Episodes = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
) -> None:
    """Repeat Brasoveanu & Dotlačil's study: two figures, and our numbers beside theirs."""
    _check_folder(folder, overwrite)
    _repeat(partial(paper_study.run_study, folder, seeds, episodes), workers, scheduler)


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
    _check_folder(folder, overwrite)
    _repeat(partial(shuttle_study.run_study, folder, seeds, episodes), workers, scheduler)


def _check_folder(folder: Path, overwrite: bool) -> None:
    if not overwrite:
        check_unused(folder / "table.csv", *folder.glob("figure-*"), *folder.glob("runs/*-seed*"))


def _repeat(run_study: Callable[..., Study], workers: int | None, scheduler: str | None) -> None:
    with progress_bar() as progress:
        result = run_study(workers=workers, scheduler=scheduler, progress=progress)
    print(result.text)
    tell("\n".join(f"Wrote {path}" for path in result.files))
