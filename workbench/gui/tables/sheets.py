"""What a grid edits: the rows of a task's list, or of a lexicon, as cells of text."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from workbench.errors import SettingError
from workbench.exchange.tables import flat
from workbench.exchange.tables.headings import slot_name
from workbench.exchange.tables.importing import row_changes
from workbench.exchange.tables.numbers import AmbiguousNumber, Number, read_number
from workbench.gui.shared.fields import as_text, from_text
from workbench.names import free_name
from workbench.project import Project
from workbench.project.lexicon import FREQUENCY, words_text
from workbench.settings import Settings, unit_of
from workbench.tasks.task import Block, ModelTask

Column = flat.Column

_DOUBTFUL_S = 100  # So long a time is more likely to be meant in milliseconds.


class Sheet:
    """A part of a project that a grid edits. Rows are immutable; columns are named as in `flat`."""

    title: str
    placeholder: str  # What an empty grid says.

    def identity(self, project: Project) -> Hashable:
        """Return a value that changes when the rows are those of another task or lexicon."""
        raise NotImplementedError

    def rows(self, project: Project) -> Sequence[Any]:
        raise NotImplementedError

    def columns(
        self, project: Project, new_rows: Iterable[Any], shown: list[Column]
    ) -> list[Column]:
        raise NotImplementedError

    def heading(self, column: Column) -> tuple[str, str]:
        """Return a column's title and its help."""
        raise NotImplementedError

    def text(self, row: Any, column: Column) -> str:
        raise NotImplementedError

    def blank(self, rows: Sequence[Any]) -> Any:
        raise NotImplementedError

    def edited(self, row: Any, entries: Mapping[Column, str]) -> Any:
        """Return a row with these entries, or raise `SettingError`."""
        raise NotImplementedError

    def written(self, project: Project, rows: Sequence[Any]) -> Project:
        raise NotImplementedError

    def renamed(self, project: Project, column: Column, name: str | None) -> Project:
        """Return the project with an extra column renamed or, given None, removed."""
        raise NotImplementedError


class TaskSheet(Sheet):
    def __init__(
        self, name: str, kind: type[Settings], placeholder: str, usual: Sequence[str]
    ) -> None:
        self.name, self.kind, self.placeholder = name, kind, placeholder
        self.title = ModelTask.model_fields[name].title or name
        self.usual: list[Column] = [(each,) for each in usual]

    def identity(self, project: Project) -> Hashable:
        return project.task_name or "task"

    def rows(self, project: Project) -> Sequence[Any]:
        return getattr(project.model_task, self.name)

    def columns(
        self, project: Project, new_rows: Iterable[Any], shown: list[Column]
    ) -> list[Column]:
        used = (column for row in new_rows for column in flat.cells_of(row))
        return flat.in_order(self.kind, [*self.usual, *shown, *used])

    def heading(self, column: Column) -> tuple[str, str]:
        if flat.is_slot(column):
            return flat.title_of(self.kind, column), "A slot of what is seen, which rules can test."
        return flat.title_of(self.kind, column), flat.field_of(self.kind, column).description

    def text(self, row: Any, column: Column) -> str:
        value = flat.cells_of(row).get(column)
        if isinstance(value, bool):
            return "yes" if value else "no"
        is_long = column[-1] == "timeout" and isinstance(value, float) and value >= _DOUBTFUL_S
        return as_text(value) + " s" * is_long

    def blank(self, rows: Sequence[Any]) -> Any:
        if self.kind is Block:
            return Block(name=free_name("block", [each.name for each in rows]))
        return self.kind()

    def edited(self, row: Any, entries: Mapping[Column, str]) -> Any:
        cells = flat.cells_of(row)
        for column, text in entries.items():
            cells.pop(column, None)
            if text.strip():
                cells[column] = self._value(column, text.strip())
        if self.kind is Block and ("name",) not in cells:
            raise SettingError("", "A block needs a name. Write one, or remove the row.")
        return flat.row_of(self.kind, cells)

    def _value(self, column: Column, text: str) -> Any:
        if flat.is_slot(column):
            return flat.slot_cell(_with_point(text))
        field = flat.field_of(self.kind, column)
        if unit_of(field) != "s":
            return from_text(text, field)
        number = _number(text, "Write seconds like 0.5, or 500 ms.")
        if not number.unit and number.value >= _DOUBTFUL_S:
            raise SettingError("", f"This column is in seconds. Write {text} ms, or {text} s.")
        return number.value / (1000 if number.unit == "ms" else 1)

    def written(self, project: Project, rows: Sequence[Any]) -> Project:
        task = project.model_task
        changes = row_changes(task, self.name, rows)
        if self.kind is Block and len(rows) == len(task.blocks):
            changes |= _trials_in_renamed_blocks(task, rows)
        elif self.kind is Block and not task.blocks:  # Those that the trials name come first.
            names = {"", *(block.name for block in rows)}
            changes["blocks"] = [*(b for b in task.block_list() if b.name not in names), *rows]
        return project.with_task(changes)

    def renamed(self, project: Project, column: Column, name: str | None) -> Project:
        rows = []
        for row in self.rows(project):
            cells = flat.cells_of(row)
            if column in cells:
                value = cells.pop(column)
                row = flat.row_of(
                    self.kind, cells | ({(*column[:-1], name): value} if name else {})
                )
            rows.append(row)
        return self.written(project, rows)


def _trials_in_renamed_blocks(task: ModelTask, blocks: Sequence[Block]) -> dict[str, Any]:
    """Return the change that keeps trials in their blocks, if any block has a new name."""
    names = {block.name for block in blocks}
    pairs = zip(task.blocks, blocks, strict=True)
    renamed = {old.name: new.name for old, new in pairs if old.name not in names}
    trials = [
        trial.model_copy(update={"block": renamed[trial.block]})
        if trial.block in renamed
        else trial
        for trial in task.trials
    ]
    return {"trials": trials} if renamed else {}


def _number(text: str, remedy: str) -> Number:
    try:
        number = read_number(text, None if "," in text else "point")
    except AmbiguousNumber:
        raise SettingError("", f"{text} could mean two numbers. {remedy}") from None
    if number is None or number.unit == "%":
        raise SettingError("", f"“{text:.30}” is not a number. {remedy}")
    return number


def _with_point(text: str) -> str:
    """Return a number that has a decimal comma with a point, and any other text as it is."""
    if not re.fullmatch(r"-?(0|[1-9][0-9]*),[0-9]+", text):
        return text
    return f"{_number(text, 'Write it with a point, or without the comma.').value:.15g}"


class LexiconSheet(Sheet):
    title = "Words"
    placeholder = "Type or paste words here."
    name = ""  # Of the lexicon that is shown.

    def __init__(self) -> None:
        self._names: tuple[str, ...] = ()

    def identity(self, project: Project) -> Hashable:
        lexicon = project.settings.lexicons.get(self.name)
        self._names = lexicon.table.columns if lexicon else ()
        return self.name, self._names

    def rows(self, project: Project) -> Sequence[Any]:
        lexicon = project.settings.lexicons.get(self.name)
        return lexicon.table.rows if lexicon else ()

    def columns(
        self, project: Project, new_rows: Iterable[Any], shown: list[Column]
    ) -> list[Column]:
        return [("slots", name) for name in self._names]

    def heading(self, column: Column) -> tuple[str, str]:
        is_slot = column[-1] != FREQUENCY
        return column[-1], "A slot of the word's chunk." if is_slot else "It gives the base level."

    def text(self, row: Any, column: Column) -> str:
        return row[self._names.index(column[-1])]

    def blank(self, rows: Sequence[Any]) -> Any:
        return ["word", *("1" if name == FREQUENCY else "" for name in self._names[1:])]

    def edited(self, row: Any, entries: Mapping[Column, str]) -> Any:
        row = list(row)
        for (_, name), text in entries.items():
            text = text.strip()
            if name == FREQUENCY:
                text = f"{_number(text, 'Write a frequency like 12.5.').value:.15g}"
            elif name != self._names[0]:
                text = _with_point(text)
            row[self._names.index(name)] = text
        if not row[0]:
            raise SettingError("", "Each row needs a word. Write one, or remove the row.")
        return row

    def written(self, project: Project, rows: Sequence[Any]) -> Project:
        return project.replaced({("lexicons", self.name, "words"): words_text(self._names, rows)})

    def with_column(self, project: Project, name: str) -> Project:
        filling = "1" if name == FREQUENCY else ""
        words = words_text([*self._names, name], ([*row, filling] for row in self.rows(project)))
        return project.replaced({("lexicons", self.name, "words"): words})

    def renamed(self, project: Project, column: Column, name: str | None) -> Project:
        at, names, rows = self._names.index(column[-1]), list(self._names), self.rows(project)
        if not (name or at):
            raise SettingError("", "The first column holds the words, and must stay.")
        names[at : at + 1] = [slot_name(name)] if name else []
        words = words_text(names, rows if name else (row[:at] + row[at + 1 :] for row in rows))
        old = project.settings.lexicons[self.name].strings
        strings = [kept for each in old if (kept := name if each.lower() == column[-1] else each)]
        path = "lexicons", self.name
        return project.replaced({(*path, "words"): words, (*path, "strings"): strings})
