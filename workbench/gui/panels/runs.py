"""The project's stored runs, newest first."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEvent, QItemSelectionModel, QPoint, Qt, Signal, Slot
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPushButton

from workbench.errors import FileError
from workbench.gui import theme
from workbench.gui.document import Document
from workbench.gui.results.run_menu import RunMenu
from workbench.gui.widgets import Label, Panel, button, column, holding, row
from workbench.project import Project
from workbench.project.differences import differences
from workbench.project.store import copy_result
from workbench.reports import wording
from workbench.training.runs.file import ListedRun, list_runs, load_run, stored_runs
from workbench.training.runs.run import Run

_MOST_DIFFERENCES = 3


class RunsPanel(Panel):
    opened = Signal(object)  # A run.
    emptied = Signal()  # The last run has been deleted.
    resume_asked = Signal(object)
    debug_asked = Signal(object)
    list_changed = Signal()
    failed = Signal(object)
    said = Signal(str)

    def __init__(self, document: Document) -> None:
        self.list = QListWidget()
        self.resume = button("Resume this run", self._resume)
        self.differences = Label(colour="muted")
        self.restore = button("Restore its settings", self.restore_settings)
        self.restore.setToolTip("Make the project what it was for this run. Undo takes it back.")
        self.compare, more = QPushButton("Compare…"), QPushButton("More")
        parts = self.list, self.differences, self.restore, self.resume, row(self.compare, more)
        super().__init__("Each training run will be kept here.", holding(column(*parts)))
        self._document = document
        self._made_here: dict[Path, None] = {}
        self._paths: list[Path] = []  # Of each row.
        self._damaged: list[str] = []
        self.listed: list[ListedRun] = []  # Oldest first.
        self.current: Run | None = None
        self.menu = RunMenu(self)
        more.setMenu(self.menu)
        self.list.setAccessibleName("Runs")
        self.list.setAlternatingRowColors(True)
        self.list.setWordWrap(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._show_menu)
        self.list.currentRowChanged.connect(self._open)
        self.list.itemSelectionChanged.connect(self.menu.show_state)
        self.list.itemDoubleClicked.connect(self.menu.label.trigger)
        document.changed.connect(self._compare)
        self.choose(None)

    def show_project(self) -> None:
        """List the runs of a project that has just been opened, and open its latest."""
        self._made_here.clear()
        self.menu.forget()
        self.choose(None)
        self.refresh()
        if self._document.project.path and self._paths:
            self.open_row(0)

    @Slot()
    def refresh(self) -> None:
        """Read the folder again. A terminal or another window may have changed it."""
        listed, errors = list_runs(self._document.project)
        damaged = [str(error) for error in errors]
        if (listed, damaged) != (self.listed, self._damaged):
            self.listed, self._damaged = listed, damaged
            entries = {run.path: (_two_lines(run), wording.run_tip(run)) for run in listed}
            for error in errors:
                path = Path(str(error.path))
                entries[path] = f"{path.name}\ncannot be opened", error.problem
            self._paths = sorted(entries, key=lambda path: path.name, reverse=True)
            self.list.blockSignals(True)
            self.list.clear()
            for text, tip in (entries[path] for path in self._paths):
                QListWidgetItem(text, self.list).setToolTip(theme.tooltip(tip))
            self.list.blockSignals(False)
            self.set_filled(bool(entries))
            self.choose(self.current if self.current and self.current.path in entries else None)
            self.list_changed.emit()
        self._show_state()

    def add_run(self, run: Run) -> None:
        if run.path:
            self._made_here[run.path] = None
        self.refresh()
        self.choose(run if run.path else None)

    def choose(self, run: Run | None) -> None:
        """Mark the run that the other panels show."""
        self.current = run
        self._mark(self.row_of(run.path) if run else -1)
        self._show_state()

    def _mark(self, at: int) -> None:
        self.list.blockSignals(True)
        self.list.setCurrentRow(at, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.list.blockSignals(False)

    def open_row(self, at: int) -> None:
        self._mark(at)
        self._open(at)
        if at < 0:
            self.emptied.emit()

    def row_of(self, path: Path | None) -> int:
        return next((at for at, p in enumerate(self._paths) if path and p.name == path.name), -1)

    def selected(self) -> list[Path]:
        return [self._paths[index.row()] for index in self.list.selectedIndexes()]

    def _show_state(self) -> None:
        path = self.current and self.current.path
        self.resume.setVisible(any(run.unfinished and run.path == path for run in self.listed))
        self._compare()

    @Slot()
    def _compare(self) -> None:
        found = differences(self.current.project, self._document.project) if self.current else []
        more = [f"{len(found) - _MOST_DIFFERENCES} more"] * (len(found) > _MOST_DIFFERENCES)
        self.differences.setText(f"Differs in: {', '.join(found[:_MOST_DIFFERENCES] + more)}")
        self.differences.setToolTip(theme.tooltip("\n".join(found)))
        self.differences.setVisible(bool(found))
        self.restore.setVisible(bool(found))
        self.menu.show_state()

    @Slot()
    def restore_settings(self) -> None:
        if self.current:
            self._document.restore(self.current.project.settings)

    @Slot(object)
    def follow_move(self, before: Project) -> None:
        """Copy runs to a project's new home. From an example, only those made since opening it."""
        current, made = self.current, list(self._made_here)
        self._made_here.clear()
        self.adopt([*(stored_runs(before) if before.path else ()), *made])
        if current and (at := self.row_of(current.path)) >= 0:
            self.choose(replace(current, path=self._paths[at]))

    def adopt(self, paths: Iterable[Path]) -> None:
        """Make these the project's own runs, by copying any that are stored elsewhere."""
        own = set(stored_runs(self._document.project))
        for path in filter(Path.exists, dict.fromkeys(paths)):
            try:
                path = path if path in own else copy_result(path, self._document.project)
            except FileError as error:
                self.failed.emit(error)
                break
            self._made_here[path] = None
        self.refresh()

    @Slot(int)
    def _open(self, at: int) -> None:
        self.current = None
        try:
            if at >= 0:
                run = load_run(self._paths[at])
                differences(run.project, self._document.project)  # Its project must be readable.
                self.current = run
                self.opened.emit(run)
        except FileError as error:
            self.failed.emit(error)
        self._show_state()

    @Slot()
    def _resume(self) -> None:
        self._catch_up()
        if not self.resume.isHidden():
            self.resume_asked.emit(self.current)

    def _catch_up(self) -> None:
        """Somebody else may have labelled the chosen run, or taken it further."""
        self.refresh()
        if self.current and all(run.summary != self.current.summary for run in self.listed):
            self._open(self.list.currentRow())

    @Slot(QPoint)
    def _show_menu(self, place: QPoint) -> None:
        self.menu.popup(self.list.viewport().mapToGlobal(place))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate and self.isEnabled():
            self._catch_up()
        elif event.type() == QEvent.Type.EnabledChange:
            self.menu.show_state()
        return super().event(event)


def _two_lines(run: ListedRun) -> str:
    summary = run.summary
    result = f"learned at {summary.learned_at:,}" if summary.learned_at else "not learned"
    if run.state != "finished":
        result = f"{run.state} at {summary.episodes:,}"
    title = (summary.name or summary.title) + " ✎" * bool(summary.note)
    return f"{title}\n{result}, {summary.started:%H:%M}"
