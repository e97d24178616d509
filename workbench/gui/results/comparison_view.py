"""Several stored results compared: runs as curves with bands, and other kinds side by side."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QModelIndex, Slot
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox

from workbench.gui.jobs.job import Job, JobQueue
from workbench.gui.results.result_view import ResultView
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.widgets import Panel, captioned, container, row
from workbench.jobs import Progress
from workbench.names import counted
from workbench.reports.comparison import Band, RunComparison, compare
from workbench.reports.contents import contents
from workbench.reports.parts import Contents
from workbench.training.runs.file import RUNS


def _read(
    paths: Sequence[Path], band: Band, episodes: int, progress: Progress
) -> RunComparison | Contents:
    return compare(paths, band, episodes or None) if all(map(RUNS.owns, paths)) else contents(paths)


class ComparisonView(Panel):
    """Compares the results in some files, which it reads in a worker thread."""

    def __init__(self) -> None:
        self.band = QComboBox()
        self.band.addItem("95% confidence interval", "confidence")
        self.band.addItem("Range of the seeds", "range")
        self.episodes = QSpinBox(maximum=10**8, singleStep=100)
        self.episodes.setKeyboardTracking(False)
        self.episodes.setSpecialValueText("all")
        self.episodes.setToolTip("Show only the first so many episodes. 0 shows all.")
        self.log = QCheckBox("Log scale of episodes")
        options = captioned("Band", self.band), captioned("Episodes", self.episodes), self.log
        self._controls = container(row(*options, None, spacing=theme.PAD))
        self.view = ResultView(controls=self._controls)
        super().__init__("", self.view, "git-compare-arrows")
        self.paths: Sequence[Path] = ()
        self.comparison: RunComparison | None = None  # If they are runs.
        self.reading = JobQueue(self)
        self._heavier: int | None = None
        self.band.currentIndexChanged.connect(self._compare)
        self.episodes.valueChanged.connect(self._compare)
        self.log.toggled.connect(self._draw)
        self.view.row_clicked.connect(self._emphasise)

    def show_paths(self, paths: Sequence[Path]) -> None:
        self.paths, self._heavier = paths, None
        self.placeholder.setText("Reading the results…")
        self._compare()

    @Slot()
    def _compare(self) -> None:
        self.reading.discard()
        read = partial(_read, self.paths, self.band.currentData(), self.episodes.value())
        self.reading.submit(Job(read), self._show, self._fail, "compare")

    def _fail(self, error: Exception) -> None:
        self.placeholder.setText(dialogs.error_message(error))
        self.set_filled(False)

    def _show(self, found: RunComparison | Contents) -> None:
        self.comparison = found if isinstance(found, RunComparison) else None
        self._controls.setVisible(self.comparison is not None)
        if isinstance(found, Contents):
            self.view.show_contents(found, "Numbered from the oldest.", self.paths)
        self._draw()
        self.set_filled(True)

    @Slot()
    def _draw(self) -> None:
        if comparison := self.comparison:
            plot = comparison.plot(self.log.isChecked(), self._heavier)
            groups = counted(len(comparison.groups), "group")
            detail = f"{groups}. The runs of a group differ only in seed."
            self.view.show_contents(replace(contents(comparison), plots=[plot]), detail, self.paths)

    @Slot(str, QModelIndex)
    def _emphasise(self, table: str, index: QModelIndex) -> None:
        """Make a group's lines heavier. A second click takes that back."""
        if table == "groups":
            self._heavier = None if self._heavier == index.row() else index.row()
            self._draw()
