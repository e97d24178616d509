"""The chosen task's name, and the buttons that add, copy, rename and delete tasks."""

from collections.abc import Mapping

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QWidget

from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.widgets import Label, button, menu_button, row, tighten
from workbench.names import free_name
from workbench.tasks.python.source import TEMPLATE
from workbench.tasks.python.task import PythonTask
from workbench.tasks.table import TableTask
from workbench.tasks.task import Task


class TaskBar(QWidget):
    added = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.name = Label(wrap=False, role="heading")
        self.new, menu = menu_button("New Task")
        self.new_table = menu.addAction("A &Table of Trials…", self._new_table)
        self.new_python = menu.addAction("A &Python Program…", self._new_python)
        self.copy = button("Copy…", self._copy)
        self.rename = button("Rename…", self._rename)
        self.delete = button("Delete", self._delete)
        buttons = self.new, self.copy, self.rename, self.delete
        tighten(*buttons)
        self.setLayout(row(self.name, *buttons, margin=6, stretch=0))
        document.changed.connect(self._show)
        self._show()

    @Slot()
    def _show(self) -> None:
        name = self._document.project.task_name
        self.name.setText(name or "No task yet. Enter a trial to start one.")
        for each in (self.copy, self.rename, self.delete):
            each.setEnabled(bool(name))

    def _new_name(self, prompt: str, suggestion: str) -> str:
        self._document.commit_edits()
        name = dialogs.ask_text(self, prompt, suggestion)
        if name in self._document.project.settings.tasks:
            if name != suggestion:
                dialogs.show_error(
                    self, f"There is a task called {name} already. Choose another name."
                )
            return ""
        return name

    def _set_tasks(self, tasks: Mapping[str, Task], chosen: str, renamed: bool = False) -> None:
        """Replace the tasks. The curriculum follows a renamed one, and drops a deleted one."""
        earlier = self._document.project.settings.training.curriculum
        curriculum = [n if n in tasks else chosen for n in earlier if n in tasks or renamed]
        if chosen and not tasks[chosen].uses("training.curriculum"):
            curriculum = []
        self._document.change(
            {
                ("tasks",): tasks,
                ("training", "task"): chosen,
                ("training", "curriculum"): curriculum,
            }
        )

    def _add(self, task: Task, prompt: str = "Name of the task:", like: str = "task") -> None:
        if name := self._new_name(prompt, free_name(like, self._document.project.settings.tasks)):
            self._set_tasks({**self._document.project.settings.tasks, name: task}, name)
            self.added.emit()

    @Slot()
    def _new_table(self) -> None:
        self._add(TableTask())

    @Slot()
    def _new_python(self) -> None:
        self._document.project = self._document.project.trusting(TEMPLATE)
        self._add(PythonTask(python=TEMPLATE))

    @Slot()
    def _copy(self) -> None:
        self._document.commit_edits()
        project = self._document.project
        self._add(project.task, "Name of the copy:", f"{project.task_name}-copy")

    @Slot()
    def _rename(self) -> None:
        old = self._document.project.task_name
        if new := self._new_name("New name:", old):
            tasks = self._document.project.settings.tasks
            renamed = {new if name == old else name: task for name, task in tasks.items()}
            self._set_tasks(renamed, new, renamed=True)

    @Slot()
    def _delete(self) -> None:
        self._document.commit_edits()
        project = self._document.project
        if dialogs.ask(self, f"Delete the task {project.task_name}?", ["Delete"]) != dialogs.CANCEL:
            tasks = dict(project.settings.tasks)
            del tasks[project.task_name]
            self._set_tasks(tasks, next(iter(tasks), ""))
