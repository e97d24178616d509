"""Lisp's functions on strings, characters and symbols."""

import operator
import re
import sys
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from workbench.language.lisp.data import (
    UNKNOWN,
    Callback,
    LispError,
    Values,
    from_slot,
    index,
    make_text,
    truth,
)
from workbench.language.lisp.numbers import exact
from workbench.language.lisp.printing import capitalized, lower, printed, symbol_name, upper
from workbench.language.lisp.state import LispState
from workbench.language.reader import datum, read_leniently
from workbench.language.values import Character, Text, Value

_SPACES = " \t\n\r\f"
_UNREAD = re.compile(r"[^\s(]:|#\\.[^\w\s()]")  # A package, or a character that runs on.
_INTEGER = re.compile(rf"[{_SPACES}]*([+-]?\d+)?")


@lru_cache(maxsize=4096)  # So that a symbol's name is `eq` to itself.
def _symbol_name(symbol: Value) -> Text:
    if not isinstance(symbol, str | None):
        raise TypeError
    return Text(symbol_name(symbol))


def _string(value: Value) -> Text:
    if type(value) is Character:
        return Text(value.letter)
    return value if type(value) is Text else _symbol_name(value)


def _checked_name(spelling: str) -> str:
    """The reader writes ß as SS, so a symbol made from it here would not be the model's."""
    if upper(spelling) != spelling.upper():
        raise LispError(f"{spelling:.40} has a letter with no capital. Keep it as a string.")
    return spelling


def _intern(text: Value, package: Value = None) -> Values:
    name = _checked_name(text.spelling)
    if ":" in name or name == "." or package not in (None, ":KEYWORD", "KEYWORD", Text("keyword")):
        raise ValueError
    name = f":{name}" if package else name
    return None if name == "NIL" else sys.intern(name), UNKNOWN


def check_quoted(value: Value) -> Value:
    """Refuse the data that the reader accepts and that we cannot represent."""
    if type(value) is tuple:
        is_dotted = len(value) > 2 and value[-2] == "."
        for item in value[:-2] + value[-1:] if is_dotted else value:
            check_quoted(item)
    elif type(value) is str and (
        value.startswith(("#", "CL:", "CL-USER:")) or value in (".", "BACKQUOTE", "COMMA")
    ):
        raise LispError(f"{value.lower():.40} is not supported here. Write it another way.")
    return value


def _read_from_string(state: LispState, text: Value) -> Values:
    spelling = _checked_name(text.spelling)
    state.spend(5 * len(spelling))
    nodes, faults = read_leniently(spelling)
    end = nodes[0].end
    if any(fault.node.start < end for fault in faults) or _UNREAD.search(spelling[: end + 1]):
        raise ValueError
    return from_slot(check_quoted(datum(nodes[0]))), end + spelling[end : end + 1].isspace()


def _parse_integer(text: Value, *, junk_allowed: Value = None) -> Values:
    spelling = text.spelling
    found = _INTEGER.match(spelling)
    assert found
    if found[1] is None:
        if junk_allowed is None:
            raise ValueError
        return None, found.end() + (spelling[found.end() : found.end() + 1] in ("+", "-"))
    if junk_allowed is None and spelling[found.end() :].strip(_SPACES):
        raise ValueError
    return exact(int(found[1])), len(spelling) if junk_allowed is None else found.end()


def _trim(strip: Callable[[str, str], str]) -> Callback:
    def trim(state: LispState, bag: Value, value: Value) -> Value:
        text = _string(value)
        letters = bag.spelling if type(bag) is Text else "".join(c.letter for c in state.items(bag))
        trimmed = strip(text.spelling, letters)
        return text if trimmed == text.spelling else Text(trimmed)

    return trim


def _order(holds: Callback, fold: Callable[[str], str] = str) -> Callback:
    """Make a test of two strings, which gives the place where they differ if they may differ."""

    def compare(a: Value, b: Value) -> Value:
        both = [fold(_string(a).spelling), fold(_string(b).spelling)]
        if holds is operator.eq:
            return truth(both[0] == both[1])
        differences = (at for at, (x, y) in enumerate(zip(*both, strict=False)) if x != y)
        return next(differences, min(map(len, both))) if holds(*both) else None

    return compare


def _letter_order(holds: Callback, fold: Callable[[str], str] = str) -> Callback:
    return lambda first, *rest: truth(
        all(holds(a, b) for a, b in pairwise([fold(c.letter) for c in (first, *rest)]))
    )


def _recased(change: Callable[[str], str]) -> Callback:
    return lambda value: Text(change(_string(value).spelling))


FUNCTIONS: dict[str, Callback] = {
    "STRINGP": lambda value: truth(type(value) is Text),
    "CHARACTERP": lambda value: truth(type(value) is Character),
    "SYMBOLP": lambda value: truth(value is None or type(value) is str),
    "KEYWORDP": lambda value: truth(type(value) is str and value.startswith(":")),
    "STRING": _string,
    "SYMBOL-NAME": lambda symbol: _symbol_name(symbol),
    "INTERN": _intern,
    "STRING=": _order(operator.eq),
    "STRING/=": _order(operator.ne),
    "STRING<": _order(operator.lt),
    "STRING>": _order(operator.gt),
    "STRING<=": _order(operator.le),
    "STRING>=": _order(operator.ge),
    "STRING-EQUAL": _order(operator.eq, lower),
    "STRING-NOT-EQUAL": _order(operator.ne, lower),
    "STRING-LESSP": _order(operator.lt, lower),
    "STRING-GREATERP": _order(operator.gt, lower),
    "STRING-UPCASE": _recased(upper),
    "STRING-DOWNCASE": _recased(lower),
    "STRING-CAPITALIZE": _recased(capitalized),
    "STRING-TRIM": _trim(str.strip),
    "STRING-LEFT-TRIM": _trim(str.lstrip),
    "STRING-RIGHT-TRIM": _trim(str.rstrip),
    "CHAR": lambda text, at: Character(text.spelling[index(at)]),
    "CHAR=": _letter_order(operator.eq),
    "CHAR/=": lambda first, *rest: truth(len({c.letter for c in (first, *rest)}) > len(rest)),
    "CHAR<": _letter_order(operator.lt),
    "CHAR>": _letter_order(operator.gt),
    "CHAR-EQUAL": _letter_order(operator.eq, lower),
    "CHAR-UPCASE": lambda c: Character(upper(c.letter)),
    "CHAR-DOWNCASE": lambda c: Character(lower(c.letter)),
    "CHAR-CODE": lambda c: ord(c.letter),
    "CODE-CHAR": lambda code: Character(chr(index(code)).encode().decode()),
    "ALPHA-CHAR-P": lambda c: truth(c.letter.isalpha()),
    "UPPER-CASE-P": lambda c: truth(lower(c.letter) != c.letter),
    "LOWER-CASE-P": lambda c: truth(upper(c.letter) != c.letter),
    "DIGIT-CHAR-P": lambda c: int(c.letter) if c.letter.isdecimal() else None,
    "PRINC-TO-STRING": lambda state, value: make_text(printed(state, value, escape=False)),
    "PRIN1-TO-STRING": lambda state, value: make_text(printed(state, value)),
    "WRITE-TO-STRING": lambda state, value: make_text(printed(state, value)),
    "READ-FROM-STRING": _read_from_string,
    "PARSE-INTEGER": _parse_integer,
}
