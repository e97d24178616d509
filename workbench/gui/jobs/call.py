"""A job that is one long call."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject

from workbench.gui.jobs.job import Job, Status
from workbench.training.player import Abandoned


class CallJob(Job):
    """`call` gets a function to call often: with its progress, if any. False means stop."""

    def __init__(
        self,
        parent: QObject,
        title: str,
        call: Callable[[Callable[..., bool]], Any],
        total: int = 0,
    ) -> None:
        super().__init__(parent)
        self._title, self._call, self._total = title, call, total
        self.result: Any = None  # None if it was stopped.

    def work(self) -> None:
        self.frames.put(Status(self._title, 0, self._total))
        with suppress(Abandoned):
            self.result = self._call(self._go_on)
        self.frames.put(Status("Stopped." if self.result is None else "Done."))

    def _go_on(self, done: int | None = None) -> bool:
        if done is not None:
            self.frames.put(Status(self._title, done, self._total))
        return self.breathe()
