"""Puts what a table holds into a project. `columns` gives roles by heading; others are guessed."""

from collections.abc import Collection, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from workbench.errors import SettingError
from workbench.exchange.tables.columns import DATA_FRAME, source_of
from workbench.exchange.tables.headings import ChosenRoles, slot_name
from workbench.exchange.tables.human import HumanImport, HumanOptions
from workbench.exchange.tables.lexicons import lexicon_in
from workbench.exchange.tables.reading import CLIPBOARD, read_table, read_tables
from workbench.exchange.tables.trials import TrialList, kind_in, trials_in
from workbench.exchange.tables.units import Unit
from workbench.project import Project
from workbench.tables import Table
from workbench.tasks.screens import Screen
from workbench.tasks.table import TableTask
from workbench.tasks.task import ModelTask

TableSource: TypeAlias = "Table | str | Path"


class ImportedTable(NamedTuple):
    project: Project
    name: str  # Of the task, the measure or the lexicon.
    notes: list[str]  # How the table was understood.


def import_trials(
    project: Project,
    source: TableSource,
    columns: ChosenRoles = None,
    *,
    task: str | None = None,
    where: TrialList = "trials",
    append: bool = False,
    unit: Unit | None = None,
) -> ImportedTable:
    r"""Give a task the trials of a table that has a row for each.

    Parameters
    ----------
    project
        The project, which is not changed.
    source
        A CSV, TSV or XLSX file, or a data frame.
    columns
        Roles by heading, such as {"cue": "screen1.text"}. The others are guessed.
    task
        The task, which may be new: by default the chosen one.
    where
        Which of the task's lists to fill.
    append
        Whether to keep the rows that the list has.
    unit
        The unit of the time-outs, "s" or "ms", if the table does not show it.

    Returns
    -------
    ImportedTable
        The new `project`, the `name` of the task, and `notes` on how the table was understood.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> table = workbench.parse_table("word,corrAns\ndog,j\nwug,f\n")
    >>> imported = workbench.import_trials(project, table, task="pilot")
    >>> imported.notes
    ['2 trials.']
    """
    rows, notes = trials_in(_read(source), columns, unit, kind_in(where))
    name = task or project.task_name or "task"
    old = project.settings.tasks.get(name) or TableTask()
    if not isinstance(old, TableTask):
        problem = f"This task is a {old.TITLE}, and has no trials. Choose another."
        raise SettingError(f"tasks.{name}", problem)
    if (earlier := getattr(old, where)) and not append:
        notes = [*notes, f"These rows replace the {len(earlier):,} that the task {name} had."]
    rows = (*earlier, *rows) if append else rows
    return ImportedTable(project.with_task(row_changes(old, where, rows), name), name, notes)


def row_changes(task: ModelTask, where: str, rows: Sequence[Screen]) -> dict[str, Any]:
    """Return the changes that give a task these rows, and any new blocks that they name."""
    if where != "trials" or not task.blocks:
        return {where: rows}
    declared = {"", *(block.name for block in task.blocks)}
    named = task.model_copy(update={"trials": rows, "blocks": ()}).block_list()
    return {where: rows, "blocks": (*task.blocks, *(b for b in named if b.name not in declared))}


def import_human_data(
    project: Project,
    source: "TableSource | Sequence[str | Path]",
    columns: ChosenRoles = None,
    *,
    task: str | None = None,
    name: str | None = None,
    of: str | None = None,
    unit: Unit | None = None,
    values: Mapping[str, Mapping[str, str]] | None = None,
    only: Mapping[str, str | Collection[str]] | None = None,
    without: Collection[str] = (),
) -> ImportedTable:
    r"""Give a task people's data: single trials, which feed every measure, or one measure's means.

    A role is guessed only if one column could have it. Otherwise an error names the choices.

    Parameters
    ----------
    project
        The project, which is not changed.
    source
        A file, a folder, a list of these, or a data frame.
    columns
        Roles by heading, such as {"F": "condition", "Probe.RT": "rt"}.
    task
        The task: by default the chosen one.
    name
        The measure, which may be new: by default the task's own measure of the same thing.
    of
        What was measured, such as "rt" or "correct".
    unit
        "s", "ms", "proportion" or "percent", if the table does not show it.
    values
        Replacements by heading, such as {"F": {"HF": "high"}, "rt": {"999": ""}}.
    only
        The rows that are trials, by their values, such as {"task": "response"}.
    without
        Roles that no column has, such as ["condition"].

    Returns
    -------
    ImportedTable
        The new `project`, the `name` of the measure, and `notes` on which columns were used, and
        which rows were left out.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> table = workbench.parse_table("condition,rt\nword,540\nnon-word,610\n")
    >>> imported = workbench.import_human_data(project, table, name="times")
    >>> [point.mean for point in imported.project.task.measures[0].human]
    [0.54, 0.61]
    """
    paths = [source] if isinstance(source, str | PathLike) else source
    table = read_tables(paths) if isinstance(paths, Sequence) else _read(paths)
    options = HumanOptions(columns, name, of, unit, values or {}, only or {}, without)
    data = HumanImport(table, project.task_called(task), options).read()
    return ImportedTable(project.with_task(data.changes, task), data.measure.name, data.notes)


def import_lexicon(
    project: Project,
    source: TableSource,
    columns: ChosenRoles = None,
    *,
    name: str | None = None,
    **options: Any,
) -> ImportedTable:
    r"""Put the words of a table into a model's memory, with base levels from their frequencies.

    Parameters
    ----------
    project
        The project, which is not changed.
    source
        A CSV, TSV or XLSX file, or a data frame.
    columns
        Roles by heading: "word", "frequency", "slot" or "ignore". The others are guessed.
    name
        The lexicon, which is replaced if it exists: by default the file's name.
    **options
        `slot`, which holds the words ("form"); `skip_incomplete`, for rows without a word or a
        frequency; and a lexicon's settings, such as `type`, `scale` and `uses`.

    Returns
    -------
    ImportedTable
        The new `project`, the `name` of the lexicon, and `notes` on how the table was understood.

    Examples
    --------
    >>> project = workbench.open_project("lexical-decision")
    >>> table = workbench.parse_table("word,frequency\nferry,80\nnewt,2\n")
    >>> imported = workbench.import_lexicon(project, table, name="english")
    >>> imported.notes[0]
    '2 words, with the slots form.'
    """
    table = _read(source)
    lexicon, notes = lexicon_in(table, columns, **options)
    file = source_of(table)
    name = name or ("words" if file in (CLIPBOARD, DATA_FRAME) else slot_name(Path(file).stem))
    if name in project.settings.lexicons:
        notes = [*notes, f"These words replace those that the lexicon {name} had."]
    return ImportedTable(project.replaced({("lexicons", name): lexicon}), name, notes)


def _read(source: TableSource) -> Table:
    return read_table(source) if isinstance(source, str | PathLike) else source.rename(columns=str)
