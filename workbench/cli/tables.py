"""`workbench table`: shows tables, brings them into a project, and takes them out."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.common import (
    File,
    Overwrite,
    TaskName,
    check_outputs,
    reporting_errors,
    tell,
    wrong_call,
)
from workbench.errors import FileError
from workbench.exchange.tables import exporting, importing
from workbench.exchange.tables.reading import read_table
from workbench.project import SUFFIX, Project, open_project
from workbench.project.locking import write_back
from workbench.project.schema import ProjectSettings
from workbench.tables import Table, aligned, column_values, save_csv

_SHOWN_ROWS, _WIDEST = 20, 30


class Rows(StrEnum):
    trials = "trials"
    held_out = "held-out"
    screens = "screens"


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(f"--{name}", metavar=metavar, help=text)


Source = Annotated[Path, typer.Argument(metavar="TABLE", help="A CSV, TSV or XLSX file.")]
Into = Annotated[str | None, _option("into", "FILE", "The project. Without it, only a preview.")]
Columns = Annotated[list[str] | None, _option("column", "HEADING=ROLE", "Overrule a guess.")]
Where = Annotated[Rows, typer.Option("--as", help="Which of the task's lists.")]
Sheet = Annotated[str | None, _option("sheet", "NAME", "Of a workbook.")]
Encoding = Annotated[str | None, _option("encoding", "NAME", "Such as cp1252.")]
Separator = Annotated[
    str | None, _option("separator", "NAME", "tab, semicolon, comma, bar, space or none.")
]
Decimal = Annotated[str | None, _option("decimal", "MARK", "point or comma.")]
HeadingRow = Annotated[int | None, _option("heading-row", "N", "0 if there are no headings.")]


def show(
    source: Source,
    sheet: Sheet = None,
    encoding: Encoding = None,
    separator: Separator = None,
    decimal: Decimal = None,
    heading_row: HeadingRow = None,
) -> None:
    """Print the first rows of a table, as it is read."""
    table = _read(source, sheet, encoding, separator, decimal, heading_row)
    _print(table)
    tell("\n".join([f"Rows: {len(table):,}.", *table.attrs["notes"]]))


def trials(
    source: Source,
    into: Into = None,
    task: Annotated[str | None, _option("task", "NAME", "A new name makes a new task.")] = None,
    column: Columns = None,
    where: Where = Rows.trials,
    append: Annotated[bool, typer.Option("--append", help="Keep the task's own rows.")] = False,
    unit: Annotated[str | None, _option("unit", "UNIT", "Of the time-outs: s or ms.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    separator: Separator = None,
    decimal: Decimal = None,
    heading_row: HeadingRow = None,
) -> None:
    """Make a task's trials from a table with a row for each."""
    table = _read(source, sheet, encoding, separator, decimal, heading_row)
    options: dict[str, Any] = {"task": task, "where": where.name}
    done = _import(
        importing.import_trials, table, into, column, unit=unit, append=append, **options
    )
    _finish(done, into, lambda: exporting.trials_table(done.project, **options))


def human(
    source: Source,
    into: Into = None,
    task: TaskName = None,
    column: Columns = None,
    name: Annotated[str | None, _option("name", "NAME", "Of the measure.")] = None,
    of: Annotated[str | None, _option("of", "COLUMN", "What is measured: rt, correct…")] = None,
    unit: Annotated[str | None, _option("unit", "UNIT", "s, ms, proportion or percent.")] = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    separator: Separator = None,
    decimal: Decimal = None,
    heading_row: HeadingRow = None,
) -> None:
    """Give a task people's data: condition means, participants' means or single trials."""
    table = _read(source, sheet, encoding, separator, decimal, heading_row)
    options = {"task": task, "name": name, "of": of, "unit": unit}
    done = _import(importing.import_human_data, table, into, column, **options)
    _finish(done, into, lambda: exporting.means_table(done.project, done.name, task))


def lexicon(
    source: Source,
    into: Into = None,
    column: Columns = None,
    name: Annotated[str | None, _option("name", "NAME", "By default, the file's.")] = None,
    slot: Annotated[str, _option("slot", "NAME", "The slot that holds the words.")] = "form",
    kind: Annotated[str | None, _option("type", "NAME", "The chunk type; by default word.")] = None,
    scale: Annotated[str | None, _option("scale", "SCALE", "linear, log10, ln or zipf.")] = None,
    uses: Annotated[float | None, _option("uses", "N", "Past uses per unit of frequency.")] = None,
    skip_incomplete: Annotated[
        bool, typer.Option("--skip-incomplete", help="Skip rows without a word or a frequency.")
    ] = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    separator: Separator = None,
    decimal: Decimal = None,
    heading_row: HeadingRow = None,
) -> None:
    """Make a lexicon from a table of words and their frequencies."""
    table = _read(source, sheet, encoding, separator, decimal, heading_row)
    options = {"name": name, "slot": slot, "type": kind, "scale": scale, "uses": uses}
    done = _import(
        importing.import_lexicon, table, into, column, skip_incomplete=skip_incomplete, **options
    )
    _finish(done, into, lambda: exporting.lexicon_table(done.project, done.name))


def export(
    file: File,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="CSV", help="The new file.")],
    task: TaskName = None,
    where: Where = Rows.trials,
    lexicon: Annotated[str | None, _option("lexicon", "NAME", "That, and not trials.")] = None,
    measure: Annotated[str | None, _option("measure", "NAME", "People's means on that.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a task's trials, people's means or a lexicon as CSV."""
    check_outputs(overwrite, (output, ["csv"]))
    project = open_project(file)
    with wrong_call():
        if lexicon is not None:
            table = exporting.lexicon_table(project, lexicon)
        elif measure is not None:
            table = exporting.means_table(project, measure, task)
        else:
            rows: Any = where.name
            table = exporting.trials_table(project, task, rows)
    save_csv(table, output)
    print(output)


def _read(source: Path, *choices: Any) -> Table:
    names = "sheet", "encoding", "separator", "decimal", "heading_row"
    with wrong_call():
        return read_table(source, **dict(zip(names, choices, strict=True)))


def _import(
    call: Callable[..., importing.ImportedTable],
    table: Table,
    into: str | None,
    column: list[str] | None,
    **options: Any,
) -> importing.ImportedTable:
    project = open_project(into) if into else Project(ProjectSettings())
    roles = {}
    for each in column or ():
        heading, equals, role = each.rpartition("=")
        if not equals:
            raise typer.BadParameter(f"Write {each}=ROLE.", param_hint="--column")
        roles[heading.strip()] = role
    with wrong_call():
        done = call(project, table, roles, **options)
    if into:
        if project.path and project.path.suffix.lower() != SUFFIX:
            remedy = f"Make one: workbench new NAME --from {into}"
            raise FileError(into, f"Only a project can hold a table. {remedy}")
        write_back(project, done.project)
    return done


def _finish(done: importing.ImportedTable, into: str | None, result: Callable[[], Table]) -> None:
    if into:
        print(into)
    else:
        _print(result())
    tell("\n".join(done.notes))


def _print(table: Table) -> None:
    columns = [column_values(table, at, _SHOWN_ROWS) for at in range(table.shape[1])]
    rows = [tuple(table.columns), *zip(*columns, strict=True)]
    print(aligned([list(map(_printable, row)) for row in rows]))


def _printable(cell: object) -> str:
    text = "" if cell is None else str(cell)
    text = "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text[: _WIDEST + 1])
    return text if len(text) <= _WIDEST else f"{text[: _WIDEST - 1]}…"


app = typer.Typer(help="Trials, people's data and lexicons, from and to spreadsheets.")
for command in (show, trials, human, lexicon, export):
    app.command()(reporting_errors(command))
