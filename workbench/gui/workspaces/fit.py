"""The Fit workspace: simulated participants, people's data, and the parameters fitted to them."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.experiments.results import Fit, Results
from workbench.gui.workspaces.base import Deck, Tab, Workspace
from workbench.project import Project

if TYPE_CHECKING:
    from workbench.gui.experiment.page import ExperimentPage

_KEYS = "experiment.*", "training.seed", "tasks.*.measures", "tasks.*.people*"


class FitWorkspace(Workspace):
    TITLE, ICON, PURPOSE = "Fit", "chart-scatter", "Simulate participants, and fit people's data"

    def toolbar(self) -> Sequence[QAction | QWidget | None]:
        return self.page.simulate, self.main.controls.task_choice

    def arrange(self) -> QWidget:
        self.main.runs.experiment_opened.connect(self.show_result)
        return Deck(Tab("Experiment", lambda: self.page, settings=_KEYS), framed=False)

    @cached_property
    def page(self) -> "ExperimentPage":
        from workbench.gui.experiment.page import ExperimentPage

        main = self.main
        page = ExperimentPage(self.document, main.runner, main.runs)
        page.debug_asked.connect(main.debugging.debug_participant)
        page.said.connect(main.say)
        return page

    def applies(self) -> bool:
        return self.document.project.task.uses("experiment")

    def shows_change(self, before: Project) -> bool:
        return self.page.shows_applied_values(before)

    @Slot(object)
    def show_result(self, result: Results | Fit) -> None:
        self.page.show_result(result)
        self.main.workspaces.go_to(self)
