"""What a script's imports give it: the stand-in for pyactr, and blanks for missing libraries.

Scripts often import tools for statistics and plots that building the model does not need.
"""

import builtins
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from workbench.exchange.pyactr import stand_in
from workbench.exchange.pyactr.chunks import Chunk

_PARTS = "chunks declarative environment model utilities".split()
_PUBLIC = "ACTRError ACTRModel DecMem Environment chunkstring chunktype makechunk".split()
# Blank even if installed, so that no window waits and no figure is overwritten.
_DRAWING = ("tkinter", "turtle", "pygame", "matplotlib", "seaborn", "pylab")


class MissingLibrary(Exception):
    pass


class Blank:
    """It can be called and computed with, but it never passes for data."""

    def __init__(self, library: str) -> None:
        self._library = library

    def _same(self, *_: Any, **__: Any) -> "Blank":
        return self

    def _refuse(self, *_: Any) -> NoReturn:
        raise MissingLibrary(f"it needs {self._library}, which is not available here")

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return ()
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __mro_entries__(self, _: Any) -> tuple[()]:
        return ()

    def __exit__(self, *_: Any) -> None:
        pass

    __call__ = __enter__ = __getitem__ = __setitem__ = __neg__ = _same
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _same
    __truediv__ = __rtruediv__ = __pow__ = __rpow__ = _same
    __iter__ = __len__ = __bool__ = __float__ = __index__ = __str__ = _refuse


class Canvas(Blank):
    def __iter__(self) -> Iterator[Blank]:  # type: ignore[override]
        return iter((self, self))  # A figure and its axes.


def take_over_imports(folder: Path) -> list[str]:
    """For the rest of this process. The list gains each library that turns out to be missing."""
    package = ModuleType("pyactr")
    public = {name: getattr(stand_in, name) for name in _PUBLIC} | {"Chunk": Chunk}
    vars(package).update(public, __path__=[], __version__="0.3.2")
    sys.modules["pyactr"] = package
    for part in _PARTS:
        sys.modules[f"pyactr.{part}"] = module = ModuleType(f"pyactr.{part}")
        vars(module).update(public)
        setattr(package, part, module)
    missing: list[str] = []
    usual = builtins.__import__

    def lenient(name: str, globals: Any = None, *more: Any, **named: Any) -> Any:
        library = name.partition(".")[0]
        if not is_own((globals or {}).get("__file__"), folder):
            return usual(name, globals, *more, **named)
        try:
            return Canvas(name) if library in _DRAWING else usual(name, globals, *more, **named)
        except ModuleNotFoundError as error:
            missing.append(error.name or name)
            return Blank(missing[-1])

    builtins.__import__ = lenient
    return missing


def is_own(file: str | None, folder: Path) -> bool:
    """Whether it is the script or a module of its author's, and not an installed library."""
    path = Path(file or "")
    is_ours = path.is_relative_to(Path(__file__).parents[2])
    return path.is_relative_to(folder) and "site-packages" not in path.parts and not is_ours
