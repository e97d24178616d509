"""The Results workspace: every stored run, simulation, fit and sweep, and new sweeps."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.experiments.sweeps.results import Sweep
from workbench.gui.shared.widgets import ActionButton, split
from workbench.gui.workspaces.base import Deck, Tab, Workspace

if TYPE_CHECKING:
    from workbench.gui.results.viewer import ResultsViewer
    from workbench.gui.sweeps.panel import SweepPanel

_LIST, _SWEEP = "Results", "New sweep"


class ResultsWorkspace(Workspace):
    """The list of results and the form of a sweep, beside whatever is chosen in the list."""

    TITLE, ICON, PURPOSE = "Results", "folder-clock", "Open, compare and export stored results"

    def toolbar(self) -> Sequence[QAction | QWidget | None]:
        menu, chosen = self.main.results, self.main.results.chosen
        making = menu.compare, menu.seeds, self.main.analyse.sweep
        keeping = chosen.label, chosen.restore, chosen.delete
        # As widgets, since none of them is the one thing to do here.
        return [*map(ActionButton, making), None, *map(ActionButton, keeping)]

    def arrange(self) -> QWidget:
        runs = self.main.runs
        runs.wanted.connect(self._show_list)
        runs.run_wanted.connect(self._show_training)
        runs.sweep_resume_asked.connect(self._resume_sweep)
        choosing = Deck(Tab(_LIST, runs), Tab(_SWEEP, lambda: self.sweeps))
        return split({choosing: 24, Deck(Tab("Result", lambda: self.viewer), framed=False): 76})

    @cached_property
    def viewer(self) -> "ResultsViewer":
        from workbench.gui.results.viewer import ResultsViewer  # Or it would slow the start.

        viewer = ResultsViewer(self.document, self.main.runs, self.main.results)
        viewer.person_activated.connect(self.main.workspaces.fit.simulate_person)
        return viewer

    @cached_property
    def sweeps(self) -> "SweepPanel":
        from workbench.gui.sweeps.panel import SweepPanel

        panel = SweepPanel(self, self.document, self.main.runner.pool)
        panel.began.connect(self._follow_sweep)
        panel.advanced.connect(self.viewer.redraw_live)
        panel.ended.connect(self._end_sweep)
        return panel

    @Slot()
    def new_sweep(self) -> None:
        """Show the form of a sweep. If a sweep is chosen, it starts from that one's values."""
        if isinstance(chosen := self.main.runs.chosen, Sweep) and not self.sweeps.runner.job:
            self.sweeps.form.show_plan(chosen.plan)
        self.main.show_panel(_SWEEP)

    @Slot()
    def _show_list(self) -> None:
        self.main.show_panel(self.main.runs)

    @Slot()
    def _show_training(self) -> None:
        self.main.workspaces.go_to(self.main.workspaces.train)

    @Slot(object)
    def _resume_sweep(self, sweep: Sweep) -> None:
        self.main.show_panel(_SWEEP)
        if not self.sweeps.runner.job:
            self.sweeps.resume(sweep)

    @Slot(object)
    def _follow_sweep(self, sweep: Sweep) -> None:
        self.viewer.live = sweep
        self.main.runs.add_result(sweep)
        self.set_caption(_SWEEP, "Sweep (running)")

    @Slot()
    def _end_sweep(self) -> None:
        self.viewer.live = None
        self.set_caption(_SWEEP, "")
        self.main.runs.reload()
