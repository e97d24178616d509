"""The command that repeats the paper's study."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import INTERRUPTED, tell
from workbench.cli.training import progress_bar
from workbench.studies.paper_study import DEFAULT_SEEDS, run_study, total_episodes
from workbench.studies.paper_table import as_text


def study(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="Where the figures, table and runs go.")
    ] = Path("paper-study"),
    seeds: Annotated[
        int, typer.Option(min=1, max=1000, metavar="K", help="Seeds for each agent and task.")
    ] = DEFAULT_SEEDS,
    episodes: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Shorter runs, for a quick look.")
    ] = None,
) -> None:
    """Repeat Brasoveanu & Dotlačil's study: two figures, and our numbers beside theirs."""
    with progress_bar(total_episodes(seeds, episodes)) as report:
        result = run_study(folder, seeds, report, episodes)
    if result is None:
        tell("Stopped. Nothing was written.")
        raise typer.Exit(INTERRUPTED)
    print(as_text(result.rows))
    tell("\n".join(f"Wrote {path}" for path in result.files))
