"""Keeps windows and commands that work on one file from losing each other's changes."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from filelock import FileLock, Timeout

from workbench.errors import FileError
from workbench.files import data_folder, read_text, write_atomically
from workbench.project.file import SUFFIX, save_project
from workbench.project.project import Project


class WriteLock:
    """The sole right to write a file. The system ends it with the process, even in a crash.

    The lock is in the user's data folder, so that opening a file leaves nothing beside it.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        name = sha256(os.fsencode(os.path.normcase(path.resolve()))).hexdigest()[:32]
        self._file_lock = FileLock(
            data_folder() / "locks" / name, blocking=False, thread_local=False
        )

    def acquire(self) -> bool:
        """Take the lock, and return whether it is ours.

        Where none can be made, saving is allowed.
        """
        try:
            if not self._file_lock.is_locked:
                self._file_lock.acquire()
        except Timeout:
            return False
        except (OSError, NotImplementedError):
            pass
        return True

    def release(self) -> None:
        with suppress(OSError):
            self._file_lock.release()


def text_on_disk(project: Project) -> str:
    """Return the text that a freshly opened project's file holds."""
    return project.source or project.text


def write_back(before: Project, after: Project) -> None:
    """Change the file that `before` came from, unless it is open, or has changed meanwhile."""
    if (path := before.path) is None:
        problem = f"An example cannot be changed. Copy it: workbench new NAME --from {before.name}"
        raise FileError(before.name, problem)
    lock = WriteLock(path)
    if not lock.acquire():
        remedy = "Make the change there, or close it first."
        raise FileError(path, f"The file is open in a window, and was left alone. {remedy}")
    try:
        if read_text(path) != text_on_disk(before):
            raise FileError(path, "Another program has just changed the file. Try again.")
        if path.suffix.lower() == SUFFIX:
            save_project(after, path)
        elif before.source or not before.task.uses("model"):
            raise FileError(path, f"Only a model or a project ending in {SUFFIX} can be changed.")
        else:
            line_end = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
            write_atomically(path, after.model.replace("\n", line_end).encode())
    finally:
        lock.release()
