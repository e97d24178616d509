"""Declarative memory as one episode leaves it to the next."""

from array import array
from fractions import Fraction
from typing import Any, NamedTuple, Self

from workbench.engine import Simulation
from workbench.errors import SimulationError
from workbench.language.values import Slots, Text, Value


class _KeptChunk(NamedTuple):
    position: int
    slots: Slots | None  # None for a chunk of the model's text.
    created: float
    uses: float
    references: list[float]
    base_level: float | None
    lineage: int


class KeptMemory(NamedTuple):
    """What episodes have added to the model's own memory. Time goes on, so that it fades."""

    time_ms: int
    chunks: list[_KeptChunk]
    noise: dict[str, float]  # Permanent noise, by chunk.

    @classmethod
    def of(cls, simulation: Simulation) -> Self:
        """Return the memory as it is now.

        Stored chunks are renamed, as each episode reuses the names.
        """
        memory = simulation.memory
        changed = memory.changed()
        renamed = {c.name: _name(c.position) for c in changed if c.name not in memory.named}
        chunks = [
            _KeptChunk(
                c.position,
                {s: renamed.get(v, v) for s, v in c.slots.items()} if c.name in renamed else None,
                c.created,
                c.count,
                c.references.tolist(),
                c.base_level,
                c.lineage,
            )
            for c in changed
        ]
        drawn = memory.permanent_noise.drawn if memory.permanent_noise else {}
        noise = {
            renamed.get(name, name): value
            for name, value in drawn.items()
            if name in renamed or name in memory.named
        }
        return cls(simulation.clock.now, chunks, noise)

    def put_into(self, simulation: Simulation) -> None:
        """Put this memory into a simulation that has just been reset to `time_ms`."""
        memory, made = simulation.memory, simulation.core.names.made
        if len(memory.chunks) > len(memory.named):
            raise SimulationError(
                "Memory cannot be kept, as the model stores chunks anew at each reset."
                " Move its add-dm above any form that draws a number or calls a command."
            )
        for position, slots, created, uses, references, base_level, lineage in self.chunks:
            if slots is None:
                memory.reference(chunk := memory.chunks[position])  # So that a reset undoes this.
            else:
                if (twin := memory.find(slots)) and twin.name not in memory.named:
                    twin.is_newest = False
                chunk = memory.store(_name(position), slots)
                chunk.created, chunk.base_level, chunk.lineage = created, base_level, lineage
                made[chunk.name] = slots
            chunk.count, chunk.references = uses, array("d", references)
        if memory.permanent_noise:
            memory.permanent_noise.drawn.update(self.noise)

    def as_data(self) -> list[Any]:
        """Return it as data that JSON can hold."""
        chunks = [[t.position, _slots(t.slots, to_plain), *t[2:]] for t in self.chunks]
        return [self.time_ms, chunks, self.noise]

    @classmethod
    def in_state(cls, state: dict[str, Any]) -> Self | None:
        """Return the memory in an environment's saved state, or None if there is none."""
        if not state.get("memory"):
            return None
        time_ms, chunks, noise = state["memory"]
        return cls(
            time_ms, [_KeptChunk(t[0], _slots(t[1], from_plain), *t[2:]) for t in chunks], noise
        )


def _name(position: int) -> str:
    return f"KEPT#{position}"


def _slots(slots: Slots | None, convert: Any) -> Slots | None:
    return slots and {slot: convert(value) for slot, value in slots.items()}


def to_plain(value: Value) -> Any:
    """Return a slot's value as JSON can hold it."""
    match value:
        case Text():
            return {"text": value.spelling}
        case Fraction():
            return {"ratio": str(value)}
        case tuple():
            return list(map(to_plain, value))
    return value


def from_plain(plain: Any) -> Value:
    match plain:
        case {"text": spelling}:
            return Text(spelling)
        case {"ratio": ratio}:
            return Fraction(*map(int, ratio.split("/")))
        case list():
            return tuple(map(from_plain, plain))
    return plain
