"""The Experiment page: it starts simulations and fits, and keeps their parts up to date."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from pydantic import create_model
from PySide6.QtCore import QModelIndex, Signal, Slot
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QGroupBox, QLabel, QProgressBar, QSizePolicy, QWidget

from workbench.engine.simulation import LONGEST_RUN_S
from workbench.errors import SettingError, WorkbenchError
from workbench.experiments.calls import fit, simulate
from workbench.experiments.results import Fit, Results
from workbench.experiments.stored import run_of
from workbench.gui.experiment.free_box import FreeBox
from workbench.gui.experiment.measures_box import MeasuresBox
from workbench.gui.experiment.outcome import OutcomeView
from workbench.gui.jobs.job import Job, Status
from workbench.gui.results.runs_panel import RunsPanel
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.runner import Runner
from workbench.gui.shared.settings_form import FormPage, SettingsForm
from workbench.gui.shared.trust import confirm_trust
from workbench.gui.shared.widgets import Label, button, column, holding, primary_button, row
from workbench.project import Project
from workbench.project.schema import TrainingSettings
from workbench.tasks.experiment import Experiment
from workbench.tasks.measuring import measures_with_people
from workbench.training.runs.file import load_run

_WIDTH = 410
_OWN_RULES = "the model's own rules"
_OTHER_SAMPLE = "The chosen task, the seed or the number of participants has changed since."
_UNAPPLIED = "These are fresh participants with the fitted values, not yet applied."
_SEED: dict[str, Any] = {"seed": (int, TrainingSettings.model_fields["seed"])}
_WithSeed = create_model("Simulation", __base__=Experiment, **_SEED)
_NOTES = {"evaluations": "in a fit", "search_participants": "for each"}


def _settings_form(document: Document, title: str, *names: str) -> SettingsForm:
    """Make a form for the experiment's settings, and for the seed that it shares with training."""
    return SettingsForm(
        title,
        _WithSeed.model_fields,
        document,
        lambda project: SimpleNamespace(
            **dict(project.settings.experiment), seed=project.settings.training.seed
        ),
        lambda project, name, value: project.replaced(
            {("training" if name in _SEED else "experiment", name): value}
        ),
        names,
        lambda name: _NOTES.get(name, ""),
    )


class ExperimentJob(Job):
    """A call of `simulate` or `fit`."""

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
        self.result: Results | Fit | None = None  # What is shown.
        self._is_stale = self._has_new_values = False
        self.outcome, self.measures, self.free = (
            OutcomeView(),
            MeasuresBox(document),
            FreeBox(document),
        )
        self.chooser = QComboBox(minimumContentsLength=12)
        self.chooser.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.simulate, self.fit = (
            primary_button("&Simulate", self._simulate, "users"),
            button("Fi&t", self._fit),
        )
        self.apply = button("A&pply Values", self._apply)
        self.cancel = button("Cancel", runner.stop)
        self.progress, self.obstacle = QProgressBar(textVisible=False), Label(colour="muted")
        self.form = _settings_form(document, "Simulation", "participants", "seed")
        self.limits = _settings_form(
            document, "Limits", "evaluations", "search_participants", "time_limit"
        )
        self._arrange()
        self._list_runs()
        document.opened.connect(self._forget)
        document.changed.connect(self._refresh)
        runs.list_changed.connect(self._list_runs)
        runner.state_changed.connect(self._enable)
        runner.advanced.connect(self._show_progress)
        runner.ended.connect(self._end)
        self.outcome.trials.activated.connect(self._debug_trial)
        self.outcome.debug_stall.clicked.connect(self._debug_stall)

    def _arrange(self) -> None:
        label = QLabel("Rules chosen by")
        label.setBuddy(self.chooser)
        self.form.layout().addRow(label, self.chooser)  # type: ignore[union-attr]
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
    def found(self) -> Fit | None:
        return self.result if isinstance(self.result, Fit) else None

    def show_result(self, result: Results | Fit) -> None:
        self.result = result
        self._refresh()

    def shows_applied_values(self, before: Project) -> bool:
        """Whether the project differs from an earlier one by the fitted values, and no more."""
        now, found = self._document.project, self.found
        if found is None or found.changes(now) or found.changes(before):
            return False
        return found.put_into(before) == now or found.put_into(now) == before

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    @Slot()
    def _forget(self) -> None:
        self._job = self.result = None
        self.measures.recorded = ()
        self.free.show_estimates(())

    @Slot()
    def _refresh(self) -> None:
        if not self.isVisible():  # Typing in the model must not redraw plots.
            return
        project = self._document.project
        self.measures.refresh()
        checked = self.result and self.result.checked_against(project)
        self._is_stale = bool(checked and "changed" in dict(checked.header.caveats))
        usable = None if self._is_stale else self.found
        self._has_new_values = usable is not None and usable.put_into(project) != project
        self.free.show_estimates(usable.estimates if usable else ())
        if checked is None:
            self.outcome.show_people(measures_with_people(project.model_task))
        else:
            self.outcome.show_result(checked)
            self.measures.recorded = self._results().columns
        self.outcome.note.say(self._note())
        self._enable()

    def _note(self) -> str:
        if self.result is None or self._is_stale:
            return ""
        if self._has_new_values:
            return _UNAPPLIED
        header, settings = self.result.header, self._document.project.settings
        now = self._document.project.task_name, settings.training.seed
        is_same = now == (header.task, header.seed)
        return (
            ""
            if is_same and settings.experiment.participants == header.participants
            else _OTHER_SAMPLE
        )

    @Slot()
    def _enable(self) -> None:
        project, is_idle = self._document.project, self._runner.job is None
        self.obstacle.say(reason := project.task.why_not_simulate())
        for each in (self.simulate, self.fit):
            each.setEnabled(is_idle and not reason)
        self.measures.setEnabled(project.task.uses("experiment"))
        self.apply.setEnabled(self._has_new_values)
        self.outcome.debug_stall.setEnabled(is_idle)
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
        if trusted := self._trusted(project, run):
            call = partial(call, trusted, run=run, **self._runner.pool.keywords())
            self._job = ExperimentJob(call, title)
            self.progress.setValue(0)
            self.outcome.tabs.setFocus()  # The button is about to be disabled.
            self._runner.start(self._job)

    def _trusted(self, project: Project, run: Path | None) -> Project | None:
        """Return the project, if the user agrees to run its Python task and the run's agent."""
        project = replace(project, trusted=self._document.project.trusted)
        if project.needs_trust and not confirm_trust(self, self._document, project):
            return None
        is_custom = any(r.path == run and r.summary.agent == "custom" for r in self._runs.listed)
        if run and is_custom and not self._runner.trusted(load_run(run)):
            return None
        return replace(project, trusted=self._document.project.trusted)

    @Slot(object)
    def _show_progress(self, frames: list[Any]) -> None:
        if self._job and isinstance(status := frames[-1], Status) and status.total:
            self.progress.setValue(100 * status.done // status.total)

    @Slot(object)
    def _end(self, ended: Job) -> None:
        job, self._job = self._job, None
        if job is ended and ended.result:
            self.show_result(ended.result)
            self._runs.add_result(ended.result)
        self._enable()

    def _results(self) -> Results:
        assert self.outcome.results
        return self.outcome.results

    @Slot(QModelIndex)
    def _debug_trial(self, index: QModelIndex) -> None:
        results = self._results()
        trial = dict(zip(results.columns, results.rows[index.row()], strict=True))
        onset = trial.get("onset")  # A Python task may have none, or anything by that name.
        is_time = isinstance(onset, float) and 0 <= onset <= LONGEST_RUN_S
        self._debug(trial["participant"], onset if is_time else None)

    @Slot()
    def _debug_stall(self) -> None:
        stall = self._results().stalls[0]
        self._debug(stall.participant, stall.seconds)

    def _debug(self, participant: int, seconds: float | None) -> None:
        results = self._results()
        try:
            run = run_of(results, {run.path.parent for run in self._runs.listed})
        except WorkbenchError as error:
            return dialogs.show_error(self, str(error))
        if project := self._trusted(results.project, run):
            self.debug_asked.emit(project, run, participant, seconds)

    @Slot()
    def _apply(self) -> None:
        assert self.found
        try:
            self._document.commit_edits()
            self._document.set_project(self.found.apply_to(self._document.project))
        except WorkbenchError as error:
            return dialogs.show_error(self, f"The values could not be applied. {error}")
        self.said.emit("The fitted values are now in the project. Undo takes them back.")
