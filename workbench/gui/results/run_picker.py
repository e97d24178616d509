"""All of a project's runs in a table, to tick those that are compared."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from workbench.gui import theme
from workbench.gui.widgets import Label, button, column, row
from workbench.studies import wording
from workbench.studies.run_list import ListedRun

_HEADINGS = "Run", "Seed", "Learned at", "Started"
_TICKS = Qt.CheckState.Unchecked, Qt.CheckState.Checked


class _Item(QTreeWidgetItem):
    def __init__(self, run: ListedRun) -> None:
        summary = run.summary
        name = summary.name or ", ".join(filter(None, [summary.task, summary.agent]))
        result = f"{summary.learned_at:,}" if summary.learned_at else "never"
        result = result if run.state == "finished" else run.state
        super().__init__([name, str(summary.seed), result, f"{summary.started:%d %b %H:%M}"])
        self.path, self.words = run.path, f"{wording.headline(summary)} {summary.note}".lower()
        self._keys: tuple[Any, ...] = (
            name,
            summary.seed,
            summary.learned_at or 2**63,
            run.path.name,
        )
        self.setToolTip(0, theme.tooltip(wording.run_tip(run)))

    def __lt__(self, other: QTreeWidgetItem) -> bool:
        assert isinstance(other, _Item)
        at = self.treeWidget().sortColumn()
        return self._keys[at] < other._keys[at]


class RunPicker(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.filter = QLineEdit(placeholderText="Filter by name, task, agent or note")
        self.filter.setAccessibleName("Filter")
        self.filter.setClearButtonEnabled(True)
        self.tree = QTreeWidget()
        self.tree.setRootIsDecorated(False)
        self.tree.setUniformRowHeights(True)
        self.tree.setAccessibleName("Runs to compare")
        self.tree.setHeaderLabels(_HEADINGS)
        self.tree.setAlternatingRowColors(True)
        self.tree.setSortingEnabled(True)
        self.tree.sortByColumn(len(_HEADINGS) - 1, Qt.SortOrder.DescendingOrder)
        header = self.tree.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.all, self.none = button("Tick &All Shown", self._all), button("&None", self._none)
        self._count = Label(colour="muted", wrap=False)
        self.setLayout(column(self.filter, self.tree, row(self.all, self.none, self._count)))
        self._items: list[_Item] = []
        self.filter.textChanged.connect(self._filter)
        self.tree.itemChanged.connect(self._announce)

    def show_runs(self, runs: Sequence[ListedRun], ticked: Collection[str]) -> None:
        """`ticked` are the names of files."""
        self.tree.clear()
        self._items = [_Item(run) for run in runs]
        for item in self._items:
            item.setCheckState(0, _TICKS[item.path.name in ticked])
        self.tree.addTopLevelItems(self._items)
        for at in range(1, len(_HEADINGS)):
            self.tree.resizeColumnToContents(at)
        self._filter()
        self._announce()

    def ticked(self) -> list[Path]:
        """Oldest first."""
        return [item.path for item in self._items if item.checkState(0) == Qt.CheckState.Checked]

    @Slot()
    def _filter(self) -> None:
        words = self.filter.text().lower().split()
        for item in self._items:
            item.setHidden(not all(word in item.words for word in words))

    @Slot()
    def _all(self) -> None:
        self._tick([item for item in self._items if not item.isHidden()], True)

    @Slot()
    def _none(self) -> None:
        self._tick(self._items, False)

    def _tick(self, items: Sequence[_Item], on: bool) -> None:
        self.tree.blockSignals(True)
        for item in items:
            item.setCheckState(0, _TICKS[on])
        self.tree.blockSignals(False)
        self._announce()

    @Slot()
    def _announce(self) -> None:
        self._count.setText(f" {len(self.ticked()):,} of {len(self._items):,} ticked")
        self.changed.emit()
