"""Orders a production's tests so that every variable is bound before it is read."""

from collections.abc import Iterable
from typing import NamedTuple

from workbench.language.model import Call, Clause, SlotTest, variables_in
from workbench.language.values import Variable


class Step(NamedTuple):
    """One test of a clause, or a call. It gives `binds` its value, if set."""

    part: Clause | Call
    test: SlotTest | None
    binds: Variable | None


class Order(NamedTuple):
    steps: list[Step]  # Without those that need a variable which nothing binds.
    bound: list[Variable]


def buffer_variable(buffer: str) -> Variable:
    return Variable(f"={buffer}")


def order_bindings(parts: Iterable[Clause | Call], known: Iterable[Variable]) -> Order:
    """Keep the written order, except that a step waits for the variables that it needs."""
    bound = dict.fromkeys(known)
    waiting: list[tuple[Clause | Call, SlotTest | None]] = []
    for part in parts:
        if isinstance(part, Call):
            waiting.append((part, None))
            continue
        if part.kind == "=":
            bound[buffer_variable(part.buffer)] = None
        waiting += [(part, test) for test in part.tests]
    # Calls go last: a slot test is cheaper, and may guard the call against the wrong values.
    waiting.sort(key=lambda entry: entry[1] is None)
    steps = []
    at = 0
    while at < len(waiting):
        part, test = waiting[at]
        target = _target(part, test)
        binds = None if target in bound else target
        reads = variables_in(part if test is None else test.slot if binds else test)
        if all(variable in bound for variable in reads):
            steps.append(Step(part, test, binds))
            del waiting[at]
            if binds:
                bound[binds], at = None, 0
        else:
            at += 1
    return Order(steps, list(bound))


def _target(part: Clause | Call, test: SlotTest | None) -> Variable | None:
    if isinstance(part, Call):
        return part.variable
    if test and part.kind == "=" and test.modifier == "=" and isinstance(test.value, Variable):
        return test.value
    return None
