"""Opens a person's window when the program's own is not open: from the terminal, or from Python."""

import gc
import os
from functools import cache
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.gui.system_libraries import startup_problem

if TYPE_CHECKING:  # Every terminal command imports this file, and must start quickly.
    from pathlib import Path

    from workbench.gui.participate.script_window import PersonDialog
    from workbench.project import Project
    from workbench.tables import Table
    from workbench.tasks.scene import PersonResponse, Scene


@cache
def _application() -> object:
    if problem := startup_problem():
        raise WorkbenchError(problem)
    from PySide6.QtWidgets import QApplication

    from workbench.gui.desktop import Application
    from workbench.gui.shared import theme
    from workbench.gui.shared.preferences import Preferences

    if application := QApplication.instance():
        return application
    application, preferences = Application(), Preferences.load()
    gc.enable()  # The caller's code goes on, outside Qt's loop.
    theme.apply(preferences.scheme, preferences.text_percent)
    return application


def participate(project: "Project | str | Path", name: str = "", trust: bool = False) -> "Table":
    """Open a window in which a person does the task, and return the trials.

    Parameters
    ----------
    project
        A project, its file, or the name of an example.
    name
        What the person is called in the table. It can be changed in the window.
    trust
        Agree to run a Python task or a script.

    Returns
    -------
    pandas.DataFrame
        A row for each trial, with the columns of a simulation's trial table.

    Examples
    --------
    >>> trials = workbench.participate("lexical-decision", "ada")  # doctest: +SKIP
    """
    _application()
    from workbench.gui.participate.task_window import TaskWindow
    from workbench.project import Project, open_project

    opened = project if isinstance(project, Project) else open_project(project)
    window = TaskWindow(None, opened.trusting() if trust else opened, name=name)
    window.exec()
    return window.table


class Desktop:
    """What the terminal's commands may ask of the window's code, which they cannot import."""

    participate = staticmethod(participate)

    def __init__(self) -> None:
        self._dialog: PersonDialog | None = None
        self._is_available: bool | None = None

    def is_available(self) -> bool:
        if self._is_available is None:
            is_hidden = os.environ.get("QT_QPA_PLATFORM") == "offscreen"
            self._is_available = not (is_hidden or startup_problem())
        return self._is_available

    def exchange(self, scene: "Scene") -> "list[PersonResponse]":
        if self._dialog is None:
            _application()
            from workbench.gui.participate.script_window import PersonDialog

            self._dialog = PersonDialog()
        return self._dialog.exchange(scene)
