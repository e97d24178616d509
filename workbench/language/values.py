"""The values that slots hold, and how Lisp prints them.

A symbol is an upper-case `str`, a string is a `Text`, a list is a tuple and `nil` is `None`.
"""

import math
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from typing import Any, Final, Self, TypeAlias
from unicodedata import normalize

from workbench.language.floats import LARGEST_FLOAT as LARGEST_FLOAT
from workbench.language.floats import single as single
from workbench.language.floats import widen as widen


class Text(bytes):
    """A Lisp string: it keeps its spelling, but compares and hashes ignoring case.

    The bytes are the lower-case form, so matching costs no Python call and no symbol is equal.
    """

    spelling: str

    def __new__(cls, spelling: str) -> Self:
        # An accent may be typed as part of its letter or after it.
        text = super().__new__(
            cls, normalize("NFC", spelling).lower().encode(errors="surrogatepass")
        )
        text.spelling = spelling
        return text

    def __reduce__(self) -> tuple[Any, ...]:
        return Text, (self.spelling,)

    def __repr__(self) -> str:
        return f"Text({self.spelling!r})"


@dataclass(frozen=True, slots=True, eq=False)
class Character:
    """A Lisp character, such as `#\\a`. Like a string, it compares and hashes ignoring case."""

    letter: str

    def __eq__(self, other: object) -> bool:
        return type(other) is Character and self.letter.lower() == other.letter.lower()

    def __hash__(self) -> int:
        return hash(self.letter.lower())


class Double(float):
    """A 64-bit float, such as `1d0` or `pi`. A plain `float` stands for one of 32 bits."""

    __slots__ = ()


class Variable:
    """A production's variable. The name includes its `=`.

    There is one for each name, so that comparing and hashing cost no Python call.
    """

    __slots__ = __match_args__ = ("name",)

    name: str

    def __new__(cls, name: str) -> "Variable":
        if (known := _VARIABLES.get(name)) is not None:
            return known
        variable = super().__new__(cls)
        variable.name = name
        return _VARIABLES.setdefault(name, variable)

    def __reduce__(self) -> tuple[Any, ...]:
        return Variable, (self.name,)

    def __repr__(self) -> str:
        return f"Variable({self.name!r})"


_VARIABLES: dict[str, Variable] = {}

# A symbol, string, character, number, list or None, told apart at run time as in Lisp.
Value: TypeAlias = Any
Slots: TypeAlias = dict[str, Value]

TRUE: Final = "T"
NUMBERS = frozenset({int, float, Double, Fraction})
CHARACTER_NAMES = {"Space": " ", "Newline": "\n", "Tab": "\t", "Return": "\r"}


def names_a_chunk(value: Value) -> bool:
    """Return whether a value is a symbol that can name a chunk, as t and keywords cannot."""
    return type(value) is str and value != TRUE and not value.startswith(":")


def listed(value: Value) -> tuple[Value, ...]:
    """Read a value that may be one item or a list of them."""
    return value if isinstance(value, tuple) else () if value is None else (value,)


def show(value: Value, quote: bool = True) -> str:
    """Print a value as Lisp does, with strings in quotes (`~s`) or without (`~a`)."""
    if type(value) is str:
        return value
    match value:
        case None:
            return "NIL"
        case Text() if quote:
            return '"' + value.spelling.replace("\\", "\\\\").replace('"', '\\"') + '"'
        case Text():
            return value.spelling
        case Character(letter):
            names = (name for name, named in CHARACTER_NAMES.items() if named == letter)
            return "#\\" + next(names, letter) if quote else letter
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
    return show(value) if isinstance(value, Text | Character) else show(value).lower()


def _show_float(number: float) -> str:
    if not math.isfinite(number):
        return str(number)
    is_double = type(number) is Double
    if not is_double and 0.001 <= abs(number) < 10**6:
        return repr(single(number))
    short = Decimal(repr(number if is_double or abs(number) > LARGEST_FLOAT else single(number)))
    if is_double and len(short.as_tuple().digits) > 15:  # Lisp rounds a final 5 up.
        rounded = Decimal(number).quantize(short, ROUND_HALF_UP)
        short = rounded if float(rounded) == number else short
    if short == 0 or Decimal("0.001") <= abs(short) < 10**7:
        return str(short) + "d0" * is_double
    digits, exponent = f"{short.normalize():e}".split("e")
    return f"{digits}{'' if '.' in digits else '.0'}{'d' if is_double else 'e'}{int(exponent)}"
