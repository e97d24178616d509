"""A buffer: the one chunk, and the state, that a module shows to the productions."""

from collections.abc import Callable, Iterable
from typing import Final

from workbench.engine.chunks import EMPTY, Names, modified
from workbench.engine.declarative.memory import Chunk, Memory
from workbench.language.values import Slots

# What belongs to the chunk in a buffer: its name, its state and its ties to memory.
OF_THE_CHUNK: Final = (
    "_copied", "_memory_size", "_noise", "_origin", "chunk", "chunk_name", "failed", "requested",
    "original", "source",
)  # fmt: skip
STATES: Final = 32  # How many codes `state_code` has.


class Buffer:
    __slots__ = (
        "_copied", "_memory", "_memory_size", "_names", "_noise", "_origin", "_peers", "_prefix",
        "_reused_name", "busy", "chunk", "chunk_name", "copying", "error", "failed", "name",
        "original", "remembered", "requested", "source",
    )  # fmt: skip

    def __init__(self, name: str, names: Names, memory: Memory, peers: list["Buffer"]) -> None:
        self.name = name
        # A buffer whose chunk a production uses as a value gives every chunk a name of its own.
        # Any other buffer reuses one name.
        self.copying = False
        self.remembered = True  # Whether a chunk that is cleared goes to memory.
        self.chunk_name = self._reused_name = f"{name}-CHUNK0"
        self._prefix = f"{self.chunk_name}-"
        self._names, self._memory, self._peers = names, memory, peers
        self._memory_size = 0
        self.source: Chunk | None = None  # The memory that the chunk was copied from.
        self._noise: float | None = None  # The chunk's permanent noise, if drawn.
        self.original: str | None = None  # The name of the chunk that it was copied from.
        self._origin: object = None  # The visicon entry that the chunk came from, if any.
        self._copied = EMPTY
        self.chunk = EMPTY
        self.requested = self.failed = self.busy = self.error = False

    def put(self, chunk: Slots, original: str | None, requested: bool) -> None:
        """Take a copy of the chunk called `original`, or with None, a new chunk."""
        if self.chunk is not EMPTY:
            self.clear()
            chunk = self._names.resolved(chunk)
        self.chunk = chunk
        self._copied = chunk if original or self.copying else EMPTY
        self.source, self.original = None, original
        self.requested = requested
        self.failed = False
        names = self._names
        self._origin = names.origin(original) if original and names.origins else None
        if self.copying:
            self.chunk_name = names.new("CHUNK" if original is None else original + "-")
            names.made[self.chunk_name] = chunk
            if self._origin:
                names.origins[self.chunk_name] = self._origin
            self._memory_size = len(self._memory.chunks)
        if permanent := self._memory.permanent_noise:
            self._noise = permanent.of_copy(original) if original else None
            if self.copying and self._noise is not None:
                permanent.drawn[self.chunk_name] = self._noise

    def put_unnamed(self, chunk: Slots, original: str | None, requested: bool) -> None:
        """Set the buffer as it would be before any production had made it a copying one."""
        copying, self.copying = self.copying, False
        self.put(chunk, original, requested)
        self.copying, self.chunk_name = copying, self._reused_name
        self._memory_size = len(self._memory.chunks)

    def overwrite(self, chunk: Slots, original: str | None) -> None:
        """Replace the chunk without telling memory. A failure flag stays up."""
        failed = self.failed
        self.erase()
        self.put(self._names.resolved(chunk), original, False)
        self.failed, self.source = failed, self._memory.named.get(original or "")

    def modify(self, changes: Slots) -> None:
        if self.chunk is not EMPTY:
            self.chunk = modified(self.chunk, self._names.resolved(changes))
            if self._memory.orders_slots:
                self.note_emptied_slots()

    def slots_in_order(self) -> list[str]:
        """Return the slots as ACT-R visits them: newest first, then a copy's in their order."""
        added = [slot for slot in reversed(self.chunk) if slot not in self._copied]
        return added + [slot for slot in self._copied if slot in self.chunk]

    def note_emptied_slots(self) -> None:
        """Make a slot that is filled again count as a new one."""
        self._copied = {slot: None for slot in self._copied if slot in self.chunk}

    def state_code(self) -> int:
        """Return a number for all that the queries `buffer`, `state` and `error` read."""
        return (
            (0 if self.chunk is EMPTY else 1)
            + (2 if self.failed else 0)
            + (4 if self.requested else 0)
            + (8 if self.busy else 0)
            + (16 if self.error else 0)
        )

    def holds_copy(self) -> bool:
        """Return whether the chunk is an unchanged copy of another."""
        return self.chunk is self._copied and self.chunk is not EMPTY

    def fail(self, requested: bool = True) -> None:
        """Raise the failure flag, unless the buffer holds a chunk."""
        if self.chunk is EMPTY:
            self.failed = True
            self.requested = requested

    def erase(self) -> None:
        """Empty the buffer without telling memory."""
        if self.copying and self.chunk is not EMPTY:
            self._names.made[self.chunk_name] = self.chunk
        self.chunk = EMPTY
        self.failed = False

    def clear(self) -> None:
        """Send the chunk to memory, where it merges with an equal one or is stored as new."""
        self.failed = False
        chunk = self.chunk
        if chunk is EMPTY:
            return
        if not self.remembered:
            self.erase()
            return
        memory, source = self._memory, self.source
        twin = (
            source if source and source.slots is chunk and source.is_newest else memory.find(chunk)
        )
        has_own_name = self.chunk_name is not self._reused_name
        if not twin and memory.orders_slots:
            chunk = {slot: chunk[slot] for slot in self.slots_in_order()}
        self.chunk = EMPTY
        if twin:
            memory.reference(twin)
            if self._origin:  # A memory stands for the feature of the last chunk to merge into it.
                self._names.origins[twin.name] = self._origin
            if self.copying:
                self._merge_name(twin)
            if memory.on_merge:
                self._announce(memory.on_merge, self.chunk_name, chunk)
            return
        if self.copying:
            self._names.made[self.chunk_name] = chunk
        name = self.chunk_name if has_own_name else self._names.new(self._prefix)
        stored = memory.store(name, chunk)
        if self._origin:
            self._names.origins[name] = self._origin
        if source:
            stored.base_level, stored.lineage = source.base_level, source.lineage
        if (permanent := memory.permanent_noise) and not has_own_name:  # Storing makes a copy.
            permanent.drawn[name] = permanent.draw() if self._noise is None else self._noise
        if memory.on_add:
            self._announce(memory.on_add, name, chunk)

    def _announce(self, hook: Callable[[str], object], name: str, chunk: Slots) -> None:
        """Call a hook, which may look the chunk up by its name."""
        is_temporary = name is self._reused_name
        self._names.made[name] = chunk
        hook(name)
        if is_temporary:
            del self._names.made[name]

    def _merge_name(self, twin: Chunk) -> None:
        name, names = self.chunk_name, self._names
        names.aliases[name] = twin.name
        names.made[twin.name] = twin.slots
        for peer in self._peers:
            if peer.chunk and name in peer.chunk.values():
                peer.chunk = names.resolved(peer.chunk)
        # Only a chunk stored since this one was named can hold its name.
        for stored in self._memory.chunks[self._memory_size :]:
            if name in stored.slots.values():
                self._memory.rewrite(stored, names.resolved(stored.slots))


def reset_buffers(buffers: Iterable[Buffer]) -> None:
    for buffer in buffers:
        buffer.chunk = EMPTY
        buffer.failed = buffer.busy = buffer.error = False
