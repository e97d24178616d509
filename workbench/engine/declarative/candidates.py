"""One chunk, or many as arrays, behind one interface, so each equation is written once.

numpy is slow on one number and Python on ten thousand, so a request scores a few candidates
one by one and many all together. A `Number` below is a float for `One` and an array for `Many`.
"""

import math
from array import array
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any, Final, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench.engine.declarative.memory import Chunk, Memory, MemoryView
from workbench.engine.randomness import RandomStream
from workbench.language.values import Value

Number: TypeAlias = Any

YOUNGEST_S: Final = 0.05  # No use counts as more recent than this.
_MANY_USES: Final = 100  # From this many on, an array is faster.
_FEW_CHUNKS: Final = 8


def _strengths(times_ms: NDArray[Any], now_ms: int, d: float) -> NDArray[Any]:
    return np.maximum((now_ms - times_ms) / 1000, YOUNGEST_S) ** -d


def _by_holdings(chunk: Chunk, value: str, since: int, result: Callable[[int], float]) -> float:
    held = list(chunk.slots.values()).count(value) + (chunk.name == value)
    return result(held) if held and chunk.position >= since else 0.0


class One:
    """Points at one chunk at a time."""

    __slots__ = ("chunk",)

    chunk: Chunk

    def log(self, x: float) -> Number:
        return math.log(x)

    def at_least(self, x: float, least: float) -> Number:
        return x if x > least else least

    def fixed_base_level(self, default: float) -> Number:
        level = self.chunk.base_level
        return default if level is None else level

    def history(self) -> tuple[Number, Number]:
        """The number of references, and the creation time in milliseconds."""
        return self.chunk.count, self.chunk.created

    def strength_of_uses(self, now_ms: int, d: float) -> Number:
        """Sum t^-d over the ages t of the uses whose times are kept."""
        times = self.chunk.references
        if len(times) >= _MANY_USES:
            return float(_strengths(np.frombuffer(times[:]), now_ms, d).sum())
        total = 0.0
        for time_ms in times:
            total += math.pow(max((now_ms - time_ms) / 1000, YOUNGEST_S), -d)
        return total

    def oldest_reference(self) -> Number:
        """The oldest of the reference times that are kept."""
        return self.chunk.references[0]

    def by_value(self, slot: str, table: Mapping[Value, float], default: float) -> Number:
        """Look up the value of a slot."""
        return table.get(self.chunk.slots.get(slot), default)

    def by_lineage(self, table: Mapping[int, float], otherwise: Number) -> Number:
        return table.get(self.chunk.lineage, otherwise)

    def by_name(self, ask: Callable[[str], float | None], otherwise: Number) -> Number:
        given = ask(self.chunk.name)
        return otherwise if given is None else given

    def by_holdings(self, value: str, since: int, result: Callable[[int], float]) -> Number:
        """Apply `result` to the number of slots that hold a chunk, counting 1 for being it.

        The first `since` chunks of memory count as holding nothing.
        """
        return _by_holdings(self.chunk, value, since, result)

    def noise(self, random: RandomStream, scale: float) -> Number:
        return random.noise(scale)


class Column(MemoryView):
    """One number for each chunk in memory."""

    def __init__(self, memory: Memory, read: Callable[[Chunk], float], kind: str = "d") -> None:
        super().__init__(memory)
        self._read = read
        self.numbers: array[Any] = array(kind)

    def catch_up(self) -> None:
        self.numbers.extend(map(self._read, self.chunks[self.size :]))
        self.size = len(self.chunks)

    def rewind(self, size: int) -> None:
        del self.numbers[size:]
        self.size = size

    def take(self, positions: NDArray[Any]) -> NDArray[Any]:
        self.catch_up()
        return np.frombuffer(self.numbers, self.numbers.typecode)[positions]


class Columns:
    """Memory as a table, with each slot value replaced by a code."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self.codes: dict[Value, int] = {None: 0}
        self.created = Column(memory, attrgetter("created"))
        self.base_level = Column(
            memory, lambda c: math.nan if c.base_level is None else c.base_level
        )
        self.names = Column(memory, lambda chunk: self._code(chunk.name), "q")
        self._counts = Column(memory, attrgetter("count"))
        self._slots: dict[str, Column] = {}

    def _code(self, value: Value) -> int:
        return self.codes.setdefault(value, len(self.codes))

    def slot(self, slot: str) -> Column:
        if slot not in self._slots:
            self._slots[slot] = Column(self._memory, lambda c: self._code(c.slots.get(slot)), "q")
        return self._slots[slot]

    def counts(self) -> Column:
        self._counts.catch_up()
        for chunk in self._memory.recounted:
            self._counts.numbers[chunk.position] = chunk.count
        self._memory.recounted.clear()
        return self._counts


class Many:
    """A list of chunks. What cannot change about them is gathered once."""

    def __init__(self, chunks: list[Chunk], columns: Columns) -> None:
        self.chunks = chunks
        self._columns = columns
        self._positions = np.fromiter(map(attrgetter("position"), chunks), np.intp, len(chunks))
        self._taken: dict[Column, NDArray[Any]] = {}
        self._slot_names: set[str] | None = None

    def log(self, x: Number) -> Number:
        return np.log(x)

    def at_least(self, x: Number, least: float) -> Number:
        return np.maximum(x, least)

    def _take(self, column: Column) -> NDArray[Any]:
        if column not in self._taken:
            self._taken[column] = column.take(self._positions)
        return self._taken[column]

    def fixed_base_level(self, default: float) -> Number:
        levels = self._take(self._columns.base_level)
        return np.where(np.isnan(levels), default, levels)

    def history(self) -> tuple[Number, Number]:
        return self._columns.counts().take(self._positions), self._take(self._columns.created)

    def references(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """All the reference times in a row, where each chunk's start, and how many it has."""
        lists = list(map(attrgetter("references"), self.chunks))
        lengths = np.fromiter(map(len, lists), np.intp, len(lists))
        return np.frombuffer(b"".join(lists)), np.cumsum(lengths) - lengths, lengths

    def strength_of_uses(self, now_ms: int, d: float) -> Number:
        times, starts, _ = self.references()
        return np.add.reduceat(_strengths(times, now_ms, d), starts)

    def oldest_reference(self) -> Number:
        times, starts, _ = self.references()
        return times[starts]

    def by_value(self, slot: str, table: Mapping[Value, float], default: float) -> Number:
        held = self._take(self._columns.slot(slot))
        codes = self._columns.codes
        results = np.full(len(codes), default)
        for value, result in table.items():
            if value in codes:
                results[codes[value]] = result
        return results[held]

    def by_lineage(self, table: Mapping[int, float], otherwise: Number) -> Number:
        given = np.array([table.get(chunk.lineage, math.nan) for chunk in self.chunks])
        return np.where(np.isnan(given), otherwise, given)

    def by_name(self, ask: Callable[[str], float | None], otherwise: Number) -> Number:
        given = np.array([ask(chunk.name) for chunk in self.chunks], float)  # None becomes nan.
        return np.where(np.isnan(given), otherwise, given)

    def by_holdings(self, value: str, since: int, result: Callable[[int], float]) -> Number:
        if len(self.chunks) <= _FEW_CHUNKS:
            return np.array([_by_holdings(chunk, value, since, result) for chunk in self.chunks])
        if self._slot_names is None:
            self._slot_names = set().union(*map(attrgetter("slots"), self.chunks))
        columns = self._columns
        coded = [self._take(c) for c in (columns.names, *map(columns.slot, self._slot_names))]
        code = columns.codes.get(value, -1)
        held = np.zeros(len(self.chunks), np.int16)
        for column in coded:
            held += column == code
        if since:
            held[self._positions < since] = 0
        most = int(held.max())
        return np.array([0.0, *map(result, range(1, most + 1))]).take(held) if most else 0.0

    def noise(self, random: RandomStream, scale: float) -> Number:
        return random.noises(scale, len(self.chunks))


Candidates: TypeAlias = One | Many
