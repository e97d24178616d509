"""A small table whose cells can be typed into."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableWidgetItem

from workbench.gui.shared.table_views import TextTable


class TypedTable(TextTable):
    def __init__(
        self, name: str, headings: Sequence[str], typed: Collection[int], wide: int
    ) -> None:
        super().__init__(headings, wide=wide)
        self.horizontalHeader().setMinimumSectionSize(50)  # Room to type.
        self.setAccessibleName(name)
        triggers = TextTable.EditTrigger
        self.setEditTriggers(
            triggers.DoubleClicked | triggers.EditKeyPressed | triggers.AnyKeyPressed
        )
        self.setSelectionBehavior(TextTable.SelectionBehavior.SelectItems)
        self._typed = typed  # The columns that can be.

    def fill(self, rows: Sequence[Sequence[str]]) -> None:
        self.blockSignals(True)
        self.rows = []  # What was typed may differ from what was last shown.
        self.show_rows(rows)
        for down in range(self.rowCount()):
            for across in range(self.columnCount()):
                if across not in self._typed and (item := self.item(down, across)):
                    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
        self.blockSignals(False)

    def texts(self, down: int) -> list[str]:
        items = (self.item(down, across) for across in range(self.columnCount()))
        return [(item or QTableWidgetItem()).text().strip() for item in items]

    def settle(self) -> None:
        """Take in a cell that is half typed."""
        if self.state() == TextTable.State.EditingState:
            self.commitData(self.indexWidget(self.currentIndex()))
