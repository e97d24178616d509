"""Follows every rule's utility through a run."""

from typing import NamedTuple

from workbench.debugger.replay import Replay
from workbench.language.values import spell

_MOST_SAMPLES = 500


class UtilityCurve(NamedTuple):
    """A rule's utility without noise: when the rule first exists, at each change, and last."""

    seconds: list[float]
    utility: list[float]


def utility_curves(replay: Replay, start_ms: int, end_ms: int) -> dict[str, UtilityCurve]:
    """Return each rule's curve, by name. In a long run, changes that are close together merge."""
    simulation = replay.playback.simulation
    procedural, clock = simulation.procedural, simulation.clock
    curves: dict[str, UtilityCurve] = {}
    stride_ms, due_ms = max(1, (end_ms - start_ms) // _MOST_SAMPLES), start_ms

    def sample(time_ms: int, is_last: bool = False) -> None:
        for rule in procedural.rules:
            curve = curves.setdefault(rule.name, UtilityCurve([], []))
            if curve.utility[-1:] != [utility := procedural.worth(rule)] or is_last:
                curve.seconds.append(time_ms / 1000)
                curve.utility.append(utility)

    def between_events() -> None:
        nonlocal due_ms
        # The last event before a sample is due, since nothing changes until the next.
        if not clock.queue or clock.queue[0][0] > due_ms:
            sample(clock.now)
            due_ms = clock.now + stride_ms

    replay.watch_all(between_events)
    sample(end_ms, is_last=True)
    return {spell(name): curve for name, curve in curves.items()}
