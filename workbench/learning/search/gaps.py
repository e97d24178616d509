"""Where rules may lack a test, and which tests are likely there.

Of a withheld test, only the slot and the sign are read here, and never the value.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from workbench.engine.procedural.rule import Rule
from workbench.engine.vision.features import text_features
from workbench.language.values import NUMBERS, Value, Variable
from workbench.learning.conditions import candidates
from workbench.learning.conditions.changes import withheld_from, would_clear_failure
from workbench.learning.features import Place, Test, bound_places, buffer_kinds
from workbench.learning.observer import slot_values
from workbench.learning.search.version_space import Gap
from workbench.tasks.model_on_task import ModelOnTask

NO_TEST = 1  # The bit that holds at every moment. Test i has the bit 2 << i.

Kinds = list[tuple[Iterable[Test | None], float]]  # Sets of tests, each with its prior weight.

_FEW = 6  # A slot with no more values than this holds categories, not stimuli.
_SMALL_NUMBERS = range(13)  # What a counter may be compared with.
_USUAL_ANSWERS = ("FREE", "FAILURE", "EMPTY", "FULL")


class Guess(NamedTuple):
    """What each rule may lack, besides its withheld tests."""

    slots: Sequence[Place] = ()  # A test of each of these.
    unneeded: float = 0.0  # The weight of its needing no such test.
    anything: int = 0  # How many tests of any kind.
    is_exclusive: bool = False


class SearchScope(NamedTuple):
    """A guess, with the tests that could fill each gap."""

    tests: list[Test]
    gaps: list[list[Gap]]  # For each rule.
    is_exclusive: bool  # Whether rules of equal utility must never match together.
    is_lenient: bool = False  # Whether errors are passed over, as where answers must be learned.


class SearchScopes:
    """Yields ever wider scopes. `seen` are the values that slots took in some trial episodes."""

    def __init__(self, model: ModelOnTask, seen: candidates.SlotValues) -> None:
        self._rules, program = model.rules, model.simulation.program
        self._text, self._params = program.model, program.params
        self._seen, self._task_columns = seen, model.presenter.task.slot_names()
        self._possible = slot_values(model.simulation, model.presenter.every_feature() or ())
        closing = (item.text for s in model.presenter.task.screens for item in (s, *s.also))
        words = (word for text in closing for word in text_features(text, 0, 0, "", 1))
        self._named = candidates.named_constants(self._rules)
        self._named |= {word.content["VALUE"] for word in words}
        self.withheld = [
            [(Place(c.kind, c.buffer, str(c.test.slot)), c.test.modifier) for c in conditions]
            for conditions in (withheld_from(rule, self._params) for rule in self._rules)
        ]

    def __iter__(self) -> Iterator[SearchScope]:
        state = self.control_slots[:1]
        testers = [rule for rule in self._rules if self._tested_by(rule).intersection(state)]
        lacking = [] if testers else state
        guesses = [Guess(is_exclusive=True)] * any(self.withheld)
        guesses += [Guess(lacking, 0.03, is_exclusive=True)] * bool(lacking)
        guesses += [Guess(self.control_slots, 1.0)] * bool(state)
        guesses += [Guess(lacking, 0.2, anything) for anything in (1, 2)]
        yield (narrowest := self._scope(guesses[0]))
        yield narrowest._replace(is_lenient=True)
        yield from map(self._scope, guesses[1:])

    @cached_property
    def control_slots(self) -> list[Place]:
        """The slots that rules mostly set to constants. The one that most rules set comes first."""
        kinds = buffer_kinds(self._text)
        constants: Counter[Place] = Counter()
        for rule in self._rules:
            for action in filter(
                None, [*rule.production.acted("=*+"), rule.production.stack_action]
            ):
                for _, slot, value in action.tests if kinds[action.buffer].modifiable else ():
                    if isinstance(slot, str) and value is not None:
                        constants[Place("=", action.buffer, slot)] += (
                            -1 if isinstance(value, Variable) else 1
                        )
        return [place for place, _ in (+constants).most_common()]

    def _tested_by(self, rule: Rule) -> set[Place]:
        clauses = rule.production.tested()
        return {Place(c.kind, c.buffer, str(test.slot)) for c in clauses for test in c.tests}

    def _scope(self, guess: Guess) -> SearchScope:
        bits: dict[Test | None, int] = {None: NO_TEST}

        def gap(kinds: Kinds) -> Gap:
            sets = [{bits.setdefault(t, 1 << len(bits)) for t in tests} for tests, _ in kinds]
            return Gap([(sum(each), w) for each, (_, w) in zip(sets, kinds, strict=True) if w])

        gaps = []
        for rule, withheld in zip(self._rules, self.withheld, strict=True):
            unneeded = 0.0 if guess.is_exclusive else 0.02
            own = [[*self._kinds(rule, *each), ([None], unneeded)] for each in withheld]
            tested, read = self._tested_by(rule), {c.buffer for c in rule.production.tested("=")}
            own += [
                [
                    *self._kinds(rule, slot, "="),
                    ([None], guess.unneeded if slot.buffer in read else 2.0),
                ]
                for slot in guess.slots
                if slot not in tested
            ]
            own += [self._any_kind(rule)] * guess.anything if guess.anything else []
            gaps.append([each for each in map(gap, own) if each.tests])
        return SearchScope([test for test in bits if test], gaps, guess.is_exclusive)

    def _values(self, place: Place) -> dict[Value, None]:
        slot = place.buffer, place.name
        values = dict.fromkeys([*self._possible.values(slot), *self._seen.get(place, ())])
        if self._possible.is_open(slot) and any(type(value) in NUMBERS for value in values):
            values |= dict.fromkeys(_SMALL_NUMBERS)
        return {value: None for value in values if not isinstance(value, tuple)}

    def _kinds(self, rule: Rule, place: Place, modifier: str) -> Kinds:
        if place.kind == "?":
            queries = list(candidates.query_tests(place, modifier, self._text))
            usual = [test for test in queries if test.other in _USUAL_ANSWERS]
            return [(usual, 1.0), ([test for test in queries if test not in usual], 0.03)]
        values = self._values(place)
        constants = list(candidates.constant_tests(place, modifier, values, self._named))
        nil = [test for test in constants if test.other is None]
        named = [t for t in constants if t.other is not None and t.other in self._named]
        others = [test for test in constants if test.other not in self._named]
        relations = [
            Test(place, modifier, other)
            for other in bound_places(rule)
            if other != place and self._may_relate(place, modifier, other)
        ]
        rare = 1.0 if len(values) <= _FEW else 0.25
        return [(named, 1.0), (relations, 1.0), (others, rare), (nil, 0.05)]

    def _may_relate(self, place: Place, modifier: str, other: Place) -> bool:
        is_open = any(self._possible.is_open((p.buffer, p.name)) for p in (place, other))
        is_state = place in self.control_slots and other not in self.control_slots
        return candidates.can_compare(modifier, self._values(place), self._values(other)) or (
            is_open and not is_state
        )

    def _any_kind(self, rule: Rule) -> Kinds:
        """Weigh every test: likeliest is none, and next one on a buffer that the rule reads."""
        read = {clause.buffer for clause in rule.production.clauses}
        tests = [t for t in self._general if not would_clear_failure(rule, t, self._params)]
        kinds: Kinds = [([None], 4.0)]
        for is_near in (True, False):
            near = [test for test in tests if (test.place.buffer in read) == is_near]
            queries = [test for test in near if test.place.kind == "?"]
            relations = [test for test in near if isinstance(test.other, Place)]
            rest = [t for t in near if t.place.kind == "=" and not isinstance(t.other, Place)]
            plain = [test for test in rest if test.modifier in "=-"]
            bounds = [test for test in rest if test.modifier not in "=-"]
            weights = (plain, 0.5), (relations, 0.3), (queries, 0.1), (bounds, 0.02)
            kinds += [(each, weight if is_near else weight / 5) for each, weight in weights]
        return kinds

    @cached_property
    def _general(self) -> list[Test]:
        """The tests that do not name a stimulus, on slots that the model mentions."""
        mentioned = {t.slot for r in self._rules for c in r.production.clauses for t in c.tests}
        mentioned |= {"VALUE", "COLOR", *map(str.upper, self._task_columns)}
        places = dict.fromkeys([*self._seen, *self.control_slots])
        values = {place: self._values(place) for place in places if place.name in mentioned}
        return [
            test
            for test in candidates.every_test(self._text, values, self._named)
            if test.place.kind == "?"
            or isinstance(test.other, Place)
            or test.other in self._named
            or len(values[test.place]) <= _FEW
        ]
