"""What can be done with the result that is chosen in the Runs panel."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, Slot
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QMenu, QPlainTextEdit, QWidget

from workbench.errors import FileError, WorkbenchError
from workbench.experiments.stored import delete_result, label_result
from workbench.gui.results.runs_panel import RunsPanel
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.export import Drawing, ExportMenu
from workbench.gui.shared.widgets import Label, ok_or_cancel
from workbench.names import counted
from workbench.project.results import LONGEST_NAME, Result
from workbench.project.store import undelete_result
from workbench.reports.report import save_report
from workbench.reports.run_figures import curves_figure
from workbench.reports.run_tables import run_table, runs_table
from workbench.tables import Table
from workbench.training.runs.run import Run

_TABLES = {
    "curves": "Curves",
    "evaluations": "Evaluations",
    "values": "Q-values",
    "history": "History of the Q-values",
    "findings": "Audit Findings",
}


class LabelDialog(QDialog):
    """Asks for a result's name and note, and stays open until they are stored or given up."""

    def __init__(self, parent: QWidget, result: Result) -> None:
        super().__init__(parent)
        self.setWindowTitle("Name and Note")
        self._path = result.path
        self.name = QLineEdit(result.header.name, maxLength=LONGEST_NAME)
        if isinstance(result, Run):
            self.name.setPlaceholderText("It also names the run's group in a comparison")
        self.note = QPlainTextEdit(result.header.note, tabChangesFocus=True)
        form = QFormLayout(self)
        form.addRow(Label(result.header.title, "muted"))
        form.addRow("&Name", self.name)
        form.addRow("No&te", self.note)
        form.addRow(ok_or_cancel(self))
        self.resize(460, 260)

    def accept(self) -> None:
        assert self._path
        try:
            label_result(self._path, self.name.text(), self.note.toPlainText().strip())
        except WorkbenchError as error:
            dialogs.show_exception(self, error)
        else:
            super().accept()


class ChosenMenu(QMenu):
    def __init__(self, panel: RunsPanel, document: Document) -> None:
        super().__init__(panel)
        self._panel = panel
        self._deleted: list[list[Path]] = []
        self.label = self._add("&Name and Note…", self._label, "Return")
        self.resume = self._add("&Resume", panel.resume.click)
        self.restore = self._add("Restore Its &Settings", panel.restore_settings)
        self.debug = self._add("De&bug an Episode…", self._debug)
        self.exports = exports = ExportMenu(panel)
        self.addMenu(exports)
        exports.add_file("Report", "report", "html", self._run, save_report)
        exports.addSeparator()
        exports.add_figure("Curves", "curves", self._figure)
        exports.addSeparator()
        self._tables = {
            name: exports.add_table(title, name, partial(self._table, name))
            for name, title in _TABLES.items()
        }
        exports.addSeparator()
        self._all = exports.add_table("List of Runs", "runs", self._list)
        self.addSeparator()
        self.delete = self._add("&Delete", self._delete, "Del")
        self.undelete = self._add("Bring Back Deleted Res&ults", self._undelete)
        panel.more.setMenu(self)
        panel.list.customContextMenuRequested.connect(self._pop_up)
        panel.list.itemDoubleClicked.connect(self.label.trigger)
        panel.state_changed.connect(self.show_state)
        document.opened.connect(self.forget)
        self.show_state()

    @Slot(QPoint)
    def _pop_up(self, place: QPoint) -> None:
        self.popup(self._panel.list.viewport().mapToGlobal(place))

    def _add(self, text: str, slot: Callable[[], None], keys: str = "") -> QAction:
        action = self.addAction(text, slot)
        if keys:
            action.setShortcut(QKeySequence(keys))
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            self._panel.list.addAction(action)
        return action

    @Slot()
    def show_state(self) -> None:
        panel, chosen = self._panel, self._panel.chosen
        free, run = panel.isEnabled(), chosen if isinstance(chosen, Run) else None
        for action in (self.label, self.restore):
            action.setEnabled(free and chosen is not None)
        self.debug.setEnabled(free and run is not None)
        self.resume.setEnabled(free and not panel.resume.isHidden())
        for action in self.exports.actions():
            action.setEnabled(run is not None)
        self._tables["findings"].setEnabled(bool(run and run.summary.is_audited))
        self._all.setEnabled(bool(panel.listed))
        count = len(panel.selected())
        self.delete.setText(f"&Delete {count:,} Results" if count > 1 else "&Delete")
        self.delete.setEnabled(free and count > 0)
        self.undelete.setEnabled(free and bool(self._deleted))

    @Slot()
    def forget(self) -> None:
        self._deleted.clear()

    def _run(self) -> Run:
        return self._panel.checked_run()

    def _figure(self) -> Drawing:
        return partial(curves_figure, self._run())

    def _table(self, name: str) -> Callable[[], Table]:
        return partial(run_table, self._run(), name)

    def _list(self) -> Table:
        return runs_table(self._panel.listed)

    @Slot()
    def _debug(self) -> None:
        self._panel.debug_asked.emit(self._panel.current)

    @Slot()
    def _label(self) -> None:
        assert self._panel.chosen
        dialog = LabelDialog(self._panel, self._panel.chosen)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(self._show_label)
        dialog.open()

    @Slot()
    def _show_label(self) -> None:
        self._panel.refresh()
        self._panel.open_row(self._panel.list.currentRow())

    @Slot()
    def _delete(self) -> None:
        panel, row = self._panel, self._panel.list.currentRow()
        if moved := self._move(delete_result, panel.selected()):
            self._deleted.append(moved)
            panel.open_row(min(row, panel.list.count() - 1))
            count = counted(len(moved), "result")
            panel.said.emit(f"Deleted {count}. Results > Bring Back Deleted Results undoes that.")

    @Slot()
    def _undelete(self) -> None:
        if moved := self._move(undelete_result, self._deleted.pop()):
            self._panel.open_row(self._panel.row_of(moved[0]))

    def _move(self, move: Callable[[Path], Path], paths: list[Path]) -> list[Path]:
        moved, errors = [], []
        for path in paths:
            try:
                moved.append(move(path))
            except FileError as error:
                errors.append(error)
        self._panel.refresh()
        if errors:
            self._panel.failed.emit(errors[0])
        return moved
