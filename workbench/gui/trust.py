"""Asks before a Python task runs. The answer holds for that code, while the project is open."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from workbench.gui import dialogs
from workbench.gui.document import Document
from workbench.project import Project
from workbench.studies.runs.run import Run
from workbench.studies.training.curriculum import stage_names

RUN_IT = "Run It"


def agreed(parent: QWidget, document: Document) -> bool:
    """Whether the chosen task, and those of its curriculum, may run."""
    return agreed_to(parent, document, document.project)


def trusted_run(parent: QWidget, document: Document, run: Run) -> Run | None:
    """None unless all its tasks may run: later stages and induction go on to the others."""
    is_agreed = _agreed(parent, document, run.project, run.project.settings.tasks)
    return replace(run, trusted=document.project.trusted) if is_agreed else None


def agreed_to(parent: QWidget, document: Document, project: Project) -> bool:
    return _agreed(parent, document, project, stage_names(project))


def _agreed(parent: QWidget, document: Document, project: Project, names: Iterable[str]) -> bool:
    for name in names:
        task = project.settings.tasks.get(name)
        if task and task.python is not None and task.python not in document.project.trusted:
            question = (
                f"The task {name} is a Python program. It can do whatever you can do on"
                " this computer, so run it only if you wrote it or trust whoever did."
            )
            if dialogs.ask(parent, question, ["Don't Run", RUN_IT]) != RUN_IT:
                return False
            document.project = document.project.trusting(task.python)
    return True
