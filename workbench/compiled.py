"""Has Python import the engine's busiest modules from their compiled form, where there is one.

`packaging/compile_engine.py` makes it with mypyc, from the same source. It is kept under a digest
of that source, so after an edit it is simply not found, and the edited source runs.
"""

import os
import sys
from hashlib import sha256
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

_PACKAGE = Path(__file__).parent
SUFFIX = EXTENSION_SUFFIXES[0]  # It names the Python version and the platform.


def compiled_folder() -> Path:
    """Where the compiled form of the present source belongs."""
    digest = sha256()
    for layer in ("engine", "language"):  # The compiled code relies on the types of both.
        for path in sorted((_PACKAGE / layer).rglob("*.py")):
            digest.update(path.read_bytes())
    return _PACKAGE / "_compiled" / digest.hexdigest()[:16]


class _Finder:
    def __init__(self, folder: Path) -> None:
        self._files = {path.name.removesuffix(SUFFIX): path for path in folder.glob(f"*{SUFFIX}")}

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return spec_from_file_location(name, self._files[name]) if name in self._files else None


def is_compiled() -> bool:
    """Whether the engine that is in use is the compiled one."""
    return str(import_module("workbench.engine.clock").__file__).endswith(SUFFIX)


def prefer_compiled() -> None:
    """Call this before any of the engine is imported."""
    if (_PACKAGE / "_compiled").is_dir() and not os.environ.get("WORKBENCH_INTERPRETED"):
        sys.meta_path.insert(0, _Finder(compiled_folder()))
