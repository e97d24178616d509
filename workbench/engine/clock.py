"""Model time, the queue of events, and the trace that they leave."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from heapq import heapify, heappop, heappush
from typing import Any, Final, TypeAlias

from workbench.engine.trace import LOW, MEDIUM, TraceLine
from workbench.errors import SimulationError
from workbench.language.values import widen

MAX: Final = 1_000_000  # ACT-R's :max and :min priorities.
MIN: Final = -MAX
NEVER: Final = 2**61  # A time that no run reaches.
_LONGEST_AS_FLOAT32_S: Final = 1000  # Beyond this, 32 bits would lose whole milliseconds.
_NEVER_FILTERED: Final = "PRODUCTION-FIRED", "Stopped because"
_LONGEST_LINE: Final = 10_000

Action: TypeAlias = Callable[[Any], object]
# Time, minus the priority, order of queueing, action, its argument, and for a maintenance event
# the test of whether it is still wanted.
Event: TypeAlias = tuple[Any, ...]


def ms(seconds: float) -> int:
    """Round a time to whole milliseconds. Near a half, ACT-R's 32-bit product decides."""
    exact = seconds * 1000
    nearest = round(exact)
    if abs(exact - nearest) < 0.4 or abs(seconds) > _LONGEST_AS_FLOAT32_S:
        return nearest
    return round(widen(widen(seconds) * 1000))


def always() -> bool:
    return True


class Clock:
    """Events run by time, then priority, then in the order that they were queued.

    An event that is sure to run next, such as one of higher priority at the present time,
    is not queued: its action is simply called.
    """

    __slots__ = (
        "_order",
        "detail",
        "model_warnings",
        "now",
        "on_alert",
        "on_event",
        "only_firings",
        "queue",
        "trace",
        "unfinished",
    )

    def __init__(self) -> None:
        self.now = 0
        self.queue: list[Event] = []
        self.trace: Callable[[TraceLine], object] | None = None
        self.on_alert: Callable[[TraceLine], object] | None = None
        self.detail = MEDIUM
        self.only_firings = False  # :trace-filter
        # Hears each line of the trace with its detail, and says whether to show it.
        self.on_event: Callable[[int, TraceLine], bool] | None = None
        self.model_warnings = True
        self.unfinished = ""  # What the model's Lisp has printed since its last newline.
        self._order = 0

    def reset(self, now: int) -> None:
        self.now = now
        self.queue.clear()
        self.unfinished = ""

    def after(
        self, delay_ms: int, action: Action, argument: Any = None, priority: int = 0
    ) -> Event:
        """Queue `action(argument)`. Conflict resolution follows it."""
        self._order += 1
        event: Event = (self.now + delay_ms, -priority, self._order, action, argument, None)
        heappush(self.queue, event)
        return event

    def then(self, action: Action, argument: Any = None) -> None:
        """As the last step of an ordinary event: follow it with another at the same time."""
        if self.next_ms() == self.now:
            self.after(0, action, argument)
        else:
            action(argument)

    def maintain(
        self,
        delay_ms: int,
        action: Action,
        argument: Any = None,
        priority: int = 0,
        wanted: Callable[[], bool] = always,
    ) -> Event:
        """Queue an event that does not wake conflict resolution.

        If it is no longer `wanted` when its turn comes, it is dropped and the clock stays put.
        """
        self._order += 1
        event: Event = (self.now + delay_ms, -priority, self._order, action, argument, wanted)
        heappush(self.queue, event)
        return event

    def schedule(
        self,
        at_ms: int,
        action: Callable[[], object] | None,
        priority: int = 0,
        module: str = "NONE",
        details: str = "",
        detail: int | None = LOW,
        maintenance: bool = False,
        precondition: Callable[[], object] | None = None,
    ) -> Event:
        """Queue an event of a task's own, as `schedule-event` does.

        `details` is its line in the trace, shown from the level `detail` up, or with None never.
        """
        if at_ms < self.now:
            raise SimulationError(
                f"An event cannot be scheduled for {at_ms / 1000} s, which has passed."
                f" Use {self.now / 1000} s or later."
            )

        def run(_: None) -> None:
            if detail is not None:
                self.log(detail, module, details)
            if action:
                action()

        def is_wanted() -> bool:
            return precondition is None or bool(precondition())

        if maintenance:
            return self.maintain(at_ms - self.now, run, None, priority, is_wanted)
        return self.after(at_ms - self.now, run, None, priority)

    def next_ms(self) -> int:
        """Return the time of the next event, or `NEVER`."""
        return self.queue[0][0] if self.queue else NEVER

    def is_idle(self) -> bool:
        """Whether nothing is queued but maintenance that is no longer wanted."""
        return all(event[-1] and not event[-1]() for event in self.queue)

    def run_urgent(self) -> None:
        """In the midst of an event: run the :max events that it has queued for this instant."""
        while self.queue and self.queue[0][:2] == (self.now, -MAX):
            _, _, _, action, argument, _ = heappop(self.queue)
            action(argument)

    def cancel(self, event: Event | None) -> None:
        """Take an event out of the queue, if it is still there."""
        if event is not None and event in self.queue:
            self.queue.remove(event)
            heapify(self.queue)

    def log(self, detail: int, module: str, text: str) -> None:
        """Add a line to the trace. Hot paths test `trace` first, to save building the text."""
        if self.trace and detail <= self.detail:
            line = TraceLine(self.now, module, text)
            if self.on_event and not self.on_event(detail, line):
                return
            if self.only_firings and module and not text.startswith(_NEVER_FILTERED):
                return
            self.trace(self._continued(line) if self.unfinished else line)

    @contextmanager
    def muted(self) -> Iterator[None]:
        """Print nothing for a while."""
        watchers = self.trace, self.on_alert
        self.trace = self.on_alert = None
        try:
            yield
        finally:
            self.trace, self.on_alert = watchers

    def alert(self, text: str) -> None:
        """Give a warning that neither :v nor :model-warnings can silence."""
        self.write(f"#|Warning: {text} |#\n")

    def write(self, text: str) -> None:
        """Print text that :v cannot silence. What follows its last newline begins the next line."""
        if self.on_alert:
            text = self.unfinished + text + "\n" * (len(self.unfinished) > _LONGEST_LINE)
            lines, newline, self.unfinished = text.rpartition("\n")
            if newline:
                self.on_alert(TraceLine(self.now, "", lines))

    def _continued(self, line: TraceLine) -> TraceLine:
        text, self.unfinished = f"{self.unfinished}{line}", ""
        return TraceLine(self.now, "", text)

    def warn(self, text: str) -> None:
        if self.model_warnings:
            self.log(LOW, "", f"#|Warning: {text} |#")
