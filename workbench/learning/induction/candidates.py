"""The tests that an induced condition may use: those on what the agent could see."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

from workbench.engine.procedural.rule import Rule
from workbench.language.model import Clause, Model, variables_in
from workbench.language.values import NUMBERS, Value
from workbench.learning.features import Feature, Place, Test, buffer_kinds

_OPPOSITES = {"=": "-", "-": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def of_features(
    features: Sequence[Feature], values: Mapping[Place, Iterable[Value]], model: Model
) -> Iterator[Test]:
    """`values` are those that each observed place was seen to take."""
    for feature in features:
        if isinstance(feature, Place):
            yield from _both_ways(_of_place(feature, values[feature], model))
        else:
            yield from _both_ways(test for test in feature if _can_be_written(test))
    slots = [place for place in features if isinstance(place, Place) and place.kind == "="]
    yield from _both_ways(Test(left, "=", right) for left, right in combinations(slots, 2))
    # A slot also reads as nil when its buffer is empty, which only a query can test.
    tests = (test for feature in features if not isinstance(feature, Place) for test in feature)
    places = [*slots, *(test.place for test in tests if test.place.kind == "=")]
    yield from _both_ways(_is_full(place) for place in places)


def of_masks(rules: Iterable[Rule]) -> Iterator[Test]:
    """With masking the agent sees which rules match, and so the conditions that they keep."""
    for rule in rules:
        for clause, test, _ in rule.steps:
            if isinstance(clause, Clause) and test and not any(variables_in(test)):
                place = Place(clause.kind, clause.buffer, str(test.slot))
                yield from _both_ways([Test(place, test.modifier, test.value)])
        for clause in rule.production.tested("="):
            yield from _both_ways([_is_full(Place("=", clause.buffer, ""))])


def as_condition(test: Test) -> list[Test]:
    """All that a production demands by making this test: a chunk, and a value for a variable."""
    if test.place.kind == "?":
        return [test]
    bound = [Test(test.other, "-", None)] if isinstance(test.other, Place) else []
    return [_is_full(test.place), *bound, test]


def constants_of(model: Model) -> set[Value]:
    """The values that the rules themselves name. Any other may belong to one stimulus."""
    clauses = (c for p in model.productions for c in p.clauses)
    return {None, *(test.value for clause in clauses for test in clause.tests)}


def _of_place(place: Place, values: Iterable[Value], model: Model) -> Iterator[Test]:
    if place.kind == "?":
        answers = buffer_kinds(model)[place.buffer].queries[place.name]
        yield from (Test(place, "=", a) for a in answers if a not in ("REQUESTED", "UNREQUESTED"))
        return
    for value in values:
        if not isinstance(value, tuple):
            yield Test(place, "=", value)
        if type(value) in NUMBERS:
            yield from (Test(place, "<=", value), Test(place, ">=", value))
    yield Test(place, "=", None)


def _can_be_written(test: Test) -> bool:
    return not isinstance(test.other, Place) or test.other.kind == "="


def _is_full(place: Place) -> Test:
    return Test(Place("?", place.buffer, "BUFFER"), "=", "FULL")


def _both_ways(tests: Iterable[Test]) -> Iterator[Test]:
    for test in tests:
        yield from (test, test._replace(modifier=_OPPOSITES[test.modifier]))
