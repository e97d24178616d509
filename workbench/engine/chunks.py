"""Chunk names: who has which, how new ones are made, and what merged ones now mean.

A chunk's content is a plain dictionary of its filled slots. It is never changed in place, so
buffers, memory and observers can share it.
"""

from collections.abc import Mapping
from typing import Any, Final, TypeAlias

from workbench.language.values import Slots, Value

# A search request: (modifier, slot, value) for each test, in written order.
Tests: TypeAlias = tuple[tuple[str, str, Value], ...]

EMPTY: Final[
    Slots
] = {}  # What an empty buffer holds. It is told from a chunk with no slots by identity.

_MOST_PREFIXES: Final = 10_000


def modified(chunk: Slots, changes: Slots) -> Slots:
    """Return a chunk with some slots changed. A value of None empties its slot."""
    changed = chunk.copy()
    for slot, value in changes.items():
        if value is not None:
            changed[slot] = value
        elif slot in changed:
            del changed[slot]
    return changed


class _Series:
    """The names with one prefix. They are spelt out once, for all runs."""

    __slots__ = ("names", "run", "used")

    def __init__(self) -> None:
        self.names: list[str] = []
        self.run = self.used = 0  # The last run that took any, and how many.


class Names:
    __slots__ = (
        "_run",
        "_series",
        "aliases",
        "defined",
        "loose",
        "made",
        "origins",
        "rewritten",
    )

    def __init__(self, built_in: Mapping[str, Slots]) -> None:
        self.defined = dict(built_in)  # By the model's text.
        self.made: dict[str, Slots] = {}  # During this run.
        self.loose: set[str] = set()  # Symbols that become chunks on entering a buffer.
        self.origins: dict[str, Any] = {}  # The visicon entry that a chunk or its copies came from.
        self.rewritten: set[str] = set()  # The locations whose slots a rule has set.
        self.aliases: dict[Value, Value] = {}
        self._series: dict[str, _Series] = {}  # By prefix.
        self._run = 0

    def reset(self) -> None:
        self._run += 1
        self.made.clear()
        self.aliases.clear()
        self.origins.clear()
        self.rewritten.clear()
        if len(self._series) > _MOST_PREFIXES:
            self._series.clear()

    def new(self, prefix: str) -> str:
        """Return the prefix with its next free number."""
        if (series := self._series.get(prefix)) is None:
            series = self._series[prefix] = _Series()
        if series.run != self._run:
            series.run, series.used = self._run, 0
        names = series.names
        if series.used == len(names):
            number = int(names[-1][len(prefix) :]) + 1 if names else 0
            while (name := f"{prefix}{number}") in self.defined:
                number += 1
            names.append(name)
        series.used += 1
        return names[series.used - 1]

    def slots(self, name: Value) -> Slots | None:
        """Return the content of a named chunk, or None if the value names no chunk."""
        name = self.aliases.get(name, name)
        chunk = self.made.get(name)
        if chunk is None:
            chunk = self.defined.get(name)
        return None if chunk is None else self.resolved(chunk)

    def origin(self, name: str) -> Any:
        """Return the visicon entry that a chunk came from, though it may have left the screen."""
        return self.origins.get(self.aliases.get(name, name))

    def resolved(self, chunk: Slots) -> Slots:
        """Replace the names of chunks that have merged by those that they merged into."""
        aliases = self.aliases
        if aliases:
            for held in chunk.values():
                if type(held) is str and held in aliases:
                    return {slot: aliases.get(value, value) for slot, value in chunk.items()}
        return chunk
