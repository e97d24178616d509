"""Blending: a retrieval whose result is a compromise between all the chunks that match.

Blended numbers end up in slots, where they are printed and compared, so the sums here are made
in 32-bit floats and in ACT-R's order.
"""

from collections.abc import Sequence
from math import log, sqrt
from typing import ClassVar

import numpy as np

from workbench.engine.chunks import Tests
from workbench.engine.clock import Action, Event
from workbench.engine.declarative.float32 import Floats32, exp, float32_latency_ms, sum_in_order
from workbench.engine.declarative.memory import Chunk
from workbench.engine.declarative.retrieval import Declarative, latency_ms
from workbench.engine.declarative.search import Search
from workbench.engine.module import Core, Module, Service
from workbench.engine.parameters import ParameterGroup, number
from workbench.engine.trace import LOW, MEDIUM
from workbench.errors import SimulationError
from workbench.language.architecture import ANY, BufferKind
from workbench.language.values import NUMBERS, Slots, Value, names_a_chunk, single, widen

_IGNORED, _NOT_GENERALIZED = ":IGNORE-SLOTS", ":DO-NOT-GENERALIZE"
_SAFE_EXPONENT = 80  # A little below where exp() leaves the range of a 32-bit float.


def recall_probabilities(activations: Floats32, temperature: float) -> Floats32:
    """p_i = exp(A_i / T) / sum of exp(A_j / T)."""
    weights = exp((activations - activations.max()) / np.float32(temperature))
    return weights / sum_in_order(weights)


def match_score(activations: Floats32) -> float:
    """M = ln(sum of exp(A_i)): the activation of the blend."""
    top = float(activations.max())
    shift = top if abs(top) > _SAFE_EXPONENT else 0.0
    return single(log(sum_in_order(exp(activations - shift))) + shift)


class BlendingParameters(ParameterGroup):
    tmp: float | None = number(None, "Blending temperature", "By default sqrt(2) * :ans.", gt=0)


class Blending(Module):
    NAME = "BLENDING"
    PARAMETERS: ClassVar[dict[str, type[ParameterGroup]]] = {"Blending": BlendingParameters}
    BUFFERS: ClassVar[dict[str, BufferKind]] = {
        "BLENDING": BufferKind(
            "A consensus of all the chunks in memory that fit a request.",
            request_parameters=(_IGNORED, _NOT_GENERALIZED),
            slots=(ANY,),
        )
    }

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        declarative = core.modules["RETRIEVAL"]
        assert isinstance(declarative, Declarative)
        self._searches, self._activation = declarative.searches, declarative.activation
        self._float32 = declarative.float32
        self.buffer = core.buffers["BLENDING"]
        self.requests["BLENDING"] = Service(self._deliver)
        declared = reversed(list(enumerate(core.model.notes.slot_order)))
        self._slot_places = {slot: at for at, slot in declared}  # ACT-R blends in this order.
        self._pending: Event | None = None

    def configure(self) -> None:
        self._temperature = self.params.tmp or widen(sqrt(2)) * widen(self.params.ans or 0.0)

    def _deliver(self, request: Tests) -> None:
        if self.buffer.busy:
            self.clock.warn("A blending event has been aborted by a new request")
            self.clock.cancel(self._pending)
        self.buffer.busy = True
        self.buffer.error = False
        self._pending = self.clock.after(0, self._start, request, -3000)

    def _start(self, request: Tests) -> None:
        self.clock.log(MEDIUM, self.NAME, "START-BLENDING")
        if not self._temperature:
            self.clock.warn("Blending requires :tmp or :ans to be set - assuming default of 1.")
        search = self._searches.of(request)
        try:
            with np.errstate(over="raise", invalid="raise"):
                self._pending = self._attempt(search)
        except ArithmeticError:
            raise SimulationError(
                f"The blend at {self.clock.now / 1000} s needs a number too large to hold."
                " Raise :tmp, or use smaller activations and slot values."
            ) from None

    def _attempt(self, search: Search) -> Event:
        """Decide the outcome, and queue it."""
        chunks = self._candidates(search)
        if not chunks:
            return self._after_latency(search, self.params.rt, self._fail, LOW)
        activations = self._float32.redo(chunks, search, self._activation.of_all(chunks, search))
        score = match_score(activations)
        p = recall_probabilities(activations, self._temperature or 1.0)
        blend = self._blend([chunk.slots for chunk in chunks], p, search.tests)
        if score < self.params.rt:
            return self._after_latency(search, self.params.rt, self._fail, MEDIUM)
        return self._after_latency(search, score, self._complete, blend)

    def _candidates(self, search: Search) -> list[Chunk]:
        """The order decides each chunk's noise. It is mostly the opposite of a retrieval's."""
        compares = any(modifier not in ("=", "-") for modifier, _, _ in search.tests)
        return search.matches() if search.partial and compares else search.matches()[::-1]

    def _after_latency(
        self, search: Search, activation: float, action: Action, argument: object
    ) -> Event:
        latency_ms(activation, search)  # Refuses one that is too long.
        return self.clock.after(float32_latency_ms(activation, search), action, argument)

    def _fail(self, detail: int) -> None:
        self.clock.log(detail, self.NAME, "BLENDING-FAILURE")
        self.buffer.busy = False
        self.buffer.error = True
        self.buffer.fail()

    def _complete(self, blend: Slots) -> None:
        self.clock.log(MEDIUM, self.NAME, "BLENDING-COMPLETE")
        self.buffer.busy = False
        self.clock.after(0, self._set_buffer, blend, -1000)

    def _set_buffer(self, blend: Slots) -> None:
        self.set_buffer(self.buffer, self.names.resolved(blend), None, True)

    def _blend(self, chunks: list[Slots], p: Floats32, request: Tests) -> Slots:
        blend = {slot: value for modifier, slot, value in request if modifier == "="}
        ignored, not_generalized = (_listed(blend, name) for name in (_IGNORED, _NOT_GENERALIZED))
        held = dict.fromkeys(slot for chunk in chunks for slot in chunk)
        for slot in sorted(held, key=lambda slot: self._slot_places.get(slot, -1)):
            if slot not in blend and slot not in ignored:
                values = [chunk[slot] for chunk in chunks if slot in chunk]
                weights = p if len(values) == len(chunks) else p[[slot in c for c in chunks]]
                blend[slot] = self._value(values, weights, slot not in not_generalized)
        return {slot: value for slot, value in blend.items() if value is not None}

    def _value(self, values: list[Value], p: Floats32, generalize: bool) -> Value:
        """Average numbers. Otherwise take the V with the least sum of p_i * sim(V, v_i)^2."""
        if NUMBERS.issuperset(map(type, values)):
            return single(sum_in_order(p * np.array(values, np.float32)))
        distinct = list(dict.fromkeys(reversed(values)))[::-1]  # Each in its last place.
        place = {value: at for at, value in enumerate(distinct)}
        places = np.array([place[value] for value in values])

        def error(candidate: Value) -> float:
            similarities = [self._activation.similarity(candidate, value) for value in distinct]
            return float(sum_in_order(p * np.array(similarities, np.float32)[places] ** 2))

        are_chunks = all(map(names_a_chunk, distinct))
        choices = self._related(distinct) if generalize and are_chunks else distinct
        return min(choices, key=error, default=None)

    def _related(self, names: Sequence[str]) -> list[Value]:
        """The stored chunks that have all the slots which these chunks share."""
        shared = set.intersection(*(set(self.core.slots_of(name) or ()) for name in names))
        filled = [("-", slot, None) for slot in sorted(shared)]
        exactly = "=", ":MP-VALUE", None  # :mp would change the order.
        search = self._searches.of((*filled, exactly))
        return [chunk.name for chunk in search.matches()]


def _listed(request: Slots, parameter: str) -> tuple[Value, ...]:
    """Take a request parameter, whose value is a list of slots, out of the request."""
    value = request.pop(parameter, None) or ()
    if not isinstance(value, tuple):
        raise SimulationError(
            f"A blending request's {parameter.lower()} is not a list. Write it like (slot slot)."
        )
    return value
