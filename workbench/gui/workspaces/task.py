"""The Task workspace: the trials or the script, with a preview of the screen."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.gui.workspaces.base import Deck, Tab, Workspace

if TYPE_CHECKING:
    from workbench.gui.task.page import TaskPage


class TaskWorkspace(Workspace):
    TITLE, ICON, PURPOSE = "Task", "app-window", "Say what the model sees, and what is right"

    def toolbar(self) -> Sequence[QAction | QWidget | None]:
        return self.main.controls.run, self.main.controls.task_choice

    def arrange(self) -> QWidget:
        return Deck(Tab("Task", lambda: self.page, settings=["tasks.*", "lexicons.*"]))

    @cached_property
    def page(self) -> "TaskPage":
        from workbench.gui.task.page import TaskPage

        return TaskPage(self.document)
