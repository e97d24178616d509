"""What is wrong with the model and with the settings that refer to it."""

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidgetItem

from workbench.gui import theme
from workbench.gui.document import Document
from workbench.gui.widgets import Panel, plain_tree
from workbench.learning.problem import Problem, Rewards
from workbench.project.checking import setting_errors, text_diagnostics
from workbench.tasks.screens import Task


class ProblemsPanel(Panel):
    place_chosen = Signal(int, int)
    setting_chosen = Signal()
    counted = Signal(int)

    def __init__(self, document: Document) -> None:
        self.tree = plain_tree("Problems", 3)
        super().__init__("No problems. Mistakes will be listed here as you type.", self.tree)
        self._document = document
        self.tree.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.tree.itemClicked.connect(self._choose)
        self.tree.itemActivated.connect(self._choose)
        document.changed.connect(self._list)
        document.faults_changed.connect(self._list)

    @Slot()
    def _list(self) -> None:
        project, colours = self._document.project, theme.colours()
        self.tree.clear()
        for problem in text_diagnostics(project):
            item = QTreeWidgetItem(
                self.tree, [problem.severity, f"line {problem.line}", problem.message]
            )
            item.setData(0, Qt.ItemDataRole.UserRole, (problem.line, problem.column))
            item.setForeground(
                0, QColor(colours.red if problem.severity == "error" else colours.orange)
            )
        in_forms = [(_title(error.key), error.problem) for error in setting_errors(project)]
        for place, message in in_forms + [("entry", f) for f in self._document.faults.values()]:
            item = QTreeWidgetItem(self.tree, ["error", place, message])
            item.setForeground(0, QColor(colours.red))
        self.set_filled(self.tree.topLevelItemCount() > 0)
        self.counted.emit(self.tree.topLevelItemCount())

    @Slot(QTreeWidgetItem)
    def _choose(self, item: QTreeWidgetItem) -> None:
        if place := item.data(0, Qt.ItemDataRole.UserRole):
            self.place_chosen.emit(*place)
        else:
            self.setting_chosen.emit()


def _title(key: str) -> str:
    """A setting as its form names it."""
    name = key.rpartition(".")[2]
    fields = Problem.model_fields | Rewards.model_fields | Task.model_fields
    return fields[name].title or key if name in fields else key
