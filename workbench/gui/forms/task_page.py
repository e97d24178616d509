"""The Task page: the chosen task's screens and settings, and adding or removing tasks."""

from typing import get_args

from PySide6.QtCore import Slot

from workbench.gui import dialogs
from workbench.gui.document import Document
from workbench.gui.forms.pages import Page
from workbench.gui.forms.rows_table import RowsTable
from workbench.gui.forms.settings_form import SettingsForm
from workbench.gui.widgets import Label, button, holding, row
from workbench.settings import Settings
from workbench.tasks.screens import Task

_POMDP_FIELDS = ("end_states", "end_actions")


class TaskPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.name = Label(wrap=False)
        bold = self.name.font()
        bold.setBold(True)
        self.name.setFont(bold)
        self.copy = button("Copy…", self._copy)
        self.rename = button("Rename…", self._rename)
        self.delete = button("Delete", self._delete)
        self.tables = {
            name: RowsTable(document, name, kind)
            for name, field in Task.model_fields.items()
            for kind in get_args(field.annotation)[:1]
            if isinstance(kind, type) and issubclass(kind, Settings)
        }
        self.form = SettingsForm(
            "Task settings",
            Task,
            document,
            lambda project: project.task,
            lambda project, name, value: project.changed({f"task.{name}": value}),
            [name for name in Task.model_fields if name != "pomdp"],  # The editor shows that.
        )
        heading = row(self.name, self.copy, self.rename, self.delete)
        heading.setStretch(0, 1)
        self.fill(holding(heading), *self.tables.values(), self.form)
        document.changed.connect(self._show)

    @Slot()
    def _show(self) -> None:
        name = self._document.project.task_name
        self.name.setText(name or "No task yet")
        for each in (self.copy, self.rename, self.delete):
            each.setEnabled(bool(name))
        task, is_pomdp = self._document.project.task, self._document.project.is_pomdp
        others = self.form.fields.keys() - _POMDP_FIELDS
        self.form.show_only([*_POMDP_FIELDS, "episodes"] if is_pomdp else others)
        for table in self.tables.values():
            table.setVisible(not is_pomdp)
        filled = [table for field, table in self.tables.items() if getattr(task, field)]
        for at, part in enumerate([*filled, self.form], 1):  # Empty tables end up last.
            self.parts.insertWidget(at, part)

    def _new_name(self, prompt: str, suggestion: str) -> str:
        self._document.settle()
        name = dialogs.ask_text(self, prompt, suggestion)
        if name in self._document.project.settings.tasks:
            if name != suggestion:
                dialogs.show_error(
                    self, f"There is a task called {name} already. Choose another name."
                )
            return ""
        return name

    def _set_tasks(self, tasks: dict[str, Task], chosen: str, renamed: bool = False) -> None:
        """The curriculum follows a task that is renamed, and drops one that is deleted."""
        earlier = self._document.project.settings.training.curriculum
        curriculum = [n if n in tasks else chosen for n in earlier if n in tasks or renamed]
        self._document.change(
            {
                ("tasks",): tasks,
                ("training", "task"): chosen,
                ("training", "curriculum"): curriculum,
            }
        )

    @Slot()
    def _copy(self) -> None:
        if name := self._new_name("Name of the copy:", f"{self._document.project.task_name}-copy"):
            project = self._document.project
            self._set_tasks(project.settings.tasks | {name: project.task}, name)

    @Slot()
    def _rename(self) -> None:
        old = self._document.project.task_name
        if new := self._new_name("New name:", old):
            tasks = self._document.project.settings.tasks
            self._set_tasks(
                {new if name == old else name: task for name, task in tasks.items()},
                new,
                renamed=True,
            )

    @Slot()
    def _delete(self) -> None:
        project = self._document.project
        if dialogs.ask(self, f"Delete the task {project.task_name}?", ["Delete"]) != dialogs.CANCEL:
            tasks = dict(project.settings.tasks)
            del tasks[project.task_name]
            self._set_tasks(tasks, next(iter(tasks), ""))
