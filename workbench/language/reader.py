"""Turns Lisp text into nested nodes that remember where they came from."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from workbench.errors import Diagnostic, Severity
from workbench.language.atoms import atom
from workbench.language.values import CHARACTER_NAMES, Character, Text, Value, Variable

MAX_DEPTH = 100
MAX_DIAGNOSTICS = 100
TOO_DEEP = f"Lists are nested more than {MAX_DEPTH} deep. Flatten them."

_TOKEN = re.compile(
    r"""(?P<open>\()|(?P<close>\))
    |(?P<comment>;[^\n]*)|(?P<block>\#\|)
    |(?P<prefix>['`]|\#['.+-]|\#(?=\()|,@?)
    |(?P<string>"(?:[^"\\]++|\\.)*+")
    |(?P<character>\#\\.\w*)
    |(?P<atom>(?:[^\s()";'`,|\\]++|\\.|\|[^|]*+\|)++)
    |(?P<stray>\S)""",
    re.VERBOSE | re.DOTALL,
)
_BLOCK_EDGE = re.compile(r"#\||\|#")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_PREFIXES = {
    "'": "QUOTE", "#'": "FUNCTION", "`": "BACKQUOTE", ",": "COMMA", ",@": "COMMA-AT",
    "#": "#VECTOR", "#.": "#.", "#+": "#+", "#-": "#-",
}  # fmt: skip
_CHARACTERS = {name.upper(): letter for name, letter in CHARACTER_NAMES.items()}
_FEATURES = ("ACT-R", "ACT-R-7", "ACT-R-7.28", "COMMON-LISP", "ANSI-CL")  # What #+ finds true.

_STARTS = r"\((?:p\*?|add-dm|chunk-type|goal-focus|define-chunks|s[gpd]p|defun|define-model)\s"
_DEFINITION = re.compile(_STARTS, re.I)
_LINE_WITH_DEFINITION = re.compile(rf"\n[ \t]*+(?={_STARTS})", re.I)
DEFINERS = ("ADD-DM", "DEFINE-CHUNKS")
WRAPPERS = ("PROGN", "NO-OUTPUT", "SUPPRESS-WARNINGS")  # They change nothing of what they hold.
HOLDERS = ("DEFINE-MODEL", *WRAPPERS)  # The forms that hold commands.


def _balanced(depth: int) -> str:
    """Return a pattern for the rest of a form that has nothing unusual in it."""
    inner = rf"|(?!{_STARTS})\({_balanced(depth - 1)}" if depth else ""
    return rf"""(?:[^()";|\\\#]++|"[^"\\\n]*+"|;[^\n]*+{inner})*+\)"""


_WHOLE_RULE = re.compile(rf"\(p\s{_balanced(5)}", re.I)
_SMALL_NUMBER = r"[0-9]{1,30}+(?![0-9]|\.?[edfsl][+-]?[0-9])"
_FLAT_ENTRY = re.compile(
    rf"""(?:\s++|;[^\n]*+)*+(?!{_STARTS})
    (\((?:[^()";|\\\#'`,0-9]++|{_SMALL_NUMBER}|"[^"\\\n]*+"|;[^\n]*+)*+\))""",
    re.I | re.VERBOSE,
)
ENTRIES_A_PIECE = 256  # On average.
SKIMMED = object()  # The value of a node that stands for several entries of a list of chunks.


class Node(NamedTuple):
    """An atom, or a form whose `value` is a list of nodes. Offsets are in characters."""

    value: Any
    start: int
    end: int

    @property
    def is_form(self) -> bool:
        return type(self.value) is list

    @property
    def head(self) -> str | None:
        """The symbol that a form starts with."""
        first = self.value[0].value if self.is_form and self.value else None
        return first if type(first) is str else None


class TextError(Exception):
    """A mistake that ends the reading of one form."""

    def __init__(self, node: Node, message: str) -> None:
        super().__init__(node, message)
        self.node, self.message = node, message


class Report:
    """Collects the diagnostics of one text."""

    def __init__(self, text: str, most: int = MAX_DIAGNOSTICS) -> None:
        self.text, self._most = text, most
        self.diagnostics: list[Diagnostic] = []
        self.muted = False
        self._counts = {"error": 0, "warning": 0}

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    @property
    def errors(self) -> int:
        return self._counts["error"]

    @property
    def count(self) -> int:
        return sum(self._counts.values())

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def add(self, node: Node, message: str, severity: Severity = "error") -> None:
        self._counts[severity] += 1
        if self._counts[severity] <= self._most and not self.muted:
            line = self.line_of(node.start)
            column = node.start - self._line_starts[line - 1] + 1
            marked = node.value[0] if node.is_form and node.value else node
            self.diagnostics.append(
                Diagnostic(line, column, severity, message, max(1, marked.end - node.start))
            )


def read(text: str, start: int = 0, end: int | None = None) -> list[Node]:
    """Return the top-level nodes of a text, or raise `TextError` at its first fault."""
    nodes, errors = _Reading(text, end).run(start)
    if errors:
        raise (_Reading(text, end, mending=True).run(start)[1] or errors)[0]
    return nodes


def read_leniently(
    text: str, skim: bool = False, start: int = 0, end: int | None = None
) -> tuple[list[Node], list[TextError]]:
    """Read a text whose forms may be half typed. Each is closed where the next one starts.

    With `skim`, a well-formed production is left as `(p)`, and well-formed chunks as `SKIMMED`,
    to be `read` later if need be.
    """
    first = _Reading(text, end, skim, hasty=skim)
    nodes, errors = first.run(start)
    if any(error.message not in (CLOSES_NOTHING, TOO_DEEP) for error in errors):
        return _Reading(text, end, skim, mending=True).run(start)
    return _Reading(text, end, skim).run(start) if first.has_skipped_values else (nodes, errors)


def unreadable_letters(text: str) -> list[Diagnostic]:
    """Report each place, outside comments, where a byte that was not UTF-8 has been replaced."""
    report = Report(text)
    for node in read_leniently(text)[0] if _REPLACED in text else ():
        for _, start, end in atoms_in(node):
            if (at := text.find(_REPLACED, start, end)) >= 0:
                report.add(Node(None, at, at + 1), _NOT_UTF_8)
    return report.diagnostics


_REPLACED = "\ufffd"
_NOT_UTF_8 = (
    "A letter here could not be read, as the file is not UTF-8."
    " Save the file as UTF-8 in a text editor, or type the letter again."
)
CLOSES_NOTHING = "This ) closes nothing. Remove it, or an extra ) further up."
_NEVER_CLOSED = "This ( is never closed. Add a ) at its end."


class _Open(NamedTuple):
    outer: list[Node]
    start: int
    is_prefix: bool


class _Reading:
    def __init__(
        self,
        text: str,
        end: int | None = None,
        skim: bool = False,
        mending: bool = False,
        hasty: bool = False,
    ) -> None:
        """`hasty` also skims lists inside a chunk: if it is half typed, they are all the others."""
        self.text, self.end = text, len(text) if end is None else end
        self.skim, self.mending = skim, mending
        self.hasty, self.has_skipped_values = hasty, False
        self.items: list[Node] = []  # Of the innermost form that is open.
        self.open: list[_Open] = []
        self.errors: list[TextError] = []

    def run(self, position: int) -> tuple[list[Node], list[TextError]]:
        text, end, stack = self.text, self.end, self.open
        atoms: dict[str, Value] = {}
        while (token := _TOKEN.search(text, position, end)) and len(self.errors) < MAX_DIAGNOSTICS:
            kind = token.lastgroup
            start, position = token.span()
            if kind == "atom" and (word := token[0]) in atoms:
                self.items.append(Node(atoms[word], start, position))
            elif kind == "open" or kind == "prefix":
                if len(stack) >= MAX_DEPTH:
                    return [], [TextError(Node(None, start, position), TOO_DEEP)]
                position = self._begin(token)
            elif kind == "close":
                self._end(start)
            elif kind != "comment":
                position = self._other(token, atoms)
            while stack and stack[-1].is_prefix and self._has_operands():
                self._close(position)
        if stack:
            self._fault(stack[-1].start, _NEVER_CLOSED)
        while stack:
            self._close(end)
        return self.items, self.errors

    def _fault(self, at: int, message: str, length: int = 1) -> None:
        self.errors.append(TextError(Node(None, at, at + length), message))

    def _begin(self, token: re.Match[str]) -> int:
        start, end = token.span()
        is_prefix = token[0] != "("
        if self.mending and self.open and _DEFINITION.match(self.text, start):
            self._end_unfinished(start)
        elif self.mending and not is_prefix and self._starts_next_chunk(start):
            self._fault(self.open[-1].start, _NEVER_CLOSED)
            self._close(start)
        skims = self.skim and len(self.open) < 2 and self._holds_definitions(self.items)
        if skims and (rule := _WHOLE_RULE.match(self.text, start)):
            self.items.append(Node([Node("P", start + 1, start + 2)], start, rule.end()))
            return rule.end()
        is_value = self.hasty and self._is_in_chunk()
        may_skim = is_value or (self.skim and self._lists_chunks(len(self.open)))
        if may_skim and (stop := self._piece_end(start)) > start:
            self.has_skipped_values |= is_value
            self.items.append(Node(SKIMMED, start, stop))
            return stop
        self.open.append(_Open(self.items, start, is_prefix))
        self.items = [Node(_PREFIXES[token[0]], start, end)] if is_prefix else []
        return end

    def _lists_chunks(self, depth: int) -> bool:
        """Whether the open form at that depth is a model's `add-dm` or `define-chunks`."""
        if not 0 < depth < 3:
            return False
        items = self.items if depth == len(self.open) else self.open[depth].outer
        is_held = depth == 1 or self._holds_definitions(self.open[1].outer)
        return is_held and bool(items) and items[0].value in DEFINERS

    def _is_in_chunk(self) -> bool:
        return self._lists_chunks(len(self.open) - 1) and not self.open[-1].is_prefix

    def _starts_next_chunk(self, at: int) -> bool:
        """Return whether a bracket starts a line, indented no more than the open chunk."""
        if not self._is_in_chunk():
            return False
        column = self._column(at)
        is_first = not self.text[at - column + 1 : at].strip()
        return is_first and column <= self._column(self.open[-1].start)

    def _piece_end(self, at: int) -> int:
        """Return where to cut a list. A cut depends on one entry, so an edit changes one piece."""
        while entry := _FLAT_ENTRY.match(self.text, at, self.end):
            at = entry.end()
            if hash(entry[1]) % ENTRIES_A_PIECE == 0:
                break
        return at

    def _end(self, at: int) -> None:
        while self.open and self.open[-1].is_prefix:
            self._fault(self.open[-1].start, "Nothing follows this mark. Remove it.")
            self.items = self.open.pop().outer
        if self.open:
            self._close(at + 1)
        else:
            self._fault(at, CLOSES_NOTHING)

    def _has_operands(self) -> bool:
        return len(self.items) > (2 if self.items[0].value in ("#+", "#-") else 1)

    def _close(self, end: int) -> None:
        form, (self.items, start, is_prefix) = self.items, self.open.pop()
        if not (is_prefix and form[0].value in ("#+", "#-")):
            self.items.append(Node(form, start, end))
        elif len(form) == 3 and _has_feature(datum(form[1])) == (form[0].value == "#+"):
            self.items.append(form[2])

    def _other(self, token: re.Match[str], atoms: dict[str, Value]) -> int:
        kind, word, (start, end) = token.lastgroup, token[0], token.span()
        if kind == "block":
            return self._block_comment_end(start)
        runs_on = self.mending and _LINE_WITH_DEFINITION.search(word)
        if kind == "stray" or runs_on:
            return self._skip_unclosed(start, "|" if kind == "atom" else word[0])
        value: Value = 0
        if kind == "string":
            value = Text(_ESCAPE.sub(r"\1", word[1:-1]) if "\\" in word else word[1:-1])
        elif kind == "character":
            letter = _CHARACTERS.get(word[2:].upper(), word[2:])
            value = Character(letter) if len(letter) == 1 else word.upper()
        else:
            try:
                value = atoms[word] = atom(word)
            except OverflowError:
                self._fault(start, "This number is too large. Use one below 3e38.", len(word))
        self.items.append(Node(value, start, end))
        return end

    def _block_comment_end(self, start: int) -> int:
        if end := block_comment_end(self.text, start, self.end):
            return end
        self._fault(start, "This comment is never closed. End it with |#.", 2)
        return self._give_up(self.end)

    def _skip_unclosed(self, start: int, mark: str) -> int:
        """Report a string or symbol that is never closed, and return where reading can go on."""
        # It turns the strings after it inside out, so the first one of several lines is to blame.
        strings = (node for node in self.items[-50:] if type(node.value) is Text)
        long = (node.start for node in strings if "\n" in node.value.spelling)
        self._fault(
            next(long, start), f"This {mark} is never closed. Add the closing one, or remove it."
        )
        following = _LINE_WITH_DEFINITION.search(self.text, start, self.end)
        return self._give_up(following.end() if following else self.end)

    def _give_up(self, resume: int) -> int:
        """Skip to `resume`, closing the forms that the skipped brackets would have closed."""
        keep = 0 if resume == self.end else self._holders()
        while len(self.open) > keep:
            self._close(resume)
        return resume

    def _holds_definitions(self, items: list[Node]) -> bool:
        return not self.open or (bool(items) and items[0].value in HOLDERS)

    def _holders(self) -> int:
        """How many of the open forms, from the outermost, are meant to hold definitions."""
        forms = [*(form.outer for form in self.open[1:]), self.items][: len(self.open)]
        return next((n for n, f in enumerate(forms) if not self._holds_definitions(f)), len(forms))

    def _end_unfinished(self, start: int) -> None:
        """Close a definition that lacks a bracket, as the start of another inside it shows."""
        keep = self._holders()
        if keep == len(self.open):
            return
        outermost = self.open[keep].start
        is_plain = _DEFINITION.match(self.text, outermost) and keep > 0
        if is_plain or self._column(start) <= self._column(outermost):
            self._fault(outermost, _NEVER_CLOSED)
            self._give_up(start)

    def _column(self, at: int) -> int:
        margin = max(0, at - 200)
        return at - max(margin - 1, self.text.rfind("\n", margin, at))


def block_comment_end(text: str, start: int, limit: int) -> int | None:
    """Return where a `#| ... |#` comment ends, or None if it is never closed. They can nest."""
    depth = 0
    for edge in _BLOCK_EDGE.finditer(text, start, limit):
        depth += 1 if edge[0] == "#|" else -1
        if depth == 0:
            return edge.end()
    return None


def _has_feature(test: Value) -> bool:
    if not isinstance(test, tuple):
        return str(test).lstrip(":") in _FEATURES
    operator, holds = str(test[0]).lstrip(":"), list(map(_has_feature, test[1:]))
    return all(holds) if operator == "AND" else any(holds) == (operator == "OR")


def atoms_in(node: Node) -> Iterator[Node]:
    if node.is_form:
        for item in node.value:
            yield from atoms_in(item)
    elif node.value is not SKIMMED:
        yield node


def datum(node: Node, variables: bool = False) -> Value:
    """Strip a node of its positions. With `variables`, `=name` becomes a `Variable`."""
    value = node.value
    if type(value) is list:
        return tuple(datum(item, variables) for item in value) or None
    if variables and type(value) is str and value.startswith("=") and len(value) > 1:
        return Variable(value)
    return value


def is_plain_symbol(name: str) -> bool:
    """Whether a symbol can be written without bars."""
    word = name.lower()
    token = _TOKEN.fullmatch(word)
    try:
        return bool(token and token.lastgroup == "atom" and atom(word) == name)
    except OverflowError:
        return False
