"""Reading and writing users' files."""

import errno
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar
from uuid import uuid4
from zlib import crc32

from platformdirs import user_data_path

from workbench.errors import FileError
from workbench.names import numbered

MAX_TEXT_BYTES = 32 * 2**20

_LISP_SUFFIXES = (".lisp", ".lsp", ".cl", ".actr")
_STALE_S = 600  # No write takes this long, so an older draft was left by a crash.
_RETRY_DELAYS_S = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.8)
_FULL = "The disk is full. Free some space, or save it somewhere else."
_READ_ONLY = "The file or its folder is read-only, or in use. Save it somewhere else."
_CAUSES = {errno.ENOSPC: _FULL, errno.EDQUOT: _FULL} | dict.fromkeys(
    (errno.EACCES, errno.EPERM, errno.EROFS), _READ_ONLY
)

T = TypeVar("T")


def retried(call: Callable[..., T], *arguments: object) -> T:
    """Call a file operation, and try again for three seconds while it is denied.

    On Windows, virus scanners and sync clients lock a file briefly after it has changed.
    """
    for delay in _RETRY_DELAYS_S:
        with suppress(PermissionError):
            return call(*arguments)
        time.sleep(delay)
    return call(*arguments)


def read_text(path: Path) -> str:
    """Return a UTF-8 file's text, without a byte order mark and with plain line ends.

    In Lisp, other bytes become U+FFFD, which the parser accepts only in a comment.
    """
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            limit = MAX_TEXT_BYTES // 2**20
            raise FileError(path, f"The file is over the limit of {limit} MB. Make it smaller.")
        if not os.access(path, os.R_OK):  # Waiting would not help.
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        return retried(path.read_text, "utf-8-sig", "replace" if _is_lisp(path) else "strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(path, "This is not UTF-8 text. Save the file as UTF-8.", line) from None
    except OSError as error:
        problem = f"The file cannot be read ({error.strerror}). Check its name and permissions."
        raise FileError(path, problem) from None


def storable(name: str) -> str:
    """Return a file's name with a ? for each byte that is not UTF-8, so that it can be stored."""
    return name.encode(errors="replace").decode()


def _is_lisp(path: Path) -> bool:
    return path.suffix.lower() in _LISP_SUFFIXES


def _would_lose_letters(path: Path, data: bytes) -> bool:
    """Return whether the marks that `read_text` put for unreadable letters would replace them."""
    if not (_is_lisp(path) and "\ufffd".encode() in data and path.is_file()):
        return False
    original = path.read_bytes()
    return original.decode(errors="replace").encode() != original


def write_atomically(path: Path, data: bytes) -> None:
    """Write the file whole, or leave the old one untouched."""
    target = path.resolve()  # Write through a symlink instead of replacing it.
    # Renames are atomic only within one disk.
    draft = target.with_name(f"{_draft_prefix(target)}{uuid4().hex[:12]}.tmp")
    try:
        if target.exists() and not os.access(target, os.W_OK):  # A rename would not notice.
            raise OSError(errno.EACCES, "")
        if _would_lose_letters(path, data):
            problem = "This file is not UTF-8 and would lose letters, so it was left alone."
            raise FileError(path, f"{problem} Save it as UTF-8 in a text editor, and try again.")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):  # There may be no old file, and network shares refuse chmod.
                shutil.copymode(target, draft)
            retried(draft.replace, target)
        finally:
            with suppress(OSError):  # One that is locked is left to `remove_drafts`.
                draft.unlink()
    except OSError as error:
        problem = f"The file cannot be written ({error.strerror}). Save it somewhere else."
        raise FileError(path, _CAUSES.get(error.errno or 0, problem)) from None
    with suppress(OSError):  # So that the rename outlasts a power cut. Windows cannot do this.
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _draft_prefix(target: Path) -> str:
    return f".{crc32(os.fsencode(target.name)):08x}-"


def remove_drafts(path: Path) -> None:
    """Delete the drafts that writes of this file left beside it when their process was killed."""
    target = path.resolve()
    with suppress(OSError):
        for draft in target.parent.glob(f"{_draft_prefix(target)}*.tmp"):
            if time.time() - draft.stat().st_mtime > _STALE_S:
                draft.unlink()


def write_all(folder: Path, contents: dict[str, bytes]) -> list[Path]:
    """Write files, given by their names, and return their paths."""
    for name, data in contents.items():
        write_atomically(folder / name, data)
    return [folder / name for name in contents]


def shipped(folder: str) -> Path:
    """Return `models` or `resources`: inside the package once installed, beside it in a clone."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def data_folder() -> Path:
    """Return where the program keeps things for this user."""
    return Path(os.environ.get("WORKBENCH_DATA") or user_data_path("actr-workbench", False))


def unused(path: Path) -> Path:
    """Return the path, or if it is taken, the first free one of NAME-2, NAME-3 and so on."""
    return next(each for each in map(path.with_stem, numbered(path.stem)) if not each.exists())


def check_unused(*paths: Path) -> None:
    """Refuse to go on if any of these files exists, as the user may have written it."""
    for path in paths:
        if os.path.exists(path):  # noqa: PTH110  (`Path.exists` raises on a name that is too long.)
            raise FileError(
                path,
                "This file exists already and was left alone. Choose another name, or replace it"
                " with --overwrite in the terminal, or overwrite=True in Python.",
            )


def check_writable(folder: Path) -> None:
    """Fail now, and not after minutes of work, if nothing can be written there."""
    probe = folder / f".{uuid4().hex}.tmp"
    write_atomically(probe, b"")
    with suppress(OSError):
        retried(probe.unlink)
