"""Indents lines, and comments them out and in."""

import re
from collections.abc import Iterator, Mapping

from workbench.language.editing.source import LETTER, LISTS, SourceText
from workbench.language.edits import Edit
from workbench.language.layout import RULES
from workbench.language.reader import WRAPPERS

STEP = 2

# From the bracket that opens a rule. A modifier hangs to the left of its slot.
_IN_RULE = {"arrow": 1, "header": 3, "slot": 5, "end": 0}
_FIRST = re.compile(
    rf"""[ \t]*(?:(?P<arrow>==>)|(?P<header>[=?+*@-]{LETTER}+>(?!{LETTER})|!{LETTER}+!|")
    |(?P<modifier>(?:[<>]=?|[-=])[ \t]+)|(?P<end>\))|(?P<comment>;)|(?P<blank>$)|(?P<slot>))""",
    re.VERBOSE | re.MULTILINE,
)
_SPACE = re.compile(r"[ \t]*")
_ARGUMENT = re.compile(r"[ \t]*(?=[^\s;])")
_BODIES = frozenset("LET LET* DEFUN WHEN UNLESS CASE DOLIST DOTIMES LAMBDA CHUNK-TYPE".split())
_MOST_COMMENT_LINES = 50


def margin(source: SourceText, offset: int) -> tuple[int, int]:
    """Return the span of the blanks that start a line."""
    found = _SPACE.match(source.text, source.line_start(offset))
    assert found
    return found.span()


def line_starts(source: SourceText, start: int, end: int) -> Iterator[int]:
    """Yield the offset of each line that a span covers."""
    at = source.line_start(start)
    yield at
    while (at := source.line_end(at) + 1) < end:
        yield at


def indentation(source: SourceText, offset: int) -> int | None:
    """Return the column for a line being typed, like earlier ones of its kind, or None to stay."""
    line = source.line_start(offset)
    wanted = _usual(source, line, {})
    opened = source.context(line).opened
    if wanted is None or not opened or source.head(opened[-1]).value not in RULES:
        return wanted
    kind, hang = _kind(source, line)
    for earlier in reversed(list(line_starts(source, opened[-1], line))[1:]):
        other, its_hang = _kind(source, earlier)
        first = margin(source, earlier)[1]
        is_code = source.text[first] not in '\n;"' and source.context(earlier)[:2] == (
            opened,
            "code",
        )
        if is_code and other == kind:
            return max(0, source.column(first) + its_hang - hang)
        if is_code and (other, kind) == ("header", "slot"):
            wanted = max(wanted, source.column(first) + STEP - hang)
    return wanted


def reindent(source: SourceText, start: int, end: int) -> list[Edit]:
    """Lay out these lines in the usual style. Only their margins change."""
    edits = []
    moved: dict[int, int] = {}  # How far each line has gone to the right.
    for line in line_starts(source, start, end):
        first = margin(source, line)[1]
        if (wanted := _usual(source, line, moved)) is None:
            continue
        wanted = 0 if first == source.line_end(line) else wanted
        moved[line] = wanted - source.column(first)
        if source.text[line:first] != " " * wanted:
            edits.append(Edit(line, first, " " * wanted))
    return edits


def _kind(source: SourceText, line: int) -> tuple[str, int]:
    """Return what a line of a rule starts with, and how far that hangs to the left."""
    first = _FIRST.match(source.text, line)
    for _ in range(_MOST_COMMENT_LINES):  # A comment goes with what follows it.
        if first and first["comment"]:
            first = _FIRST.match(source.text, source.line_end(first.end()) + 1)
    if first and first["modifier"]:
        return "slot", len(first["modifier"].strip()) + 1
    return (first.lastgroup if first and first.lastgroup in _IN_RULE else None) or "slot", 0


def _usual(source: SourceText, line: int, moved: Mapping[int, int]) -> int | None:
    def column(offset: int) -> int:
        return source.column(offset) + moved.get(source.line_start(offset), 0)

    opened, inside, _ = source.context(line)
    if inside != "code" or not opened:
        return 0 if inside == "code" else None
    head, left = source.head(opened[-1]), column(opened[-1])
    kind, hang = _kind(source, line)
    command = source.command_start(line)
    if head.value in RULES and command == opened[-1]:
        is_first = len(source.nodes(head.end, line)) < 2
        return left + _IN_RULE["header" if is_first and kind == "slot" else kind] - hang
    if command is None or kind == "end":
        return left + STEP * (head.value in WRAPPERS and kind != "end")
    is_entry = command != opened[-1] and source.head(command).value in LISTS
    if is_entry or head.value in _BODIES:
        return left + STEP
    if argument := _ARGUMENT.match(source.text, head.end):
        return column(argument.end())
    return left + (1 if head.value in LISTS or not head.value else STEP)


def shift(source: SourceText, start: int, end: int, by: int) -> list[Edit]:
    """Move lines to the right, or if `by` is negative, to the left."""
    margins = (margin(source, line) for line in line_starts(source, start, end))
    return [
        Edit(line, first, " " * max(0, source.column(first) + by))
        for line, first in margins
        if first < source.line_end(line) or start == end
    ]


def toggle_comment(source: SourceText, start: int, end: int, sign: str = ";") -> list[Edit]:
    """Comment lines out, or if all are comments, in again."""
    text = source.text
    margins = [margin(source, line) for line in line_starts(source, start, end)]
    margins = [(a, b) for a, b in margins if b < source.line_end(a)] or margins[:1]
    mark = re.compile(f"{re.escape(sign)}+ ?")
    marks = [mark.match(text, first) for _, first in margins]
    if all(marks):
        return [Edit(*found.span(), "") for found in marks if found]
    depth = min(first - line for line, first in margins)
    edits = [Edit(line + depth, line + depth, f"{sign} ") for line, _ in margins]
    return edits + (_spare_brackets(source, *margins[0], margins[-1][0]) if sign == ";" else [])


def _spare_brackets(source: SourceText, line: int, first: int, last_line: int) -> list[Edit]:
    """Return an edit that keeps brackets which close earlier forms out of a new comment."""
    at = end = last_line + len(source.text[last_line : source.line_end(last_line)].rstrip())
    while source.text[at - 1] == ")" and source.is_bracket(at - 1):
        partner = source.matching_bracket(at - 1)
        if partner is None or partner >= line:
            break
        at -= 1
    is_alone = at <= margin(source, last_line)[1]
    return [] if at == end or is_alone else [Edit(at, at, "\n" + source.text[line:first])]
