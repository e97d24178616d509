"""Runs the main window's jobs: training, running the model, fitting and the like."""

import math
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QWidget

from workbench.errors import ModelError, WorkbenchError
from workbench.gui.jobs.job import Callback, Job, JobQueue
from workbench.gui.jobs.pool_form import PoolChoice
from workbench.gui.jobs.training import TrainingJob
from workbench.gui.shared.document import Document
from workbench.gui.shared.trust import confirm_trust, trusted_run
from workbench.project import Project
from workbench.project.checking import text_diagnostics
from workbench.training.runs.file import load_run
from workbench.training.runs.run import Run

RATES = (1, 3, 10, 30, 300, 3000, math.inf)  # Decisions a second.


class Runner(JobQueue):
    """The main window's job queue, which runs one job at a time and can pause, step and slow it."""

    began = Signal(object)  # The job.
    stored = Signal(object)  # A run.
    step_wanted = Signal()  # In a project with nothing to train.

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self._window, self._document = parent, document
        self.pool = PoolChoice(self)
        self.rate: float = math.inf
        self.seeds = 1  # How many Train trains together.
        self.advanced.connect(self._pass_on_runs)
        document.changed.connect(self._follow_project)

    @property
    def paused(self) -> bool:
        return self.job is not None and self.job.paused

    @Slot()
    def train(self) -> None:
        if project := self.runnable():
            self.start(TrainingJob(project, seeds=self.seeds))

    @Slot(object)
    def resume_run(self, run: Run) -> None:
        if not self.job and (trusted := self.trusted(run)):
            self.start(TrainingJob(self._document.project, trusted))

    @Slot()
    def step(self) -> None:
        """Make one decision. If nothing is running, start training first, if the project trains."""
        if not (self.job or self._document.project.is_for_training):
            self.step_wanted.emit()
            return
        if not self.job and (project := self.runnable()):
            self.start(TrainingJob(project, seeds=self.seeds), paused=True)
        if self.job:
            self._set_paused(True)
            self.job.request_step()

    @Slot()
    def toggle_pause(self) -> None:
        self._set_paused(not self.paused)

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
        """Return the project if it may run now. Otherwise report any errors, and return None."""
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
        may_run = not self.job and confirm_trust(
            self._window, document, document.project, with_agent
        )
        return self._document.project if may_run else None

    def trusted(self, run: Run) -> Run | None:
        """Ask whether a run's Python tasks and agent may run. Return the run if so, or None."""
        return trusted_run(self._window, self._document, run)

    def trusted_participants(
        self, project: Project, run: Path | None = None, agent: str | None = None
    ) -> Project | None:
        """Ask whether a project's Python task and a run's agent may run. Return it if so."""
        document = self._document
        project = replace(project, trusted=document.project.trusted)
        if project.needs_trust and not confirm_trust(self._window, document, project):
            return None
        if run and agent == "custom" and not self.trusted(load_run(run)):
            return None
        return replace(project, trusted=document.project.trusted)

    def start(self, job: Job, then: Callback | None = None, paused: bool = False) -> None:
        """Run a job at the chosen speed. `then` gets its result."""
        job.set_pace(self.rate, paused)
        self.submit(job, then)
        self.began.emit(job)

    @Slot()
    def _follow_project(self) -> None:
        if isinstance(self.job, TrainingJob):
            self.job.home = self._document.project

    @Slot(object)
    def _pass_on_runs(self, frames: list[object]) -> None:
        for frame in frames:
            if isinstance(frame, Run):
                self.stored.emit(frame)
