"""The store of a project's results: a file for each, in the folder `NAME.runs` beside it.

Each kind of result has a `ResultKind`, which reads and writes its files. Finding, listing,
locking, labelling and deleting are the same for all. No file holds anything that can be run.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any, Generic, TypeVar, cast
from zlib import crc32

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from workbench.errors import FileError, WorkbenchError
from workbench.files import data_folder, retried, unused, write_atomically
from workbench.project.file import SUFFIX, open_project
from workbench.project.project import Project
from workbench.project.results import LONGEST_NAME, LONGEST_NOTE, Header, Result

H = TypeVar("H", bound=Header)
R = TypeVar("R", bound=Result)

# The longest run that can be set up has 2 GB of curves, and the largest project is 32 MB.
MOST_MB = {"file": 8192, "header": 32, "text": 256}
DELETED = "deleted"  # The folder in which deleted results wait.

_LOCK_PATIENCE_S = 0.3  # Somebody who only looks holds the lock for an instant.


def results_folder(project: Project) -> Path:
    """Return `NAME.runs` beside the project, or in the user's data folder if it has no file."""
    if project.path:
        return project.path.with_suffix(".runs")
    return data_folder() / f"{project.name}.runs"


def spare_folder(folder: Path) -> Path:
    """Return where results go when their own folder cannot be written."""
    fingerprint = sha256(bytes(folder.resolve())).hexdigest()[:12]
    return data_folder() / "spare" / f"{folder.stem:.60}-{fingerprint}.runs"


def project_of(path: Path) -> Project | None:
    """Return the project or example in whose folder a result is stored, if it can be opened."""
    folder = path.absolute().parent
    if folder.suffix != ".runs":
        return None
    beside = (folder.with_suffix(suffix) for suffix in (SUFFIX, ".lisp"))
    example = folder.stem if folder.parent == data_folder() else None
    with suppress(FileError):
        if name := next(filter(Path.is_file, beside), example):
            return open_project(name)
    return None


@dataclass(frozen=True)
class Listed(Generic[H]):
    """A stored result as a list shows it."""

    path: Path
    summary: H
    running: bool = False  # In some window or terminal, right now.


class ResultKind(ABC, Generic[H, R]):
    """The files of one kind of result. Unless a kind says otherwise, each is an `Archive`."""

    noun: str
    suffix: str
    format: int  # The only one that is written. Earlier ones are upgraded as they are loaded.
    header: type[H]

    @abstractmethod
    def load(self, path: str | Path) -> R:
        """Read a whole result. Raise `FileError` if that cannot be done."""

    @abstractmethod
    def encode(self, result: R) -> bytes:
        """Return the contents of a result's file."""

    def read_header(self, path: Path) -> H:
        """Read only the start of a file."""
        with self.opened(path) as archive:
            return archive.summary

    def owns(self, name: str | Path) -> bool:
        """Whether this is the name of a file of this kind."""
        return Path(name).suffix.lower() == self.suffix

    def file_name(self, result: R) -> str:
        return result.header.file_stem() + self.suffix

    def save(self, result: R, path: str | Path) -> R:
        """Write a result to a file, and return it with that `path`."""
        write_atomically(Path(path), self.encode(result))
        return replace(cast(Any, result), path=Path(path))

    def store(self, result: R, project: Project) -> R:
        """Add a result to the project's."""
        return self.store_as(result, results_folder(project) / self.file_name(result))

    def store_as(self, result: R, path: Path) -> R:
        """Save a result at `path`, or if that cannot be done, in the spare folder."""
        spare = spare_folder(path.parent) / path.name
        try:
            result = self.save(result, path)
        except FileError as error:
            try:
                return self.save(result, spare)
            except FileError:
                raise error from None
        with suppress(OSError):
            spare.unlink()  # An earlier state, which would hide this one.
        return result

    def paths(self, project: Project, deleted: bool = False) -> list[Path]:
        """Return the project's files of this kind, in the order of their names."""
        folder = results_folder(project)
        places = [each / DELETED if deleted else each for each in (folder, spare_folder(folder))]
        found = {path.name: path for place in places for path in place.glob(f"*{self.suffix}")}
        return [found[name] for name in sorted(found) if not name.startswith("._")]  # macOS's own.

    def listing(
        self, project: Project, deleted: bool = False
    ) -> tuple[list[Listed[H]], list[FileError]]:
        """Return the project's results, oldest first, and an error for each damaged file."""
        listed, damaged = [], []
        for path in self.paths(project, deleted):
            try:
                summary = self.read_header(path)
                listed.append(Listed(path, summary, summary.may_be_running and _is_locked(summary)))
            except FileError as error:
                damaged.append(error)
        return sorted(listed, key=lambda each: each.summary.started.timestamp()), damaged

    def label(self, path: str | Path, name: str | None = None, note: str | None = None) -> R:
        """Give a stored result a name, a note or both. They are kept in its file."""
        given = {}
        for key, text, most in (
            ("name", name and " ".join(name.split()), LONGEST_NAME),
            ("note", note, LONGEST_NOTE),
        ):
            if text and len(text) > most:
                problem = f"The {key} is over the limit of {most:,} characters. Shorten it."
                raise WorkbenchError(problem)
            if text is not None:
                given[key] = text.encode(errors="replace").decode()
        with self.locked(self.read_header(Path(path)), path):
            # It is loaded only now, as its work may have ended during the wait for the lock.
            return self.save(self.load(path).with_header(**given), path)

    def delete(self, path: str | Path) -> Path:
        """Move a result, even a damaged one, to the folder `deleted`, and return where it is."""
        path = Path(path)
        if not (self.owns(path) and path.is_file()):
            remedy = f"Name a file that ends in {self.suffix}."
            raise FileError(path, f"There is no such {self.noun}. {remedy}")
        try:
            summary = self.read_header(path)
        except FileError:
            summary = None
        with self.locked(summary, path) if summary else nullcontext():
            return _move(path, path.parent / DELETED)

    @contextmanager
    def locked(self, summary: Header, place: object) -> Iterator[None]:
        """Keep other windows and terminals from changing a result. A crash releases the lock."""
        from filelock import FileLock, Timeout

        path = _lock_file(summary)
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(path, _LOCK_PATIENCE_S, thread_local=False))
                stack.callback(_remove, path)
            except Timeout:
                problem = f"This {self.noun} is under way in another window or terminal."
                raise FileError(place, f"{problem} Stop it there.") from None
            except (OSError, NotImplementedError):
                pass  # Where there can be no lock, work goes on without.
            yield

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """Turn whatever a missing or damaged file causes into a `FileError`."""
        try:
            if not path.is_file():
                raise OSError
            self.check_size(path, "file", path.stat().st_size)
            yield
        except OSError:
            problem = f"The {self.noun} cannot be read. Check its name and permissions."
            raise FileError(path, problem) from None
        except (SafetensorError, LookupError, TypeError, ValueError, RecursionError):
            problem = f"The {self.noun} is damaged. Use a backup, or make it again."
            if not self.owns(path):
                problem = f"This is not a {self.noun}, whose file name would end in {self.suffix}."
            raise FileError(path, problem) from None

    @contextmanager
    def opened(self, path: Path) -> Iterator["Archive[H]"]:
        """Open a file to read its parts."""
        with self.reading(path):
            with path.open("rb") as start:
                header_size = int.from_bytes(start.read(8), "little")
            if header_size > path.stat().st_size:
                raise ValueError
            self.check_size(path, "header", header_size)
            with safe_open(path, "numpy") as file:
                yield Archive(self, path, file)

    def check_format(self, path: Path, found: int) -> None:
        if found > self.format:
            problem = f"A newer ACT-R Workbench saved this {self.noun}. Update to open it."
            raise FileError(path, problem)

    def check_size(self, path: Path, part: str, size: int) -> None:
        if size > MOST_MB[part] * 2**20:
            problem = f"The {self.noun}'s {part} is over the limit of {MOST_MB[part]:,} MB"
            raise FileError(path, f"{problem}, so it is damaged. Use a backup, or make it again.")

    def archived(self, summary: H, details: bytes, arrays: Mapping[str, NDArray[Any]]) -> bytes:
        """Return the contents of an `Archive`."""
        parts = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        parts["details"] = np.frombuffer(details, np.uint8)
        text = summary.model_dump_json()
        checksums = {name: crc32(array.data) for name, array in parts.items()}
        checksums["summary"] = crc32(text.encode())
        header = {"format": str(self.format), "summary": text, "checksums": json.dumps(checksums)}
        return safetensors.numpy.save(parts, header)


class Archive(Generic[H]):
    """An open safetensors file with a header, details in JSON, arrays, and a checksum of each.

    It raises ValueError for a part that is not as it was written. Version 0.1 had no checksums.
    """

    def __init__(self, kind: ResultKind[H, Any], path: Path, file: Any) -> None:
        self._kind, self._path, self._file = kind, path, file
        header = file.metadata()
        self.format = int(header["format"])
        kind.check_format(path, self.format)
        self._checksums = dict(json.loads(header.get("checksums", "{}")))
        if self._checksums and self._checksums.keys() != {"summary", *file.keys()}:
            raise ValueError
        self._verify("summary", header["summary"].encode())
        self.summary = kind.header.model_validate_json(header["summary"])

    def _verify(self, name: str, data: Any) -> None:
        if self._checksums and self._checksums[name] != crc32(data):
            raise ValueError

    def array(self, name: str) -> Any:
        if self._file.get_slice(name).get_dtype().startswith(("BF", "F4", "F6_", "F8", "C")):
            raise ValueError  # Kinds of number that no result has, and that numpy may lack.
        array = self._file.get_tensor(name)
        self._verify(name, array.data)
        return array

    def group(self, prefix: str) -> dict[str, NDArray[Any]]:
        """Return the arrays whose names start with `prefix`, by the rest of their names."""
        names = self._file.keys()
        return {n.removeprefix(prefix): self.array(n) for n in names if n.startswith(prefix)}

    def details(self) -> bytes:
        (size,) = self._file.get_slice("details").get_shape()
        self._kind.check_size(self._path, "text", size)
        return self.array("details").tobytes()


def undelete_result(path: str | Path) -> Path:
    """Bring back a deleted run, sweep, simulation or fit.

    Parameters
    ----------
    path
        Its place in the folder `deleted`, as `delete_result` or `delete_run` returned it.

    Returns
    -------
    Path
        Where it now is.

    Examples
    --------
    >>> results = workbench.simulate("fan-effect", participants=3, workers=0)
    >>> workbench.undelete_result(workbench.delete_result(results.path)) == results.path
    True
    """
    path = Path(path).absolute()
    if path.parent.name != DELETED:
        raise FileError(path, f"This has not been deleted. Name a file in the folder {DELETED}.")
    return _move(path, path.parent.parent)


def copy_result(path: Path, project: Project) -> Path:
    """Copy a result's file into a project's store, and return the copy's path."""
    copy = results_folder(project) / path.name
    try:
        write_atomically(copy, path.read_bytes())
    except OSError as error:
        raise FileError(path, f"The file cannot be copied ({error.strerror}).") from None
    return copy


def _move(path: Path, folder: Path) -> Path:
    try:
        folder.mkdir(exist_ok=True)
        return retried(path.rename, unused(folder / path.name))
    except OSError as error:
        problem = f"The file cannot be moved ({error.strerror}). Check its folder's permissions."
        raise FileError(path, problem) from None


def _lock_file(summary: Header) -> Path:
    return data_folder() / "locks" / f"{summary.fingerprint}.lock"


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _is_locked(summary: Header) -> bool:
    if not (path := _lock_file(summary)).exists():
        return False
    from filelock import FileLock, Timeout

    try:
        with FileLock(path, 0):
            return False
    except (OSError, NotImplementedError) as error:
        return isinstance(error, Timeout)
