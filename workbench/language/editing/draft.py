"""A production as a form holds it: clauses with rows of words, which remember their places."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from workbench.errors import WorkbenchError
from workbench.language.editing.source import SourceText
from workbench.language.editing.uses import buffer_of, pairs
from workbench.language.printer import print_value
from workbench.language.productions import clauses, is_header
from workbench.language.reader import Node, TextError, read
from workbench.language.values import Text


@dataclass
class SlotDraft:
    """A slot and its value, as they are written. The modifier is one of `= - < > <= >=`."""

    slot: str = ""
    value: str = ""
    modifier: str = "="
    origin: tuple[Node | None, Node, Node] | None = field(default=None, compare=False, repr=False)


@dataclass
class ClauseDraft:
    """A condition or action: a header such as `=goal>`, with free words or rows after it."""

    header: str
    rows: list[SlotDraft] = field(default_factory=list)
    words: str = ""  # A call's arguments, a whole chunk, or the `failure` of `!pop!`.
    origin: list[Node] = field(default_factory=list, compare=False, repr=False)  # Header, words.


@dataclass
class RuleDraft:
    """A rule that is being edited in a form."""

    name: str
    documentation: str = ""
    conditions: list[ClauseDraft] = field(default_factory=list)
    actions: list[ClauseDraft] = field(default_factory=list)
    origin: Node | None = field(default=None, compare=False, repr=False)

    @classmethod
    def of(cls, source: SourceText, rule: Node) -> Self:
        """Take a rule's text apart. Raise `WorkbenchError` if it is too broken for that."""
        text = source.text
        _, name, *items = rule.value
        documented = bool(items) and type(items[0].value) is Text
        draft = cls(text[name.start : name.end], items[0].value.spelling if documented else "")
        draft.origin, items = rule, items[documented:]
        try:
            read(text[rule.start : rule.end])
            if [item.value for item in items].count("==>") != 1 or not is_header(items[0]):
                raise TextError(rule, "It needs conditions, one ==>, and actions.")
            side = draft.conditions
            for header, rest in clauses(items):
                if header.value == "==>" and not rest:
                    side = draft.actions
                else:
                    side.append(_part(text, header, list(rest), side is draft.actions))
        except TextError as error:
            raise WorkbenchError(
                f"The form cannot show {draft.name} until its text is mended. {error.message}"
            ) from None
        return draft

    def completed(self, buffer_names: Iterable[str]) -> Self:
        """Drop blank rows, and add the test that ACT-R needs of each buffer that is changed."""
        conditions, actions = (
            [replace(part, rows=[r for r in part.rows if r.slot or r.value]) for part in side]
            for side in (self.conditions, self.actions)
        )
        changed = [f"={part.header[1:]}".lower() for part in actions if part.header[0] in "=*"]
        named = (row.value.lower() for part in actions for row in part.rows)
        bound = {row.value.lower() for part in conditions for row in part.rows}
        buffers = {f"={name.lower()}" for name in buffer_names} - bound
        changed += [f"{value}>" for value in named if value in buffers]
        tested = {part.header.lower() for part in conditions}
        conditions += [
            ClauseDraft(header) for header in dict.fromkeys(changed) if header not in tested
        ]
        return replace(self, conditions=conditions, actions=actions)


def _part(text: str, header: Node, items: list[Node], acting: bool) -> ClauseDraft:
    def written(first: Node, last: Node | None = None) -> str:
        return text[first.start : (last or first).end]

    fails = header.value == "!POP!" and len(items) % 2 == 1
    is_free = not buffer_of(header.value) or (acting and len(items) == 1)
    free = items if is_free else items[:fails]
    if header.value == "==>":
        raise TextError(header, "A buffer is missing after the ==>.")
    part = ClauseDraft(
        written(header), [], written(free[0], free[-1]) if free else "", [header, *free]
    )
    for modifier, slot, value in pairs(items[len(free) :]):
        if value is None:
            raise TextError(slot, f"{written(slot)} has no value.")
        sign = modifier.value if modifier else "="
        part.rows.append(SlotDraft(written(slot), written(value), sign, (modifier, slot, value)))
    return part


def as_value(typed: str) -> str:
    """Return a typed value as Lisp. Anything but one word or string becomes a string."""
    typed = typed.strip()
    if typed[:1] + typed[-1:] == "“”":
        return print_value(Text(typed[1:-1]))
    try:
        nodes = read(typed)
    except TextError:
        nodes = []
    is_whole = len(nodes) == 1 and nodes[0][1:] == (0, len(typed)) and not is_header(nodes[0])
    return typed if is_whole or not typed else print_value(Text(typed.strip('"')))
