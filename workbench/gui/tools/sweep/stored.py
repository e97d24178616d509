"""The list of a project's stored sweeps."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidgetItem, QWidget

from workbench.experiments.sweeps import wording
from workbench.experiments.sweeps.file import SWEEPS, load_sweep
from workbench.experiments.sweeps.results import Sweep
from workbench.gui import dialogs, theme
from workbench.gui.document import Document
from workbench.gui.jobs.call import CallJob
from workbench.gui.jobs.job import Job
from workbench.gui.runner import Runner
from workbench.gui.tools.sweep.job import ListingJob
from workbench.gui.widgets import Label, Panel, button, column, plain_tree, row
from workbench.project.store import results_folder


class StoredSweeps(QWidget):
    chosen = Signal(object)  # A sweep.

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.runner = Runner(self, document)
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
        self.runner.ended.connect(self._take)

    def read(self) -> None:
        if self.isVisible():
            self._start(ListingJob(self.runner, self._document.project))

    def showEvent(self, event: QShowEvent) -> None:
        self.read()

    def _start(self, job: Job) -> None:
        self.runner.stop_and_wait()
        self.runner.start(job)

    @Slot(object)
    def _take(self, job: Job) -> None:
        if job.error:
            dialogs.show_error(self, dialogs.in_words(job.error))
        elif isinstance(job, ListingJob) and not job.hurried:
            self._fill(job.found)
        elif isinstance(job, CallJob) and not job.hurried and self.isEnabled():
            self.list.clearSelection()
            self.chosen.emit(job.result)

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
            self._start(CallJob(self.runner, "", lambda progress: load_sweep(path)))
