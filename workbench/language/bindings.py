"""Orders a production's tests so that every variable is bound before it is read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from typing import Final, NamedTuple

from workbench.language.model import Call, Clause, SlotTest
from workbench.language.values import Value, Variable

_ARITHMETIC: Final = frozenset(
    "+ - * / 1+ 1- ABS MIN MAX MOD REM ROUND FLOOR CEILING LENGTH".split()
)
# Calls of these draw, print and set nothing.
_PURE: Final = _ARITHMETIC | frozenset(
    """= /= < > <= >= EQ EQL EQUAL EQUALP STRING= STRING-EQUAL NOT NULL AND OR IF ZEROP PLUSP MINUSP
    EVENP ODDP NUMBERP STRINGP SYMBOLP LISTP MP-TIME MP-TIME-MS LIST MEMBER FIND
    ASSOC CAR CDR FIRST SECOND REST NTH STRING SUBSEQ CHAR EXP LOG SQRT EXPT CHUNK-P""".split()
)


class Step(NamedTuple):
    """One test of a clause, or a call. It gives `binds` its value, if set."""

    part: Clause | Call
    test: SlotTest | None
    binds: Variable | None


class Order(NamedTuple):
    steps: list[Step]  # Without those that need a variable which nothing binds.
    bound: list[Variable]


def variables_in(part: Value) -> list[Variable]:
    """Return each variable that a clause, a call or an expression reads, in written order."""
    found: list[Variable] = []
    _gather_variables((part,), found)
    return found


def _gather_variables(parts: tuple[Value, ...], found: list[Variable]) -> None:
    for part in parts:
        kind = type(part)
        if kind is Variable:
            found.append(part)
        elif kind is str:
            continue
        elif isinstance(part, tuple):
            _gather_variables(part, found)
        elif kind is Clause:
            _gather_variables((*part.tests, part.chunk), found)
        elif kind is Call:
            _gather_variables((part.expression,), found)


def buffer_variable(buffer: str) -> Variable:
    return Variable(f"={buffer}")


def order_bindings(parts: Iterable[Clause | Call], known: Iterable[Variable]) -> Order:
    """Keep the written order, except that a step waits for the variables that it needs."""
    bound = dict.fromkeys(known)
    waiting: list[tuple[Clause | Call, SlotTest | None]] = []
    for part in parts:
        if isinstance(part, Call):
            waiting += [(call, None) for call in part.simplified()]
            continue
        if part.kind == "=":
            bound[buffer_variable(part.buffer)] = None
        waiting += [(part, test) for test in part.tests]
    # Calls go last: a slot test is cheaper, and may guard the call against the wrong values.
    waiting.sort(key=lambda entry: entry[1] is None)
    return Order(_in_order(waiting, bound), list(bound))


def _in_order(
    entries: Sequence[tuple[Clause | Call, SlotTest | None]], bound: dict[Variable, None]
) -> list[Step]:
    """Always take the first entry whose variables are bound. This adds to `bound`."""
    readers: defaultdict[Variable, list[int]] = defaultdict(list)
    missing = []
    for at, (part, test) in enumerate(entries):
        reads = part if test is None else test.slot if _target(part, test) else test
        unbound = {variable for variable in variables_in(reads) if variable not in bound}
        missing.append(len(unbound))
        for variable in unbound:
            readers[variable].append(at)
    ready = [at for at, count in enumerate(missing) if not count]
    steps = []
    while ready:
        part, test = entries[heappop(ready)]
        target = _target(part, test)
        binds = None if target in bound else target
        steps.append(Step(part, test, binds))
        if binds:
            bound[binds] = None
            for at in readers[binds]:
                missing[at] -= 1
                if not missing[at]:
                    heappush(ready, at)
    return steps


def has_effects(expression: Value) -> bool:
    """Return whether evaluating an expression might draw a number, print or set something."""
    if not isinstance(expression, tuple) or expression[0] == "QUOTE":
        return False
    return expression[0] not in _PURE or any(map(has_effects, expression[1:]))


def computed_variable(call: Call) -> Variable | None:
    """Return the variable of a `!bind!` that might give a symbol."""
    is_number = isinstance(call.expression, tuple) and call.expression[0] in _ARITHMETIC
    return None if is_number else call.variable


def in_act_r_order(steps: Sequence[Step]) -> list[Step]:
    """Order conditions as ACT-R tests them, which decides whether a failing rule's calls run.

    Constant tests come first, then bindings, the other slot tests, `!eval!`, and last the queries
    that have a variable.
    """
    binds = order_calls([s.part for s in steps if isinstance(s.part, Call) and s.part.variable])

    def stage(step: Step) -> tuple[int, int]:
        part, test, variable = step
        if isinstance(part, Call):
            return (2, binds.index(part)) if part.variable else (4, 0)
        assert test is not None
        if variable or any(variables_in(test)):
            return (1 if variable else 5 if part.kind == "?" else 3), 0
        is_negation = part.kind == "=" and test.modifier == "-" and test.value is not None
        return (3 if is_negation else 0), 0

    waiting, ordered = sorted(steps, key=stage), []
    unbound = {step.binds for step in steps}
    while waiting:
        step = next(s for s in waiting if unbound.isdisjoint(_reads(s) - {s.binds}))
        waiting.remove(step)
        unbound.discard(step.binds)
        ordered.append(step)
    return ordered


def _reads(step: Step) -> set[Variable]:
    part, test, _ = step
    return set(variables_in((part, part.variable) if isinstance(part, Call) else test))


def order_calls(calls: Sequence[Call]) -> list[Call]:
    """Keep the written order of a rule's actions, except that a `!bind!` moves before its uses."""
    calls = [simple for call in calls for simple in call.simplified()]
    binder = {call.variable: at for at, call in enumerate(calls)}
    ordered: list[Call] = []
    seen: set[int] = set()
    stack = [(at, False) for at in reversed(range(len(calls)))]
    while stack:
        at, is_ready = stack.pop()
        if is_ready:
            ordered.append(calls[at])
        elif at not in seen:
            seen.add(at)
            needed = {binder[v] for v in variables_in(calls[at]) if v in binder}
            stack += [(at, True), *((other, False) for other in sorted(needed, reverse=True))]
    return ordered


def _target(part: Clause | Call, test: SlotTest | None) -> Variable | None:
    if isinstance(part, Call):
        return part.variable
    if test and part.kind == "=" and test.modifier == "=" and isinstance(test.value, Variable):
        return test.value
    return None
