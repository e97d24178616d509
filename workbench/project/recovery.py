"""Copies of unsaved work, which outlast a crash. They never touch the project's own file."""

import os
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from pydantic import BaseModel

from workbench.errors import FileError
from workbench.files import data_folder, remove_drafts, write_atomically
from workbench.project.locking import WriteLock
from workbench.project.project import Project
from workbench.project.schema import ProjectSettings


class _Heading(BaseModel):
    """The first line of a copy. The second is its `_Body`."""

    format: int = 1
    name: str
    path: bytes | None  # As the system spells it, which need not be UTF-8.
    time: datetime

    model_config = {"ser_json_bytes": "base64", "val_json_bytes": "base64", "defer_build": True}


class _Body(BaseModel, defer_build=True):
    settings: ProjectSettings
    source: str
    on_disk: str | None  # What the file held, if that is not the source.


class UnsavedWork(NamedTuple):
    """A recovery copy whose window is gone."""

    file: Path
    name: str
    path: Path | None  # Of the project.
    time: datetime


class RecoveryCopy:
    """A window's copy of its unsaved work.

    While the window lives, no other offers to recover it.
    """

    def __init__(self, file: Path | None = None) -> None:
        self.file = file or _folder() / f"{uuid4().hex}.recovery"
        self.lock = WriteLock(self.file)

    def write(self, project: Project, on_disk: str) -> None:
        """Write the copy. `on_disk` is the project's file as the window last saw it."""
        self.lock.acquire()
        path = project.path and os.fsencode(project.path)
        heading = _Heading(name=project.name, path=path, time=datetime.now())
        other = None if on_disk == project.source else on_disk
        body = _Body(settings=project.settings, source=project.source, on_disk=other)
        lines = heading.model_dump_json(), body.model_dump_json(exclude_defaults=True)
        write_atomically(self.file, "\n".join(lines).encode())

    def read(self) -> tuple[Project, str]:
        """Return the project and the text that `write` was given."""
        try:
            work = _described(self.file)
            body = _Body.model_validate_json(self.file.read_bytes().partition(b"\n")[2])
        except (OSError, ValueError):
            problem = "The recovery copy cannot be read. A text editor may still show its model."
            raise FileError(self.file, problem) from None
        project = replace(Project(body.settings), name=work.name, path=work.path)
        on_disk = body.source if body.on_disk is None else body.on_disk
        return replace(project, source=body.source), on_disk

    def discard(self) -> None:
        with suppress(OSError):
            self.file.unlink(missing_ok=True)
        remove_drafts(self.file)
        self.lock.release()


def unsaved_work() -> list[UnsavedWork]:
    """Return the recovery copies whose windows are gone, newest first."""
    found = []
    for file in _folder().glob("*.recovery"):
        if (lock := WriteLock(file)).acquire():
            with suppress(OSError, ValueError):
                found.append(_described(file))
            lock.release()
    return sorted(found, key=lambda work: work.time, reverse=True)


def _described(file: Path) -> UnsavedWork:
    with file.open("rb") as lines:
        heading = _Heading.model_validate_json(lines.readline())
    path = Path(os.fsdecode(heading.path)) if heading.path else None
    return UnsavedWork(file, heading.name, path, heading.time)


def _folder() -> Path:
    return data_folder() / "recovery"
