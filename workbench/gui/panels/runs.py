"""The project's stored runs, newest first."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from workbench.errors import FileError
from workbench.gui import theme
from workbench.gui.document import Document
from workbench.gui.widgets import Label, Panel, button, column, holding
from workbench.project import Project
from workbench.project.differences import differences
from workbench.studies import wording
from workbench.studies.run import Run, RunSummary
from workbench.studies.run_file import load_run, read_summary, runs_folder, save_run, stored_runs

_PATH = Qt.ItemDataRole.UserRole
_MOST_DIFFERENCES = 3


class RunsPanel(Panel):
    opened = Signal(object)  # A run.
    resume_asked = Signal(object)
    failed = Signal(object)

    def __init__(self, document: Document) -> None:
        self.list = QListWidget()
        self.list.setAlternatingRowColors(True)
        self.resume = button("Resume this run", self._resume)
        self.differences = Label(colour="muted")
        self.restore = button("Restore its settings", self._restore)
        self.restore.setToolTip("Make the project what it was for this run. Undo takes it back.")
        content = holding(column(self.list, self.differences, self.restore, self.resume))
        super().__init__("Each training run will be kept here.", content)
        self.list.setAccessibleName("Runs")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._document = document
        self._made_here: dict[Path, None] = {}
        self.current: Run | None = None
        self.list.currentItemChanged.connect(self._open)
        self.list.setWordWrap(True)
        document.changed.connect(self._compare)
        self.choose(None)

    def show_project(self) -> None:
        """List the runs of a project that has just been opened, and open its latest."""
        self._made_here.clear()
        self._list()
        self.choose(None)
        if self._document.project.path:
            self.list.setCurrentRow(0)

    def _list(self) -> None:
        self.list.blockSignals(True)
        self.list.clear()
        self.list.blockSignals(False)
        for path in stored_runs(self._document.project):
            try:
                self._add(path, read_summary(path))
            except FileError as error:
                self._add(path, error)
        self.set_filled(self.list.count() > 0)

    def _add(self, path: Path, summary: RunSummary | FileError) -> None:
        if isinstance(summary, FileError):
            text, tip = f"{path.name}\ncannot be opened", summary.problem
        else:
            learned = f"learned at {summary.learned_at:,}" if summary.learned_at else "not learned"
            early = f"{summary.status} at {summary.episodes:,}"
            text = f"{wording.title(summary)}\n{learned if summary.status == 'finished' else early}"
            text += f", {summary.started:%H:%M}"
            tip = f"{wording.headline(summary)}\n{summary.started:%Y-%m-%d %H:%M}"
        item = QListWidgetItem(text)
        item.setData(_PATH, str(path))
        item.setToolTip(theme.tooltip(tip))
        self.list.insertItem(0, item)

    def add_run(self, run: Run) -> None:
        assert run.path is not None
        self._made_here[run.path] = None
        self.list.blockSignals(True)
        self.list.takeItem(self._row_of(run.path))  # A resumed run replaces itself.
        self.list.blockSignals(False)
        self._add(run.path, run.summary)
        self.set_filled(True)
        self.choose(run)

    def choose(self, run: Run | None) -> None:
        """Mark the run that the other panels show."""
        self.current = run
        self.list.blockSignals(True)
        self.list.setCurrentRow(self._row_of(run.path) if run else -1)
        self.list.blockSignals(False)
        self.resume.setVisible(run is not None and run.summary.resumable)
        self._compare()

    @Slot()
    def _compare(self) -> None:
        found = differences(self.current.project, self._document.project) if self.current else []
        more = [f"{len(found) - _MOST_DIFFERENCES} more"] * (len(found) > _MOST_DIFFERENCES)
        self.differences.setText(f"Differs in: {', '.join(found[:_MOST_DIFFERENCES] + more)}")
        self.differences.setToolTip(theme.tooltip("\n".join(found)))
        self.differences.setVisible(bool(found))
        self.restore.setVisible(bool(found))

    @Slot()
    def _restore(self) -> None:
        if self.current:
            self._document.restore(self.current.project.settings)

    def _row_of(self, path: Path | None) -> int:
        rows = range(self.list.count())
        return next((row for row in rows if self.list.item(row).data(_PATH) == str(path)), -1)

    @Slot(object)
    def follow_move(self, before: Project) -> None:
        """Copy runs to a project's new home. From an example, only those made since opening it."""
        folder, current = runs_folder(self._document.project), self.current
        for path in dict.fromkeys(
            [*(stored_runs(before) if before.path else ()), *self._made_here]
        ):
            try:
                copy = save_run(load_run(path), folder / path.name)
                current = copy if current and current.path == path else current
            except FileError as error:
                self.failed.emit(error)
        self._made_here.clear()
        self._list()
        self.choose(current)

    @Slot(QListWidgetItem)
    def _open(self, item: QListWidgetItem | None) -> None:
        if item is None:
            return
        try:
            self.choose(load_run(item.data(_PATH)))
        except FileError as error:
            self.choose(None)
            self.failed.emit(error)
        else:
            self.opened.emit(self.current)

    @Slot()
    def _resume(self) -> None:
        self.resume_asked.emit(self.current)
