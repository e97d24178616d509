"""The thread that every kind of job runs in, and its pacing."""

import math
import time
from collections import deque
from collections.abc import Callable
from queue import SimpleQueue
from threading import Event
from typing import Any, NamedTuple, Protocol

from PySide6.QtCore import QObject, QThread

from workbench.gui.jobs.heartbeat import Heartbeat
from workbench.jobs import Cancelled, Progress

FRAME_S = 0.03
_BATCH_S = 0.001


class Status(NamedTuple):
    """A frame that only says how far the work has got."""

    text: str
    done: int = 0
    total: int = 0


class Work(Protocol):
    @property
    def done(self) -> bool: ...
    def advance(self, seconds: float) -> object: ...
    def step(self) -> None: ...


class Job(QThread):
    """The window sets the flags, and the worker polls them between batches."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.frames: SimpleQueue[Any] = SimpleQueue()
        self.error: Exception | None = None
        self.heartbeat = Heartbeat(self)
        self.paused = False
        self.progress = Progress(self._yield_to_window)
        self.rate = math.inf  # Decisions a second.
        self._steps: deque[None] = deque()
        self._nudged = Event()

    def run(self) -> None:
        try:
            self.work()
        except Cancelled:
            self.frames.put(Status("Stopped."))
        except Exception as error:  # Otherwise the user would never hear of it.
            self.error = error

    def work(self) -> None:
        raise NotImplementedError

    def set_pace(self, rate: float, paused: bool) -> None:
        self.rate, self.paused = rate, paused
        self._nudged.set()

    def request_step(self) -> None:
        self._steps.append(None)
        self._nudged.set()

    def stop(self, hurry: bool = False) -> None:
        """Being asked twice also means hurrying."""
        self.progress.cancel(hurry or self.progress.cancelled)
        self._nudged.set()

    @property
    def hurried(self) -> bool:
        """Whether only what must not be lost is worth waiting for."""
        return self.progress.hurried

    def _yield_to_window(self, progress: Progress) -> None:
        self.heartbeat.wait_if_late()
        while self.paused and not progress.cancelled:
            self._nudged.wait(FRAME_S)
            self._nudged.clear()

    def drive(self, work: Work, publish: Callable[[bool], None]) -> None:
        """Advance at the chosen pace. `publish` is told whether each decision can be seen."""
        next_frame = 0.0
        while not work.done:
            self._nudged.clear()
            if self.progress.cancelled:
                return
            rate = self.rate
            if self._steps:
                self._steps.pop()
                work.step()
                publish(True)
            elif self.paused:
                publish(True)
                self._nudged.wait()
            elif rate < math.inf:
                steps = max(1, round(rate * FRAME_S))
                for _ in range(steps):
                    if not work.done:
                        work.step()
                publish(steps == 1)
                self._nudged.wait(steps / rate)
            else:
                work.advance(_BATCH_S)
                if (now := time.perf_counter()) >= next_frame:
                    next_frame = now + FRAME_S / 2  # So that every redraw finds a new one.
                    publish(False)
                self.heartbeat.wait_if_late()
