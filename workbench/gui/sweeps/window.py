"""The Sweep window. It has a runner of its own, so the main window stays free meanwhile."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Slot
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QMainWindow, QWidget

from workbench.errors import WorkbenchError
from workbench.experiments.sweeps import wording
from workbench.experiments.sweeps.plan import Plan, Point, tasks_in
from workbench.experiments.sweeps.results import Cell, Sweep
from workbench.experiments.sweeps.running import run_sweep
from workbench.experiments.sweeps.values import in_words
from workbench.gui.jobs.job import Job, JobQueue, Status
from workbench.gui.jobs.pool_form import PoolChoice
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.status_bar import StatusBar
from workbench.gui.shared.trust import confirm_trust
from workbench.gui.shared.widgets import Label, button, column, holding, row, split
from workbench.gui.sweeps.form import SweepForm
from workbench.gui.sweeps.pane import ResultsPane
from workbench.gui.sweeps.stored import StoredSweeps
from workbench.jobs import Progress

_REDRAW_MS = 250


class SweepWindow(QMainWindow):
    """The window in which a sweep is set up and run, and its results are shown."""

    def __init__(self, main: QWidget, document: Document, pool: PoolChoice) -> None:
        super().__init__(main, Qt.WindowType.Window)
        self._document, self._pool = document, pool
        self.runner = JobQueue(self)
        self.form, self.results = SweepForm(document, pool), ResultsPane()
        self.stored = StoredSweeps(document)
        self.progress = StatusBar()
        self._count, self.problem = Label(colour="muted"), Label(colour="red")
        self.start, self.resume = button("&Start", self._start), button("&Resume", self._resume)
        self.resume.setToolTip("Finish the sweep that is shown, with the project that it holds.")
        self.stop = button("Sto&p", self.runner.stop)
        self._redraw = QTimer(self, interval=_REDRAW_MS, singleShot=True)
        self._lay_out()
        self._connect()
        main.installEventFilter(self)
        self._start_over()

    def _lay_out(self) -> None:
        buttons = row(self.start, self.stop, self.resume)
        left = column(
            self.form, self._count, self.problem, buttons, self.stored, margin=10, stretch=0
        )
        left.setSpacing(8)
        splitter = split({holding(left): 340, holding(column(self.results, margin=10)): 860})
        splitter.setStretchFactor(1, 1)
        self.setCentralWidget(splitter)
        self.setStatusBar(self.progress)
        self.resize(QSize(1200, 720).boundedTo(self.screen().availableSize() * 0.92))

    def _connect(self) -> None:
        self._document.opened.connect(self._start_over)
        self.form.changed.connect(self._count_cells)
        self.stored.chosen.connect(self.open_sweep)
        self.results.settings_chosen.connect(self._apply)
        self.results.export.exports.saved.connect(self._tell_saved)
        self.runner.state_changed.connect(self._enable)
        self.runner.advanced.connect(self._take)
        self.runner.ended.connect(self._end)
        self._redraw.timeout.connect(self.results.refresh)
        QShortcut(QKeySequence.StandardKey.Close, self, self.close)
        QShortcut(QKeySequence("Ctrl+Return"), self, self.start.click)
        QShortcut(QKeySequence("Esc"), self, self.stop.click)

    @Slot()
    def _start_over(self) -> None:
        """Turn to a project that has just been opened. A sweep under way goes on with its own."""
        self.form.start_over()
        self.stored.read()
        if not self.runner.job:
            self._show(None)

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

    @Slot()
    def _resume(self) -> None:
        try:
            assert self.results.sweep
            self._run(self.results.sweep.plan, self.results.sweep)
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
            self._show(latest)
        sweep = self.results.sweep
        assert sweep
        if isinstance(latest, Cell):
            for cell in frames:
                sweep.add(cell)
            if not self._redraw.isActive():
                self._redraw.start()
        note = f"     {latest.text}" if isinstance(latest, Status) else ""
        ended = len(sweep.cells) + len(sweep.failures)
        self.progress.show_progress(wording.standing(sweep) + note, ended, sweep.plan.size, False)

    @Slot(object)
    def _end(self, job: Job) -> None:
        self.results.refresh()
        self._tell_standing()
        if job.error:
            self._complain(job.error)
        if not job.progress.hurried:
            self.stored.read()

    @Slot(object)
    def open_sweep(self, sweep: Sweep) -> None:
        self.form.show_plan(sweep.plan)
        self._show(sweep)

    def _show(self, sweep: Sweep | None) -> None:
        name = (sweep.plan if sweep else self._document).project.name
        self.setWindowTitle(f"Sweep: {name}")
        self.results.show_sweep(sweep)
        self._check_project()
        self.stored.current = sweep.path if sweep else None
        self._tell_standing()
        self._enable()

    @Slot()
    def _check_project(self) -> None:
        """Update the warning that the open project differs from that of the sweep shown."""
        if (sweep := self.results.sweep) and self.isVisible():
            sweep.header = sweep.header.with_staleness(sweep.staleness(self._document.project))
            self.results.refresh()

    def _tell_standing(self) -> None:
        sweep = self.results.sweep
        self.progress.say(f"{wording.standing(sweep)}." if sweep else "")

    @Slot()
    def _enable(self) -> None:
        idle, sweep = self.runner.job is None, self.results.sweep
        for widget in (self.form, self.start, self.stored):
            widget.setEnabled(idle)
        self.stop.setEnabled(not idle)
        self.resume.setEnabled(idle and sweep is not None and not sweep.complete)

    def _complain(self, error: Exception) -> None:
        self.problem.say(dialogs.error_message(error))

    @Slot(object)
    def _apply(self, point: Point) -> None:
        sweep = self.results.sweep
        assert sweep
        try:
            self._document.set_project(sweep.apply_to(self._document.as_shown(), point))
        except WorkbenchError as error:
            return self._complain(error)
        settings = in_words(sweep.plan.settings(point))
        self.progress.say(f"The project now has {settings}. Undo takes it back.")

    @Slot(object)
    def _tell_saved(self, path: Path) -> None:
        self.progress.say(f"Wrote {path}")

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.form.offer()
            self._check_project()

    def closeEvent(self, event: QCloseEvent) -> None:
        question = "The sweep is still running. Its finished cells are kept, and it can be resumed."
        if self.runner.job and dialogs.ask(self, question, ["Stop It"]) == dialogs.CANCEL:
            return event.ignore()
        for queue in (self.runner, self.stored.runner):
            queue.stop_and_wait()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Stop and hide when the main window is closed, but not when it is minimised."""
        if event.type() == QEvent.Type.Hide and not event.spontaneous():
            self.hide()
        return False
