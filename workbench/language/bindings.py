"""Orders a production's tests so that every variable is bound before it is read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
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


def order_calls(calls: Sequence[Call]) -> list[Call]:
    """Keep the written order of a rule's actions, except that a `!bind!` moves before its uses."""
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
