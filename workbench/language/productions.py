"""Reads one `(p ...)` form: its name, its arrow, and where each part starts."""

import re
from collections.abc import Callable, Iterator, Sequence

from workbench.language.clauses import read_action, read_condition
from workbench.language.coherence import Parts, check_coherence
from workbench.language.model import Call, Clause, Production
from workbench.language.reader import Node, TextError, datum
from workbench.language.scope import Scope, symbol
from workbench.language.values import Text, spell

_HEADER = re.compile(r"[=?+\-*@].+>|!.+!")
_ARROW = re.compile(r"[=-]+>|[→⇒]|=+>+")


def parse_production(node: Node, scope: Scope) -> Production:
    items: list[Node] = node.value[1:]
    if not items or is_header(items[0]):
        raise TextError(node, "This production has no name. Write (p name ... ==> ...).")
    name = symbol(items[0], "the name of the production")
    claim_name(name, items[0], scope)
    documented = len(items) > 1 and isinstance(items[1].value, Text)
    body = items[1 + documented :]
    arrows = [at for at, item in enumerate(body) if item.value == "==>"]
    if len(arrows) != 1:
        raise _arrow_fault(name, body[arrows[1]] if arrows else node, body)
    errors = scope.report.errors
    _mend_headers(body, scope)
    conditions = _parts(body[: arrows[0]], read_condition, scope)
    actions = _parts(body[arrows[0] + 1 :], read_action, scope)
    production = Production(
        name,
        tuple(part for part, _ in conditions),
        tuple(part for part, _ in actions),
        items[1].value.spelling if documented else "",
        scope.report.line_of(node.start),
        (items[0].start, items[0].end),
    )
    if scope.report.errors == errors:  # Otherwise a part may be missing, and these would mislead.
        check_coherence(production, conditions, actions, body, scope)
    return production


def claim_name(name: str, node: Node, scope: Scope) -> None:
    if name in scope.productions:
        message = f"This replaces an earlier production called {name.lower()}. Rename one of them."
        scope.warn(node, message)
    scope.productions.add(name)
    scope.rule_parameters.pop(name, None)


def _arrow_fault(name: str, node: Node, body: Sequence[Node]) -> TextError:
    for item in body if node.is_form else ():
        if type(item.value) is str and _ARROW.fullmatch(item.value):
            return TextError(item, f"{item.value} is not the arrow. Did you mean ==>?")
        if type(item.value) is str and "==>" in item.value:
            return TextError(item, "The ==> is joined to a word. Put a space on each side of it.")
    message = f"{name.lower()} needs exactly one ==> between its conditions and its actions."
    return TextError(node, message)


def _mend_headers(body: list[Node], scope: Scope) -> None:
    """Find a buffer's name that lacks a mark, and so would be read as a slot or a value."""
    for at, item in enumerate(body):
        word = item.value
        if type(word) is not str:
            continue
        before = body[at - 1].value if at else "==>"
        if word.endswith(">") and word[:-1] in scope.buffers:
            name = word.lower()
            remedy = f"Write ={name} to test or change it, or +{name} to make a request."
            if before in ("=", "+", "-", "?", "*", "@"):
                remedy = f"Did you mean {before}{name}, with no space?"
            raise TextError(item, f"{name} needs a mark in front. {remedy}")
        starts = word[:1] in ("+", "?", "*", "@") or (word[:1] == "=" and before == "==>")
        if starts and word[1:] in scope.buffers:
            scope.report.add(item, f"{word.lower()} lacks its >. Did you mean {word.lower()}>?")
            body[at] = item._replace(value=f"{word}>")


def _parts(
    items: Sequence[Node],
    read_part: Callable[[Node, Sequence[Node], Scope], Clause | Call],
    scope: Scope,
) -> Parts:
    """Read one side of a production, going on past a part that is wrong."""
    if items and not is_header(items[0]):
        word = spell(datum(items[0]))
        raise TextError(items[0], f"Expected a buffer here, not {word:.40}. Write it like =goal>.")
    parts = []
    for header, rest in clauses(items):
        try:
            parts.append((read_part(header, rest, scope), header))
        except TextError as error:
            scope.report.add(error.node, error.message)
    return parts


def is_header(node: Node) -> bool:
    return type(node.value) is str and _HEADER.fullmatch(node.value) is not None


def clauses(items: Sequence[Node]) -> Iterator[tuple[Node, Sequence[Node]]]:
    """Yield each header of a rule, and the arrow, with the items that follow it."""
    starts = [at for at, item in enumerate(items) if is_header(item)]
    for start, end in zip(starts, [*starts[1:], len(items)], strict=False):
        yield items[start], items[start + 1 : end]
