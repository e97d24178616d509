"""The command that imports a pyactr script."""

import json
from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer

from workbench.cli.common import FAULTY_FILE, AsJson, Overwrite, check_outputs, project_path, tell
from workbench.exchange.pyactr.importing import DEFAULT_SECONDS, import_pyactr
from workbench.project import SUFFIX, save_project


def import_script(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A pyactr script or notebook.")],
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[-- ARGUMENT...]", help="For the script itself.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="By default, beside the script."),
    ] = None,
    trust: Annotated[bool, typer.Option("--trust", help="Agree to run the script.")] = False,
    time_limit: Annotated[
        float, typer.Option(metavar="S", min=0.1, max=86_400, help="Seconds for the script.")
    ] = DEFAULT_SECONDS,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Make a project of a pyactr script, by running it up to its first simulation."""
    path = project_path(output or source.parent / f"{source.stem}{SUFFIX}")
    check_outputs(overwrite, (path, ()))
    imported = import_pyactr(source, trust=trust, time_limit=time_limit, arguments=arguments or ())
    save_project(imported.project, path)
    if as_json:
        notes = [note._asdict() for note in imported.notes]
        print(json.dumps({"file": str(path), "rules": imported.rules, "notes": notes}))
    else:
        print(path)
        tell(f"Imported {imported.summary()}.")
        for note in imported.notes:
            tell(fill(f"- {note}", 100, subsequent_indent="  ", break_on_hyphens=False))
    if imported.has_errors:
        raise typer.Exit(FAULTY_FILE)
