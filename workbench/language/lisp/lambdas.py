"""The functions that a model defines, with `defun` or `lambda`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from workbench.language.lisp.context import Context, SpecialForm
from workbench.language.lisp.control import block
from workbench.language.lisp.formatting import LispError
from workbench.language.lisp.lists import make_list
from workbench.language.lisp.state import MAX_CALL_DEPTH, Expression, Host, Locals
from workbench.language.lisp.variables import Frame, declare, name_and_value
from workbench.language.values import Value, spell

_MARKS = ("&OPTIONAL", "&REST", "&KEY")


class Closure:
    """The value of a `lambda`."""

    def __init__(self, function: Callable[..., Value], scope: Locals) -> None:
        self.function, self.scope = function, scope

    def __repr__(self) -> str:
        return "#<FUNCTION>"


class _Parameter(NamedTuple):
    kind: str  # One of the marks, or "" if it is required.
    name: str
    default: Expression


def compile_function(
    name: str, definition: Sequence[Value], context: Context
) -> Callable[[Host, Locals, Sequence[Value]], Value]:
    if not definition or not isinstance(definition[0], tuple | None):
        raise LispError(f"{spell(name):.60} has no list of parameters. Write one, even if ().")
    inner, before = context.inner(), context.needs.size
    parameters, kind = [], ""
    for entry in definition[0] or ():
        if type(entry) is str and entry.startswith("&"):
            if (kind := entry) not in _MARKS:
                raise LispError(f"{spell(entry):.40} is not supported. Use let instead.")
            continue
        variable, default = name_and_value(entry)
        parameters.append(_Parameter(kind, variable, inner.compile(default)))
        declare(variable, inner)
    body = block(name, inner.body(definition[1:]))
    cost = context.needs.size - before
    kinds = [parameter.kind for parameter in parameters]
    fewest, by_place = kinds.count(""), kinds.count("") + kinds.count("&OPTIONAL")

    def call(host: Host, scope: Locals, values: Sequence[Value]) -> Value:
        state, rest = host.state, values[by_place:]
        if len(values) < fewest or (rest and by_place == len(kinds)):
            raise LispError(f"{spell(name):.60} has the wrong number of arguments. Check them.")
        if state.depth >= MAX_CALL_DEPTH:
            raise LispError(f"Calls are nested more than {MAX_CALL_DEPTH} deep. Use a loop.")
        state.spend(cost + len(values))
        keys = dict(zip(rest[::2], rest[1::2], strict=False)) if "&KEY" in kinds else {}
        state.depth += 1
        try:
            with Frame(host, scope) as frame:
                for at, (kind, variable, default) in enumerate(parameters):
                    if kind == "&REST":
                        frame.bind(variable, make_list(*rest))
                    elif kind == "&KEY" and f":{variable}" in keys:
                        frame.bind(variable, keys[f":{variable}"])
                    elif kind != "&KEY" and at < len(values):
                        frame.bind(variable, values[at])
                    else:
                        frame.bind(variable, default(host, frame.scope))
                return body(host, frame.scope)
        finally:
            state.depth -= 1

    return call


def _lambda(parts: Sequence[Value], context: Context) -> Expression:
    function = compile_function("LAMBDA", parts, context)
    return lambda _, scope: Closure(function, scope)


def _function(parts: Sequence[Value], context: Context) -> Expression:
    match parts:
        case [str(name)]:
            context.needs.functions[name] = None
            return lambda _host, _scope: name
        case [("LAMBDA", *rest)]:
            return _lambda(rest, context)
    raise LispError("#' needs the name of a function, or a lambda. Write one after it.")


FORMS: dict[str, SpecialForm] = {"LAMBDA": _lambda, "FUNCTION": _function}
