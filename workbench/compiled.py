"""The engine's compiled modules, which the package's build puts beside their source."""

import time
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

_PACKAGE = Path(__file__).absolute().parent
_SUFFIX = EXTENSION_SUFFIXES[0]  # It names the Python version and the platform.
_FOLDERS = [_PACKAGE / name for name in ("engine", "language", "tasks/script")]


def is_compiled() -> bool:
    """Return whether the engine that is in use is the compiled one."""
    return (_PACKAGE / "engine" / f"clock{_SUFFIX}").is_file()


def remove_stale_modules(all_stale: bool = False) -> bool:
    """In a clone, delete the compiled modules if their source has changed. Return if any remain.

    Python prefers a compiled module to its source, and would otherwise ignore an edit.
    """
    if not (_PACKAGE.parent / "pyproject.toml").is_file():
        return False
    modules = [path for folder in _FOLDERS for path in folder.rglob(f"*{_SUFFIX}")]
    if not modules:
        return False
    # The compiled code relies on the types of its neighbours. A file that is moved into place
    # keeps its old mtime, but not its ctime.
    sources = [path.stat() for folder in _FOLDERS for path in folder.rglob("*.py")]
    edited = time.time() if all_stale else max(max(s.st_mtime, s.st_ctime) for s in sources)
    try:
        if edited < min(path.stat().st_mtime for path in modules):
            return True
    except FileNotFoundError:  # Another process is deleting them.
        pass
    for path in modules:
        path.unlink(missing_ok=True)
    return False
