"""The workers of a Dask cluster. Dask is imported only when there is one to talk to."""

import math
import pickle
import re
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

from workbench.errors import WorkbenchError
from workbench.jobs.calling import Done, Report, Work, WorkerLost, carry_out, pack
from workbench.jobs.installation import installation

_CONNECT_S, _FETCH_S, _POLL_S = 5, 0.5, 0.04
_ADDRESS = re.compile(r"((tcp|tls|ws|wss)://)?[\w.:\[\]-]+:\d{1,5}")
_QUEUED_EACH, _QUEUED_BESIDES = 4, 32  # Calls that the scheduler holds, for each thread and in all.
_REMEDY = "Install the same ACT-R Workbench and libraries on every worker."


class ClusterError(WorkbenchError):
    """A fault of the cluster, and not of the work that it was given."""


class _Call:
    """Unpickling it makes the call. So Dask itself unpickles nothing of ours: that would need our
    code on the scheduler, and end any worker that lacks it without a word to us."""

    def __init__(self, arguments: tuple[Any, ...]) -> None:
        self._arguments = arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return _on_worker, self._arguments


class ClusterWorkers:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            remedy = 'Install it with: pip install "actr-workbench[cluster]"'
            raise ClusterError(f"A cluster needs Dask, which is not installed. {remedy}") from None
        self._address = address = address.strip()
        self._count, self._counted_at = 0, -math.inf
        if not _ADDRESS.fullmatch(address):
            raise ClusterError(f"“{address}” is no scheduler's address. Write tcp://HOST:PORT.")
        try:
            self._client: Any = Client(address, timeout=_CONNECT_S, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError):
            remedy = "Check the address, and that the scheduler is running."
            raise ClusterError(f"No Dask scheduler answers at {address}. {remedy}") from None

    @property
    def count(self) -> int:
        """How many calls it can make at once. The scheduler is asked once a second at most."""
        if time.monotonic() > self._counted_at + 1:
            try:
                self._count = sum(self._client.nthreads().values())
            except (OSError, RuntimeError):
                raise self._gone() from None
            self._counted_at = time.monotonic()
        return self._count

    def run(
        self, work: Work, items: Sequence[Any], report: Report, wind_down: bool
    ) -> Iterator[Done]:
        name, sent, finished = f"workbench-{uuid4().hex}", 0, 0
        pending: dict[Any, int] = {}
        ended: SimpleQueue[Any] = SimpleQueue()
        try:
            while (pending or sent < len(items)) and report(finished):
                room = _QUEUED_EACH * self.count + _QUEUED_BESIDES - len(pending)
                for index in range(sent, min(len(items), sent + room)):
                    call = index, pack(work, items[index]), installation()
                    future = self._submit(call, f"{name}-{index}")
                    future.add_done_callback(ended.put)
                    pending[future], sent = index, index + 1
                try:
                    future = ended.get(timeout=_POLL_S)
                except Empty:
                    if self._client.status != "running":
                        raise self._gone() from None
                    continue
                if (done := self._outcome(future, pending[future])) is None:
                    ended.put(future)
                    continue
                del pending[future]
                finished += done.progress
                yield done
        finally:
            if pending and self._client.status == "running":
                self._client.cancel(list(pending))

    def close(self) -> None:
        with suppress(OSError):
            self._client.close(timeout=2)

    def _submit(self, call: tuple[Any, ...], key: str) -> Any:
        if self._client.status != "running":
            raise self._gone()
        return self._client.submit(pickle.loads, pickle.dumps(_Call(call)), key=key)

    def _outcome(self, future: Any, index: int) -> Done | None:
        """None if it is not to be had yet: its worker may have died before handing it over."""
        from distributed import KilledWorker

        try:
            return pickle.loads(future.result(timeout=_FETCH_S))
        except TimeoutError:
            return None
        except KilledWorker:
            return Done(index, error=WorkerLost())
        except (CancelledError, OSError):
            raise self._gone() from None
        except ClusterError:
            raise
        except Exception as error:  # The work's own errors come back in its `Done`.
            raise ClusterError(f"A worker cannot run our code ({error}). {_REMEDY}") from None

    def _gone(self) -> ClusterError:
        return ClusterError(f"The scheduler at {self._address} has gone. Start it, and try again.")


def _on_worker(index: int, packed: bytes, expected: dict[str, str]) -> bytes:
    """Each call checks the installation, because workers may join at any time."""
    from distributed import get_worker

    worker: Any = get_worker()
    for name, own in installation().items():
        if expected.get(name, own) != own:
            raise ClusterError(
                f"The worker at {worker.address} has {name} {own}, and this computer has "
                f"{expected[name]}, so their results could differ. {_REMEDY}"
            )
    key = worker.get_current_task()

    def go_on(_: int) -> bool:
        """Dask cannot end a call that is under way. It only marks it."""
        return getattr(worker.state.tasks.get(key), "state", "cancelled") != "cancelled"

    answer = carry_out(index, packed, go_on)
    if not go_on(0):  # Dask would keep what a stopped call returned, were it wanted after all.
        raise CancelledError
    return answer
