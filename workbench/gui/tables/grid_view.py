"""A grid that takes a spreadsheet's keys and clipboard."""

import csv
import io
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    Qt,
    Signal,
    Slot,
)
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QTableView, QWidget

from workbench.errors import FileError
from workbench.exchange.tables.delimited import split_text
from workbench.exchange.tables.headings import is_known
from workbench.exchange.tables.reading import CLIPBOARD, plain_text
from workbench.gui.shared import theme
from workbench.gui.tables.grid_model import Cell, GridModel
from workbench.tables import guarded

Hint = QAbstractItemDelegate.EndEditHint
Move = QTableView.CursorAction
Keys = QKeySequence.StandardKey


class GridView(QTableView):
    table_pasted = Signal(str)  # One that has headings, or does not fit the columns.

    def __init__(self, cells: GridModel) -> None:
        super().__init__()
        self.cells = cells
        self.setModel(cells)
        self.setAccessibleName(cells.sheet.title)
        self.setAlternatingRowColors(True)
        self.setWordWrap(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        self.horizontalHeader().setHighlightSections(False)
        self._place = 0, 0
        self._tabbed = 0, (-1, -1)  # The column where Tabs began, and the cell that they reached.
        # Title, keys and action. The context menu lists them, and they come before any shortcut.
        self.commands: list[tuple[str, QKeySequence, Callable[[], object]]] = [
            ("Cu&t", QKeySequence(Keys.Cut), self.cut),
            ("&Copy", QKeySequence(Keys.Copy), self.copy),
            ("&Paste", QKeySequence(Keys.Paste), self.paste),
            ("C&lear", QKeySequence(Keys.Delete), self.clear_cells),
            ("&Fill Down", QKeySequence("Ctrl+D"), self.fill_down),
            ("&Add a Row", QKeySequence("Ctrl+Return"), self.add_row),
            ("&Duplicate Rows", QKeySequence("Ctrl+Shift+D"), self.duplicate_rows),
            ("&Remove Rows", QKeySequence("Ctrl+Delete"), self.remove_rows),
            ("Move &Up", QKeySequence("Alt+Up"), self.move_up),
            ("Move Dow&n", QKeySequence("Alt+Down"), self.move_down),
        ]
        cells.modelAboutToBeReset.connect(self._remember_place)
        cells.modelReset.connect(self._restore_place)
        self._restore_place()

    @Slot()
    def _remember_place(self) -> None:
        self._place = max(0, self.currentIndex().row()), max(0, self.currentIndex().column())

    @Slot()
    def _restore_place(self) -> None:
        cells, measure = self.cells, self.fontMetrics().horizontalAdvance
        for at, column in enumerate(cells.columns):
            texts = [cells.text(row, column)[:60] for row in range(min(len(cells.rows), 40))]
            widest = max(map(measure, [cells.sheet.heading(column)[0], *texts])) + 22
            self.setColumnWidth(
                at, min(300, max(widest, 130 if column[-1] in ("text", "words", "name") else 56))
            )
        self.go_to(*self._place)

    def go_to(self, row: int, column: int | None = None) -> None:
        column = max(0, self.currentIndex().column()) if column is None else column
        last_row, last_column = len(self.cells.rows), len(self.cells.columns) - 1
        index = self.cells.index(min(row, last_row), min(column, last_column))
        self.selectionModel().setCurrentIndex(
            index, QItemSelectionModel.SelectionFlag.ClearAndSelect
        )

    def _select(self, top: int, left: int, bottom: int, right: int) -> None:
        self.go_to(top, left)
        corners = (
            self.cells.index(top, left),
            self.cells.index(min(bottom, len(self.cells.rows)), right),
        )
        self.selectionModel().select(
            QItemSelection(*corners), QItemSelectionModel.SelectionFlag.ClearAndSelect
        )

    def _ranges(self) -> list[tuple[range, range]]:
        """Return the selected rows and columns, without the empty last row."""
        selection, count = self.selectionModel().selection(), len(self.cells.rows)
        parts = (selection.at(at) for at in range(selection.count()))
        return [
            (range(p.top(), min(p.bottom() + 1, count)), range(p.left(), p.right() + 1))
            for p in parts
        ]

    def chosen_rows(self) -> list[int]:
        return sorted({row for rows, _ in self._ranges() for row in rows})

    def _chosen_cells(self) -> list[Cell]:
        columns = self.cells.columns
        return [
            (row, columns[at]) for rows, across in self._ranges() for row in rows for at in across
        ]

    @Slot()
    def copy(self) -> None:
        across = sorted({at for _, columns in self._ranges() for at in columns})
        text, cells = io.StringIO(), self.cells
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(
            [guarded(cells.text(row, cells.columns[at])) for at in across]
            for row in self.chosen_rows()
        )
        QApplication.clipboard().setText(text.getvalue())

    @Slot()
    def cut(self) -> None:
        self.copy()
        self.clear_cells()

    @Slot()
    def paste(self) -> None:
        text, cells = QApplication.clipboard().text(), self.cells
        try:
            block = split_text(plain_text(text, CLIPBOARD), CLIPBOARD, "tab")[0].rows
        except FileError as error:
            return cells.complained.emit(f"Nothing was pasted. {error.problem}")
        if not block:
            return
        corners = [(rows.start, across.start) for rows, across in self._ranges()]
        top, left = min(corners, default=(len(cells.rows), 0))
        width = max(1, *map(len, block))
        has_headings = len(block) > 1 and 2 * sum(map(is_known, block[0])) >= width
        if has_headings or left + width > len(cells.columns):
            return self.table_pasted.emit(text)
        if len(block) == width == 1 and (chosen := self._chosen_cells()):
            cells.enter(dict.fromkeys(chosen, "".join(block[0])))
            return
        columns = cells.columns[left : left + width]
        padded = ([*row, *[""] * width] for row in block)
        cells.enter(
            {
                (at, c): t
                for at, row in enumerate(padded, top)
                for c, t in zip(columns, row, strict=False)
            }
        )
        self._select(top, left, top + len(block) - 1, left + width - 1)

    @Slot()
    def clear_cells(self) -> None:
        """Clear the selection. Whole rows are removed, as an empty trial is a blank screen."""
        if (
            self.chosen_rows()
            and len(self.cells.columns) > 1
            and all(len(across) == len(self.cells.columns) for _, across in self._ranges())
        ):
            self.remove_rows()
        elif chosen := self._chosen_cells():
            self.cells.enter(dict.fromkeys(chosen, ""))

    @Slot()
    def fill_down(self) -> None:
        """Copy each selected column's top cell downwards; with one row, the cell above."""
        if rows := self.chosen_rows():
            source = rows[0] if len(rows) > 1 else max(0, rows[0] - 1)
            self.cells.enter({c: self.cells.text(source, c[1]) for c in self._chosen_cells()})

    @Slot()
    def add_row(self) -> None:
        count = len(self.cells.rows)
        at = min(self.currentIndex().row() + 1, count)
        if self.cells.rearrange([*range(at), None, *range(at, count)]):
            self.go_to(at, 0)
            self.setFocus()
            self.edit(self.currentIndex())

    @Slot()
    def duplicate_rows(self) -> None:
        if rows := self.chosen_rows():
            end = rows[-1] + 1
            if self.cells.rearrange([*range(end), *rows, *range(end, len(self.cells.rows))]):
                self._select(end, 0, end + len(rows) - 1, len(self.cells.columns) - 1)

    @Slot()
    def remove_rows(self) -> None:
        gone = set(self.chosen_rows())
        if gone and self.cells.rearrange(
            [at for at in range(len(self.cells.rows)) if at not in gone]
        ):
            self.go_to(min(gone))

    @Slot()
    def move_up(self) -> None:
        self._move(-1)

    @Slot()
    def move_down(self) -> None:
        self._move(1)

    def _move(self, by: int) -> None:
        rows, count = self.chosen_rows(), len(self.cells.rows)
        if rows and 0 <= (top := rows[0] + by) <= count - len(rows):
            moving, across = set(rows), self._ranges()[0][1]
            rest = [at for at in range(count) if at not in moving]
            if self.cells.rearrange([*rest[:top], *rows, *rest[top:]]):
                self._select(top, across[0], top + len(rows) - 1, across[-1])

    @Slot()
    def settle(self) -> None:
        if self.state() == QTableView.State.EditingState:
            editor = self.indexWidget(self.currentIndex())
            self.commitData(editor)
            self.closeEditor(editor, Hint.NoHint)

    def closeEditor(self, editor: QWidget, hint: Any) -> None:
        """Enter goes down, and Tab goes on without opening the next cell."""
        if self.state() == QTableView.State.EditingState:
            super().closeEditor(editor, Hint.NoHint)
        if hint == Hint.SubmitModelCache:
            self._go_down()
        elif hint in (Hint.EditNextItem, Hint.EditPreviousItem):
            action = Move.MoveNext if hint == Hint.EditNextItem else Move.MovePrevious
            index = self.moveCursor(action, Qt.KeyboardModifier.NoModifier)
            self.go_to(index.row(), index.column())

    def moveCursor(self, action: Any, modifiers: Any) -> QModelIndex:
        here, there = self.currentIndex(), super().moveCursor(action, modifiers)
        if action == Move.MoveNext and there.row() == here.row():
            start, end = self._tabbed
            self._tabbed = (
                start if end == (here.row(), here.column()) else here.column(),
                (there.row(), there.column()),
            )
        return there

    def _go_down(self) -> None:
        """Go down a row. After a run of Tabs, go to the column in which it began."""
        here, (start, end) = self.currentIndex(), self._tabbed
        self.go_to(here.row() + 1, start if end == (here.row(), here.column()) else None)

    def _command_for(self, event: QKeyEvent) -> Callable[[], object] | None:
        if self.state() == QTableView.State.EditingState:
            return None
        if self.cells.wrong and (event.matches(Keys.Undo) or event.key() == Qt.Key.Key_Escape):
            return self.cells.drop_wrong_entries
        pressed = QKeySequence(event.keyCombination())
        return next((action for _, keys, action in self.commands if keys == pressed), None)

    def event(self, event: QEvent) -> bool:
        is_override = event.type() == QEvent.Type.ShortcutOverride
        if is_override and isinstance(event, QKeyEvent) and self._command_for(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_editing = self.state() == QTableView.State.EditingState
        if command := self._command_for(event):
            command()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not is_editing:
            self._go_down()
        elif event.key() == Qt.Key.Key_Escape:  # Tab moves between cells, so this leaves the grid.
            self.window().focusNextChild()
        elif event.key() == Qt.Key.Key_Backspace:
            self.clear_cells()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.cells.rows:
            painter = QPainter(self.viewport())
            painter.setPen(QColor(theme.colours().muted))
            area = self.viewport().rect().adjusted(30, self.rowHeight(0), -30, 0)
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(area, flags, self.cells.sheet.placeholder)
