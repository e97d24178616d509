"""Tells when two productions are the same but for order and the names of their variables."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator

from workbench.language.bindings import buffer_variable
from workbench.language.model import Call, Production, variables_in
from workbench.language.values import Value, Variable


def signature(production: Production) -> Hashable:
    """Its tests and actions, with each variable known by the places where it stands."""
    items = list(_items(production))
    # ACT-R compares these by name: a buffer's variable, and =slot in a condition `=slot =value`.
    named: set[Value] = set()
    for clause in production.tested("="):
        named.add(buffer_variable(clause.buffer))
        named.update(slot for _, slot, value in clause.tests if isinstance(value, Variable))
    places: defaultdict[Variable, set[Hashable]] = defaultdict(set)
    for item in items:
        for variable in set(variables_in(item)) - named:
            places[variable].add(_renamed(item, variable.__eq__))
    roles = {variable: frozenset(found) for variable, found in places.items()}
    return frozenset(Counter(_renamed(i, lambda v: roles.get(v, v)) for i in items).items())


def _items(production: Production) -> Iterator[tuple[Value, ...]]:
    for side, parts in (("if", production.conditions), ("then", production.actions)):
        for part in parts:
            if isinstance(part, Call):
                yield side, part.kind, part.safe, part.variable, part.expression
            else:
                yield side, part.kind, part.buffer, part.chunk
                yield from ((side, part.kind, part.buffer, *test) for test in set(part.tests))


def _renamed(item: Value, name: Callable[[Variable], Hashable]) -> Hashable:
    if isinstance(item, tuple):
        return tuple([_renamed(each, name) for each in item])
    return (Variable, name(item)) if isinstance(item, Variable) else item
