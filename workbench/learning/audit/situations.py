"""Everything in the buffers at one moment, and the features that could be made of it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from workbench.engine import Simulation
from workbench.language.values import Value
from workbench.learning.features import Place, buffer_kinds, tested_places
from workbench.learning.observer import compile_reader

Situation = dict[Place, Value]  # An empty slot is left out.


def situation_reader(simulation: Simulation) -> Callable[[], Situation]:
    """Reads every slot and query of the buffers that the rules use."""
    model = simulation.program.model
    kinds = buffer_kinds(model)
    used = dict.fromkeys(c.buffer for p in model.productions for c in p.clauses)
    queries = [Place("?", buffer, query) for buffer in used for query in ("STATE", "BUFFER")]
    queries += [place for place in tested_places(model) if place.kind == "?"]
    queries += [Place("?", b, query) for b in used for query in kinds[b].own_queries]
    queries = list(dict.fromkeys(queries))
    answers = compile_reader(simulation, queries)

    def read() -> Situation:
        situation = dict(zip(queries, answers(), strict=True))
        for buffer in used:
            for slot, value in simulation.buffers[buffer].chunk.items():
                if slot in model.slots:
                    situation[Place("=", buffer, slot)] = value
        return situation

    return read


def possible_features(
    situations: Sequence[Situation], tested: Sequence[Place]
) -> Iterator[tuple[str, list[Value]]]:
    """Each feature that varies, as `learning.observe` writes it, with its value in each situation.

    Those that carry over to new stimuli come first. `tested` are the places that the rules
    compare with constants.
    """
    places = dict.fromkeys(place for situation in situations for place in situation)
    columns = {place: [situation.get(place) for situation in situations] for place in places}
    varying = {place: column for place, column in columns.items() if len(set(column)) > 1}
    slots = [place for place in places if place.kind == "="]
    plain = [p for p in varying if p.kind == "?" or p in tested]
    yield from ((str(place), varying[place]) for place in plain)
    for place in slots:
        if place in varying:
            yield f"{place} filled", [value is not None for value in columns[place]]
    for left, right in combinations(slots, 2):
        if left in varying or right in varying:
            pairs = zip(columns[left], columns[right], strict=True)
            yield f"{left} = {right}", [a is not None and a == b for a, b in pairs]
    yield from ((str(place), column) for place, column in varying.items() if place not in plain)
