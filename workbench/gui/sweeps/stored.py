"""The list of a project's stored sweeps."""

from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidgetItem, QWidget

from workbench.errors import FileError
from workbench.experiments.sweeps import wording
from workbench.experiments.sweeps.file import SWEEPS, load_sweep, stored_sweeps
from workbench.experiments.sweeps.results import Sweep
from workbench.gui.jobs.job import Callback, Job, JobQueue
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import Label, Panel, button, column, plain_tree, row
from workbench.jobs import Progress
from workbench.project import Project
from workbench.project.store import results_folder


def _read_all(project: Project, progress: Progress) -> list[Sweep]:
    """Return a project's stored sweeps, newest first."""
    found = []
    for path in reversed(stored_sweeps(project)):
        progress.check()
        with suppress(FileError):  # Open… tells what is wrong with it.
            found.append(load_sweep(path))
    import_module("scipy.special")  # Or the first interval would hold up the window.
    return found


class StoredSweeps(QWidget):
    """Lists the project's stored sweeps, and opens one from there or from a file."""

    chosen = Signal(object)  # A sweep.

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.runner = JobQueue(self)
        self.current: Path | None = None  # The file of the sweep that the window shows.
        self._sweeps: list[Sweep] = []
        self.list = plain_tree("Stored sweeps", 2)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._panel = Panel("Each sweep is stored as it runs, and will be listed here.", self.list)
        self._panel.setFixedHeight(6 * self.fontMetrics().height())
        title = Label("Stored sweeps")
        self.open = button("&Open…", self._choose_file)
        self.setLayout(column(row(title, None, self.open), self._panel))
        self.list.itemSelectionChanged.connect(self._choose)
        self.runner.failed.connect(self._show_error)

    def read(self) -> None:
        if self.isVisible():
            self._start(Job(partial(_read_all, self._document.project)), self._fill)

    def showEvent(self, event: QShowEvent) -> None:
        self.read()

    def _start(self, job: Job, then: Callback) -> None:
        self.runner.discard()
        self.runner.submit(job, then, key="read")

    @Slot(object)
    def _show_error(self, error: Exception) -> None:
        dialogs.show_exception(self, error)

    def _take_file(self, sweep: Sweep) -> None:
        if self.isEnabled():
            self.list.clearSelection()
            self.chosen.emit(sweep)

    def _fill(self, sweeps: list[Sweep]) -> None:
        self._sweeps = sweeps
        self.list.blockSignals(True)
        self.list.clear()
        for sweep in sweeps:
            texts = [wording.grid(sweep.plan), f"{len(sweep.cells):,}/{sweep.plan.size:,}"]
            item = QTreeWidgetItem(self.list, texts)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight)
            item.setToolTip(0, theme.tooltip(f"{wording.headline(sweep)}\n{sweep.path}"))
            if sweep.path == self.current:
                self.list.setCurrentItem(item)
        self.list.blockSignals(False)
        self._panel.set_filled(bool(sweeps))

    @Slot()
    def _choose(self) -> None:
        for item in self.list.selectedItems():
            self.chosen.emit(self._sweeps[self.list.indexOfTopLevelItem(item)])

    @Slot()
    def _choose_file(self) -> None:
        folder = results_folder(self._document.project)
        if path := dialogs.file_to_open(self, folder, f"Sweeps (*{SWEEPS.suffix})"):
            self._start(Job(lambda progress: load_sweep(path)), self._take_file)
