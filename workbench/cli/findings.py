"""The commands that read a stored run: its audit, and its policy as productions."""

import json
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import FAULTY_FILE, AsJson, Overwrite, Trust, check_outputs, tell
from workbench.cli.results import RunOrFile
from workbench.errors import FileError, WorkbenchError
from workbench.project import SUFFIX, Project, open_project
from workbench.project.locking import write_back
from workbench.reports.wording import describe, describe_induction
from workbench.training.audit.auditing import audit_run, why_no_audit
from workbench.training.induction import induction
from workbench.training.runs.file import RUNS, find_run


def audit(file: RunOrFile, trust: Trust = False, as_json: AsJson = False) -> None:
    """List everything that the audit finds in a run."""
    run = find_run(file, trust)
    if run.summary.status == "failed":
        raise WorkbenchError("This run failed, so it has no policy to audit. Train again.")
    if reason := why_no_audit(run.project):
        raise WorkbenchError(reason)
    run = run if run.summary.is_audited else audit_run(run)
    print(json.dumps(run.as_json()) if as_json else describe(run, every_finding=True))


def induce(
    file: RunOrFile,
    apply: Annotated[bool, typer.Option("--apply", help="Change the project's model.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Write a .lisp or .actrproj file."),
    ] = None,
    overwrite: Overwrite = False,
    unverified: Annotated[
        bool, typer.Option("--unverified", help="Write the rules even if they fail the task.")
    ] = False,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Write a learned policy as conditions of the rules, and show the change to the model."""
    check_outputs(overwrite, (output, ()))
    run = find_run(file, trust)
    home = _home(file) if apply else None
    result = induction.induce(run)
    text = f"{run.summary.headline}\n\n{describe_induction(result)}"
    print(json.dumps(result.as_json()) if as_json else text)
    if (home or output) and result.writable and not (result.verified or unverified):
        raise WorkbenchError(
            "The induced model is not verified, so nothing was written. To write it all the same,"
            " add --unverified."
        )
    if output:
        result.export(output, overwrite)
        tell(f"Wrote {output}")
    if home and home.path:
        write_back(home, result.apply_to(home))
        tell(f"Changed {home.path}")
    if not result.writable:
        raise typer.Exit(FAULTY_FILE)


def _home(file: str) -> Project:
    """Return the project to change: the one named, or the one beside the run's folder."""
    path = Path(file)
    if RUNS.owns(path):
        path = path.absolute().parent.with_suffix(SUFFIX)
    if not path.is_file():
        raise FileError(
            file, f"There is no project file to change. Write a new one with -o NAME{SUFFIX}."
        )
    return open_project(path)
