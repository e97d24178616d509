"""Reading and writing users' files."""

import os
import shutil
from itertools import chain, count
from pathlib import Path
from uuid import uuid4

from platformdirs import user_data_path

from workbench.errors import FileError

MAX_TEXT_BYTES = 32 * 2**20


def read_text(path: Path) -> str:
    """Return a UTF-8 file's text, without a byte order mark and with plain line ends."""
    try:
        if path.stat().st_size > MAX_TEXT_BYTES:
            limit = MAX_TEXT_BYTES // 2**20
            raise FileError(path, f"The file is over the limit of {limit} MB. Make it smaller.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FileError(path, "This is not UTF-8 text. Save the file as UTF-8.", line) from None
    except OSError as error:
        problem = f"The file cannot be read ({error.strerror}). Check its name and permissions."
        raise FileError(path, problem) from None


def write_atomically(path: Path, data: bytes) -> None:
    """Replace the file whole, or leave the old one untouched."""
    target = path.resolve()  # Write through a symlink instead of replacing it.
    draft = target.with_name(f".{uuid4().hex}.tmp")  # Renames are atomic only within one disk.
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        problem = f"The file cannot be written ({error.strerror}). Save it somewhere else."
        raise FileError(path, problem) from None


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
    """Where the program keeps things for this user."""
    return Path(os.environ.get("WORKBENCH_DATA") or user_data_path("actr-workbench", False))


def unused(path: Path) -> Path:
    """The path, or if something has it already, the first free one of NAME-2, NAME-3 and so on."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(each for each in chain([path], numbered) if not each.exists())


def check_writable(folder: Path) -> None:
    """Fail now, and not after minutes of work, if nothing can be written there."""
    probe = folder / f".{uuid4().hex}.tmp"
    write_atomically(probe, b"")
    probe.unlink()
