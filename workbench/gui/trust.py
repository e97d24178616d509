"""Asks before a Python task runs. The answer holds for that code, while the project is open."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from workbench.gui import dialogs
from workbench.gui.document import Document
from workbench.project import Project
from workbench.studies.run import Run

RUN_IT = "Run It"


def agreed(parent: QWidget, document: Document) -> bool:
    """Whether the chosen task may run."""
    return agreed_to(parent, document, document.project)


def trusted_run(parent: QWidget, document: Document, run: Run) -> Run | None:
    """The run with consent to its own task, or None if that is refused."""
    run = replace(run, trusted=document.project.trusted)
    return run.trusting() if agreed_to(parent, document, run.project) else None


def agreed_to(parent: QWidget, document: Document, project: Project) -> bool:
    if project.needs_trust:
        question = (
            f"The task {project.task_name} is a Python program. It can do whatever you can do on"
            " this computer, so run it only if you wrote it or trust whoever did."
        )
        if dialogs.ask(parent, question, ["Don't Run", RUN_IT]) != RUN_IT:
            return False
        trusted = document.project.trusted | project.trusting().trusted
        document.project = replace(document.project, trusted=trusted)
    return True
