"""The Results menu: several seeds, the comparison, and the chosen result's own entries."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from workbench.errors import FileError, WorkbenchError
from workbench.experiments.results import Results
from workbench.experiments.stored import KINDS, kind_of, run_of
from workbench.gui.jobs.job import Job
from workbench.gui.results.chosen_menu import ChosenMenu
from workbench.gui.results.results_list import ResultsList
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.runner import Runner
from workbench.gui.shared.widgets import set_icon
from workbench.project import Project
from workbench.project.results import Result
from workbench.project.store import results_folder
from workbench.training.calls import train_all, with_seeds
from workbench.training.runs.file import stored_runs
from workbench.training.runs.run import Run

_USUAL_SEEDS, _MOST_SEEDS = 5, 1000


class ResultsMenu(QObject):
    """Trains seeds, compares results, opens their trials, and sees that no new result is lost."""

    participant_asked = Signal(object, object, int, object)  # Project, run's file, number, seconds.

    def __init__(
        self, window: QWidget, menu: QMenu, document: Document, runner: Runner, runs: ResultsList
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._runner, self._runs = window, document, runner, runs
        self._seeds: tuple[Job, Project, list[Path]] | None = None  # With the runs before it.
        self._unstored: dict[str, Result] = {}
        self.seeds = menu.addAction("&Train Several Seeds…", self._train_seeds)
        self.seeds.setShortcut(QKeySequence("Ctrl+F5"))
        self.compare = menu.addAction("&Compare", self._compare)
        self.compare.setShortcut(QKeySequence("Ctrl+Shift+C"))
        self.compare.setToolTip("Compare the selected results, or else all like the chosen one.")
        self.open = menu.addAction("Open a Result's &File…", self._open_file)
        set_icon(self.seeds, "layers")
        set_icon(self.compare, "git-compare-arrows")
        menu.addSeparator()
        self.chosen = ChosenMenu(runs, document)
        menu.addActions(self.chosen.actions())
        self.chosen.exports.saved.connect(self.tell_saved)
        runs.list_changed.connect(self._enable)
        runner.stored.connect(self._note)
        runner.ended.connect(self._end)
        runner.state_changed.connect(self._enable)
        self._enable()

    @Slot()
    def _enable(self) -> None:
        self.seeds.setEnabled(self._runner.job is None)
        self.compare.setEnabled(len(self._runs.entries) > 1)
        self._runs.set_busy(self._runner.job is not None)

    @Slot(object)
    def tell_saved(self, path: Path) -> None:
        self._runs.said.emit(f"Wrote {path}")

    @Slot()
    def _open_file(self) -> None:
        kinds = " ".join(f"*{kind.suffix}" for kind in KINDS)
        folder = results_folder(self._document.project)
        if path := dialogs.file_to_open(self._window, folder, f"Results ({kinds})"):
            self._runs.open_file(path)
            self._runs.wanted.emit()

    @Slot(object, int, object)
    def debug_trial(self, results: Results, participant: int, seconds: float | None) -> None:
        """Open a simulated participant in the debugger, at a time or else at the start."""
        if self._runner.job:
            return self._runs.said.emit("The debugger can open a trial once the job has ended.")
        try:
            run = run_of(results, {each.path.parent for each in self._runs.listed})
        except WorkbenchError as error:
            return dialogs.show_exception(self._window, error)
        if project := self._runner.trusted_participants(results.project, run, results.agent):
            self.participant_asked.emit(project, run, participant, seconds)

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
        """Compare the selected results, or else all of the chosen one's kind on its task."""
        panel = self._runs
        if len(panel.selected()) < 2:
            like = next(
                (e for e in panel.entries if [e.path] == panel.selected()), panel.entries[-1]
            )
            kind = type(like.summary), like.summary.task
            panel.select(
                [e.path for e in panel.entries if (type(e.summary), e.summary.task) == kind]
            )
        if len(panel.selected()) < 2:
            panel.said.emit("There is no other result like this one. Select several to compare.")
        panel.wanted.emit()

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
        if isinstance(job.result, Result) and not isinstance(job.result, Run):
            self._note(job.result)
        while self._unstored:
            self._rescue(self._unstored.popitem()[1])

    def _show_seeds(self, job: Job, project: Project, before: list[Path]) -> None:
        runs: list[Run] = job.result or []
        compared = [path for path in self._runs.selected() if path in before]
        shown = compared if len(compared) > 1 else []
        for run in runs:
            self._note(run)
        self._runs.adopt([p for p in stored_runs(project) if p not in before])
        if (paths := [run.path for run in runs if run.path]) and not job.progress.hurried:
            self._runs.open_row(self._runs.row_of(paths[-1]))
            self._runs.search.clear()
            self._runs.select([*shown, *paths])
            self._runs.wanted.emit()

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
