"""The words of a `.POMDP` file, with their places."""

import re
from collections.abc import Iterator
from math import isfinite
from typing import NamedTuple, NoReturn

import numpy as np

from workbench.errors import Diagnostic, WorkbenchError
from workbench.tasks.pomdp.model import Array

HEADER = ("discount", "values", "states", "actions", "observations")
STATEMENTS = (*HEADER, "start", "T", "O", "R")
RESERVED = {*STATEMENTS, "include", "exclude", "uniform", "identity", "reset", "reward", "cost"}
LARGEST = 1e15
LONGEST_WORD = 1000

_TOKEN = re.compile(r"#[^\n]*|:|[^\s:#]+")
_NUMBER = re.compile(r"[+-]?(\d++\.?\d*+|\.\d++)([eE][+-]?\d+)?", re.ASCII)
_COMMENT = re.compile(r"#[^\n]*+")
_SHORT_NUMBER = r"[+-]?+(?:\d{1,99}+\.?+\d{0,99}+|\.\d{1,99}+)(?:[eE][+-]?+\d{1,3}+)?+"
_NUMBERS = re.compile(rf"(?:{_SHORT_NUMBER}(?:\s++|#[^\n]*+|\Z)++)*+", re.ASCII)


class PomdpError(WorkbenchError):
    """POMDP text that cannot be read."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic

    def __str__(self) -> str:
        return f"Line {self.diagnostic.line} of the POMDP: {self.diagnostic.message}"


class Token(NamedTuple):
    text: str  # Empty at the end of the file.
    offset: int

    def __str__(self) -> str:
        return f"“{self.text:.40}”" if self.text else "the end of the file"

    @property
    def is_number(self) -> bool:
        return _NUMBER.fullmatch(self.text) is not None

    @property
    def whole_number(self) -> int | None:
        digits = self.text.isascii() and self.text.isdigit() and len(self.text) < 20
        return int(self.text) if digits else None


class Tokens:
    """Hands out tokens one at a time. `next` and `after` are the two to come."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._go_to(0)

    def _go_to(self, offset: int) -> None:
        self._rest = self._scan(offset)
        self.next, self.after = next(self._rest), next(self._rest)

    def _scan(self, offset: int) -> Iterator[Token]:
        for match in _TOKEN.finditer(self._text, offset):
            if (word := match[0])[0] != "#":
                token = Token(word, match.start())
                if len(word) > LONGEST_WORD:
                    problem = f"{token} goes on for over {LONGEST_WORD:,} characters."
                    self.fail(token, f"{problem} Shorten it, or part the words by spaces.")
                yield token
        end = Token("", len(self._text.rstrip()))
        while True:
            yield end

    def take(self) -> Token:
        token, self.next, self.after = self.next, self.after, next(self._rest)
        return token

    def accept(self, text: str) -> bool:
        """Take the next token if it is this one."""
        if found := self.next.text == text:
            self.take()
        return found

    def colon(self, word: Token) -> None:
        if not self.accept(":"):
            self.fail(word, f"{word} is followed by {self.next}. Put a colon after it.")

    def number(self) -> float:
        token = self.take()
        if not token.is_number:
            self.fail(token, f"A number belongs here, not {token}. Write it like 0.25.")
        if not isfinite(value := float(token.text)) or abs(value) > LARGEST:
            self.fail(token, f"{token} is too large. Keep numbers within {LARGEST:g}.")
        return value

    def probability(self) -> float:
        token = self.next
        if not 0 <= (value := self.number()) <= 1:
            self.fail(token, f"{token} is not a probability. Write a number from 0 to 1.")
        return value

    def numbers(self, count: int, low: float, high: float) -> Array | None:
        """Take them all at once, if just so many come next and all are within the bounds."""
        run = _NUMBERS.match(self._text, self.next.offset)
        assert run
        values = np.fromstring(_COMMENT.sub("", run[0]), sep=" ")
        if values.size != count or values.min() < low or values.max() > high:
            return None
        self._go_to(run.end())
        return values

    @property
    def at_statement(self) -> bool:
        """Whether a list has come to its end."""
        return not self.next.text or self.next.text in STATEMENTS or self.after.text == ":"

    def fail(self, token: Token, message: str) -> NoReturn:
        line = self._text.count("\n", 0, token.offset) + 1
        column = token.offset - self._text.rfind("\n", 0, token.offset)
        raise PomdpError(Diagnostic(line, column, "error", message, len(token.text) or 1))
