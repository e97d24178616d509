"""Makes changes to productions in model text, leaving its comments and layout as they are."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from workbench.errors import WorkbenchError
from workbench.language.editing.indentation import STEP
from workbench.language.edits import Edit, apply_all, deletion
from workbench.language.layout import RULES, model_forms
from workbench.language.model import Call, Clause, Model, Production
from workbench.language.printer import print_part, print_test
from workbench.language.reader import Node
from workbench.learning.conditions.changes import Change, Condition


def rewrite(text: str, model: Model, changes: Iterable[Change]) -> str:
    """Return the model's text with the changes made, and its comments and layout kept.

    `model` is what `text` says. The rules to be changed must be as the changes knew them.
    """
    productions = {production.name: production for production in model.productions}
    forms = {form.value[1].value: form for form in model_forms(text) if form.head in RULES}
    edits: list[Edit] = []
    for change in changes:
        name = change.production.name
        if not any(change[1:]):
            continue
        if productions.get(name) != change.production or name not in forms:
            raise WorkbenchError(
                f"The rule {name.lower()} is no longer as it was in this run. Train again, or"
                " export the induced model to a file of its own."
            )
        edits += _edits(text, forms[name].value, productions[name], change)
    return apply_all(text, edits)


def _edits(text: str, items: list[Node], production: Production, change: Change) -> Iterator[Edit]:
    left = list(takewhile(lambda item: item.value != "==>", items))
    arrow = items[len(left)]
    headers = {item.value: item for item in left if type(item.value) is str}
    new: dict[tuple[str, str], list[Condition]] = {}
    for condition in change.added:
        new.setdefault(condition[:2], []).append(condition)
    for clause in production.tested():
        header = headers[f"{clause.kind}{clause.buffer}>"]
        added = new.pop(clause_key := (clause.kind, clause.buffer), [])
        left_over = [t for t in clause.tests if (*clause_key, t) not in change.removed]
        if clause.kind == "?" and not (left_over or added):  # An empty query is an error.
            yield deletion(text, header.start, max(span[1] for span in clause.spans if span))
        else:
            yield from _clause_edits(text, header, clause, change.removed, added)
    parts: list[Clause | Call] = [*change.calls]
    parts += [Clause(*head, tuple(c.test for c in added)) for head, added in new.items()]
    first = next((item for item in left[2:] if type(item.value) is str), arrow)
    for part in parts:
        yield _before(text, arrow.start, print_part(part), like=first.start)
    for action in change.actions:
        yield _after(text, arrow.end, print_part(action), like=first.start)


def _clause_edits(
    text: str, header: Node, clause: Clause, removed: Sequence[Condition], added: list[Condition]
) -> Iterator[Edit]:
    """New tests take the places of those that go, and any more follow the clause's last."""
    words = [print_test(condition.test) for condition in added]
    spans = [(span, test) for span, test in zip(clause.spans, clause.tests, strict=True) if span]
    end, like = header.end, spans[0][0][0] if spans else header.start
    for (start, stop), test in spans:
        if Condition(clause.kind, clause.buffer, test) not in removed:
            end = stop
        elif words:
            yield Edit(start, stop, words.pop(0))
            end = stop
        else:
            yield deletion(text, start, stop)
    deeper = "" if spans else " " * STEP  # Slots stand further in than their buffer.
    yield from (_after(text, end, word, like, deeper) for word in words)


def _indent(text: str, at: int) -> str | None:
    """The space before a position, if nothing else is before it on its line."""
    before = text[text.rfind("\n", 0, at) + 1 : at]
    return None if before.strip() else before


def _rest_of_line(text: str, at: int) -> str:
    return text[at:].partition("\n")[0]


def _before(text: str, at: int, words: str, like: int) -> Edit:
    """On a line of its own, indented as the text at `like`, where the layout allows."""
    indent = _indent(text, at)
    if indent is None:
        return Edit(at, at, f"{words} ")
    return Edit(at - len(indent), at - len(indent), f"{_indent(text, like) or indent}{words}\n")


def _after(text: str, at: int, words: str, like: int, deeper: str = "") -> Edit:
    indent, rest = _indent(text, like), _rest_of_line(text, at)
    if indent is None or rest.strip()[:1] not in ("", ";"):
        return Edit(at, at, f" {words}")
    return Edit(at + len(rest), at + len(rest), f"\n{indent}{deeper}{words}")
