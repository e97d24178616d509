"""Keeps a busy Python worker from starving the window of the interpreter."""

import time
from threading import Event

from PySide6.QtCore import QObject, Qt, QTimer, Slot

_BEAT_MS, _LATE_S, _LONGEST_WAIT_S = 4, 0.006, 0.05


class Heartbeat(QObject):
    """The window stamps the time whenever it is idle. If the stamp is old, the worker waits."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.timer = QTimer(self, interval=_BEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self._beat)
        self._beaten = Event()
        self._stamp = time.perf_counter()

    @Slot()
    def _beat(self) -> None:
        self._stamp = time.perf_counter()
        self._beaten.set()

    def wait_if_late(self) -> None:
        """Called by the worker between batches."""
        if time.perf_counter() - self._stamp > _LATE_S:
            self._beaten.clear()
            self._beaten.wait(_LONGEST_WAIT_S)
