"""The project's stored results, newest first: runs, sweeps, simulations and fits."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QEvent, QItemSelectionModel, Qt, Signal, Slot
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPushButton

from workbench.errors import FileError
from workbench.experiments.results import Fit, Results
from workbench.experiments.stored import KINDS, kind_of, list_results
from workbench.experiments.sweeps.results import Sweep
from workbench.gui.shared import theme
from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import Label, Panel, button, column, holding, row
from workbench.project import Project
from workbench.project.results import Result
from workbench.project.store import Listed, copy_result
from workbench.reports import wording
from workbench.training.runs.file import RUNS, ListedRun
from workbench.training.runs.run import Run

_MOST_DIFFERENCES = 3


class RunsPanel(Panel):
    opened = Signal(object)  # A run.
    experiment_opened = Signal(object)  # A simulation or a fit.
    sweep_asked = Signal(object)
    emptied = Signal()  # No run is open any more.
    resume_asked = Signal(object)
    debug_asked = Signal(object)
    list_changed = Signal()
    state_changed = Signal()  # What can be done with the chosen result may have changed.
    failed = Signal(object)
    said = Signal(str)

    def __init__(self, document: Document) -> None:
        self.list = QListWidget()
        self.resume = button("Resume this run", self._resume)
        self.show_sweep = button("Show this sweep", self._show_sweep)
        self.differences, self.warnings = Label(colour="muted"), Label(colour="red")
        self.restore = button("Restore its settings", self.restore_settings)
        self.restore.setToolTip("Make the project what it was for this result. Undo takes it back.")
        self.compare, self.more = QPushButton("Compare…"), QPushButton("More")
        parts = self.list, self.warnings, self.differences, self.restore, self.resume
        content = column(*parts, self.show_sweep, row(self.compare, self.more))
        super().__init__("Runs, sweeps, simulations and fits will be kept here.", holding(content))
        self._document = document
        self._made_here: dict[Path, None] = {}
        self._paths: list[Path] = []  # Of each row.
        self._damaged: list[str] = []
        self._entries: list[Listed[Any]] = []  # Oldest first.
        self.chosen: Result | None = None  # That of the marked row.
        self.current: Run | None = None  # The run that the other panels show.
        self.list.setAccessibleName("Runs")
        self.list.setAlternatingRowColors(True)
        self.list.setWordWrap(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.currentRowChanged.connect(self._open)
        self.list.itemSelectionChanged.connect(self.state_changed)
        document.changed.connect(self._compare)
        self.choose(None)

    @property
    def listed(self) -> list[ListedRun]:
        """The runs among the results, oldest first."""
        return [entry for entry in self._entries if isinstance(entry, ListedRun)]

    def show_project(self) -> None:
        """List the results of a project that has just been opened, and open its latest run."""
        self._made_here.clear()
        self.choose(None)
        self.refresh()
        if self._document.project.path and (runs := list(filter(RUNS.owns, self._paths))):
            self.open_row(self.row_of(runs[0]))

    @Slot()
    def refresh(self) -> None:
        """Read the folder again. A terminal or another window may have changed it."""
        entries, errors = list_results(self._document.project)
        damaged = [str(error) for error in errors]
        if (entries, damaged) != (self._entries, self._damaged):
            self._entries, self._damaged = entries, damaged
            texts = {each.path: (_two_lines(each), _tip(each)) for each in entries}
            for error in errors:
                path = Path(str(error.path))
                texts[path] = f"{path.name}\ncannot be opened", error.problem
            times = {each.path: each.summary.timestamp for each in entries}
            # A damaged file's name mostly starts with its time too.
            self._paths = sorted(texts, key=lambda path: times.get(path, path.name))[::-1]
            self.list.blockSignals(True)
            self.list.clear()
            for text, tip in map(texts.__getitem__, self._paths):
                QListWidgetItem(text, self.list).setToolTip(theme.tooltip(tip))
            self.list.blockSignals(False)
            self.set_filled(bool(texts))
            if self.current and self.current.path not in texts:
                self.current = None
            is_kept = self.chosen and self.chosen.path in texts
            self.choose(self.chosen if is_kept else self.current)
            self.list_changed.emit()
        self._show_state()

    def add_result(self, result: Result) -> None:
        """List and mark a result that has just been made."""
        self.adopt([result.path] if result.path else [])
        if (at := self.row_of(result.path)) >= 0:
            self.choose(replace(cast(Any, result), path=self._paths[at]))
        elif isinstance(result, Run):
            self.choose(None)

    def choose(self, result: Result | None) -> None:
        """Mark a result that the window shows."""
        self.chosen = result
        if isinstance(result, Run | None):
            self.current = result
        self._mark(self.row_of(result.path) if result else -1)
        self._show_state()

    def checked_run(self) -> Run:
        """Return the chosen run, with a warning if the project has changed since."""
        assert isinstance(self.chosen, Run)
        return self.chosen.checked_against(self._document.project)

    def _mark(self, at: int) -> None:
        self.list.blockSignals(True)
        self.list.setCurrentRow(at, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.list.blockSignals(False)

    def open_row(self, at: int) -> None:
        self._mark(at)
        self._open(at)
        if self.current is None:
            self.emptied.emit()

    def row_of(self, path: Path | None) -> int:
        return next((at for at, p in enumerate(self._paths) if path and p.name == path.name), -1)

    def selected(self) -> list[Path]:
        return [self._paths[index.row()] for index in self.list.selectedIndexes()]

    def _show_state(self) -> None:
        path = self.chosen and self.chosen.path
        self.resume.setVisible(any(run.unfinished and run.path == path for run in self.listed))
        self.show_sweep.setVisible(isinstance(self.chosen, Sweep))
        self._compare()

    @Slot()
    def _compare(self) -> None:
        """Say what to know of the chosen run. Other results say that where they are shown."""
        run = self.chosen if isinstance(self.chosen, Run) else None
        self.warnings.say("\n".join(run.warnings) if run else "")
        found = run.changes(self._document.project) if run else []
        more = [f"{len(found) - _MOST_DIFFERENCES} more"] * (len(found) > _MOST_DIFFERENCES)
        self.differences.setText(f"Differs in: {', '.join(found[:_MOST_DIFFERENCES] + more)}")
        self.differences.setToolTip(theme.tooltip("\n".join(found)))
        self.differences.setVisible(bool(found))
        self.restore.setVisible(bool(found))
        self.state_changed.emit()

    @Slot()
    def restore_settings(self) -> None:
        if self.chosen:
            self._document.restore(self.chosen.project.settings)

    @Slot(object)
    def follow_move(self, before: Project) -> None:
        """Copy results to a project's new home: of an example, those made since it was opened."""
        shown, made = (self.current, self.chosen), list(self._made_here)
        self._made_here.clear()
        self.adopt([*(_stored(before) if before.path else ()), *made])
        for result in filter(None, shown):
            if (at := self.row_of(result.path)) >= 0:
                self.choose(replace(cast(Any, result), path=self._paths[at]))

    def adopt(self, paths: Iterable[Path]) -> None:
        """Make these results the project's own, by copying any that are stored elsewhere."""
        own = set(_stored(self._document.project))
        for path in filter(Path.exists, dict.fromkeys(paths)):
            try:
                path = path if path in own else copy_result(path, self._document.project)
            except FileError as error:
                self.failed.emit(error)
                break
            self._made_here[path] = None
        self.refresh()

    @Slot(int)
    def _open(self, at: int) -> None:
        self.chosen = None
        if at < 0 or RUNS.owns(self._paths[at]):
            self.current = None
        try:
            result = kind_of(self._paths[at]).load(self._paths[at]) if at >= 0 else None
            if isinstance(result, Run):
                result.changes(self._document.project)  # Its project must be readable.
                self.current = result
                self.opened.emit(result)
            elif isinstance(result, Fit | Results):
                self.experiment_opened.emit(result)
            self.chosen = result
        except FileError as error:
            self.failed.emit(error)
        self._show_state()

    @Slot()
    def _show_sweep(self) -> None:
        self._open(self.list.currentRow())  # It may have gained cells.
        if self.chosen:
            self.sweep_asked.emit(self.chosen)

    @Slot()
    def _resume(self) -> None:
        self._catch_up()
        if not self.resume.isHidden():
            self.resume_asked.emit(self.current)

    def _catch_up(self) -> None:
        """Read the chosen result again if somebody else has labelled it, or taken it further."""
        self.refresh()
        if self.chosen and all(each.summary != self.chosen.header for each in self._entries):
            self._open(self.list.currentRow())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate and self.isEnabled():
            self._catch_up()
        elif event.type() == QEvent.Type.EnabledChange:
            self.state_changed.emit()
        return super().event(event)


def _stored(project: Project) -> list[Path]:
    return [path for kind in KINDS for path in kind.paths(project)]


def _two_lines(entry: Listed[Any]) -> str:
    header = entry.summary
    verdict = "running" if entry.running else header.verdict
    if isinstance(entry, ListedRun):
        verdict = f"learned at {header.learned_at:,}" if header.learned_at else "not learned"
        if entry.state != "finished":
            verdict = f"{entry.state} at {header.episodes:,}"
    title = (header.name or header.title) + " ✎" * bool(header.note) + " ⚠" * bool(header.warnings)
    return f"{title}\n{verdict}, {header.started:%H:%M}"


def _tip(entry: Listed[Any]) -> str:
    return "\n".join([wording.run_tip(entry), *entry.summary.warnings])
