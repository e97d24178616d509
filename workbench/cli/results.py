"""The commands that list, compare and export stored runs."""

import json
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import typer

from workbench.cli.common import AsJson, File, Overwrite, TaskName, check_outputs, tell, warn
from workbench.cli.stored import result_path
from workbench.errors import FileError, WorkbenchError
from workbench.experiments.stored import is_result_file, load_result
from workbench.project import Project, open_project
from workbench.project.differences import differences
from workbench.project.store import project_of
from workbench.reports import comparison
from workbench.reports.comparison import Band
from workbench.reports.figures import save_figure
from workbench.reports.report import save_report
from workbench.reports.run_figures import curves_figure, history_figure
from workbench.reports.run_tables import history_table, run_table, runs_table
from workbench.reports.wording import run_tip
from workbench.tables import aligned, save_csv
from workbench.training.runs.file import RUNS, ListedRun, find_run, list_runs, load_run

RunOrFile = Annotated[
    str,
    typer.Argument(metavar="RESULT", help="A result's file, or a project for its latest run."),
]


def runs(
    file: File,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the list too.")] = None,
    deleted: Annotated[bool, typer.Option("--deleted", help="List the deleted runs.")] = False,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """List a project's stored runs, oldest first."""
    if csv and csv.suffix.lower() != ".csv":
        raise FileError(csv, "This is no name for a table. End it in .csv.")
    check_outputs(overwrite, (csv, ()))
    project = open_project(file)
    listed = readable_runs(project, deleted)
    entries: list[object] = []
    examples = {run.summary.condition or str(run.path): run.path for run in listed}
    differing = cache(lambda path: ", ".join(differences(load_run(path).project, project)))
    for run in listed:
        try:
            if as_json:
                entries.append(load_run(run.path).checked_against(project).as_json())
            else:
                like = examples[run.summary.condition or str(run.path)]
                entries.append(_entry(run, differing(like)))
        except FileError as error:
            tell(error)
    text = "\n".join(map(str, entries)) or "No runs yet."
    print(json.dumps({"runs": entries}) if as_json else text)
    if csv:
        save_csv(runs_table(listed), csv)
        tell(f"Wrote {csv}")


def readable_runs(project: Project, deleted: bool = False) -> list[ListedRun]:
    listed, damaged = list_runs(project, deleted)
    for error in damaged:
        tell(error)
    return listed


def _entry(run: ListedRun, found: str) -> str:
    lines = [
        *run_tip(run).splitlines(),
        f"differs from the project in: {found}" * bool(found),
        str(run.path),
    ]
    return "\n  ".join(filter(None, lines))


def compare(
    files: Annotated[
        list[str],
        typer.Argument(metavar="RUN-or-FILE...", help="Runs' files, or projects for all theirs."),
    ],
    task: TaskName = None,
    agent: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this agent. Can be repeated.")
    ] = None,
    band: Annotated[Band, typer.Option(help="What is drawn over seeds.")] = "confidence",
    episodes: Annotated[int | None, typer.Option(min=1, metavar="N", help="The first N.")] = None,
    log: Annotated[bool, typer.Option("--log", help="Put episodes on a log scale.")] = False,
    outputs: Annotated[
        list[Path] | None,
        typer.Option("-o", "--output", metavar="FILE", help="The curves: .png, .svg, .pdf, .csv."),
    ] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Compare runs. Those that differ only in seed form a group."""
    check_outputs(overwrite, *((path, ()) for path in outputs or ()))
    listed: list[ListedRun] = []
    for file in files:
        if RUNS.owns(file):
            listed.append(ListedRun(Path(file), RUNS.read_header(Path(file))))
        else:
            listed += readable_runs(open_project(file))
    chosen = [
        run.path
        for run in listed
        if task in (None, run.summary.task) and (not agent or run.summary.agent in agent)
    ]
    if listed and not chosen:
        known = ", ".join(sorted({f"{run.summary.agent} on {run.summary.task}" for run in listed}))
        raise WorkbenchError(f"No run has that task and agent. There are runs of {known}.")
    result = comparison.compare(chosen, band, episodes)
    if as_json:
        groups = [{"group": g.label, "settings": g.settings} | g.figures() for g in result.groups]
        print(json.dumps({"groups": groups, "warnings": result.warnings}))
    else:
        headings, rows = result.in_words()
        print(aligned([headings, *rows]))
    warn(result.warnings)
    for output in outputs or ():
        if output.suffix.lower() == ".csv":
            save_csv(result.table(), output)
        else:
            save_figure(result.figure(log), output)
        tell(f"Wrote {output}")
    if outputs:
        tell(result.caption)


def report(
    file: RunOrFile,
    outputs: Annotated[
        list[Path],
        typer.Option("-o", "--output", metavar="FILE", help=".html, .png, .svg, .pdf or .csv."),
    ],
    more: Annotated[
        list[str] | None, typer.Argument(metavar="[RESULT...]", help="More, for the same page.")
    ] = None,
    table: Annotated[
        Literal["curves", "evaluations", "values", "history", "findings"],
        typer.Option(help="What a .csv file holds."),
    ] = "curves",
    state: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Plot or list the history of this state's values."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write results as one HTML report, or a run's curves as a figure or its tables as CSV."""
    is_a_run = not more and (RUNS.owns(file) or not is_result_file(file))
    check_outputs(overwrite, *((path, () if is_a_run else ("html", "htm")) for path in outputs))
    if not is_a_run:
        results = [load_result(result_path(each)) for each in (file, *(more or ()))]
        for output in outputs:
            save_report(results, output)
            tell(f"Wrote {output}")
        return
    run = find_run(file)
    if project := run.path and project_of(run.path):
        run = run.checked_against(project)
    if state and state > (states := len(run.table.states)):
        raise typer.BadParameter(f"The run has {states} states.", param_hint="--state")
    for output in outputs:
        suffix = output.suffix.lower()
        if suffix in (".html", ".htm"):
            save_report(run, output)
        elif suffix == ".csv":
            save_csv(
                history_table(run.table, state - 1) if state else run_table(run, table), output
            )
        else:
            save_figure(
                history_figure(run.table, state - 1) if state else curves_figure(run), output
            )
        tell(f"Wrote {output}")
