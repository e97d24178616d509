"""What tells one installation of the program from another."""

import hashlib
import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path


@cache
def installation() -> dict[str, str]:
    """Whatever could change a result. The code is hashed: a version number can stay behind."""
    package, code = Path(__file__).parents[1], hashlib.sha256()
    for path in sorted(package.rglob("*.py"), key=Path.as_posix):
        if path.relative_to(package).parts[0] not in ("gui", "cli"):
            code.update(path.read_text("utf-8").encode())
    found = {
        "workbench": version("actr-workbench"),
        "code": code.hexdigest()[:8],
        "python": ".".join(platform.python_version_tuple()[:2]),
    }
    for library in ("numpy", "scipy", "gymnasium", "torch"):
        with suppress(ImportError):  # Without torch, only a neural agent fails, and it says why.
            found[library] = version(library).partition("+")[0]
    return found
