"""Asks before a Python task or agent runs. The answer holds for that code and open project."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.project import Project
from workbench.training.curriculum import stage_names
from workbench.training.runs.run import Run

RUN_IT = "Run It"


def trusted_run(parent: QWidget, document: Document, run: Run) -> Run | None:
    """Ask whether a run's Python agent and all its tasks may run. Return the run if so, or None."""
    project = run.project
    is_agreed = _agreed_to_tasks(parent, document, project, project.settings.tasks)
    is_agreed = is_agreed and confirm_agent_trust(parent, document, project)
    return replace(run, trusted=document.project.trusted) if is_agreed else None


def confirm_trust(
    parent: QWidget, document: Document, project: Project, with_agent: bool = True
) -> bool:
    """Ask whether a project's chosen and curriculum tasks, and by default its agent, may run."""
    is_agreed = _agreed_to_tasks(parent, document, project, stage_names(project))
    return is_agreed and (not with_agent or confirm_agent_trust(parent, document, project))


def confirm_agent_trust(parent: QWidget, document: Document, project: Project) -> bool:
    if not replace(project, trusted=document.project.trusted).agent_needs_trust:
        return True
    return _agreed(parent, document, "The agent", project.agent_code)


def _agreed_to_tasks(
    parent: QWidget, document: Document, project: Project, names: Iterable[str]
) -> bool:
    tasks = project.settings.tasks
    return all(
        _agreed(parent, document, f"The task {name}", code)
        for name in names
        if name in tasks and (code := tasks[name].code) is not None
    )


def _agreed(parent: QWidget, document: Document, what: str, code: str) -> bool:
    if code not in document.project.trusted:
        question = (
            f"{what} is a Python program. It can do whatever you can do on"
            " this computer, so run it only if you wrote it or trust whoever did."
        )
        if dialogs.ask(parent, question, [dialogs.CANCEL, RUN_IT]) != RUN_IT:
            return False
        document.trust(code)
    return True
