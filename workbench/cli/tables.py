"""`workbench table`: shows tables, brings them into a project, and takes them out."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from enum import StrEnum
from pathlib import Path
from shlex import quote
from typing import Annotated, Any, cast

import typer

from workbench.cli.common import (
    AsJson,
    File,
    Overwrite,
    TaskName,
    check_outputs,
    parse_changes,
    reporting_errors,
    tell,
    wrong_call,
)
from workbench.errors import FileError
from workbench.exchange.tables import exporting, importing
from workbench.exchange.tables.human import HumanImport, HumanOptions, conditions_json, counts_json
from workbench.exchange.tables.human_values import Question
from workbench.exchange.tables.reading import read_table, read_tables
from workbench.project import SUFFIX, Project, open_project
from workbench.project.locking import write_back
from workbench.project.schema import ProjectSettings
from workbench.settings import validate
from workbench.tables import Table, aligned, column_values, save_csv
from workbench.tasks.measuring import kept_people, measures_with_people, people_remarks
from workbench.tasks.people import People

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
Exclusions = Annotated[list[str] | None, _option("set", "KEY=VALUE", "An exclusion: slowest=2.")]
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
    sources: Annotated[list[Path], typer.Argument(metavar="TABLE...", help="Files or folders.")],
    into: Into = None,
    task: TaskName = None,
    column: Columns = None,
    value: Annotated[
        list[str] | None, _option("value", "HEADING:OLD=NEW", "Replace a value in a column.")
    ] = None,
    only: Annotated[
        list[str] | None, _option("only", "HEADING=VALUE", "Only such rows are trials.")
    ] = None,
    without: Annotated[list[str] | None, _option("without", "ROLE", "No column has it.")] = None,
    name: Annotated[str | None, _option("name", "NAME", "Of the measure.")] = None,
    of: Annotated[str | None, _option("of", "COLUMN", "What is measured: rt, correct…")] = None,
    unit: Annotated[str | None, _option("unit", "UNIT", "s, ms, proportion or percent.")] = None,
    changes: Exclusions = None,
    as_json: AsJson = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    separator: Separator = None,
    decimal: Decimal = None,
    heading_row: HeadingRow = None,
) -> None:
    """Give a task people's data: single trials, participants' means or condition means."""
    table = _read(sources, sheet, encoding, separator, decimal, heading_row)
    project = _opened(into)
    values: dict[str, dict[str, str]] = defaultdict(dict)
    for place, new in _pairs(value, "--value", "NEW"):
        heading, old = _value_parts(place, table)
        values[heading][old] = new
    kinds = defaultdict(list)
    for heading, kind in _pairs(only, "--only", "VALUE"):
        kinds[heading].append(kind)
    roles = dict(_pairs(column, "--column", "ROLE"))
    options = HumanOptions(roles, name, of, cast(Any, unit), values, kinds, without or ())
    with wrong_call():
        changed = _excluding(project, task, changes)
        try:
            data = HumanImport(table, changed.task_called(task), options).read()
        except Question as asked:
            raise FileError(asked.path, _with_options(asked), asked.line, asked.column) from None
        changed = changed.with_task(data.changes, task)
    _save(into, project, changed)
    if as_json:
        print(json.dumps(data.as_json()))
    elif into:
        print(into)
    else:
        _print(exporting.measure_table(data.measure))
    tell("\n".join(data.notes))


def people(
    file: File,
    task: TaskName = None,
    changes: Exclusions = None,
    apply: Annotated[bool, typer.Option("--apply", help="Save the exclusions.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print how many of people's trials the exclusions keep, and each measure's means."""
    project = open_project(file)
    with wrong_call():
        changed = _excluding(project, task, changes)
        own = changed.task_called(task)
    if not own.people.data:
        raise FileError(
            file, "The task has no trials of people. Import some: workbench table human"
        )
    kept, measures = kept_people(own.people), measures_with_people(own)
    _save(file if apply else None, project, changed)
    if as_json:
        found = [{"name": each.name, "conditions": conditions_json(each)} for each in measures]
        print(
            json.dumps(counts_json(len(kept.rows), kept.count, kept.excluded) | {"measures": found})
        )
    else:
        print(f"{kept.summary} {own.people.method}".strip())
        for measure in (each for each in measures if each.human):
            print(f"\n{measure.title}")
            _print(exporting.measure_table(measure))
    for remark in people_remarks(own):
        tell(remark)


def _excluding(project: Project, task: str | None, changes: list[str] | None) -> Project:
    if not changes:
        return project
    given = {
        key.removeprefix("people.").replace("-", "_"): value
        for key, value in parse_changes(changes).items()
    }
    people = validate(People, dict(project.task_called(task).people) | given, "people")
    return project.with_task({"people": people}, task)


def _value_parts(place: str, table: Table) -> tuple[str, str]:
    """Split HEADING:OLD, where either may have a colon of its own."""
    own = [h for h in table.columns if place.casefold().startswith(f"{h.casefold()}:")]
    heading = max(own, key=len) if own else place.partition(":")[0]
    if heading == place:
        raise typer.BadParameter("Write HEADING:OLD=NEW.", param_hint="--value")
    return heading, place[len(heading) + 1 :].strip()


def _with_options(asked: Question) -> str:
    """Return a question with the options that answer it."""
    first, role = next(iter(asked.choices)), asked.subject.removeprefix("by.")
    if asked.about == "role":
        example = f"--column HEADING={role}, or --without {role} if none has"
    elif asked.about == "rows":
        example = f"--only {quote(f'{asked.subject}=VALUE')}, once for each kind"
    else:
        example = f"--value {quote(f'{asked.subject}:{first}=')}, with any new value after the ="
    return f"{asked.problem} Write {example}."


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
    of_people: Annotated[bool, typer.Option("--people", help="People's kept trials.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a task's trials, people's trials or means, or a lexicon as CSV."""
    check_outputs(overwrite, (output, ["csv"]))
    project = open_project(file)
    with wrong_call():
        if lexicon is not None:
            table = exporting.lexicon_table(project, lexicon)
        elif of_people:
            table = exporting.people_table(project, task)
        elif measure is not None:
            table = exporting.means_table(project, measure, task)
        else:
            rows: Any = where.name
            table = exporting.trials_table(project, task, rows)
    save_csv(table, output)
    print(output)


def _read(source: Path | list[Path], *choices: Any) -> Table:
    names = "sheet", "encoding", "separator", "decimal", "heading_row"
    how = dict(zip(names, choices, strict=True))
    with wrong_call():
        return read_table(source, **how) if isinstance(source, Path) else read_tables(source, **how)


def _pairs(given: list[str] | None, option: str, right: str) -> Iterator[tuple[str, str]]:
    for each in given or ():
        left, equals, value = each.rpartition("=")
        if not equals:
            raise typer.BadParameter(f"Write {each}={right}.", param_hint=option)
        yield left.strip(), value.strip()


def _opened(into: str | None) -> Project:
    return open_project(into) if into else Project(ProjectSettings())


def _save(into: str | None, project: Project, changed: Project) -> None:
    if into:
        if project.path and project.path.suffix.lower() != SUFFIX:
            remedy = f"Make one: workbench new NAME --from {into}"
            raise FileError(into, f"Only a project can hold a table. {remedy}")
        write_back(project, changed)


def _import(
    call: Callable[..., importing.ImportedTable],
    table: Table,
    into: str | None,
    column: list[str] | None,
    **options: Any,
) -> importing.ImportedTable:
    project, roles = _opened(into), dict(_pairs(column, "--column", "ROLE"))
    with wrong_call():
        done = call(project, table, roles, **options)
    _save(into, project, done.project)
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
for command in (show, trials, human, people, lexicon, export):
    app.command()(reporting_errors(command))
