"""File > Import pyactr Script."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Slot
from PySide6.QtWidgets import QMenu, QWidget

from workbench.errors import WorkbenchError
from workbench.files import unused
from workbench.gui.jobs.job import Job
from workbench.gui.shared import dialogs
from workbench.gui.shared.runner import Runner
from workbench.gui.shared.trust import RUN_IT
from workbench.project import SUFFIX, save_project

if TYPE_CHECKING:
    from workbench.exchange.pyactr.importing import ImportedScript

_MOST_NOTES = 4
_ADVICE = "Read the notes at the top of the model. They say where it may differ from pyactr."


class PyactrImporter(QObject):
    def __init__(
        self,
        window: QWidget,
        menu: QMenu,
        runner: Runner,
        folder: Callable[[], Path],
        open_file: Callable[[Path], bool],
    ) -> None:
        super().__init__(window)
        self._window, self._runner, self._folder, self._open = window, runner, folder, open_file
        self.action = menu.addAction("&Import pyactr Script…", self._start)
        runner.state_changed.connect(self._enable)

    @Slot()
    def _enable(self) -> None:
        self.action.setEnabled(self._runner.job is None)

    @Slot()
    def _start(self) -> None:
        from workbench.exchange.pyactr.importing import WARNING, import_trusted

        kinds = "Python scripts and notebooks (*.py *.ipynb)"
        if not (script := dialogs.file_to_open(self._window, self._folder(), kinds)):
            return
        question = f"{WARNING}\n\nRun {script.name} only if you wrote it or trust whoever did."
        if dialogs.ask(self._window, question, [dialogs.CANCEL, RUN_IT]) == RUN_IT:
            job = Job(partial(import_trusted, script), f"Importing {script.name}…")
            self._runner.start(job, partial(self._save, script))

    def _save(self, script: Path, imported: "ImportedScript") -> None:
        suggestion = unused(script.with_suffix(SUFFIX))
        while path := dialogs.file_to_save(self._window, suggestion, f"Projects (*{SUFFIX})"):
            try:
                save_project(imported.project, path)
                break
            except WorkbenchError as error:
                dialogs.show_exception(self._window, error)
        if path and self._open(path):
            general = [note.text for note in imported.notes if not note.rules][:_MOST_NOTES]
            lines = [f"Imported {imported.summary()}.", *general, _ADVICE]
            dialogs.show_message(self._window, "\n\n".join(lines))
