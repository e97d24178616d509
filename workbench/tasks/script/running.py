"""One run of a script: its own modules and random numbers, and a thread that takes turns.

A script calls `actr.run` from deep in its own stack, while agents and the debugger want to move the
model on themselves. So the script has a thread, which only keeps its stack: at any moment either
the script or its host is waiting for the other. A greenlet would do, were a run never begun in one
thread and continued in another, as the debugger's is.
"""

import builtins
import random
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec, resolve_name
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from types import CodeType, FrameType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from workbench.errors import Diagnostic, WorkbenchError
from workbench.files import read_text
from workbench.tasks.python.source import LONGEST_TURN_S
from workbench.tasks.python.user_code import CHECK, LoopTimeout, LoopTimer, compile_checked
from workbench.tasks.script.files import is_interface
from workbench.tasks.script.paths import RETURNED
from workbench.tasks.script.source import FILE_NAME, ScriptError, compiled
from workbench.tasks.script.task import ScriptTask

FAILURES = Exception, SystemExit, LoopTimeout

_ENDED = object()
_MOST_VAIN_RUNS = 20_000  # Those in a row in which the model does nothing, or no time passes.
_EMPTY_WEIGHT = 100  # A run in which both hold counts as this many.
_LOOP_REMEDY = "Let it end, or run the model inside it. No person can answer here."


class Abandoned(BaseException):
    """Unwinds a script whose run is no longer wanted."""


class StallGuard:
    """Stops a script that would run a silent model for ever."""

    def __init__(self) -> None:
        self._now_ms = self._empty_runs = self._in_instant = 0

    def note_run(self, now_ms: int, is_empty: bool) -> None:
        """Count a run that begins now. It is empty if the model has nothing to do in it."""
        self._empty_runs = self._empty_runs + 1 if is_empty else 0
        weight = _EMPTY_WEIGHT if is_empty else 1
        self._in_instant = self._in_instant + weight if now_ms == self._now_ms else 0
        self._now_ms = now_ms
        if max(self._empty_runs, self._in_instant) > _MOST_VAIN_RUNS:
            raise ScriptError(
                f"At {now_ms / 1000} s the script keeps running a model that has nothing left to"
                " do. Debug the model to see why it does not respond."
            )


class ScriptThread:
    """Runs a function up to each call of `pause`, as a generator runs up to each `yield`."""

    def __init__(self, function: Callable[[], object]) -> None:
        self.is_abandoned = False
        self._replies: SimpleQueue[Any] = SimpleQueue()
        self._requests: SimpleQueue[Any] = SimpleQueue()
        self._thread = Thread(target=self._run, args=(function,), name="script", daemon=True)

    def _run(self, function: Callable[[], object]) -> None:
        try:
            function()
            self._requests.put(_ENDED)
        except BaseException as error:
            self._requests.put(error)

    def resume(self, reply: object = None) -> Any:
        """Let the script go on. Return what it next pauses with, or None once it has ended."""
        if self._thread.ident is None:
            self._thread.start()
        else:
            self._replies.put(reply)
        if isinstance(request := self._requests.get(), BaseException):
            raise request
        return None if request is _ENDED else request

    def pause(self, request: object) -> Any:
        """In the script's thread: hand over to the host, and return its reply."""
        self._requests.put(request)
        reply = self._replies.get()
        if self.is_abandoned:
            raise Abandoned
        return reply

    def abandon(self) -> None:
        self.is_abandoned = True
        self._replies.put(None)


class ScriptRun:
    """A script with its own variables, modules and random numbers. Its prints go to `write`."""

    def __init__(self, task: ScriptTask, seed: int, write: Callable[[str], object]) -> None:
        self._task, self._code = task, compiled(task.script, task.call)
        self._seed = seed % (2**32 - 1)  # numpy takes no more, and the next is needed too.
        self.folder = Path(task.folder).expanduser().absolute()
        self.timer = LoopTimer(LONGEST_TURN_S, _LOOP_REMEDY)
        self._output = SimpleNamespace(write=write, flush=lambda: None)
        self._path = [str(self.folder)] if task.folder else []  # The script's `sys.path`.
        self._modules: dict[str, ModuleType] = {}  # Those from its folder.
        self._variants: dict[str, ModuleType] = {}  # Its own versions of shared modules.
        self._seeders: list[Callable[[int], object]] = []
        self._frames: list[FrameType] | None = None
        self._builtins = vars(builtins) | {
            "__import__": self._import,
            "print": partial(print, file=self._output),
            "open": self._open,
            "input": _no_input,
            CHECK: self.timer.check,
        }
        self.names: dict[str, Any] = {
            # A dataclass needs the name of its module to be among those that are imported.
            "__name__": __name__ if task.call else "__main__",
            "__file__": str(self.folder / "script.py"),
            "__builtins__": self._builtins,
        }
        self._returned: dict[str, Any] = {}

    def load(self) -> None:
        """Run the script's top level. With no call, that is the whole participant."""
        if self._task.call:
            exec(self._code, self.names)
            for seeder in self._seeders:  # A seed that it set on loading would serve everyone.
                seeder(self._seed + 1)

    def call(self) -> None:
        code = _compiled_call(self._task.call) if self._task.call else self._code
        self._returned[RETURNED] = eval(code, self.names)

    def note_stack(self) -> None:
        """In the script's thread: keep the functions that have been running at every such call."""
        stack = (frame for frame, _ in traceback.walk_stack(sys._getframe()))
        if self._frames is None:
            self._frames = [frame for frame in stack if frame.f_builtins is self._builtins]
        else:
            self._frames = [frame for frame in stack if frame in self._frames]

    def variables(self) -> dict[str, Any]:
        """Return its variables, with those of the functions that ran the whole task."""
        names = dict(self.names)
        for frame in self._frames or ():
            if frame.f_code.co_name != "<module>":
                names.update(frame.f_locals)
        return names | self._returned

    def explained(self, error: BaseException, seconds: float) -> WorkbenchError:
        """Return an error of the script's, with its place and the model's time."""
        if isinstance(error, ScriptError):
            return error
        frames = traceback.walk_tb(error.__traceback__)
        own = [(f.f_code.co_filename, n) for f, n in frames if f.f_builtins is self._builtins]
        name, line = own[-1] if own and own[-1][0] != "<call>" else ("", 0)
        place = f"Line {line} of {'the script' if name == FILE_NAME else Path(name).name}"
        cause = "" if isinstance(error, WorkbenchError) else f"{type(error).__name__}: "
        if not name:
            return ScriptError(f"The call {self._task.call:.80} failed. {cause}{error!s:.500}")
        return ScriptError(f"{place}, at {seconds} s: {cause}{error!s:.500}")

    def _open(self, file: Any, *arguments: Any, **options: Any) -> Any:
        path = self.folder / file if isinstance(file, str | Path) else file
        return open(path, *arguments, **options)  # noqa: PTH123

    # Importing

    def _import(
        self,
        name: str,
        globals: dict[str, Any] | None = None,
        locals: object = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        full = (
            resolve_name("." * level + name, (globals or {}).get("__package__")) if level else name
        )
        top = full.partition(".")[0]
        if top not in sys.stdlib_module_names and (own := self._own(full)):
            for part in fromlist or ():
                if not hasattr(own, part) and hasattr(own, "__path__"):
                    self._own(f"{full}.{part}")
            return own if fromlist else self._modules[top]
        if top in ("matplotlib", "pylab", "seaborn"):
            _keep_figures_off_screen()
        module = builtins.__import__(full, fromlist=fromlist)
        return self._variant(module) if top in ("random", "numpy", "sys") else module

    def _own(self, name: str) -> ModuleType | None:
        """Return a module from the script's folder, which is run afresh, or `actr`."""
        if name in self._modules:
            return self._modules[name]
        above, _, last = name.rpartition(".")
        parent = self._own(above) if above else None
        folders = getattr(parent, "__path__", ()) if above else self._path
        spec = None if name == "actr" else _spec(name, tuple(str(self.folder / f) for f in folders))
        if name == "actr" or (spec and spec.origin and is_interface(Path(spec.origin))):
            module = self._modules[name] = import_module("workbench.actr")
        elif spec:
            module = self._modules[name] = module_from_spec(spec)
            vars(module).update(__builtins__=self._builtins)
            if spec.origin:
                exec(_compiled_file(spec.origin, read_text(Path(spec.origin))), vars(module))
        else:
            return None
        if parent:
            setattr(parent, last, module)
        return module

    def _variant(self, module: ModuleType) -> ModuleType:
        """Return the script's own version of a module that has state."""
        if (name := module.__name__) not in self._variants:
            own = self._variants[name] = ModuleType(name)
            source: object = None
            if name == "sys":
                vars(own).update(path=self._path, argv=[FILE_NAME], stdout=self._output)
            elif name == "numpy":
                vars(own).update(random=self._variant(np.random))
            elif name == "random":
                source = numbers = random.Random(self._seed)
                vars(own).update(Random=partial(_seeded, random.Random, numbers.getrandbits))
            elif name == "numpy.random":
                source = np.random.RandomState(self._seed)
                draw = partial(_bits_of, source)
                for maker in np.random.default_rng, np.random.RandomState:
                    setattr(own, maker.__name__, partial(_seeded, maker, draw))
            if source:
                seeder = partial(_reseed, source)
                self._seeders.append(seeder)
                vars(own).update(seed=seeder)
            vars(own).update(__getattr__=partial(_attribute, module, source))
        return self._variants[name]


def _attribute(module: ModuleType, source: object, name: str) -> Any:
    is_drawn = source and not name.startswith("_") and hasattr(source, name)
    return getattr(source if is_drawn else module, name)


def _bits_of(source: np.random.RandomState, count: int) -> int:
    return int.from_bytes(source.bytes(count // 8))


def _seeded(maker: Callable[[Any], Any], draw: Callable[[int], int], seed: Any = None) -> Any:
    """Make a generator of random numbers. One with no seed gets it from the script's own."""
    return maker(draw(32) if seed is None else seed)


def _reseed(source: Any, seed: Any = None) -> None:
    if seed is not None:
        source.seed(seed)


def _keep_figures_off_screen() -> None:
    """A window that the script's thread opened would crash the program."""
    import matplotlib

    if matplotlib.get_backend(auto_select=False) is None:
        matplotlib.use("agg")


def _no_input(prompt: str = "") -> str:
    raise WorkbenchError(
        "The script asks for typed input, which nobody can give here. Remove that."
    )


@lru_cache(maxsize=256)
def _spec(name: str, folders: tuple[str, ...]) -> ModuleSpec | None:
    """Find a module in these folders. A mere folder of its name does not hide a library."""
    spec = PathFinder.find_spec(name.rpartition(".")[2], folders)
    if spec is None or (spec.origin and not spec.origin.endswith(".py")):
        return None
    if name == "workbench" or (not spec.origin and "." not in name and find_spec(name)):
        return None
    own = ModuleSpec(name, spec.loader if spec.origin else None, origin=spec.origin)
    own.has_location, inside = bool(spec.origin), Path(folders[0]) / name.rpartition(".")[2]
    if spec.submodule_search_locations is not None:
        own.submodule_search_locations = [str(Path(spec.origin).parent if spec.origin else inside)]
    return own


@lru_cache(maxsize=64)
def _compiled_file(path: str, text: str) -> CodeType:
    if isinstance(found := compile_checked(text, path), Diagnostic):
        raise ScriptError(f"Line {found.line} of {path}: {found.message}")
    return found[1]


@lru_cache(maxsize=8)
def _compiled_call(call: str) -> CodeType:
    return compile(call, "<call>", "eval")
