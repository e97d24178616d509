"""What ACT-R's commands keep between calls."""

from collections.abc import Callable, Sequence
from typing import Any

from workbench.engine.clock import Event
from workbench.engine.declarative.memory import ChunksByName, Memory
from workbench.language.values import Slots, Value


class Windows:
    """The experiment windows by title, and the items that have been made for each by name."""

    def __init__(self, lasting: bool = False) -> None:
        self.lasting = lasting  # Whether they outlive a reset, as those of a script do.
        self.open: dict[str, Any] = {}
        self.items: dict[str, dict[str, Any]] = {}
        self.made: dict[str, int] = {}  # How many of each kind of item.


class CommandState:
    def __init__(self, memory: Memory) -> None:
        self.stored, self.windows = ChunksByName(memory), Windows()
        # Calls a function or a command by its name, as an event or a button does.
        self.call: Callable[[Value, Sequence[Value]], Value] = lambda name, values: None
        self.prints = True  # :cmdt
        self.is_loading = False  # While a late form of the model is evaluated.
        self.is_used = False  # Since the last reset.
        self.undo: list[Callable[[], object]] = []  # Oldest first.
        self.types: dict[str, Slots] = {}  # Beyond those of the model's text.
        self.slots: dict[str, None] = {}
        self.copied_from: dict[str, str] = {}
        self.specs: dict[int, tuple[Value, ...]] = {}
        self.events: dict[int, Event] = {}  # Those that have not happened yet.
        self.break_text: str | None = None  # Of the scheduled break that ended a run.
        self.last_number = 0
        self.instant_events = 0, 0  # The time of the last event, and how many in a row had it.

    def new_number(self) -> int:
        self.last_number += 1
        return self.last_number

    def reset(self) -> None:
        while self.undo:
            self.undo.pop()()
        for table in (self.types, self.slots, self.copied_from, self.specs, self.events):
            table.clear()
        self.is_used, self.last_number, self.break_text = False, 0, None
        self.instant_events = 0, 0
        if not self.windows.lasting:
            self.windows = Windows()
