"""The declarative module: the most active match is retrieved, after a time that depends on it."""

from collections.abc import Callable
from heapq import nlargest
from math import exp, floor
from operator import attrgetter
from typing import Any, ClassVar, Final, NamedTuple

import numpy as np

from workbench.engine.chunks import EMPTY, Tests
from workbench.engine.clock import Event, ms
from workbench.engine.declarative.activation import Activation, Terms
from workbench.engine.declarative.float32 import Float32Activation, float32_latency_ms
from workbench.engine.declarative.memory import Chunk
from workbench.engine.declarative.parameters import MemoryParameters
from workbench.engine.declarative.retrieval_log import RetrievalLog
from workbench.engine.declarative.search import OVERRIDES, Search, Searches
from workbench.engine.module import Core, Module, Service
from workbench.engine.parameters import LARGEST, ParameterGroup
from workbench.engine.trace import LOW, MEDIUM
from workbench.errors import SimulationError
from workbench.language.architecture import BufferKind
from workbench.language.lisp.data import Structure
from workbench.language.values import NUMBERS, TRUE, Value, spell

# ACT-R's 32-bit floats cannot tell apart activations this close, so they count as equal.
TIE: Final = 1e-7
_LARGEST_EXPONENT: Final = 80.0
_DOUBT: Final = 1.5e-6  # How far 32-bit floats can move a latency, as a share of it.


class Retrieval(NamedTuple):
    """Why a request ended as it did."""

    time_ms: int
    request: Tests
    candidates: list[Terms]
    threshold: float
    chunk: str | None
    latency_ms: int


def latency_ms(activation: float, search: Search) -> float:
    """Time = F * exp(-f * A). A failure takes the time of a chunk at the threshold."""
    exponent = -search.params.le * activation
    if not exponent < _LARGEST_EXPONENT:
        raise SimulationError(
            f"A retrieval with activation {activation:g} would take longer than can be counted."
            " Raise :rt or lower :le."
        )
    return search.lf_ms * exp(exponent)


def _delay_ms(seconds: Value) -> int:
    if not 0 <= seconds <= LARGEST:
        problem = f":retrieval-set-hook gave a time of {spell(seconds):.40} s."
        raise SimulationError(f"{problem} Give one from 0 to {LARGEST:,.0f}.")
    return ms(float(seconds))


class Declarative(Module):
    NAME = "DECLARATIVE"
    PARAMETERS: ClassVar[dict[str, type[ParameterGroup]]] = {"Memory": MemoryParameters}
    BUFFERS: ClassVar[dict[str, BufferKind]] = {
        "RETRIEVAL": BufferKind(
            "The chunk that was last recalled. A request searches memory for one.",
            {"RECENTLY-RETRIEVED": (TRUE, None)},
            (":RECENTLY-RETRIEVED", *OVERRIDES),
        )
    }

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.buffer = core.buffers["RETRIEVAL"]
        self.searches = Searches(core.memory, core.names, core.params, core.params.esc)
        self.activation = Activation(core)
        self.float32 = Float32Activation(core, self.activation)
        self.log = RetrievalLog(core, self.searches, self.activation, self.float32)
        self.is_logged = False
        self._hooks = core.lisp.hooks
        self.watcher: Callable[[Retrieval], object] | None = None
        self.started = 0  # Counts requests, so that an observer can tell when there is a new one.
        self.requests["RETRIEVAL"] = Service(self._deliver, self._start, -2000, supersedes=True)
        self._retrieved_at: dict[Chunk, int] = {}
        self._pending: Event | None = None
        self._on_end: Callable[[Chunk | None], None] = self._finish

    def report_outcomes(self, listener: Callable[[bool], None]) -> None:
        """From now on, say whether each retrieval that runs to its end found a chunk."""

        def finish(chunk: Chunk | None) -> None:
            self._finish(chunk)
            listener(chunk is not None)

        self._on_end = finish

    def configure(self) -> None:
        self._finst_span_ms = ms(self.params.declarative_finst_span)
        self.searches.subsymbolic = self.params.esc
        self.is_logged = bool(self.core.keeps_scores or self.params.act or self.params.sact)
        self.activation.configure()
        self.log.configure()
        self.searches.forget()

    def reset(self) -> None:
        self._retrieved_at.clear()
        self.activation.reset()
        if self.log.last:
            self.log.reset()

    def _deliver(self, _: Tests) -> None:
        buffer = self.buffer
        if buffer.busy:
            self.clock.warn("A retrieval event has been aborted by a new request")
            self.clock.cancel(self._pending)
        buffer.busy = True
        buffer.error = False

    def _start(self, request: Tests) -> None:
        clock = self.clock
        self.started += 1
        if clock.trace:
            clock.log(MEDIUM, self.NAME, "start-retrieval")
        search = self.searches.of(request)
        params, hooks = search.params, self._hooks
        if hooks and ":RETRIEVAL-REQUEST-HOOK" in hooks:
            hooks[":RETRIEVAL-REQUEST-HOOK"](Structure("CHUNK-SPEC", search.tests))
        chunks = search.matches()
        if search.recently_retrieved:
            chunks = self.filter_by_finsts(chunks, search.recently_retrieved, search.partial)
        if self.watcher:
            self.activation.terms = []
        best: Chunk | None = None
        first: Chunk | None = None  # The most active, even if it is below the threshold.
        scores: Any = None
        if self.searches.subsymbolic:
            activation = params.rt
            if chunks:
                if self.is_logged:
                    scores = self.log.scores(chunks, search)
                else:
                    scores = self.activation.of_all(chunks, search)
                if len(chunks) == 1:
                    first, top = chunks[0], float(scores[0])
                else:
                    first, top = self._most_active(chunks, scores)
                if top >= activation - TIE:
                    best, activation = first, top
            latency = latency_ms(activation, search)
            delay_ms = floor(latency * (1 - _DOUBT) + 0.5)
            if floor(latency * (1 + _DOUBT) + 0.5) != delay_ms:
                delay_ms = self._borderline_latency_ms(best, activation, search)
        else:
            first = best = self._break_tie(chunks) if chunks else None
            delay_ms = 0
        if self.is_logged:
            self.log.note(search, chunks, scores, best)
        if hooks and ":RETRIEVAL-SET-HOOK" in hooks:
            best, delay_ms = self._hooked_outcome(chunks, first) or (best, delay_ms)
        self._pending = clock.after(delay_ms, self._on_end, best)
        if self.watcher:
            terms = self.activation.terms or [Terms(c.name, 0.0, 0.0, 0.0, 0.0) for c in chunks]
            self.activation.terms = None
            name = best.name if best else None
            self.watcher(Retrieval(clock.now, search.tests, terms, params.rt, name, delay_ms))

    def _most_active(self, chunks: list[Chunk], scores: Any) -> tuple[Chunk, float]:
        if type(scores) is list:
            listed: list[float] = scores
            top: float = max(listed)
            tied = [chunks[at] for at in range(len(chunks)) if listed[at] >= top - TIE]
            tied.reverse()
            best = self._break_tie(tied)
        else:
            top = float(scores.max())
            best = self._break_tie([chunks[at] for at in np.flatnonzero(scores >= top - TIE)[::-1]])
        return best, top

    def _hooked_outcome(
        self, chunks: list[Chunk], first: Chunk | None
    ) -> tuple[Chunk | None, int] | None:
        """Return the chunk and the delay that :retrieval-set-hook decides on, if it does."""
        names = [chunk.name for chunk in sorted(chunks, key=lambda chunk: chunk is not first)]
        results = self._hooks[":RETRIEVAL-SET-HOOK"](tuple(names) or None)
        answers: list[Value] = [result for result in results if result is not None]
        if len(answers) > 1:
            self.clock.alert("multiple set-hook functions returned a value - none used")
        if len(answers) != 1:
            return None
        if type(answers[0]) in NUMBERS:
            return None, _delay_ms(answers[0])
        parts: Value = answers[0] if type(answers[0]) is tuple else ()
        if "." in parts:
            raise SimulationError(":retrieval-set-hook gave a pair. Return (list chunk seconds).")
        if len(parts) != 2 or type(parts[1]) not in NUMBERS:
            return None
        for chunk in [*chunks, *self.core.memory.chunks]:
            if chunk.name == parts[0]:
                return chunk, _delay_ms(parts[1])
        raise SimulationError(
            f":retrieval-set-hook chose {spell(parts[0]):.60}, which is not in memory."
            " Return one of the names that it is given."
        )

    def _borderline_latency_ms(self, chunk: Chunk | None, activation: float, search: Search) -> int:
        if chunk:
            activation = self.float32.redo([chunk], search, [activation])[0]
        return float32_latency_ms(activation, search)

    def _break_tie(self, chunks: list[Chunk]) -> Chunk:
        if len(chunks) == 1:
            return chunks[0]
        return self.random.pick(chunks) if self.params.er else min(chunks, key=attrgetter("name"))

    def _finish(self, chunk: Chunk | None) -> None:
        buffer, clock = self.buffer, self.clock
        buffer.busy = False
        if chunk is None:
            clock.log(LOW, self.NAME, "RETRIEVAL-FAILURE")
            self._announce(None)
            buffer.error = True
            if buffer.chunk is not EMPTY:
                clock.alert(
                    "cannot set the failure flag when there is a chunk in the RETRIEVAL buffer"
                )
            buffer.fail()
            return
        if clock.trace:
            clock.log(MEDIUM, self.NAME, f"RETRIEVED-CHUNK {chunk.name}")
        if self._hooks:
            self._announce(chunk.name)
        if clock.trace:
            clock.log(LOW, self.NAME, f"SET-BUFFER-CHUNK RETRIEVAL {chunk.name}")
        self._retrieved_at[chunk] = clock.now
        buffer.put(chunk.slots, chunk.name, True)
        buffer.source = chunk

    def _announce(self, name: str | None) -> None:
        if hook := self._hooks.get(":RETRIEVED-CHUNK-HOOK"):
            hook(name)

    def finsts(self) -> dict[Chunk, int]:
        """The chunks that are marked as recently retrieved, newest first."""
        marks, oldest = self._retrieved_at, self.clock.now - self._finst_span_ms
        newest = nlargest(self.params.declarative_num_finsts, marks, key=marks.__getitem__)
        self._retrieved_at = {chunk: marks[chunk] for chunk in newest if marks[chunk] >= oldest}
        return self._retrieved_at

    def filter_by_finsts(
        self, chunks: list[Chunk], wanted: Value, partial: bool = False
    ) -> list[Chunk]:
        marked = self.finsts()
        if wanted == "RESET":
            marked.clear()
            return chunks
        if wanted != TRUE:
            return [chunk for chunk in chunks if chunk not in marked]
        # ACT-R takes these in the order of their marks, which partial matching reverses.
        return [chunk for chunk in (marked if partial else reversed(marked)) if chunk in chunks]

    def query(self, buffer: str, name: str) -> Value:
        held = self.buffer
        has_drifted = not held.source and self.core.slots_of(held.original) != held.chunk
        if has_drifted or not held.holds_copy():
            return "NONE"  # Without an unchanged copy of a chunk, neither t nor nil holds.
        return TRUE if held.source in self.finsts() else None
