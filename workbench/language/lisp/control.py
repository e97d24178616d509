"""The special forms that choose and repeat."""

from collections.abc import Iterable, Sequence

from workbench.language.lisp.context import Context, SpecialForm
from workbench.language.lisp.formatting import LispError
from workbench.language.lisp.lists import eql
from workbench.language.lisp.state import Expression, Host, Locals
from workbench.language.values import TRUE, Value, listed, spell

Parts = Sequence[Value]


class Return(LispError):
    """Leaves a function or a loop. If none is there to catch it, it is a fault."""

    def __init__(self, name: Value, value: Value) -> None:
        super().__init__("return is outside its loop or function. Move it inside.")
        self.name, self.value = name, value


def block(name: Value, body: Expression) -> Expression:
    def run(host: Host, scope: Locals) -> Value:
        try:
            return body(host, scope)
        except Return as leaving:
            if leaving.name != name:
                raise
            return leaving.value

    return run


def _return_from(parts: Parts, context: Context) -> Expression:
    if len(parts) not in (1, 2):
        raise LispError("return-from has the wrong parts. Write (return-from name value).")
    result = context.body(parts[1:])

    def leave(host: Host, scope: Locals) -> Value:
        raise Return(parts[0], result(host, scope))

    return leave


def _if(parts: Parts, context: Context) -> Expression:
    if len(parts) not in (2, 3):
        raise LispError("if has the wrong parts. Write (if test then else).")
    test, then, otherwise = context.each([*parts, None][:3])
    return lambda host, scope: (otherwise if test(host, scope) is None else then)(host, scope)


def _cond(clauses: Parts, context: Context) -> Expression:
    if not all(isinstance(clause, tuple) and clause for clause in clauses):
        raise LispError("cond has the wrong parts. Write (cond (test result) ...).")
    branches = [
        (context.compile(test), context.body(body) if body else None) for test, *body in clauses
    ]

    def choose(host: Host, scope: Locals) -> Value:
        for test, body in branches:
            if (value := test(host, scope)) is not None:
                return body(host, scope) if body else value
        return None

    return choose


def _case(parts: Parts, context: Context) -> Expression:
    if not parts or not all(isinstance(clause, tuple) for clause in parts[1:]):
        raise LispError("case has the wrong parts. Write (case value (key result) ...).")
    key = context.compile(parts[0])
    branches = [(keys, context.body(body)) for keys, *body in parts[1:] if keys is not None]
    context.needs.size += sum(len(listed(keys)) for keys, _ in branches)

    def choose(host: Host, scope: Locals) -> Value:
        value = key(host, scope)
        for keys, body in branches:
            if keys in (TRUE, "OTHERWISE") or any(eql(value, each) for each in listed(keys)):
                return body(host, scope)
        return None

    return choose


def _and(parts: Parts, context: Context) -> Expression:
    tests = context.each(parts)

    def every(host: Host, scope: Locals) -> Value:
        value = TRUE
        for test in tests:
            if (value := test(host, scope)) is None:
                break
        return value

    return every


def _loop(word: str) -> SpecialForm:
    def compile_loop(parts: Parts, context: Context) -> Expression:
        head = parts[0] if parts and isinstance(parts[0], tuple) else ()
        if len(head) not in (2, 3) or type(name := head[0]) is not str:
            raise LispError(f"{word} has the wrong parts. Write ({word} (name value) ...).")
        source, inner = context.compile(head[1]), context.inner()
        inner.names.add(name)
        (body, cost), result = inner.costed(parts[1:]), inner.body(head[2:])

        def repeat(host: Host, scope: Locals) -> Value:
            over, cell = source(host, scope), [None]
            host.state.spend(len(scope))
            scope = {**scope, name: cell}
            for cell[0] in _turns(word, over):
                host.state.spend(cost)
                body(host, scope)
            cell[0] = over if word == "dotimes" else None
            return result(host, scope)

        return block(None, repeat)

    return compile_loop


def _turns(word: str, over: Value) -> Iterable[Value]:
    if word == "dotimes" and type(over) is int:
        return range(over)
    if word == "dolist" and isinstance(over, tuple | None):
        return over or ()
    raise LispError(f"{word} cannot go through {spell(over):.40}. Test that value first.")


FORMS: dict[str, SpecialForm] = {
    **dict.fromkeys(
        ["PROGN", "NO-OUTPUT", "SUPPRESS-WARNINGS"], lambda parts, context: context.body(parts)
    ),
    "DECLARE": lambda _, context: context.compile(None),
    "IF": _if,
    "COND": _cond,
    "CASE": _case,
    "WHEN": lambda parts, context: _if([*parts[:1], ("PROGN", *parts[1:])], context),
    "UNLESS": lambda parts, context: _if([*parts[:1], None, ("PROGN", *parts[1:])], context),
    "AND": _and,
    "OR": lambda parts, context: _cond([(test,) for test in parts], context),
    "DOLIST": _loop("dolist"),
    "DOTIMES": _loop("dotimes"),
    "RETURN": lambda parts, context: _return_from([None, *parts], context),
    "RETURN-FROM": _return_from,
}
