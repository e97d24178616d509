"""The command that makes a project whose task is a script written for ACT-R."""

import json
from pathlib import Path
from textwrap import indent
from typing import Annotated

import typer

from workbench.cli.common import (
    ActrHome,
    AsJson,
    Overwrite,
    assignment_parts,
    cancel_on_interrupt,
    check_outputs,
    project_path,
    tell,
    wrong_call,
)
from workbench.exchange.scripts import importing
from workbench.exchange.scripts.sample import UNREAD, ScriptSample, examples_of
from workbench.jobs import Progress
from workbench.project import SUFFIX, save_project
from workbench.tables import aligned

_ROWS_SHOWN, _LINES_SHOWN = 8, 12


def import_script(
    file: Annotated[
        str, typer.Argument(metavar="FILE.py", help="A script that has `import actr`.")
    ],
    call: Annotated[
        str, typer.Option(metavar="CODE", help='What runs one participant, as in "task(20, 8)".')
    ] = "",
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Say what the result means: rt=PATH."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="By default, in the current folder."),
    ] = None,
    trust: Annotated[bool, typer.Option("--trust", help="Agree to run the script.")] = False,
    actr_home: ActrHome = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Make a project whose task is an experiment written for ACT-R's actr.py."""
    path = project_path(output or Path(f"{Path(file).stem}{SUFFIX}"))
    check_outputs(overwrite, (path, [SUFFIX[1:]]))
    pairs = (assignment_parts(each, "--set") for each in assignments or ())
    settings = {key.replace("-", "_"): value for key, value in pairs}
    with wrong_call(), cancel_on_interrupt(Progress()) as progress:
        imported = importing.import_script(
            file, call, trust=trust, actr_home=actr_home, progress=progress, **settings
        )
    save_project(imported.project, path)
    task, sample = imported.task, imported.sample
    if as_json:
        meaning = {name: getattr(task, name) for name in UNREAD}
        trials = sample.table(task) if sample else []
        print(json.dumps({"file": str(path), **meaning, "trials": trials, "notes": imported.notes}))
        return
    print(path)
    if sample:
        _describe(imported, sample)
    for note in imported.notes:
        tell(f"- {note}")


def _describe(imported: importing.ScriptProject, sample: ScriptSample) -> None:
    task, lines = imported.task, sample.text().splitlines()
    more = ["…"] * (len(lines) > _LINES_SHOWN)
    tell("The call returned:\n" + indent("\n".join([*lines[:_LINES_SHOWN], *more]), "  "))
    counts = [(path, f"{count:,}") for path, count in sample.row_choices.items()]
    tell(f"What could give the rows, and how many:\n{aligned(counts, '  ')}")
    columns = [(path, examples_of(v)) for path, v in sample.column_choices(task.rows).items()]
    tell(f"What could give a column of {task.rows}:\n{aligned(columns, '  ')}")
    table = imported.trials.head(_ROWS_SHOWN).to_string(index=False)
    tell(f"With {importing.meaning(task)}, the trial table begins:\n{indent(table, '  ')}")
