"""Keeps the finished parts of long work on disk, so that a crash does not lose them.

The same project and seed give the same calls to a pool. So nothing needs to be resumed: the work
is started again, and each call that had ended is answered from its file.
"""

import io
import os
import pickle
import shutil
import time
import zlib
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import is_dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from workbench.errors import WorkbenchError
from workbench.files import data_folder
from workbench.jobs import CallResult, Pool, Progress, open_pool
from workbench.jobs.installation import installation
from workbench.jobs.pool import Function
from workbench.project.project import Project
from workbench.project.results import Result
from workbench.tasks.script.task import ScriptTask

_KEPT_S = 30 * 24 * 3600  # After that, nobody is coming back for the work.
_ARRAY_PARTS = "ndarray", "dtype", "scalar", "_reconstruct"


class JournaledPool(Pool):
    """The pool that `open_pool` gives, for calls whose only effect is the value that they return.

    Closing it deletes its files, so only a process that dies leaves any. Work goes on without a
    file that cannot be read or written.
    """

    def __init__(self, workers: int | None = None, scheduler: str | None = None) -> None:
        self._pool, self._root = open_pool(workers, scheduler), data_folder() / "unfinished"
        self._folders: set[Path] = set()
        self.has_workers, self.shares_disk = self._pool.has_workers, self._pool.shares_disk
        self.break_even_s = self._pool.break_even_s

    @property
    def size(self) -> int:
        return self._pool.size

    def close(self) -> None:
        self._pool.close()
        with suppress(OSError):
            oldest = time.time() - _KEPT_S
            self._folders.update(f for f in self._root.iterdir() if f.stat().st_mtime < oldest)
        for folder in self._folders:
            shutil.rmtree(folder, ignore_errors=True)

    def _run(
        self, function: Function, items: Sequence[Any], progress: Progress, graceful: bool
    ) -> Generator[CallResult, None, None]:
        self._folders.add(folder := self._root / _digest((installation(), function)))
        left: list[tuple[int, Path]] = []
        for index, item in enumerate(items):
            if call := _read(file := folder / _digest(item)):
                progress.done += call.done
                yield replace(call, index=index)
            else:
                left.append((index, file))
            progress.check()
        calls = self._pool.as_completed(function, [items[at] for at, _ in left], progress, graceful)
        with closing(calls):
            for call in calls:
                index, file = left[call.index]
                if not (call.error or progress.cancelled):
                    _write(file, call)
                yield replace(call, index=index)
        self.break_even_s = self._pool.break_even_s


class _KeyPickler(pickle.Pickler):
    """Writes equal things alike in every process, whatever they have cached."""

    def persistent_id(self, thing: object) -> object:
        """Return what to write in place of `thing`, or None."""
        match thing:
            case str() | int() | float():
                return None
            case set() | frozenset():
                return sorted(map(repr, thing))
            case Project():
                return thing.settings, thing.overrides, _script_files(thing)
            case Result():
                return (thing.header,)
            case BaseModel():
                return ascii(thing.model_dump())
        return None


def _digest(thing: object) -> str:
    pickler = _KeyPickler(written := io.BytesIO())
    pickler.fast = True  # Otherwise an equal object is written unlike the same object.
    pickler.dump(thing)
    return sha256(written.getbuffer()).hexdigest()[:32]


def _script_files(project: Project) -> list[tuple[str, int]]:
    """Return the files that the project's script may use, with the times of their last change."""
    if isinstance(task := project.task, ScriptTask) and task.folder:
        with suppress(OSError), os.scandir(Path(task.folder).expanduser()) as found:
            return sorted((each.name, each.stat().st_mtime_ns) for each in found if each.is_file())
    return []


class _DataUnpickler(pickle.Unpickler):
    """Makes only arrays and our own records, so that a file cannot run anything."""

    def find_class(self, module: str, name: str) -> Any:
        package = module.partition(".")[0]
        if package == "numpy" and name in _ARRAY_PARTS:
            return super().find_class(module, name)
        if package == "workbench" and "." not in name:
            found = super().find_class(module, name)
            if is_dataclass(found) or issubclass(found, tuple | BaseModel | WorkbenchError):
                return found
        raise pickle.UnpicklingError


def _write(file: Path, call: CallResult) -> None:
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        # zlib's checksum shows up a file that was cut short, so there is no wait for the disk.
        file.write_bytes(zlib.compress(pickle.dumps(call, 4), level=0))


def _read(file: Path) -> CallResult | None:
    try:
        return _DataUnpickler(io.BytesIO(zlib.decompress(file.read_bytes()))).load()
    except (OSError, zlib.error, pickle.UnpicklingError):
        return None
