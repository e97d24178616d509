"""Makes a project of a script that the user has opened and agreed to run."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from workbench.errors import WorkbenchError
from workbench.files import read_text
from workbench.gui.jobs.job import Job
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.gui.shared.runner import Runner
from workbench.tasks.script.source import possible_calls

if TYPE_CHECKING:
    from workbench.exchange.scripts.importing import ScriptProject

WHOLE_SCRIPT = "The whole script"
_QUESTION = (
    "Which call runs one participant? Choose a function, and write a value in place of each name"
    ' between its brackets, as in task(20, "easy").'
)


class ScriptImporter(QObject):
    opened = Signal(object)  # A `ScriptProject`, which is now the open project.

    def __init__(
        self, window: QWidget, document: Document, runner: Runner, may_leave: Callable[[], bool]
    ) -> None:
        super().__init__(window)
        self._window, self._document, self._runner = window, document, runner
        self._may_leave = may_leave

    def start(self, path: Path, tried: str = "", error: Exception | None = None) -> None:
        """Ask for the call, and again for as long as it fails."""
        from workbench.exchange.scripts.importing import import_script

        try:
            calls = dict.fromkeys(filter(None, [tried, *possible_calls(read_text(path))]))
        except WorkbenchError as fault:
            return dialogs.show_exception(self._window, fault)
        question = f"{dialogs.error_message(error)}\n\n{_QUESTION}" if error else _QUESTION
        if call := dialogs.ask_or_choose(self._window, question, [*calls, WHOLE_SCRIPT]):
            work = partial(import_script, path, call * (call != WHOLE_SCRIPT), trust=True)
            job = Job(work, f"Running one participant of {path.name}…")
            self._runner.submit(job, self._open, partial(self.start, path, call))

    def _open(self, imported: "ScriptProject") -> None:
        if self._may_leave():
            self._document.open(imported.project, is_saved=False)
            self.opened.emit(imported)
