"""A rule as compilation sees it: taken apart by buffer."""

from collections import Counter
from dataclasses import dataclass
from typing import Final, NamedTuple

from workbench.engine.procedural.parameters import ProceduralParameters
from workbench.engine.procedural.rule import implicit_queries
from workbench.language.bindings import variables_in
from workbench.language.model import Call, Clause, Production, SlotTest
from workbench.language.values import Variable, show

_MODIFIERS: Final = ("=", "-", "<", ">", "<=", ">=")


class BufferUse(NamedTuple):
    """What a production does with one buffer."""

    match: Clause | None = None  # =buffer> among the conditions
    query: Clause | None = None  # ?buffer>
    modify: Clause | None = None  # =buffer> among the actions
    change: Clause | None = None  # *buffer>
    request: Clause | None = None  # +buffer>
    clear: Clause | None = None  # -buffer>

    @property
    def acts(self) -> bool:
        return any((self.modify, self.change, self.request, self.clear))

    @property
    def only_reads(self) -> bool:
        """Whether strict harvesting would clear the buffer."""
        return self.match is not None and not self.acts

    @property
    def update(self) -> Clause | None:
        """The action that changes the chunk which is in the buffer."""
        return self.change or self.modify


def use_of(production: Production, buffer: str) -> BufferUse:
    tested, acted = _by_kind(production.conditions, buffer), _by_kind(production.actions, buffer)
    return BufferUse(tested.get("="), tested.get("?"), *map(acted.get, "=*+-"))


def _by_kind(parts: tuple[Clause | Call, ...], buffer: str) -> dict[str, Clause]:
    """Return the first clause of each kind on a buffer."""
    return {c.kind: c for c in parts[::-1] if isinstance(c, Clause) and c.buffer == buffer}


def tests_of(clause: Clause | None) -> tuple[SlotTest, ...]:
    return clause.tests if clause else ()


def buffers_of(*productions: Production) -> list[str]:
    clauses = (clause for p in productions for clause in p.clauses)
    return list(dict.fromkeys(clause.buffer for clause in clauses))


def calls_in(parts: tuple[Clause | Call, ...], *kinds: str) -> list[Call]:
    return [part for part in parts if isinstance(part, Call) and part.kind in kinds]


def variables_of(production: Production) -> list[Variable]:
    parts = (*production.conditions, *production.actions)
    bound = tuple(call.variable for call in calls_in(parts, "bind"))
    return list(dict.fromkeys(variables_in((parts, bound))))


def spelled_out(production: Production, params: ProceduralParameters) -> Production:
    """Return a production with its implicit queries, and its actions' slots sorted."""
    conditions = (*production.conditions, *implicit_queries(production, params))
    actions = [
        Clause(part.kind, part.buffer, tuple(sorted(part.tests, key=_rank)), part.chunk)
        if isinstance(part, Clause) and len(part.tests) > 1
        else part
        for part in production.actions
    ]
    return Production(production.name, conditions, tuple(actions), line=production.line)


def _rank(test: SlotTest) -> tuple[int, str]:
    """ACT-R's order, which decides among `lowest` and `highest` in a learned rule."""
    return _MODIFIERS.index(test.modifier), show(test.slot)


def can_be_parent(production: Production) -> bool:
    sides = (production.conditions, production.actions)
    return (
        production.stack_action is None
        and all(call.safe for side in sides for call in calls_in(side, "eval", "bind", "mv-bind"))
        and not any(map(_nests_bindings, sides))
        and all(test.modifier == "=" for clause in production.tested() for test in clause.tests)
        and all(action.kind != "@" and action.chunk is None for action in production.acted())
    )


def can_be_first(production: Production) -> bool:
    repeats = Counter((action.kind, action.buffer) for action in production.acted())
    return not calls_in(production.actions, "stop") and max(repeats.values(), default=1) == 1


def _nests_bindings(side: tuple[Clause | Call, ...]) -> bool:
    binds = tuple(calls_in(side, "bind"))
    return not {call.variable for call in binds}.isdisjoint(variables_in(binds))


@dataclass(frozen=True, slots=True)
class Parent:
    """A production, and the variables whose values are noted when it fires, in that order."""

    production: Production
    variables: tuple[Variable, ...]
