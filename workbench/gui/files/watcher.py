"""Watches the file that the open project came from, and holds the lock on it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, QTimer, Signal, Slot
from PySide6.QtWidgets import QApplication

from workbench.errors import FileError
from workbench.files import read_text
from workbench.gui.shared.document import Document
from workbench.project import SUFFIX, open_project
from workbench.project.locking import WriteLock, text_on_disk

FileProblem = Literal["", "shared", "changed", "missing"]

_POLL_MS = 1000  # The systems' own watchers miss changes on network drives.


class FileWatcher(QObject):
    problem_changed = Signal()
    reloaded = Signal()

    def __init__(self, parent: QObject, document: Document) -> None:
        super().__init__(parent)
        self._document = document
        self._lock: WriteLock | None = None
        self._stamp: object = None
        self._found: FileProblem = ""  # At that stamp.
        self.known = ""  # The file's text, when it was last opened or saved here.
        self.problem: FileProblem = ""
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        document.opened.connect(self._adopt)

    @Slot()
    def _adopt(self) -> None:
        self.follow()

    def follow(self, known: str | None = None) -> None:
        """Start watching afresh, after the document was opened from its file or saved to it."""
        project = self._document.project
        self.known = text_on_disk(project) if known is None else known
        if not (self._lock and self._lock.path == project.path):
            self.release()
            is_project = project.path and project.path.suffix.lower() == SUFFIX
            self._lock = WriteLock(project.path) if project.path and is_project else None
        self._timer.start()
        self.look()
        self.problem_changed.emit()  # What was said of another file no longer holds.

    def release(self) -> None:
        self._timer.stop()
        if self._lock:
            self._lock.release()
        self._lock = None

    @contextmanager
    def locking(self, path: Path) -> Iterator[None]:
        """Hold the lock on any file while it is written.

        Raises `FileError` if another window has it.
        """
        own = self._lock if self._lock and self._lock.path.resolve() == path.resolve() else None
        lock = own or WriteLock(path)
        if not lock.acquire():
            raise FileError(path, "Another window has this file open. Choose another name.")
        try:
            yield
        finally:
            if not own:
                lock.release()

    def look(self, closely: bool = True) -> FileProblem:
        """Return the file's state.

        Unless `closely`, one with the same time and size is not read.
        """
        path = self._document.project.path
        stamp = path and _stamp_of(path)
        if closely or stamp != self._stamp:
            self._stamp, self._found = stamp, self._compare(path) if path else ""
        self._document.set_differs_from_disk(bool(self._found))
        is_shared = self._lock is not None and not self._lock.acquire()
        if (problem := "shared" if is_shared else self._found) != self.problem:
            self.problem = problem
            self.problem_changed.emit()
        return self.problem

    def _compare(self, path: Path) -> FileProblem:
        try:
            return "" if read_text(path) == self.known else "changed"
        except FileError:
            return "changed" if _stamp_of(path) else "missing"

    @Slot()
    def _poll(self) -> None:
        if QApplication.activeModalWidget():
            return
        before = self._stamp
        self.look(closely=False)
        if self._found == "changed" and self._stamp != before:
            self._document.commit_edits()
            if not (self._document.edited or self._document.entry_errors):
                with suppress(FileError):  # The notice of a change stays.
                    self.reload()

    def reload(self) -> None:
        """Take the file's contents, as a step that can be undone. Raises `FileError`."""
        document = self._document
        assert document.project.path
        theirs = replace(open_project(document.project.path), trusted=document.project.trusted)
        document.commit_edits()
        document.set_project(theirs)
        document.saved_as(theirs)
        self.follow()
        self.reloaded.emit()


def _stamp_of(path: Path) -> tuple[int, int, int] | None:
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_mtime_ns, facts.st_size, facts.st_ino
