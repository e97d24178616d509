"""Saves checkpoints of a run while it is trained, so that a crash costs only seconds."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from workbench.errors import FileError
from workbench.files import remove_drafts
from workbench.training.runs.file import RUNS
from workbench.training.runs.run import Run
from workbench.training.training import Training

FIRST_CHECKPOINT_S, BETWEEN_CHECKPOINTS_S = 2.0, 10.0
CHECKPOINT_SHARE = 0.01  # Of the time, the most that checkpoints may take.

_log = logging.getLogger(__name__)


class Checkpointer(ExitStack):
    """Stores one run, in a `with` block. Training goes on even if nothing can be written."""

    def __init__(self, folder: Callable[[], Path] | None, stored: Run | None = None) -> None:
        """`folder` is asked at each save, as a project may move. With None, nothing is stored.

        `stored` is an earlier state of the run, whose file is used again.
        """
        super().__init__()
        self._folder, self._stored = folder, stored
        self._name = stored.path.name if stored and stored.path else ""
        self._due = time.monotonic() + FIRST_CHECKPOINT_S
        self._last: Path | None = None
        self._locked = self._warned = False
        self.has_checkpoint = stored is not None
        if stored:
            self._lock(stored)

    def save_if_due(self, training: Training) -> None:
        """Have a checkpoint saved after this episode, if one is due. Call it between batches."""
        if self._folder and time.monotonic() >= self._due:
            training.after_this_episode(lambda: self._checkpoint(training))

    def _checkpoint(self, training: Training) -> None:
        start, run = time.monotonic(), training.checkpoint()
        with suppress(FileError):  # There may be room again by the next time.
            self._lock(run)
            self._store(run)
            self.has_checkpoint = True
        end = time.monotonic()
        self._due = end + max(BETWEEN_CHECKPOINTS_S, (end - start) / CHECKPOINT_SHARE)

    def _lock(self, run: Run) -> None:
        if not self._locked:
            self.enter_context(RUNS.locked(run.summary, run.path or "the run"))
            self._locked = True

    def save(self, run: Run) -> Run:
        """Store the run. Return it with its `path`, which is None if no folder could take it."""
        try:
            return self._store(run)
        except FileError as error:
            if not self._warned:
                _log.warning("%s: warning: The run is not stored. %s", error.path, error.problem)
            self._warned = True
            return replace(run, path=None)

    def _store(self, run: Run) -> Run:
        if self._folder is None:
            return run
        self._name = self._name or RUNS.file_name(run)
        run = RUNS.store_as(run, self._folder() / self._name)
        if self._last and self._last != run.path and not self._stored:
            with suppress(OSError):
                self._last.unlink()  # It would stay behind as a run that was cut off.
        if self._stored and run.path and not self._last:
            remove_drafts(run.path)
        self._last = run.path
        return run
