"""The Experiment page: it starts simulations and fits, and keeps their parts up to date."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QModelIndex, Signal, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QGroupBox, QLabel, QProgressBar, QSizePolicy, QWidget

from workbench.engine.simulation import LONGEST_RUN_S
from workbench.errors import SettingError, WorkbenchError
from workbench.experiments.calls import fit, simulate
from workbench.experiments.fitting import Fit
from workbench.gui import dialogs
from workbench.gui.document import Document
from workbench.gui.experiment.free_box import FreeBox
from workbench.gui.experiment.measures_box import MeasuresBox
from workbench.gui.experiment.outcome import Outcome
from workbench.gui.experiment.settings import settings_form
from workbench.gui.forms.pages import FormPage
from workbench.gui.jobs.job import Job, Status
from workbench.gui.panels.runs import RunsPanel
from workbench.gui.runner import Runner
from workbench.gui.widgets import Label, button, column, holding, row
from workbench.project import Project
from workbench.tables import Table
from workbench.training.runs.file import load_run

_WIDTH = 410
_OWN_RULES = "the model's own rules"
_CHANGED = "The project has changed since. Simulate again to see what it does now."
_UNAPPLIED = "These are fresh participants with the fitted values, not yet applied."


class ExperimentJob(Job):
    """`call` is `simulate` or `fit`."""

    def __init__(
        self, title: str, call: Callable[..., Any], project: Project, run: Path | None
    ) -> None:
        super().__init__(partial(call, project, run=run), title)
        self.project, self.run_file = project, run

    def work(self) -> Any:
        try:
            return super().work()
        except SettingError as error:  # It is not one of those on the Learning page.
            raise WorkbenchError(str(error)) from None


class ExperimentPage(QWidget):
    said = Signal(str)
    debug_asked = Signal(object, object, int, object)  # Project, run's file, participant, seconds.

    def __init__(self, document: Document, runner: Runner, runs: RunsPanel) -> None:
        super().__init__()
        self._document, self._runner, self._runs = document, runner, runs
        self._job: ExperimentJob | None = None
        self._simulated: Project | None = None  # What the results that are shown came from.
        self._run_file: Path | None = None  # That of the agent which chose in them.
        self.found: Fit | None = None
        self._fitted: Project | None = None  # The project that was fitted, with those values.
        self.outcome, self.measures, self.free = Outcome(), MeasuresBox(document), FreeBox(document)
        self.chooser = QComboBox(minimumContentsLength=12)
        self.chooser.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.simulate, self.fit = button("&Simulate", self._simulate), button("Fi&t", self._fit)
        self.apply = button("A&pply Values", self._apply)
        self.cancel = button("Cancel", runner.stop)
        self.progress, self.obstacle = QProgressBar(textVisible=False), Label(colour="muted")
        self.form = settings_form(document, "Simulation", "participants", "seed")
        self.limits = settings_form(
            document, "Limits", "evaluations", "search_participants", "time_limit"
        )
        exports = self.outcome.export.exports
        self._export_fit = exports.add_table("Fitted Values", "fitted-values", self._estimates)
        self._arrange()
        self._list_runs()
        document.opened.connect(self._forget)
        document.changed.connect(self._refresh)
        runs.list_changed.connect(self._list_runs)
        runner.state_changed.connect(self._enable)
        runner.advanced.connect(self._show_progress)
        runner.ended.connect(self._end)
        self.outcome.trials.activated.connect(self._debug_trial)

    def _arrange(self) -> None:
        label = QLabel("Rules chosen by")
        label.setBuddy(self.chooser)
        self.form.layout().addRow(label, self.chooser)  # type: ignore[union-attr]
        self.form.layout().addRow(row(None, self.simulate))  # type: ignore[union-attr]
        for each in (self.fit, self.apply):
            self.free.buttons.addWidget(each)
        fitting = QGroupBox("Parameters to fit")
        fitting.setLayout(column(self.free, margin=6))
        controls = FormPage()
        controls.fill(self.obstacle, self.form, self.measures, fitting, self.limits)
        controls.parts.setStretch(2, 2)
        controls.parts.setStretch(3, 3)
        controls.setFixedWidth(_WIDTH)
        for part in (self, self.measures.table, self.free.table):  # They take what room there is.
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._working = holding(row(self.progress, self.cancel))
        self.setLayout(row(controls, column(self.outcome, self._working, margin=6)))

    @property
    def _can_apply(self) -> bool:
        """Whether there are fitted values that the project does not have."""
        project = self._document.project
        if self.found is None or project == self._fitted:
            return False
        with suppress(WorkbenchError):
            return any(project.value_of(n) != v for n, v in self.found.parameters.items())
        return False

    def shows_change(self, before: Project) -> bool:
        """Whether this page shows how the project now differs from an earlier one."""
        now = self._document.project
        is_fitted = self._fitted in (before, now)
        is_same_task = now.task_name == before.task_name
        return (
            is_fitted
            or now.settings.experiment != before.settings.experiment
            or (is_same_task and now.model_task.measures != before.model_task.measures)
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    @Slot()
    def _forget(self) -> None:
        self._job = self._simulated = self._fitted = self.found = None
        self.measures.recorded = ()
        self.free.show_estimates(())

    @Slot()
    def _refresh(self) -> None:
        if not self.isVisible():  # Typing in the model must not redraw plots.
            return
        project = self._document.project
        self.measures.refresh()
        self.free.refresh()
        if self._simulated is None:
            self.outcome.show_people(project.model_task.measures)
        else:
            stale = _UNAPPLIED if self._simulated is self._fitted and self._can_apply else _CHANGED
            self.outcome.say("" if project == self._simulated else stale)
        self._enable()

    @Slot()
    def _enable(self) -> None:
        project, is_idle = self._document.project, self._runner.job is None
        self.obstacle.say(reason := project.task.why_not_simulate())
        for each in (self.simulate, self.fit):
            each.setEnabled(is_idle and not reason)
        self.measures.setEnabled(project.task.uses("experiment"))
        self.apply.setEnabled(self._can_apply)
        self._export_fit.setEnabled(self.found is not None)
        self._working.setVisible(self._job is not None and not is_idle)

    @Slot()
    def _list_runs(self) -> None:
        chosen = self.chooser.currentData()
        self.chooser.clear()
        self.chooser.addItem(_OWN_RULES)
        for run in reversed(self._runs.listed):
            self.chooser.addItem(run.summary.headline, str(run.path))
        self.chooser.setCurrentIndex(max(0, self.chooser.findData(chosen)))
        self.chooser.view().setMinimumWidth(min(600, self.chooser.view().sizeHintForColumn(0) + 24))

    @Slot()
    def _simulate(self) -> None:
        if project := self._runner.runnable(with_agent=False):
            self._start("Simulating…", simulate, project)

    @Slot()
    def _fit(self) -> None:
        if project := self._runner.runnable(with_agent=False):
            self._start("Fitting…", fit, project)

    def _start(self, title: str, call: Callable[..., Any], project: Project) -> None:
        run = Path(name) if (name := self.chooser.currentData()) else None
        if run and any(r.path == run and r.summary.agent == "custom" for r in self._runs.listed):
            if not (trusted := self._runner.trusted(load_run(run))):
                return
            project = replace(project, trusted=trusted.trusted)
        call = partial(call, **self._runner.pool.keywords())
        self._job = ExperimentJob(title, call, project, run)
        self.progress.setValue(0)
        self.outcome.tabs.setFocus()  # The button is about to be disabled.
        self._runner.start(self._job)

    @Slot(object)
    def _show_progress(self, frames: list[Any]) -> None:
        if self._job and isinstance(status := frames[-1], Status) and status.total:
            self.progress.setValue(100 * status.done // status.total)

    @Slot(object)
    def _end(self, ended: Job) -> None:
        job, self._job = self._job, None
        if job is None or job is not ended:
            return
        if job.result:
            self._run_file = job.run_file
        if isinstance(result := job.result, Fit):
            self.found = result
            self._simulated = self._fitted = result.apply_to(job.project)
            self.free.show_estimates(result.estimates)
            self.outcome.show_results(result.results)
        elif result:
            self._simulated = job.project
            self.outcome.show_results(result)
        if self.outcome.results:
            self.measures.recorded = self.outcome.results.columns
        self._refresh()

    @Slot(QModelIndex)
    def _debug_trial(self, index: QModelIndex) -> None:
        if (results := self.outcome.results) and self._simulated:
            trial = dict(zip(results.columns, results.rows[index.row()], strict=True))
            onset = trial.get("onset")  # A Python task may have none, or anything by that name.
            seconds = onset if isinstance(onset, float) and 0 <= onset <= LONGEST_RUN_S else None
            self.debug_asked.emit(self._simulated, self._run_file, trial["participant"], seconds)

    def _estimates(self) -> Table:
        assert self.found
        return self.found.table

    @Slot()
    def _apply(self) -> None:
        assert self.found
        try:
            self._document.settle()
            self._document.become(self.found.apply_to(self._document.project))
        except WorkbenchError as error:
            return dialogs.show_error(self, f"The values could not be applied. {error}")
        self.said.emit("The fitted values are now in the project. Undo takes them back.")
