"""The commands that list, make, check and export files."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import (
    FAULTY_FILE,
    Changes,
    File,
    Overwrite,
    TaskName,
    check_outputs,
    prepare,
    project_path,
    report,
    tell,
)
from workbench.errors import FileError
from workbench.project import SUFFIX, open_project, save_project
from workbench.project.checking import check_every_task
from workbench.project.examples import GROUPS, example_description, example_tasks
from workbench.project.file import new_project
from workbench.tasks.table import read_screens

ModelName = Annotated[
    str | None, typer.Option("--model", metavar="NAME", help="One of the file's models.")
]


def examples() -> None:
    """List the examples. An example's name works wherever FILE does."""
    print("\n\n".join("\n".join([title, *map(_entry, names)]) for title, names in GROUPS.items()))


def _entry(name: str) -> str:
    tasks = example_tasks(name)
    listed = f" Tasks: {', '.join(tasks)}." * (len(tasks) > 1)
    return f"  {name:<23}{example_description(name)}{listed}"


def new(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The project to create.")],
    start: Annotated[
        str | None, typer.Option("--from", metavar="EXAMPLE", help="An example or file to copy.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Create a project."""
    path = project_path(file)
    check_outputs(overwrite, (path, ()))
    save_project(open_project(start) if start else new_project(), path)
    print(path)


def check(file: File, model: ModelName = None) -> None:
    """Check a project, a model, a POMDP, a list of screens, a table or a stored result."""
    try:
        if Path(file).suffix.lower() in ("", SUFFIX, ".lisp") or not _checks_as_data(file):
            project = open_project(file)
            project = project.changed(model_name=model) if model else project
            report(file, check_every_task(project), print)
    except FileError as error:
        print(error)
        raise typer.Exit(FAULTY_FILE) from None
    tell(f"{file}: no errors")


def _checks_as_data(file: str) -> bool:
    """Read a list of screens, a stored result or a table. Return whether the file is one."""
    from workbench.exchange.tables.reading import TABLE_SUFFIXES, read_table
    from workbench.experiments.stored import is_result_file, load_result

    suffix = Path(file).suffix.lower()
    if suffix == ".json":
        read_screens(Path(file))
    elif is_result_file(file):
        load_result(file)
    elif suffix in TABLE_SUFFIXES:
        read_table(file)
    else:
        return False
    return True


def export(
    file: File,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="X.lisp", help="The file to write.")
    ],
    task: TaskName = None,
    model: ModelName = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**64 - 1, metavar="N", help="Overrides :seed.")
    ] = None,
    changes: Changes = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a file that ACT-R 7 loads: the model, its lexicons and the task's screens."""
    from workbench.exchange.lisp_export import export_model, refusals

    check_outputs(overwrite, (output, ()))
    project = prepare(file, changes, ["export"], task=task, model_name=model)
    report(file, refusals(project))
    for note in export_model(project, output, seed).notes:
        tell(f"{file}: warning: {note}")
    print(output)
