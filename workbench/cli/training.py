"""The commands that train agents and list their runs."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from workbench.cli.asking import prompt_for
from workbench.cli.common import (
    INTERRUPTED,
    AsJson,
    Changes,
    File,
    TaskName,
    interruption,
    prepare,
    tell,
)
from workbench.errors import FileError
from workbench.project import open_project
from workbench.studies import calls
from workbench.studies.curriculum import planned_in_all, whole_project, with_episodes
from workbench.studies.run import Run
from workbench.studies.run_file import load_run, read_summary, stored_runs
from workbench.studies.seeds import Report, train_all, with_seeds
from workbench.studies.wording import describe, headline


def train(
    file: File,
    task: TaskName = None,
    agent: Annotated[str | None, typer.Option(metavar="NAME", help="The agent.")] = None,
    curriculum: Annotated[
        str | None, typer.Option(metavar="A,B", help="Tasks to train on first, in order.")
    ] = None,
    episodes: Annotated[int | None, typer.Option(metavar="N", help="For each task.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The first seed.")] = None,
    seeds: Annotated[int, typer.Option(min=1, max=10_000, metavar="K", help="How many.")] = 1,
    changes: Changes = None,
    as_json: AsJson = False,
) -> None:
    """Train an agent, and store each run. Ctrl+C stops and stores what there is."""
    options = {"agent": agent, "curriculum": curriculum, "episodes": episodes, "seed": seed}
    project = with_episodes(prepare(file, changes, True, task=task, **options), episodes)
    ask = prompt_for(project)
    with progress_bar(planned_in_all(project) * seeds, hidden=bool(ask)) as report:
        results = train_all(with_seeds(project, seeds), report, ask=ask)
    show(results, as_json)


def resume(
    file: Annotated[Path, typer.Argument(metavar="RUN", help="A stopped run's file.")],
    as_json: AsJson = False,
) -> None:
    """Finish a stopped run, and the rest of its curriculum."""
    project = whole_project(load_run(file))
    ask = prompt_for(project)
    with progress_bar(planned_in_all(project), hidden=bool(ask)) as report:
        result = calls.resume(file, lambda training: report(training.episodes_in_all), ask)
    show([result], as_json)


def runs(file: File, as_json: AsJson = False) -> None:
    """List a project's stored runs, oldest first."""
    listed = []
    for path in stored_runs(open_project(file)):
        try:
            listed.append(
                load_run(path).as_json() if as_json else f"{headline(read_summary(path))}\n  {path}"
            )
        except FileError as error:
            tell(error)
    print(
        json.dumps({"runs": listed}) if as_json else "\n".join(map(str, listed)) or "No runs yet."
    )


@contextmanager
def progress_bar(total: int, hidden: bool = False) -> Iterator[Report]:
    console = Console(stderr=True)
    columns = "Episodes", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    hidden = hidden or not console.is_terminal
    bar = Progress(*columns, console=console, transient=True, disable=hidden)
    with interruption() as interrupted, bar:
        job = bar.add_task("", total=total)

        def report(episodes: int) -> bool:
            bar.update(job, completed=episodes)
            return not interrupted.is_set()

        yield report


def show(results: Sequence[Run], as_json: bool) -> None:
    if as_json:
        print(json.dumps({"runs": [run.as_json() for run in results]}))
    else:
        print("\n\n".join(describe(run) for run in results))
    if any(run.summary.status == "stopped" for run in results):
        tell("Stopped. Go on with: workbench resume RUN")
        raise typer.Exit(INTERRUPTED)
