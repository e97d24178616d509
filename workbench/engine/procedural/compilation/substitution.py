"""Replaces the variables of a production by other variables or by values."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from workbench.language.model import Call, Clause, Production, SlotTest
from workbench.language.values import Value, Variable


def substituted(production: Production, terms: Mapping[Variable, Value]) -> Production:
    return _mapped(production, lambda part: _part(part, terms))


def with_chunks_renamed(production: Production, names: Mapping[Value, str]) -> Production:
    """Rename chunks in the slots that a production tests and sets, but not in its calls."""

    def renamed(part: Clause | Call) -> Clause | Call:
        if isinstance(part, Call):
            return part
        tests = (test._replace(value=names.get(test.value, test.value)) for test in part.tests)
        return replace(part, tests=tuple(tests))

    return _mapped(production, renamed)


def _mapped(production: Production, change: Callable[[Clause | Call], Clause | Call]) -> Production:
    conditions, actions = map(change, production.conditions), map(change, production.actions)
    return replace(production, conditions=tuple(conditions), actions=tuple(actions))


def _part(part: Clause | Call, terms: Mapping[Variable, Value]) -> Clause | Call:
    if isinstance(part, Clause):
        tests = (SlotTest(m, _data(slot, terms), _data(v, terms)) for m, slot, v in part.tests)
        return Clause(part.kind, part.buffer, tuple(tests), _data(part.chunk, terms))
    expression = (_data if part.kind == "output" else _code)(part.expression, terms)
    return replace(part, expression=expression, variable=_data(part.variable, terms))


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
