"""Reads one word of Lisp as a number or a symbol."""

import math
import re
import sys
from fractions import Fraction

from workbench.language.values import Double, Value, single

MAX_NUMBER_LENGTH = 300

_INTEGER = re.compile(r"[+-]?[0-9]+\.?")
_RATIO = re.compile(r"[+-]?[0-9]+/0*[1-9][0-9]*")
_DECIMAL = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[edfsl][+-]?[0-9]+)?", re.I)
_SYMBOL_PART = re.compile(r"\|([^|]*)\||\\(.)|([^|\\]+)", re.DOTALL)


def atom(word: str) -> Value:
    """Return the number or symbol that a word stands for. Raise `OverflowError` for a huge one."""
    if word[0] in "+-.0123456789":
        if len(word) > MAX_NUMBER_LENGTH and word.lstrip("+-.")[:1].isdigit():
            raise OverflowError
        if _INTEGER.fullmatch(word):
            return int(word.rstrip("."))
        if _DECIMAL.fullmatch(word):
            number = float(re.sub("[dfslDFSL]", "e", word))
            is_double = math.isfinite(number) and re.search("[dlDL]", word)
            return Double(number) if is_double else single(number)
        if _RATIO.fullmatch(word):
            ratio = Fraction(word)
            return ratio.numerator if ratio.denominator == 1 else ratio
    if "|" in word or "\\" in word:
        name = "".join(a + b + plain.upper() for a, b, plain in _SYMBOL_PART.findall(word))
    else:
        name = word.upper()
    return None if name == "NIL" else sys.intern(name)
