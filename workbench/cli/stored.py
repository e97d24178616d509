"""The commands that work on stored results of every kind: runs, sweeps, simulations and fits."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.common import AsJson, File, Overwrite, check_outputs, tell, warn
from workbench.cli.experiments import Figure, Means, Trials, check_exports, present
from workbench.errors import FileError
from workbench.experiments.individual.results import IndividualFits
from workbench.experiments.stored import (
    FITS,
    delete_result,
    is_result_file,
    kind_of,
    label_result,
    list_results,
    load_result,
)
from workbench.experiments.sweeps import wording as sweep_wording
from workbench.experiments.sweeps.results import Sweep
from workbench.project import open_project, save_project
from workbench.project.locking import write_back
from workbench.project.store import Listed, project_of, undelete_result
from workbench.reports import wording as run_wording
from workbench.training.runs.file import find_run
from workbench.training.runs.run import Run

ResultFile = Annotated[
    str, typer.Argument(metavar="RESULT", help="A result's file, or a project for its latest run.")
]
ResultFiles = Annotated[list[Path], typer.Argument(metavar="RESULT...", help="Results' files.")]
Against = Annotated[
    str | None,
    typer.Option("--project", metavar="FILE", help="By default, the one that it is stored with."),
]


def results(
    file: File,
    deleted: Annotated[bool, typer.Option("--deleted", help="List the deleted ones.")] = False,
    as_json: AsJson = False,
) -> None:
    """List a project's stored runs, sweeps, simulations and fits, oldest first."""
    project = open_project(file)
    (listed, damaged), entries = list_results(project, deleted), []
    for each in listed:
        try:
            entries.append(_entry(each, load_result(each.path, project).warnings))
        except FileError as error:
            damaged.append(error)
    for fault in damaged:
        tell(fault)
    text = "\n".join(map(_lines, entries)) or "No results yet."
    print(json.dumps({"results": entries}) if as_json else text)


def _entry(listed: Listed[Any], warnings: list[str]) -> dict[str, Any]:
    header = listed.summary
    common = {"task", "seed", "started", "versions", "name", "note"}
    return {
        "kind": kind_of(listed.path).noun,
        "headline": header.headline,
        **header.model_dump(mode="json", include=common),
        "running": listed.running,
        "warnings": warnings,
        "file": str(listed.path),
    }


def _lines(entry: dict[str, Any]) -> str:
    started = f"started {entry['started'][:16].replace('T', ' ')}" + ", running" * entry["running"]
    warnings = (f"warning: {text}" for text in entry["warnings"])
    lines = entry["headline"], *entry["note"].splitlines(), started, *warnings, entry["file"]
    return "\n  ".join(lines)


def result_path(file: str) -> Path:
    """Return a result's file. A project stands for its latest run."""
    return Path(file) if is_result_file(file) else find_run(file).path or Path(file)


def show(
    file: ResultFile,
    project: Against = None,
    trials: Trials = None,
    means: Means = None,
    figure: Figure = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Show a stored result again, and say if its project has changed since."""
    check_exports(trials, means, figure, overwrite)
    result = load_result(result_path(file), open_project(project) if project else None)
    if not isinstance(result, Run | Sweep):
        present(result, as_json, trials, means, figure)
    elif trials or means or figure:
        command = "report" if isinstance(result, Run) else "sweep"
        raise typer.BadParameter(f"This is no simulation or fit. Export it with `{command}`.")
    elif as_json:
        print(json.dumps(result.as_json()))
    elif isinstance(result, Run):
        print(run_wording.describe(result))
    else:
        print(sweep_wording.describe(result))
        warn(result.warnings)


def apply(
    file: Annotated[Path, typer.Argument(metavar="FIT", help="A stored fit's file.")],
    project: Against = None,
) -> None:
    """Put a stored fit's values in its project, unless that has changed since."""
    found = FITS.load(file)
    if not (target := open_project(project) if project else project_of(file)):
        raise FileError(file, "Its project cannot be found. Name it with --project.")
    write_back(target, found.apply_to(target))
    tell(f"Changed {target.path}")


def label(
    file: ResultFile,
    name: Annotated[str | None, typer.Option(metavar="TEXT", help="Its name.")] = None,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="A note on it.")] = None,
) -> None:
    """Give a stored result a name or a note. An empty text removes it."""
    if name is None and note is None:
        raise typer.BadParameter("Give --name, --note or both.")
    print(label_result(result_path(file), name, note).header.headline)


def delete(files: ResultFiles) -> None:
    """Move stored results to the folder `deleted` beside them."""
    for file in files:
        tell(f'Deleted. Bring it back with: workbench undelete "{delete_result(file)}"')


def undelete(files: ResultFiles) -> None:
    """Bring deleted results back. `workbench results FILE --deleted` lists them."""
    for file in files:
        tell(f"Brought back {undelete_result(file)}")


def restore_project(
    file: ResultFile,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="A new project.")],
    person: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Of `fit --each`: with this person's values and trials."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the project as it was for a stored result."""
    check_outputs(overwrite, (output, ()))
    result = load_result(result_path(file))
    if person is not None and not isinstance(result, IndividualFits):
        raise typer.BadParameter("--person is only for the result of `fit --each`. Leave it out.")
    save_project(result.project if person is None else result.project_of(person), output)
    tell(f"Wrote {output}")
