"""Finds mistakes that show within one rule."""

from collections import Counter
from itertools import takewhile

from workbench.language.advice.adviser import Adviser, placed_tests
from workbench.language.advice.switches import Switches
from workbench.language.bindings import variables_in
from workbench.language.model import Call, Clause, DefineChunks, Production, SlotTest, Span
from workbench.language.printer import print_test
from workbench.language.values import Value, Variable, spell

_REQUIRED = {
    "MOVE-ATTENTION": ("SCREEN-POS", "screen-pos =visual-location"),
    "PRESS-KEY": ("KEY", 'key "j"'),
    "SPEAK": ("STRING", 'string "yes"'),
    "SUBVOCALIZE": ("STRING", 'string "yes"'),
}
_COMMAND_OF = {"KEY": "press-key", "SCREEN-POS": "move-attention", "STRING": "speak"}
_MOST_COMPARED = 200  # Rules, each with every other.
_RIVALS = ({"EMPTY", "FULL", "FAILURE"}, {"FREE", "BUSY"})


def check_rules(adviser: Adviser, switches: Switches) -> None:
    symbols = _used_symbols(adviser)
    for rule in adviser.rules:
        if switches[":PPM"] is None:
            _check_contradictions(rule, adviser)
        _check_lost_marks(rule, symbols, adviser)
    for buffer in ("VISUAL", "MANUAL", "VOCAL"):
        for request in adviser.actions["+", buffer]:
            _check_command(request, adviser)
    untyped = _check_bare_types(adviser) if _is_for_act_r_6(adviser) else set()
    if not any(switches[name] for name in (":EGS", ":ER", ":UL", ":EXPECTED-GAIN")):
        _check_twins(adviser, untyped)
        _check_endless_rules(adviser, switches)


def _check_contradictions(rule: Production, adviser: Adviser) -> None:
    clauses = rule.tested()
    for clause in clauses:
        fixed: dict[Value, Value] = {}
        if clause.kind == "?" and any(c.kind == "=" and c.buffer == clause.buffer for c in clauses):
            fixed["BUFFER"] = "FULL"
        elif len({test.slot for test in clause.tests}) == len(clause.tests):
            continue
        for test, span in sorted(placed_tests(clause), key=lambda pair: pair[0].modifier != "="):
            modifier, slot, value = test
            if isinstance(value, Variable) or modifier not in "=-":
                continue
            if modifier == "=" and slot not in fixed:
                fixed[slot] = value
            elif slot in fixed and _clash(clause.kind, modifier, value, fixed[slot]):
                other = f"{spell(slot)} {spell(fixed[slot])}"
                problem = f"{print_test(test):.60} and {other:.60} never hold together"
                adviser.warn(span, f"{problem}, so this rule cannot fire. Split it in two rules.")


def _clash(kind: str, modifier: str, value: Value, other: Value) -> bool:
    if modifier == "-":
        return bool(value == other)
    return value != other and (kind == "=" or any({value, other} <= group for group in _RIVALS))


def _used_symbols(adviser: Adviser) -> set[Value]:
    """Return the symbols that a condition tests, or that name a chunk."""
    tested = (test for group in adviser.conditions.values() for c in group for test in c.tests)
    symbols = {test.value for test in tested if type(test.value) is str}
    for statement in adviser.model.statements:
        if isinstance(statement, DefineChunks):
            for name, slots in statement.chunks:
                symbols.add(name)
                symbols.update(slots.values())
    return symbols | adviser.unread


def _check_lost_marks(rule: Production, symbols: set[Value], adviser: Adviser) -> None:
    """Warn if an action has the word x, while =x is bound and then never used."""
    uses = None
    for action in rule.acted():
        for (_, _, value), span in placed_tests(action):
            if type(value) is str and value not in symbols:
                uses = uses or Counter(variables_in((rule.conditions, rule.actions)))
                if uses[Variable(f"={value}")] == 1:
                    word = spell(value)
                    adviser.warn(span, f"{word} is a fixed word here. Did you mean ={word}?")


def _check_command(request: Clause, adviser: Adviser) -> None:
    slots = {test.slot: test.value for test in request.tests}
    if request.chunk is not None or any(isinstance(slot, Variable) for slot in slots):
        return
    if slots.keys().isdisjoint(["CMD", "CLEAR", "SPEAK", "SUBVOCALIZE"]):
        command = next((name for slot, name in _COMMAND_OF.items() if slot in slots), "...")
        message = f"This request names no command, so it is ignored. Add cmd {command}."
        adviser.warn(request.header, message)
    elif (needed := _REQUIRED.get(slots.get("CMD", ""))) and needed[0] not in slots:
        message = f"{spell(slots['CMD'])} needs {needed[0].lower()}. Add it, as in: {needed[1]}."
        adviser.warn(request.header, message)


def _check_endless_rules(adviser: Adviser, switches: Switches) -> None:
    """Warn of a rule that leaves its own conditions true, unless another one can win."""
    if "GOAL" not in switches[":DO-NOT-HARVEST"] or adviser.notes.code or adviser.context.has_code:
        return
    for rule in adviser.rules:
        if _rematches(rule, switches) and not _may_be_overruled(rule, adviser):
            problem = f"{rule.name.lower()} changes nothing that it tests, so it fires for ever."
            remedy = "Have it test the goal's state and change it"
            if any(action.tests for action in rule.acted("=")):
                remedy = "Test a slot that it changes, or let Train find that condition"
            adviser.warn(rule.name_span, f"{problem} {remedy}.")


def _rematches(rule: Production, switches: Switches) -> bool:
    match rule.conditions:
        case (Clause("=", "GOAL", tests),):
            tested = {test.slot for test in tests}
        case _:
            return False
    for action in rule.actions:
        if isinstance(action, Call):
            is_idle = action.kind == "output"
        elif action.buffer != "GOAL":
            is_idle = action.kind not in "+*" or action.buffer in switches[":DO-NOT-QUERY"]
        else:
            is_idle = action.kind == "=" and action.chunk is None
            is_idle &= all(t in tests or t.slot not in tested for t in action.tests)
        if not is_idle:
            return False
    return not any(isinstance(t.slot, Variable) for c in rule.clauses for t in c.tests)


def _may_be_overruled(rule: Production, adviser: Adviser) -> bool:
    """Return whether a later rule could match the same goal. Of equal rules, the last wins."""
    if "SPP" in adviser.notes.places or len(adviser.rules) > _MOST_COMPARED:
        return True
    own = _fixed_goal(rule)
    below = takewhile(lambda other: other is not rule, reversed(adviser.rules))
    return any(
        all(own.get(slot, value) == value for slot, value in _fixed_goal(other).items())
        for other in below
    )


def _fixed_goal(rule: Production) -> dict[Value, Value]:
    tests = (
        test for clause in rule.tested("=") if clause.buffer == "GOAL" for test in clause.tests
    )
    return {s: value for mark, s, value in tests if mark == "=" and not isinstance(value, Variable)}


def _is_for_act_r_6(adviser: Adviser) -> bool:
    """Return whether a model looks written for ACT-R 6: it has p*, or names commands by isa."""
    requests = [c for buffer in ("VISUAL", "MANUAL") for c in adviser.actions["+", buffer]]
    by_type = (None in request.spans for request in requests)
    return "P*" in adviser.notes.places or (bool(requests) and all(by_type))


def _check_bare_types(adviser: Adviser) -> set[Span]:
    """ACT-R 6 tested a chunk's type. Find where a rule asks for nothing else, among several."""
    warned = set()
    for buffer in (*adviser.goal_like, "RETRIEVAL"):
        requests = adviser.actions["+", buffer]
        clauses = adviser.conditions["=", buffer]
        if len({clause.type_name for clause in (*clauses, *requests)} - {None}) < 2:
            continue
        # What is in the retrieval buffer was asked for, so it is the request that matters.
        for clause in requests if buffer == "RETRIEVAL" else clauses:
            tests = (test for test in clause.tests if not str(test.slot).startswith(":"))
            if clause.type_name and not any(map(_needs_a_value, tests)):
                problem = f"This matches chunks of any type, not only {clause.type_name.lower()}"
                _warn_of_type(clause, problem, adviser)
                warned.add(clause.header)
    return warned


def _needs_a_value(test: SlotTest) -> bool:
    return (test.modifier == "-") == (test.value is None)


def _check_twins(adviser: Adviser, warned: set[Span]) -> None:
    """Find rules that only their types tell apart."""
    if len({c.type_name for group in adviser.conditions.values() for c in group}) < 2:
        return
    first: dict[tuple[Clause | Call, ...], Production] = {}
    for rule in adviser.rules:
        if (twin := first.setdefault(rule.conditions, rule)) is rule:
            continue
        for own, other in zip(rule.tested("="), twin.tested("="), strict=True):
            differ = own.type_name and other.type_name and own.type_name != other.type_name
            if differ and own.header not in warned:
                _warn_of_type(own, f"Only isa tells this rule from {twin.name.lower()}", adviser)


def _warn_of_type(clause: Clause, problem: str, adviser: Adviser) -> None:
    name = spell(clause.type_name)
    remedy = f"Give the type a slot with a default: (chunk-type {name} (is-{name} t) ...)."
    adviser.warn(clause.header, f"{problem}: ACT-R 7 does not test isa. {remedy}")
