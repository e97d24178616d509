"""The command with which a person does a project's task."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.common import (
    Changes,
    File,
    Overwrite,
    TaskName,
    Trust,
    check_outputs,
    prepare,
    tell,
)
from workbench.errors import FileError
from workbench.files import check_writable
from workbench.names import counted
from workbench.project import SUFFIX, open_project
from workbench.project.locking import write_back
from workbench.tables import column_values, csv_bytes, save_csv
from workbench.tasks.person import with_trials


def participate(
    context: typer.Context,
    file: File,
    name: Annotated[str, typer.Option(help="What the person is called in the table.")] = "",
    task: TaskName = None,
    trials: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write the trials here.")
    ] = None,
    add: Annotated[
        bool, typer.Option("--add", help="Add the trials to the project's people's trials.")
    ] = False,
    overwrite: Overwrite = False,
    changes: Changes = None,
    trust: Trust = False,
) -> None:
    """Do the task yourself, in a window. The trials are printed as CSV."""
    check_outputs(overwrite, (trials, ["csv"]))
    if trials:
        check_writable(trials.parent)
    if add and not (Path(file).is_file() and file.endswith(SUFFIX)):
        raise FileError(file, "--add needs a project file of your own. Make one: workbench new.")
    project = prepare(file, changes, ["simulate"], trust, task=task)
    table = context.obj.participate(project, name)
    if trials:
        save_csv(table, trials)
    else:
        sys.stdout.write(csv_bytes(table).decode("utf-8-sig"))
    if add and len(table):
        columns = list(table.columns)
        cells = zip(*(column_values(table, at) for at in range(len(columns))), strict=True)
        rows = [dict(zip(columns, values, strict=True)) for values in cells]
        saved = open_project(file)  # As it is now, and without this command's changes.
        people = saved.task_called(project.task_name).people
        people = people.model_copy(update={"data": with_trials(people, columns, rows)})
        write_back(saved, saved.with_task({"people": dict(people)}, project.task_name))
        tell(f"Added {counted(len(rows), 'trial')} to {file}.")
