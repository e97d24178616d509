"""The store of chunks, with each one's history of use."""

from array import array
from collections.abc import Callable, Hashable
from typing import Final

from workbench.engine.clock import Clock
from workbench.engine.declarative.parameters import MemoryParameters
from workbench.engine.randomness import RandomStream
from workbench.language.values import Slots, Value, widen

_NO_TIMES: Final = array("d")


class Chunk:
    """A chunk in memory. Times are in milliseconds."""

    __slots__ = (
        "base_level", "content", "count", "created", "is_newest", "lineage", "name", "position",
        "references", "slots",
    )  # fmt: skip

    def __init__(
        self, name: str, slots: Slots, content: Hashable, created: float, position: int
    ) -> None:
        self.name, self.slots = name, slots
        self.content = content  # What memory files it under.
        self.created, self.position = created, position
        self.count = 1.0
        self.references = _NO_TIMES  # Oldest first. Kept only if base-level learning needs them.
        self.is_newest = True  # Of the chunks with its content. An unchanged copy merges into it.
        # A changed copy of a chunk inherits these two.
        self.base_level: float | None = None  # Set by hand.
        self.lineage = position  # The position of the chunk whose `add-sji` entries apply.


class PermanentNoise:
    """Noise that stays with a chunk (:pas), drawn when the chunk is first scored or copied."""

    def __init__(self, random: RandomStream, params: MemoryParameters) -> None:
        self._random, self._params = random, params
        self.given: dict[str, float] = {}  # By `sdp`.
        self.drawn: dict[str, float] = {}  # During this run.

    def draw(self) -> float:
        return self._random.single_noise(self._params.pas) if self._params.pas else 0.0

    def of(self, name: str) -> float:
        noise = self.drawn[name] = self.of_copy(name)
        return noise

    def of_copy(self, name: str) -> float:
        noise = self.drawn.get(name, self.given.get(name))
        return self.draw() if noise is None else noise


class MemoryView:
    """Something derived from memory, such as an index. It catches up only when it is needed."""

    def __init__(self, memory: "Memory") -> None:
        self.chunks = memory.chunks
        self.size = 0
        memory.views.append(self)

    def catch_up(self) -> None:
        for chunk in self.chunks[self.size :]:
            self.add(chunk)
        self.size = len(self.chunks)

    def rewind(self, size: int) -> None:
        for chunk in reversed(self.chunks[size : self.size]):
            self.remove(chunk)
        self.size = size

    def add(self, chunk: Chunk) -> None:
        raise NotImplementedError

    def remove(self, chunk: Chunk) -> None:
        """Undo the last `add`."""
        raise NotImplementedError


class ChunksByName(MemoryView):
    def __init__(self, memory: "Memory") -> None:
        super().__init__(memory)
        self._named: dict[str, Chunk] = {}

    def add(self, chunk: Chunk) -> None:
        self._named[chunk.name] = chunk

    def remove(self, chunk: Chunk) -> None:
        self._named.pop(chunk.name, None)

    def all(self) -> dict[str, Chunk]:
        """Return the chunks in memory, oldest first."""
        self.catch_up()
        return self._named


def _differ_in_type(values: list[Value], content: Value) -> bool:
    filed: tuple[Value, ...] = content
    return any(type(values[at]) is not type(filed[at]) for at in range(len(values)))


class Memory:
    """A reset undoes what the run did, so its cost does not depend on the size of memory."""

    __slots__ = (
        "_before", "_by_content", "_clock", "_content", "_defined", "_defined_by_content",
        "_layouts",
        "chunks", "kept_references", "named", "on_add", "on_merge", "orders_slots", "origin_ms",
        "permanent_noise", "recounted", "views",
    )  # fmt: skip

    def __init__(self, clock: Clock, kept_references: int) -> None:
        self.chunks: list[Chunk] = []
        self.named: dict[str, Chunk] = {}  # The chunks of the model's text.
        self.permanent_noise: PermanentNoise | None = None  # Only if the model uses it.
        self.views: list[MemoryView] = []
        # The hooks that hear the name of each chunk that a run stores, or merges with another.
        self.on_add: Callable[[str], object] | None = None
        self.on_merge: Callable[[str], object] | None = None
        self.kept_references = kept_references
        self.orders_slots = False  # ACT-R's order of slots matters only to spreading activation.
        self.recounted: set[Chunk] = set()  # Whose count changed since a reader last emptied this.
        self._clock = clock
        self.origin_ms = 0  # The clock's time from which the times of chunks count.
        self._defined = 0
        self._by_content: dict[Hashable, Chunk] = {}
        self._defined_by_content: dict[Hashable, Chunk] = {}
        self._content: Hashable = None
        self._layouts: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._before: dict[Chunk, tuple[float, array[float] | None]] = {}

    def define(self, name: str, slots: Slots) -> Chunk:
        """Store a chunk of the model's text. These never merge with each other."""
        if twin := self.find(slots):
            twin.is_newest = False
        self.named[name] = self.store(name, slots)
        return self.named[name]

    def seal(self) -> None:
        """End the model's definitions. A reset returns to this point."""
        self._defined = len(self.chunks)
        self._defined_by_content, self._by_content = self._by_content, {}

    def reset(self) -> None:
        self.origin_ms = 0
        for chunk, (count, references) in self._before.items():
            if chunk.position < self._defined:
                chunk.count = count
                self.recounted.add(chunk)
                if references is not None:
                    chunk.references = references
            else:
                self.recounted.discard(chunk)
        self._before.clear()
        if self.permanent_noise:
            self.permanent_noise.drawn.clear()
        self._by_content.clear()
        self._rewind(self._defined)
        del self.chunks[self._defined :]

    def changed(self) -> list[Chunk]:
        """The chunks that this run has used or stored."""
        used = [chunk for chunk in self._before if chunk.position < self._defined]
        return used + self.chunks[self._defined :]

    def find(self, slots: Slots) -> Chunk | None:
        """Return the newest chunk with exactly this content."""
        written = tuple(slots)
        layout = self._layouts.get(written) or self._new_layout(written)
        values: list[Value] = [slots[slot] for slot in layout]
        values.append(id(layout))
        content: Hashable = tuple(values)
        twin = self._by_content.get(content) or self._defined_by_content.get(content)
        # Matching treats 7 and 7.0 as equal, but merging does not.
        if twin and twin.slots is not slots and _differ_in_type(values, twin.content):
            content = content, tuple(map(type, values))
            twin = self._by_content.get(content) or self._defined_by_content.get(content)
        self._content = content
        return twin

    def _new_layout(self, written: tuple[str, ...]) -> tuple[str, ...]:
        """Return the one order of these slots in which the values of all such chunks are filed."""
        ordered = tuple(sorted(written))
        layout = self._layouts[written] = self._layouts.setdefault(ordered, ordered)
        return layout

    def store(self, name: str, slots: Slots) -> Chunk:
        """Add the content that `find` has just failed to find."""
        now, content = self._clock.now - self.origin_ms, self._content
        chunk = self._by_content[content] = Chunk(name, slots, content, now, len(self.chunks))
        if self.kept_references:
            chunk.references = array("d", (now,))
        self.chunks.append(chunk)
        return chunk

    def touch(self, chunk: Chunk) -> None:
        """Take note that a chunk's uses are about to change, so that a reset can undo that."""
        if chunk not in self._before:
            self._before[chunk] = chunk.count, chunk.references[:] if self.kept_references else None
        self.recounted.add(chunk)

    def reference(self, chunk: Chunk) -> None:
        """Count one more use of a chunk, now."""
        kept = self.kept_references
        self.touch(chunk)
        chunk.count = widen(widen(chunk.count) + 1) if chunk.count % 1 else chunk.count + 1
        if kept:
            chunk.references.append(self._clock.now - self.origin_ms)
            del chunk.references[:-kept]

    def rewrite(self, chunk: Chunk, slots: Slots) -> None:
        """Change a chunk stored during this run, because a name in it has merged."""
        self._rewind(chunk.position)
        if self._by_content.get(chunk.content) is chunk:
            del self._by_content[chunk.content]
        if twin := self.find(slots):
            twin.is_newest = False
        chunk.slots, chunk.content = slots, self._content
        self._by_content[chunk.content] = chunk

    def _rewind(self, size: int) -> None:
        for view in self.views:
            if view.size > size:
                view.rewind(size)
