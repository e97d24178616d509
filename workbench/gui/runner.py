"""Run, Step, Train, Pause and Stop: starts jobs, and passes their frames to the panels."""

import math
from itertools import groupby
from queue import SimpleQueue

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot

from workbench.errors import ModelError, WorkbenchError
from workbench.gui.document import Document
from workbench.gui.jobs.job import FRAME_S, Job
from workbench.gui.jobs.plain import PlainJob
from workbench.gui.jobs.training import TrainingJob
from workbench.project import Project
from workbench.project.checking import text_diagnostics
from workbench.studies.run import Run

RATES = (1, 3, 10, 30, 300, 3000, math.inf)  # Decisions a second.


class Runner(QObject):
    state_changed = Signal()
    began = Signal(object)  # The job.
    ended = Signal(object)
    advanced = Signal(object)  # Frames of one kind since the last redraw, oldest first.
    stored = Signal(object)  # A run.
    failed = Signal(object)  # An exception.

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document = document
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
    def run(self) -> None:
        if project := self._runnable():
            self.start(PlainJob(self, project))

    @Slot()
    def train(self) -> None:
        if project := self._runnable():
            self.start(TrainingJob(self, project))

    @Slot(object)
    def resume_run(self, run: Run) -> None:
        if not self.job:
            self.start(TrainingJob(self, self._document.project, run))

    @Slot()
    def step(self) -> None:
        """One decision. With nothing running, it starts training, or without a goal a run."""
        if not self.job and (project := self._runnable()):
            trainable = project.is_pomdp or project.settings.rewards.goal_condition
            self.start((TrainingJob if trainable else PlainJob)(self, project), paused=True)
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

    def _runnable(self) -> Project | None:
        """The project as it is now. Later edits make new ones, so they cannot reach a job."""
        try:
            project = self._document.as_shown()
            if errors := [d for d in text_diagnostics(project) if d.severity == "error"]:
                raise ModelError(errors)
        except WorkbenchError as error:
            self.failed.emit(error)
            return None
        return None if self.job else project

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
