"""A change to one production's conditions, with whatever keeps the rest of it as it was."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from workbench.engine import Parameters
from workbench.engine.procedural.rule import Rule
from workbench.language.bindings import variables_in
from workbench.language.model import Call, Clause, Production, SlotTest
from workbench.language.printer import print_part
from workbench.language.values import Variable
from workbench.learning.features import Place, Test


class Condition(NamedTuple):
    """One test, with the clause that it belongs in."""

    kind: str
    buffer: str
    test: SlotTest

    def __str__(self) -> str:
        return print_part(Clause(self.kind, self.buffer, (self.test,)))


class Change(NamedTuple):
    production: Production
    removed: tuple[Condition, ...] = ()
    added: tuple[Condition, ...] = ()
    calls: tuple[Call, ...] = ()  # Further conditions.
    actions: tuple[Clause, ...] = ()  # They undo what the change would do to harvesting.


def conditions_of(production: Production) -> list[Condition]:
    clauses = production.tested()
    return [Condition(c.kind, c.buffer, test) for c in clauses for test in c.tests]


def withheld_from(rule: Rule, params: Parameters) -> list[Condition]:
    """Return the written tests that this rule does not make. A type's defaults are not written."""
    gone = [step for step in Rule(rule.production, params).steps if step not in rule.steps]
    return [
        Condition(clause.kind, clause.buffer, test)
        for clause, test, _ in gone
        if isinstance(clause, Clause) and test and clause.spans[clause.tests.index(test)]
    ]


def kept_by(rule: Rule, params: Parameters) -> list[Condition]:
    """Return the written tests that this rule still makes."""
    withheld = withheld_from(rule, params)
    return [condition for condition in conditions_of(rule.production) if condition not in withheld]


def as_conditions(tests: Sequence[Test], kept: Sequence[Condition], rule: Rule) -> list[Condition]:
    """Return tests as a rule's conditions.

    Two slots are compared through a variable: one that the rule binds already, or a new one.
    """
    taken = set(variables_in((*rule.production.conditions, *rule.production.actions)))
    bound = {
        Place(kind, buffer, str(test.slot)): test.value
        for kind, buffer, test in kept
        if test.modifier == "=" and isinstance(test.value, Variable)
    }
    conditions = []
    for place, modifier, other in tests:
        if isinstance(other, Place) and other not in bound:
            bound[other] = next(v for v in _variables(other) if v not in taken)
            taken.add(bound[other])
            conditions.append(_condition(other, "=", bound[other]))
        value = bound[other] if isinstance(other, Place) else other
        conditions.append(_condition(place, modifier, value))
    return conditions


def _condition(place: Place, modifier: str, value: object) -> Condition:
    return Condition(place.kind, place.buffer, SlotTest(modifier, place.name, value))


def _variables(place: Place) -> Iterator[Variable]:
    return (Variable(f"={place.buffer}-{place.name}{number or ''}") for number in count())


def swap(
    rule: Rule, old: Sequence[Condition], new: Sequence[Condition], params: Parameters
) -> Change:
    """Put new conditions in place of old ones, so that the rule still does what it did.

    In ACT-R a query cancels the implicit one, and a buffer that is tested is cleared afterwards.
    """
    production = rule.production
    queried = {condition.buffer for condition in new if condition.kind == "?"}
    implicit = [q for q in rule.queries[len(production.tested("?")) :] if q.buffer in queried]
    wanted = [*new, *(Condition("?", q.buffer, test) for q in implicit for test in q.tests)]
    removed = tuple(condition for condition in old if condition not in wanted)
    kept = [condition for condition in conditions_of(production) if condition not in removed]
    added = tuple(condition for condition in dict.fromkeys(wanted) if condition not in kept)
    clauses = [Clause(clause.kind, clause.buffer) for clause in production.tested()]
    clauses += [Clause(kind, buffer, (test,)) for kind, buffer, test in (*kept, *added)]
    harvested = Rule(replace(production, conditions=tuple(clauses)), params).harvested
    actions = [Clause("=", buffer) for buffer in harvested if buffer not in rule.harvested]
    actions += [Clause("-", buffer) for buffer in rule.harvested if buffer not in harvested]
    return Change(production, removed, added, actions=tuple(actions))


def would_clear_failure(rule: Rule, test: Test, params: Parameters) -> bool:
    """Whether adding this test would make the rule clear a buffer's failure.

    Asking whether a buffer has failed harvests the failure, and no action can keep it.
    """
    acted = {action.buffer for action in rule.production.acted()}
    harmless = acted.union(rule.harvested, params.do_not_harvest)
    asks = (test.place.name, test.modifier, test.other) == ("BUFFER", "=", "FAILURE")
    return asks and test.place.kind == "?" and test.place.buffer not in harmless
