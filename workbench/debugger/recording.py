"""What happened in a run, step by step. A step is an event that shows or changes something."""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.engine import TraceLine
from workbench.language.values import Slots
from workbench.project.plain_run import Score

RULES = "PROCEDURAL"  # The lane whose spans are rules, from selection to firing.


def _steps() -> "array[int]":
    return array("q")


class BufferContent(NamedTuple):
    """What a buffer holds."""

    chunk: Slots | None
    failed: bool = False


@dataclass(slots=True)
class BufferHistory:
    """One buffer's history: each step that changed it, and what it then held."""

    steps: "array[int]" = field(default_factory=_steps)
    held: list[BufferContent] = field(default_factory=list)


@dataclass(slots=True)
class Lane:
    """One module's history: the steps with a line of its own, and when it was busy."""

    events: "array[int]" = field(default_factory=_steps)
    opened: "array[int]" = field(default_factory=_steps)
    closed: "array[int]" = field(default_factory=_steps)  # One fewer while it is still busy.


class TaskEvent(NamedTuple):
    """A stimulus, which lasts until the next, or a response."""

    time_ms: int
    text: str  # Empty for a blank screen.
    is_right: bool | None = None  # Of a response that was scored at once.


class FailedTrial(NamedTuple):
    """A trial that was not answered rightly."""

    step: int  # Where its wrong response was decided on, or else its last step.
    is_silent: bool  # Whether it had no response.


class Recording:
    """The steps of a run, kept in columns, as it may have millions of lines.

    It only grows, and a step's time is added last, so another thread may read it meanwhile.
    """

    def __init__(self) -> None:
        self.times_ms = _steps()  # Of each step.
        self.ends = _steps()  # How many lines there are after each step.
        self.modules: list[str] = []  # Of each line.
        self.texts: list[str] = []
        self.lanes: defaultdict[str, Lane] = defaultdict(Lane, {RULES: Lane()})
        self.changes: defaultdict[str, BufferHistory] = defaultdict(BufferHistory)  # By buffer.
        self.rules: list[str] = []  # That of each span in the lane of rules.
        self.retrievals = _steps()  # The steps that start one.
        self.stimuli: list[TaskEvent] = []
        self.responses: list[TaskEvent] = []
        self.failures: list[FailedTrial] = []
        self.reason = ""  # Why the run ended. What follows is set when it has.
        self.score = Score(0, 0, 0, None)
        self.stalled = False
        self.is_broken = False  # Whether an error ended it.

    def __len__(self) -> int:
        return len(self.times_ms)

    @property
    def line_count(self) -> int:
        return self.ends[len(self) - 1] if self.times_ms else 0

    def lines_of(self, step: int) -> range:
        return range(self.ends[step - 1] if step else 0, self.ends[step])

    def step_of(self, line: int) -> int:
        return bisect_right(self.ends, line)

    def line(self, number: int) -> TraceLine:
        time_ms = self.times_ms[self.step_of(number)]
        return TraceLine(time_ms, self.modules[number], self.texts[number])

    def lines(self) -> Iterator[TraceLine]:
        for step in range(len(self)):
            time_ms = self.times_ms[step]
            for number in self.lines_of(step):
                yield TraceLine(time_ms, self.modules[number], self.texts[number])

    def step_at(self, time_ms: float) -> int:
        """Return the last step up to a time, or the very first."""
        return max(0, bisect_right(self.times_ms, time_ms) - 1)

    def seconds(self, step: int) -> float:
        return self.times_ms[step] / 1000

    def firings(self) -> list[str]:
        """Return the rules that fired, in order."""
        return self.rules[: len(self.lanes[RULES].closed)]

    @property
    def last_firing_ms(self) -> int | None:
        closed = self.lanes[RULES].closed
        return self.times_ms[closed[-1]] if closed else None

    def fired_in(self, step: int) -> str | None:
        closed = self.lanes[RULES].closed
        at = bisect_left(closed, step)
        return self.rules[at] if at < len(closed) and closed[at] == step else None

    def next_failure(self, step: int) -> int | None:
        """Return the step of the next failed trial. After the last comes the first again."""
        steps = [failure.step for failure in self.failures]
        return next((each for each in steps if each > step), steps[0] if steps else None)

    def latest_rule(self, step: int) -> str | None:
        """Return the rule that was selected last, up to a step."""
        at = bisect_right(self.lanes[RULES].opened, step)
        return self.rules[at - 1] if at else None


def up_to(steps: "array[int]", step: int) -> int | None:
    """Return the last of these steps that is not after `step`."""
    at = bisect_right(steps, step)
    return steps[at - 1] if at else None
