"""Asks for a run's name and note."""

from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from workbench.errors import WorkbenchError
from workbench.gui import dialogs
from workbench.gui.widgets import Label, ok_or_cancel
from workbench.project.results import LONGEST_NAME
from workbench.training.runs.file import label_run
from workbench.training.runs.run import Run


class LabelDialog(QDialog):
    """It stays open, with what was typed, until the run has been changed or the user gives up."""

    def __init__(self, parent: QWidget, run: Run) -> None:
        super().__init__(parent)
        self.setWindowTitle("Name and Note")
        self._path = run.path
        self.name = QLineEdit(run.summary.name, maxLength=LONGEST_NAME)
        self.name.setPlaceholderText("It also names the run's group in a comparison")
        self.note = QPlainTextEdit(run.summary.note, tabChangesFocus=True)
        form = QFormLayout(self)
        form.addRow(Label(run.summary.title, "muted"))
        form.addRow("&Name", self.name)
        form.addRow("No&te", self.note)
        form.addRow(ok_or_cancel(self))
        self.resize(460, 260)

    def accept(self) -> None:
        assert self._path
        try:
            label_run(self._path, self.name.text(), self.note.toPlainText().strip())
        except WorkbenchError as error:
            dialogs.show_error(self, dialogs.in_words(error))
        else:
            super().accept()
