"""The Results workspace: every stored run, simulation, fit and sweep."""

from collections.abc import Sequence

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.gui.shared.widgets import split
from workbench.gui.workspaces.base import Deck, Tab, Workspace


class ResultsWorkspace(Workspace):
    TITLE, ICON, PURPOSE = "Results", "folder-clock", "Open, compare and export stored results"

    def toolbar(self) -> Sequence[QAction | QWidget | None]:
        return self.main.results.compare, self.main.results.seeds, self.main.analyse.sweep

    def arrange(self) -> QWidget:
        display = self.main.display
        curves = Deck(Tab("Learning curves", display.curves))
        learned = Deck(Tab("Q-values", display.values), Tab("Audit", display.audit))
        chosen = split({curves: 50, learned: 50}, down=True)
        return split({Deck(Tab("Runs", self.main.runs)): 25, chosen: 75})
