"""What is wrong with the model and with the settings that refer to it."""

from PySide6.QtCore import QSize, Qt, Signal, Slot
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from workbench.gui.shared.document import Document
from workbench.gui.shared.table_views import Index
from workbench.gui.shared.widgets import Panel, plain_tree, tone_icon
from workbench.learning.problem import Problem, Rewards
from workbench.tasks.kinds import TASK_FIELDS

_MARGIN = 6
_NONE = "No problems. Mistakes will be listed here as you type."


class _Wrapping(QStyledItemDelegate):
    """Gives each row the height of its wrapped text, without which a tree does not wrap."""

    def __init__(self, tree: QTreeWidget) -> None:
        super().__init__(tree)
        self._tree = tree

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        width = max(40, self._tree.columnWidth(index.column()) - 3 * _MARGIN)
        metrics, wrap = self._tree.fontMetrics(), Qt.TextFlag.TextWordWrap
        return QSize(
            40, metrics.boundingRect(0, 0, width, 0, wrap, index.data()).height() + _MARGIN
        )


class ProblemsPanel(Panel):
    """The Problems panel. A click on an error or a warning goes to its place."""

    place_chosen = Signal(int, int)
    setting_chosen = Signal(str)  # Its key.
    counted = Signal(int)

    def __init__(self, document: Document) -> None:
        self.tree = plain_tree("Problems", 3)
        super().__init__(_NONE, self.tree)
        self._document = document
        self._listed: object = None
        header = self.tree.header()
        for column in (0, 1):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.ResizeToContents)
        header.sectionResized.connect(self.tree.scheduleDelayedItemsLayout)
        self.tree.setWordWrap(True)
        self.tree.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.tree.setAlternatingRowColors(True)
        self.tree.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.tree.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerPixel)
        self.tree.setItemDelegateForColumn(2, _Wrapping(self.tree))
        self.tree.itemClicked.connect(self._choose)
        self.tree.itemActivated.connect(self._choose)
        document.reviewed.connect(self._list)
        document.entry_errors_changed.connect(self._list)

    @Slot()
    def _list(self) -> None:
        review = self._document.review
        in_forms = [(e.key, _title(e.key), e.problem) for e in review.setting_errors]
        in_forms += [
            (str(key), "entry", fault) for key, fault in self._document.entry_errors.items()
        ]
        self.placeholder.setText(_NONE if self._document.is_reviewed else "Checking the model…")
        if self._listed == (review.diagnostics, in_forms):
            return
        self._listed = review.diagnostics, in_forms
        self.tree.clear()
        for problem in review.diagnostics:
            item = QTreeWidgetItem(
                self.tree, [problem.severity, f"line {problem.line}", problem.message]
            )
            item.setData(0, Qt.ItemDataRole.UserRole, (problem.line, problem.column))
            item.setIcon(0, tone_icon("bad" if problem.severity == "error" else "warning"))
        for key, place, message in in_forms:
            item = QTreeWidgetItem(self.tree, ["error", place, message])
            item.setData(1, Qt.ItemDataRole.UserRole, key)
            item.setIcon(0, tone_icon("bad"))
        self.set_filled(self.tree.topLevelItemCount() > 0)
        self.counted.emit(self.tree.topLevelItemCount())

    @Slot(QTreeWidgetItem)
    def _choose(self, item: QTreeWidgetItem) -> None:
        if place := item.data(0, Qt.ItemDataRole.UserRole):
            self.place_chosen.emit(*place)
        else:
            self.setting_chosen.emit(item.data(1, Qt.ItemDataRole.UserRole))


def _title(key: str) -> str:
    """Return a setting's title as its form shows it."""
    name = key.rpartition(".")[2]
    fields = Problem.model_fields | Rewards.model_fields | TASK_FIELDS
    return fields[name].title or key if name in fields else key
