"""Lisp's `format`, for the directives that models use."""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

from workbench.language.values import NUMBERS, Value, show

MAX_LENGTH = 10_000

_DIRECTIVE = re.compile(r"~([0-9]{0,3})(?:,([0-9]{0,2}))?(@?)(.?)", re.DOTALL)


class LispError(Exception):
    """An expression that cannot be compiled or evaluated."""


def format_text(control: str, values: Sequence[Value]) -> str:
    remaining = iter(values)

    def expand(directive: re.Match[str]) -> str:
        width, digits, flipped = int(directive[1] or 0), directive[2], directive[3]
        letter = directive[4].lower()
        if letter in ("%", "~"):
            return ("\n" if letter == "%" else "~") * max(width, 1)
        if letter == "&":
            return "\n" if directive.start() else ""
        if letter not in ("a", "s", "d", "f"):
            raise LispError(f"{directive[0]} is not supported. Use ~a, ~s, ~d, ~f, ~% or ~~.")
        try:
            value = next(remaining)
        except StopIteration:
            raise LispError(f'"{control:.60}" has too few values. Give one for each ~.') from None
        if letter in "df" and type(value) in NUMBERS:
            text = show(value) if letter == "d" else _fixed(float(value), digits)
            return ("+" * bool(flipped and value >= 0) + text).rjust(width)
        text = show(value, quote=letter == "s")
        return text.rjust(width) if flipped else text.ljust(width)

    return _DIRECTIVE.sub(expand, control)


def _fixed(number: float, digits: str | None) -> str:
    exact = Decimal(repr(number))
    if not digits:
        text = f"{exact:f}"
        return text if "." in text else f"{text}.0"
    rounded = exact.quantize(Decimal(10) ** -int(digits), ROUND_HALF_UP, Context(prec=500))
    return f"{rounded:f}" + "." * (int(digits) == 0)
