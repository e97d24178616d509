"""Read-only tables: short ones of text, and long ones whose cells are made only when in view."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QTableWidget, QTableWidgetItem

from workbench.gui.shared import theme

Index = QModelIndex | QPersistentModelIndex
_SHORT = 20  # Characters. A longer cell may be cut off, so it gets a tooltip.


def set_up_for_reading(view: QTableView, name: str) -> None:
    """Give a table compact rows that are chosen one at a time."""
    view.setAccessibleName(name)
    view.setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    view.setTabKeyNavigation(False)
    view.setAlternatingRowColors(True)
    view.setWordWrap(False)
    view.setShowGrid(False)
    across, down = view.horizontalHeader(), view.verticalHeader()
    across.setHighlightSections(False)
    across.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    across.setResizeContentsPrecision(20)
    down.hide()
    down.setMinimumSectionSize(1)
    down.setDefaultSectionSize(view.fontMetrics().height() + 4)


class TableModel(QAbstractTableModel):
    """A Qt model with a column for each heading and a row for each label."""

    headings: Sequence[str] = ()
    labels: Sequence[object] = ()
    cell: Callable[[int, int], str]  # Gives the text at a row and a column.

    def fill(
        self, headings: Sequence[str], labels: Sequence[object], cell: Callable[[int, int], str]
    ) -> None:
        self.beginResetModel()
        self.headings, self.labels, self.cell = headings, labels, cell
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.labels)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headings)

    def headerData(self, at: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        names = self.headings if orientation == Qt.Orientation.Horizontal else self.labels
        return str(names[at]) if role == Qt.ItemDataRole.DisplayRole and at < len(names) else None

    def data(self, index: Index, role: int = 0) -> Any:
        is_text = role == Qt.ItemDataRole.DisplayRole
        return self.cell(index.row(), index.column()) if is_text else None


class TextTable(QTableWidget):
    """A read-only table of text. The column `wide` takes the spare width."""

    def __init__(
        self,
        headings: Sequence[str],
        rows: Sequence[Sequence[Any]] = (),
        wide: int = -1,
        name: str = "",
    ) -> None:
        super().__init__(0, len(headings))
        self.setHorizontalHeaderLabels(headings)
        set_up_for_reading(self, name)
        across, down, modes = self.horizontalHeader(), self.verticalHeader(), QHeaderView.ResizeMode
        across.setSectionResizeMode(modes.ResizeToContents)
        across.setSectionResizeMode(wide % len(headings), modes.Stretch)
        self.setWordWrap(bool(rows))
        if rows:  # A table that is filled once can afford to fit its rows to their text.
            down.setSectionResizeMode(modes.ResizeToContents)
        self.rows: list[list[str]] = []
        self.show_rows(rows)

    def show_rows(self, rows: Sequence[Sequence[Any]]) -> None:
        old, self.rows = self.rows, [list(map(str, cells)) for cells in rows]
        self.setRowCount(len(rows))
        for down, cells in enumerate(self.rows):
            for across, cell in enumerate(cells):
                if down >= len(old) or old[down][across] != cell:
                    item = QTableWidgetItem(cell)
                    if len(cell) > _SHORT:
                        item.setToolTip(theme.tooltip(cell))
                    self.setItem(down, across, item)
