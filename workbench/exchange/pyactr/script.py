"""Runs a script up to its first simulation. This spoils the process, so it needs one of its own.

The script's imports give it the stand-in for pyactr, and blanks for missing libraries: scripts
often import tools for statistics and plots that building the model does not need.
"""

import ast
import builtins
import io
import json
import os
import random
import re
import shutil
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from types import CodeType, FrameType, ModuleType
from typing import Any, NoReturn

import numpy as np

from workbench.errors import FileError
from workbench.exchange.pyactr import stand_in
from workbench.exchange.pyactr.notation import PyactrChunk
from workbench.exchange.pyactr.stand_in import Registry, Simulation, unrun_simulation
from workbench.files import read_text

NOTEBOOK_SUFFIX = ".ipynb"

_MAGIC = re.compile(r"^([ \t]*)[%!](?:[a-zA-Z%]\w+)(?!>)(?: .*)?$", re.MULTILINE)
_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_NEWER_SYNTAX = {
    # Any expression in an f-string; type aliases and type parameters.
    (3, 12): r"""\b[rR]?[fF][rR]?["'].*\{|^\s*(type \w+ *[=\[]|(async )?def \w+\[|class \w+\[)""",
    (3, 14): r"""\b[tT]["'].*\{|^\s*except [\w.]+(, *[A-Z][\w.]*)+:""",  # Templates; `except A, B`.
}
_PARTS = """
    buffers chunks declarative environment goals model motor productions simulation utilities vision
""".split()
_PUBLIC = "ACTRError ACTRModel DecMem Environment chunkstring chunktype makechunk".split()
# Blank even if installed, so that no window waits and no figure is overwritten.
_DRAWING = ("tkinter", "turtle", "pygame", "matplotlib", "seaborn", "pylab")


def compile_script(path: Path) -> list[CodeType]:
    """Compile a script, or each cell of a notebook, without running it."""
    return [_compile(source, name) for name, source in _sources(path).items()]


def _sources(path: Path) -> dict[str, str]:
    text = read_text(path)
    if path.suffix.lower() != NOTEBOOK_SUFFIX:
        return {str(path): text}
    try:
        cells = [c for c in json.loads(text)["cells"] if c["cell_type"] == "code"]
        sources = [_MAGIC.sub(r"\1pass", "".join(cell["source"])) for cell in cells]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise FileError(path, "This is no Jupyter notebook. Save it again from Jupyter.") from None
    return {f"{path}, cell {at}": source for at, source in enumerate(sources, 1)}


def _compile(source: str, name: str) -> CodeType:
    try:
        return compile(source, name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        cause, line = getattr(error, "msg", "it is not Python"), getattr(error, "lineno", 1) or 1
        text = "".join(source.split("\n")[line - 1 : line])[:1000]
        problem = f"Python {_PYTHON} cannot read this line ({cause}). Correct it."
        for version, syntax in _NEWER_SYNTAX.items():
            if sys.version_info < version and re.search(syntax, text):
                problem = (
                    f"This line seems to need Python {version[0]}.{version[1]}, and the workbench"
                    f" runs on {_PYTHON} ({cause}). Rewrite it for that, or install the workbench"
                    " with a newer Python."
                )
        if "Missing parentheses" in cause:
            problem = "This is Python 2, and pyactr needs Python 3. Put parentheses after print."
        raise FileError(name, problem, line) from None


def run_script(
    path: Path, seconds: float, arguments: Sequence[str], scratch: Path
) -> tuple[Simulation, list[str]]:
    """Run a script. Return its first simulation, and remarks on how it ran."""
    cells, folder = compile_script(path), path.parent
    missing = _prepare(path, arguments)
    _spare_files(scratch)
    reached: SimpleQueue[Simulation | None] = SimpleQueue()
    faults: list[FileError] = []
    remarks: list[str] = []

    def hold(simulation: Simulation) -> NoReturn:
        """Stop the script's thread for good. It could catch an exception, and run on."""
        place = _place(_fault(path, _stack(sys._getframe()), ""), folder)
        remarks.append(f"The script ran as far as its first simulation, at {place}.")
        reached.put(simulation)
        while True:
            Event().wait()

    def run() -> None:
        for cell in cells:  # As in a notebook, a cell that fails does not stop the next.
            try:
                exec(cell, vars(sys.modules["__main__"]))
            except BaseException as error:
                if not isinstance(error, SystemExit) or error.code:
                    stack = traceback.walk_tb(error.__traceback__)
                    faults.append(_fault(path, stack, f"{type(error).__name__}: {error!s:.300}"))
        reached.put(None)

    Registry.on_run = hold
    thread = Thread(target=run, daemon=True)
    thread.start()
    try:
        simulation = reached.get(timeout=seconds) or unrun_simulation()
    except Empty:
        stack = _stack(sys._current_frames().get(thread.ident or 0))
        problem = f"After {seconds:g} s the script was still busy here, and it was stopped."
        raise _fault(path, stack, f"{problem} Shorten it, or raise the time limit.") from None
    if simulation is None or not simulation.model.productions:
        raise _no_model(path, faults, missing)
    if not remarks and len(Registry.models) > 1:
        remarks.append(f"The script ran none of {len(Registry.models)} models. This is its last.")
    for fault in faults:
        text = f"The script failed at {_place(fault, folder)} ({fault.problem})."
        remarks.append(f"{text} Whatever it would have added from there on is missing.")
    if missing:
        remarks.append(f"It ran without these libraries: {', '.join(dict.fromkeys(missing))}.")
    return simulation, remarks


def _prepare(path: Path, arguments: Sequence[str]) -> list[str]:
    """Set the process up as `python script.py` would, but silent and repeatable."""
    os.chdir(path.parent)
    os.environ["MPLBACKEND"] = "Agg"  # For libraries that draw.
    sys.stdout = sys.stderr = silence = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    for stream in (1, 2):
        os.dup2(silence.fileno(), stream)
    sys.argv, sys.dont_write_bytecode = [str(path), *arguments], True
    sys.path.insert(0, str(path.parent))
    sys.modules["__main__"] = main = ModuleType("__main__")
    vars(main).update(__file__=str(path), display=print)
    random.seed(1)
    np.random.seed(1)
    vars(np).update(int=int, float=float)  # Most published scripts are older than their removal.
    return take_over_imports(path.parent)


def _spare_files(scratch: Path) -> None:
    """Have `open` write to a copy of any file that exists, and read that copy from then on.

    A script often opens its results file before it simulates, which would leave that file empty.
    """
    usual, copies = builtins.open, dict[str, str]()

    def sparing(file: Any, mode: str = "r", *more: Any, **named: Any) -> Any:
        if isinstance(file, str | os.PathLike):
            real = os.path.realpath(file)
            if real not in copies and set(mode) & set("wa+") and Path(real).is_file():
                copy = str(scratch / str(len(copies)))
                with usual(real, "rb") as old, usual(copy, "wb") as new:
                    shutil.copyfileobj(old, new)
                copies[real] = copy
            file = copies.get(real, file)
        return usual(file, mode, *more, **named)

    builtins.open = io.open = sparing


def _stack(frame: FrameType | None) -> list[tuple[FrameType, int]]:
    return list(traceback.walk_stack(frame))[::-1]


def _place(fault: FileError, folder: Path) -> str:
    return f"line {fault.line} of {Path(str(fault.path)).relative_to(folder)}"


def _fault(path: Path, stack: Iterable[tuple[FrameType, int]], problem: str) -> FileError:
    """Make an error that points at the innermost line of the author's own."""
    places = [(frame.f_code.co_filename, line) for frame, line in stack]
    file, line = [(str(path), 1), *(p for p in places if is_own(p[0], path.parent))][-1]
    return FileError(file, problem, line)


def _reads_arguments(path: Path) -> bool:
    return bool(re.search(r"\bargv\b|\bparse_args\b", read_text(path)))


def _lines_to_build(path: Path) -> str:
    """Suggest a call of the script's class or function that makes rules, if it has one."""

    def call(name: str, function: ast.FunctionDef | None, skip: int = 0) -> str:
        names = [each.arg for each in function.args.args] if function else []
        needed = names[skip : len(names) - len(function.args.defaults)] if function else []
        return f"{name}({', '.join(f'{name}=...' for name in needed)})"

    def makes(node: ast.AST, what: str) -> bool:
        return any(what in (getattr(n, "attr", ""), getattr(n, "id", "")) for n in ast.walk(node))

    nodes = [node for source in _sources(path).values() for node in ast.parse(source).body]
    builders = [n for n in nodes if makes(n, "ACTRModel")] + [
        n for n in nodes if makes(n, "productionstring")
    ]
    for node in builders:
        if isinstance(node, ast.FunctionDef):
            return call(node.name, node)
        if isinstance(node, ast.ClassDef):
            methods = {n.name: n for n in node.body if isinstance(n, ast.FunctionDef)}
            lines = [f"agent = {call(node.name, methods.get('__init__'), 1)}"]
            # A method that makes rules, or whose callees do, and that no other method calls.
            making = {name for name, n in methods.items() if makes(n, "productionstring")}
            making |= {name for name, n in methods.items() if any(makes(n, m) for m in making)}
            for name in [name for name in methods if name in making and name != "__init__"]:
                if not any(makes(methods[other], name) for other in making - {name}):
                    lines.append(call(f"agent.{name}", methods[name], 1))
            return "; ".join(lines)
    return ""


def _no_model(path: Path, faults: list[FileError], missing: list[str]) -> FileError:
    lacks = f" These were not found: {', '.join(dict.fromkeys(missing))}." * bool(missing)
    if faults:
        cause, remedy = faults[0].problem, "Correct or remove this line."
        if missing or cause.startswith(("ImportError", "ModuleNotFoundError")):
            remedy = (
                "Put the script's own modules beside it, and install a library with:"
                f" {sys.executable} -m pip install NAME"
            )
        elif cause.startswith("FileNotFoundError"):
            remedy = f"Put that file where the script looks for it, starting from {path.parent}."
        elif cause.startswith(("SystemExit", "IndexError")) and _reads_arguments(path):
            remedy = "If it takes arguments, give them in the terminal: add -- and the arguments."
        problem = f"The script failed before it had made any rules ({cause}).{lacks}"
        return FileError(faults[0].path, f"{problem} {remedy}", faults[0].line)
    remedy = "Import the script that builds the model, or add a line that does."
    if lines := _lines_to_build(path):
        remedy = (
            "It only defines how to build one. Add this at its end, with values for any arguments,"
            f" and import it again: {lines}"
        )
    return FileError(path, f"The script ran, but made no pyactr model with rules.{lacks} {remedy}")


class MissingLibrary(Exception):
    pass


class Blank:
    """Stands in for a missing library. It can be called and computed with, but is never data."""

    def __init__(self, library: str) -> None:
        self._library = library

    def _same(self, *_: Any, **__: Any) -> "Blank":
        return self

    def _refuse(self, *_: Any) -> NoReturn:
        raise MissingLibrary(f"it needs data from {self._library}, which is not available here")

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
    """Replace `import` for good. Return a list that gains each library that is missing."""
    package = ModuleType("pyactr")
    public = {name: getattr(stand_in, name) for name in _PUBLIC} | {"Chunk": PyactrChunk}
    vars(package).update(public, __path__=[], __version__="0.3.2")
    sys.modules["pyactr"] = package
    for part in _PARTS:
        sys.modules[f"pyactr.{part}"] = module = ModuleType(f"pyactr.{part}")
        vars(module).update(public, __getattr__=Blank(f"pyactr's own {part}.py").__getattr__)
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
