"""Undo and redo for the whole project: its text, its tasks and its settings."""

import time
from collections import deque

from workbench.language.edits import Edit, difference
from workbench.project.schema import ProjectSettings

_MOST_STEPS, _MOST_CHARACTERS = 500, 50_000_000
_BURST_S = 1.0  # Typing without a longer pause than this is undone as one step.


class _Stack:
    """Only the top keeps its model whole. Each below keeps the edit that leads down to it."""

    def __init__(self) -> None:
        self.top: ProjectSettings | None = None
        self._below: deque[tuple[ProjectSettings, Edit]] = deque(maxlen=_MOST_STEPS - 1)

    def push(self, settings: ProjectSettings) -> None:
        if old := self.top:
            edit = difference(settings.model, old.model)
            self._below.append((old.model_copy(update={"model": ""}), edit))
            while self._characters() > _MOST_CHARACTERS:
                self._below.popleft()
        self.top = settings

    def _characters(self) -> int:
        tables = {id(x.words): x.words for each, _ in self._below for x in each.lexicons.values()}
        return sum(map(len, [*tables.values(), *(edit.text for _, edit in self._below)]))

    def pop(self) -> ProjectSettings | None:
        top, self.top = self.top, None
        if top and self._below:
            rest, edit = self._below.pop()
            self.top = rest.model_copy(update={"model": edit.apply(top.model)})
        return top


class History:
    """Settings are immutable, so a step is simply the settings before it."""

    def __init__(self) -> None:
        self._past, self._future = _Stack(), _Stack()
        self._typed_at = -_BURST_S

    def record(self, before: ProjectSettings, typed: bool) -> None:
        now = time.monotonic()
        if not typed or now - self._typed_at > _BURST_S:
            self._past.push(before)
        self._typed_at = now if typed else -_BURST_S
        self._future = _Stack()

    def step(self, present: ProjectSettings, back: bool) -> ProjectSettings:
        """Return the settings one step back or on, or the present ones if there are none."""
        source, target = (self._past, self._future) if back else (self._future, self._past)
        self._typed_at = -_BURST_S
        if source.top:
            target.push(present)
        return source.pop() or present
