"""Finds the chunks that a request could retrieve, without looking at the rest of memory."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, fields
from math import log
from typing import Final, TypeAlias

from workbench.engine.chunks import Names, Tests
from workbench.engine.clock import ms
from workbench.engine.declarative.memory import Chunk, Memory, MemoryView
from workbench.engine.declarative.parameters import EVERY_USE, MemoryParameters
from workbench.engine.parameters import updated
from workbench.errors import SettingError, SimulationError
from workbench.language.values import NUMBERS, Value

OVERRIDES: Final = (":RT-VALUE", ":MP-VALUE", ":LF-VALUE", ":ANS-VALUE", ":BLL-VALUE", ":MAS-VALUE")
_MOST_SEARCHES: Final = 20_000

_ORDERINGS: Final[dict[str, Callable[[Value, Value], bool]]] = {
    "<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge,
}  # fmt: skip

Key: TypeAlias = tuple[Value, ...]
Shape: TypeAlias = tuple[tuple[str, ...], frozenset[str], frozenset[str], bool]


def passes(modifier: str, actual: Value, wanted: Value) -> bool:
    """Apply one slot test. An absent slot's value is None."""
    if modifier == "=":
        return bool(actual == wanted)
    if modifier == "-":
        return bool(actual != wanted)
    numbers = type(actual) in NUMBERS and type(wanted) in NUMBERS
    return numbers and _ORDERINGS[modifier](actual, wanted)


class Groups(MemoryView):
    """Numbers each set of slots by its first appearance. ACT-R draws noise group by group."""

    def __init__(self, memory: Memory) -> None:
        super().__init__(memory)
        self._first: dict[frozenset[str], int] = {}
        self.by_position: list[int] = []

    def add(self, chunk: Chunk) -> None:
        self.by_position.append(self._first.setdefault(frozenset(chunk.slots), chunk.position))

    def remove(self, chunk: Chunk) -> None:
        if self.by_position.pop() == chunk.position:
            self._first.popitem()


class ChunkIndex(MemoryView):
    """The chunks that have some slots and lack others, filed by the values of the key slots."""

    def __init__(self, memory: Memory, shape: Shape, groups: Groups) -> None:
        super().__init__(memory)
        self.shape = shape
        self._key_slots, self._filled, self._absent, self._oldest_first = shape
        self._groups = groups
        self._filed: dict[Key, list[Chunk]] = {}
        self._positions: list[int] = []  # Of the filed chunks in order, with the key of each.
        self._keys: list[Key] = []
        # The lists handed out, which are replaced and never changed.
        self.ordered: dict[Key, list[Chunk]] = {}

    def order(self, key: Key) -> list[Chunk]:
        """Return the chunks under a key, in the order in which ACT-R considers them."""
        chunks = self._filed.get(key, [])[:]
        if len(chunks) > 1:
            self._groups.catch_up()
            group = self._groups.by_position
            chunks.sort(key=lambda chunk: group[chunk.position])
            if not self._oldest_first:
                chunks.reverse()
        if chunks:
            self.ordered[key] = chunks
        return chunks

    def catch_up(self) -> None:
        filled, absent = self._filled, self._absent
        for chunk in self.chunks[self.size :]:
            slots = chunk.slots
            if slots.keys() >= filled and absent.isdisjoint(slots):
                key = tuple([slots[slot] for slot in self._key_slots])
                self.ordered.pop(key, None)
                self._filed.setdefault(key, []).append(chunk)
                self._positions.append(chunk.position)
                self._keys.append(key)
        self.size = len(self.chunks)

    def rewind(self, size: int) -> None:
        while self._positions and self._positions[-1] >= size:
            self._positions.pop()
            key = self._keys.pop()
            self.ordered.pop(key, None)
            self._filed[key].pop()
            if not self._filed[key]:
                del self._filed[key]
        self.size = size


@dataclass(slots=True)
class RequestParameters:
    """The parameters that score a request, copied to where compiled code reads them fastest."""

    lf: float
    le: float
    rt: float
    blc: float
    bll: float | None
    ol: Value
    ans: float | None
    mp: float | None
    ms: float
    md: float
    mas: float | None
    nsji: Value


def request_parameters(params: MemoryParameters) -> RequestParameters:
    return RequestParameters(*_of_a_request(params))


_of_a_request = operator.attrgetter(*[field.name for field in fields(RequestParameters)])


class Search:
    """A request, taken apart once."""

    __slots__ = (
        "filters", "index", "key", "lf_ms", "params", "partial", "recently_retrieved", "soft",
        "tests",
    )  # fmt: skip

    def __init__(self, tests: Tests, searches: "Searches") -> None:
        self.tests = tests
        options = {slot: value for _, slot, value in tests if slot.startswith(":")}
        self.params = searches.params_with(options)
        # ACT-R keeps :lf in whole milliseconds, and takes a request's own value as milliseconds.
        self.lf_ms = float(self.params.lf if ":LF-VALUE" in options else ms(self.params.lf))
        # None when the request does not ask; otherwise T, NIL or RESET.
        self.recently_retrieved: Value = None
        if ":RECENTLY-RETRIEVED" in options:
            self.recently_retrieved = options[":RECENTLY-RETRIEVED"] or "NIL"
        self.partial = partial = searches.subsymbolic and self.params.mp is not None
        self.soft: list[tuple[str, str, Value]] = []  # Scored by partial matching.
        self.filters: list[tuple[str, str, Value]] = []  # Tested chunk by chunk.
        equal: dict[str, Value] = {}
        filled: set[str] = set()
        absent: set[str] = set()
        for test in tests:
            modifier, slot, value = test
            if slot in options:
                continue
            if modifier == "=":
                (absent if value is None else filled).add(slot)
            if value is None and modifier == "-":
                filled.add(slot)
                continue
            if self.params.mp is not None and modifier in ("=", "-"):
                self.soft.append(test)  # A blend scores it even with :esc nil.
            if (value is None and modifier == "=") or (partial and modifier in ("=", "-")):
                continue
            if modifier == "=" and slot not in equal:
                equal[slot] = value
            else:
                self.filters.append(test)
        self.key = tuple(equal.values())
        self.index = searches.index((tuple(equal), frozenset(filled), frozenset(absent), partial))

    def matches(self) -> list[Chunk]:
        """Return the chunks that pass the strict tests. The list must not be changed."""
        index = self.index
        if index.size != len(index.chunks):
            index.catch_up()
        chunks = index.ordered.get(self.key) or index.order(self.key)
        for modifier, slot, value in self.filters:
            chunks = [chunk for chunk in chunks if passes(modifier, chunk.slots.get(slot), value)]
        return chunks


class Searches:
    """Remembers the requests that it has taken apart, and shares indexes between them."""

    def __init__(
        self, memory: Memory, names: Names, params: MemoryParameters, subsymbolic: bool
    ) -> None:
        self.subsymbolic = subsymbolic
        self._memory, self._names = memory, names
        self._groups = Groups(memory)
        self._indexes: dict[Shape, ChunkIndex] = {}
        self._of_model = params
        self._params: dict[Key, RequestParameters] = {}  # By what a request overrides.
        self._known: dict[Tests, Search] = {}

    def of(self, tests: Tests) -> Search:
        """Return the search that a request asks for."""
        return self._known.get(tests) or self.prepare(tests)

    def prepare(self, tests: Tests) -> Search:
        """Take a request apart, even if an equal one is known."""
        aliases = self._names.aliases
        search = Search(tuple([(m, slot, aliases.get(v, v)) for m, slot, v in tests]), self)
        # A name made during a run may yet merge, and means something else in the next run.
        if not any(value in self._names.made for _, _, value in tests):
            if len(self._known) >= _MOST_SEARCHES:
                self._known.clear()
            self._known[tests] = search
        return search

    def forget(self) -> None:
        """Drop what was worked out from the parameters."""
        self._known.clear()
        self._params.clear()

    def index(self, shape: Shape) -> ChunkIndex:
        if shape not in self._indexes:
            self._indexes[shape] = ChunkIndex(self._memory, shape, self._groups)
        return self._indexes[shape]

    def params_with(self, options: dict[str, Value]) -> RequestParameters:
        """The model's parameters, with a request's own `:rt-value` and the like."""
        own = tuple([(n.removesuffix("-VALUE"), v) for n, v in options.items() if n in OVERRIDES])
        if params := self._params.get(own):
            return params
        model = self._of_model
        params = request_parameters(_overridden(model, dict(own)) if own else model)
        if len(self._params) < _MOST_SEARCHES:
            self._params[own] = params
        return params


def _overridden(model: MemoryParameters, values: dict[str, Value]) -> MemoryParameters:
    """Apply a request's own values. ACT-R's :bll-value counts ages in milliseconds."""
    try:
        params = updated(model, values)
    except SettingError as error:
        raise SimulationError(f"A request's :{error.key}-value is wrong. {error.problem}") from None
    if params.bll is None:
        return params
    if params.bll >= 1 and model.kept_references < EVERY_USE:
        raise SimulationError("With optimised learning, :bll-value must be below 1. Lower it.")
    if model.bll is not None and model.kept_references:
        return params.model_copy(update={"blc": params.blc + (model.bll - params.bll) * log(1000)})
    return params
