"""Everything in the buffers at one moment, and the features that could be made of it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations

from workbench.engine import Simulation
from workbench.engine.declarative.search import passes
from workbench.language.values import NUMBERS, Value, spell
from workbench.learning.features import Place, tested_places
from workbench.learning.observer import compile_reader

Situation = dict[Place, Value]  # An empty slot is left out.


def situation_reader(simulation: Simulation) -> Callable[[], Situation]:
    """Return a reader of the buffers that the rules use: their states and named slots."""
    model = simulation.program.model
    named = {t.slot for p in model.productions for c in p.clauses for t in c.tests}
    used = dict.fromkeys(c.buffer for p in model.productions for c in p.clauses)
    queries = [Place("?", buffer, query) for buffer in used for query in ("STATE", "BUFFER")]
    queries += [place for place in tested_places(model) if place.kind == "?"]
    queries = list(dict.fromkeys(queries))
    answers = compile_reader(simulation, queries)

    def read() -> Situation:
        situation = dict(zip(queries, answers(), strict=True))
        for buffer in used:
            for slot, value in simulation.buffers[buffer].chunk.items():
                if slot in named:
                    situation[Place("=", buffer, slot)] = value
        return situation

    return read


def possible_features(
    situations: Sequence[Situation], tested: Sequence[Place]
) -> Iterator[tuple[str, list[Value]]]:
    """Return each feature that varies, in `learning.observe`'s words, with its values.

    Those that carry over to new stimuli come first. `tested` are the places that the rules
    compare with constants.
    """
    columns = _columns(situations)
    varying = {place: column for place, column in columns.items() if len(set(column)) > 1}
    plain = [p for p in varying if p.kind == "?" or p in tested]
    yield from ((str(place), varying[place]) for place in plain)
    yield from _relations(columns)
    yield from ((str(place), column) for place, column in varying.items() if place not in plain)


def general_tests(situations: Sequence[Situation]) -> Iterator[tuple[str, list[Value]]]:
    """Yield each test that names no stimulus, with whether it holds in each situation."""
    columns = _columns(situations)
    queries = [place for place in columns if place.kind == "?"]
    yield from constant_tests(situations, queries, lambda answer: type(answer) is str)
    yield from _relations(columns)


def constant_tests(
    situations: Sequence[Situation], places: Sequence[Place], is_allowed: Callable[[Value], bool]
) -> Iterator[tuple[str, list[Value]]]:
    """Yield the comparison of each place with each allowed value that it takes."""
    for place in places:
        column = [situation.get(place) for situation in situations]
        for value in filter(is_allowed, dict.fromkeys(column)):
            yield f"{place} = {spell(value)}", [each == value for each in column]


def _columns(situations: Sequence[Situation]) -> dict[Place, list[Value]]:
    places = dict.fromkeys(place for situation in situations for place in situation)
    return {place: [situation.get(place) for situation in situations] for place in places}


def _relations(columns: dict[Place, list[Value]]) -> Iterator[tuple[str, list[Value]]]:
    """Yield whether each slot is filled, and how each two compare, where that varies."""
    slots = [place for place in columns if place.kind == "="]
    tests: dict[str, list[Value]] = {
        f"{place} filled": [value is not None for value in columns[place]] for place in slots
    }
    for left, right in combinations(slots, 2):
        pairs = zip(columns[left], columns[right], strict=True)
        tests[f"{left} = {right}"] = [a is not None and a == b for a, b in pairs]
    numeric = [p for p in slots if all(v is None or type(v) in NUMBERS for v in columns[p])]
    for left, right in permutations(numeric, 2):
        pairs = zip(columns[left], columns[right], strict=True)
        tests[f"{left} < {right}"] = [passes("<", a, b) for a, b in pairs]
    return ((name, column) for name, column in tests.items() if len(set(column)) > 1)
