"""Reads and checks one `(p ...)` form."""

import re
from collections.abc import Iterator, Sequence

from workbench.errors import suggest
from workbench.language.bindings import order_bindings
from workbench.language.lisp import LispError, compile_expression, compile_output
from workbench.language.model import Call, Clause, Production, SlotTest, variables_in
from workbench.language.reader import Node, TextError, datum
from workbench.language.scope import Scope, symbol
from workbench.language.values import Text, Variable, spell

_HEADER = re.compile(r"[=?+\-*@].+>|!.+!")
_CALLS = ("!EVAL!", "!SAFE-EVAL!", "!BIND!", "!SAFE-BIND!", "!OUTPUT!", "!STOP!")


def parse_production(node: Node, scope: Scope) -> Production:
    items: list[Node] = node.value[1:]
    if not items or _is_header(items[0]):
        raise TextError(node, "This production has no name. Write (p name ... ==> ...).")
    name = symbol(items[0], "the name of the production")
    if name in scope.productions:
        message = f"This replaces an earlier production called {name.lower()}. Rename one of them."
        scope.report.add(items[0], message, "warning")
    scope.productions.add(name)
    documented = len(items) > 1 and isinstance(items[1].value, Text)
    body = items[1 + documented :]
    arrows = [at for at, item in enumerate(body) if item.value == "==>"]
    if len(arrows) != 1:
        message = f"{name.lower()} needs exactly one ==> between its conditions and its actions."
        raise TextError(body[arrows[1]] if arrows else node, message)
    conditions = [(_condition(h, rest, scope), h) for h, rest in _split(body[: arrows[0]])]
    actions = [(_action(h, rest, scope), h) for h, rest in _split(body[arrows[0] + 1 :])]
    production = Production(
        name,
        tuple(part for part, _ in conditions),
        tuple(part for part, _ in actions),
        items[1].value.spelling if documented else "",
        scope.report.line_of(node.start),
    )
    _check_buffer_use(conditions, actions)
    _check_variables(production, body, scope)
    return production


def _is_header(node: Node) -> bool:
    return type(node.value) is str and _HEADER.fullmatch(node.value) is not None


def _split(items: Sequence[Node]) -> Iterator[tuple[Node, Sequence[Node]]]:
    starts = [at for at, item in enumerate(items) if _is_header(item)]
    if items and starts[:1] != [0]:
        word = spell(datum(items[0]))
        raise TextError(items[0], f"Expected a buffer here, not {word:.40}. Write it like =goal>.")
    for start, end in zip(starts, [*starts[1:], len(items)], strict=False):
        yield items[start], items[start + 1 : end]


def _condition(header: Node, items: Sequence[Node], scope: Scope) -> Clause | Call:
    kind = header.value[0]
    if kind not in "=?!" or header.value in ("!OUTPUT!", "!STOP!"):
        raise TextError(header, f"{header.value.lower()} is an action. Move it after the ==>.")
    return _call(header, items) if kind == "!" else _clause(header, items, scope)


def _action(header: Node, items: Sequence[Node], scope: Scope) -> Clause | Call:
    kind, written = header.value[0], header.value.lower()
    if kind == "!":
        return _call(header, items)
    if kind == "?":
        raise TextError(header, f"{written} is a condition. Move it before the ==>.")
    buffer = scope.buffer(header.value[1:-1], header)
    if kind == "-" and items:
        raise TextError(items[0], f"{written} only clears the buffer. Remove what follows it.")
    if kind == "*" and not scope.buffers[buffer].modifiable:
        raise TextError(header, f"This buffer takes no * requests. Write ={written[1:]} instead.")
    if len(items) == 1 and type(items[0].value) is str:
        chunk = datum(items[0], True)
        if not isinstance(chunk, Variable) and chunk not in scope.chunks:
            message = f"{spell(chunk)} is no chunk. Define it further up, or give the slot a value."
            raise TextError(items[0], message)
        return Clause(kind, buffer, chunk=chunk)
    clause = _clause(header, items, scope)
    searches = kind == "+" and scope.buffers[buffer].request_parameters
    if not searches and any(test.modifier != "=" for test in clause.tests):
        raise TextError(header, f"{written} sets slots and cannot test them. Remove - < or >.")
    return clause


def _clause(header: Node, items: Sequence[Node], scope: Scope) -> Clause:
    kind = header.value[0]
    buffer = scope.buffer(header.value[1:-1], header)
    accepts = scope.buffers[buffer]
    tests = scope.slot_tests(items)
    for test, node in tests:
        if kind == "?":
            _check_query(test, node or header, buffer, scope)
            continue
        parameters = accepts.request_parameters if kind == "+" else ()
        scope.check_slot(test.slot, node or header, parameters)
        is_command = kind == "+" and accepts.commands and test.slot == "CMD"
        if is_command and type(test.value) is str and test.value not in accepts.commands:
            known = ", ".join(accepts.commands).lower()
            message = f"{spell(test.value)} is not supported. This buffer's commands are {known}."
            scope.report.add(node or header, message)
    spans = tuple((node.start, node.end) if node else None for _, node in tests)
    return Clause(kind, buffer, tuple(test for test, _ in tests), spans=spans)


def _check_query(test: SlotTest, node: Node, buffer: str, scope: Scope) -> None:
    queries = scope.buffers[buffer].queries
    if isinstance(test.slot, Variable) or test.slot not in queries:
        remedy = suggest(spell(test.slot), queries, f"Use one of {', '.join(queries).lower()}.")
        scope.report.add(node, f"?{buffer.lower()}> has no query {spell(test.slot)}. {remedy}")
    elif test.modifier not in ("=", "-"):
        scope.report.add(node, f"A query cannot use {test.modifier}. Only - negates one.")
    elif test.value not in queries[test.slot] and not isinstance(test.value, Variable):
        known = ", ".join(map(spell, queries[test.slot]))
        scope.report.add(node, f"{test.slot.lower()} is never {spell(test.value)}. Use {known}.")


def _call(header: Node, items: Sequence[Node]) -> Call:
    word, written = header.value, header.value.lower()
    if word not in _CALLS:
        remedy = suggest(word, _CALLS, "Use !eval!, !bind!, !output! or !stop!.")
        raise TextError(header, f"{written} is not supported. {remedy}")
    values = [datum(item, True) for item in items]
    safe = word.startswith("!SAFE")
    if word == "!STOP!" and not values:
        return Call("stop")
    if word == "!OUTPUT!" and len(values) == 1:
        call = Call("output", values[0])
    elif word.endswith("EVAL!") and len(values) == 1:
        call = Call("eval", values[0], safe=safe)
    elif word.endswith("BIND!") and len(values) == 2 and isinstance(values[0], Variable):
        call = Call("bind", values[1], values[0], safe)
    else:
        shape = {"P!": "", "D!": " =variable (expression)"}.get(word[-2:], " (one list)")
        raise TextError(header, f"{written} has the wrong parts. Write {written}{shape}.")
    try:
        (compile_output if call.kind == "output" else compile_expression)(call.expression)
    except LispError as error:
        raise TextError(items[-1], str(error)) from None
    return call


def _check_buffer_use(
    conditions: list[tuple[Clause | Call, Node]], actions: list[tuple[Clause | Call, Node]]
) -> None:
    tested = set()
    for part, header in conditions:
        if isinstance(part, Clause):
            if (part.kind, part.buffer) in tested:
                message = f"{header.value.lower()} is tested twice. Join the two conditions."
                raise TextError(header, message)
            tested.add((part.kind, part.buffer))
    for part, header in actions:
        if isinstance(part, Clause) and part.kind in "=*" and ("=", part.buffer) not in tested:
            buffer = part.buffer.lower()
            message = f"The {buffer} buffer is changed but not tested. Add ={buffer}> before ==>."
            raise TextError(header, message)


def _check_variables(production: Production, body: Sequence[Node], scope: Scope) -> None:
    left = order_bindings(production.conditions, ())
    right = order_bindings([a for a in production.actions if isinstance(a, Call)], left.bound)
    unbound = [v for v in variables_in(production.conditions) if v not in left.bound]
    unbound += [v for v in variables_in(production.actions) if v not in right.bound]
    for variable in dict.fromkeys(unbound):
        known = [v.name for v in right.bound if v != variable]
        remedy = suggest(variable.name, known, "Bind it in a condition, as in: slot =name.")
        node = next(node for node in _atoms(body) if node.value == variable.name)
        scope.report.add(node, f"{spell(variable)} never gets a value. {remedy}")


def _atoms(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.is_form:
            yield from _atoms(node.value)
        else:
            yield node
