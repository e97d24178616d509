"""Undo and redo for the whole project: its text, its tasks and its settings."""

import time

from workbench.project.schema import ProjectSettings

_MOST_STEPS, _MOST_CHARACTERS = 500, 50_000_000
_BURST_S = 1.0  # Typing without a longer pause than this is undone as one step.


class History:
    """Settings are immutable, so a step is simply the settings before it."""

    def __init__(self) -> None:
        self._past: list[ProjectSettings] = []
        self._future: list[ProjectSettings] = []
        self._typed_at = -_BURST_S

    def record(self, before: ProjectSettings, typed: bool) -> None:
        now = time.monotonic()
        if not typed or now - self._typed_at > _BURST_S:
            self._past.append(before)
            kept = min(_MOST_STEPS, _MOST_CHARACTERS // (len(before.model) + 1))
            del self._past[:-kept]
        self._typed_at = now if typed else -_BURST_S
        self._future.clear()

    def step(self, present: ProjectSettings, back: bool) -> ProjectSettings:
        """Return the settings one step back or on, or the present ones if there are none."""
        source, target = (self._past, self._future) if back else (self._future, self._past)
        self._typed_at = -_BURST_S
        if not source:
            return present
        target.append(present)
        return source.pop()
