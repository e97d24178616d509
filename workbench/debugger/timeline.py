"""The bars and ticks of a timeline, at a cost that depends on its width and not on the run."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.debugger.recording import RULES, Recording

_LOOK_AT = 50  # Lines of a span, in search of its label.
_SAYS_MOST = re.compile(
    r"SET-BUFFER-CHUNK \S+ (?P<chunk>\S+)|PRESS-KEY KEY (?P<key>.+)|(?P<failure>.*FAILURE|No vis.*)"
)


class Span(NamedTuple):
    """A time in which a module is busy, or a rule waits to fire."""

    number: int
    start_ms: int
    end_ms: int


def spans(
    recording: Recording, lane: str, start_ms: float, end_ms: float, grain_ms: float
) -> Iterator[Span]:
    """Yield the spans between two times, but none that ends within `grain_ms` of the last."""
    times, opened, closed = recording.times_ms, *_edges(recording, lane)
    at = bisect_left(closed, start_ms, key=times.__getitem__)
    while at < len(opened) and times[opened[at]] <= end_ms:
        span = Span(at, times[opened[at]], times[closed[at] if at < len(closed) else -1])
        yield span
        at = max(at + 1, bisect_left(closed, span.end_ms + grain_ms, key=times.__getitem__))


def ticks(
    recording: Recording, lane: str, start_ms: float, end_ms: float, grain_ms: float
) -> Iterator[int]:
    """Yield the times of a module's events, at least `grain_ms` apart."""
    times, events = recording.times_ms, recording.lanes[lane].events
    at = bisect_left(events, start_ms, key=times.__getitem__)
    while at < len(events) and (time_ms := times[events[at]]) <= end_ms:
        yield time_ms
        at = bisect_right(events, time_ms + grain_ms, at, key=times.__getitem__)


def label(recording: Recording, lane: str, number: int) -> str:
    """Return a span's label: its rule, or what the module found, pressed or began."""
    if lane == RULES:
        return recording.rules[number].lower()
    opened, closed = _edges(recording, lane)
    first = recording.lines_of(opened[number]).start
    last = recording.ends[closed[number] if number < len(closed) else -1]
    lines = dict.fromkeys([*range(first, last)[:_LOOK_AT], *range(first, last)[-_LOOK_AT:]])
    own = [recording.texts[at] for at in lines if recording.modules[at] == lane]
    for text in reversed(own):
        if found := _SAYS_MOST.match(text):
            return f"key {found['key']}" if found["key"] else found[found.lastindex or 0].lower()
    return own[0].lower() if own else ""


def nearest_step(recording: Recording, lane: str, time_ms: float, reach_ms: float) -> int:
    """Return the lane's nearest step within reach, or else the last step up to the time."""
    times, own = recording.times_ms, recording.lanes[lane]
    near = []
    for steps in (own.opened, own.events):  # At one time, a selection comes first.
        at = bisect_left(steps, time_ms, key=times.__getitem__)
        near += [
            step
            for step in steps[max(0, at - 1) : at + 1]
            if abs(times[step] - time_ms) <= reach_ms
        ]
    return min(
        near, key=lambda step: abs(times[step] - time_ms), default=recording.step_at(time_ms)
    )


def _edges(recording: Recording, lane: str) -> tuple[Sequence[int], Sequence[int]]:
    return recording.lanes[lane].opened, recording.lanes[lane].closed
