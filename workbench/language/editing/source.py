"""Finds brackets, strings, comments and commands in a text, without reading the rest of it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal, NamedTuple, Self

from workbench.language.edits import Edit
from workbench.language.layout import RULES
from workbench.language.printer import print_value
from workbench.language.reader import (
    ENTRIES_A_PIECE,
    HOLDERS,
    Node,
    block_comment_end,
    read_leniently,
)

LETTER = r"""[^\s()";'`,]"""  # Of a word.
# The arguments of these are entries that stand alone, and there may be very many of them.
LISTS = frozenset({"ADD-DM", "DEFINE-CHUNKS", "SET-BASE-LEVELS", "SET-SIMILARITIES", "ADD-SJI"})

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_FILLER = rf"""[^()";\#|\\]++|{_STRING}|;[^\n]*+\n|\\.|\#(?=[^|])|\|[^|\n]*+\|"""
_TO_BRACKET = re.compile(f"(?:{_FILLER})*+", re.DOTALL)
_PAST_FLAT_FORMS = re.compile(rf"(?:{_FILLER}|\((?:{_FILLER})*+\))*+", re.DOTALL)
_FLAT_ENTRY = re.compile(rf"(?:{_FILLER})*+(\((?:{_FILLER})*+\))", re.DOTALL)
_UNBROKEN = re.compile(rf"{_STRING}|;[^\n]*+|\\.|\|[^|\n]*+\||(?!\#\|)[^\"]", re.DOTALL)
_HEAD = re.compile(rf"\(\s*({LETTER}*)")
_RULE = r"\((?:define-)?p\*?\s+"
_WORD = re.compile(f"{LETTER}*")
_GAP = r"(?:\s|;[^\n]*+)++"
_SURELY_A_COMMAND = re.compile(
    rf"\((?:p\*?\s+{LETTER}+{_GAP}(?:{_STRING}{_GAP})?[=?!]\S"
    r"|(?:add-dm|chunk-type|goal-focus|define-chunks|s[gpd]p)\s)",
    re.IGNORECASE,
)
_STRIDE = 2**15  # Characters between landmarks.
_LONGEST_WORD = 1000


class Enclosure(NamedTuple):
    """What surrounds a place in the text."""

    opened: tuple[int, ...]  # Where each form that is still open starts, outermost first.
    inside: Literal["code", "string", "comment"] = "code"
    since: int | None = None  # Where that string or comment starts, or a |quoted| word.


class Piece(NamedTuple):
    """The span of a command, or of some of the entries of a long one such as `add-dm`."""

    command: int  # Where the command starts that it is, or that it is a part of.
    start: int
    end: int


class SourceText:
    """A model's text, with look-ups by offset that read only the text nearby.

    It remembers landmarks: offsets at which it knows which brackets are open.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._landmarks: list[tuple[int, tuple[int, ...]]] = [(0, ())]
        self._latest = self._landmarks[0]
        self._endless = len(text)  # Where a string or comment starts that is never closed.

    def edited(self, edit: Edit) -> Self:
        new = type(self)(edit.apply(self.text))
        line = self.line_start(edit.start)  # A | changes what the rest of its line means.
        new._landmarks += [landmark for landmark in self._landmarks[1:] if landmark[0] < line]
        return new

    def line_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def column(self, offset: int) -> int:
        return len(self.text[self.line_start(offset) : offset].expandtabs(4))

    def word_at(self, offset: int) -> tuple[int, int]:
        """Return the span of the word that touches a place, which is empty if none does."""
        backwards = self.text[max(0, offset - _LONGEST_WORD) : offset][::-1]
        return offset - _end(_WORD, backwards, 0), _end(_WORD, self.text, offset)

    def head(self, start: int) -> Node:
        """Return the first word of the form that starts here."""
        found = _HEAD.match(self.text, start)
        assert found
        return Node(found[1].upper(), *found.span(1))

    def context(self, offset: int) -> Enclosure:
        """Return the open brackets at a place, and whether it is in code, a string or a comment."""
        text, landmarks = self.text, self._landmarks
        landmark = landmarks[bisect_right(landmarks, offset, key=lambda each: each[0]) - 1]
        at, known = self._latest if landmark[0] < self._latest[0] <= offset else landmark
        opened = list(known)
        while at < offset:
            if at >= landmarks[-1][0] + _STRIDE:
                landmarks.append((at, tuple(opened)))
            limit = min(offset, at + _STRIDE)
            at = _end(_PAST_FLAT_FORMS, text, at, limit)
            if at == limit:
                continue
            if text[at] == "(":
                opened.append(at)
            elif text[at] == ")":
                del opened[-1:]
            end, is_closed = self._token_end(at)
            if offset < end or (offset == end and not is_closed):
                self._latest = at, tuple(opened)
                if text.startswith((";", "#|"), at):
                    return Enclosure(tuple(opened), "comment", at)
                return Enclosure(tuple(opened), "string" if text[at] == '"' else "code", at)
            at = end
        self._latest = at, tuple(opened)
        return Enclosure(tuple(opened))

    def _token_end(self, start: int) -> tuple[int, bool]:
        """Return a token's end, and whether text typed there would be outside the token."""
        if start == self._endless:
            return len(self.text), False
        if token := _UNBROKEN.match(self.text, start):
            return token.end(), self.text[start] != ";"
        if self.text[start] == "#" and (end := block_comment_end(self.text, start, len(self.text))):
            return end, True
        self._endless = start
        return len(self.text), False

    def _brackets(self, at: int, skip: re.Pattern[str] = _TO_BRACKET) -> Iterator[int]:
        while (at := _end(skip, self.text, at)) < len(self.text):
            if self.text[at] in "()":
                yield at
            at, _ = self._token_end(at)

    def is_bracket(self, offset: int) -> bool:
        return self.text[offset : offset + 1] in ("(", ")") and self.context(offset).since is None

    def bracket_near(self, offset: int) -> int | None:
        """Return the offset of a bracket beside a place, preferring one that it is outside of."""
        places = [at for at in (offset - 1, offset) if at >= 0 and self.is_bracket(at)]
        outside = (at for at in places if self.text[at] == "()"[at < offset])
        return next(outside, places[0] if places else None)

    def matching_bracket(self, bracket: int) -> int | None:
        """Return the offset of the bracket that pairs with this one, or None."""
        if self.text[bracket] == ")":
            return next(reversed(self.context(bracket).opened), None)
        depth = 1
        for at in self._brackets(bracket + 1, _PAST_FLAT_FORMS):
            depth += 1 if self.text[at] == "(" else -1
            if depth == 0:
                return at
        return None

    def form_end(self, start: int, past: int | None = None) -> int:
        """Return the offset after a form's closing bracket, or if it has none, of the next form."""
        depth = 1
        for at in self._brackets(past or start + 1):
            if self._interrupts(at, start):
                return at
            depth += 1 if self.text[at] == "(" else -1
            if depth == 0:
                return at + 1
        return len(self.text)

    def _interrupts(self, inner: int, outer: int) -> bool:
        """Whether a command is inside another only because that one lacks a bracket."""
        return (
            _SURELY_A_COMMAND.match(self.text, inner) is not None
            and not self.text[self.line_start(inner) : inner].strip()
            and self.column(inner) <= self.column(outer)
        )

    def pieces(self) -> Iterator[Piece]:
        """Yield each command in or beside a model. A long list comes in several pieces."""
        at: int | None = 0
        while at is not None and (at := next(self._brackets(at), None)) is not None:
            start, at = at, at + 1
            if self.text[start] == ")" or (head := self.head(start)).value in HOLDERS:
                continue
            at = start
            for end in self._cuts(head.end) if head.value in LISTS else ():
                yield Piece(start, at, end)
                at = end
            end = self.form_end(start, max(at, start + 1))
            yield Piece(start, at, end)
            at = end

    def _cuts(self, at: int) -> Iterator[int]:
        """Yield where to cut a list. A cut depends on one entry, so an edit changes one piece."""
        while (entry := _FLAT_ENTRY.match(self.text, at)) and not _SURELY_A_COMMAND.match(entry[1]):
            at = entry.end()
            if hash(entry[1]) % ENTRIES_A_PIECE == 0:
                yield at

    def read(self, piece: Piece) -> Node:
        """Read a piece as a command of its own."""
        command, start, end = piece
        if (head := self.head(command)).value not in LISTS:
            return self.form(start, end)
        return Node([head, *self.nodes(max(start, head.end), end)], command, end)

    def command_start(self, offset: int) -> int | None:
        """Return the start of the command that a place is in."""
        found = None
        for start in self.context(offset).opened:
            if found is None:
                found = None if self.head(start).value in HOLDERS else start
            elif self._interrupts(start, found):
                found = start
        return found

    def command_at(self, offset: int) -> Node | None:
        """Return the command that a place is in. Of a list, it has only the entry at that place."""
        if (start := self.command_start(offset)) is None:
            return None
        head = self.head(start)
        if head.value not in LISTS:
            return self.form(start, self.form_end(start))
        entry = next((at for at in self.context(offset).opened if at > start), None)
        span = self.word_at(offset) if entry is None else (entry, self.form_end(entry))
        return Node([head, *(self.nodes(*span) if span[0] > head.end else ())], start, span[1])

    def rule_at(self, offset: int) -> Node | None:
        """Return the rule that a place is in, or else the one that has part of its line."""
        line = self.line_start(offset)
        indented = self.line_end(offset) - len(self.text[line : self.line_end(offset)].lstrip())
        places = (min(at, len(self.text)) for at in (offset, offset + 1, indented + 1))
        return next(filter(None, map(self._rule, map(self.command_start, places))), None)

    def rules_in(self, start: int, end: int) -> Iterator[Node]:
        """Return the rules that a span touches."""
        found = re.compile(_RULE, re.IGNORECASE).finditer(self.text, start, end)
        starts = map(self.command_start, [start, *(each.start() + 1 for each in found)])
        return filter(None, map(self._rule, dict.fromkeys(starts)))

    def rule_named(self, name: str) -> Node | None:
        """Return the rule of this name. If there are two, it is the later, which runs."""
        pattern = rf"{_RULE}{re.escape(print_value(name.upper()))}(?!{LETTER})"
        starts = [each.start() for each in re.finditer(pattern, self.text, re.IGNORECASE)]
        real = (start for start in reversed(starts) if self.command_start(start + 1) == start)
        return self._rule(next(real, None))

    def _rule(self, start: int | None) -> Node | None:
        if start is None or self.head(start).value not in RULES:
            return None
        rule = self.form(start, self.form_end(start))
        return rule if len(rule.value) > 1 and type(rule.value[1].value) is str else None

    def form(self, start: int, end: int) -> Node:
        forms = (node for node in self.nodes(start, end) if node.is_form and node.start == start)
        return next(forms, Node([self.head(start)], start, end))

    def nodes(self, start: int, end: int) -> list[Node]:
        """Read as much of a span as can be read."""
        return read_leniently(self.text, start=start, end=end)[0]


def _end(pattern: re.Pattern[str], text: str, start: int, limit: int = 2**62) -> int:
    found = pattern.match(text, start, limit)
    return found.end() if found else start
