"""Reads large texts in another process. A thread would hold the interpreter, and stall typing."""

import gc
from collections.abc import Callable
from dataclasses import replace
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Slot

from workbench.jobs import CallResult, Pool, Progress
from workbench.jobs.local import LocalPool
from workbench.project import Project

LARGE = 200_000  # Characters. A shorter text is read at once, within a few frames.
_POLL_MS = 15


class _Call(NamedTuple):
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    then: Callable[[CallResult], None]


class Background(QObject):
    """One call at a time. Of those that wait under one key, only the newest is made."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._workers = LocalPool(1, attempts=2)  # Its process starts with the first large text.
        self._waiting: dict[str, _Call] = {}
        self._current: tuple[str, Callable[[CallResult], None]] | None = None  # None if unwanted.
        self._thread: Thread | None = None
        self._results: SimpleQueue[CallResult] = SimpleQueue()
        self._abandon = Event()
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)

    def is_pending(self, key: str) -> bool:
        return key in self._waiting or (self._current is not None and self._current[0] == key)

    def ask(
        self,
        key: str,
        then: Callable[[CallResult], None],
        function: Callable[..., Any],
        project: Project,
        *more: Any,
    ) -> None:
        """Call `function(project, *more)`, and `then` with how that ended: at once, if small."""
        self.forget(key)
        if max(len(project.model), len(project.text)) < LARGE:
            then(next(Pool().as_completed(lambda *_: function(project, *more), [0], Progress())))
        else:
            self._waiting[key] = _Call(function, (replace(project, source=""), *more), then)
            self._timer.start()

    def forget(self, key: str) -> None:
        self._waiting.pop(key, None)
        if self.is_pending(key):
            self._current = None

    def close(self) -> None:
        """End the process. A later call starts another."""
        self._waiting.clear()
        self._abandon.set()
        if self._thread:
            self._thread.join()
        self._workers.close()
        self._thread, self._current, self._results = None, None, SimpleQueue()
        self._abandon.clear()

    @Slot()
    def _poll(self) -> None:
        if not self._results.empty():
            current, self._current, self._thread = self._current, None, None
            done = self._results.get()
            if current:
                current[1](done)
        elif self._thread is None and self._waiting:
            call = self._waiting.pop(key := next(iter(self._waiting)))
            self._current = key, call.then
            details = self._workers, call[:2], self._abandon, self._results
            self._thread = Thread(target=_wait_for, args=details, daemon=True)
            self._thread.start()
        elif self._thread is None:
            self._timer.stop()


def _wait_for(
    workers: LocalPool, call: Any, abandon: Event, results: SimpleQueue[CallResult]
) -> None:
    try:
        for done in list(
            workers.as_completed(
                _make, [call], Progress(lambda p: p.cancel() if abandon.is_set() else None)
            )
        ):
            results.put(done)
    except Exception as error:
        results.put(CallResult(0, error=error))


def _make(call: tuple[Callable[..., Any], tuple[Any, ...]], _: Progress) -> Any:
    gc.set_threshold(100_000, 50, 100)  # Collecting as usual would take a third of the time.
    return call[0](*call[1])
