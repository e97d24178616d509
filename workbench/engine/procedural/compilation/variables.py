"""Replaces, names and compares the variables of productions, as joining them needs."""

from collections import Counter
from collections.abc import Callable, Container, Hashable, Mapping
from dataclasses import replace
from operator import is_
from typing import Final

from workbench.engine.procedural.compilation.parent import variables_of
from workbench.language.bindings import buffer_variable, variables_in
from workbench.language.model import Call, Clause, Production, SlotTest
from workbench.language.values import Value, Variable


def substituted(production: Production, terms: Mapping[Variable, Value]) -> Production:
    return _mapped(production, lambda part: _part(part, terms))


def with_chunks_renamed(production: Production, names: Mapping[Value, Value]) -> Production:
    """Rename chunks in the slots that a production tests and sets, but not in its calls."""

    def renamed(part: Clause | Call) -> Clause | Call:
        if isinstance(part, Call) or not any(test.value in names for test in part.tests):
            return part
        tests = [SlotTest(m, slot, names.get(value, value)) for m, slot, value in part.tests]
        return Clause(part.kind, part.buffer, tuple(tests), part.chunk)

    return _mapped(production, renamed)


def _mapped(production: Production, change: Callable[[Clause | Call], Clause | Call]) -> Production:
    conditions, actions = map(change, production.conditions), map(change, production.actions)
    name, line = production.name, production.line
    return Production(name, tuple(conditions), tuple(actions), production.documentation, line)


def _part(part: Clause | Call, terms: Mapping[Variable, Value]) -> Clause | Call:
    if isinstance(part, Clause):
        tests = tuple([_test(test, terms) for test in part.tests])
        chunk = _data(part.chunk, terms)
        is_same = chunk is part.chunk and all(map(is_, tests, part.tests))
        return part if is_same else Clause(part.kind, part.buffer, tests, chunk)
    expression = (_data if part.kind == "output" else _code)(part.expression, terms)
    return replace(part, expression=expression, variable=_data(part.variable, terms))


def _test(test: SlotTest, terms: Mapping[Variable, Value]) -> SlotTest:
    slot, value = _data(test.slot, terms), _data(test.value, terms)
    return (
        test if slot is test.slot and value is test.value else SlotTest(test.modifier, slot, value)
    )


def _data(item: Value, terms: Mapping[Variable, Value]) -> Value:
    if isinstance(item, tuple):
        return tuple(_data(each, terms) for each in item)
    return terms.get(item, item) if isinstance(item, Variable) else item


def _code(item: Value, terms: Mapping[Variable, Value]) -> Value:
    """In a Lisp expression, a value is quoted so that it is not evaluated."""
    if isinstance(item, tuple) and item[:1] != ("QUOTE",):
        return tuple(_code(each, terms) for each in item)
    result = _data(item, terms)
    is_value = isinstance(item, Variable) and not isinstance(result, Variable)
    return ("QUOTE", result) if is_value else result


_PROVISIONAL: Final = " "  # Ends a name that has yet to be numbered. No written name can hold it.


def set_apart(first: Production, second: Production, folds: bool) -> dict[Variable, Value]:
    """Provisional names for those of the second rule's variables that the first one also has."""
    chunks = {buffer_variable(clause.buffer) for clause in second.tested("=")}
    clashes = set(variables_of(first)).intersection(variables_of(second)) - chunks
    if folds:  # The second rule's =retrieval is a chunk that the new rule will never see.
        clashes.add(buffer_variable("RETRIEVAL"))
    return {variable: Variable(variable.name + _PROVISIONAL) for variable in clashes}


class Namer:
    """Never gives a name twice."""

    def __init__(self, reserved: Container[str]) -> None:
        self._reserved = reserved
        self._used: Counter[str] = Counter()

    def rule(self) -> str:
        return self._next("PRODUCTION", self._reserved)

    def variables(self, production: Production) -> Production:
        """Number the variables that have provisional names."""
        taken = [variable.name for variable in variables_of(production)]
        numbered: dict[Variable, Value] = {}
        for name in [name for name in taken if name.endswith(_PROVISIONAL)]:
            taken.append(self._next(name.removesuffix(_PROVISIONAL), taken))
            numbered[Variable(name)] = Variable(taken[-1])
        return substituted(production, numbered) if numbered else production

    def _next(self, prefix: str, taken: Container[str]) -> str:
        number = self._used[prefix]
        while (name := f"{prefix}{number}") in taken:
            number += 1
        self._used[prefix] = number + 1
        return name


def signature(production: Production) -> Hashable:
    """Its tests and actions, with each variable known by the places where it stands."""
    items = _items(production)
    # ACT-R compares these by name: a buffer's variable, and =slot in a condition `=slot =value`.
    named: set[Value] = set()
    for clause in production.tested("="):
        named.add(buffer_variable(clause.buffer))
        named.update(slot for _, slot, value in clause.tests if isinstance(value, Variable))
    places: dict[Variable, set[Hashable]] = {}
    with_variables = []
    counts: dict[Hashable, int] = {}
    for item in items:
        own = [variable for variable in variables_in(item) if variable not in named]
        for variable in own:
            roles = dict.fromkeys(variables_in(item), False) | {variable: True}
            places.setdefault(variable, set()).add(_renamed(item, roles))
        if own:
            with_variables.append(item)
        else:
            counts[item] = counts.get(item, 0) + 1
    known_by = {variable: frozenset(found) for variable, found in places.items()}
    for item in with_variables:
        renamed = _renamed(item, known_by)
        counts[renamed] = counts.get(renamed, 0) + 1
    return frozenset(counts.items())


def _items(production: Production) -> list[tuple[Value, ...]]:
    items: list[tuple[Value, ...]] = []
    for side, parts in (("if", production.conditions), ("then", production.actions)):
        for part in parts:
            if isinstance(part, Call):
                items.append((side, part.kind, part.safe, part.variable, part.expression))
            else:
                items.append((side, part.kind, part.buffer, part.chunk))
                items += [(side, part.kind, part.buffer, *test) for test in set(part.tests)]
    return items


def _renamed(item: tuple[Value, ...], roles: Mapping[Variable, Hashable]) -> Hashable:
    return tuple(
        [
            (Variable, roles.get(each, each))
            if type(each) is Variable
            else _renamed(each, roles)
            if isinstance(each, tuple)
            else each
            for each in item
        ]
    )
