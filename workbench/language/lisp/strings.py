"""Lisp's functions on strings and symbols. A character is a string of one letter."""

import sys
from collections.abc import Callable

from workbench.language.lisp.formatting import MAX_LENGTH, LispError
from workbench.language.lisp.lists import append, truth
from workbench.language.lisp.numbers import exact
from workbench.language.reader import TextError, datum, read
from workbench.language.values import NUMBERS, Text, Value, show


def _text(spelling: str) -> Text:
    if len(spelling) > MAX_LENGTH:
        raise LispError(f"A string grew past {MAX_LENGTH:,} characters. Keep it shorter.")
    return Text(spelling)


def _name(value: Value) -> str:
    if type(value) in NUMBERS or type(value) is tuple:
        raise TypeError
    return show(value, quote=False)


def _concatenate(kind: Value, *parts: Value) -> Value:
    if kind == "STRING":
        return _text("".join(part.spelling for part in parts if part is not None))
    return append(*parts)


def _read_from_string(text: Text) -> Value:
    try:
        return datum(read(_text(text.spelling).spelling)[0])
    except TextError:
        raise ValueError from None


def _character(text: Text, index: int) -> Text:
    if index < 0:
        raise ValueError
    return Text(text.spelling[index])


def _search(part: Text, text: Text) -> Value:
    return at if (at := text.spelling.find(part.spelling)) >= 0 else None


STRINGS: dict[str, Callable[..., Value]] = {
    "EQUAL": lambda a, b: truth(show(a) == show(b)),
    "EQUALP": lambda a, b: truth(a == b),
    "STRINGP": lambda value: truth(type(value) is Text),
    "SYMBOLP": lambda value: truth(value is None or type(value) is str),
    "STRING": lambda value: Text(_name(value)),
    "SYMBOL-NAME": lambda value: Text(_name(value)),
    "INTERN": lambda text: None if text.spelling == "NIL" else sys.intern(text.spelling),
    "STRING=": lambda a, b: truth(_name(a) == _name(b)),
    "STRING-EQUAL": lambda a, b: truth(_name(a).lower() == _name(b).lower()),
    "STRING-UPCASE": lambda value: Text(_name(value).upper()),
    "STRING-DOWNCASE": lambda value: Text(_name(value).lower()),
    "STRING-TRIM": lambda bag, value: Text(_name(value).strip(bag.spelling)),
    "CHAR": _character,
    "CHAR=": lambda a, b: truth(a.spelling == b.spelling),
    "SEARCH": _search,
    "PRINC-TO-STRING": lambda value: _text(show(value, quote=False)),
    "PRIN1-TO-STRING": lambda value: _text(show(value)),
    "WRITE-TO-STRING": lambda value: _text(show(value)),
    "READ-FROM-STRING": _read_from_string,
    "PARSE-INTEGER": lambda text: exact(int(text.spelling)),
    "CONCATENATE": _concatenate,
}
