"""The commands that train agents."""

import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated

import typer

from workbench.cli.asking import prompt_for
from workbench.cli.common import (
    FAULTY_FILE,
    INTERRUPTED,
    AsJson,
    Changes,
    File,
    Scheduler,
    TaskName,
    Trust,
    Workers,
    prepare,
    progress_bar,
    tell,
)
from workbench.cli.results import readable_runs
from workbench.errors import FileError
from workbench.jobs import Cancelled
from workbench.project import Project, open_project
from workbench.reports.wording import describe
from workbench.training import calls
from workbench.training.calls import train_all, with_seeds
from workbench.training.curriculum import whole_project, with_episodes
from workbench.training.runs.file import RUNS, load_run, save_run
from workbench.training.runs.run import Run


def train(
    file: File,
    task: TaskName = None,
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="The agent, or a .py file.")
    ] = None,
    curriculum: Annotated[
        str | None, typer.Option(metavar="A,B", help="Tasks to train on first, in order.")
    ] = None,
    episodes: Annotated[int | None, typer.Option(metavar="N", help="For each task.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="The first seed.")] = None,
    seeds: Annotated[int, typer.Option(min=1, max=10_000, metavar="K", help="How many.")] = 1,
    changes: Changes = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Train an agent, and store each run. Ctrl+C stops and stores what there is."""
    options = {"agent": agent, "curriculum": curriculum, "episodes": episodes, "seed": seed}
    project = with_episodes(
        prepare(file, changes, ["train"], trust, task=task, **options), episodes
    )
    ask = prompt_for(project)
    if seeds == 1 and not scheduler:
        project.task.prepare()  # There is nothing to keep yet, so Ctrl+C may end this at once.
    with progress_bar(hidden=bool(ask)) as progress:
        results = train_all(
            with_seeds(project, seeds),
            workers=workers,
            scheduler=scheduler,
            progress=progress,
            ask=ask,
        )
    if 0 < len(results) < seeds:
        tell(f"Only {len(results)} of the {seeds} seeds had begun.")
    show(results, as_json)
    if progress.cancelled:  # In an audit, or between seeds.
        raise typer.Exit(INTERRUPTED)


def resume(
    file: Annotated[
        str,
        typer.Argument(
            metavar="RUN-or-FILE", help="A run's file, or a project for its latest unfinished run."
        ),
    ],
    every: Annotated[
        bool, typer.Option("--all", help="All the project's unfinished runs.")
    ] = False,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Finish a run that was stopped or interrupted, and the rest of its curriculum."""
    paths = [Path(file)] if RUNS.owns(file) else _unfinished(open_project(file))
    results: list[Run] = []
    for path in paths if every else paths[-1:]:
        results.append(_resume(path, trust))
        if results[-1].summary.status == "stopped":
            break
    show(results, as_json)


def _unfinished(project: Project) -> list[Path]:
    listed = readable_runs(project)
    if paths := [run.path for run in listed if run.unfinished]:
        return paths
    problem = "It has no stopped run, so there is nothing to resume. Train a new one."
    if any(run.running for run in listed):
        problem = "Its run is being trained in another window or terminal. Stop it there."
    raise FileError(project.path or project.name, problem)


def _resume(path: Path, trust: bool) -> Run:
    project = whole_project(load_run(path))
    ask = prompt_for(project)
    project.task.prepare()  # There is nothing to keep yet, so Ctrl+C may end this at once.
    with progress_bar(hidden=bool(ask)) as progress:
        return calls.resume(path, progress, ask, trust)


def show(results: Sequence[Run], as_json: bool) -> None:
    if not results:
        raise Cancelled
    results = [run if run.path else _rescued(run) for run in results]
    if as_json:
        print(json.dumps({"runs": [run.as_json() for run in results]}))
    else:
        print("\n\n".join(describe(run) for run in results))
    if not all(run.path for run in results):
        tell("error: A run could not be stored. Make room, then resume it or train it again.")
        raise typer.Exit(FAULTY_FILE)
    stopped = [run.path for run in results if run.summary.status == "stopped"]
    for path in stopped:
        tell(f'Stopped. Go on with: workbench resume "{path}"')
    if stopped:
        raise typer.Exit(INTERRUPTED)


def _rescued(run: Run) -> Run:
    """Store a run that its usual folders could not take: for now, or where the user says."""
    with suppress(OSError, FileError):
        run = save_run(run, Path(mkdtemp(prefix="actr-workbench-")) / RUNS.file_name(run))
        tell(f"The run is in a temporary folder. Move it somewhere safe: {run.path}")
    while not run.path and sys.stdin.isatty():
        folder = typer.prompt("Free some space or find another disk. Folder for the run", err=True)
        try:
            run = save_run(run, Path(folder).expanduser() / RUNS.file_name(run))
        except FileError as error:
            tell(error)
    return run
