"""The Model workspace: the editor, with the outline, the problems and the parameters."""

from collections.abc import Sequence
from functools import cached_property

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.gui.editor.outline import OutlinePanel
from workbench.gui.editor.parameters import MAIN_KEYS, ParametersPanel
from workbench.gui.editor.problems import ProblemsPanel
from workbench.gui.shared.widgets import split
from workbench.gui.workspaces.base import Deck, Tab, Workspace


class ModelWorkspace(Workspace):
    """The Model workspace."""

    TITLE, ICON, PURPOSE = "Model", "file-code", "Write the model, and set its parameters"

    def toolbar(self) -> Sequence[QAction | QWidget | None]:
        controls, commands = self.main.controls, self.main.commands
        return controls.run, controls.task_choice, None, commands.new_rule, commands.finding[0]

    def arrange(self) -> QWidget:
        main = self.main
        self.outline, self.problems = OutlinePanel(self.document), ProblemsPanel(self.document)
        self.outline.definition_chosen.connect(main.go_to_definition)
        self.outline.task_chosen.connect(self._go_to_task)
        self.problems.place_chosen.connect(main.go_to_line)
        self.problems.setting_chosen.connect(main.go_to_setting)
        self.problems.counted.connect(self._count_problems)
        parameters = Tab(
            "Parameters",
            lambda: self.parameters,
            lambda: self.document.project.task.uses("model"),
            settings=["parameters.*", *MAIN_KEYS],
        )
        text, problems = Deck(main.editor_tab()), Deck(Tab("Problems", self.problems))
        line, outline = self.fontMetrics().height(), Deck(Tab("Outline", self.outline))
        middle = split({text: 0, problems: 6 * line}, down=True, grows=text)
        return split({outline: 11 * line, middle: 0, Deck(parameters): 18 * line}, grows=middle)

    @cached_property
    def parameters(self) -> ParametersPanel:
        return ParametersPanel(self.document)

    @Slot(int)
    def _count_problems(self, count: int) -> None:
        self.set_count("Problems", count)

    @Slot(str)
    def _go_to_task(self, name: str) -> None:
        self.document.choose("task", name)
        self.main.workspaces.go_to(self.main.workspaces.task)
