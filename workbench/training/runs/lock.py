"""Tells a run that is being trained from one that was cut off. A crash releases the lock."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from workbench.errors import FileError
from workbench.files import data_folder
from workbench.training.runs.run import RunSummary

_PATIENCE_S = 0.3  # Somebody who only looks holds the lock for an instant.


def _lock_file(summary: RunSummary) -> Path:
    return data_folder() / "training" / f"{summary.fingerprint}.lock"


@contextmanager
def holding(summary: RunSummary, place: object) -> Iterator[None]:
    """Nobody else trains or changes the run meanwhile. It is an error if somebody does."""
    from filelock import FileLock, Timeout

    path = _lock_file(summary)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(path, _PATIENCE_S, thread_local=False))
            stack.callback(_remove, path)
        except Timeout:
            problem = "This run is being trained in another window or terminal. Stop it there."
            raise FileError(place, problem) from None
        except (OSError, NotImplementedError):
            pass  # Where there can be no lock, work goes on without.
        yield


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def is_being_trained(summary: RunSummary) -> bool:
    path = _lock_file(summary)
    if summary.status != "stopped" or not path.exists():
        return False
    from filelock import FileLock, Timeout

    try:
        with FileLock(path, 0):
            return False
    except (OSError, NotImplementedError) as error:
        return isinstance(error, Timeout)
