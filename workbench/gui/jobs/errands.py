"""Short work with files that may go on beside a job, and needs neither progress nor Stop."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal, Slot

_thread = ThreadPoolExecutor(1)  # The program does not end until its files are written.


class Errands(QObject):
    """Calls are made in another thread, one after another. They must touch no widget."""

    done = Signal(object)  # What the call returned.
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: list[Future[Any]] = []
        self._timer = QTimer(self, interval=15)
        self._timer.timeout.connect(self._collect)

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def start(self, call: Callable[[], Any]) -> None:
        self._waiting.append(_thread.submit(call))
        self._timer.start()

    def forget(self) -> None:
        """Nothing more is heard of the calls so far, and those that have not begun never do."""
        while self._waiting:
            self._waiting.pop().cancel()

    @Slot()
    def _collect(self) -> None:
        while self._waiting and self._waiting[0].done():
            future = self._waiting.pop(0)
            if error := future.exception():
                self.failed.emit(error)
            else:
                self.done.emit(future.result())
        if not self._waiting:
            self._timer.stop()


def in_advance(call: Callable[[], Any]) -> None:
    """For slow preparations, such as an import, whose result nobody waits for."""
    _thread.submit(call)
