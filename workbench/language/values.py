"""The values that slots hold, and how Lisp prints them.

A symbol is an upper-case `str`, a string is a `Text`, a list is a tuple and `nil` is `None`.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self, TypeAlias

import numpy as np


class Text(bytes):
    """A Lisp string: it keeps its spelling, but compares and hashes ignoring case.

    The bytes are the lower-case form, so matching costs no Python call and no symbol is equal.
    """

    spelling: str

    def __new__(cls, spelling: str) -> Self:
        text = super().__new__(cls, spelling.lower().encode(errors="surrogatepass"))
        text.spelling = spelling
        return text

    def __reduce__(self) -> tuple[Any, ...]:
        return Text, (self.spelling,)

    def __repr__(self) -> str:
        return f"Text({self.spelling!r})"


@dataclass(frozen=True, slots=True)
class Variable:
    """A production's variable. The name includes its `=`."""

    name: str


# str | Text | int | float | Fraction | tuple | None, told apart at run time as in Lisp.
Value: TypeAlias = Any
Slots: TypeAlias = dict[str, Value]

TRUE = "T"
NUMBERS = frozenset({int, float, Fraction})
LARGEST_FLOAT = float(np.finfo(np.float32).max)


def single(number: float) -> float:
    """Round to a 32-bit float, as Lisp does, and return its shortest decimal form."""
    if not abs(number) <= LARGEST_FLOAT:
        raise OverflowError("the number is too large")
    return float(str(np.float32(number)))


def show(value: Value, quote: bool = True) -> str:
    """Print a value as Lisp does, with strings in quotes (`~s`) or without (`~a`)."""
    match value:
        case None:
            return "NIL"
        case Text() if quote:
            return '"' + value.spelling.replace("\\", "\\\\").replace('"', '\\"') + '"'
        case Text():
            return value.spelling
        case float():
            return _show_float(value)
        case tuple():
            return "(" + " ".join(show(item, quote) for item in value) + ")"
        case Variable():
            return value.name
    return str(value)


def spell(value: Value) -> str:
    """Print a value as modellers write it: symbols in lower case, strings in quotes."""
    if isinstance(value, tuple):
        return "(" + " ".join(map(spell, value)) + ")"
    return show(value) if isinstance(value, Text) else show(value).lower()


def _show_float(number: float) -> str:
    short = np.float32(number)
    if number == 0 or not math.isfinite(number) or 1e-3 <= abs(number) < 1e7:
        return np.format_float_positional(short, trim="0")
    return np.format_float_scientific(short, trim="0", exp_digits=1).replace("+", "")
