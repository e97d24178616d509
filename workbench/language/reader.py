"""Turns Lisp text into nested nodes that remember where they came from."""

import re
import sys
from bisect import bisect_right
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from workbench.errors import Diagnostic, Severity
from workbench.language.values import Text, Value, Variable, single

MAX_DEPTH = 100
MAX_DIAGNOSTICS = 100
MAX_NUMBER_LENGTH = 300

_TOKEN = re.compile(
    r"""(?P<open>\()|(?P<close>\))
    |(?P<comment>;[^\n]*)|(?P<block>\#\|)
    |(?P<prefix>['`]|\#'|,@?)
    |(?P<string>"(?:[^"\\]++|\\.)*+")
    |(?P<atom>(?:[^\s()";'`,|\\]++|\\.|\|[^|]*+\|)++)
    |(?P<stray>\S)""",
    re.VERBOSE | re.DOTALL,
)
_BLOCK_EDGE = re.compile(r"#\||\|#")
_INTEGER = re.compile(r"[+-]?[0-9]+\.?")
_RATIO = re.compile(r"[+-]?[0-9]+/0*[1-9][0-9]*")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[edfs][+-]?[0-9]+)?", re.I)
_SYMBOL_PART = re.compile(r"\|([^|]*)\||\\(.)|([^|\\]+)", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_PREFIXES = {"'": "QUOTE", "#'": "FUNCTION", "`": "BACKQUOTE", ",": "COMMA", ",@": "COMMA"}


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

    def __init__(self, text: str) -> None:
        self.text = text
        self.diagnostics: list[Diagnostic] = []
        self._counts = {"error": 0, "warning": 0}

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    @property
    def errors(self) -> int:
        return self._counts["error"]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def add(self, node: Node, message: str, severity: Severity = "error") -> None:
        self._counts[severity] += 1
        if self._counts[severity] <= MAX_DIAGNOSTICS:
            line = self.line_of(node.start)
            column = node.start - self._line_starts[line - 1] + 1
            marked = node.value[0] if node.is_form and node.value else node
            self.diagnostics.append(
                Diagnostic(line, column, severity, message, max(1, marked.end - node.start))
            )


def read(text: str) -> list[Node]:
    """Return the top-level nodes of a text, or raise `TextError` at the first broken token."""
    items: list[Node] = []
    # For each form still open: its parent's items, its start, and whether a quote opened it.
    open_forms: list[tuple[list[Node], int, bool]] = []
    atoms: dict[str, Value] = {}
    margin_form: int | None = None
    position = 0
    while token := _TOKEN.search(text, position):
        kind = token.lastgroup
        start, position = token.span()
        if kind == "atom":
            word = token[0]
            if word not in atoms:
                atoms[word] = _atom(Node(word, start, position))
            items.append(Node(atoms[word], start, position))
        elif kind == "open" or kind == "prefix":
            if len(open_forms) >= MAX_DEPTH:
                message = f"Lists are nested more than {MAX_DEPTH} deep. Flatten them."
                raise TextError(Node(None, start, position), message)
            if len(open_forms) > 1 and margin_form is None and _starts_definition(text, start):
                margin_form = open_forms[-1][1]
            open_forms.append((items, start, kind == "prefix"))
            items = [] if kind == "open" else [Node(_PREFIXES[token[0]], start, position)]
            continue
        elif kind == "close":
            if not open_forms or open_forms[-1][2]:
                message = "This ) closes nothing. Remove it, or an extra ) further up."
                raise TextError(Node(None, start, position), message)
            form, (items, start, _) = items, open_forms.pop()
            items.append(Node(form, start, position))
        elif kind == "string":
            items.append(Node(Text(_ESCAPE.sub(r"\1", token[0][1:-1])), start, position))
        elif kind == "stray":
            message = f"This {token[0]} is never closed. Add the closing one, or remove it."
            raise TextError(Node(None, start, position), message)
        else:
            if kind == "block":
                position = _block_comment_end(text, start)
            continue
        while open_forms and open_forms[-1][2]:
            form, (items, start, _) = items, open_forms.pop()
            items.append(Node(form, start, position))
    if open_forms:
        start = open_forms[-1][1] if margin_form is None else margin_form
        raise TextError(Node(None, start, start + 1), "This ( is never closed. Add a ) at its end.")
    return items


def datum(node: Node, variables: bool = False) -> Value:
    """Strip a node of its positions. With `variables`, `=name` becomes a `Variable`."""
    value = node.value
    if type(value) is list:
        return tuple(datum(item, variables) for item in value) or None
    if variables and type(value) is str and value.startswith("=") and len(value) > 1:
        return Variable(value)
    return value


_DEFINITION = re.compile(r"\((?:p|add-dm|chunk-type|goal-focus|define-chunks|s[gpd]p)\s", re.I)


def _starts_definition(text: str, start: int) -> bool:
    """A definition inside another one shows where a missing bracket belongs."""
    return _DEFINITION.match(text, start) is not None


def _block_comment_end(text: str, start: int) -> int:
    depth = 0
    for edge in _BLOCK_EDGE.finditer(text, start):
        depth += 1 if edge[0] == "#|" else -1
        if depth == 0:
            return edge.end()
    raise TextError(Node(None, start, start + 2), "This comment is never closed. End it with |#.")


def is_plain_symbol(name: str) -> bool:
    """Whether a symbol can be written without bars."""
    word = name.lower()
    token = _TOKEN.fullmatch(word)
    try:
        return bool(token and token.lastgroup == "atom" and _atom(Node(word, 0, 0)) == name)
    except TextError:
        return False


def _atom(node: Node) -> Value:
    word: str = node.value
    try:
        if len(word) > MAX_NUMBER_LENGTH and word.lstrip("+-.")[:1].isdigit():
            raise OverflowError
        if _INTEGER.fullmatch(word):
            return int(word.rstrip("."))
        if _DECIMAL.fullmatch(word):
            return single(float(re.sub("[dfsDFS]", "e", word)))
    except OverflowError:
        raise TextError(node, "This number is too large. Use one below 3e38.") from None
    if _RATIO.fullmatch(word):
        ratio = Fraction(word)
        return ratio.numerator if ratio.denominator == 1 else ratio
    name = "".join(a + b + plain.upper() for a, b, plain in _SYMBOL_PART.findall(word))
    return None if name == "NIL" else sys.intern(name)
