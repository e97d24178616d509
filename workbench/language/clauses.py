"""Reads and checks one condition or action of a production."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from workbench.errors import SettingError
from workbench.language.lisp import LispError, compile_expression, compile_output
from workbench.language.model import FAIL, POP, PUSH, Call, Clause, SlotTest
from workbench.language.reader import Node, TextError, datum
from workbench.language.scope import Scope
from workbench.language.values import Text, Value, Variable, listed, names_a_chunk, spell

_CALLS = ("!EVAL!", "!SAFE-EVAL!", "!BIND!", "!SAFE-BIND!", "!MV-BIND!", "!OUTPUT!", "!STOP!")
_LACKING = ("POINT-HAND-AT-KEY", "HAND-TO-JOYSTICK1", "HAND-TO-JOYSTICK2")
_STACK_WORDS = ("!PUSH!", "!POP!")


def read_condition(header: Node, items: Sequence[Node], scope: Scope) -> Clause | Call:
    kind = header.value[0]
    if kind not in "=?!" or header.value in ("!OUTPUT!", "!STOP!", *_STACK_WORDS):
        raise TextError(header, f"{header.value.lower()} is an action. Move it after the ==>.")
    if kind == "?" and (not items or items[0].value == "ISA"):
        raise TextError(header, f"{header.value.lower()} needs a query. Write one, as: state free.")
    if kind == "!":
        return _call(header, items, scope)
    return _clause(kind, scope.buffer(header.value[1:-1], header), header, items, scope)


def read_action(header: Node, items: Sequence[Node], scope: Scope) -> Clause | Call:
    kind, written = header.value[0], header.value.lower()
    if lacking := _lacking(header, items, scope):
        return lacking
    if header.value in _STACK_WORDS:
        return _stack_action(header, items, scope)
    if kind == "!":
        return _call(header, items, scope)
    if kind == "?":
        raise TextError(header, f"{written} is a condition. Move it before the ==>.")
    buffer = scope.buffer(header.value[1:-1], header)
    if kind == "-" and items:
        raise TextError(items[0], f"{written} only clears the buffer. Remove what follows it.")
    if kind == "*" and not scope.buffers[buffer].modifiable:
        raise TextError(header, f"This buffer takes no * requests. Write ={written[1:]} instead.")
    return _contents(kind, buffer, header, items, scope)


def _lacking(header: Node, items: Sequence[Node], scope: Scope) -> Call | None:
    """If a request is one that only ACT-R has, warn, and return a call that stops the run."""
    what = None
    for slot, value in pairwise(items) if header.value == "+MANUAL>" else ():
        if slot.value in ("CMD", "ISA") and value.value in _LACKING:
            what = spell(value.value)
    if what is None:
        return None
    scope.warn(header, f"{what} is not supported, so the run stops if this rule fires. Remove it.")
    problem = Text(f"{what} is not supported. Remove it from the rule.")
    return Call("eval", ("ERROR", problem), span=(header.start, header.end))


def _stack_action(header: Node, items: Sequence[Node], scope: Scope) -> Clause:
    if header.value == "!PUSH!":
        if not items or items[0].is_form:
            raise TextError(header, "!push! needs a subgoal. Write !push! slot value ...")
        return _contents(PUSH, "GOAL", header, items, scope)
    fails = len(items) % 2 == 1 and items[0].value == "FAILURE"
    results = items[fails:]
    if len(results) == 1:
        message = "!pop! has the wrong parts. Write !pop!, !pop! failure or !pop! slot value ..."
        raise TextError(results[0], message)
    return _contents(FAIL if fails else POP, "GOAL", header, results, scope)


def _contents(kind: str, buffer: str, header: Node, items: Sequence[Node], scope: Scope) -> Clause:
    """Read what follows an action's header: the name of a chunk, or slots and values."""
    options: Sequence[Node] = ()
    if kind == "+" and len(items) == 1 and items[0].head:  # (chunk :parameter value ...)
        items, options = items[0].value[:1], items[0].value[1:]
    if len(items) == 1 and type(items[0].value) is str:
        chunk = datum(items[0], True)
        if not isinstance(chunk, Variable) and chunk not in scope.chunks:
            message = f"{spell(chunk)} is no chunk. Define it further up, or give the slot a value."
            raise TextError(items[0], message)
        clause = _clause(kind, buffer, header, options, scope)
        if not all(str(test.slot).startswith(":") for test in clause.tests):
            message = "Only request parameters can follow a chunk. Remove the slots, or the chunk."
            raise TextError(options[0], message)
        return replace(clause, chunk=chunk)
    clause = _clause(kind, buffer, header, items, scope)
    searches = kind == "+" and scope.buffers[buffer].request_parameters
    given = set()
    for test, span in zip(clause.tests, clause.spans, strict=True):
        if searches and not str(test.slot).startswith(":"):
            continue
        place = Node(None, *span) if span else header
        if test.modifier != "=":
            message = (
                f"{header.value.lower()} sets {spell(test.slot)} and cannot test it. Remove the"
            )
            raise TextError(place, f"{message} {test.modifier}.")
        if test.slot in given:
            raise TextError(place, f"{spell(test.slot)} is given two values. Remove one.")
        given.add(test.slot)
    return clause


def _clause(kind: str, buffer: str, header: Node, items: Sequence[Node], scope: Scope) -> Clause:
    accepts = scope.buffers[buffer]
    tests = scope.slot_tests(items)
    for test, node in tests:
        if kind == "?":
            _check_query(test, node or header, buffer, scope)
            continue
        parameters = accepts.request_parameters if kind == "+" else ()
        scope.check_slot(test.slot, node or header, parameters)
        if test.slot in parameters:
            _check_request_parameter(test, node or header, scope)
            continue
        is_command = kind == "+" and accepts.commands and test.slot == "CMD"
        if is_command and type(test.value) is str and test.value not in accepts.commands:
            known = f"This buffer's commands are {', '.join(accepts.commands).lower()}."
            remedy = scope.suggest(test.value, accepts.commands, known)
            scope.report.add(node or header, f"{spell(test.value)} is not supported. {remedy}")
    if buffer == "VISUAL-LOCATION" and any(t.slot == "SET-VISLOC-DEFAULT" for t, _ in tests):
        for node in (n for t, n in tests if n and (t.modifier, t.value) == ("=", None)):
            problem = "ACT-R 7.28 garbles a nil in this request, which is taken as written here."
            scope.warn(node, f"{problem} To have the same run there, use (set-visloc-default ...).")
    clause = Clause(
        kind,
        buffer,
        tuple(test for test, _ in tests),
        spans=tuple((node.start, node.end) if node else None for _, node in tests),
        header=(header.start, header.end),
        type_name=items[1].value if items and items[0].value == "ISA" else None,
    )
    _note_symbols(clause, scope)
    return clause


def _note_symbols(part: Clause | Call, scope: Scope) -> None:
    chunks, loose = symbols_in(part, scope)
    scope.chunks.update(chunks)
    scope.loose.update(loose)


def symbols_in(part: Clause | Call, scope: Scope) -> tuple[list[str], list[str]]:
    """Return the symbols that become chunks as the rule is defined, and those that may later."""
    if isinstance(part, Call):
        return [], list(_quoted_symbols(part.expression)) if part.kind.endswith("bind") else []
    symbols = [test.value for test in part.tests if names_a_chunk(test.value)]
    if part.kind not in "?+*":
        return symbols, []
    return [], symbols if part.kind != "?" and scope.buffers[part.buffer].modifiable else []


def _check_request_parameter(test: SlotTest, node: Node, scope: Scope) -> None:
    name, value = str(test.slot), test.value
    if isinstance(value, Variable):
        return
    if name == ":RECENTLY-RETRIEVED" and value not in ("T", None, "RESET"):
        scope.report.add(node, f"{name.lower()} is never {spell(value):.40}. Use t, nil or reset.")
    elif name.endswith("-VALUE"):  # It stands in for the parameter of that name.
        try:
            parameter = name.removesuffix("-VALUE")
            scope.architecture.check_parameter("SGP", parameter, value, scope.buffers)
        except SettingError as error:
            scope.report.add(node, f"{name.lower()}: {error.problem}")


def _check_query(test: SlotTest, node: Node, buffer: str, scope: Scope) -> None:
    queries = scope.buffers[buffer].queries
    if isinstance(test.slot, Variable) or test.slot not in queries:
        otherwise = f"Use one of {', '.join(queries).lower()}."
        remedy = scope.suggest(spell(test.slot), queries, otherwise)
        scope.report.add(node, f"?{buffer.lower()}> has no query {spell(test.slot)}. {remedy}")
    elif test.modifier not in ("=", "-"):
        scope.report.add(node, f"A query cannot use {test.modifier}. Only - negates one.")
    elif test.value not in queries[test.slot] and not isinstance(test.value, Variable):
        known = ", ".join(map(spell, queries[test.slot]))
        problem = f"{test.slot.lower()} is never {spell(test.value)}"
        if test.slot in ("BUFFER", "STATE"):  # ACT-R keeps the rule, and answers no.
            effect = "this always holds" if test.modifier == "-" else "this rule never fires"
            scope.warn(node, f"{problem}, so {effect}. Use {known}.")
        else:
            scope.report.add(node, f"{problem}. Use {known}.")


def _call(header: Node, items: Sequence[Node], scope: Scope) -> Call:
    word, written = header.value, header.value.lower()
    if word not in _CALLS:
        otherwise = "Use !eval!, !bind!, !output!, !stop!, !push! or !pop!."
        remedy = scope.suggest(word, _CALLS + _STACK_WORDS, otherwise)
        raise TextError(header, f"{written} is not supported. {remedy}")
    values = [datum(item, True) for item in items]
    safe = word.startswith("!SAFE")
    if word == "!STOP!" and not values:
        return Call("stop")
    span = (items[-1].start, items[-1].end) if items else (0, 1)
    if word == "!OUTPUT!" and len(values) == 1:
        call = Call("output", values[0], span=span)
    elif word.endswith("EVAL!") and len(values) == 1:
        call = Call("eval", values[0], safe=safe, span=span)
    elif word == "!MV-BIND!":
        if len(values) != 2 or {type(each) for each in listed(values[0])} != {Variable}:
            raise TextError(
                header, f"{written} has the wrong parts. Write {written} (=a =b) (call)."
            )
        call = Call("mv-bind", values[1], span=span, variables=listed(values[0]))
    elif word.endswith("BIND!") and len(values) == 2 and isinstance(values[0], Variable):
        call = Call("bind", values[1], values[0], safe, span)
    else:
        shape = {"P!": "", "D!": " =variable (expression)"}.get(word[-2:], " (one list)")
        raise TextError(header, f"{written} has the wrong parts. Write {written}{shape}.")
    try:
        (compile_output if call.kind == "output" else compile_expression)(call.expression)
    except LispError as error:
        raise TextError(items[-1], str(error)) from None
    _note_symbols(call, scope)
    return call


def _quoted_symbols(expression: Value, quoted: bool = False) -> Iterator[str]:
    if isinstance(expression, tuple):
        is_quote = expression[0] == "QUOTE"
        for item in expression[is_quote:]:
            yield from _quoted_symbols(item, quoted or is_quote)
    elif quoted and names_a_chunk(expression):
        yield expression
