"""Prints values as SBCL does, which breaks a long list into lines."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from workbench.language.lisp.data import Closure, Cons, LispError, NamedFunction, Structure, to_slot
from workbench.language.lisp.state import LispState
from workbench.language.reader import is_plain_symbol
from workbench.language.values import Character, Text, Value, show

_WIDTH = 80
_MISER_WIDTH = 40  # A list with no more room than this is printed one item to a line.
_LIKE_A_NUMBER = re.compile(r"(?=[\d+\-.^_])(?=.*\d)(?!.*[^\W\d_]{2})[\w+\-./^]+(?<![+-])")
_PREFIXES = {"QUOTE": "'", "FUNCTION": "#'"}


def _recased(text: str, change: Callable[[str], str], back: Callable[[str], str]) -> str:
    """Lisp changes only the letters that have one partner, so it leaves ß alone."""
    if text.isascii():
        return change(text)
    return "".join(change(c) if len(change(c)) == 1 and back(change(c)) == c else c for c in text)


def upper(text: str) -> str:
    return _recased(text, str.upper, str.lower)


def lower(text: str) -> str:
    return _recased(text, str.lower, str.upper)


def capitalized(text: str) -> str:
    return re.sub(r"([^\W_])([^\W_]*)", lambda word: upper(word[1]) + lower(word[2]), text)


def symbol_name(symbol: str | None) -> str:
    return "NIL" if symbol is None else symbol.removeprefix(":")


def printed(state: LispState, value: Value, escape: bool = True, column: int = 0) -> str:
    """Return what `prin1` prints, or without `escape`, what `princ` does."""
    if type(value) is not Cons:
        return _atom(value, escape)
    return _Layout(escape, column, state.spend).text(to_slot(value, state.spend))


def _atom(value: Value, escape: bool) -> str:
    if type(value) is str:
        return _escaped(value) if escape else symbol_name(value)
    if type(value) is Character and escape and value.letter not in "\n\t\r":
        letter = value.letter  # Any but ASCII's own is printed by name, if it has one.
        is_plain = letter.isascii() and letter.isprintable()
        return "#\\" + (letter if is_plain else unicodedata.name(letter).replace(" ", "_"))
    if isinstance(value, Closure | NamedFunction | Structure):
        raise LispError(f"{value} cannot be printed. Print its name or its parts.")
    return show(value, escape)


@lru_cache(maxsize=4096)
def _escaped(symbol: str) -> str:
    name = symbol_name(symbol)
    is_plain = name.strip(".") and name[0] != "#" and name == upper(name)
    is_plain = is_plain and not _LIKE_A_NUMBER.fullmatch(name)
    if not (is_plain and (name == "NIL" or is_plain_symbol(name.upper()))):
        name = "|" + re.sub(r"[|\\]", r"\\\g<0>", name) + "|"
    return ":" * symbol.startswith(":") + name


class _Layout:
    """Fills lines with a list's items, as Lisp's pretty printer does with data."""

    def __init__(self, escape: bool, column: int, spend: Callable[[int], None]) -> None:
        self._escape, self._column, self._spend = escape, column, spend
        self._pieces: list[str] = []
        self._lines = 0

    def text(self, value: Value) -> str:
        self._write(value, 0)
        return "".join(self._pieces)

    def _flat(self, value: Value) -> str:
        self._spend(1)
        if type(value) is not tuple:
            return "." if value == "." else _atom(value, self._escape)
        if prefix := _prefix(value):
            return prefix + self._flat(value[1])
        return f"({' '.join(map(self._flat, value))})"

    def _add(self, text: str) -> None:
        self._pieces.append(text)
        self._lines += text.count("\n")
        self._column = len(text.rpartition("\n")[2]) + self._column * ("\n" not in text)

    def _fits(self, text: str, after: int) -> bool:
        return "\n" not in text and self._column + len(text) + after <= _WIDTH

    def _write(self, value: Value, after: int) -> None:
        """`after` counts the characters that must follow on the same line."""
        flat = self._flat(value)
        if type(value) is not tuple or self._fits(flat, after):
            return self._add(flat)
        if prefix := _prefix(value):
            self._add(prefix)
            return self._write(value[1], after)
        self._add("(")
        margin, was_broken = self._column, False
        for at, item in enumerate(value):
            follows = after + 1 if at == len(value) - 1 else 1
            is_tail = at > 0 and value[at - 1] == "."
            if at:
                self._add(" ")
                text = self._flat(item)
                if item == ".":
                    text, follows = f". {self._flat(value[-1])}", after + 1
                if type(item) is Text and "\n" in text:  # Only its first line must fit.
                    text, follows = text.partition("\n")[0], 0
                is_cramped = was_broken or _WIDTH - margin <= _MISER_WIDTH
                if not is_tail and (is_cramped or not self._fits(text, follows)):
                    self._pieces.pop()
                    self._pieces[-1] = self._pieces[-1].rstrip(" ")
                    self._add("\n" + " " * margin)
            lines = self._lines
            self._write(item, follows)
            was_broken = self._lines > lines
        return self._add(")")


def _prefix(items: tuple[Value, ...]) -> str | None:
    return _PREFIXES.get(items[0]) if len(items) == 2 and type(items[0]) is str else None
