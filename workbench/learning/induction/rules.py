"""Induces each rule's conditions from the evidence."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from workbench.engine.procedural.rule import Rule
from workbench.language.model import Call
from workbench.language.printer import print_part
from workbench.language.values import NUMBERS, spell
from workbench.learning.environment import ModelEnv
from workbench.learning.features import Place, Test
from workbench.learning.induction import changes
from workbench.learning.induction.candidates import constants_of
from workbench.learning.induction.changes import Change, Condition
from workbench.learning.induction.cover import fewest, greedily
from workbench.learning.induction.evidence import Evidence, Moment

_NEVER = Call("eval", ("NOT", "T"))


class InducedRule(NamedTuple):
    name: str  # In lower case.
    hand_written: tuple[str, ...]  # The withheld conditions, such as `=goal> state start`.
    induced: tuple[str, ...]  # What takes their place.
    note: str  # What the reader should know about them, if anything.
    exact: bool  # Whether it fires just where the agent fired it. If not, the note says why.
    change: Change


def induce_rules(env: ModelEnv, evidence: Evidence) -> tuple[InducedRule, ...]:
    return tuple(_Inducer(env, rule, evidence).induce() for rule in env.simulation.procedural.rules)


class _Inducer:
    def __init__(self, env: ModelEnv, rule: Rule, evidence: Evidence) -> None:
        self._rule, self._interface = rule, env.interface
        program = env.simulation.program
        self._params, self._constants = program.params, constants_of(program.model)
        self._withheld = changes.withheld_from(rule, self._params)
        written = changes.conditions_of(rule.production)
        self._kept = [condition for condition in written if condition not in self._withheld]
        matched = [moment for moment in evidence.moments if rule.position in moment.matching]
        self._chosen = [moment for moment in matched if moment.choice == rule.position]
        self._passed = [moment for moment in matched if moment.choice != rule.position]
        self._before_goal = _bits(moment.choice is not None for moment in self._passed)
        # The tests that hold wherever it was chosen, with the other moments that each rules out.
        self._excludes = {
            test: _bits(not moment.holds[at] for moment in self._passed)
            for at, test in enumerate(evidence.tests)
            if all(moment.holds[at] for moment in self._chosen)
            and not changes.would_clear_failure(rule, test, self._params)
        }
        self._stubborn = self._before_goal & ~reduce(or_, self._excludes.values(), 0)

    def induce(self) -> InducedRule:
        if not self._chosen:
            return self._never_chosen()
        tests = self._separate()
        particular = [spell(test.other) for test in tests if not self._is_general(test)]
        if self._stubborn:
            note = self._why_not()
        elif particular:
            note = f"It has to name {', '.join(particular)}, so it may not hold for new stimuli."
        elif self._withheld and not tests:
            note = "The agent fired it whenever it matched, so its other conditions are enough."
        else:
            note = ""
        return self._result(changes.as_conditions(tests, self._kept, self._rule), note)

    def _separate(self) -> list[Test]:
        """General tests are preferred even to fewer. If it can, the model stops at its goal.

        Moments that no test rules out are let through.
        """
        general = {test: bits for test, bits in self._excludes.items() if self._is_general(test)}
        costs = {test: self._cost(test) for test in self._excludes}
        everywhere = (1 << len(self._passed)) - 1
        attempts = (
            (general, everywhere),
            (general, self._before_goal),
            (self._excludes, self._before_goal),
        )
        found = (fewest(tests, costs, moments & ~self._stubborn) for tests, moments in attempts)
        return next(tests for tests in found if tests is not None)

    def _is_general(self, test: Test) -> bool:
        if test.place.kind == "?" or isinstance(test.other, Place):
            return True
        is_bound = type(test.other) in NUMBERS and test.modifier not in "=-"
        return is_bound or test.other in self._constants

    def _cost(self, test: Test) -> int:
        """Between tests that do the same, the one that reads most like the rule's own."""
        conditions = changes.as_conditions([test], self._kept, self._rule)
        clauses = {(clause.kind, clause.buffer) for clause in self._rule.production.tested()}
        slots = {(c.kind, c.buffer, c.test.slot) for c in self._withheld}
        return (
            16 * (not self._is_general(test))
            + 8 * any(condition not in self._withheld for condition in conditions)
            + 4 * (test.place not in slots)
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
        false_in = {_bits(not held for held in m.holds): m for m in self._chosen}
        wanted = _bits(not held for held in passed.holds) & reduce(or_, false_in)
        chosen = [false_in[bits] for bits in greedily(list(false_in), wanted) or ()]
        *examples, where = self._contrast([*(chosen or self._chosen[:1]), passed])
        if len(examples) == 1:
            return (
                f"When {where}, the agent passes it over, and no test on the observed features"
                " tells that from where it fires it. Observe what decides this, and train again."
            )
        return (
            f"The agent fires it when {'; and when '.join(examples)}; but not when {where}."
            " That takes an “or”, which a rule's conditions cannot say. Train for longer in case"
            " it is a slip, or split the rule into one for each case."
        )

    def _contrast(self, moments: Sequence[Moment]) -> list[str]:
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
