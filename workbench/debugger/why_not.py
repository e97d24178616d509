"""Why a rule fires or does not, and which rules are nearest to matching."""

from collections.abc import Iterator
from heapq import nsmallest
from typing import NamedTuple

from workbench.debugger.causes import Causes
from workbench.debugger.mismatch import confusion
from workbench.engine import Simulation
from workbench.engine.chunks import EMPTY
from workbench.engine.procedural.conditions import conditions_of
from workbench.engine.procedural.index import constants_tested
from workbench.engine.procedural.rule import Rule
from workbench.language.model import Clause, SlotTest
from workbench.language.printer import print_part
from workbench.language.values import spell

NEAREST = 3
_MOST_NAMED = 2  # Of the conditions that a rule lacks.
_MOST_EXAMINED = 40  # The others are ruled out by their constants, which is much quicker.


class Condition(NamedTuple):
    condition: str
    expected: str
    actual: str
    holds: bool | None  # None if it is withheld, or waits on another that fails.
    cause: str = ""  # Of its failing.
    span: tuple[int, int] | None = None  # Where it stands in the model's text.


class Account(NamedTuple):
    """One rule at one moment."""

    rule: str
    conditions: list[Condition]

    @property
    def lacks(self) -> list[Condition]:
        return [condition for condition in self.conditions if condition.holds is False]

    @property
    def summary(self) -> str:
        """What it lacks, and how the first of that came about."""
        if not (lacks := self.lacks):
            return ""
        needs = "; also ".join(
            f"a chunk in {lack.condition[1:-1]}"
            if lack.condition.endswith(">")
            else f"{lack.condition}, but finds {lack.actual}"
            for lack in lacks[:_MOST_NAMED]
        )
        more = f"; and {len(lacks) - _MOST_NAMED} more" * (len(lacks) > _MOST_NAMED)
        return f"{self.rule} needs {needs}{more}. {lacks[0].cause}".strip()


def account_of(simulation: Simulation, name: str, causes: Causes | None = None) -> Account:
    verdicts = simulation.why_not(name)
    rule = next(rule for rule in simulation.procedural.rules if rule.name == name.upper())
    placed = []
    for verdict, (part, test, _) in zip(verdicts, conditions_of(rule), strict=True):
        condition = Condition(*verdict)
        if isinstance(part, Clause):
            condition = condition._replace(span=_span(part, test))
            is_empty = part.kind == "=" and simulation.buffers[part.buffer].chunk is EMPTY
            if test and is_empty:  # The empty buffer is the one thing that is lacking.
                condition = condition._replace(holds=None)
            elif causes and verdict.holds is False:
                condition = condition._replace(cause=causes.of(rule, part, test, verdict))
        elif verdict.actual == "cannot be computed":
            condition = condition._replace(holds=False)
        placed.append((part, condition))
    placed += _withheld(rule)
    parts = [*rule.production.conditions, *rule.queries]
    placed.sort(key=lambda entry: parts.index(entry[0]))
    return Account(spell(rule.name), [condition for _, condition in placed])


def _span(clause: Clause, test: SlotTest | None) -> tuple[int, int] | None:
    return dict(zip(clause.tests, clause.spans, strict=False)).get(test) if test else None


def _withheld(rule: Rule) -> Iterator[tuple[Clause, Condition]]:
    tested = {(part, test) for part, test, _ in rule.steps}
    for clause in rule.production.tested():
        for test in clause.tests:
            if (clause, test) not in tested:
                written = print_part(Clause(clause.kind, clause.buffer, (test,)))
                yield clause, Condition(written, "", "withheld", None)


def nearest_rules(simulation: Simulation, causes: Causes | None = None) -> list[Account]:
    """Those that lack least. A slip of the pen counts little, and the wrong goal much."""
    rules = [rule for rule in simulation.procedural.rules if not rule.disabled]
    likely = nsmallest(_MOST_EXAMINED, rules, key=lambda rule: _constants_failed(rule, simulation))
    accounts = [account_of(simulation, rule.name, causes) for rule in likely]
    latest = causes and spell(causes.recording.latest_rule(causes.step))

    def distance(account: Account) -> tuple[float, bool]:
        return sum(map(_weight, account.lacks)), account.rule == latest

    return nsmallest(NEAREST, [account for account in accounts if account.lacks], key=distance)


def _constants_failed(rule: Rule, simulation: Simulation) -> float:
    failed = 0.0
    for (buffer, slot), wanted in constants_tested(rule).items():
        if (actual := simulation.buffers[buffer].chunk.get(slot)) != wanted:
            failed += _weight(Condition(f"={spell(buffer)}>", spell(wanted), spell(actual), False))
    return failed


def _weight(lack: Condition) -> float:
    if confusion(lack.expected, lack.actual):
        return 0.5
    return 2.5 if lack.condition.startswith("=goal>") else 1
