"""The pool of worker processes on this computer.

Each worker has a pipe of its own, so one that is killed takes nothing else with it. A pool from
`concurrent.futures` or loky would fail every call instead, and cannot end a call that is under way.
Pebble can, but has no way to report progress or to ask a call to stop, and its workers outlive a
parent that is killed.
"""

import gc
import math
import os
import pickle
import signal
import sys
import time
from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing import get_context, parent_process, resource_tracker
from multiprocessing.connection import Connection, wait
from threading import Lock, Thread
from types import ModuleType
from typing import Any

from workbench.jobs.pool import POLL_S, CallResult, Function, Pool, WorkerLost, call_in_worker
from workbench.jobs.progress import Progress

_MOST_ON_WINDOWS = 60  # It cannot wait on more pipes.

_starting = Lock()


def usable_cores() -> int:
    """Return how many cores this process may use. A batch system often grants only some."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return min(os.cpu_count() or 1, _MOST_ON_WINDOWS)


@contextmanager
def _main_hidden() -> Iterator[None]:
    """Unless it is hidden, the user's script runs again in every worker."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker inherits this, so Ctrl+C cannot reach it before it is able to ignore that."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # Starting it would undo the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Worker:
    def __init__(self) -> None:
        context = get_context("spawn")  # Forking a process with threads is unsafe.
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self.index: int | None = None  # Of the item that it is working on.
        self.done: int | None = None  # None until that work has begun.
        with _starting, _main_hidden(), _interrupts_held():
            self._process.start()
        theirs.close()

    def send(self, message: tuple[int, bytes] | int) -> None:
        """Send a call, or the `cancel_level` of the one under way."""
        with suppress(OSError):  # Its death shows when its pipe is read.
            self.pipe.send(message)

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


class LocalPool(Pool):
    """Workers start when first needed and are kept until the end, so later rounds start at once.

    A call is given up once that many `attempts` have each cost a worker.
    """

    has_workers = True

    def __init__(self, size: int | None = None, attempts: int = 3) -> None:
        self._size, self._attempts = size or usable_cores(), attempts
        self.break_even_s = 2.0 if self._size > 1 else math.inf
        self._workers: list[_Worker] = []

    @property
    def size(self) -> int:
        return self._size

    def close(self) -> None:
        self._kill(self._workers[:])

    def _run(
        self, function: Function, items: Sequence[Any], progress: Progress, graceful: bool
    ) -> Generator[CallResult, None, None]:
        waiting, deaths, done, level = deque(range(len(items))), Counter[int](), 0, 0
        ended: list[CallResult] = []
        try:
            while waiting or self._busy:
                self._hand_out(function, items, waiting)  # First, so that none idles meanwhile.
                yield from ended
                ended, lost = self._listen()
                deaths.update(lost)
                for index in lost:
                    if deaths[index] < self._attempts:
                        waiting.appendleft(index)
                    else:
                        ended.append(CallResult(index, error=WorkerLost()))
                done += sum(call.done for call in ended)
                progress.done = done + sum(worker.done or 0 for worker in self._busy)
                progress.notify()
                if progress.cancelled:
                    waiting.clear()
                    self._kill([w for w in self._busy if not graceful or w.done is None])
                    if level != (level := progress.cancel_level):
                        for worker in self._busy:
                            worker.send(level)
        finally:
            self._kill(self._busy)
        yield from ended

    @property
    def _busy(self) -> list[_Worker]:
        return [worker for worker in self._workers if worker.index is not None]

    def _hand_out(self, function: Function, items: Sequence[Any], waiting: deque[int]) -> None:
        while len(self._workers) < min(self._size, len(self._busy) + len(waiting)):
            self._workers.append(_Worker())
            self.break_even_s = 0.0  # Starting them is all that they cost.
        for worker in self._workers:
            if waiting and worker.index is None:
                index = waiting.popleft()
                worker.send((index, pickle.dumps((function, items[index]))))
                worker.index, worker.done = index, None

    def _listen(self) -> tuple[list[CallResult], list[int]]:
        """Wait a moment. Return the calls that ended, and the items whose workers died."""
        ended, lost = [], []
        ready = wait([worker.pipe for worker in self._busy], POLL_S)
        for worker in self._busy:
            try:
                while worker.pipe in ready and worker.index is not None and worker.pipe.poll():
                    if isinstance(message := worker.pipe.recv(), int):
                        worker.done = message
                    else:
                        ended.append(pickle.loads(message))
                        worker.index = None
            except (EOFError, OSError):
                assert worker.index is not None
                lost.append(worker.index)
                self._kill([worker])
        return ended, lost

    def _kill(self, workers: list[_Worker]) -> None:
        for worker in workers:
            worker.kill()
            self._workers.remove(worker)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(name, "1")  # The other cores have workers of their own.
    gc.set_threshold(100_000, 50, 100)  # Collecting as usual can take a third of the time.
    Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            if isinstance(call := pipe.recv(), tuple):  # Or it cancels a call that has ended.
                index, pickled = call
                pipe.send(call_in_worker(index, pickled, _progress_through(pipe)))


def _progress_through(pipe: Connection) -> Progress:
    due = 0.0

    def exchange(progress: Progress) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + POLL_S
            pipe.send(int(progress.done))
            while pipe.poll():
                progress.cancel_level = pipe.recv()

    return Progress(exchange)


def _die_with_parent() -> None:
    parent = parent_process()
    assert parent
    parent.join()
    os._exit(1)
