"""The one way in which the window runs long work: a `Job`, in the thread of a `JobQueue`."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import groupby
from queue import SimpleQueue
from threading import Event
from typing import Any, NamedTuple, Protocol

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, QTimer, Signal, Slot

from workbench.jobs import Cancelled, Progress

FRAME_S = 0.03
_BATCH_S = 0.001
_BEAT_MS, _LATE_S, _LONGEST_WAIT_S = 3, 0.004, 0.05
_BEAT = QEvent.Type(QEvent.registerEventType())
_AFTER_PAINTING = Qt.EventPriority.LowEventPriority.value - 1


class _Heartbeat:
    """Keeps a busy Python thread from starving the window of the interpreter.

    The window stamps the time whenever it is idle. If the stamp is old, the worker waits.
    """

    def __init__(self) -> None:
        self._beaten, self._stamp = Event(), 0.0

    def beat(self) -> None:
        self._stamp = time.perf_counter()
        self._beaten.set()

    def wait_if_late(self) -> None:
        if time.perf_counter() - self._stamp > _LATE_S:
            self._beaten.clear()
            self._beaten.wait(_LONGEST_WAIT_S)


_heartbeat = _Heartbeat()


class Status(NamedTuple):
    """A frame that only says how far the work has got."""

    text: str
    done: int = 0
    total: int = 0


class Job:
    """A call of `function(progress=...)`, or of a subclass's `work`, in a worker thread.

    It must touch no widget. It leaves what the window is to show in `frames`, and with a `title`
    its progress too. Closing the window asks before it stops such a job, unless it is `resumable`.
    """

    resumable = False

    def __init__(self, function: Callable[..., Any] | None = None, title: str = "") -> None:
        self._function, self.title = function, title
        self.progress = Progress(self._on_progress)
        self.frames: SimpleQueue[Any] = SimpleQueue()
        self.result: Any = None
        self.error: Exception | None = None
        self.was_cancelled = False  # Before it had a result.
        self.paused = False
        self._status = Status("")
        self._nudged = Event()

    def work(self) -> Any:
        assert self._function
        return self._function(progress=self.progress)

    def run(self) -> None:
        """Do the work in this thread, and keep its result or its error."""
        self._report(self.progress)
        try:
            self.result = self.work()
        except Cancelled:
            self.was_cancelled = True
        except Exception as error:  # Otherwise the user would never hear of it.
            self.error = error
        if self._status.text:
            self.frames.put(Status("Stopped." if self.progress.cancelled else "Done."))

    def cancel(self, hurry: bool = False) -> None:
        self.progress.cancel(hurry)
        self._nudged.set()

    def set_pace(self, rate: float, paused: bool) -> None:
        """Only a `SteppedJob` has a rate."""
        self.paused = paused
        self._nudged.set()

    def request_step(self) -> None:
        """Only a `SteppedJob` has steps."""

    def _report(self, progress: Progress) -> None:
        counts = (progress.done, progress.total) if self.title else ()
        if self._status != (status := Status(progress.message or self.title, *counts)):
            self.frames.put(status)
            self._status = status

    def _on_progress(self, progress: Progress) -> None:
        self._report(progress)
        self._yield_to_window()
        while self.paused and not progress.cancelled:
            self._nudged.wait(FRAME_S)
            self._nudged.clear()

    def _yield_to_window(self) -> None:
        if not self.progress.hurried:  # Then the window is only waiting for us.
            _heartbeat.wait_if_late()


class Steppable(Protocol):
    @property
    def done(self) -> bool: ...
    def advance(self, seconds: float) -> object: ...
    def step(self) -> None: ...


class SteppedJob(Job):
    """A job that can be watched, slowed down, and taken one decision at a time."""

    rate = math.inf  # Decisions a second.
    _steps_asked = _steps_taken = 0  # Each is written by one thread only.

    def set_pace(self, rate: float, paused: bool) -> None:
        self.rate = rate
        super().set_pace(rate, paused)

    def request_step(self) -> None:
        self._steps_asked += 1
        self._nudged.set()

    def drive(self, work: Steppable, publish: Callable[[bool], None]) -> None:
        """Advance until done or cancelled. `publish` is told whether each decision can be seen."""
        next_frame = 0.0
        while not work.done:
            self._nudged.clear()
            if self.progress.cancelled:
                return
            rate = self.rate
            if self._steps_taken < self._steps_asked:
                self._steps_taken += 1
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
                self._yield_to_window()


Callback = Callable[[Any], object]


class _Entry(NamedTuple):
    job: Job
    future: Future[None]
    then: Callback | None
    on_error: Callback | None
    key: str


class JobQueue(QObject):
    """Runs jobs one after another in a worker thread, and reports in the window's thread.

    The program does not end until they have, so a file that is being written is never cut off.
    """

    state_changed = Signal()
    advanced = Signal(object)  # Frames of one kind since the last redraw, oldest first.
    ended = Signal(object)  # The job, however it ended.
    failed = Signal(object)  # The error of a job that has no `on_error`.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(1)
        self._entries: list[_Entry] = []
        self._discarded: list[_Entry] = []  # They had begun, and may still be running.
        precise = Qt.TimerType.PreciseTimer
        self._beats = QTimer(self, interval=_BEAT_MS, timerType=precise)
        self._beats.timeout.connect(self._poll)
        self._redraws = QTimer(self, interval=round(FRAME_S * 1000), timerType=precise)
        self._redraws.timeout.connect(self._redraw)

    @property
    def job(self) -> Job | None:
        """The oldest job whose end has not been reported."""
        return self._entries[0].job if self._entries else None

    @property
    def jobs(self) -> list[Job]:
        return [entry.job for entry in self._entries]

    def is_pending(self, key: str) -> bool:
        return any(entry.key == key for entry in self._entries)

    def submit(
        self,
        job: Job,
        then: Callback | None = None,
        on_error: Callback | None = None,
        key: str = "",
    ) -> None:
        """Run a job. `then` gets its result, unless it has none or was stopped in a hurry.

        A job with a `key` takes the place of any with that key that has not begun.
        """
        if key:
            self._entries = [e for e in self._entries if not (e.key == key and e.future.cancel())]
        _heartbeat.beat()
        self._entries.append(_Entry(job, self._executor.submit(job.run), then, on_error, key))
        for timer in (self._beats, self._redraws):
            if not timer.isActive():
                timer.start()
        self.state_changed.emit()

    def discard(self, key: str | None = None) -> None:
        """Drop the jobs with this key, or with any key. Their ends are never reported."""
        for entry in [e for e in self._entries if e.key and key in (None, e.key)]:
            self._entries.remove(entry)
            if not entry.future.cancel():
                self._discarded.append(entry)

    @Slot()
    def stop(self) -> None:
        """Cancel every job. Asked a second time, they hurry."""
        for job in self.jobs:
            job.cancel(hurry=job.progress.cancelled)

    @Slot()
    def stop_and_wait(self) -> None:
        """Discard the jobs that have a key, cancel all in a hurry, and wait for them."""
        self.discard()
        for entry in self._entries + self._discarded:
            entry.job.cancel(hurry=True)
        self.wait()

    def wait(self) -> None:
        """Block until the jobs so far have ended, and report them."""
        wait([entry.future for entry in self._entries + self._discarded])
        self._poll()

    def customEvent(self, event: QEvent) -> None:
        _heartbeat.beat()

    @Slot()
    def _poll(self) -> None:
        # A beat now would let the worker in between a key and its repaint, and delay that.
        QCoreApplication.postEvent(self, QEvent(_BEAT), _AFTER_PAINTING)
        while self._entries and self._entries[0].future.done():
            self._end(self._entries.pop(0))
        self._discarded = [entry for entry in self._discarded if not entry.future.done()]
        if not (self._entries or self._discarded):
            self._beats.stop()
            self._redraws.stop()

    @Slot()
    def _redraw(self) -> None:
        if self.job:
            self._pass_on_frames(self.job)

    def _pass_on_frames(self, job: Job) -> None:
        for _, frames in groupby([job.frames.get() for _ in range(job.frames.qsize())], type):
            self.advanced.emit(list(frames))

    def _end(self, entry: _Entry) -> None:
        self._pass_on_frames(job := entry.job)
        self.state_changed.emit()
        self.ended.emit(job)
        if job.error:
            (entry.on_error or self.failed.emit)(job.error)
        elif entry.then and not (job.was_cancelled or job.progress.hurried):
            entry.then(job.result)
