"""Reads `sgp`, `spp` and `sdp`, and checks parameters against each other."""

from collections.abc import Callable, Sequence

from workbench.errors import SettingError
from workbench.language.architecture import HOOKS, SAME_RUN
from workbench.language.lisp.data import Closure, NamedFunction
from workbench.language.model import Model, SetParameters
from workbench.language.reader import Node, TextError, datum
from workbench.language.scope import Scope, form, symbol
from workbench.language.values import NUMBERS, TRUE, Text, Value, listed

MAX_REFERENCE_TIMES = 10**6

_ADDITIVE = (":DO-NOT-HARVEST", ":DO-NOT-QUERY")
_COUNTS = ((":SUCCESSES", ":FAILURES"), (":EVENTUAL-SUCCESSES", ":EVENTUAL-FAILURES"))


def set_parameters(node: Node, arguments: Sequence[Node], scope: Scope) -> None:
    command: str = node.value[0].value
    groups = [arguments]
    if command != "SGP" and arguments and all(argument.is_form for argument in arguments):
        groups = [form(argument, "(name :parameter value)") for argument in arguments]
    for group in groups:
        start = 0 if command == "SGP" else _first_keyword(group)
        targets = _targets(command, group[:start], scope)
        if start and not targets:
            continue
        if not all(map(_is_keyword, group[start:])):
            values = _values(command, group[start:], scope)
            scope.statements.append(SetParameters(command, values, targets))
            if command == "SPP":
                _check_counts(group[start], values, targets, scope)
        elif group[start:]:
            scope.warn(group[-1], "This sets nothing. Write a value after each parameter.")


def check_references(node: Node, count: Value, created: Value, scope: Scope) -> None:
    """Check a base level that, with base-level learning, is a number of past uses."""
    if scope.parameter(":BLL") is None:
        return
    if count <= 0 or created > 0:
        raise TextError(
            node,
            "With :bll, a base level is a number of past uses."
            " Give one above 0, and a creation time of 0 or less.",
        )
    kept = scope.parameter(":OL", TRUE)  # With a number, older uses are only counted.
    if kept != TRUE and min(count, kept or count) > MAX_REFERENCE_TIMES:
        message = f"This needs over {MAX_REFERENCE_TIMES:,} reference times. Use :ol t, or fewer."
        raise TextError(node, message)


def check_decay(scope: Scope) -> None:
    if (scope.parameter(":BLL") or 0) >= 1 and scope.parameter(":OL", TRUE) is not None:
        message = "With optimised learning, :bll must be below 1. Lower it, or set :ol nil."
        scope.report.add(scope.parameters[":BLL"][1], message)


def check_gain_learning(model: Model, scope: Scope) -> None:
    if scope.parameter(":PL") and not (scope.parameter(":EXPECTED-GAIN") or model.pushes_or_pops):
        message = ":pl has no effect here. Set :expected-gain t, or for utilities use :ul t."
        scope.warn(scope.parameters[":PL"][1], message)


def check_compilation_report(scope: Scope) -> None:
    if scope.parameter(":PCT"):
        message = "The report of :pct is not printed here; the events are the same as in ACT-R."
        scope.warn(scope.parameters[":PCT"][1], message)


def _check_counts(
    node: Node, values: dict[str, Value], targets: Sequence[str], scope: Scope
) -> None:
    """Refuse a rule with no successes and no failures, whose sum divides q, a, r and b."""
    for rule in targets or sorted(scope.productions):
        given = scope.rule_parameters[rule] = scope.rule_parameters.get(rule, {}) | values
        for won, lost in _COUNTS:
            changed = won in values or lost in values
            if changed and not (given.get(won, 1) or given.get(lost, 0)):
                message = f"{rule.lower()} is left with no {won.lower()} and no {lost.lower()}."
                raise TextError(node, f"{message} Make one of them more than 0.")


def _is_keyword(node: Node) -> bool:
    return type(node.value) is str and node.value.startswith(":")


def _first_keyword(nodes: Sequence[Node]) -> int:
    return next((at for at, node in enumerate(nodes) if _is_keyword(node)), len(nodes))


def _targets(command: str, nodes: Sequence[Node], scope: Scope) -> tuple[str, ...]:
    names = [name for node in nodes for name in (node.value if node.is_form else [node])]
    if command == "SPP":
        return tuple(scope.existing(names, scope.productions, "production"))
    return tuple(scope.existing(names, scope.stored, "chunk in memory"))


def _values(command: str, items: Sequence[Node], scope: Scope) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for at in range(0, len(items), 2):
        name = symbol(items[at], "a parameter such as :lf")
        if at + 1 == len(items) or _is_keyword(items[at + 1]):
            raise TextError(items[at], f"{name.lower()} has no value. Write one after it.")
        value = datum(items[at + 1])
        place = Node(None, items[at].start, items[at + 1].end)
        if command == "SGP" and name in HOOKS:
            _set_hook(name, value, place, scope)
            continue
        if not _is_accepted(command, name, value, place, scope):
            continue
        if name in _ADDITIVE and name in values:  # Each adds to the list, or with nil empties it.
            value = (*(listed(values[name]) or [None]), *(listed(value) or [None]))
        values[name] = value
        if command == "SGP":
            scope.parameters[name] = value, place
            scope.notes.places[name] = place.start, place.end
    return values


def _set_hook(name: str, function: Value, place: Node, scope: Scope) -> None:
    """Give a hook a function. Some hooks keep all that they are given, and others the last."""
    functions = scope.hooks.setdefault(name, [])
    scope.notes.places[name] = place.start, place.end
    match function:
        case None:
            functions.clear()
        case (":REMOVE", _) if name == ":ACTIVATION-OFFSETS":
            scope.warn(place, "ACT-R ignores :remove here. Set nil, and add the others again.")
        case (":REMOVE", removed) if HOOKS[name].takes_several:
            functions[:] = [other for other in functions if other != removed]
        case str() | Text() | Closure() | NamedFunction() if function not in functions:
            if functions and not HOOKS[name].takes_several:
                scope.warn(place, f"This replaces the function of {name.lower()}. Remove one.")
                functions.clear()
            functions.insert(0, function)
        case _ if function not in functions:
            problem = f"{name.lower()} needs a function."
            scope.report.add(place, f"{problem} Write its name, with no quote.")


def _is_accepted(command: str, name: str, value: Value, place: Node, scope: Scope) -> bool:
    try:
        warning = scope.architecture.check_parameter(command, name, value, scope.buffers)
    except SettingError as error:
        scope.report.add(place, f"{name.lower()}: {error.problem}")
        return False
    if not warning and (need := unmet_need(name, value, scope.parameter)):
        warning = f"{name.lower()} is ignored here. It needs {need}, set further up."
    if warning:
        (scope.warn if SAME_RUN in warning else scope.ignore)(place, warning)
    elif name in (":REFERENCES", ":REFERENCE-COUNT") and type(value) in NUMBERS:
        check_references(place, value, 0, scope)
    return not warning


def unmet_need(name: str, value: Value, parameter: Callable[[str, Value], Value]) -> str | None:
    """Return what must be set for ACT-R to take a setting. `parameter` gives present values."""
    decays, optimized = parameter(":BLL", None) is not None, parameter(":OL", TRUE)
    match name:
        case ":REWARD" if parameter(":UL", None) is None:
            return ":ul t"
        case ":BASE-LEVEL" if decays:
            return ":bll nil"
        case ":REFERENCES" | ":REFERENCE-COUNT" | ":REFERENCE-LIST" if not decays:
            return "a value for :bll"
        case ":REFERENCE-COUNT" if optimized is None:
            return ":ol t or a number"
        case ":REFERENCE-LIST" if optimized == TRUE:
            return ":ol nil or a number"
        case ":REFERENCES" if isinstance(value, tuple) and optimized is not None:
            return ":ol nil"
    return None
