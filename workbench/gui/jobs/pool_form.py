"""Where the window's parallel work runs: on this computer's cores, or on a Dask cluster."""

from typing import Any

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from workbench.gui.shared.widgets import Label, column
from workbench.jobs.local import usable_cores

_SCOPE = (
    "Several seeds, simulations, fits, sweeps, the suite and the studies run here, until you quit."
    " The results are the same wherever they run."
)


class PoolChoice(QObject):
    """Where work runs. It is never saved, so that nothing goes to yesterday's cluster unasked."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.on_cluster, self.workers, self.address = False, usable_cores(), ""

    def keywords(self) -> dict[str, Any]:
        """Return the `workers` and `scheduler` for a call."""
        return {"workers": self.workers, "scheduler": self.address if self.on_cluster else None}


class PoolRows(QObject):
    """Adds the rows that show and change a `PoolChoice` to a form."""

    def __init__(self, parent: QWidget, form: QFormLayout, choice: PoolChoice) -> None:
        super().__init__(parent)
        self._form, self._choice = form, choice
        self.place = QComboBox()
        self.place.addItems(["This computer", "A Dask cluster"])
        self.workers = QSpinBox(minimum=1, maximum=usable_cores())
        self.scheduler = QLineEdit(placeholderText="tcp://HOST:8786")
        form.addRow("R&un on", self.place)
        form.addRow("&Cores", self.workers)
        form.addRow("S&cheduler", self.scheduler)
        self._show()
        for edited in (self.place.activated, self.workers.valueChanged, self.scheduler.textEdited):
            edited.connect(self._take)
        choice.changed.connect(self._show)

    @Slot()
    def _take(self) -> None:
        choice = self._choice
        choice.on_cluster = bool(self.place.currentIndex())
        choice.workers, choice.address = self.workers.value(), self.scheduler.text()
        choice.changed.emit()

    @Slot()
    def _show(self) -> None:
        choice = self._choice
        self.place.setCurrentIndex(choice.on_cluster)
        if self.scheduler.text() != choice.address:  # Or the caret would jump.
            self.scheduler.setText(choice.address)
        self.workers.setValue(choice.workers)
        self._form.setRowVisible(self.workers, not choice.on_cluster)
        self._form.setRowVisible(self.scheduler, choice.on_cluster)


class PoolDialog(QDialog):
    def __init__(self, parent: QWidget, choice: PoolChoice) -> None:
        super().__init__(parent)
        self.setWindowTitle("Cores and Cluster")
        form, buttons = QFormLayout(), QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        layout = column(form, Label(_SCOPE, colour="muted"), buttons, margin=12)
        layout.setSpacing(10)
        self.setLayout(layout)
        self.setMinimumWidth(400)
        self.rows = PoolRows(self, form, choice)
        buttons.rejected.connect(self.reject)
