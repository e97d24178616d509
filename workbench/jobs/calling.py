"""One call in a worker: what goes there, and what comes back."""

import pickle
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from workbench.errors import WorkbenchError

# Given the progress of all the calls together, it returns whether to go on.
Report = Callable[[int], bool]


class GoOn(Protocol):
    """Work calls it often, with its progress so far if it counts any. False means stop."""

    def __call__(self, progress: int | None = None, /) -> bool: ...


Work = Callable[[Any, GoOn], Any]


class WorkerLost(WorkbenchError):
    """Every worker that was given a call died on it."""

    def __str__(self) -> str:
        return (
            "The process that was doing this was ended again and again, perhaps for lack of "
            "memory. Free some memory or use fewer workers, and try again."
        )


@dataclass(frozen=True)
class Done:
    """How the call on the item at `index` ended."""

    index: int
    value: Any = None
    error: Exception | None = None
    progress: int = 0


def attempt(index: int, work: Callable[[GoOn], Any], go_on: Report) -> Done:
    reached = 0

    def note(progress: int | None = None) -> bool:
        nonlocal reached
        reached = reached if progress is None else progress
        return go_on(reached)

    try:
        return Done(index, work(note), None, reached)
    except Exception as error:
        return Done(index, None, error, reached)


def pack(work: Work, item: Any) -> bytes:
    return pickle.dumps((work, item))


def carry_out(index: int, packed: bytes, go_on: Report) -> bytes:
    """Make a packed call, and return its `Done`, packed in turn."""

    def call(note: GoOn) -> Any:
        work, item = pickle.loads(packed)
        return work(item, note)

    done = attempt(index, call, go_on)
    if (error := done.error) is None:
        return pickle.dumps(done)
    error.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
    try:
        pickle.loads(answer := pickle.dumps(done))
    except Exception:  # Not every library's errors survive the journey.
        answer = pickle.dumps(Done(index, error=RuntimeError(f"{type(error).__name__}: {error}")))
    return answer
