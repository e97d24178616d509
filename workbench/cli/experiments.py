"""The commands that simulate participants and fit parameters."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.common import (
    AsJson,
    Changes,
    File,
    Scheduler,
    TaskName,
    Trust,
    Workers,
    assignment_parts,
    check_output,
    prepare,
    progress_bar,
    tell,
    wrong_call,
)
from workbench.errors import FileError
from workbench.experiments import wording
from workbench.experiments.calls import trained_run
from workbench.experiments.fitting import Fit, fit_parameters
from workbench.experiments.free import check_free
from workbench.experiments.results import Results
from workbench.experiments.simulating import simulate_participants
from workbench.experiments.sweeps.values import parse_value
from workbench.jobs import open_pool
from workbench.project import SUFFIX, Project, open_project
from workbench.project.locking import write_back
from workbench.project.relevance import with_agent
from workbench.reports.experiment_figure import results_figure
from workbench.reports.figures import FIGURE_KINDS, save_figure
from workbench.tables import aligned, save_csv
from workbench.training.runs.run import Run

Participants = Annotated[int | None, typer.Option(metavar="N", help="How many to simulate.")]
Seed = Annotated[int | None, typer.Option(metavar="N", help="The same seed gives the same result.")]
TrainedRun = Annotated[
    str | None,
    typer.Option("--run", metavar="RUN", help="Let a run's agent choose: its file, or `latest`."),
]
Trials = Annotated[Path | None, typer.Option(metavar="X.csv", help="Write the table of trials.")]
Means = Annotated[Path | None, typer.Option(metavar="X.csv", help="Write the condition means.")]
Figure = Annotated[
    Path | None, typer.Option(metavar="X.pdf", help="Write the plot: PNG, SVG, PDF.")
]

_MOST_LINES = 60


def simulate(
    file: File,
    participants: Participants = None,
    task: TaskName = None,
    seed: Seed = None,
    run: TrainedRun = None,
    trials: Trials = None,
    means: Means = None,
    figure: Figure = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    changes: Changes = None,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Simulate participants, and compare their means with people's."""
    _check_outputs(trials, means, figure)
    project = prepare(
        file,
        changes,
        with_agent("simulate", run),
        trust,
        task=task,
        seed=seed,
        participants=participants,
    )
    with open_pool(workers, scheduler) as pool, progress_bar() as progress:
        results = simulate_participants(project, pool, progress, _trained(project, run, trust))
    print(json.dumps(results.as_json()) if as_json else _describe(results))
    _finish(results, trials, means, figure)


def fit(
    file: File,
    free: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=LOW,HIGH", help="Fit these, and not the project's own."),
    ] = None,
    apply: Annotated[bool, typer.Option("--apply", help="Put the values in the project.")] = False,
    participants: Participants = None,
    task: TaskName = None,
    seed: Seed = None,
    run: TrainedRun = None,
    trials: Trials = None,
    means: Means = None,
    figure: Figure = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    changes: Changes = None,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Fit parameters to the task's human data, and judge the fit on fresh participants."""
    _check_outputs(trials, means, figure)
    project = prepare(
        file,
        changes,
        with_agent("fit", run),
        trust,
        task=task,
        seed=seed,
        participants=participants,
    )
    if free:
        with wrong_call():
            project = project.changed(free=list(map(_bounded, free)))
            check_free(project)
    if apply and not project.path:
        remedy = f"Copy it: workbench new NAME{SUFFIX} --from {file}"
        raise FileError(file, f"An example cannot be changed. {remedy}")
    with open_pool(workers, scheduler) as pool, progress_bar() as progress:
        found = fit_parameters(project, pool, progress, _trained(project, run, trust))
    print(json.dumps(found.as_json()) if as_json else _describe_fit(found))
    if apply and project.path:  # Read again: without --set, and with any edits made meanwhile.
        stored = open_project(project.path)
        write_back(stored, found.apply_to(stored))
        tell(f"Changed {project.path}")
    _finish(found.results, trials, means, figure)


def _bounded(assignment: str) -> dict[str, Any]:
    name, text = assignment_parts(assignment, "--free")
    bounds = [parse_value(part.strip()) for part in text.split(",")]
    if len(bounds) != 2:
        problem = f"{assignment} needs two bounds. Write it like :lf=0.1,2."
        raise typer.BadParameter(problem, param_hint="--free")
    return {"name": name, "low": bounds[0], "high": bounds[1]}


def _trained(project: Project, run: str | None, trust: bool) -> Run | None:
    return None if run is None else trained_run(project if run == "latest" else run, trust)


def _check_outputs(trials: Path | None, means: Path | None, figure: Path | None) -> None:
    """Before the work, so that none of it is lost to a slip."""
    for path, kinds in ((trials, ("csv",)), (means, ("csv",)), (figure, FIGURE_KINDS)):
        check_output(path, *kinds)
        if path and not path.absolute().parent.is_dir():
            raise typer.BadParameter(f"The folder of {path} does not exist. Make it first.")


def _finish(results: Results, trials: Path | None, means: Path | None, figure: Path | None) -> None:
    for warning in results.warnings:
        tell(f"warning: {warning}")
    if trials:
        save_csv(results.table, trials)
    if means:
        save_csv(results.means, means)
    if figure:
        save_figure(results_figure(results), figure)


def _describe(results: Results) -> str:
    parts = [wording.headline(results)]
    for each in results.comparisons:
        measure, more = each.measure, len(each.conditions) - _MOST_LINES
        rows = [[*c.at, *wording.mean_cells(measure, c)] for c in each.conditions[:_MOST_LINES]]
        title = ": ".join(
            filter(None, [each.name + ", s" * measure.is_time, wording.goodness(each)])
        )
        lines = [title, _aligned([*measure.by, *wording.MEAN_HEADINGS], rows)]
        parts.append("\n".join(lines + [f"  and {more:,} more; see --means"] * (more > 0)))
    return "\n\n".join(parts)


def _describe_fit(found: Fit) -> str:
    rows = [[e.free.name, f"{e.value:g}", wording.interval(e), e.remark] for e in found.estimates]
    table = _aligned(["Parameter", "Value", "95% interval", ""], rows)
    title = f"Fitted in {found.evaluations} evaluations, then judged on fresh participants."
    return f"{title}\n{table}\n{wording.INTERVALS}\n\n{_describe(found.results)}"


def _aligned(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Columns with nothing in them are left out."""
    columns = [cells for cells in zip(headings, *rows, strict=True) if any(cells[1:])]
    return aligned(list(zip(*columns, strict=True)), "  ")
