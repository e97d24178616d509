"""The Analyse menu."""

from functools import partial
from types import ModuleType
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QMenu, QWidget

from workbench.files import unused
from workbench.gui.jobs.job import Job
from workbench.gui.jobs.pool_form import PoolDialog
from workbench.gui.results.results_list import ResultsList
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.runner import Runner
from workbench.gui.shared.trust import confirm_agent_trust
from workbench.gui.shared.widgets import set_icon
from workbench.gui.training.induction_dialog import InductionDialog
from workbench.gui.training.study_dialog import StudyDialog
from workbench.gui.training.suite_dialogs import SuiteDialog, SuiteResultsDialog
from workbench.project.project import AGENT_CODE
from workbench.studies import Study, paper_study, shuttle_study
from workbench.training.induction.induction import Induction, induce
from workbench.training.runs.run import Run
from workbench.training.suite import SuiteResults, run_suite

_MOST_SEEDS = 1000


class AnalyseMenu(QObject):
    """The Analyse menu: inducing rules, sweeps, the suite of models and the two studies."""

    applied = Signal()  # The model has changed.
    said = Signal(str)

    def __init__(
        self, window: QWidget, menu: QMenu, document: Document, runner: Runner, runs: ResultsList
    ) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self._runner, self._runs = runner, runs
        self.induce = menu.addAction("&Induce Rules from This Run…", self._induce)
        self.sweep = menu.addAction("S&weep…", QKeySequence("Ctrl+Shift+W"))
        set_icon(self.sweep, "grid-3x3")
        self.suite_dialog: SuiteDialog | None = None
        menu.addSeparator()
        self.suite = menu.addAction("Run the Suite of &Models…", self._choose_suite)
        self.study = menu.addAction("Repeat the &Lexical Decision Study…", self._study)
        self.shuttle = menu.addAction("Repeat the &Shuttle Study…", self._study_shuttle)
        runner.state_changed.connect(self._enable)
        menu.addSeparator()
        self.cores = menu.addAction("&Cores and Cluster…", self._choose_pool)

    @Slot()
    def _enable(self) -> None:
        for action in (self.induce, self.suite, self.study, self.shuttle):
            action.setEnabled(self._runner.job is None)

    @Slot()
    def _induce(self) -> None:
        if not self._runs.current:
            dialogs.show_message(self._window, "Train an agent first, or choose one of the runs.")
        else:
            self.show_rules(self._runs.current)

    @Slot(object)
    def show_rules(self, run: Run) -> None:
        """Induce a run's rules, check them on every task, and show them in a dialog."""
        if not self._runner.job and (trusted := self._runner.trusted(run)):
            job = Job(partial(induce, trusted), "Inducing rules…")
            self._runner.start(job, self._show_induction)

    @Slot()
    def _choose_suite(self) -> None:
        if not self.suite_dialog:
            self.suite_dialog = SuiteDialog(self._window)
            self.suite_dialog.accepted.connect(self._run_suite)
        self.suite_dialog.open()

    @Slot()
    def _run_suite(self) -> None:
        form, document = self.suite_dialog, self._document
        assert form
        document.commit_edits()
        agents, own = form.agents.ticked(), document.project.changed(agent="custom")
        if "custom" in agents and not confirm_agent_trust(self._window, document, own):
            return
        changes: dict[str, Any] = {"episodes": form.episodes.value() or None}
        if "custom" in agents:
            changes[".".join(AGENT_CODE)] = own.agent_code
        changes |= {"levels": form.levels.ticked(), "models": form.models.ticked()}
        changes |= {"seeds": form.seeds.value(), **self._runner.pool.keywords()}
        # The models are our own, and the user has been asked about the agent.
        call = partial(run_suite, agents, trust=True, **changes)
        self._runner.start(Job(call, "Running the suite…"), self._show_suite)

    @Slot()
    def _study(self) -> None:
        what = "Tabular Q and DQN are trained on the paper's three tasks."
        self._repeat(paper_study, "paper-study", what)

    @Slot()
    def _study_shuttle(self) -> None:
        what = "The dual-policy agent is trained on Shuttle, exploring at random and by asking."
        self._repeat(shuttle_study, "shuttle-study", what)

    def _repeat(self, study: ModuleType, name: str, what: str) -> None:
        prompt = f"{what}\nSeeds for each condition:"
        seeds = dialogs.ask_number(self._window, prompt, study.DEFAULT_SEEDS, _MOST_SEEDS)
        if seeds and (folder := dialogs.choose_folder(self._window, "Folder for the Results")):
            call = partial(
                study.run_study, unused(folder / name), seeds, **self._runner.pool.keywords()
            )
            self._runner.start(Job(call, "Repeating the study…"), self._show_study)

    @Slot()
    def _choose_pool(self) -> None:
        self._show(PoolDialog(self._window, self._runner.pool))

    def _show_induction(self, induction: Induction) -> None:
        dialog = InductionDialog(self._window, induction, self._document)
        dialog.accepted.connect(self._confirm)
        self._show(dialog)

    def _show_suite(self, results: SuiteResults) -> None:
        self._show(SuiteResultsDialog(self._window, results))

    def _show_study(self, study: Study) -> None:
        self._show(StudyDialog(self._window, study))

    @Slot()
    def _confirm(self) -> None:
        self.applied.emit()
        self.said.emit("The learned conditions are now in the model. Undo takes them back.")

    def _show(self, dialog: QDialog) -> None:
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()
