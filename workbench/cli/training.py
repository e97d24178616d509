"""The commands that train agents and list their runs."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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
from workbench.project import Project, open_project
from workbench.project.differences import differences
from workbench.studies import calls
from workbench.studies.curriculum import planned_in_all, whole_project, with_episodes
from workbench.studies.run import Run
from workbench.studies.run_file import find_run, load_run, stored_runs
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
    file: Annotated[
        str,
        typer.Argument(
            metavar="RUN-or-FILE", help="A run's file, or a project for its latest stopped run."
        ),
    ],
    as_json: AsJson = False,
) -> None:
    """Finish a stopped run, and the rest of its curriculum."""
    run = find_run(file, stopped=True)
    project = whole_project(run)
    ask = prompt_for(project)
    with progress_bar(planned_in_all(project), hidden=bool(ask)) as report:
        result = calls.resume(
            run.path or file, lambda training: report(training.episodes_in_all), ask
        )
    show([result], as_json)


def runs(file: File, as_json: AsJson = False) -> None:
    """List a project's stored runs, oldest first."""
    project, listed = open_project(file), []
    for path in stored_runs(project):
        try:
            run = load_run(path)
            listed.append(run.as_json() if as_json else _entry(run, project))
        except FileError as error:
            tell(error)
    text = "\n".join(map(str, listed)) or "No runs yet."
    print(json.dumps({"runs": listed}) if as_json else text)


def _entry(run: Run, project: Project) -> str:
    found = ", ".join(differences(run.project, project))
    lines = [
        headline(run.summary),
        f"differs from the project in: {found}" * bool(found),
        str(run.path),
    ]
    return "\n  ".join(filter(None, lines))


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
    stopped = [run.path for run in results if run.summary.status == "stopped"]
    for path in stopped:
        tell(f'Stopped. Go on with: workbench resume "{path}"')
    if stopped:
        raise typer.Exit(INTERRUPTED)
