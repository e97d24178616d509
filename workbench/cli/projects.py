"""The commands that list, make and check files."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import FAULTY_FILE, File, report, tell
from workbench.errors import FileError
from workbench.project import SUFFIX, example_names, open_project, save_project
from workbench.project.checking import check_every_task
from workbench.project.file import new_project
from workbench.studies.run_file import RUN_SUFFIX, load_run
from workbench.tables.reading import TABLE_SUFFIXES, read_table
from workbench.tasks.screens import read_screens


def examples() -> None:
    """List the examples. An example's name works wherever FILE does."""
    for name in example_names():
        settings = open_project(name).settings
        print(f"{name:<20}{settings.description} Tasks: {', '.join(settings.tasks)}.")


def new(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The project to create.")],
    start: Annotated[
        str | None, typer.Option("--from", metavar="EXAMPLE", help="An example or file to copy.")
    ] = None,
) -> None:
    """Create a project."""
    path = file if file.suffix else file.with_name(file.name + SUFFIX)
    if path.exists():
        raise FileError(path, "This file exists already and was left alone. Choose another name.")
    save_project(open_project(start) if start else new_project(), path)
    print(path)


def check(file: File) -> None:
    """Check a project, a model, a POMDP, a list of screens, a table or a stored run."""
    suffix = Path(file).suffix.lower()
    try:
        if suffix == ".json":
            read_screens(Path(file))
        elif suffix == RUN_SUFFIX:
            load_run(file)
        elif suffix in TABLE_SUFFIXES:
            read_table(file)
        else:
            report(file, check_every_task(open_project(file)), print)
    except FileError as error:
        print(error)
        raise typer.Exit(FAULTY_FILE) from None
    tell(f"{file}: no errors")
