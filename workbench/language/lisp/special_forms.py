"""The special forms: those that choose, repeat, bind, assign, quote and make functions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from workbench.language.bindings import variables_in
from workbench.language.lisp.context import (
    Binder,
    Context,
    Local,
    Parts,
    SpecialForm,
    hidden,
    is_variable,
    wrong_parts,
)
from workbench.language.lisp.data import (
    UNKNOWN,
    Closure,
    Cons,
    LispError,
    NamedFunction,
    eql,
    from_slot,
    make_list,
    to_slot,
)
from workbench.language.lisp.state import MAX_CALL_DEPTH, Expression, Host, Locals
from workbench.language.lisp.strings import check_quoted
from workbench.language.values import TRUE, Value, Variable, listed, spell


class _Return(LispError):
    """Leaves a block. If that has ended already, it is a fault."""

    def __init__(self, tag: object, value: Value) -> None:
        super().__init__("return is called after its loop or function has ended. Remove it.")
        self.tag, self.value = tag, value


def _block(parts: Parts, context: Context, multiple: bool) -> Expression:
    if not parts or not isinstance(parts[0], str | None):
        raise wrong_parts("block name ...")
    inner = context.inner()
    key = inner.add("block", parts[0])
    key.multiple = multiple
    body = inner.body(parts[1:], multiple)

    def run(host: Host, scope: Locals) -> Value:
        scope[key] = tag = object()
        try:
            return body(host, scope)
        except _Return as leaving:
            if leaving.tag is not tag:
                raise
            return leaving.value

    return run if key.is_used else body


def _return_from(parts: Parts, context: Context, _: bool) -> Expression:
    if len(parts) not in (1, 2):
        raise wrong_parts("return-from name value")
    if (key := context.find("block", parts[0])) is None:
        raise LispError("return is outside its loop or function. Move it inside.")
    key.is_used, result = True, context.body(parts[1:], key.multiple)

    def leave(host: Host, scope: Locals) -> Value:
        raise _Return(scope[key], result(host, scope))

    return leave


def _if(parts: Parts, context: Context, multiple: bool) -> Expression:
    if len(parts) not in (2, 3):
        raise wrong_parts("if test then else")
    test, then = context.compile(parts[0]), context.compile(parts[1], multiple)
    otherwise = context.body(parts[2:], multiple)
    return lambda host, scope: (otherwise if test(host, scope) is None else then)(host, scope)


def _cond(clauses: Parts, context: Context, multiple: bool) -> Expression:
    if not all(isinstance(clause, tuple) for clause in clauses):
        raise wrong_parts("cond (test result) ...")
    branches = [
        (context.compile(test), context.body(body, multiple) if body else None)
        for test, *body in clauses
    ]

    def choose(host: Host, scope: Locals) -> Value:
        for test, body in branches:
            if (value := test(host, scope)) is not None:
                return body(host, scope) if body else value
        return None

    return choose


def _case(parts: Parts, context: Context, multiple: bool) -> Expression:
    if not parts or not all(isinstance(clause, tuple) for clause in parts[1:]):
        raise wrong_parts("case value (key result) ...")
    key, clauses = context.compile(parts[0]), list(parts[1:])
    last = clauses.pop()[1:] if clauses and clauses[-1][0] in (TRUE, "OTHERWISE") else ()
    if any(keys in (TRUE, "OTHERWISE") for keys, *_ in clauses):
        raise LispError("case has clauses after t or otherwise. Move that one to the end.")
    branches = []
    for keys, *body in clauses:
        result = context.body(body, multiple)
        branches += [(from_slot(each), result) for each in listed(keys)]
    otherwise = context.body(last, multiple)
    context.needs.size += len(branches)

    def choose(host: Host, scope: Locals) -> Value:
        value = key(host, scope)
        for each, result in branches:
            if eql(value, each):
                return result(host, scope)
        return otherwise(host, scope)

    return choose


def _and(parts: Parts, context: Context, multiple: bool) -> Expression:
    tests, last = context.each(parts[:-1]), context.body(parts[-1:] or [TRUE], multiple)

    def every(host: Host, scope: Locals) -> Value:
        for test in tests:
            if test(host, scope) is None:
                return None
        return last(host, scope)

    return every


def _while(parts: Parts, context: Context, _: bool) -> Expression:
    """Compile the form into which `do` and `loop` are expanded."""
    before = context.needs.size
    test, steps = context.compile(parts[0]), context.each(parts[1:])
    cost = 1 + (context.needs.size - before) // 2

    def repeat(host: Host, scope: Locals) -> Value:
        spend = host.state.spend
        while test(host, scope) is not None:
            spend(cost)
            for step in steps:
                step(host, scope)

    return repeat


def _iteration(word: str, parts: Parts, context: Context, multiple: bool) -> Expression:
    """Compile `dolist`, which has a new variable for each turn, or `dotimes`, which has one."""
    head = parts[0] if parts and isinstance(parts[0], tuple) else ()
    if len(head) not in (2, 3):
        raise wrong_parts(f"{word} (name value) ...")
    source, inner, before = context.compile(head[1]), context.inner(), context.needs.size
    bind, count = inner.declare(head[0]), inner.compile(head[0])
    body, cost = inner.body(parts[1:]), context.needs.size - before
    key, result = inner.names.get(("variable", head[0])), inner.body(head[2:], multiple)

    def refusal(host: Host, value: Value) -> LispError:
        written = spell(to_slot(value, host.state.spend))
        return LispError(f"{word} cannot go through {written:.40}. Test that value first.")

    def dolist(host: Host, scope: Locals) -> Value:
        rest, spend = source(host, scope), host.state.spend
        while type(rest) is Cons:
            spend(cost)
            bind(host, scope, rest.car)
            rest = rest.cdr
            body(host, scope)
        if rest is not None:
            raise refusal(host, rest)
        bind(host, scope, None)
        return result(host, scope)

    def dotimes(host: Host, scope: Locals) -> Value:
        limit, spend = source(host, scope), host.state.spend
        bind(host, scope, at := 0)
        while type(at) is type(limit) is int and at < limit:
            spend(cost)
            body(host, scope)
            if type(at := count(host, scope)) is int:
                at += 1
            if key:
                scope[key].car = at
            else:
                bind(host, scope, at)
        if not type(at) is type(limit) is int:
            raise refusal(host, at if type(limit) is int else limit)
        return result(host, scope)

    return inner.unwinding(dolist if word == "dolist" else dotimes)


def reference(name: str, context: Context) -> Expression:
    """Compile the reading of a variable."""
    if key := context.find("variable", name):
        return lambda _, scope: scope[key].car
    context.needs.variables[name] = None

    def look_up(host: Host, _: Locals) -> Value:
        try:
            return host.state.variables[name]
        except KeyError:
            raise LispError(f"{spell(name):.60} has no value. Give it one with defvar.") from None

    return look_up


def name_and_value(binding: Value) -> tuple[str, Value]:
    match (binding,) if type(binding) is str else binding:
        case (name, *value) if is_variable(name) and len(value) < 2:
            return name, value[0] if value else None
    raise LispError(f"{spell(binding):.40} binds nothing. Write it as (name value).")


def _let(parts: Parts, context: Context, multiple: bool, in_turn: bool = False) -> Expression:
    if not parts or not isinstance(parts[0], tuple | None):
        raise wrong_parts("let ((name value) ...) result")
    inner, bindings, seen = context.inner(), [], set()
    for name, form in map(name_and_value, parts[0] or ()):
        if name in seen and not in_turn:
            raise LispError(f"let binds {spell(name):.40} twice. Use let*, or another name.")
        seen.add(name)
        value = (inner if in_turn else context).compile(form)
        bindings.append((inner.declare(name), value))
    body = inner.body(parts[1:], multiple)

    def let(host: Host, scope: Locals) -> Value:
        for bind, value in bindings:
            bind(host, scope, value(host, scope))
        return body(host, scope)

    def let_at_once(host: Host, scope: Locals) -> Value:
        for bind, result in [(bind, value(host, scope)) for bind, value in bindings]:
            bind(host, scope, result)
        return body(host, scope)

    # The values cannot see the new lexical variables, so only special ones need to wait.
    return inner.unwinding(let_at_once if inner.binds_specials and not in_turn else let)


def _set(parts: Parts, context: Context, _: bool) -> Expression:
    name, compute = parts[0], context.compile(parts[1])
    if not is_variable(name) or context.specials.get(hidden(name)) is not None:
        raise LispError(f"{spell(name):.40} cannot be set. Set a variable made by let or defvar.")
    if key := context.find("variable", name):
        is_captured = key.level < context.level  # A closure may outlive the call that made it.

        def set_local(host: Host, scope: Locals) -> Value:
            value = compute(host, scope)
            if is_captured:
                host.state.will_change(scope[key])
            scope[key].car = value
            return value

        return set_local
    context.needs.assigned.add(name)
    if name not in context.needs.variables:
        context.needs.defined.add(name)

    def set_global(host: Host, scope: Locals) -> Value:
        host.state.variables[name] = value = compute(host, scope)
        return value

    return set_global


def _multiple_value_list(parts: Parts, context: Context, _: bool) -> Expression:
    if len(parts) != 1:
        raise wrong_parts("multiple-value-list (call)")
    compute = context.compile(parts[0], True)

    def gather(host: Host, scope: Locals) -> Value:
        result = compute(host, scope)
        if type(result) is tuple and UNKNOWN in result:
            raise LispError("The second value of intern is not available. Use only the first.")
        return make_list(result) if type(result) is tuple else Cons(result)

    return gather


def _declare(parts: Parts, context: Context, _: bool) -> Expression:
    if any(listed(part)[:1] == ("SPECIAL",) for part in parts):
        raise LispError("(declare (special ...)) is not supported. Use defvar at the top instead.")
    return context.compile(None)


def quoted(template: Value, context: Context, commas: bool = False) -> Expression:
    """Compile data, into which a rule's variables and backquote's commas put values."""
    if isinstance(template, Variable):
        return context.compile(template)
    if type(template) is not tuple:
        value = from_slot(check_quoted(template))
        return lambda _host, _scope: value
    if commas and template[0] == "COMMA":
        return context.compile(template[-1])
    if commas and template[0] == "COMMA-AT":
        raise LispError(",@ must be inside a list. Use , for one value.")
    if commas or any(variables_in(template)):
        return _filled(template, context, commas)
    key = Local(0)
    check_quoted(template)

    def constant(host: Host, _: Locals) -> Value:
        # Code may change a quoted list, so it is a variable's value, and returns at a reset.
        variables = host.state.variables
        if key not in variables:
            variables[key] = from_slot(template)
        return variables[key]

    return constant


def _filled(template: tuple[Value, ...], context: Context, commas: bool) -> Expression:
    def is_spliced(item: Value) -> bool:
        return commas and type(item) is tuple and item[0] == "COMMA-AT"

    items, tail = template, context.compile(None)
    if len(items) > 2 and items[-2] == ".":
        items, tail = items[:-2], quoted(items[-1], context, commas)
    elif is_spliced(items[-1]):
        items, tail = items[:-1], context.compile(items[-1][-1])
    parts = [
        (True, context.compile(item[-1]))
        if is_spliced(item)
        else (False, quoted(item, context, commas))
        for item in items
    ]
    context.needs.size += len(parts)

    def build(host: Host, scope: Locals) -> Value:
        values: list[Value] = []
        results, rest = [part(host, scope) for _, part in parts], tail(host, scope)
        for (spliced, _), value in zip(parts, results, strict=True):
            try:
                values += host.state.items(value) if spliced else [value]
            except TypeError:
                raise LispError(",@ needs a list. Use , for one value.") from None
        return make_list(values, rest)

    return build


def _quote(parts: Parts, context: Context, commas: bool) -> Expression:
    if len(parts) != 1:
        raise LispError("quote takes one item. Remove the others.")
    return quoted(parts[0], context, commas)


_MARKS = ("", "&OPTIONAL", "&REST", "&KEY")  # In the order that they must have.


class _Parameter(NamedTuple):
    kind: str
    keyword: str
    default: Expression
    bind: Binder
    bind_given: Binder | None  # For the variable that says whether there was an argument.


def _parameters(written: Parts, context: Context) -> list[_Parameter]:
    parameters, kind = [], ""
    for entry in written:
        if type(entry) is str and entry.startswith("&"):
            if entry not in _MARKS[_MARKS.index(kind) + 1 :]:
                raise LispError(f"{spell(entry):.40} is not supported here. Use let instead.")
            kind = entry
            continue
        given = entry[2:] if type(entry) is tuple else ()
        name, form = name_and_value(entry[:2] if len(given) == 1 else entry)
        if type(entry) is tuple and kind in ("", "&REST"):
            raise LispError(f"{spell(entry):.40} has a default. Put &optional before it.")
        default, bind = context.compile(form), context.declare(name)
        bind_given = context.declare(given[0]) if given else None
        parameters.append(_Parameter(kind, f":{name}", default, bind, bind_given))
    return parameters


def compile_function(
    name: str | None, definition: Parts, context: Context
) -> Callable[[Host, Locals, Sequence[Value]], Value]:
    """Compile a list of parameters and a body. The result may give multiple values."""
    title = f"{spell(name or 'LAMBDA'):.60}"
    if not definition or not isinstance(definition[0], tuple | None):
        raise LispError(f"{title} has no list of parameters. Write one, even if ().")
    inner, before = context.inner(is_lambda=True), context.needs.size
    parameters = _parameters(definition[0] or (), inner)
    body = inner.body([("BLOCK", name, *definition[1:])] if name else definition[1:], True)
    cost = context.needs.size - before
    kinds = [parameter.kind for parameter in parameters]
    fewest, by_place = kinds.count(""), kinds.count("") + kinds.count("&OPTIONAL")
    required, others = [parameter.bind for parameter in parameters[:fewest]], parameters[fewest:]
    keywords = {p.keyword for p in parameters if p.kind == "&KEY"}

    def bind_others(host: Host, scope: Locals, values: Sequence[Value]) -> None:
        rest = values[by_place:]
        if keywords and (len(rest) % 2 or not keywords.issuperset(rest[::2])):
            raise LispError(f"{title} is given a keyword that it lacks, or no value for one.")
        keys = dict(zip(rest[-2::-2], rest[::-2], strict=True)) if keywords else {}
        for at, (kind, keyword, default, bind, bind_given) in enumerate(others, fewest):
            is_given = keyword in keys if kind == "&KEY" else at < len(values)
            if kind == "&REST":
                bind(host, scope, make_list(rest))
            elif is_given:
                bind(host, scope, keys[keyword] if kind == "&KEY" else values[at])
            else:
                bind(host, scope, default(host, scope))
            if bind_given:
                bind_given(host, scope, TRUE if is_given else None)

    def call(host: Host, captured: Locals, values: Sequence[Value]) -> Value:
        state, count = host.state, len(values)
        if count < fewest or (count > by_place and by_place == len(kinds)):
            raise LispError(f"{title} has the wrong number of arguments. Check them.")
        if state.depth >= MAX_CALL_DEPTH:
            raise LispError(f"Calls are nested more than {MAX_CALL_DEPTH} deep. Use a loop.")
        scope = captured.copy()
        state.spend(cost + count + len(scope) // 8)
        state.depth += 1
        try:
            for bind, value in zip(required, values, strict=False):
                bind(host, scope, value)
            if others:
                bind_others(host, scope, values)
            return body(host, scope)
        finally:
            state.depth -= 1

    return inner.unwinding(call)


def _closure(name: str | None, definition: Parts, context: Context) -> Expression:
    code = compile_function(name, definition, context)

    def close(host: Host, scope: Locals) -> Value:
        host.state.spend(len(scope) // 4)
        return Closure(code, scope.copy())

    return close


def _function(parts: Parts, context: Context, _: bool) -> Expression:
    match parts:
        case [str(name)] if key := context.find("function", name):
            return lambda _, scope: scope[key].car
        case [str(name)]:
            context.needs.functions[name] = None
            function = NamedFunction(name)
            return lambda _host, _scope: function
        case [("LAMBDA", *rest)]:
            return _closure(None, rest, context)
    raise LispError("#' needs the name of a function, or a lambda. Write one after it.")


def _flet(parts: Parts, context: Context, multiple: bool, recursive: bool = False) -> Expression:
    definitions = listed(parts[0]) if parts else ()
    if not parts or not all(type(each) is tuple and type(each[0]) is str for each in definitions):
        raise wrong_parts("flet ((name (parameter ...) result) ...) result")
    inner = context.inner()
    keys = [inner.add("function", name) for name, *_ in definitions]
    makers = [_closure(name, rest, inner if recursive else context) for name, *rest in definitions]
    body = inner.body(parts[1:], multiple)

    def run(host: Host, scope: Locals) -> Value:
        scope.update((key, Cons(None)) for key in keys)
        for key, make in zip(keys, makers, strict=True):
            scope[key].car = make(host, scope)
        return body(host, scope)

    return run


def _progn(parts: Parts, context: Context, multiple: bool) -> Expression:
    return context.body(parts, multiple)


def _no_output(parts: Parts, context: Context, multiple: bool) -> Expression:
    body = context.body(parts, multiple)

    def run(host: Host, scope: Locals) -> Value:
        was_quiet, host.state.is_quiet = host.state.is_quiet, True
        try:
            return body(host, scope)
        finally:
            host.state.is_quiet = was_quiet

    return run


SET, WHILE, DOLIST, DOTIMES = map(hidden, ["set", "while", "dolist", "dotimes"])
CONSTANT = hidden("constant")  # Its one part is compiled as if it stood alone.
FORMS: dict[str, SpecialForm] = {
    **dict.fromkeys(["PROGN", "SUPPRESS-WARNINGS"], _progn),
    "NO-OUTPUT": _no_output,
    "DECLARE": _declare,
    "IF": _if,
    "COND": _cond,
    "CASE": _case,
    "AND": _and,
    "BLOCK": _block,
    "RETURN-FROM": _return_from,
    "LET": _let,
    "LET*": lambda parts, context, multiple: _let(parts, context, multiple, in_turn=True),
    "MULTIPLE-VALUE-LIST": _multiple_value_list,
    "QUOTE": lambda parts, context, _: _quote(parts, context, commas=False),
    "BACKQUOTE": lambda parts, context, _: _quote(parts, context, commas=True),
    "LAMBDA": lambda parts, context, _: _closure(None, parts, context),
    "FUNCTION": _function,
    "FLET": _flet,
    "LABELS": lambda parts, context, multiple: _flet(parts, context, multiple, recursive=True),
    CONSTANT: lambda parts, context, _: replace(context, outer=None).compile(parts[0]),
    SET: _set,
    WHILE: _while,
    DOLIST: partial(_iteration, "dolist"),
    DOTIMES: partial(_iteration, "dotimes"),
}
