"""The tests that a rule could make, and a quick way to see which of them hold at a moment."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import permutations

from workbench.engine import Simulation
from workbench.engine.chunks import EMPTY
from workbench.engine.declarative.search import passes
from workbench.engine.procedural.rule import Rule
from workbench.language.bindings import variables_in
from workbench.language.model import Clause, Model
from workbench.language.values import NUMBERS, Value
from workbench.learning.features import Feature, Place, Test, buffer_kinds
from workbench.learning.observer import compile_reader

SlotValues = Mapping[Place, Collection[Value]]

MOST_CONSTANTS = 60  # A slot with more values than this holds stimuli, and only named ones count.
_MOST_REMEMBERED = 100_000


class SlotWatcher:
    """Collects the `values` that the slots of every buffer take."""

    def __init__(self, simulation: Simulation) -> None:
        self._buffers, self._slots = simulation.buffers, simulation.program.model.slots
        self._last = dict.fromkeys(self._buffers, EMPTY)
        self.values: defaultdict[Place, dict[Value, None]] = defaultdict(dict)

    def look(self) -> None:
        for name, buffer in self._buffers.items():
            if buffer.chunk is not self._last[name]:
                self._last[name] = buffer.chunk
                for slot, value in buffer.chunk.items():
                    if slot in self._slots and not isinstance(value, tuple):
                        self.values[Place("=", name, slot)][value] = None


def constants_of(model: Model) -> set[Value]:
    """Return the values that the rules name. Any other may belong to one stimulus."""
    clauses = (c for p in model.productions for c in p.clauses)
    return {None, *(test.value for clause in clauses for test in clause.tests)}


def named_constants(rules: Iterable[Rule]) -> set[Value]:
    """Return the values that the rules name, apart from those of withheld tests."""
    named: set[Value] = {None}
    for rule in rules:
        named.update(step.test.value for step in rule.steps if step.test)
        actions = (action for action in rule.production.actions if isinstance(action, Clause))
        named.update(test.value for action in actions for test in action.tests)
    return {value for value in named if not any(variables_in(value))}


def constant_tests(
    place: Place, modifier: str, values: Collection[Value], named: Collection[Value]
) -> Iterator[Test]:
    """Yield the comparison of a slot with nil and with each of its values."""
    listed = [v for v in values if len(values) <= MOST_CONSTANTS or v in named]
    if modifier in "=-":
        yield from (Test(place, modifier, value) for value in dict.fromkeys([None, *listed]))
    else:
        yield from (Test(place, modifier, value) for value in listed if type(value) in NUMBERS)


def query_tests(place: Place, modifier: str, model: Model) -> Iterator[Test]:
    answers = buffer_kinds(model)[place.buffer].queries[place.name]
    yield from (Test(place, modifier, answer) for answer in answers)


def can_compare(modifier: str, left: Collection[Value], right: Collection[Value]) -> bool:
    """Whether two slots with these values could both pass and fail the comparison."""
    if modifier in "=-":
        return any(value is not None and value in right for value in left)
    return all(any(type(value) in NUMBERS for value in side) for side in (left, right))


def every_test(model: Model, values: SlotValues, named: Collection[Value]) -> list[Test]:
    """Return every test that could tell moments apart: on slots, between slots, and queries."""
    tests: list[Test] = []
    for place, seen in values.items():
        for modifier in ("=", "-", "<", ">", "<=", ">="):
            tests += constant_tests(place, modifier, seen, named)
    mentioned = {t.slot for rule in model.productions for c in rule.clauses for t in c.tests}
    for left, right in permutations([place for place in values if place.name in mentioned], 2):
        modifiers = ("=", "-", "<", "<=") if left < right else ("-", "<", "<=")
        pair = values[left], values[right]
        tests += [Test(left, m, right) for m in modifiers if can_compare(m, *pair)]
    used = [clause.buffer for rule in model.productions for clause in rule.clauses]
    for buffer in dict.fromkeys([*used, *(place.buffer for place in values)]):
        for query in buffer_kinds(model)[buffer].queries:
            for modifier in "=-" if query != "ERROR" else "":  # That one repeats `state error`.
                tests += query_tests(Place("?", buffer, query), modifier, model)
    return tests


def as_condition(test: Test) -> list[Test]:
    """Return all that a rule demands by making this test: a chunk, and a value for a variable."""
    if test.place.kind == "?":
        is_not_empty = (test.place.name, test.modifier, test.other) == ("BUFFER", "-", "EMPTY")
        return [_is_full(test.place) if is_not_empty else test]  # As ACT-R reads it.
    bound = [Test(test.other, "-", None)] if isinstance(test.other, Place) else []
    return [_is_full(test.place), *bound, test]


class MomentReader:
    """Finds quickly which of many tests hold in a running model.

    `read()` gives the tests that hold now, as a set of bits: bit i stands for `tests[i]`.
    """

    def __init__(self, simulation: Simulation, tests: Sequence[Test]) -> None:
        self.tests = tests
        queries: list[tuple[Feature, int]] = []
        groups: defaultdict[tuple[Place, Place | None], list[tuple[Test, int]]] = defaultdict(list)
        for at, test in enumerate(tests):
            if test.place.kind == "?":
                queries.append((as_condition(test), 1 << at))
            else:
                other = test.other if isinstance(test.other, Place) else None
                groups[test.place, other].append((test, 1 << at))
        places = list(dict.fromkeys(place for pair in groups for place in pair if place))
        buffers = list(dict.fromkeys(_is_full(place) for place in places))
        features: list[Feature] = [*places, *([full] for full in buffers)]
        self._groups = [
            (
                len(places) + buffers.index(_is_full(place)),
                places.index(place),
                places.index(other or place),
                _Group(members),
            )
            for (place, other), members in groups.items()
        ]
        self._queries = [(at, bit) for at, (_, bit) in enumerate(queries, len(features))]
        self._values = compile_reader(simulation, [*features, *(query for query, _ in queries)])
        self._known: dict[tuple[Value, ...], int] = {}

    def read(self) -> int:
        values = self._values()
        if (bits := self._known.get(values)) is None:
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            bits = 0
            for full, left, right, group in self._groups:
                if values[full]:
                    bits |= group[values[left], values[right]]
            for at, bit in self._queries:
                if values[at]:
                    bits |= bit
            self._known[values] = bits
        return bits


class _Group(dict[tuple[Value, Value], int]):
    """The tests of one slot, or of one pair of slots, that hold for each pair of values."""

    def __init__(self, members: list[tuple[Test, int]]) -> None:
        self._members = members

    def __missing__(self, values: tuple[Value, Value]) -> int:
        return self.setdefault(values, sum(b for test, b in self._members if _holds(test, *values)))


def _holds(test: Test, actual: Value, other: Value) -> bool:
    if not isinstance(test.other, Place):
        other = test.other
    elif other is None:
        return False
    return actual == other if test.modifier == "=" else passes(test.modifier, actual, other)


def _is_full(place: Place) -> Test:
    return Test(Place("?", place.buffer, "BUFFER"), "=", "FULL")
