"""A production as the engine holds it: what it implies, its parameters, and its compiled code."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple, TypeAlias

from workbench.engine.clock import ms
from workbench.engine.goal_stack.parameters import GainPriors
from workbench.engine.parameters import to_lisp
from workbench.engine.procedural.parameters import ProceduralParameters, RuleParameters
from workbench.language.bindings import (
    Step,
    buffer_variable,
    has_effects,
    order_bindings,
    variables_in,
)
from workbench.language.model import Call, Clause, Production, SlotTest
from workbench.language.values import Value, Variable

# A matched rule, then the values of the variables that its actions need.
Selection: TypeAlias = tuple[Any, ...]


class Withheld(NamedTuple):
    """A condition that is not tested. `kind` is = or ?, and no `rule` means every rule."""

    rule: str | None
    kind: str
    buffer: str
    slot: str

    def covers(self, production: Production, clause: Clause, test: SlotTest) -> bool:
        here = (clause.kind, clause.buffer, test.slot)
        return self[1:] == here and self.rule in (None, production.name)


class Rule:
    __slots__ = (
        "carried",
        "delay_ms",
        "disabled",
        "draws",
        "fire",
        "fixed_utility",
        "harvested",
        "has_own_time",
        "learned",
        "looks",
        "match",
        "mismatches",
        "name",
        "named_buffers",
                "position",
                "priors",
        "production",
        "queries",
        "reward",
        "steps",
        "utility",
    )  # fmt: skip

    match: Callable[[], Selection | None]
    fire: Callable[[Selection], None]

    def __init__(
        self,
        production: Production,
        params: ProceduralParameters,
        withheld: Collection[Withheld] = (),
    ) -> None:
        self.production, self.name = production, production.name
        self.position = 0  # In order of definition.
        self.utility = params.iu
        self.delay_ms = ms(params.dat)
        self.reward: Value = None
        self.priors: dict[str, float] = {}  # What `spp` set for expected gain.
        self.disabled = self.fixed_utility = self.learned = self.has_own_time = False
        # Of its latest partial match: buffer, slot, value wanted, value found, and similarity.
        self.mismatches: list[tuple[Value, ...]] = []
        self.looks = any(action.buffer == "VISUAL" for action in production.acted("+"))
        self.draws = any(  # Whether testing its conditions might draw a number, or print.
            isinstance(c, Call) and has_effects(c.expression) for c in production.conditions
        )
        self.queries = [*production.tested("?"), *implicit_queries(production, params)]
        self.harvested = _harvested(production, params)
        order = order_bindings(
            [*production.conditions, *self.queries[len(production.tested("?")) :]], ()
        )
        self.steps = [step for step in order.steps if not _is_withheld(step, production, withheld)]
        # Production compilation needs every binding; firing needs only those that it reads.
        needed = set(variables_in(production.actions))
        own_names = {buffer_variable(clause.buffer) for clause in production.tested("=")}
        used = needed.union(variables_in(production.conditions))
        # The buffers whose chunk it uses as a value.
        self.named_buffers = [variable.name[1:] for variable in own_names & used]
        self.carried: list[Variable] = [
            v for v in order.bound if v in needed or (params.epl and v not in own_names)
        ]

    def set_parameters(self, given: RuleParameters) -> None:
        """Do what `spp` does."""
        fields = given.model_fields_set
        if "u" in fields:
            self.utility = given.u
        if "at" in fields:
            self.delay_ms, self.has_own_time = ms(given.at), True
        if "reward" in fields:
            self.reward = to_lisp(given.reward)
        if "fixed_utility" in fields:
            self.fixed_utility = given.fixed_utility
        self.priors = self.priors | {
            field: getattr(given, field) for field in fields & GainPriors.model_fields.keys()
        }


def implicit_queries(production: Production, params: ProceduralParameters) -> list[Clause]:
    """A request waits for a free module, unless the production queries that buffer itself."""
    exempt = {query.buffer for query in production.tested("?")}.union(params.do_not_query)
    requested = dict.fromkeys(action.buffer for action in production.acted("+*"))
    free = (SlotTest("=", "STATE", "FREE"),)
    return [Clause("?", buffer, free) for buffer in requested if buffer not in exempt]


def _harvested(production: Production, params: ProceduralParameters) -> list[str]:
    """Strict harvesting clears the buffers that a production reads and does not act on."""
    exempt = {action.buffer for action in production.acted()}.union(params.do_not_harvest)
    if production.stack_action:
        exempt.add("GOAL")
    read = dict.fromkeys(
        clause.buffer
        for clause in production.tested()
        if clause.kind == "=" or ("=", "BUFFER", "FAILURE") in clause.tests
    )
    return [buffer for buffer in read if buffer not in exempt]


def _is_withheld(step: Step, production: Production, withheld: Collection[Withheld]) -> bool:
    """Only a written test goes: a binding or an implicit query stays."""
    part, test, binds = step
    if binds or test is None or not isinstance(part, Clause):
        return False
    return any(w.covers(production, part, test) for w in withheld) and part in production.conditions
