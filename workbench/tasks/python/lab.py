"""Runs a Python task beside a model, and gives it the `lab` through which it acts."""

import builtins
import traceback
from collections.abc import Awaitable, Callable, Coroutine, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from numbers import Integral, Real
from random import Random
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from workbench.engine import Simulation
from workbench.engine.clock import MAX, ms
from workbench.engine.commands import COMMANDS
from workbench.engine.commands.conversion import script_command
from workbench.engine.simulation import LONGEST_RUN_S
from workbench.engine.trace import LOW
from workbench.errors import SimulationError, suggest
from workbench.language.values import TRUE, Character, Text, Value, single
from workbench.settings import validate
from workbench.tasks.pages import Page, clicked, items_of, targets_of
from workbench.tasks.people import Row
from workbench.tasks.presenter import Presenter
from workbench.tasks.python.source import FILE_NAME, compiled, loop_timer
from workbench.tasks.python.user_code import CHECK, LoopTimeout
from workbench.tasks.screens import Item, Screen
from workbench.tasks.task import ModelTask
from workbench.tasks.trees import StructureSlots

_LISP = "lisp_"
_MOST_PAUSES_IN_AN_INSTANT = 10_000


class Symbol(str):
    """A bare word of the model, such as a chunk's name. Any other `str` is a Lisp string."""


def to_python(value: Value) -> Any:
    match value:
        case Text():
            return value.spelling
        case Character():
            return value.letter
        case str():
            return True if value == TRUE else Symbol(value.lower())
        case tuple():
            return [to_python(item) for item in value]
    return value


def to_model(value: Any) -> Value:
    match value:
        case None | bool() | np.bool_():
            return TRUE if value else None
        case Symbol():
            return None if value.upper() == "NIL" else value.upper()
        case str():
            return Text(value)
        case Integral():
            return int(value)
        case Real():
            return single(float(value))
        case list() | tuple():
            return tuple(map(to_model, value)) or None
    raise TypeError(f"A model cannot hold {value!r:.60}. Give it text, a number or a list.")


def to_cell(value: Any) -> str | int | float | None:
    """Return a value for a trial table. True and False are 1 and 0, so their mean is a share."""
    if isinstance(value, Integral | np.bool_):
        return int(value)
    if isinstance(value, Real):
        return float(value) if np.isfinite(float(value)) else None
    return None if value is None else str(value)


class Response(NamedTuple):
    """A response and its time in seconds. Both are None after a time-out."""

    value: Any
    rt: float | None


class Pause:
    """What a task awaits: a kind of response, or only the end of some time."""

    def __init__(self, kind: str, seconds: float | None) -> None:
        if seconds is not None and not 0 <= seconds <= LONGEST_RUN_S:
            raise ValueError(f"It is not possible to wait for {seconds} seconds.")
        self.kind, self.limit_ms = kind, None if seconds is None else ms(seconds)

    def __await__(self) -> Generator["Pause", Response, Response]:
        return (yield self)


class Lab:
    """All that a Python task is given. Its times are the model's, in seconds."""

    symbol = Symbol

    def __init__(self, presenter: "PythonPresenter", simulation: Simulation, seed: int) -> None:
        self.random = Random(seed)
        self.task = presenter.task
        self.unawaited: Pause | None = None
        self._presenter, self._simulation = presenter, simulation
        self._items: list[Item] = []

    @property
    def time(self) -> float:
        return self._simulation.time

    def show(self, text: object = "", **looks: Any) -> None:
        """Replace all that is on the screen. With no text, clear it."""
        self._items = []
        self.add(text, **looks)

    def add(
        self,
        text: object,
        x: int | None = None,
        y: int | None = None,
        color: str = "black",
        **slots: Any,
    ) -> None:
        """Put more text on the screen. Further arguments become its slots."""
        self._add({"text": str(text), "x": x, "y": y, "color": color}, slots)

    def add_shape(
        self,
        shape: str,
        text: object = "",
        x: int | None = None,
        y: int | None = None,
        width: int | None = None,
        height: int | None = None,
        color: str = "black",
        **slots: Any,
    ) -> None:
        """Put a button, a line or another shape on the screen, as a table's `shape` does."""
        place = {"x": x, "y": y, "width": width, "height": height}
        self._add({"shape": shape, "text": str(text), "color": color, **place}, slots)

    def _add(self, item: dict[str, Any], slots: dict[str, Any]) -> None:
        named = {_slot(name): cell for name, v in slots.items() if (cell := to_cell(v)) is not None}
        self._items.append(validate(Item, item | {"slots": named}))
        self._presenter.display(self._items)

    def play(self, sound: object, tone_time: float = 0.5) -> None:
        """Play words, a digit, or a tone such as "800 Hz"."""
        self._presenter.play(str(sound), float(tone_time))

    def wait(self, seconds: float) -> Awaitable[Response]:
        return self._pause("", float(seconds))

    def key(self, timeout: float | None = None) -> Awaitable[Response]:
        """Wait for the next key. Return it, and how long it took."""
        return self._pause("key", timeout)

    def speech(self, timeout: float | None = None) -> Awaitable[Response]:
        """Wait for the next words spoken aloud. Return them, and how long they took to begin."""
        return self._pause("speech", timeout)

    def click(self, timeout: float | None = None) -> Awaitable[Response]:
        """Wait for the next click. Return its x and y, and how long it took."""
        return self._pause("click", timeout)

    def choice(self, timeout: float | None = None) -> Awaitable[Response]:
        """Wait for a click on an item. Return its text, or else its colour and shape."""
        self._simulation.core.devices.add("MOUSE")
        return self._pause("choice", timeout)

    def reset_model(self) -> Awaitable[Response]:
        """Reset the model and clear the screen. The clock runs on."""
        self._items = []
        return self._pause("reset_model", 0)

    def record(self, **columns: Any) -> None:
        """Add a row to the trial table. One that has `correct` is scored."""
        self._presenter.record({name.lower(): to_cell(value) for name, value in columns.items()})

    def reward(self, amount: float) -> None:
        self._presenter.pay(to_model(float(amount)))

    def set_goal(self, **slots: Any) -> None:
        COMMANDS["GOAL-FOCUS"](self._simulation.core, _description(slots))

    def add_memory(self, **slots: Any) -> None:
        """Store a chunk now, or count one more use of an equal one."""
        COMMANDS["MERGE-DM"](self._simulation.core, _description(slots))

    def command(self, name: str, *values: Any) -> Any:
        """Carry out one of ACT-R's commands, with values as `actr.call_command` has them."""
        if (command := script_command(name)) is None:
            raise ValueError(f"The command {name} is not available. {suggest(name, COMMANDS)}")
        return command.call(self._simulation.core, command.arguments(values))

    def _pause(self, kind: str, seconds: float | None) -> Pause:
        self.check_awaited()
        self.unawaited = Pause(kind, seconds)
        return self.unawaited

    def check_awaited(self) -> None:
        if self.unawaited:
            call = f"lab.{self.unawaited.kind or 'wait'}()"
            raise RuntimeError(f"An earlier {call} did not wait. Write: await {call}")


def _slot(name: str) -> str:
    return name.replace("_", "-")


def _description(slots: dict[str, Any]) -> tuple[Value, ...]:
    pairs = ((_slot(name).upper(), to_model(value)) for name, value in slots.items())
    return "ISA", "CHUNK", *(word for pair in pairs for word in pair)


def _importer(seed: int) -> Callable[..., ModuleType]:
    """Return an `__import__` that gives a task its own `random` module, which follows the seed."""

    @cache
    def seeded(module: ModuleType) -> ModuleType:
        own, source = ModuleType(module.__name__), Random(seed)
        vars(own).update(vars(module))
        vars(own).update({n: getattr(source, n) for n in module.__all__ if hasattr(source, n)})
        return own

    def load(name: str, *arguments: Any, **options: Any) -> ModuleType:
        module = builtins.__import__(name, *arguments, **options)
        return seeded(module) if name == "random" else module

    return load


class PythonPresenter(Presenter):
    """Runs a Python task, afresh for each episode so that none can affect the next."""

    def __init__(
        self, task: ModelTask, simulation: Simulation, ends: bool, structure_slots: StructureSlots
    ) -> None:
        super().__init__(task, simulation, ends, structure_slots)
        self._code, self._timer = compiled(task.code or ""), loop_timer()
        self._page = None
        self._rows: list[Row] = []
        self._verdicts: list[tuple[str, bool]] = []
        self._running: Coroutine[Pause, Response | None, object] | None = None
        self._awaited = ""
        self._since_ms = self._pauses_in_instant = 0

    @property
    def pays(self) -> bool:
        return True

    @property
    def is_over(self) -> bool:
        return self._running is None

    @property
    def awaits_speech(self) -> bool:
        return self._awaited == "speech"

    @property
    def draws(self) -> bool:
        return True

    def every_feature(self) -> None:
        return None

    def rows(self) -> Iterator[Row]:
        return iter(self._rows)

    def verdicts(self) -> Iterator[tuple[str, bool]]:
        return iter(self._verdicts)

    def start(self, random: np.random.Generator | None = None) -> None:
        if self._running:
            with self._explained():
                self._running.close()
        self._forget()
        self._page, self._rows, self._verdicts, self._awaited = None, [], [], ""
        self._since_ms, self._pauses_in_instant = self._clock.now, 0
        self.screen, self.trials = 0, 1  # Until it ends, one more answer is owed.
        seed = int(random.integers(2**63)) if random else 0
        self._open_window()
        self._lab = Lab(self, self._simulation, seed)
        names: dict[str, Any] = {"__name__": "task", "print": self._print, CHECK: self._timer.check}
        names["__builtins__"] = vars(builtins) | {"__import__": _importer(seed + 1)}
        with self._explained():
            exec(self._code, names)
            self._running = names["task"](self._lab)
        for name, function in names.items():
            if name.startswith(_LISP) and callable(function):
                lisp_name = name.removeprefix(_LISP).replace("_", "-").upper()
                self._simulation.core.lisp.supplied[lisp_name] = partial(self._call, function)
        self._resume(None)

    def display(self, items: Sequence[Item]) -> None:
        screen = Screen.model_construct(also=tuple(items))
        self._page = Page(screen, items_of(self.task, screen, self.symbolic), 0, None)
        self.screen += 1
        self._window.show(self._page.items)

    def record(self, row: Row) -> None:
        self._rows.append({"trial": len(self._rows) + 1, "condition": ""} | row)
        if (is_right := row.get("correct")) is not None:
            self.trials += 1
            self._score(bool(is_right))
            shown = " ".join(text for text, *_ in self.on_screen())
            self._verdicts.append((str(row.get("stimulus") or shown), bool(is_right)))

    def _on_key(self, key: str) -> None:
        self.presses.append((self._clock.now, key))
        self._respond("key", key)

    def _on_speech(self, words: str) -> None:
        self.utterances.append((self._clock.now, words))
        self._respond("speech", words)

    def _on_click(self, x: float, y: float) -> None:
        if self._awaited != "choice":
            self._respond("click", (x, y))
        elif self._page and (label := clicked(targets_of(self.task, self._page.screen), x, y)):
            self._respond("choice", label)

    def _respond(self, kind: str, value: Any) -> None:
        if kind == self._awaited:
            self._clock.cancel(self._timeout)
            self._resume(Response(value, (self._clock.now - self._since_ms) / 1000))

    def _resume(self, response: Response | None) -> None:
        clock = self._clock
        self._pauses_in_instant = self._pauses_in_instant + 1 if clock.now == self._since_ms else 0
        if self._pauses_in_instant > _MOST_PAUSES_IN_AN_INSTANT:
            problem = f"The Python task keeps waiting at {clock.now / 1000} s and no time passes."
            raise SimulationError(f"{problem} Wait for longer than 0 seconds.")
        self._awaited, self._timeout, self._since_ms = "", None, clock.now
        if pause := self._next_pause(response):
            self._awaited = pause.kind
            if pause.kind == "reset_model":
                clock.after(0, self._reset_and_resume, None, MAX)
            elif pause.limit_ms is not None:
                self._timeout = clock.after(pause.limit_ms, self._resume, Response(None, None), MAX)
        else:
            self._running = None
            self.trials -= 1
            if self._ends and self.timeout_ms:
                clock.after(self.timeout_ms, self._end, None, MAX)

    def _reset_and_resume(self, _: None) -> None:
        self.reset_model()
        self._page = None
        self._resume(Response(None, None))

    def _next_pause(self, response: Response | None) -> Pause | None:
        assert self._running is not None
        with self._explained():
            try:
                pause = self._running.send(response)
            except StopIteration:
                self._lab.check_awaited()
                return None
            if not isinstance(pause, Pause):
                raise TypeError("Only the lab can be awaited. Use lab.wait or lab.key.")
        self._lab.unawaited = None
        return pause

    def _call(self, function: Callable[..., Any], *arguments: Value) -> Value:
        with self._explained():
            return to_model(function(self._lab, *map(to_python, arguments)))

    def _print(self, *values: object, sep: str = " ", **_: object) -> None:
        self._clock.log(LOW, "", sep.join(map(str, values)))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        self._timer.start()
        try:
            yield
        except (Exception, SystemExit, LoopTimeout) as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == FILE_NAME]
            place = f"Line {lines[-1]} of" if lines else "In"
            cause = f"{type(error).__name__}: {error}"
            raise SimulationError(
                f"{place} the Python task, at {self._simulation.time} s: {cause:.500}"
            ) from None
