"""Keeps a recovery copy of unsaved work, and offers the copies that a crash has left."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, QTimer, Slot
from PySide6.QtWidgets import QWidget

from workbench.errors import FileError
from workbench.gui.files.notices import Notices
from workbench.gui.files.watcher import FileWatcher
from workbench.gui.jobs.job import Job, JobQueue
from workbench.gui.shared import dialogs
from workbench.gui.shared.document import Document
from workbench.project import open_project
from workbench.project.recovery import RecoveryCopy, UnsavedWork

RECOVER, DISCARD = "Recover", "Discard"
_DELAY_MS = 2000


class Autosave(QObject):
    def __init__(
        self, window: QWidget, document: Document, watcher: FileWatcher, notices: Notices
    ) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self._watcher, self._notices = watcher, notices
        self._copy = RecoveryCopy()
        self._writer = JobQueue(self)  # A slow disk must not hold up typing.
        self._writer.ended.connect(self._note_outcome)
        self._is_due = self._exists = self._has_failed = False
        self._timer = QTimer(self, interval=_DELAY_MS)
        self._timer.timeout.connect(self._tick)
        document.changed.connect(self._follow)

    @Slot()
    def _follow(self) -> None:
        self._is_due = self._document.modified
        if not self._is_due:
            self.discard()
        elif not self._timer.isActive():
            self._timer.start()

    @Slot()
    def _tick(self) -> None:
        if not self._writer.job:
            self._begin() if self._is_due else self._timer.stop()

    def _begin(self) -> None:
        self._is_due, self._exists = False, True
        write = partial(self._copy.write, self._document.project, self._watcher.known)
        self._writer.submit(Job(lambda progress: write()))

    @Slot(object)
    def _note_outcome(self, job: Job) -> None:
        """A write that failed is tried again."""
        error = job.error
        self._is_due |= error is not None
        if (error is not None) != self._has_failed:
            self._has_failed = error is not None
            cause = dialogs.error_message(error).replace("\n\n", " ") if error else ""
            self._notices.post("autosave", cause and f"No recovery copy is being kept. {cause}")

    def write_now(self) -> bool:
        """Write the copy at once. Return whether all unsaved work is in it."""
        self._writer.wait()
        if self._is_due:
            self._begin()
            self._writer.wait()
        return not self._is_due

    def discard(self) -> None:
        """Delete the copy, after a save or when the user has given the changes up."""
        self._writer.wait()
        self._timer.stop()
        if self._exists:
            self._copy.discard()
        if self._has_failed:
            self._notices.post("autosave", "")
        self._is_due = self._exists = self._has_failed = False

    def offer(self, work: UnsavedWork, may_leave: Callable[[], bool]) -> bool:
        """Offer a copy, and return whether it was recovered. It is kept unless the user decides."""
        copy = RecoveryCopy(work.file)
        try:
            return copy.lock.acquire() and self._offer(work, copy, may_leave)
        except FileError as error:
            dialogs.show_exception(self._window, error)
            return False
        finally:
            copy.lock.release()

    def _offer(self, work: UnsavedWork, copy: RecoveryCopy, may_leave: Callable[[], bool]) -> bool:
        project, known = copy.read()
        with suppress(FileError):
            if project.path and open_project(project.path) == project:  # It was saved after all.
                copy.discard()
                return False
        question = (
            f"ACT-R Workbench ended before your changes to {work.name} were saved. It kept a copy"
            f" from {work.time:%d %B, %H:%M}.\n\nRecovering it changes no file until you save."
            " Cancel keeps the copy under File > Recover."
        )
        answer = dialogs.ask(self._window, question, [RECOVER, DISCARD])
        if answer == RECOVER and may_leave():
            self._document.open(project, is_saved=False)
            self._watcher.follow(known)
            if self.write_now():
                copy.discard()
            return True
        if answer == DISCARD:
            copy.discard()
        return False
