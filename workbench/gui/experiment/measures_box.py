"""The task's measures, and the ways to give them human data."""

from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QGroupBox

from workbench.errors import SettingError
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import button, column, row
from workbench.names import counted
from workbench.tasks.measures import Measure
from workbench.tasks.measuring import check_columns, measures_of
from workbench.tasks.screens import COLUMNS


class MeasuresBox(QGroupBox):
    """Lists a task's measures. The usual ones stand in for none, and become its own if changed."""

    def __init__(self, document: Document) -> None:
        super().__init__("Measures and human data")
        self._document = document
        self.recorded: tuple[str, ...] = ()  # The columns that the last simulation had.
        self.table = TextTable(("Measure", "Grouped by", "People"), wide=1)
        self.table.setAccessibleName("Measures")
        self.table.setMinimumHeight(64)
        self.table.activated.connect(self._edit)
        self.load = button("&Import Data…", self._import)
        self.add, self.edit = button("New…", self._add), button("Edit…", self._edit)
        self.remove = button("Remove", self._remove)
        buttons = row(self.load, self.add, self.edit, self.remove)
        self.setLayout(column(self.table, buttons, margin=6))

    @property
    def _measures(self) -> list[Measure]:
        return list(measures_of(self._document.project.model_task))

    @property
    def _chosen(self) -> int:
        return max(0, self.table.currentRow())

    def refresh(self) -> None:
        self.table.show_rows(
            [(each.name, ", ".join(each.by), _data(each)) for each in self._measures]
        )
        self.table.selectRow(self._chosen)
        self.remove.setEnabled(bool(self._document.project.model_task.measures))

    def _keep(self, at: int, measure: Measure | None) -> None:
        measures = self._measures
        measures[at : at + 1] = [measure] if measure else []
        project = self._document.project.with_task({"measures": measures})
        if measure and project.model_task.HAS_FIXED_COLUMNS:
            check_columns([measure], project.model_task.columns())
        self._document.set_project(project)
        self.table.selectRow(min(at, self.table.rowCount() - 1))

    def _open(self, at: int, measure: Measure) -> None:
        from workbench.gui.experiment.measure_dialog import MeasureDialog

        task = self._document.project.model_task
        columns = (not task.HAS_FIXED_COLUMNS and self.recorded) or (*COLUMNS, *task.slot_names())
        self.dialog = MeasureDialog(self, measure, columns, partial(self._keep, at))
        self.dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.dialog.open()

    @Slot()
    def _add(self) -> None:
        count = len(self._measures)
        self._open(count, Measure(name=f"Measure {count + 1}"))

    @Slot()
    def _edit(self) -> None:
        self._open(self._chosen, self._measures[self._chosen])

    @Slot()
    def _remove(self) -> None:
        self._keep(self._chosen, None)

    @Slot()
    def _import(self) -> None:
        from workbench.gui.tables import imports  # Its readers would slow the start.

        at = self._chosen
        if measure := imports.ask_human_data(self, self._document.project, self._measures[at]):
            try:
                self._keep(at, measure)
            except SettingError as error:
                dialogs.show_error(self, error.problem)


def _data(measure: Measure) -> str:
    count = len(measure.human)
    return counted(count, "mean") if count else "none"
