"""The Task workspace: the trials or the script, with a preview of the screen."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import Slot
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from workbench.gui.shared.widgets import set_icon
from workbench.gui.workspaces.base import Deck, Tab, Workspace

if TYPE_CHECKING:
    from workbench.exchange.scripts.importing import ScriptProject
    from workbench.gui.task.page import TaskPage


class TaskWorkspace(Workspace):
    """The Task workspace."""

    TITLE, ICON, PURPOSE = "Task", "app-window", "Say what the model sees, and what is right"

    def toolbar(self) -> Sequence[QAction | QWidget | None]:
        return self.try_it, self.do_it, self.main.controls.task_choice

    def arrange(self) -> QWidget:
        self.try_it = QAction("Try the Tas&k", self, iconText="Try It")
        self.try_it.setToolTip("Watch one participant do the task")
        set_icon(self.try_it, "play")
        self.try_it.triggered.connect(self._try)
        self.do_it = QAction("Do the Task &Yourself…", self, iconText="Do It Yourself")
        self.do_it.setToolTip("Do the task by keys and mouse, and keep your trials")
        set_icon(self.do_it, "user")
        self.do_it.triggered.connect(self._do)
        self.main.runner.state_changed.connect(self._enable)
        self.document.changed.connect(self._enable)
        page = Tab("Task", lambda: self.page, settings=["tasks.*", "tasks.*.people*", "lexicons.*"])
        return Deck(page, framed=False)

    @cached_property
    def page(self) -> "TaskPage":
        from workbench.gui.task.page import TaskPage

        page = TaskPage(self.document, self.main.runner)
        page.trial_activated.connect(self.main.debugging.debug_participant)
        return page

    @Slot()
    def _enable(self) -> None:
        has_model = self.document.project.task.uses("model")
        for action in self.try_it, self.do_it:
            action.setEnabled(has_model and self.main.runner.job is None)

    @Slot()
    def _do(self) -> None:
        from workbench.gui.participate.task_window import do_task

        do_task(self.main, self.document)

    @Slot(str)
    def show_template(self, advice: str) -> None:
        self.main.show_panel("Task")
        self.page.advise(advice)

    @Slot()
    def _try(self) -> None:
        self.main.show_panel("Task")
        self.page.try_it()

    @Slot(object)
    def show_script(self, imported: "ScriptProject") -> None:
        self.main.show_panel("Task")
        self.page.try_it(imported.notes)
