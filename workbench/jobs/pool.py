"""What all pools share, and the pool that does its work in the calling thread."""

import math
import pickle
import traceback
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Self

from workbench.errors import WorkbenchError
from workbench.jobs.progress import Cancelled, Progress

POLL_S = 0.04  # How often a pool that waits for its workers reports progress.

Function = Callable[[Any, Progress], Any]


class WorkerLost(WorkbenchError):
    """Every worker that was given a call died on it."""

    def __str__(self) -> str:
        return (
            "The process that was doing this was ended again and again, perhaps for lack of "
            "memory. Free some memory or use fewer workers, and try again."
        )


@dataclass(frozen=True)
class CallResult:
    """The value or the error of the call on the item at `index`, and the progress it made."""

    index: int
    value: Any = None
    error: Exception | None = None
    done: int = 0


class Pool:
    """Calls `function(item, progress)` for many items. This one makes the calls one by one.

    For the pools that have workers, `function` must be at the top of a module, or a `partial` of
    one that is. See `open_pool`.
    """

    has_workers = False  # Only a call in a worker can be ended if it never checks its progress.
    shares_disk = True
    break_even_s = math.inf  # Work that takes less is done sooner without the workers.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let the workers go."""

    @property
    def size(self) -> int:
        """How many calls are made at once."""
        return 1

    def as_completed(
        self, function: Function, items: Sequence[Any], progress: Progress, graceful: bool = False
    ) -> Generator[CallResult, None, None]:
        """Yield each call's result as it ends. One that fails or loses its worker stops no other.

        The calls' counts are added to `progress`. Once that is cancelled, the calls under way are
        dropped, and `Cancelled` is raised. If `graceful`, they are first asked to stop, and what
        they return is yielded.
        """
        missing = len(items)
        with closing(self._run(function, items, progress.subtask(counted=True), graceful)) as calls:
            for call in calls:
                if not isinstance(call.error, Cancelled):
                    missing -= 1
                    yield call
        if missing:
            raise Cancelled

    def map(self, function: Function, items: Sequence[Any], progress: Progress) -> list[Any]:
        """Return the calls' values in the order of the items, or raise the first error."""
        values = {}
        with closing(self.as_completed(function, items, progress)) as calls:
            for call in calls:
                if call.error:
                    raise call.error
                values[call.index] = call.value
        return [values[index] for index in range(len(items))]

    def _run(
        self, function: Function, items: Sequence[Any], progress: Progress, graceful: bool
    ) -> Generator[CallResult, None, None]:
        for index, item in enumerate(items):
            progress.check()
            before = progress.done
            call = _call(index, function, item, progress.subtask(counted=True))
            progress.done = before + call.done
            yield call
        progress.notify()


def _call(index: int, function: Function, item: Any, progress: Progress) -> CallResult:
    try:
        return CallResult(index, function(item, progress), None, progress.done)
    except Exception as error:
        return CallResult(index, None, error, progress.done)


def _unpickle_and_call(pickled: bytes, progress: Progress) -> Any:
    function, item = pickle.loads(pickled)
    return function(item, progress)


def call_in_worker(index: int, pickled: bytes, progress: Progress) -> bytes:
    """Call a pickled pair of a function and an item, and return the pickled `CallResult`."""
    result = _call(index, _unpickle_and_call, pickled, progress)
    if (error := result.error) is None:
        return pickle.dumps(result)
    error.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
    try:
        pickle.loads(answer := pickle.dumps(result))
    except Exception:  # Not every library's errors can be pickled.
        plain = RuntimeError(f"{type(error).__name__}: {error}")
        answer = pickle.dumps(CallResult(index, error=plain))
    return answer
