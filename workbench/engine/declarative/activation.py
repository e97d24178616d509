"""The activation equation and its terms: A = B + S + P + noise."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from math import log
from typing import Any, Final, NamedTuple, TypeAlias

import numpy as np

from workbench.engine.buffers import Buffer
from workbench.engine.declarative.candidates import (
    YOUNGEST_S,
    Candidates,
    Columns,
    Many,
    Number,
    One,
)
from workbench.engine.declarative.memory import Chunk, Memory, MemoryView
from workbench.engine.declarative.parameters import EVERY_USE
from workbench.engine.declarative.search import RequestParameters, Search, request_parameters
from workbench.engine.module import Core
from workbench.language.lisp.data import Structure
from workbench.language.values import Value, names_a_chunk

_WEAKEST: Final = 1e-300  # Keeps the logarithm defined, whatever history a chunk is given.
_MANY: Final = 48  # From this many candidates on, arrays are faster.
_NEVER: Final = 2**40  # A position that no chunk has.
# ACT-R sums over the buffers in this order, after any others.
_SOURCE_ORDER: Final = """BLENDING TEMPORAL IMAGINAL VOCAL AURAL-LOCATION AURAL MANUAL
VISUAL-LOCATION VISUAL GOAL RETRIEVAL""".split()

# With any of these, activation is computed term by term, in the order of ACT-R's calls.
_TERM_HOOKS: Final = frozenset(
    """:BL-HOOK :SPREADING-HOOK :W-HOOK :PARTIAL-MATCHING-HOOK :NOISE-HOOK
    :ACTIVATION-OFFSETS""".split()
)

_NO_SIMILARITIES: Final[dict[Value, float]] = {}

Strength: TypeAlias = Callable[[float, int, int], float]


class Terms(NamedTuple):
    """One candidate's activation, term by term."""

    chunk: str
    base_level: float
    spreading: float
    mismatch: float
    noise: float

    @property
    def activation(self) -> float:
        return self.base_level + self.spreading + self.mismatch + self.noise


class Share(NamedTuple):
    """What one source adds to a chunk's spreading, or one tested slot to its mismatch."""

    buffer: str | None  # None for a slot of the request.
    slot: str
    value: Value
    weight: float  # W_j, or the mismatch penalty.
    strength: float  # S_ji, or the similarity.

    @property
    def amount(self) -> float:
        return self.weight * self.strength


def learned_base_level(i: Candidates, now_ms: int, d: float, kept: int) -> Number:
    """B_i = ln(sum of t_j^-d) over the ages t_j of the n uses of a chunk that is L seconds old.

    Only the times of the newest `kept` uses are known, as :ol decides.
    """
    n, created_ms = i.history()
    life = (now_ms - created_ms) / 1000
    if not kept:  # As though the uses were evenly spread.
        return i.log(n / (1 - d)) - d * i.log(i.at_least(life, YOUNGEST_S))
    total = i.strength_of_uses(now_ms, d)
    if kept < EVERY_USE:  # The newest k uses are exact; the older ones are evenly spread.
        t_k = (now_ms - i.oldest_reference()) / 1000
        spread = (life ** (1 - d) - t_k ** (1 - d)) / ((1 - d) * i.at_least(life - t_k, YOUNGEST_S))
        total = total + i.at_least(n - kept, 0) * spread
    return i.log(i.at_least(total, _WEAKEST))


def associative_strength(mas: float, fan: int, holdings: int) -> float:
    """S_ji = S - ln(fan_ji), where j fills `fan` slots of memory and `holdings` of them in i."""
    return mas - log((1 + fan) / holdings)


def _sum(shares: list[Share]) -> float:
    return sum([share.amount for share in shares], 0.0)


class Fans(MemoryView):
    """How many slots of memory hold each value."""

    def __init__(self, memory: Memory) -> None:
        super().__init__(memory)
        self.of: Counter[Value] = Counter()

    def add(self, chunk: Chunk) -> None:
        for value in chunk.slots.values():
            self.of[value] += 1

    def remove(self, chunk: Chunk) -> None:
        for value in chunk.slots.values():
            self.of[value] -= 1
            if not self.of[value]:
                del self.of[value]


class Activation:
    """Scores the candidates of a request."""

    def __init__(self, core: Core) -> None:
        self._clock, self._random, self._of_model = core.clock, core.random, core.params
        self.params = request_parameters(core.params)  # Of a request that overrides none.
        self._buffers, self._hooks = core.buffers, core.lisp.hooks
        self._caches_similarities = False
        self.revision = 0  # Counts the times that a similarity may have changed.
        self.weights: list[tuple[Buffer, float]] = []
        self.similarities: dict[Value, dict[Value, float]] = {}
        self._from_hook: dict[Value, dict[Value, float | None]] = {}
        self.associations: dict[Value, dict[int, float]] = {}  # Set by hand: source, lineage.
        self._memory, self._lisp = core.memory, core.lisp
        # Chunks that are stored while :mas is not set take no part in spreading.
        self.spreading_since = _NEVER if core.params.mas is None else 0
        self.terms: list[Terms] | None = None  # While this is a list, each score is added to it.
        self._fans = Fans(core.memory)
        self._columns = Columns(core.memory)
        self._one = One()
        self._recent: dict[int, Many] = {}

    def configure(self) -> None:
        """Read the parameters, and the buffers' source activations among them."""
        self.params = request_parameters(self._of_model)
        self._caches_similarities = self._of_model.cache_sim_hook_results
        others = [name for name in reversed(self._buffers) if name not in _SOURCE_ORDER]
        self.weights = [
            (self._buffers[name], weight)
            for name in [*others, *_SOURCE_ORDER]
            if (weight := self._of_model.sources.get(name))
        ]

    def reset(self) -> None:
        if self._from_hook:
            self._from_hook.clear()
            self.note_similarities()

    def note_similarities(self) -> None:
        """Take note that similarities have changed."""
        self.revision += 1

    def note_history(self) -> None:
        """Take note that chunks have been given other base levels or creation times."""
        self._recent.clear()
        self._columns.created.rewind(0)
        self._columns.base_level.rewind(0)

    def of_all(self, chunks: list[Chunk], search: Search) -> Any:
        """Return the activations of the candidates: a list if they are few, else an array."""
        if self._hooks and (self.is_hooked() or ":SJI-HOOK" in self._hooks):
            return [self._hooked_total(chunk, search) for chunk in chunks]
        params = search.params
        sources = self.sources() if params.mas is not None else ()
        if sources and self._clock.trace and params.nsji == "warn":
            held = [j for _, own in self.sources_in_order() for j in own]
            self._warn_of_negative_strengths(chunks, held, params)
        # Permanent noise and hooks draw between the other draws, so they go chunk by chunk.
        if len(chunks) < _MANY or self._memory.permanent_noise or self._hooks:
            one = self._one
            return [self._total(one, search, sources) for one.chunk in chunks]
        return self._total(self.many(chunks), search, sources)

    def is_hooked(self) -> bool:
        """Return whether the model's own functions replace whole terms of the equation."""
        return not _TERM_HOOKS.isdisjoint(self._hooks)

    def _hooked_total(self, chunk: Chunk, search: Search) -> float:
        params, own, name = search.params, self._lisp.number_from, chunk.name
        _, base, spreading, _, _ = self._resting_terms(chunk, params, warns=True)
        mismatch: float | None = 0.0
        if search.partial:
            mismatch = own(":PARTIAL-MATCHING-HOOK", name, Structure("CHUNK-SPEC", search.tests))
        if mismatch is None:
            mismatch = _sum(self.mismatch_shares(chunk, search))
        if (noise := own(":NOISE-HOOK", name)) is None:
            noise = self._random.noise(params.ans) if params.ans else 0.0
            if self._memory.permanent_noise:
                noise += self._memory.permanent_noise.of(name)
        offset = own(":ACTIVATION-OFFSETS", name) or 0.0
        if self.terms is not None:
            self.terms.append(Terms(name, base + offset, spreading, mismatch, noise))
        return base + spreading + mismatch + noise + offset

    def _resting_terms(self, chunk: Chunk, params: RequestParameters, warns: bool) -> Terms:
        own, name = self._lisp.number_from, chunk.name
        if (base := own(":BL-HOOK", name)) is None:
            self._one.chunk = chunk
            base = self.base_level(self._one, params)
        spreading = 0.0 if params.mas is None else own(":SPREADING-HOOK", name)
        if spreading is None:
            spreading = _sum(self.source_shares(chunk, params, warns))
        return Terms(name, base, spreading, 0.0, 0.0)

    def source_shares(
        self, chunk: Chunk, params: RequestParameters, warns: bool = False
    ) -> list[Share]:
        """Return the parts of a chunk's spreading activation, one for each source."""
        one, own, shares = One(), self._lisp.number_from, []
        one.chunk = chunk
        for buffer, total in self.weights if params.mas is not None else []:
            slots = [slot for slot in buffer.slots_in_order() if names_a_chunk(buffer.chunk[slot])]
            for slot in slots:
                j = buffer.chunk[slot]
                if (s_ji := own(":SJI-HOOK", j, chunk.name)) is None:
                    s_ji = self._stored_association(one, j, params, associative_strength)
                    if warns and self._clock.trace and params.nsji == "warn":
                        self._warn_of_negative_strengths([chunk], [j], params)
                w = own(":W-HOOK", buffer.name, slot)
                shares.append(
                    Share(buffer.name, slot, j, total / len(slots) if w is None else w, s_ji)
                )
        return shares

    def mismatch_shares(self, chunk: Chunk, search: Search) -> list[Share]:
        """Return the parts of a chunk's mismatch, one for each slot that may match partly."""
        one, params = One(), search.params
        one.chunk = chunk
        return [
            Share(None, test[1], test[2], params.mp or 0.0, self.match(one, test, params))
            for test in search.soft
        ]

    def many(self, chunks: list[Chunk]) -> Many:
        many = self._recent.get(id(chunks))
        if many is None:
            if len(self._recent) > 8:
                self._recent.clear()
            many = self._recent[id(chunks)] = Many(chunks, self._columns)
        return many

    def without_noise(self, i: Candidates, search: Search) -> Number:
        params = search.params
        spreading = 0.0 if params.mas is None else self.spreading(i, self.sources(), params)
        return self.base_level(i, params) + spreading + self._mismatch(i, search)

    def at_rest(self, chunk: Chunk) -> Terms:
        """Return a chunk's activation now, without a request and without noise."""
        if self._hooks:
            terms = self._resting_terms(chunk, self.params, warns=False)
            offset = self._lisp.number_from(":ACTIVATION-OFFSETS", chunk.name) or 0.0
            return terms._replace(base_level=terms.base_level + offset)
        one, params = self._one, self.params
        one.chunk = chunk
        spreading = 0.0 if params.mas is None else self.spreading(one, self.sources(), params)
        return Terms(chunk.name, self.base_level(one, params), spreading, 0.0, 0.0)

    def _total(self, i: Candidates, search: Search, sources: Any) -> Number:
        params = search.params
        base = self.base_level(i, params)
        spreading = self.spreading(i, sources, params) if sources else 0.0
        mismatch = self._mismatch(i, search) if search.soft else 0.0
        noise = i.noise(self._random, params.ans) if params.ans else 0.0
        if self._memory.permanent_noise and isinstance(i, One):
            noise += self._memory.permanent_noise.of(i.chunk.name)
        if self.terms is not None:
            chunks = [i.chunk] if isinstance(i, One) else i.chunks
            table = np.broadcast_arrays(base, spreading, mismatch, noise)
            columns = (np.atleast_1d(column).tolist() for column in table)
            self.terms += map(Terms, [chunk.name for chunk in chunks], *columns)
        return base + spreading + mismatch + noise

    def base_level(self, i: Candidates, params: RequestParameters) -> Number:
        if params.bll is None:
            return i.fixed_base_level(params.blc)
        kept = self._memory.kept_references
        now_ms = self._clock.now - self._memory.origin_ms
        return params.blc + learned_base_level(i, now_ms, params.bll, kept)

    def sources(self) -> list[tuple[str, float]]:
        """The chunks j in the buffers' slots. Those of one buffer share its weight W equally."""
        sources = []
        for buffer, weight in self.weights:
            held = [j for j in buffer.chunk.values() if names_a_chunk(j)]
            sources += [(j, weight / len(held)) for j in held]
        return sources

    def sources_in_order(self) -> list[tuple[float, list[str]]]:
        """Each buffer's weight and sources, as ACT-R visits them."""
        return [
            (
                weight,
                [j for slot in buffer.slots_in_order() if names_a_chunk(j := buffer.chunk[slot])],
            )
            for buffer, weight in self.weights
        ]

    def spreading(
        self, i: Candidates, sources: list[tuple[str, float]], p: RequestParameters
    ) -> Number:
        """S_i = sum of W_j * S_ji over the sources j."""
        total: Number = 0.0
        for j, weight in sources:
            total = total + weight * self.association(i, j, p, associative_strength)
        return total

    def association(
        self, i: Candidates, j: str, p: RequestParameters, equation: Strength
    ) -> Number:
        """S_ji, which is computed unless it was set by hand or a hook gives it."""
        s_ji = self._stored_association(i, j, p, equation)
        if self._hooks and ":SJI-HOOK" in self._hooks:
            s_ji = i.by_name(partial(self._lisp.number_from, ":SJI-HOOK", j), s_ji)
        return s_ji

    def strength_between(self, j: str, chunk: Chunk) -> float:
        """Return S_ji as the command `sji` does."""
        one = One()
        one.chunk = chunk
        return float(self.association(one, j, self.params, associative_strength))

    def _stored_association(
        self, i: Candidates, j: str, p: RequestParameters, equation: Strength
    ) -> Number:
        strength = self._strength(j, p, p.nsji is not True, equation)
        s_ji = i.by_holdings(j, self.spreading_since, strength)
        return i.by_lineage(self.associations[j], s_ji) if j in self.associations else s_ji

    def _strength(
        self,
        j: str,
        params: RequestParameters,
        floor: bool,
        equation: Strength = associative_strength,
    ) -> Callable[[int], float]:
        fans = self._fans
        if fans.size != len(fans.chunks):
            fans.size = max(fans.size, self.spreading_since)
            fans.catch_up()
        mas, fan = params.mas or 0.0, fans.of.get(j, 0)
        if j in self._memory.named and self._memory.named[j].position < self.spreading_since:
            fan = max(fan - 1, 0)  # Stored before :mas was set, it does not count itself.
        if floor:
            return lambda holdings: max(0.0, equation(mas, fan, holdings))
        return lambda holdings: equation(mas, fan, holdings)

    def _mismatch(self, i: Candidates, search: Search) -> Number:
        """P_i = sum of P * M_li over the requested slots l, where M is a similarity."""
        params = search.params
        total: Number = 0.0
        for test in search.soft:
            total = total + self.match(i, test, params)
        return params.mp * total if params.mp else 0.0

    def match(
        self, i: Candidates, test: tuple[str, str, Value], params: RequestParameters
    ) -> Number:
        """M_li for one test of a request."""
        modifier, slot, wanted = test
        if isinstance(i, One) and modifier == "=":  # The commonest case needs no table.
            return self.similarity(wanted, i.chunk.slots.get(slot))
        if ":SIM-HOOK" in self._hooks:
            chunks = [i.chunk] if isinstance(i, One) else i.chunks
            values = dict.fromkeys([chunk.slots.get(slot) for chunk in chunks])
            similar = {value: self.similarity(wanted, value) for value in values}
        else:
            similar = {wanted: params.ms, **self.similarities.get(wanted, _NO_SIMILARITIES)}
        if modifier == "=":
            return i.by_value(slot, similar, params.md)
        # Being what was asked against is the greatest difference.
        alike = {value: params.md for value, m in similar.items() if m == params.ms}
        return i.by_value(slot, alike, 0.0)

    def similarity(self, a: Value, b: Value) -> float:
        if self._hooks and (own := self.hooked_similarity(a, b)) is not None:
            return own
        if (given := self.similarities.get(a, _NO_SIMILARITIES).get(b)) is not None:
            return given
        return self.params.ms if a == b else self.params.md

    def may_be_alike(self, a: Value, b: Value) -> bool:
        """Return False if two values stay as different as can be, until the next `revision`."""
        may_vary = ":SIM-HOOK" in self._hooks and not self._caches_similarities
        is_empty = a is None or b is None
        return not is_empty and (may_vary or self.similarity(a, b) > self.params.md)

    def hooked_similarity(self, a: Value, b: Value) -> float | None:
        if ":SIM-HOOK" not in self._hooks:
            return None
        if not self._caches_similarities:
            return self._lisp.number_from(":SIM-HOOK", a, b)
        if (known := self._from_hook.get(a)) is None:
            known = self._from_hook[a] = {}
        if b not in known:
            known[b] = self._lisp.number_from(":SIM-HOOK", a, b)
        return known[b]

    def _warn_of_negative_strengths(
        self, chunks: list[Chunk], held: list[str], params: RequestParameters
    ) -> None:
        strengths = [(j, self._strength(j, params, floor=False)) for j in held]
        weak = [(j, strength) for j, strength in strengths if strength(1) < 0]
        one = self._one
        for one.chunk in chunks if weak else ():
            for j, strength in weak:
                by_hand = one.chunk.lineage in self.associations.get(j, ())
                if not by_hand and one.by_holdings(j, self.spreading_since, strength) < 0:
                    self._clock.warn(
                        f"Calculated Sji value between {j} and {one.chunk.name} is negative,"
                        " but using a value of 0."
                    )
