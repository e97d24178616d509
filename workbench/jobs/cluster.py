"""The pool of a Dask cluster's workers. Dask is imported only when there is one to talk to."""

import logging
import math
import pickle
import re
import time
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

from workbench.errors import WorkbenchError
from workbench.jobs.installation import installation
from workbench.jobs.pool import POLL_S, CallResult, Function, Pool, WorkerLost, call_in_worker
from workbench.jobs.progress import Progress

_CONNECT_S, _FETCH_S, _REPORT_S = 5, 0.5, 0.25
_ANSWER_S, _SILENCE_S = 3, 60  # For one question to the scheduler, and until it counts as gone.
_ADDRESS = re.compile(r"((tcp|tls|ws|wss)://)?[\w.:\[\]-]+:\d{1,5}")
_QUEUED_EACH, _QUEUED_BESIDES = 4, 32  # Calls that the scheduler holds, for each thread and in all.
_REMEDY = "Install the same ACT-R Workbench and libraries on every worker."
_WAITING = "No worker of the cluster can be reached just now. Waiting for one…"


class ClusterError(WorkbenchError):
    """A fault of the cluster, and not of the work that it was given."""


class _CallOnUnpickling:
    """Keeps Dask itself from unpickling anything of ours. That would need our code on the
    scheduler, and would end any worker that lacks it without a word to us."""

    def __init__(self, *arguments: Any) -> None:
        self._arguments = arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return _on_worker, self._arguments


class ClusterPool(Pool):
    """Workers may come and go at any time, and need not see this computer's files.

    They send their progress as events, and read requests to cancel from the scheduler's metadata.
    """

    has_workers, shares_disk, break_even_s = True, False, 0.0

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
            from distributed.utils import silence_logging_cmgr
        except ImportError:
            remedy = 'Install it with: pip install "actr-workbench[cluster]"'
            raise ClusterError(f"A cluster needs Dask, which is not installed. {remedy}") from None
        self._address = address = address.strip()
        self._size, self._counted_at, self._heard_at = 0, -math.inf, time.monotonic()
        if not address:
            raise ClusterError("Give the scheduler's address, or run on this computer.")
        if not _ADDRESS.fullmatch(address):
            raise ClusterError(f"“{address}” is no scheduler's address. Write tcp://HOST:PORT.")
        try:
            self._client: Any = Client(address, timeout=_CONNECT_S, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError):
            remedy = "Check the address, and that the scheduler is running."
            raise ClusterError(f"No Dask scheduler answers at {address}. {remedy}") from None
        self._quiet = ExitStack()  # Dask logs tracebacks for what we tell in words.
        self._quiet.enter_context(silence_logging_cmgr(logging.CRITICAL))
        self._name = f"workbench-{uuid4().hex}"
        self._done: dict[str, int] = {}  # By the key of each call that has begun.
        self._ask("subscribe_topic", self._name, lambda event: self._done.update([event[1]]))

    @property
    def size(self) -> int:
        """The scheduler is asked once a second at most. While it is silent, this is 0."""
        if time.monotonic() > self._counted_at + 1:
            try:
                self._size = sum(self._ask("nthreads", callback_timeout=_ANSWER_S).values())
                self._heard_at = time.monotonic()
            except ClusterError:
                if (
                    self._client.status != "running"
                    or self._counted_at > self._heard_at + _SILENCE_S
                ):
                    raise
                self._size = 0
            self._counted_at = time.monotonic()
        return self._size

    def close(self) -> None:
        with self._quiet, suppress(OSError):
            self._client.close(timeout=2)

    def _run(
        self, function: Function, items: Sequence[Any], progress: Progress, graceful: bool
    ) -> Generator[CallResult, None, None]:
        batch, sent, done, level = uuid4().hex, 0, 0, 0
        pending: dict[Any, int] = {}
        ended: SimpleQueue[Any] = SimpleQueue()
        try:
            while pending or sent < len(items):
                progress.done = done + sum(self._done.get(future.key, 0) for future in pending)
                progress.message = "" if self.size else _WAITING
                progress.notify()
                if progress.cancelled and not (graceful and self.size):
                    return
                if level != (level := progress.cancel_level):
                    self._ask("set_metadata", self._name, level)
                    sent = len(items)
                    for future in [f for f in pending if f.key not in self._done]:
                        future.release()
                        del pending[future]
                room = _QUEUED_EACH * self.size + _QUEUED_BESIDES - len(pending)
                for index in range(sent, min(len(items), sent + room)):
                    pickled = pickle.dumps((function, items[index]))
                    call = _CallOnUnpickling(index, pickled, installation(), self._name, graceful)
                    key = f"workbench-{batch}-{index}"
                    future = self._ask("submit", pickle.loads, pickle.dumps(call), key=key)
                    future.add_done_callback(ended.put)
                    pending[future], sent = index, index + 1
                with suppress(Empty):
                    if (future := ended.get(timeout=POLL_S)) not in pending:
                        continue
                    if (result := self._result(future, pending[future])) is None:
                        ended.put(future)
                        continue
                    del pending[future]
                    done += result.done
                    yield result
            progress.done = done
            progress.notify()
        finally:
            for future in pending:
                future.release()  # Unlike `cancel`, it does not wait for the scheduler.

    def _ask(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        """Call a method of the client, which needs the scheduler to be there."""
        with suppress(OSError, RuntimeError, CancelledError):
            if self._client.status == "running":
                return getattr(self._client, method)(*arguments, **keywords)
        raise self._gone()

    def _result(self, future: Any, index: int) -> CallResult | None:
        """Return None if it is not to be had yet: its worker may have died while it held it."""
        from distributed import KilledWorker

        try:
            return pickle.loads(future.result(timeout=_FETCH_S))
        except TimeoutError:
            return None
        except KilledWorker:
            return CallResult(index, error=WorkerLost())
        except (CancelledError, OSError):
            raise self._gone() from None
        except ClusterError:
            raise
        except Exception as error:  # The function's own errors come back in its `CallResult`.
            raise ClusterError(f"A worker cannot run our code ({error}). {_REMEDY}") from None

    def _gone(self) -> ClusterError:
        return ClusterError(f"The scheduler at {self._address} has gone. Start it, and try again.")


def _on_worker(
    index: int, pickled: bytes, expected: dict[str, str], pool: str, graceful: bool
) -> bytes:
    from distributed import get_client, get_worker

    worker: Any = get_worker()
    for name, own in installation().items():  # In each call, as workers may join at any time.
        if expected.get(name, own) != own:
            raise ClusterError(
                f"The worker at {worker.address} has {name} {own}, and this computer has "
                f"{expected[name]}, so their results could differ. {_REMEDY}"
            )
    key, due = worker.get_current_task(), 0.0 if graceful else time.monotonic() + _REPORT_S
    client: Any = get_client() if graceful else None

    def is_dropped() -> bool:
        """Dask cannot end a call that is under way. It only marks it."""
        return getattr(worker.state.tasks.get(key), "state", "cancelled") == "cancelled"

    def exchange(progress: Progress) -> None:
        nonlocal due
        if is_dropped():
            progress.cancel()
        elif (now := time.monotonic()) >= due:
            due = now + _REPORT_S
            worker.log_event(pool, (key, int(progress.done)))
            if client:
                progress.cancel_level = client.get_metadata(pool, 0)

    answer = call_in_worker(index, pickled, Progress(exchange))
    if is_dropped():  # Dask would keep what a stopped call returned, were it wanted after all.
        raise CancelledError
    return answer
