"""The right of the Results workspace: the chosen result, or the comparison of several."""

from functools import cached_property

from PySide6.QtCore import QTimer, Signal, Slot
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from workbench.experiments.sweeps.results import Sweep
from workbench.gui.results.comparison_view import ComparisonView
from workbench.gui.results.menu import ResultsMenu
from workbench.gui.results.result_view import ResultView
from workbench.gui.results.results_list import ResultsList
from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import ActionButton, Card, EmptyState
from workbench.gui.sweeps.pane import SweepPane

_NOTHING = (
    "Every training run, simulation, fit and sweep is kept here, with the project as it was.\n"
    "Choose one to see it, or several to compare them."
)


class ResultsViewer(QStackedWidget):
    """Follows what is selected in the list, whenever it is in sight."""

    person_activated = Signal(object, str)  # Individual fits, and a person's name.

    def __init__(self, document: Document, runs: ResultsList, menu: ResultsMenu) -> None:
        super().__init__()
        self._document, self._runs, self._menu = document, runs, menu
        self.live: Sweep | None = None  # One that is under way is newer than its file.
        self._shown: tuple[object, ...] = ()
        self.empty = Card("", EmptyState(_NOTHING, "folder-clock"))
        self.addWidget(self.empty)
        self._soon = QTimer(self, singleShot=True)  # One click makes several signals.
        self._soon.timeout.connect(self.follow)
        runs.state_changed.connect(self._soon.start)
        document.changed.connect(self._soon.start)

    @cached_property
    def single(self) -> ResultView:
        view = ResultView(*self._buttons(self._menu.chosen.open, self._menu.chosen.resume))
        view.trial_activated.connect(self._menu.debug_trial)
        view.person_activated.connect(self.person_activated)
        self._add(view, view)
        return view

    @cached_property
    def sweep(self) -> SweepPane:
        pane = SweepPane(self._document, *self._buttons(self._menu.chosen.resume))
        pane.said.connect(self._runs.said)
        self._add(pane, pane)
        return pane

    @cached_property
    def several(self) -> ComparisonView:
        made = ComparisonView()
        self._add(made, made.view)
        return made

    def _buttons(self, *actions: QAction) -> list[QWidget]:
        return [ActionButton(action, hides=True) for action in actions]

    def _add(self, page: QWidget, view: ResultView) -> None:
        self.addWidget(page)
        view.export.exports.saved.connect(self._menu.tell_saved)

    def showEvent(self, event: QShowEvent) -> None:
        runs = self._runs
        if runs.entries and not (runs.chosen or runs.selected()):
            runs.open_row(runs.row_of(runs.entries[-1].path))
        self.follow()

    @Slot()
    def follow(self) -> None:
        if not self.isVisible():
            return
        paths, chosen, project = self._runs.selected(), self._runs.chosen, self._document.project
        if chosen and self.live and chosen.header.fingerprint == self.live.header.fingerprint:
            chosen = self.live
        if len(paths) > 1:
            state: tuple[object, ...] = (*paths, *self._runs.entries)
        else:
            state = (id(chosen), id(project), chosen, project)  # Comparing ids spares the rest.
        if state == self._shown:
            return
        self._shown = state
        if len(paths) > 1:
            self.setCurrentWidget(self.several)
            self.several.show_paths(paths)
        elif isinstance(chosen, Sweep):
            self.setCurrentWidget(self.sweep)
            self.sweep.show_sweep(chosen)
        elif chosen:
            self.setCurrentWidget(self.single)
            self.single.show_result(chosen.checked_against(project))
        else:
            self.setCurrentWidget(self.empty)

    @Slot()
    def redraw_live(self) -> None:
        """Show the cells that the sweep under way has gained."""
        self._shown = ()
        if isinstance(self._runs.chosen, Sweep) and len(self._runs.selected()) < 2:
            self.follow()
