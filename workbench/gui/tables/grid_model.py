"""The cells of a sheet. An entry that cannot be accepted stays in its cell, marked."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    Qt,
    Signal,
    Slot,
)

from workbench.errors import SettingError
from workbench.gui.shared import theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.table_views import Index
from workbench.gui.tables.sheets import Column, Sheet
from workbench.project import Project

Cell = tuple[int, Column]

_DISPLAY, _EDIT, _TIP, _BACKGROUND = (
    int(getattr(Qt.ItemDataRole, f"{name}Role"))
    for name in ("Display", "Edit", "ToolTip", "Background")
)
_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_LONG = 30  # Characters. Such a cell may be cut off.


class GridModel(QAbstractTableModel):
    """A sheet's cells for Qt, with an empty last row. Typing there adds a row."""

    complained = Signal(str)  # With no text, all is well.

    def __init__(self, parent: QObject, document: Document, sheet: Sheet) -> None:
        super().__init__(parent)
        self.sheet, self._document = sheet, document
        self.rows: Sequence[Any] = ()
        self.columns: list[Column] = []
        self.wrong: dict[Cell, tuple[str, str]] = {}  # What was entered, and what is wrong with it.
        self._identity: Hashable = None
        self._is_writing = False
        document.opened.connect(self._forget)
        document.changed.connect(self.follow)
        self.follow()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows) + 1

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def headerData(self, at: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TIP):
            return None
        if orientation == Qt.Orientation.Vertical:
            return None if role == _TIP else str(at + 1) if at < len(self.rows) else "+"
        title, help_text = self.sheet.heading(self.columns[at])
        return title if role == _DISPLAY else theme.tooltip(help_text)

    def text(self, row: int, column: Column) -> str:
        if (row, column) in self.wrong:
            return self.wrong[row, column][0]
        return self.sheet.text(self.rows[row], column) if row < len(self.rows) else ""

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _EDIT, _TIP, _BACKGROUND):
            return None
        cell = index.row(), self.columns[index.column()]
        if role == _BACKGROUND:
            colours = theme.colours() if cell in self.wrong else None
            return colours and theme.blend(colours.base, colours.red, 0.3)
        text = self.text(*cell)
        if cell in self.wrong and role != _EDIT:
            return f"✕ {text}" if role == _DISPLAY else theme.tooltip(self.wrong[cell][1])
        if role == _TIP:
            return theme.tooltip(text[:2000]) if len(text) > _LONG else None
        return text

    def setData(self, index: Index, entry: Any, role: int = _EDIT) -> bool:
        cell = index.row(), self.columns[index.column()]
        return entry == self.text(*cell) or self.enter({cell: entry})

    def enter(self, entries: Mapping[Cell, str]) -> bool:
        """Make the entries as one change. Rows past the end are added. Return whether all fit."""
        by_row: dict[int, dict[Column, str]] = defaultdict(dict)
        for (at, column), text in entries.items():
            by_row[at][column] = text
        rows, wrong = list(self.rows), {c: f for c, f in self.wrong.items() if c not in entries}
        for at, texts in sorted(by_row.items()):
            if at >= len(rows):
                if not any(texts.values()):
                    continue
                at = len(rows)
                rows.append(self.sheet.blank(rows))
            rows[at], problems = self._edited(rows[at], texts)
            wrong |= {
                (at, column): (texts[column], problem) for column, problem in problems.items()
            }
        if problem := self._apply(lambda project: self.sheet.written(project, rows)):
            if len(entries) > 1:
                return self._refuse(problem)
            wrong = self.wrong | {cell: (text, problem) for cell, text in entries.items()}
        self._mark(wrong)
        return wrong.keys().isdisjoint(entries)

    def _edited(self, row: Any, texts: Mapping[Column, str]) -> tuple[Any, dict[Column, str]]:
        try:
            return self.sheet.edited(row, texts), {}
        except SettingError as error:
            if len(texts) == 1:
                return row, dict.fromkeys(texts, error.problem)
        problems: dict[Column, str] = {}
        for column, text in texts.items():
            row, more = self._edited(row, {column: text})
            problems |= more
        return row, problems

    def rearrange(self, order: Sequence[int | None]) -> bool:
        """Give the rows a new order, by their present places. None is a new row."""
        rows: list[Any] = []
        for at in order:
            rows.append(self.sheet.blank([*self.rows, *rows]) if at is None else self.rows[at])
        if problem := self._apply(lambda project: self.sheet.written(project, rows)):
            return self._refuse(problem)
        moved = {old: new for new, old in enumerate(order)} if self.wrong else {}
        self._mark({(moved[at], c): fault for (at, c), fault in self.wrong.items() if at in moved})
        return True

    def change(self, changed: Callable[[Project], Project]) -> bool:
        """Make a change to whole columns."""
        if problem := self._apply(changed):
            return self._refuse(problem)
        self._mark({})
        return True

    def _apply(self, changed: Callable[[Project], Project]) -> str:
        try:
            project = changed(self._document.project)
        except SettingError as error:
            return error.problem
        self._is_writing = True
        try:
            self._document.set_project(project)
        finally:
            self._is_writing = False
        return ""

    def _refuse(self, problem: str) -> bool:
        self.complained.emit(f"Nothing was changed. {problem}")
        return False

    def _mark(self, wrong: dict[Cell, tuple[str, str]]) -> None:
        self.wrong, problem = wrong, ""
        if wrong:
            (at, column), (_, cause) = next(reversed(wrong.items()))
            others = f" ({len(wrong):,} cells are marked.)" if len(wrong) > 1 else ""
            problem = f"Row {at + 1}, {self.sheet.heading(column)[0]}: {cause}{others}"
        self._document.set_entry_error(self, problem and f"{self.sheet.title}. {problem}")
        self.complained.emit(problem)
        self._repaint()

    def drop_wrong_entries(self) -> None:
        self._mark({})

    def _repaint(self) -> None:
        self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows), len(self.columns) - 1))

    def show_columns(self, columns: list[Column]) -> None:
        """Show these columns, and any other that a row has a value in."""
        self._show(self.rows, self.sheet.columns(self._document.project, self.rows, columns))
        self._mark({cell: fault for cell, fault in self.wrong.items() if cell[1] in self.columns})

    @Slot()
    def _forget(self) -> None:
        self._identity = None

    @Slot()
    def follow(self) -> None:
        """Show the project's rows. An emptied column stays until another task is chosen."""
        project, sheet = self._document.project, self.sheet
        identity, rows = sheet.identity(project), sheet.rows(project)
        is_other = identity != self._identity
        if not is_other and (rows is self.rows or rows == self.rows):
            self.rows = rows
            return
        known = set() if is_other else set(map(id, self.rows))
        new_rows = (row for row in rows if id(row) not in known)
        columns = sheet.columns(project, new_rows, [] if is_other else self.columns)
        self._identity = identity
        self._show(rows, columns, is_other)
        if not self._is_writing:
            self._mark({})

    def _show(self, rows: Sequence[Any], columns: list[Column], is_other: bool = False) -> None:
        old, new = len(self.rows), len(rows)
        if is_other or columns != self.columns:
            self.beginResetModel()
            self.rows, self.columns = rows, columns
            self.endResetModel()
        elif new > old:  # At the end, so that the selection stays where it is.
            self.beginInsertRows(QModelIndex(), old + 1, new)
            self.rows = rows
            self.endInsertRows()
        elif new < old:
            self.beginRemoveRows(QModelIndex(), new + 1, old)
            self.rows = rows
            self.endRemoveRows()
        self.rows = rows
        self._repaint()
