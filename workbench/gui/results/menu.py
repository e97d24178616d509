"""The Results menu: several seeds, the comparison, and the chosen result's own entries."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Slot
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from workbench.errors import FileError, WorkbenchError
from workbench.experiments.results import Fit, Results
from workbench.experiments.stored import kind_of
from workbench.gui.jobs.job import Job
from workbench.gui.results.chosen_menu import ChosenMenu
from workbench.gui.results.runs_panel import RunsPanel
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.runner import Runner
from workbench.project import Project
from workbench.project.results import Result
from workbench.training.calls import train_all, with_seeds
from workbench.training.runs.file import RUNS, stored_runs
from workbench.training.runs.run import Run

if TYPE_CHECKING:
    from workbench.gui.results.compare_window import CompareWindow

_USUAL_SEEDS, _MOST_SEEDS = 5, 1000


class ResultsMenu(QObject):
    def __init__(
        self, window: QWidget, menu: QMenu, document: Document, runner: Runner, runs: RunsPanel
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._runner, self._runs = window, document, runner, runs
        self.comparing: CompareWindow | None = None
        self._seeds: tuple[Job, Project, list[Path]] | None = None  # With the runs before it.
        self._unstored: dict[str, Result] = {}
        self.seeds = menu.addAction("&Train Several Seeds…", self._train_seeds)
        self.seeds.setShortcut(QKeySequence("Ctrl+F5"))
        self.compare = menu.addAction("&Compare Runs…", self._compare)
        self.compare.setShortcut(QKeySequence("Ctrl+Shift+C"))
        menu.addSeparator()
        self.chosen = ChosenMenu(runs, document)
        menu.addActions(self.chosen.actions())
        runs.compare.clicked.connect(self._compare)
        runs.list_changed.connect(self._follow_list)
        runner.stored.connect(self._note)
        runner.ended.connect(self._end)
        runner.state_changed.connect(self._enable)

    @Slot()
    def _enable(self) -> None:
        self.seeds.setEnabled(self._runner.job is None)

    @Slot()
    def _train_seeds(self) -> None:
        if not (project := self._runner.runnable()):
            return
        first = project.settings.training.seed
        prompt = (
            f"Each is trained as a run of its own, side by side.\nSeeds, starting from {first}:"
        )
        if project.asks_user:
            problem = "You are the oracle, so seeds cannot be trained side by side."
            dialogs.show_message(self._window, f"{problem} Change the seed, and press Train.")
        elif count := dialogs.ask_number(self._window, prompt, _USUAL_SEEDS, _MOST_SEEDS):
            try:
                train = partial(
                    train_all, with_seeds(project, count), **self._runner.pool.keywords()
                )
                self._seeds = Job(train, f"Training {count} seeds…"), project, stored_runs(project)
                self._runner.start(self._seeds[0])
            except WorkbenchError as error:
                self._runner.failed.emit(error)

    @Slot()
    def _compare(self) -> None:
        """Compare the selected runs, if several are, or else all on the chosen run's task."""
        panel = self._runs
        paths = list(filter(RUNS.owns, panel.selected()))
        if len(paths) < 2 and panel.listed:
            task = (panel.current or panel.listed[-1]).summary.task
            paths = [run.path for run in panel.listed if run.summary.task == task]
        self._show_comparison({path.name for path in paths})

    def _show_comparison(self, ticked: Collection[str]) -> None:
        from workbench.gui.results.compare_window import CompareWindow

        self.comparing = window = self.comparing or CompareWindow(self._window)
        window.show_runs(self._runs.listed, ticked)
        window.show()
        window.raise_()
        window.activateWindow()

    @Slot()
    def _follow_list(self) -> None:
        if self.comparing and self.comparing.isVisible():
            self.comparing.show_runs(self._runs.listed)

    @Slot(object)
    def _note(self, result: Result) -> None:
        key = result.header.fingerprint
        self._unstored.pop(key, None)
        if result.path is None:
            self._unstored[key] = result

    @Slot(object)
    def _end(self, job: Job) -> None:
        if self._seeds and job is self._seeds[0]:
            self._show_seeds(*self._seeds)
            self._seeds = None
        if isinstance(job.result, Fit | Results):
            self._note(job.result)
        while self._unstored:
            self._rescue(self._unstored.popitem()[1])

    def _show_seeds(self, job: Job, project: Project, before: list[Path]) -> None:
        runs: list[Run] = job.result or []
        for run in runs:
            self._note(run)
        self._runs.adopt([p for p in stored_runs(project) if p not in before])
        if (paths := [run.path for run in runs if run.path]) and not job.progress.hurried:
            self._runs.open_row(self._runs.row_of(paths[-1]))
            shown = self.comparing.picker.ticked() if self.comparing else []
            self._show_comparison({path.name for path in (*shown, *paths)})

    def _rescue(self, result: Result) -> None:
        """Go on asking until the result is in a file, or the user gives it up."""
        kind, ask = kind_of(result), partial(dialogs.ask, self._window)
        problem = f"The {kind.noun} could not be stored: the disk is full, or cannot be written."
        question = f"{problem} Free some space and try again, or save it on another disk."
        while True:
            answer = ask(question, ["Try Again", "Save Elsewhere…"])
            try:
                if answer == "Try Again":
                    return self._runs.add_result(kind.store(result, self._document.project))
                if answer == dialogs.CANCEL:
                    if ask(f"Give the {kind.noun} up?", ["Keep It", "Discard"]) == "Discard":
                        return None
                elif folder := dialogs.choose_folder(self._window, "Folder for the Result"):
                    saved = kind.save(result, folder / kind.file_name(result))
                    return self._runs.said.emit(f"Saved {saved.path}")
            except FileError as error:
                dialogs.show_exception(self._window, error)
