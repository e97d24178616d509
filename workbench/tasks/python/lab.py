"""All that a Python task is given. Its times are the model's, in seconds."""

from collections.abc import Awaitable, Generator
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.engine.clock import ms
from workbench.engine.goal import Goal
from workbench.engine.simulation import LONGEST_RUN_S, Simulation
from workbench.language.values import Slots
from workbench.settings import validate
from workbench.tasks.python.values import Symbol, to_cell, to_model
from workbench.tasks.screens import Item

if TYPE_CHECKING:
    from workbench.tasks.python.presenter import PythonPresenter


class Response(NamedTuple):
    """Both are None after a time-out."""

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
        named = {_slot(name): cell for name, v in slots.items() if (cell := to_cell(v)) is not None}
        item = {"text": str(text), "x": x, "y": y, "color": color, "slots": named}
        self._items.append(validate(Item, item))
        self._presenter.display(self._items)

    def wait(self, seconds: float) -> Awaitable[Response]:
        return self._pause("", float(seconds))

    def key(self, timeout: float | None = None) -> Awaitable[Response]:
        """The next key, and how long it took."""
        return self._pause("key", timeout)

    def speech(self, timeout: float | None = None) -> Awaitable[Response]:
        """The next words spoken aloud, and how long they took to begin."""
        return self._pause("speech", timeout)

    def click(self, timeout: float | None = None) -> Awaitable[Response]:
        """The x and y of the next click, and how long it took."""
        return self._pause("click", timeout)

    def record(self, **columns: Any) -> None:
        """Add a row to the trial table. One that has `correct` is scored."""
        self._presenter.record({name.lower(): to_cell(value) for name, value in columns.items()})

    def reward(self, amount: float) -> None:
        self._presenter.pay(to_model(float(amount)))

    def set_goal(self, **slots: Any) -> None:
        self._simulation.module(Goal).focus(_chunk(slots))

    def add_memory(self, **slots: Any) -> None:
        """Store a chunk now, or count one more use of an equal one."""
        core, chunk = self._simulation.core, _chunk(slots)
        if twin := core.memory.find(chunk):
            core.memory.reference(twin)
        else:
            core.names.made[name := core.names.new("CHUNK")] = chunk
            core.memory.store(name, chunk)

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


def _chunk(slots: dict[str, Any]) -> Slots:
    values = {_slot(name).upper(): to_model(value) for name, value in slots.items()}
    return {slot: value for slot, value in values.items() if value is not None}
