"""The command that runs agents on the suite of models."""

import json
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import (
    INTERRUPTED,
    AsJson,
    Changes,
    Overwrite,
    Scheduler,
    Trust,
    Workers,
    check_outputs,
    parse_changes,
    progress_bar,
    tell,
    wrong_call,
)
from workbench.files import check_writable
from workbench.learning.agents import DEFAULT_AGENT
from workbench.project.examples import SUITE
from workbench.tables import save_csv
from workbench.training.suite import DEFAULT_SEEDS, plan_suite, run_cases


def suite(
    agent: Annotated[
        list[str] | None, typer.Option(metavar="A,B", help="Agents' names, or .py files.")
    ] = None,
    level: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B,C",
            help="A (the default): as written. B: all tests withheld. C: withheld tests deleted.",
        ),
    ] = None,
    seeds: Annotated[
        int, typer.Option(min=1, max=1000, metavar="K", help="Runs for each row.")
    ] = DEFAULT_SEEDS,
    model: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME-or-FILE", help="Only this model. It can be repeated."),
    ] = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="For each run, at most.")
    ] = None,
    changes: Changes = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="X.csv", help="Also write the table.")
    ] = None,
    overwrite: Overwrite = False,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Train agents on every model of the suite, and print how often each was solved."""
    check_outputs(overwrite, (output, ["csv"]))
    if output:
        check_writable(output.parent)
    settings = {"episodes": episodes} | parse_changes(changes)
    agents, levels = ",".join(agent or [DEFAULT_AGENT]), ",".join(level or "A")
    models = [name for given in model or SUITE for name in _names(given)]
    with wrong_call():
        cases = plan_suite(agents, levels, seeds, models, trust, settings)
    with progress_bar() as progress:
        results = run_cases(cases, progress, workers, scheduler)
    print(json.dumps(results.as_json()) if as_json else results)
    if output:
        save_csv(results.table(), output)
        tell(f"Wrote {output}")
    if not results.complete:
        raise typer.Exit(INTERRUPTED)


def _names(given: str) -> list[str]:
    return [given] if Path(given).exists() else given.split(",")
