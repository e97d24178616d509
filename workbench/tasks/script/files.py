"""Finds the Lisp files that a script or another Lisp file loads, and joins them into one text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.errors import FileError
from workbench.files import read_text, shipped
from workbench.language.layout import RULES, layout_of
from workbench.language.reader import Node, atoms_in, read_leniently
from workbench.language.values import Text

_LOGICAL = "ACT-R:"
_LOADERS = ("LOAD", "LOAD-ACT-R-MODEL", "LOAD-ACT-R-CODE", "COMPILE-AND-LOAD", "ACTR-LOAD")
_ELSEWHERE = re.compile(r"[/~]|[A-Za-z]:[\\/]")  # A place on the author's computer.
_DEEPEST = 20
_MODEL = re.compile(r"^\(define-model\s", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Folders:
    """Where files are looked for: `home` is ACT-R's folder, and `place` that of the script."""

    place: Path
    home: Path | None = None

    def find(self, name: str) -> Path | None:
        return next((path for path in self._candidates(name) if path.is_file()), None)

    def require(self, name: str) -> Path:
        if path := self.find(name):
            return path
        is_logical = name.upper().startswith(_LOGICAL)
        remedy = "Name ACT-R's folder with --actr-home." if is_logical else "Check its name."
        raise FileError(name, f"There is no such file. {remedy}")

    def _candidates(self, name: str) -> Iterator[Path]:
        if not name.upper().startswith(_LOGICAL):
            folders = Path.cwd(), self.place, self.home
            yield from (folder / Path(name).expanduser() for folder in folders if folder)
            if _ELSEWHERE.match(name):
                yield from self._nearby(re.split(r"[\\/;]+", name))
            return
        written = name[len(_LOGICAL) :].replace("/", ";").strip(";")
        homes = [self.home] if self.home else [self.place, *self.place.parents]
        for spelling in written, written.lower():
            yield from (home.joinpath(*spelling.split(";")) for home in homes)
        # A published folder is seldom where its author kept it, inside ACT-R's own.
        if not self.home:
            yield from self._nearby(written.split(";"))

    def _nearby(self, parts: Sequence[str]) -> Iterator[Path]:
        """Drop the first folders of a name, and look in the script's folder and the one above."""
        for start in range(1, len(parts)):
            yield from (
                folder.joinpath(*parts[start:]) for folder in (self.place, self.place.parent)
            )


@dataclass(frozen=True)
class LispText:
    """A text that is put together from files. It knows where each of its lines came from."""

    text: str = ""
    origins: tuple[tuple[Path, int], ...] = ()

    @classmethod
    def of(cls, path: Path, text: str, first_line: int = 1) -> "LispText":
        lines = range(first_line, first_line + text.count("\n") + 1)
        return cls(text + "\n", tuple((path, line) for line in lines))

    def __add__(self, other: "LispText") -> "LispText":
        return LispText(self.text + other.text, self.origins + other.origins)

    def origin(self, line: int) -> tuple[Path, int]:
        return self.origins[min(line, len(self.origins)) - 1]

    def part(self, node: Node) -> "LispText":
        text, start = self.text[node.start : node.end], self.text.count("\n", 0, node.start)
        return LispText(text + "\n", self.origins[start : start + text.count("\n") + 1])


def _loads(
    nodes: Sequence[Node], folders: Folders, anywhere: bool = False
) -> Iterator[tuple[Node, Path]]:
    """Yield the forms that load a file which exists. Only `anywhere` looks inside functions."""
    for node in nodes:
        if node.head in _LOADERS:
            names = (atom.value.spelling for atom in atoms_in(node) if type(atom.value) is Text)
            if path := next(filter(None, map(folders.find, names)), None):
                yield node, path
        elif node.is_form and (anywhere or node.head in ("DEFINE-MODEL", "PROGN")):
            yield from _loads(node.value, folders, anywhere)


def read_lisp(path: Path, folders: Folders, depth: int = 0) -> LispText:
    """Read a file, with the text of each file that it loads in place of the form that does so."""
    if depth > _DEEPEST:
        raise FileError(path, "This file loads itself. Remove that form.")
    text, whole, start = read_text(path), LispText(), 0
    nodes = read_leniently(text)[0] if "load" in text.lower() else []
    for node, other in _loads(nodes, Folders(path.parent, folders.home)):
        whole += LispText.of(path, text[start : node.start], text.count("\n", 0, start) + 1)
        whole, start = whole + read_lisp(other, folders, depth + 1), node.end
    return whole + LispText.of(path, text[start:], text.count("\n", 0, start) + 1)


def is_interface(path: Path) -> bool:
    """Return whether a file is a copy of ACT-R's own `actr.py`."""
    source = path.read_bytes() if path.suffix == ".py" and path.is_file() else b""
    return b"def load_act_r_model" in source and b"socket" in source


def script_path(name: str | Path) -> Path:
    """Return the script with this name: a file, or else one that comes with the program."""
    path, example = Path(name), shipped("models") / "scripts" / name
    if not path.exists() and example.is_file():
        return example
    if not path.is_file() or path.suffix.lower() != ".py":
        raise FileError(name, "There is no such Python file. Check the name and the folder.")
    return path


class LispDriver(FileError):
    """A Lisp file that has an experiment, and loads its model from another file."""

    def __init__(self, path: Path, model: Path) -> None:
        problem = (
            f"{path.name} is an experiment written in Lisp, which does not run here."
            f" Its model is {model}. Open that to edit, debug and train it, and give it a task."
        )
        name = f"{path.stem.replace('-', '_')}.py"
        twins = path.with_name(name), path.absolute().parent.parent / "python" / name
        if twin := next((twin for twin in twins if twin.is_file()), None):
            problem += f" The Python version, {twin}, runs with File > Open or `workbench script`."
        super().__init__(path, problem)
        self.model, self.args = model, (path, model)


def refuse_driver(path: Path, text: str) -> None:
    """Raise `FileError` if a file that is opened as a model is an experiment's code."""
    if path.suffix.lower() == ".py":
        remedy = "Run it with `workbench script`, or make a project with `workbench import-script`."
        remedy += " If it uses pyactr, use `workbench import`."
        raise FileError(path, f"This is a Python script, and not a model. {remedy}")
    if "load" not in text.lower() or _MODEL.search(text):
        return
    layout, folders = layout_of(text), Folders(path.absolute().parent)
    if not (layout.models or any(node.head in RULES for node in layout.own)):
        for _, other in _loads(read_leniently(text)[0], folders, anywhere=True):
            if layout_of(read_text(other)).models:
                raise LispDriver(path, other)
