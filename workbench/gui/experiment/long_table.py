"""A table to read, of any length: only the rows in view are ever turned into text."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtWidgets import QTableView

from workbench.gui.widgets import Index
from workbench.tasks.measures import level


class _Rows(QAbstractTableModel):
    headings: Sequence[str] = ()
    rows: Sequence[Sequence[Any]] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headings)

    def headerData(self, at: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_text = orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole
        return self.headings[at] if is_text and at < len(self.headings) else None

    def data(self, index: Index, role: int = 0) -> Any:
        is_text = role == Qt.ItemDataRole.DisplayRole
        return level(self.rows[index.row()][index.column()]) if is_text else None


class LongTable(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__(wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.content = _Rows(self)
        self.setModel(self.content)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        across, down = self.horizontalHeader(), self.verticalHeader()
        across.setHighlightSections(False)
        across.setResizeContentsPrecision(30)
        across.setMaximumSectionSize(260)
        down.hide()
        down.setMinimumSectionSize(1)
        down.setDefaultSectionSize(self.fontMetrics().height() + 4)

    def show_rows(self, headings: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
        self.content.beginResetModel()
        self.content.headings, self.content.rows = headings, rows
        self.content.endResetModel()
        self.resizeColumnsToContents()
