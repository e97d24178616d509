"""Where to stop. A run is recorded whole, so breakpoints can be added afterwards."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from workbench.debugger.recording import RULES, Recording
from workbench.engine.clock import ms


@dataclass(frozen=True)
class Breakpoints:
    """The places at which `Debugger.next_break` stops.

    Parameters
    ----------
    rules
        Stop when one of these is selected, while its conditions hold.
    seconds
        Stop at the first step from each of these times on.
    buffers
        Stop when what one of these holds has changed.

    Examples
    --------
    >>> debugger = workbench.debug("lexical-decision", task="1-stim")
    >>> debugger.next_break(workbench.Breakpoints(rules={"finished"}), back=True)
    True
    """

    rules: frozenset[str] = frozenset()
    seconds: frozenset[float] = frozenset()
    buffers: frozenset[str] = frozenset()

    def __len__(self) -> int:
        return len(self.rules) + len(self.seconds) + len(self.buffers)

    def next(self, recording: Recording, step: int, back: bool = False) -> int | None:
        """Return the nearest step after this one, or before it, that is a breakpoint."""
        times = sorted(bisect_left(recording.times_ms, ms(time)) for time in self.seconds)
        changes = (recording.changes.get(name.upper()) for name in self.buffers)
        lists = [array("q", times), *(each.steps for each in changes if each)]
        found = [steps[at] for steps in lists for at in _onward(steps, step, back)[:1]]
        hits = [*found, *self._next_rule(recording, step, back)]
        return (max if back else min)((hit for hit in hits if hit < len(recording)), default=None)

    def _next_rule(self, recording: Recording, step: int, back: bool) -> Iterator[int]:
        selections, names = recording.lanes[RULES].opened, {name.upper() for name in self.rules}
        for at in _onward(selections, step, back) if names else ():
            if recording.rules[at] in names:
                yield selections[at]
                return


def next_selection(recording: Recording, step: int, back: bool = False) -> int | None:
    """Return the nearest step after this one, or before it, in which a rule is selected."""
    selections = recording.lanes[RULES].opened
    return next((selections[at] for at in _onward(selections, step, back)), None)


def _onward(steps: "array[int]", step: int, back: bool) -> range:
    """Return the positions of the steps that lie ahead in one direction, nearest first."""
    if back:
        return range(bisect_left(steps, step) - 1, -1, -1)
    return range(bisect_right(steps, step), len(steps))
