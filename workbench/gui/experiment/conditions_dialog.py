"""Renames conditions, in the task and in people's data at once."""

from PySide6.QtWidgets import QDialog, QWidget

from workbench.errors import SettingError
from workbench.experiments.conditions import human_conditions, rename_conditions, task_conditions
from workbench.gui.experiment.typed_table import TypedTable
from workbench.gui.shared import theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import Label, column, ok_or_cancel

_PURPOSE = (
    "Type a new name beside any condition. It changes in the task's trials and in people's data."
    " Conditions with the same name count as one."
)
_NONE = "The task has no conditions yet. Type them into the Condition column of its trials."


class ConditionsDialog(QDialog):
    """Lists the chosen task's conditions and where each occurs, with a cell for its new name."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setWindowTitle("Rename Conditions")
        self._document = document
        task = document.as_shown().model_task
        places = {"the task": task_conditions(task), "people's data": human_conditions(task)}
        self._names = list(dict.fromkeys(name for own in places.values() for name in own))
        self.table = TypedTable("Conditions", ("Condition", "Found in", "New name"), [2], 2)
        self.table.setShowGrid(True)
        self.table.fill(
            [
                [name, " and ".join(place for place, own in places.items() if name in own), ""]
                for name in self._names
            ]
        )
        self.table.setCurrentCell(0, 2)
        self.complaint = Label(colour="red")
        self.complaint.hide()
        hint = Label(_PURPOSE if self._names else _NONE, "muted")
        parts = hint, self.table, self.complaint, ok_or_cancel(self)
        self.setLayout(column(*parts, margin=theme.PAD, spacing=theme.GAP))
        self.resize(80 * self.fontMetrics().averageCharWidth(), 20 * self.fontMetrics().height())

    def accept(self) -> None:
        self.table.settle()
        typed = {old: self.table.texts(at)[2] for at, old in enumerate(self._names)}
        try:
            if names := {old: new for old, new in typed.items() if new}:
                self._document.set_project(rename_conditions(self._document.project, names))
        except SettingError as error:
            return self.complaint.say(error.problem)
        super().accept()
