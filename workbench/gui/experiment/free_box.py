"""The parameters to fit, with their bounds and their estimates."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton, QTableWidgetItem, QWidget

from workbench.errors import SettingError, WorkbenchError
from workbench.experiments.free import candidates, label_of, with_usual_bounds
from workbench.experiments.results import Estimate
from workbench.gui.experiment.typed_table import TypedTable
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.fields import as_text, from_text
from workbench.gui.shared.widgets import Label, column, icon_button, row
from workbench.tasks.experiment import FreeParameter

_BOUNDS = {1: "low", 2: "high"}


class FreeBox(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._estimates: Sequence[Estimate] = ()
        headings = "Parameter", "From", "To", "Fitted"
        self.table = TypedTable("Free parameters", headings, _BOUNDS, 0)
        self.table.setWordWrap(True)
        self.table.setToolTip("Double-click a bound to change it")
        self.table.horizontalHeader().sectionResized.connect(self.table.resizeRowsToContents)
        self.table.itemChanged.connect(self._take_bound)
        self.add = QPushButton(theme.icon("plus"), "Add a Parameter")
        self.remove = icon_button("Remove the parameter", self._remove, "trash-2")
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._offer)
        self.menu.triggered.connect(self._add)
        self.add.setMenu(self.menu)
        self.complaint = Label(colour="red")
        self.complaint.hide()
        self._hint = Label(
            "Add those that a fit may change. The others keep their values.", "muted"
        )
        self._hint.setContentsMargins(theme.GAP, 0, theme.GAP, 0)
        buttons = row(self.add, None, self.remove, margin=theme.TIGHT)
        self.setLayout(column(self.table, self._hint, self.complaint, buttons))
        document.commit_requested.connect(self.table.settle)
        document.changed.connect(self.refresh)
        self.refresh()

    @property
    def _free(self) -> tuple[FreeParameter, ...]:
        return self._document.project.settings.experiment.free

    @Slot(object)
    def show_estimates(self, estimates: Sequence[Estimate]) -> None:
        self._estimates = estimates
        self.refresh()

    @Slot()
    def refresh(self) -> None:
        found = {each.free.name: f"{each.value:.4g}" for each in self._estimates}
        rows = []
        for free in self._free:
            name = label_of(self._document.project, free.name)
            rows.append([name, as_text(free.low), as_text(free.high), found.get(free.name, "")])
        if rows != list(map(self.table.texts, range(self.table.rowCount()))):
            self.table.fill(rows)
            self.table.resizeRowsToContents()
        self.table.setColumnHidden(3, not found)
        self.remove.setEnabled(bool(rows))
        self._hint.setVisible(not rows)

    def _write(self, free: Sequence[Any]) -> None:
        self._document.change({("experiment", "free"): free})

    @Slot(QTableWidgetItem)
    def _take_bound(self, item: QTableWidgetItem) -> None:
        free: list[Any] = list(self._free)
        at, name = item.row(), _BOUNDS[item.column()]
        try:
            free[at] = dict(free[at]) | {
                name: from_text(item.text(), FreeParameter.model_fields[name])
            }
            self._write(free)
            self.complaint.say("")
        except SettingError as error:
            self.complaint.say(f"The bound was not changed. {error.problem}")
        self.refresh()

    @Slot()
    def _offer(self) -> None:
        self.menu.clear()
        for old in self.menu.findChildren(QMenu):
            old.deleteLater()
        taken = {each.name for each in self._free}
        for title, names in candidates(self._document.project).items():
            menu = self.menu.addMenu(title) if title else self.menu
            for name, meaning in names.items():
                action = menu.addAction(f"{meaning}\t{name}".lstrip().replace("&", "&&"))
                action.setData(name)
                action.setEnabled(name not in taken)
        self.menu.addAction("Another Setting…")

    @Slot(QAction)
    def _add(self, action: QAction) -> None:
        prompt = "The setting's name, such as gap or lexicons.english.uses:"
        if name := action.data() or dialogs.ask_text(self, prompt, ""):
            try:
                self._write([*self._free, with_usual_bounds(self._document.project, name)])
            except WorkbenchError as error:
                return self.complaint.say(str(error))
            self.complaint.say("")
            self.table.setCurrentCell(len(self._free) - 1, 1)
            self.table.setFocus()

    @Slot()
    def _remove(self) -> None:
        free = list(self._free)
        del free[self.table.currentRow()]  # With none chosen, the last.
        self._write(free)
