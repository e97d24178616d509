"""Two rules that may join, and what they have given so far.

A pair fires many times and gives few rules, so the work is done in three stages: the pair, its
plan and its offspring. Each is remembered under just the values that it depends on.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Final, TypeAlias

from workbench.engine.procedural.compilation.composition import compose
from workbench.engine.procedural.compilation.parent import (
    Parent,
    calls_in,
    tests_of,
    use_of,
    variables_of,
)
from workbench.engine.procedural.compilation.styles import names_unmade_chunk
from workbench.engine.procedural.compilation.unification import SlotNames, Unifier, folds_retrieval
from workbench.engine.procedural.compilation.variables import set_apart, substituted
from workbench.engine.procedural.parameters import ProceduralParameters
from workbench.engine.procedural.rule import Rule
from workbench.language.bindings import buffer_variable, variables_in
from workbench.language.model import Production
from workbench.language.values import Value, Variable

# The values of the first parent's variables, then those of the second's.
Values: TypeAlias = tuple[Value, ...]

RETRIEVED: Final = buffer_variable("RETRIEVAL")
_STAND_IN: Final = Variable(" ")


@dataclass(slots=True)
class Composition:
    """A composed production, and the existing rule that it is known to equal."""

    production: Production
    signature: Hashable = None
    twin: Rule | None = None


class Pair:
    def __init__(
        self,
        first: Parent,
        second: Parent,
        params: ProceduralParameters,
        originals: Mapping[Value, Value],
    ) -> None:
        self.params, self.originals = params, originals
        # If the first rule matches the buffer too, ACT-R lets =imaginal mean that earlier chunk.
        self.is_void = not use_of(first.production, "IMAGINAL").match and names_unmade_chunk(
            first.production, second.production, "IMAGINAL"
        )
        uses = (use_of(parent.production, "RETRIEVAL") for parent in (first, second))
        self.folds_retrieval = folds_retrieval("RETRIEVAL", *uses)
        new_names = set_apart(first.production, second.production, self.folds_retrieval)
        self.first, self.second = first.production, substituted(second.production, new_names)
        self.variables = [*first.variables, *(new_names.get(v, v) for v in second.variables)]
        # If a retrieval is removed and the first rule uses an earlier one's chunk as a value,
        # ACT-R gives =retrieval a single value in both rules. It is the last of `Values`.
        self.has_stand_in = self.folds_retrieval and RETRIEVED in variables_in(self.first.actions)
        self.variables += [_STAND_IN] if self.has_stand_in else []
        self.later_retrieved = new_names.get(RETRIEVED, RETRIEVED)
        request = use_of(self.first, "RETRIEVAL").request
        self.asks_with_retrieved = any(
            (test.modifier, test.value) == ("=", RETRIEVED) for test in tests_of(request)
        )
        clauses = (c for p in (self.first, self.second) for c in p.clauses)
        self._slots = list(variables_in(tuple(test.slot for c in clauses for test in c.tests)))
        self._slot_key = self.reader(self._slots)
        self._plans: dict[Hashable, _Plan] = {}

    def offspring(self, values: Values) -> Composition | None:
        """What the pair gives when it fires with these values."""
        key = self._slot_key(values)
        plan = self._plans.get(key)
        if plan is None:
            plan = self._plans[key] = _Plan(self, self.bindings(self._slots, values))
        return plan.offspring(values)

    def reader(self, variables: Sequence[Variable]) -> Callable[[Values], Hashable]:
        """A function that picks out the values of these variables."""
        positions = [self.variables.index(variable) for variable in variables]
        return itemgetter(*positions) if positions else itemgetter(slice(0))

    def bindings(self, variables: Sequence[Variable], values: Values) -> dict[Variable, Value]:
        return {variable: values[self.variables.index(variable)] for variable in variables}


class _Plan:
    """How a pair joins, once the slots that its variables name are known."""

    def __init__(self, pair: Pair, slot_names: SlotNames) -> None:
        unifier = Unifier(pair.first, pair.second, slot_names)
        self._pair = pair
        self._spellings = {unifier.root(v): value for v, value in unifier.constants.items()}
        self._roots = {variable: unifier.root(variable) for variable in pair.variables}
        self._slot_names = {unifier.root(v): name for v, name in slot_names.items()}
        fixed = unifier.fixed() | _unbound(self._compose({})) | {_STAND_IN}
        self._fixed = [variable for variable, root in self._roots.items() if root in fixed]
        self._key = pair.reader(self._fixed)
        self._known: dict[Hashable, Composition] = {}
        # With :ppm, a rule may rightly match a value that differs from the one written.
        equalities = unifier.equalities if pair.params.ppm is None else []
        self._checks = [(self._term(x), self._term(y)) for x, y in equalities if x != y]

    def _term(self, term: Value) -> Callable[[Values], Value]:
        if isinstance(term, Variable):
            return self._pair.reader([term])
        constant = self._pair.originals.get(term, term)
        return lambda _: constant

    def offspring(self, values: Values) -> Composition | None:
        for written, matched in self._checks:
            if written(values) != matched(values):
                return None
        key = self._key(values)
        known = self._known.get(key)
        if known is None:
            constants = self._pair.bindings(self._fixed, values)
            known = self._known[key] = Composition(self._compose(constants))
        return known

    def _compose(self, constants: dict[Variable, Value]) -> Production:
        pair, terms = self._pair, self._roots | constants
        for variable, value in constants.items():  # "f" matches "F", and the rule's own one stays.
            if (written := self._spellings.get(self._roots[variable])) == value:
                terms[variable] = written
        if _STAND_IN in constants:
            terms[RETRIEVED] = terms[pair.later_retrieved] = constants[_STAND_IN]
        first, second = substituted(pair.first, terms), substituted(pair.second, terms)
        return compose(first, second, self._slot_names, pair.params.do_not_harvest)


def _unbound(production: Production) -> set[Variable]:
    """The variables that lost their binding with a condition that the new rule leaves out."""
    bound = {call.variable for call in calls_in(production.conditions + production.actions, "bind")}
    for clause in production.tested("="):
        bound.update([buffer_variable(clause.buffer), *(test.value for test in clause.tests)])
    return set(variables_of(production)) - bound
