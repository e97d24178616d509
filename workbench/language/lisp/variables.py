"""The special forms that bind and set variables."""

from collections.abc import Callable, Sequence

from workbench.language.lisp.context import Context, SpecialForm
from workbench.language.lisp.formatting import LispError
from workbench.language.lisp.state import Expression, Host, Locals
from workbench.language.values import TRUE, Value, spell

Parts = Sequence[Value]
_UNBOUND = object()


def is_global(name: str) -> bool:
    """By Lisp's convention. `let` gives such a variable a value that called functions see too."""
    return len(name) > 2 and name[0] == name[-1] and name[0] in "*+"


def is_variable(name: Value) -> bool:
    return type(name) is str and name != TRUE and not name.startswith(":")


def reference(name: str, context: Context) -> Expression:
    if name in context:
        return lambda _, scope: scope[name][0]
    context.needs.variables[name] = None

    def look_up(host: Host, _: Locals) -> Value:
        if name not in host.state.variables:
            raise LispError(f"{spell(name):.60} has no value. Give it one with defvar.")
        return host.state.variables[name]

    return look_up


def declare(name: str, context: Context) -> None:
    if is_global(name):
        context.needs.defined.add(name)
    else:
        context.names.add(name)


class Frame:
    """New variables, which last until the `with` ends."""

    def __init__(self, host: Host, outer: Locals) -> None:
        host.state.spend(len(outer))
        self.scope, self._globals = dict(outer), host.state.variables
        self._hidden: dict[str, Value] = {}

    def bind(self, name: str, value: Value) -> None:
        if is_global(name):
            self._hidden.setdefault(name, self._globals.get(name, _UNBOUND))
            self._globals[name] = value
        else:
            self.scope[name] = [value]

    def __enter__(self) -> "Frame":
        return self

    def __exit__(self, *_: object) -> None:
        for name, value in self._hidden.items():
            if value is _UNBOUND:
                del self._globals[name]
            else:
                self._globals[name] = value


def name_and_value(binding: Value) -> tuple[str, Value]:
    match (binding,) if type(binding) is str else binding:
        case (name, *value) if is_variable(name) and len(value) < 2:
            return name, value[0] if value else None
    raise LispError(f"{spell(binding):.40} binds nothing. Write it as (name value).")


def _let(parts: Parts, context: Context, in_turn: bool = False) -> Expression:
    if not parts or not isinstance(parts[0], tuple | None):
        raise LispError("let has the wrong parts. Write (let ((name value) ...) result).")
    inner, bindings = context.inner(), []
    for name, value in map(name_and_value, parts[0] or ()):
        bindings.append((name, (inner if in_turn else context).compile(value)))
        declare(name, inner)
    body = inner.body(parts[1:])

    def let(host: Host, scope: Locals) -> Value:
        with Frame(host, scope) as frame:
            values = ((name, value(host, frame.scope)) for name, value in bindings)
            for name, result in values if in_turn else list(values):
                frame.bind(name, result)
            return body(host, frame.scope)

    return let


def _assignment(name: Value, value: Value, context: Context) -> Expression:
    if not is_variable(name):
        raise LispError(f"{spell(name):.40} cannot be set. Set a variable made by let or defvar.")
    compute, is_local = context.compile(value), name in context
    if not is_local:
        context.needs.assigned.add(name)
        if name not in context.needs.variables:
            context.needs.defined.add(name)

    def assign(host: Host, scope: Locals) -> Value:
        result = compute(host, scope)
        if is_local:
            scope[name][0] = result
        else:
            host.state.variables[name] = result
        return result

    return assign


def _setf(parts: Parts, context: Context) -> Expression:
    if not parts or len(parts) % 2:
        raise LispError("setf has the wrong parts. Write (setf name value).")
    steps = [_assignment(parts[at], parts[at + 1], context) for at in range(0, len(parts), 2)]
    return lambda host, scope: [step(host, scope) for step in steps][-1]


def _shorthand(usage: str, counts: tuple[int, ...], expand: Callable[..., Value]) -> SpecialForm:
    def compile_form(parts: Parts, context: Context) -> Expression:
        if len(parts) not in counts:
            raise LispError(f"{usage.split()[0]} has the wrong parts. Write ({usage}).")
        return context.compile(expand(*parts))

    return compile_form


def _pop(name: Value) -> Value:
    return "LET", ((" top", ("CAR", name)),), ("SETF", name, ("CDR", name)), " top"


def _defvar(name: Value, *rest: Value) -> Value:
    return ("UNLESS", ("BOUNDP", ("QUOTE", name)), ("SETF", name, rest[0])) if rest else None


_DEFINE = _shorthand("defparameter name value", (2, 3), lambda n, value, *_: ("SETF", n, value))

FORMS: dict[str, SpecialForm] = {
    "LET": _let,
    "LET*": lambda parts, context: _let(parts, context, in_turn=True),
    "SETF": _setf,
    "SETQ": _setf,
    "INCF": _shorthand("incf name", (1, 2), lambda name, by=1: ("SETF", name, ("+", name, by))),
    "DECF": _shorthand("decf name", (1, 2), lambda name, by=1: ("SETF", name, ("-", name, by))),
    "PUSH": _shorthand("push item name", (2,), lambda item, n: ("SETF", n, ("CONS", item, n))),
    "PUSH-LAST": _shorthand(
        "push-last item name", (2,), lambda item, n: ("SETF", n, ("APPEND", n, ("LIST", item)))
    ),
    "POP": _shorthand("pop name", (1,), _pop),
    "DEFVAR": _shorthand("defvar name value", (1, 2, 3), _defvar),
    "DEFPARAMETER": _DEFINE,
    "DEFCONSTANT": _DEFINE,
}
