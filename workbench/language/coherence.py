"""Checks that the parts of one production fit together."""

from collections.abc import Sequence

from workbench.language.bindings import order_bindings, variables_in
from workbench.language.model import STACK_KINDS, Call, Clause, Production
from workbench.language.reader import Node, TextError, atoms_in
from workbench.language.scope import Scope
from workbench.language.values import spell

Parts = list[tuple[Clause | Call, Node]]  # Each with its header.


def check_coherence(
    production: Production, conditions: Parts, actions: Parts, body: Sequence[Node], scope: Scope
) -> None:
    _check_buffer_use(conditions, actions)
    _check_stack_use(production, actions)
    _check_variables(production, body, scope)
    _check_rebinding(production, actions)


def _check_buffer_use(conditions: Parts, actions: Parts) -> None:
    headers, tested = set(), set()
    for part, header in conditions:
        if isinstance(part, Clause):
            if header.value in headers:
                message = f"{header.value.lower()} is tested twice. Join the two conditions."
                raise TextError(header, message)
            headers.add(header.value)
            tested.add((part.kind, part.buffer))
    for part, header in actions:
        if isinstance(part, Clause) and part.kind in "=*" and ("=", part.buffer) not in tested:
            buffer = part.buffer.lower()
            remedy = f"Add ={buffer}> before ==>, or to make a request write +{buffer}>."
            raise TextError(header, f"The {buffer} buffer is changed but not tested. {remedy}")


def _check_stack_use(production: Production, actions: Parts) -> None:
    """Refuse a rule that pushes or pops and also replaces the goal in another way."""
    if (own := production.stack_action) is None:
        return
    for part, header in actions:
        rivals = isinstance(part, Clause) and part.buffer == "GOAL" and part is not own
        if rivals and part.kind in ("+", "-", *STACK_KINDS):
            message = f"{header.value.lower()} cannot share a rule with {own.kind}, as each one"
            raise TextError(header, f"{message} replaces the goal. Move it to a rule of its own.")


def _check_variables(production: Production, body: Sequence[Node], scope: Scope) -> None:
    left = set(order_bindings(production.conditions, ()).bound)
    right = set(order_bindings([a for a in production.actions if isinstance(a, Call)], left).bound)
    unbound = {v.name for v in variables_in(production.conditions) if v not in left}
    unbound.update(v.name for v in variables_in(production.actions) if v not in right)
    known = {variable.name for variable in right} - unbound
    for node in atoms_in(Node(list(body), 0, 0)) if unbound else ():
        if node.value in unbound:
            unbound.remove(node.value)
            remedy = scope.suggest(node.value, known, "Bind it in a condition, as in: slot =name.")
            scope.report.add(node, f"{node.value.lower()} never gets a value. {remedy}")


def _check_rebinding(production: Production, actions: Parts) -> None:
    calls = [(c, header) for a, header in actions if isinstance(a, Call) for c in a.simplified()]
    binds = [(call.variable, header) for call, header in calls if call.variable]
    bound = set(order_bindings(production.conditions, ()).bound) if binds else set()
    for variable, header in binds:
        if variable in bound:
            raise TextError(header, f"{spell(variable)} has a value already. Bind a new variable.")
        bound.add(variable)
