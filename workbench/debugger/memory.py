"""Searching declarative memory, and following one chunk's activation through a run."""

from math import inf
from typing import NamedTuple

from workbench.debugger.replay import Replay
from workbench.engine import Simulation
from workbench.engine.declarative.memory import Chunk
from workbench.errors import WorkbenchError
from workbench.language.values import spell

MOST_LISTED = 500
_SAMPLES = 400
_MOST_POINTS = 5000  # Beyond this, the jump at each use is no longer sampled by itself.


class ChunkView(NamedTuple):
    name: str
    slots: str
    activation: float  # Base level and spreading, without noise.
    uses: float
    created_s: float


class MemorySearch(NamedTuple):
    chunks: list[ChunkView]  # The first few hundred.
    matching: int
    stored: int


class ActivationCurve(NamedTuple):
    """A chunk's activation over a run, from when it enters memory."""

    chunk: str
    seconds: list[float]
    base_level: list[float]
    activation: list[float]  # With spreading.
    threshold: float | None  # None without :esc, when activation plays no part.


def search_memory(simulation: Simulation, query: str) -> MemorySearch:
    """Find the chunks that have every word of the query in their name, a slot or a value."""
    found = chunks = simulation.memory.chunks
    for word in query.lower().split():
        parts = {part for chunk in found for pair in chunk.slots.items() for part in pair}
        wanted = {part for part in parts if word in spell(part).lower()}
        found = [
            chunk
            for chunk in found
            if word in chunk.name.lower()
            or not (wanted.isdisjoint(chunk.slots.values()) and wanted.isdisjoint(chunk.slots))
        ]
    listed = [
        ChunkView(
            spell(chunk.name),
            ",  ".join(f"{spell(slot)} {spell(value)}" for slot, value in chunk.slots.items()),
            simulation.activation_of(chunk).activation,
            chunk.count,
            chunk.created / 1000,
        )
        for chunk in found[:MOST_LISTED]
    ]
    return MemorySearch(listed, len(found), len(chunks))


class _Sampler:
    def __init__(self, simulation: Simulation, name: str, start_ms: int, end_ms: int) -> None:
        params = simulation.program.params
        self.curve = ActivationCurve(spell(name), [], [], [], params.rt if params.esc else None)
        self._simulation, self._name, self._end_ms = simulation, name, end_ms
        self._stride_ms, self._next_ms = max(1, (end_ms - start_ms) // _SAMPLES), start_ms
        self._chunk: Chunk | None = None
        self._searched, self._uses = 0, 0.0
        self._next_event: object = None  # At the last call.

    def between_events(self) -> None:
        """Sample up to the next event, as memory and the buffers stay as they are until then."""
        clock = self._simulation.clock
        # Just after an event, conflict resolution is still to come, and may add an earlier one.
        is_settled = self._next_event is None or any(e is self._next_event for e in clock.queue)
        self._next_event = clock.queue[0] if clock.queue else None
        if chunk := self._chunk or self._find():
            if chunk.count != self._uses and len(self.curve.seconds) < _MOST_POINTS:
                self._uses = chunk.count
                self.sample(clock.now)
            self._next_ms = max(self._next_ms, clock.now)
            until_ms = min(clock.queue[0][0] if clock.queue else inf, self._end_ms)
            while is_settled and self._next_ms < until_ms:
                self.sample(self._next_ms)
                self._next_ms += self._stride_ms

    def _find(self) -> Chunk | None:
        chunks = self._simulation.memory.chunks
        if len(chunks) > self._searched:
            new, self._searched = chunks[self._searched :], len(chunks)
            self._chunk = next((chunk for chunk in new if chunk.name == self._name), None)
        return self._chunk

    def sample(self, time_ms: int) -> None:
        if self._chunk:
            clock = self._simulation.clock
            now, clock.now = clock.now, time_ms
            terms = self._simulation.activation_of(self._chunk)
            clock.now = now
            self.curve.seconds.append(time_ms / 1000)
            self.curve.base_level.append(terms.base_level)
            self.curve.activation.append(terms.activation)


def activation_curve(replay: Replay, name: str, start_ms: int, end_ms: int) -> ActivationCurve:
    simulation = replay.playback.simulation
    sampler = _Sampler(simulation, name.upper(), start_ms, end_ms)
    if replay.watch_all(sampler.between_events):
        sampler.sample(end_ms)
    if not sampler.curve.seconds:
        raise WorkbenchError(f"No chunk called {name} is in memory during this run.")
    return sampler.curve
