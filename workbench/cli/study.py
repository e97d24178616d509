"""The commands that repeat published studies."""

from pathlib import Path
from typing import Annotated, NoReturn

import typer

from workbench.cli.common import INTERRUPTED, progress_bar, tell
from workbench.studies import shuttle_study
from workbench.studies.paper_study import DEFAULT_SEEDS, run_study, total_episodes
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
) -> None:
    """Repeat Brasoveanu & Dotlačil's study: two figures, and our numbers beside theirs."""
    with progress_bar(total_episodes(seeds, episodes)) as report:
        result = run_study(folder, seeds, report, episodes)
    if result is None:
        _stopped()
    _show(as_text(result.rows), result.files)


def study_shuttle(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Where the figures and the table go.")
    ] = Path("shuttle-study"),
    seeds: Annotated[
        int, typer.Option(min=1, max=1000, metavar="K", help="Seeds for each condition.")
    ] = shuttle_study.DEFAULT_SEEDS,
    episodes: Episodes = None,
) -> None:
    """Draw Cai, Liao & Carin's two Shuttle figures, with our dual-policy agent."""
    with progress_bar(shuttle_study.total_episodes(seeds, episodes)) as report:
        result = shuttle_study.run_study(folder, seeds, report, episodes)
    if result is None:
        _stopped()
    _show(shuttle_study.as_text(result.rows), result.files)


def _stopped() -> NoReturn:
    tell("Stopped. Nothing was written.")
    raise typer.Exit(INTERRUPTED)


def _show(table: str, files: list[Path]) -> None:
    print(table)
    tell("\n".join(f"Wrote {path}" for path in files))
