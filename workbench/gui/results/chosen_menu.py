"""What can be done with the result that is chosen in the list."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt, Slot
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QMenu, QPlainTextEdit, QWidget

from workbench.errors import FileError, WorkbenchError
from workbench.experiments.stored import delete_result, label_result
from workbench.experiments.sweeps.results import Sweep
from workbench.gui.results.results_list import ResultsList
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.export import ExportMenu
from workbench.gui.shared.widgets import Label, ok_or_cancel, set_icon
from workbench.names import counted
from workbench.project.results import LONGEST_NAME, Result
from workbench.project.store import undelete_result
from workbench.reports.contents import contents
from workbench.reports.run_tables import runs_table
from workbench.training.runs.file import ListedRun
from workbench.training.runs.run import Run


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
    """The commands on the chosen result: the list's context menu, and part of the Results menu."""

    def __init__(self, panel: ResultsList, document: Document) -> None:
        super().__init__(panel)
        self._panel, self._document = panel, document
        self._deleted: list[list[Path]] = []
        self.open = self._add("&Open", self._open, "square-arrow-out-up-right")
        self.label = self._add("&Name and Note…", self._label, "pencil", "Return")
        self.resume = self._add("&Resume", self._resume, "play")
        self.restore = self._add("Restore Its &Settings", panel.restore_settings, "history")
        self.restore.setToolTip("Make the project what it was for this result. Undo takes it back.")
        self.debug = self._add("De&bug an Episode…", self._debug, "bug")
        self.exports = ExportMenu(panel)
        self.exports.aboutToShow.connect(self._offer_exports)
        self.addMenu(self.exports)
        self.addSeparator()
        self.delete = self._add("&Delete", self._delete, "trash-2", "Del")
        self.undelete = self._add("Bring Back Deleted Res&ults", self._undelete, "undo-2")
        panel.list.customContextMenuRequested.connect(self._pop_up)
        panel.list.itemDoubleClicked.connect(self.label.trigger)
        panel.state_changed.connect(self.show_state)
        document.opened.connect(self.forget)
        self.show_state()

    @Slot(QPoint)
    def _pop_up(self, place: QPoint) -> None:
        self.popup(self._panel.list.viewport().mapToGlobal(place))

    def _add(self, text: str, slot: Callable[[], None], icon: str, keys: str = "") -> QAction:
        action = self.addAction(text, slot)
        set_icon(action, icon)
        if keys:
            action.setShortcut(QKeySequence(keys))
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            self._panel.list.addAction(action)
        return action

    @Slot()
    def show_state(self) -> None:
        panel, count = self._panel, len(self._panel.selected())
        free, chosen = not panel.is_busy, panel.chosen if count < 2 else None
        entry = next((e for e in panel.entries if chosen and e.path == chosen.path), None)
        self.open.setText("&Open in Train" if isinstance(chosen, Run) else "&Open in Fit")
        self.open.setEnabled(free and chosen is not None and not isinstance(chosen, Sweep))
        self.label.setEnabled(free and entry is not None)
        self.restore.setEnabled(free and chosen is not None)
        self.debug.setEnabled(free and isinstance(chosen, Run))
        if isinstance(chosen, Sweep):
            self.resume.setEnabled(not chosen.complete and not (entry and entry.running))
        else:
            self.resume.setEnabled(free and isinstance(entry, ListedRun) and entry.unfinished)
        self.exports.menuAction().setEnabled(chosen is not None or bool(panel.listed))
        self.delete.setText(f"&Delete {count:,} Results" if count > 1 else "&Delete")
        self.delete.setEnabled(free and count > 0)
        self.undelete.setEnabled(free and bool(self._deleted))

    @Slot()
    def forget(self) -> None:
        self._deleted.clear()

    @Slot()
    def _offer_exports(self) -> None:
        panel, menu = self._panel, self.exports
        menu.empty()
        if panel.chosen:
            result = panel.chosen.checked_against(self._document.project)
            menu.add_contents(contents(result), [result])
            menu.addSeparator()
        if panel.listed:
            menu.add_table("List of Runs", "runs", partial(runs_table, panel.listed))

    @Slot()
    def _open(self) -> None:
        if self._panel.open_run():
            self._panel.run_wanted.emit()
        else:
            self._panel.experiment_opened.emit(self._panel.chosen)

    @Slot()
    def _resume(self) -> None:
        panel = self._panel
        panel.reload()  # Somebody else may have taken it further.
        if not self.resume.isEnabled():
            return
        if run := panel.open_run():
            panel.run_wanted.emit()
            panel.resume_asked.emit(run)
        else:
            panel.sweep_resume_asked.emit(panel.chosen)

    @Slot()
    def _debug(self) -> None:
        self._panel.debug_asked.emit(self._panel.open_run())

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
