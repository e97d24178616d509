"""The Fit menu, which starts simulations, fits and the checks of a fit."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtWidgets import QComboBox, QMenu

from workbench.errors import SettingError, WorkbenchError
from workbench.experiments import calls
from workbench.gui.experiment.conditions_dialog import ConditionsDialog
from workbench.gui.experiment.rival_dialog import RivalDialog
from workbench.gui.jobs.job import Callback, Job
from workbench.gui.shared.widgets import add_action
from workbench.project import Project

if TYPE_CHECKING:
    from workbench.gui.window import MainWindow

_OWN_RULES = "the model's own rules"


class ExperimentJob(Job):
    """A call of `simulate`, `fit` or the like."""

    def work(self) -> Any:
        try:
            return super().work()
        except SettingError as error:  # Or the window would leave this workspace for the setting.
            raise WorkbenchError(str(error)) from None


class FitMenu(QObject):
    """The actions that simulate participants, and the choice of who chooses their rules."""

    began = Signal(object)  # The job.
    finished = Signal(object)  # Its result.

    def __init__(self, window: "MainWindow", menu: QMenu) -> None:
        super().__init__(window)
        self._window, self._document, self._runner = window, window.document, window.runner
        add = partial(add_action, menu)
        self.simulate = add(
            "&Simulate",
            "users",
            "Let simulated participants do the task",
            partial(self._start, "Simulating…", calls.simulate),
            "Ctrl+Shift+R",
        )
        self.fit = add(
            "&Fit the Group",
            "crosshair",
            "Find the values of the free parameters that fit people's means best",
            partial(self._start, "Fitting…", calls.fit),
        )
        self.fit_each = add(
            "Fit &Each Person",
            "user-round-search",
            "Find each person's own values, from their own trials",
            partial(self._start, "Fitting each person…", calls.fit_each),
        )
        menu.addSeparator()
        self.recover = add(
            "Test Rec&overy",
            "rotate-ccw",
            "Fit studies that the model made, to see whether their true values come back",
            partial(self._start, "Recovering parameters…", calls.recover),
        )
        self.compare = add(
            "&Compare Models…",
            "scale",
            "Find which of two models better predicts a person who was left out of its fit",
            self._choose_rival,
        )
        menu.addSeparator()
        self.rename = add(
            "&Rename Conditions…",
            "pencil",
            "Rename conditions in the task and in people's data, or make the two agree",
            self._rename_conditions,
        )
        self.chooser = QComboBox(minimumContentsLength=12)
        self.chooser.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.chooser.addItem(_OWN_RULES)
        window.runs.list_changed.connect(self._list_runs)
        self._document.changed.connect(self._enable)
        self._runner.state_changed.connect(self._enable)

    @Slot()
    def _enable(self) -> None:
        may_start = self._runner.job is None and self._document.project.task.uses("experiment")
        for action in (self.simulate, self.fit, self.fit_each, self.recover, self.compare):
            action.setEnabled(may_start)
        self.rename.setEnabled(self._document.project.task.uses("experiment"))

    @Slot()
    def _list_runs(self) -> None:
        chooser, chosen = self.chooser, self.chooser.currentData()
        chooser.clear()
        chooser.addItem(_OWN_RULES)
        for run in reversed(self._window.runs.listed):
            chooser.addItem(run.summary.headline, str(run.path))
        chooser.setCurrentIndex(max(0, chooser.findData(chosen)))
        chooser.view().setMinimumWidth(min(600, chooser.view().sizeHintForColumn(0) + 24))

    @Slot()
    def _rename_conditions(self) -> None:
        dialog = ConditionsDialog(self._window, self._document)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    @Slot()
    def _choose_rival(self) -> None:
        self._document.commit_edits()
        dialog = RivalDialog(self._window, self._document.project)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.chosen.connect(self._compare_with)
        dialog.open()

    @Slot(object)
    def _compare_with(self, rival: Project) -> None:
        if trusted := self._runner.trusted_participants(rival):
            self._start("Comparing models…", partial(calls.compare_models, other=trusted))

    def simulate_instead(self, project: Project, run: Path | None, then: Callback) -> None:
        """Simulate another project than the open one, such as that of one fitted person."""
        if not self._runner.job:
            self._submit("Simulating…", calls.simulate, project, run, then)

    def _start(self, title: str, call: Callable[..., Any]) -> None:
        if project := self._runner.runnable(with_agent=False):
            name = self.chooser.currentData()
            self._submit(title, call, project, Path(name) if name else None, self.finished.emit)

    def _submit(
        self,
        title: str,
        call: Callable[..., Any],
        project: Project,
        run: Path | None,
        then: Callback,
    ) -> None:
        agent = next((r.summary.agent for r in self._window.runs.listed if r.path == run), None)
        if trusted := self._runner.trusted_participants(project, run, agent):
            job = ExperimentJob(
                partial(call, trusted, run=run, **self._runner.pool.keywords()), title
            )
            self._runner.start(job, then)
            self.began.emit(job)
