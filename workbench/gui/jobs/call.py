"""A job that is one long call."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject

from workbench.gui.jobs.job import Job, Status
from workbench.jobs import Progress


class CallJob(Job):
    def __init__(self, parent: QObject, title: str, call: Callable[..., Any]) -> None:
        super().__init__(parent)
        self._title, self._call, self._said = title, call, Status("")
        self.result: Any = None  # None if it was stopped.

    def work(self) -> None:
        self.frames.put(Status(self._title))
        self.result = self._call(progress=self.progress)
        self.frames.put(Status("Done."))

    def _yield_to_window(self, progress: Progress) -> None:
        if self._said != (status := Status(self._title, progress.done, progress.total)):
            self.frames.put(status)
            self._said = status
        super()._yield_to_window(progress)
