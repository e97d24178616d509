"""Worker processes on this computer.

Each has a pipe of its own, so one that is killed takes nothing else with it. A pool from
`concurrent.futures` would fail every call instead, and cannot end a call that is under way.
"""

import os
import pickle
import signal
import sys
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection, wait
from threading import Lock, Thread
from types import ModuleType
from typing import Any

from workbench.jobs.calling import Done, Report, Work, WorkerLost, carry_out, pack

ATTEMPTS = 3
_POLL_S = 0.04
_MOST_ON_WINDOWS = 60  # It cannot wait on more pipes.

_starting = Lock()


def usable_cores() -> int:
    """Those that this process may use. A batch system often grants only some."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, _MOST_ON_WINDOWS)


class _Worker:
    def __init__(self) -> None:
        context = get_context("spawn")  # Forking a process with threads is unsafe.
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self.index: int | None = None  # Of the item that it is working on.
        self.progress: int | None = None  # None until that work has begun.
        with _starting:  # Unless it is hidden, the user's script runs again in every worker.
            main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
            try:
                self._process.start()
            finally:
                sys.modules["__main__"] = main
        theirs.close()

    def send(self, message: tuple[int, bytes] | None) -> None:
        with suppress(OSError):  # Its death shows when its pipe is read.
            self.pipe.send(message)

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


class LocalWorkers:
    def __init__(self, count: int, attempts: int = ATTEMPTS) -> None:
        self.count, self._attempts = count, attempts
        self._workers: list[_Worker] = []

    def run(
        self, work: Work, items: Sequence[Any], report: Report, wind_down: bool
    ) -> Iterator[Done]:
        waiting, deaths, finished = deque(range(len(items))), Counter[int](), 0
        ended: list[Done] = []
        try:
            while waiting or self._busy:
                self._hand_out(work, items, waiting)  # First, so that none idles meanwhile.
                yield from ended
                ended, lost = self._listen()
                deaths.update(lost)
                waiting.extendleft(index for index in lost if deaths[index] < self._attempts)
                ended += [Done(i, error=WorkerLost()) for i in lost if deaths[i] == self._attempts]
                finished += sum(done.progress for done in ended)
                if not report(finished + sum(worker.progress or 0 for worker in self._busy)):
                    break
        finally:
            last = self._stop(wind_down)
        yield from ended + last

    def close(self) -> None:
        for worker in self._workers[:]:
            self._end(worker)

    @property
    def _busy(self) -> list[_Worker]:
        return [worker for worker in self._workers if worker.index is not None]

    def _hand_out(self, work: Work, items: Sequence[Any], waiting: deque[int]) -> None:
        while len(self._workers) < min(self.count, len(self._busy) + len(waiting)):
            self._workers.append(_Worker())
        for worker in self._workers:
            if waiting and worker.index is None:
                index = waiting.popleft()
                worker.send((index, pack(work, items[index])))
                worker.index, worker.progress = index, None

    def _listen(self) -> tuple[list[Done], list[int]]:
        """Wait a moment. Return the calls that ended, and the items whose workers died."""
        ended, lost = [], []
        ready = wait([worker.pipe for worker in self._busy], _POLL_S)
        for worker in self._busy:
            try:
                while worker.pipe in ready and worker.index is not None and worker.pipe.poll():
                    if isinstance(message := worker.pipe.recv(), int):
                        worker.progress = message
                    else:
                        ended.append(pickle.loads(message))
                        worker.index = None
            except (EOFError, OSError):
                assert worker.index is not None
                lost.append(worker.index)
                self._end(worker)
        return ended, lost

    def _stop(self, wind_down: bool) -> list[Done]:
        for worker in self._busy:
            if wind_down and worker.progress is not None:
                worker.send(None)
            else:
                self._end(worker)
        last = []
        while self._busy:
            last += self._listen()[0]
        return last

    def _end(self, worker: _Worker) -> None:
        worker.end()
        self._workers.remove(worker)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, "1")  # The other cores have workers of their own.
    Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            if call := pipe.recv():  # None is a stop that came after the work was done.
                index, packed = call
                pipe.send(carry_out(index, packed, _line_to_parent(pipe)))


def _line_to_parent(pipe: Connection) -> Report:
    due, stopped = 0.0, False

    def go_on(progress: int) -> bool:
        nonlocal due, stopped
        if (now := time.monotonic()) >= due:
            pipe.send(int(progress))
            due, stopped = now + _POLL_S, pipe.poll()
        return not stopped

    return go_on


def _die_with_parent() -> None:
    parent = parent_process()
    assert parent
    parent.join()
    os._exit(1)
