"""The open project, and whether it has unsaved changes."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.errors import WorkbenchError
from workbench.project import Project
from workbench.project.project import KeyPath
from workbench.project.schema import ProjectSettings


class Document(QObject):
    opened = Signal()  # Another project has taken this one's place. `changed` follows.
    changed = Signal()
    settling = Signal()  # Editors must now hand over whatever is half typed.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.project = self._saved = Project(ProjectSettings())
        self.faults: dict[object, str] = {}  # Entries in forms that could not be accepted.

    @property
    def modified(self) -> bool:
        return self.project != self._saved

    @property
    def text_key(self) -> KeyPath:
        """The setting that the editor shows: the chosen task's POMDP, or else the model."""
        return ("tasks", self.project.task_name, "pomdp") if self.project.is_pomdp else ("model",)

    @property
    def text(self) -> str:
        return self.project.task.pomdp or "" if self.project.is_pomdp else self.project.model

    def open(self, project: Project) -> None:
        self.project = self._saved = project
        self.faults.clear()
        self.opened.emit()
        self.changed.emit()

    def saved_as(self, project: Project) -> None:
        self.project = self._saved = project
        self.changed.emit()

    def become(self, project: Project) -> None:
        if project != self.project:
            self.project = project
            self.changed.emit()

    def change(self, changes: Mapping[KeyPath, Any]) -> None:
        """Raises `SettingError`, and changes nothing, if a value is not allowed."""
        self.become(self.project.replaced(changes))

    def settle(self) -> None:
        self.settling.emit()

    def as_shown(self) -> Project:
        """The project with every edit in it. It is an error if a form shows something else."""
        self.settle()
        if self.faults:
            raise WorkbenchError("\n".join(["Correct this entry first.", *self.faults.values()]))
        return self.project
