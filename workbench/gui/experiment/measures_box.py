"""The task's measures, and the ways to give them human data."""

from functools import partial

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.gui.shared import theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.table_views import TextTable
from workbench.gui.shared.widgets import button, column, icon_button, row
from workbench.names import counted
from workbench.tasks.measures import Measure
from workbench.tasks.measuring import check_columns, kept_people, lacking_columns, measures_of
from workbench.tasks.people import People


class MeasuresBox(QWidget):
    """Lists a task's measures. The usual ones stand in for none, and become its own if changed."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.recorded: tuple[str, ...] = ()  # The columns that the last simulation had.
        self.table = TextTable(("Measure", "Grouped by", "People"), wide=0)
        self.table.setAccessibleName("Measures")
        self.table.setWordWrap(True)
        self.table.horizontalHeader().sectionResized.connect(self.table.resizeRowsToContents)
        self.table.setMinimumHeight(64)
        self.table.activated.connect(self.edit_measure)
        self.load = button("Import &People's Data…", self.import_people, "file-input")
        self.add = icon_button("New measure", self._add, "plus")
        self.edit = icon_button("Edit the measure", self.edit_measure, "pencil")
        self.remove = icon_button("Remove the measure", self._remove, "trash-2")
        buttons = row(self.load, None, self.add, self.edit, self.remove, margin=theme.TIGHT)
        self.setLayout(column(self.table, buttons))
        document.changed.connect(self.refresh)
        document.opened.connect(self._forget)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    @Slot()
    def _forget(self) -> None:
        self.recorded = ()

    @property
    def _measures(self) -> list[Measure]:
        return list(measures_of(self._document.project.model_task))

    @property
    def _chosen(self) -> int:
        return max(0, self.table.currentRow())

    @Slot()
    def refresh(self) -> None:
        if not self.isVisible():  # Counting the people takes a while.
            return
        people = self._document.project.model_task.people
        self.table.show_rows(
            [(each.title, ", ".join(each.by), _data(people, each)) for each in self._measures]
        )
        self.table.resizeRowsToContents()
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

    def _open(self, at: int, measure: Measure | None) -> None:
        from workbench.gui.experiment.measure_dialog import MeasureDialog

        task = self._document.project.model_task
        columns = (not task.HAS_FIXED_COLUMNS and self.recorded) or task.columns()
        self.dialog = MeasureDialog(self, measure, columns, partial(self._keep, at), task)
        self.dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.dialog.open()

    @Slot()
    def _add(self) -> None:
        self._open(len(self._measures), None)

    @Slot()
    def edit_measure(self) -> None:
        self._open(self._chosen, self._measures[self._chosen])

    @Slot()
    def _remove(self) -> None:
        self._keep(self._chosen, None)

    @Slot()
    def import_people(self) -> None:
        from workbench.gui.tables.human_dialog import import_people  # It would slow the start.

        import_people(self, self._document, self._measures[self._chosen])


def _data(people: People, measure: Measure) -> str:
    """Say in a word or two which human data a measure has."""
    if measure.human:
        return counted(len(measure.human), "mean")
    if lacking := people.data and lacking_columns(measure, people.columns):
        return f"no {lacking[0]}"
    count = len(kept_people(people).rows)
    return "none" if not count else "1 person" if count == 1 else f"{count:,} people"
