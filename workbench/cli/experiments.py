"""The commands that simulate participants and fit parameters."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from workbench.cli.common import (
    AsJson,
    Changes,
    File,
    Overwrite,
    Scheduler,
    TaskName,
    Trust,
    Workers,
    assignment_parts,
    check_outputs,
    prepare,
    progress_bar,
    tell,
    warn,
    wrong_call,
)
from workbench.errors import FileError
from workbench.experiments import calls, wording
from workbench.experiments.free import with_free
from workbench.experiments.results import Fit, Results
from workbench.experiments.sweeps.values import parse_value
from workbench.project import SUFFIX, Project, open_project
from workbench.project.differences import experiment_differences
from workbench.project.locking import write_back
from workbench.project.relevance import with_agent
from workbench.project.results import Result
from workbench.reports.contents import contents
from workbench.reports.figures import FIGURE_KINDS, save_figure
from workbench.tables import save_csv

_R = TypeVar("_R")
Participants = Annotated[int | None, typer.Option(metavar="N", help="How many to simulate.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="The same seed gives the same result.")]
TrainedRun = Annotated[
    str | None,
    typer.Option("--run", metavar="RUN", help="Let a run's agent choose: its file, or `latest`."),
]
FreeOption = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY[=LOW,HIGH]", help="Fit these, and not the project's own."),
]
Trials = Annotated[Path | None, typer.Option(metavar="X.csv", help="Write the table of trials.")]
Means = Annotated[Path | None, typer.Option(metavar="X.csv", help="Write the condition means.")]
Figure = Annotated[
    Path | None, typer.Option(metavar="X.pdf", help="Write the plot: PNG, SVG, PDF.")
]


def simulate(
    file: File,
    participants: Participants = None,
    task: TaskName = None,
    seed: Seed = None,
    run: TrainedRun = None,
    trials: Trials = None,
    means: Means = None,
    figure: Figure = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    changes: Changes = None,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Simulate participants, and compare their means with people's."""
    check_exports(trials, means, figure, overwrite)
    project = prepare(
        file,
        changes,
        with_agent("simulate", run),
        trust,
        task=task,
        seed=seed,
        participants=participants,
    )
    results = call_with_bar(calls.simulate, project, run, workers, scheduler, trust)
    present(results, as_json, trials, means, figure)


def fit(
    file: File,
    free: FreeOption = None,
    each: Annotated[bool, typer.Option("--each", help="Fit each person, not the group.")] = False,
    apply: Annotated[bool, typer.Option("--apply", help="Put the values in the project.")] = False,
    participants: Participants = None,
    task: TaskName = None,
    seed: Seed = None,
    run: TrainedRun = None,
    trials: Trials = None,
    means: Means = None,
    figure: Figure = None,
    overwrite: Overwrite = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
    changes: Changes = None,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Fit parameters to the task's human data, and judge the fit on fresh participants."""
    check_exports(trials, means, figure, overwrite)
    project = prepare(
        file,
        changes,
        with_agent("each" if each else "fit", run),
        trust,
        task=task,
        seed=seed,
        participants=participants,
    )
    project = freed(project, free)
    if each:
        if apply or trials:
            remedy = "Afterwards, `restore-project FIT --person NAME` writes one person's project."
            raise typer.BadParameter(f"--each takes neither --apply nor --trials. {remedy}")
        fits = call_with_bar(calls.fit_each, project, run, workers, scheduler, trust)
        return present(fits, as_json, None, means, figure)
    if apply and not project.path:
        remedy = f"Copy it: workbench new NAME{SUFFIX} --from {file}"
        raise FileError(file, f"An example cannot be changed. {remedy}")
    before = open_project(file)  # Without the options, which are for this once.
    found = call_with_bar(calls.fit, project, run, workers, scheduler, trust)
    present(found, as_json, trials, means, figure)
    if apply:
        now = open_project(file)
        if edits := experiment_differences(before.changed(task=project.task_name), now):
            problem = f"The project changed during the fit ({', '.join(edits)})"
            raise FileError(file, f"{problem}, so the values were not applied. Fit it again.")
        if given := found.changes(now):
            tell(f"warning: The values were fitted with --set, which changed: {', '.join(given)}.")
        write_back(now, found.put_into(now))
        tell(f"Changed {project.path}")


def freed(project: Project, free: list[str] | None) -> Project:
    """Return the project with the parameters of `--free`, if any are given."""
    with wrong_call():
        return with_free(project, dict(map(_bounded, free)) if free else None)


def _bounded(assignment: str) -> tuple[str, Any]:
    if "=" not in assignment:
        return assignment.strip(), None
    name, text = assignment_parts(assignment, "--free")
    bounds = [parse_value(part.strip()) for part in text.split(",")]
    if len(bounds) != 2:
        problem = f"{assignment} needs two bounds. Write it like :lf=0.1,2."
        raise typer.BadParameter(problem, param_hint="--free")
    return name, bounds


def call_with_bar(
    call: Callable[..., _R],
    project: Project,
    run: str | None,
    workers: int | None,
    scheduler: str | None,
    trust: bool,
) -> _R:
    """Make one of the Python interface's calls, under a progress bar."""
    agent = project if run == "latest" else run
    with progress_bar() as progress:
        return call(
            project, run=agent, workers=workers, scheduler=scheduler, progress=progress, trust=trust
        )


def check_exports(
    trials: Path | None, means: Path | None, figure: Path | None, overwrite: bool
) -> None:
    check_outputs(overwrite, (trials, ["csv"]), (means, ["csv"]), (figure, FIGURE_KINDS))
    for path in (trials, means, figure):
        if path and not path.absolute().parent.is_dir():
            raise typer.BadParameter(f"The folder of {path} does not exist. Make it first.")


def present(
    result: Result, as_json: bool, trials: Path | None, means: Path | None, figure: Path | None
) -> None:
    """Print a result with its warnings, and write the files that were asked for."""
    found = contents(result)
    if as_json:
        print(json.dumps(result.as_json()))
    else:
        print(wording.describe(result) if isinstance(result, Fit | Results) else found.text())
    tell_caveats(result)
    for name, path in (("trials", trials), ("means", means)):
        if path:
            save_csv(found.table(name), path)
    if figure:
        save_figure(found.figure(), figure)


def tell_caveats(result: Result) -> None:
    """Say what to know of a result, and where it is stored."""
    results = result.results if isinstance(result, Fit) else result
    warn(result.warnings)
    if isinstance(results, Results) and results.stalls and result.path:
        stall = results.stalls[0]
        options = f"--participant {stall.participant} --at {stall.seconds}"
        tell(f'To see why: workbench why "{result.path}" {options}')
    if result.path:
        tell(f"Stored in {result.path}")
