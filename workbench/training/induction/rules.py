"""Induces each rule's conditions from the evidence."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from workbench.engine.procedural.rule import Rule
from workbench.language.model import Call
from workbench.language.printer import print_part
from workbench.language.values import spell
from workbench.learning.conditions import changes
from workbench.learning.conditions.candidates import constants_of
from workbench.learning.conditions.changes import Change, Condition
from workbench.learning.environment import ModelEnv
from workbench.learning.features import Place, Test
from workbench.training.induction.evidence import Decision, Evidence
from workbench.training.induction.set_cover import fewest, greedily

_NEVER = Call("eval", ("NOT", "T"))
_DIFFERS = "At times the agent passed it over where these conditions hold."


class InducedRule(NamedTuple):
    name: str  # In lower case.
    hand_written: tuple[str, ...]  # The withheld conditions, such as `=goal> state start`.
    induced: tuple[str, ...]  # What takes their place.
    note: str  # What the reader should know about them, if anything.
    exact: bool  # Whether it fires just where the agent fired it. If not, the note says why.
    change: Change


def induce_rules(
    env: ModelEnv, evidence: Evidence, in_place: bool = False
) -> tuple[InducedRule, ...]:
    """Induce each rule's conditions. With `in_place`, only withheld places may be tested."""
    return tuple(_Inducer(env, rule, evidence).induce(in_place) for rule in env.rules)


def adopt_rules(
    env: ModelEnv, evidence: Evidence, found: Sequence[Sequence[Test] | None]
) -> tuple[InducedRule, ...]:
    """Give the rules the conditions that an agent found. None means that a rule never fires."""
    pairs = zip(env.rules, found, strict=True)
    return tuple(_Inducer(env, rule, evidence).adopt(tests) for rule, tests in pairs)


class _Inducer:
    def __init__(self, env: ModelEnv, rule: Rule, evidence: Evidence) -> None:
        self._rule, self._interface, self._tests = rule, env.interface, evidence.tests
        program = env.simulation.program
        self._params, self._constants = program.params, constants_of(program.model)
        self._withheld = changes.withheld_from(rule, self._params)
        self._places = {(c.kind, c.buffer, c.test.slot) for c in self._withheld}
        self._kept = changes.kept_by(rule, self._params)
        matched = [moment for moment in evidence.moments if rule.position in moment.matching]
        self._chosen = [moment for moment in matched if moment.choice == rule.position]
        self._passed = [moment for moment in matched if moment.choice != rule.position]
        self._before_goal = _bits(moment.choice is not None for moment in self._passed)
        self._stubborn = 0  # The moments of passing it over that no test rules out.

    def adopt(self, tests: Sequence[Test] | None) -> InducedRule:
        return self._never_chosen() if tests is None else self._with(tests)

    def induce(self, in_place: bool) -> InducedRule:
        if not self._chosen:
            return self._never_chosen()
        always = reduce(and_, (moment.holds for moment in self._chosen))
        # The tests that hold wherever it was chosen, with the other moments that each rules out.
        excludes = {
            test: _bits(not moment.holds >> at & 1 for moment in self._passed)
            for at, test in enumerate(self._tests)
            if always >> at & 1
            and not changes.would_clear_failure(self._rule, test, self._params)
            and (not in_place or self._is_in_place(test))
        }
        self._stubborn = self._before_goal & ~reduce(or_, excludes.values(), 0)
        return self._with(self._separate(excludes), _DIFFERS if in_place else None)

    def _with(self, tests: Sequence[Test], if_inexact: str | None = None) -> InducedRule:
        particular = [spell(test.other) for test in tests if not self._is_general(test)]
        if self._stubborn:
            note = if_inexact or self._why_not()
        elif particular:
            note = f"It has to name {', '.join(particular)}, so it may not hold for new stimuli."
        elif self._withheld and not tests:
            note = "The agent fired it whenever it matched, so its other conditions are enough."
        else:
            note = ""
        return self._result(changes.as_conditions(tests, self._kept, self._rule), note)

    def _separate(self, excludes: dict[Test, int]) -> list[Test]:
        """Choose the tests: general ones before few, and if possible so that the model stops.

        Moments that no test rules out are let through.
        """
        general = {test: bits for test, bits in excludes.items() if self._is_general(test)}
        costs = {test: self._cost(test) for test in excludes}
        everywhere = (1 << len(self._passed)) - 1
        attempts = (
            (general, everywhere),
            (general, self._before_goal),
            (excludes, self._before_goal),
        )
        found = (fewest(tests, costs, moments & ~self._stubborn) for tests, moments in attempts)
        return next(tests for tests in found if tests is not None)

    def _is_in_place(self, test: Test) -> bool:
        return self._is_general(test) and not self._places.isdisjoint((test.place, test.other))

    def _is_general(self, test: Test) -> bool:
        is_constant = test.place.kind == "=" and not isinstance(test.other, Place)
        return not is_constant or test.other in self._constants

    def _cost(self, test: Test) -> int:
        """Between tests that do the same, the one that reads most like the rule's own."""
        conditions = changes.as_conditions([test], self._kept, self._rule)
        clauses = {(clause.kind, clause.buffer) for clause in self._rule.production.tested()}
        return (
            16 * (not self._is_general(test))
            + 8 * any(condition not in self._withheld for condition in conditions)
            + 4 * (test.place not in self._places)
            + 2 * any((c.kind, c.buffer) not in clauses for c in conditions)
            + (test.modifier != "=")
        )

    def _never_chosen(self) -> InducedRule:
        if not self._before_goal:
            note = "It never matched on the agent's path, so nothing was learned: it is unchanged."
            return self._result(self._withheld, note)
        note = "It matched, but the agent never chose it, so it is switched off."
        result = self._result(self._withheld, note)
        change = result.change._replace(calls=(_NEVER,))
        return result._replace(induced=(*result.induced, print_part(_NEVER)), change=change)

    def _why_not(self) -> str:
        passed = self._passed[self._stubborn.bit_length() - 1]
        # A few moments of choosing it that between them leave no test to rule out `passed`.
        every = (1 << len(self._tests)) - 1
        false_in = {every & ~moment.holds: moment for moment in self._chosen}
        wanted = ~passed.holds & reduce(or_, false_in)
        chosen = [false_in[bits] for bits in greedily(list(false_in), wanted) or ()]
        *examples, where = self._contrast([*(chosen or self._chosen[:1]), passed])
        if len(examples) == 1:
            return (
                f"When {where}, the agent passes it over, and nothing in the buffers"
                " tells that from where it fires it. Have a rule note the difference in the goal."
            )
        return (
            f"The agent fires it when {'; and when '.join(examples)}; but not when {where}."
            " That takes an “or”, which a rule's conditions cannot say. If the agent"
            " is right, split the rule into one for each case."
        )

    def _contrast(self, moments: Sequence[Decision]) -> list[str]:
        """Each moment in words, without the features in which they are all alike."""
        words = [self._interface.words(moment.state) for moment in moments]
        names = [dimension.name for dimension in self._interface.dimensions]
        shown = [at for at in range(len(names)) if len({row[at] for row in words}) > 1]
        shown = shown or list(range(len(names)))
        return [", ".join(f"{names[at]} is {row[at]}" for at in shown) for row in words]

    def _result(self, new: Sequence[Condition], note: str) -> InducedRule:
        change = changes.swap(self._rule, self._withheld, new, self._params)
        if change.actions:
            actions = " and ".join(map(print_part, change.actions))
            note += f" It gains the action {actions}, so that it clears the same buffers as before."
        conditions = tuple(map(str, self._withheld)), tuple(map(str, new))
        exact = not (self._chosen and self._stubborn)
        return InducedRule(self._rule.name.lower(), *conditions, note.strip(), exact, change)


def _bits(flags: Iterable[bool]) -> int:
    return sum(flag << at for at, flag in enumerate(flags))
