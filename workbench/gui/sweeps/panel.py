"""Sets up a sweep and runs it. It has a job queue of its own, so the window stays free."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal, Slot
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QWidget

from workbench.errors import WorkbenchError
from workbench.experiments.sweeps import wording
from workbench.experiments.sweeps.plan import Plan, tasks_in
from workbench.experiments.sweeps.results import Cell, Sweep
from workbench.experiments.sweeps.running import run_sweep
from workbench.gui.jobs.job import Job, JobQueue, Status
from workbench.gui.jobs.pool_form import PoolChoice
from workbench.gui.shared import dialogs, theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.status_bar import StatusBar
from workbench.gui.shared.trust import confirm_trust
from workbench.gui.shared.widgets import Label, button, column, primary_button, row
from workbench.gui.sweeps.form import SweepForm
from workbench.jobs import Progress

_REDRAW_MS = 1000


class SweepPanel(QWidget):
    """The form of a sweep, with Start and Stop."""

    began = Signal(object)  # The sweep, which fills in from now on.
    advanced = Signal()
    ended = Signal()

    def __init__(self, parent: QWidget, document: Document, pool: PoolChoice) -> None:
        super().__init__(parent)
        self._document, self._pool = document, pool
        self.sweep: Sweep | None = None  # The last that was started here.
        self.runner = JobQueue(self)
        self.form = SweepForm(document, pool)
        self.progress = StatusBar()
        self.progress.bar.setFixedWidth(60)
        self._count, self.problem = Label(colour="muted"), Label(colour="red")
        self.start = primary_button("Start", self._start, "play")
        self.stop = button("Stop", self.runner.stop, "square")
        self._redraw = QTimer(self, interval=_REDRAW_MS, singleShot=True)
        buttons = row(self.start, self.stop, None, spacing=theme.GAP)
        parts = self.form, self._count, self.problem, self.progress, buttons
        self.setLayout(column(*parts, margin=theme.GAP, stretch=0, spacing=theme.GAP))
        document.opened.connect(self.form.start_over)
        self.form.changed.connect(self._count_cells)
        self.runner.state_changed.connect(self._enable)
        self.runner.advanced.connect(self._take)
        self.runner.ended.connect(self._end)
        self._redraw.timeout.connect(self.advanced)
        here = Qt.ShortcutContext.WidgetWithChildrenShortcut
        QShortcut(QKeySequence("Ctrl+Return"), self, self.start.click, context=here)
        self.form.start_over()
        self._enable()
        self.hide()  # Until its tab is chosen.

    def showEvent(self, event: QShowEvent) -> None:
        self.form.offer()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.stop.click()
        super().keyPressEvent(event)

    @Slot()
    def _count_cells(self) -> None:
        try:
            self._count.setText(wording.size(self.form.plan(self._document.project)))
        except WorkbenchError as error:
            self._count.setText(str(error))
        self.problem.hide()

    @Slot()
    def _start(self) -> None:
        try:
            self._run(self.form.plan(self._document.as_shown()))
        except WorkbenchError as error:
            self._complain(error)

    def resume(self, sweep: Sweep) -> None:
        """Finish a stored sweep, with the project that it holds."""
        self.form.show_plan(sweep.plan)
        try:
            self._run(sweep.plan, sweep)
        except WorkbenchError as error:
            self._complain(error)

    def _run(self, plan: Plan, stored: Sweep | None = None) -> None:
        project = replace(plan.project, trusted=self._document.project.trusted)
        needed = [project.changed(task=name) for name in tasks_in(plan)] or [project]
        if any(axis.key.endswith("agent") and "custom" in axis.values for axis in plan.axes):
            needed.append(project.changed(agent="custom"))
        for each in needed:
            if not confirm_trust(self, self._document, each):
                return
            project = replace(project, trusted=self._document.project.trusted)
        plan = replace(plan, project=project)
        self.sweep = None
        self.problem.hide()
        self.progress.forget_pace()
        self.progress.say("Starting…")
        run = partial(run_sweep, stored.copy(plan) if stored else plan, **self._pool.keywords())

        def work(progress: Progress) -> None:
            # The first frame is a copy for the window, to which it adds the cells that follow.
            put = job.frames.put
            run(progress=progress, on_start=lambda sweep: put(sweep.copy()), on_cell=put)

        self.runner.submit(job := Job(work))
        self.stop.setFocus()

    @Slot(object)
    def _take(self, frames: list[Any]) -> None:
        latest = frames[-1]
        if isinstance(latest, Sweep):
            self.sweep = latest
            self.began.emit(latest)
        if (sweep := self.sweep) is None:
            return
        if isinstance(latest, Cell):
            for cell in frames:
                sweep.add(cell)
            if not self._redraw.isActive():
                self._redraw.start()
        ended = len(sweep.cells) + len(sweep.failures)
        text = latest.text if isinstance(latest, Status) else f"{ended:,} of {sweep.plan.size:,}"
        self.progress.show_progress(text, ended, sweep.plan.size, False)

    @Slot(object)
    def _end(self, job: Job) -> None:
        self._redraw.stop()
        if job.error:
            self._complain(job.error)
        self.ended.emit()

    @Slot()
    def _enable(self) -> None:
        is_idle = self.runner.job is None
        for widget in (self.form, self.start):
            widget.setEnabled(is_idle)
        self.stop.setEnabled(not is_idle)
        self.progress.setVisible(not is_idle)

    def _complain(self, error: Exception) -> None:
        self.problem.say(dialogs.error_message(error))
