"""Starts, paces and stops one job at a time, and passes its frames to the panels."""

import math
from itertools import groupby
from queue import SimpleQueue

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot
from PySide6.QtWidgets import QWidget

from workbench.errors import ModelError, WorkbenchError
from workbench.gui.document import Document
from workbench.gui.jobs.job import FRAME_S, Job
from workbench.gui.jobs.training import TrainingJob
from workbench.gui.trust import agreed, trusted_run
from workbench.project import Project
from workbench.project.checking import text_diagnostics
from workbench.training.runs.run import Run

RATES = (1, 3, 10, 30, 300, 3000, math.inf)  # Decisions a second.


class Runner(QObject):
    state_changed = Signal()
    began = Signal(object)  # The job.
    ended = Signal(object)
    advanced = Signal(object)  # Frames of one kind since the last redraw, oldest first.
    stored = Signal(object)  # A run.
    failed = Signal(object)  # An exception.
    step_wanted = Signal()  # In a project with nothing to train.

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self._window, self._document = parent, document
        self.job: Job | None = None
        self.rate: float = math.inf
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.setInterval(round(FRAME_S * 1000))
        self._timer.timeout.connect(self._drain)
        document.changed.connect(self._follow_project)

    @property
    def paused(self) -> bool:
        return self.job is not None and self.job.paused

    @Slot()
    def train(self) -> None:
        if project := self.runnable():
            self.start(TrainingJob(self, project))

    @Slot(object)
    def resume_run(self, run: Run) -> None:
        if not self.job and (trusted := self.trusted(run)):
            self.start(TrainingJob(self, self._document.project, trusted))

    @Slot()
    def step(self) -> None:
        """One decision. With nothing running, it starts training, if the project is for that."""
        if not (self.job or self._document.project.is_for_training):
            self.step_wanted.emit()
            return
        if not self.job and (project := self.runnable()):
            self.start(TrainingJob(self, project), paused=True)
        if self.job:
            self._set_paused(True)
            self.job.request_step()

    @Slot()
    def toggle_pause(self) -> None:
        self._set_paused(not self.paused)

    @Slot()
    def stop(self) -> None:
        if self.job:
            self.job.stop()

    @Slot()
    def stop_and_wait(self) -> None:
        if job := self.job:
            job.stop(hurry=True)
            job.wait()
            self._end(job)

    @Slot(object)
    def answer(self, choice: int | None) -> None:
        if isinstance(self.job, TrainingJob):
            self.job.answers.put(choice)

    def set_rate(self, rate: float) -> None:
        self.rate = rate
        self._set_paused(self.paused)

    def _set_paused(self, paused: bool) -> None:
        if self.job:
            self.job.set_pace(self.rate, paused)
        self.state_changed.emit()

    def runnable(self, with_agent: bool = True) -> Project | None:
        """The project as it is now. Later edits make new ones, so they cannot reach a job."""
        try:
            project, document = self._document.as_shown(), self._document
            found = (
                document.review.diagnostics if document.is_reviewed else text_diagnostics(project)
            )
            if errors := [d for d in found if d.severity == "error"]:
                raise ModelError(errors)
        except WorkbenchError as error:
            self.failed.emit(error)
            return None
        may_run = not self.job and agreed(self._window, self._document, with_agent)
        return self._document.project if may_run else None

    def trusted(self, run: Run) -> Run | None:
        """The run, if its Python tasks and agent may be run."""
        return trusted_run(self._window, self._document, run)

    def start(self, job: Job, paused: bool = False) -> None:
        self.job = job
        job.finished.connect(self._finished)
        self._set_paused(paused)
        self.began.emit(job)
        job.heartbeat.timer.start()
        self._timer.start()
        job.start()

    @Slot()
    def _follow_project(self) -> None:
        if isinstance(self.job, TrainingJob):
            self.job.home = self._document.project

    @Slot()
    def _drain(self) -> None:
        queue = self.job.frames if self.job else SimpleQueue()
        for kind, frames in groupby([queue.get() for _ in range(queue.qsize())], type):
            if kind is Run:
                for run in frames:
                    self.stored.emit(run)
            else:
                self.advanced.emit(list(frames))

    @Slot()
    def _finished(self) -> None:
        if self.job and self.sender() is self.job:
            self.job.wait()
            self._end(self.job)

    def _end(self, job: Job) -> None:
        self._timer.stop()
        job.heartbeat.timer.stop()
        self._drain()
        self.job = None
        job.deleteLater()
        self.state_changed.emit()
        self.ended.emit(job)
        if job.error:
            self.failed.emit(job.error)
