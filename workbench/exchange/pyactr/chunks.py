"""Chunks as a pyactr script knows them."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

# Numbers are text too. None is an empty slot.
Filler: TypeAlias = "str | Chunk | None"


class Chunk:
    """Two are the same chunk if their filled slots are, whatever their names and types."""

    def __init__(self, typename: str, slots: Mapping[str, Any], name: str = "") -> None:
        self.typename, self._name = typename, name
        fillers = {slot: filler(value) for slot, value in slots.items()}
        self._slots = {slot: value for slot, value in fillers.items() if value is not None}
        self._content = frozenset(self._slots.items())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Chunk) and self._content == other._content

    def __hash__(self) -> int:
        return hash(self._content)

    def __iter__(self) -> Iterator[tuple[str, "str | Chunk"]]:
        return iter(self._slots.items())

    def __getattr__(self, slot: str) -> Filler:
        if slot.startswith("_"):
            raise AttributeError(slot)
        return self._slots.get(slot)

    def __repr__(self) -> str:
        return f"{self.typename}({', '.join(f'{slot}= {value}' for slot, value in self)})"


def name_of(chunk: Chunk) -> str:
    """It is no attribute, because `chunk.name` is a slot."""
    return chunk._name


def filler(value: Any) -> Filler:
    if value is None or isinstance(value, Chunk):
        return value
    return None if (text := str(value)) == "None" else text
