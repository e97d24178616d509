"""Turns a Lisp expression into a Python closure. No model text is ever run as Python."""

import struct
from collections.abc import Callable, Sequence, Set
from functools import cache
from inspect import signature
from typing import Any, Protocol, TypeAlias

from workbench.errors import suggest
from workbench.language.lisp.formatting import LispError, check_control, format_text
from workbench.language.lisp.functions import BINARY, FUNCTIONS, OPERAND, make_list
from workbench.language.model import variables_in
from workbench.language.values import TRUE, Text, Value, Variable, listed, show, single, spell


class Host(Protocol):
    """What an expression may ask of the running model."""

    def time_ms(self) -> int: ...
    def draw(self, limit: Value) -> Value: ...
    def noise(self, scale: float) -> float: ...
    def trigger_reward(self, reward: Value) -> None: ...
    def output(self, line: str) -> None: ...


# The scope maps the names of production variables and of `let` variables to their values.
Expression: TypeAlias = Callable[[Host, dict[str, Value]], Value]
Names: TypeAlias = Set[str]


def _trigger_reward(host: Host, reward: Value) -> Value:
    host.trigger_reward(reward)
    return TRUE


def _format(host: Host, destination: Value, control: Text, *values: Value) -> Value:
    text = format_text(control.spelling, values)
    if destination is None:
        return Text(text)
    host.output(text.removesuffix("\n"))
    return None


def _model_output(host: Host, control: Text, *values: Value) -> None:
    host.output(format_text(control.spelling, values))


_FAULTS = (TypeError, ValueError, ArithmeticError, AttributeError, IndexError, struct.error)
_HOST_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "MP-TIME": lambda host: single(host.time_ms() / 1000),
    "MP-TIME-MS": lambda host: host.time_ms(),
    "ACT-R-RANDOM": lambda host, limit: host.draw(limit),
    "ACT-R-NOISE": lambda host, scale: single(host.noise(scale)),
    "TRIGGER-REWARD": _trigger_reward,
    "FORMAT": _format,
    "MODEL-OUTPUT": _model_output,
}


def compile_expression(expression: Value, local: Names = frozenset()) -> Expression:
    """Compile an expression, raising `LispError` for anything that could not be evaluated."""
    match expression:
        case Variable(name):
            return lambda _, scope: scope[name]
        case str() if expression in local:
            return lambda _, scope: scope[expression]
        case "PI":
            return lambda *_: 3.1415927
        case str() if expression != TRUE and not expression.startswith(":"):
            word = spell(expression)
            raise LispError(
                f"{word} has no value. Write ={word} for a variable, '{word} for a name."
            )
        case (str(head), *arguments) if head in _SPECIAL_FORMS:
            return _SPECIAL_FORMS[head](arguments, local)
        case (Text() as command, *_):
            raise LispError(
                f"{spell(command):.40} is a command of a task program, which a model cannot call"
                " here. Remove the call, or use !output! to show the value."
            )
        case ("FORMAT", _, Text() as control, *_) | ("MODEL-OUTPUT", Text() as control, *_):
            check_control(control.spelling)
            return _call(expression[0], _each(expression[1:], local))
        case (str(head), a, b) if head in BINARY:
            return _binary(head, BINARY[head], _operand(a, local), _operand(b, local))
        case (head, *arguments):
            return _call(head, _each(arguments, local))
    return lambda _host, _scope: expression


def compile_output(expression: Value) -> Expression:
    """Compile the argument of `!output!` into an expression that gives the line to print."""
    items = _fill(expression)
    match expression:
        case (Text() as control, *_):
            check_control(control.spelling)
            return lambda host, scope: format_text(control.spelling, items(host, scope)[1:])
        case tuple():
            return lambda host, scope: "".join(f"{show(item)} " for item in items(host, scope))
    return lambda host, scope: show(items(host, scope))


def _each(expressions: Sequence[Value], local: Names) -> list[Expression]:
    return [compile_expression(expression, local) for expression in expressions]


def _operand(expression: Value, local: Names) -> Expression:
    match expression:
        case (str(head), a, b) if head in OPERAND:
            return _binary(head, OPERAND[head], _operand(a, local), _operand(b, local))
    return compile_expression(expression, local)


def _call(name: Value, arguments: list[Expression]) -> Expression:
    function = _function(name, len(arguments))
    hosted = name in _HOST_FUNCTIONS
    if len(arguments) == 2 and not hosted:
        return _binary(name, function, *arguments)

    def call(host: Host, scope: dict[str, Value]) -> Value:
        values = [argument(host, scope) for argument in arguments]
        try:
            return function(host, *values) if hosted else function(*values)
        except _FAULTS:
            raise _fault(name, *values) from None

    return call


def _binary(
    name: str, function: Callable[..., Value], first: Expression, second: Expression
) -> Expression:
    def call(host: Host, scope: dict[str, Value]) -> Value:
        a, b = first(host, scope), second(host, scope)
        try:
            return function(a, b)
        except _FAULTS:
            raise _fault(name, a, b) from None

    return call


def _fault(*call: Value) -> LispError:
    return LispError(f"{spell(call):.200} cannot be computed. Test its values first.")


def _function(name: Value, count: int) -> Callable[..., Value]:
    function = FUNCTIONS.get(name) or _HOST_FUNCTIONS.get(name)
    if function is None:
        known = [*FUNCTIONS, *_HOST_FUNCTIONS, *_SPECIAL_FORMS]
        remedy = suggest(spell(name), known, "The manual lists the supported functions.")
        raise LispError(f"The function {spell(name):.40} is not available. {remedy}")
    if not _accepts(function, count + (name in _HOST_FUNCTIONS)):
        raise LispError(f"{spell(name)} has the wrong number of arguments. Check them.")
    return function


@cache
def _accepts(function: Callable[..., Value], count: int) -> bool:
    try:
        signature(function).bind(*range(count))
    except TypeError:
        return False
    return True


def _fill(template: Value) -> Expression:
    """Quoted data, with production variables replaced by their values."""
    if isinstance(template, Variable):
        return compile_expression(template)
    if isinstance(template, tuple):
        items = [_fill(item) for item in template]
        return lambda host, scope: tuple(item(host, scope) for item in items)
    return lambda *_: template


def _quote(arguments: list[Value], _: Names) -> Expression:
    if len(arguments) != 1:
        raise LispError("quote takes one item. Remove the others.")
    data = _fill(arguments[0])
    if isinstance(arguments[0], tuple) and any(variables_in(arguments[0])):
        return lambda host, scope: make_list(*data(host, scope))
    return data


def _progn(arguments: Sequence[Value], local: Names) -> Expression:
    steps = _each(arguments or [None], local)
    return lambda host, scope: [step(host, scope) for step in steps][-1]


def _if(arguments: list[Value], local: Names) -> Expression:
    if len(arguments) not in (2, 3):
        raise LispError("if has the wrong parts. Write (if test then else).")
    test, then, otherwise = _each([*arguments, None][:3], local)
    return lambda host, scope: (otherwise if test(host, scope) is None else then)(host, scope)


def _cond(clauses: Sequence[Value], local: Names) -> Expression:
    if not all(isinstance(clause, tuple) and clause for clause in clauses):
        raise LispError("cond has the wrong parts. Write (cond (test result) ...).")
    branches = [
        (compile_expression(test, local), _progn(body, local) if body else None)
        for test, *body in clauses
    ]

    def choose(host: Host, scope: dict[str, Value]) -> Value:
        for test, body in branches:
            if (value := test(host, scope)) is not None:
                return body(host, scope) if body else value
        return None

    return choose


def _case(arguments: list[Value], local: Names) -> Expression:
    if not arguments or not all(isinstance(clause, tuple) for clause in arguments[1:]):
        raise LispError("case has the wrong parts. Write (case value (key result) ...).")
    key = compile_expression(arguments[0], local)
    branches = [(keys, _progn(body, local)) for keys, *body in arguments[1:] if keys is not None]
    member = FUNCTIONS["MEMBER"]

    def choose(host: Host, scope: dict[str, Value]) -> Value:
        value = key(host, scope)
        for keys, body in branches:
            if keys in (TRUE, "OTHERWISE") or member(value, listed(keys)):
                return body(host, scope)
        return None

    return choose


def _and(arguments: list[Value], local: Names) -> Expression:
    tests = _each(arguments, local)

    def every(host: Host, scope: dict[str, Value]) -> Value:
        value = TRUE
        for test in tests:
            if (value := test(host, scope)) is None:
                break
        return value

    return every


def _let(arguments: list[Value], local: Names, in_turn: bool = False) -> Expression:
    bindings: list[tuple[str, Expression]] = []
    inner = set(local)
    if not arguments or not isinstance(arguments[0], tuple | None):
        raise LispError("let has the wrong parts. Write (let ((name value) ...) result).")
    for binding in arguments[0] or ():
        match (binding, None) if type(binding) is str else binding:
            case (str(name), value):
                bindings.append((name, compile_expression(value, inner if in_turn else local)))
                inner.add(name)
            case _:
                raise LispError("let has a wrong binding. Write each one as (name value).")
    body = _progn(arguments[1:], inner)

    def let(host: Host, scope: dict[str, Value]) -> Value:
        extended = dict(scope)
        for name, value in bindings:
            extended[name] = value(host, extended if in_turn else scope)
        return body(host, extended)

    return let


_SPECIAL_FORMS: dict[str, Callable[[list[Any], Names], Expression]] = {
    "QUOTE": _quote,
    "PROGN": _progn,
    "IF": _if,
    "COND": _cond,
    "CASE": _case,
    "WHEN": lambda parts, local: _if([*parts[:1], ("PROGN", *parts[1:])], local),
    "UNLESS": lambda parts, local: _if([*parts[:1], None, ("PROGN", *parts[1:])], local),
    "AND": _and,
    "OR": lambda arguments, local: _cond([(test,) for test in arguments], local),
    "LET": _let,
    "LET*": lambda arguments, local: _let(arguments, local, in_turn=True),
}
