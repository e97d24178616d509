"""Questions that take a while, answered one after another in a worker thread."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal, Slot

from workbench.gui.jobs.call import CallJob

Then = Callable[[Any], object]


class Questions(QObject):
    """A question takes the place of any of its kind that is still waiting."""

    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: dict[str, tuple[Callable[..., Any], Then]] = {}
        self._running: tuple[CallJob, Then] | None = None

    @property
    def busy(self) -> bool:
        return self._running is not None

    def add(self, kind: str, call: Callable[..., Any], then: Then) -> None:
        """`call` is as for a `CallJob`. `then` gets its result, in the window's thread."""
        self._waiting[kind] = call, then
        self._start_next()

    def abandon(self) -> None:
        self._waiting.clear()
        if self._running:
            self._running[0].stop()
            self._end()

    def _start_next(self) -> None:
        if self._waiting and not self._running:
            call, then = self._waiting.pop(next(iter(self._waiting)))
            job = CallJob(self, "", call)
            self._running = job, then
            job.finished.connect(self._finished)
            job.heartbeat.timer.start()
            job.start()

    def _end(self) -> tuple[CallJob, Then]:
        assert self._running
        ended, self._running = self._running, None
        ended[0].wait()
        ended[0].deleteLater()
        return ended

    @Slot()
    def _finished(self) -> None:
        if self._running and self.sender() is self._running[0]:
            job, then = self._end()
            self._start_next()
            if job.error:
                self.failed.emit(job.error)
            else:
                then(job.result)
