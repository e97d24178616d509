"""A table that is being imported, with a box above each column to say what it is."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QTableView

from workbench.exchange.tables.headings import IGNORE, Roles
from workbench.gui.shared import theme
from workbench.gui.shared.table_views import Index, TableModel
from workbench.tables import Table

Role = Qt.ItemDataRole


class _Cells(TableModel):
    """The table's cells for Qt, below a first row that is left free for the boxes."""

    table: Table | None = None
    lines: Sequence[int] = ()
    ignored: frozenset[int] = frozenset()
    faulty: tuple[int, int] | None = None

    def show_table(self, table: Table | None) -> None:
        self.table, self.lines = table, () if table is None else table.index.tolist()
        headings = () if table is None else [heading[:60] for heading in table.columns]
        self.fill(headings, ("is", *self.lines) if headings else (), self._text)

    def _text(self, row: int, column: int) -> str:
        return str(self.table.iat[row - 1, column])[:200] if row and self.table is not None else ""

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.ForegroundRole and index.column() in self.ignored:
            return theme.translucent(theme.colours().text, 0.4)
        if role == Role.BackgroundRole and (index.row(), index.column()) == self.faulty:
            return QColor(theme.blend(theme.colours().base, theme.colours().red, 0.3))
        return super().data(index, role)


class ImportPreview(QTableView):
    role_chosen = Signal(int, str)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The table")
        self._cells = _Cells(self)
        self._boxes: list[QComboBox] = []
        self.setModel(self._cells)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setAlternatingRowColors(True)
        self.setWordWrap(False)
        self.horizontalHeader().setResizeContentsPrecision(30)
        self.horizontalHeader().setMaximumSectionSize(280)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)

    @property
    def headings(self) -> tuple[str, ...]:
        return () if (table := self._cells.table) is None else tuple(table.columns)

    def roles(self) -> list[str]:
        return [box.currentData() for box in self._boxes]

    def show_table(self, table: Table | None, roles: Roles, offered: Mapping[str, str]) -> None:
        cells, is_new = self._cells, table is not self._cells.table
        if is_new:
            cells.show_table(table)
            self._boxes = [self._box(at) for at in range(len(self.headings))]
        for at, box in enumerate(self._boxes):
            role = roles.get(at, IGNORE)
            box.clear()
            for each, title in {**offered, role: offered.get(role, role)}.items():
                box.addItem(title, each)
            box.setCurrentIndex(box.findData(role))
            box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 24)
        cells.ignored = frozenset(at for at, role in roles.items() if role == IGNORE)
        cells.faulty = None
        if is_new and self._boxes:
            self.resizeColumnsToContents()
            self.setRowHeight(0, self._boxes[0].sizeHint().height() + 2)
        for at, box in enumerate(self._boxes):
            needed = box.fontMetrics().horizontalAdvance(box.currentText()) + 36
            self.setColumnWidth(at, max(needed, self.columnWidth(at)))
        self.viewport().update()

    def _box(self, at: int) -> QComboBox:
        box = QComboBox(maxVisibleItems=24, minimumContentsLength=2)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setAccessibleName(f"What {self.headings[at]} is")
        box.activated.connect(self._chose)
        self.setIndexWidget(self._cells.index(0, at), box)
        return box

    @Slot()
    def _chose(self) -> None:
        box = self.sender()
        assert isinstance(box, QComboBox)
        self.role_chosen.emit(self._boxes.index(box), box.currentData())

    def choose(self, heading: str, role: str) -> None:
        self.role_chosen.emit(self.headings.index(heading), role)

    def point_at(self, line: int, column: int) -> None:
        lines = self._cells.lines
        if (at := bisect_left(lines, line)) < len(lines) and lines[at] == line:
            self._cells.faulty = at + 1, column
            self.scrollTo(self._cells.index(at + 1, column))
