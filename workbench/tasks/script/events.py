"""Follows a model's events for a script that counts them, waits for one, or records them."""

from collections.abc import Callable
from typing import Final

from workbench.engine import TraceLine
from workbench.engine.clock import Clock
from workbench.engine.trace import DETAIL, HIGH

_LEVELS: Final = {level: name.upper() for name, level in DETAIL.items()}


class EventWatcher:
    """The engine keeps no list of its events, so this reads them from the most detailed trace.

    The engine also carries out some events together. Where a count ends among them, the lines of
    the rest are held back until the next run.
    """

    def __init__(self) -> None:
        self.left: int | None = None  # How many events `run-n-events` still allows.
        # What to call at the next event of a module, or with None, of any.
        self.waiting: list[tuple[str | None, Callable[[], object]]] = []
        self.history: list[tuple[str, TraceLine]] = []  # Each line with its level of detail.
        self._held: list[tuple[int, TraceLine]] = []
        self._shown, self._records = 0, False

    def reset(self) -> None:
        self.waiting, self.history, self._held = [], [], []

    def attach(self, clock: Clock, records: bool) -> None:
        """Listen to a clock, whose trace has just been set up, if there is any need to."""
        self._shown, self._records = clock.detail if clock.trace else 0, records
        clock.on_event = None
        if records or self.waiting or self.left is not None:
            clock.on_event, clock.detail = self._hear, HIGH
            clock.trace = clock.trace or (lambda line: None)

    def release(self, clock: Clock) -> bool:
        """Pass on the lines that were held back. Return whether they end the count."""
        held, self._held = self._held, []
        for detail, line in held:
            clock.log(detail, line.module, line.text)
        return self.left is not None and self.left <= 0

    def _hear(self, detail: int, line: TraceLine) -> bool:
        if self.left and line.text == "visicon-update":  # ACT-R has a hidden event before it.
            self.left -= 1
        if self.left is not None and self.left <= 0:
            self._held.append((detail, line))
            return False
        if self._records:
            self.history.append((_LEVELS[detail], line))
        if line.module.strip("-"):
            if self.left is not None:
                self.left -= 1
            is_change = line.text != "CONFLICT-RESOLUTION"
            due = [w for w in self.waiting if w[0] == line.module or (is_change and not w[0])]
            self.waiting = [waiting for waiting in self.waiting if waiting not in due]
            for _, call in due:
                call()
        return detail <= self._shown
