"""Puts what a table holds into a project. `columns` gives roles by heading; others are guessed."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from workbench.errors import SettingError
from workbench.exchange.tables.columns import (
    DATA_FRAME,
    source_of,
)
from workbench.exchange.tables.headings import ChosenRoles, slot_name
from workbench.exchange.tables.human import human_data_in
from workbench.exchange.tables.human_roles import likeliest_measure, new_measure
from workbench.exchange.tables.lexicons import lexicon_in
from workbench.exchange.tables.reading import CLIPBOARD, read_table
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
    """Replace the trials of a task, which may be new. By default, it is the chosen one."""
    rows, notes = trials_in(_read(source), columns, unit, kind_in(where))
    name = task or project.task_name or "task"
    old = project.settings.tasks.get(name) or TableTask()
    if not isinstance(old, TableTask):
        problem = f"This task is a {old.TITLE}, and has no trials. Choose another."
        raise SettingError(f"tasks.{name}", problem)
    rows = (*getattr(old, where), *rows) if append else rows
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
    source: TableSource,
    columns: ChosenRoles = None,
    *,
    task: str | None = None,
    name: str | None = None,
    of: str | None = None,
    unit: Unit | None = None,
) -> ImportedTable:
    """Give data to the task's measure with that `name` or `of`, or else to a new one."""
    table, old = _read(source), project.task_called(task)
    measures = {each.name: each for each in old.measures}
    new = new_measure(of) if of else likeliest_measure(table)
    alike = (each.name for each in old.measures if (each.of, each.equals) == (new.of, None))
    name = name or next(alike, new.name)
    measure = measures.get(name) or new.model_copy(update={"name": name})
    if of and of != measure.of:
        raise SettingError(name, f"This is a measure of {measure.of}. Choose another name.")
    measures[name], notes = human_data_in(table, measure, old, columns, unit)
    changed = project.with_task({"measures": tuple(measures.values())}, task)
    return ImportedTable(changed, name, [f"{name}: {notes[0]}", *notes[1:]])


def import_lexicon(
    project: Project,
    source: TableSource,
    columns: ChosenRoles = None,
    *,
    name: str | None = None,
    **options: Any,
) -> ImportedTable:
    """Add a lexicon, or replace that of the same name. The options are those of `lexicon_in`."""
    table = _read(source)
    lexicon, notes = lexicon_in(table, columns, **options)
    file = source_of(table)
    name = name or ("words" if file in (CLIPBOARD, DATA_FRAME) else slot_name(Path(file).stem))
    return ImportedTable(project.replaced({("lexicons", name): lexicon}), name, notes)


def _read(source: TableSource) -> Table:
    return read_table(source) if isinstance(source, str | PathLike) else source.rename(columns=str)
