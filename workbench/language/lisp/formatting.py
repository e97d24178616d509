"""Lisp's `format`, for the directives that models use."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import NamedTuple

from workbench.language.values import NUMBERS, Value, show, single, widen

MAX_LENGTH = 10_000

_PIECE = re.compile(
    r"~\{(?P<loop>.*?)~\}"
    r"|~(?P<first>[0-9]{0,3})(?:,(?P<second>'.|[0-9]{0,2}))?(?P<flags>[:@]{0,2})"
    r"(?P<letter>\n\s*|.?)"
    r"|[^~]+",
    re.DOTALL,
)
_LETTERS = "a s d f $ % & ~ ^".split()


class LispError(Exception):
    """An expression that cannot be compiled or evaluated."""


class _Directive(NamedTuple):
    letter: str
    first: int | None
    second: str
    flags: str


def format_text(control: str, values: Sequence[Value], spend: Callable[[int], None]) -> str:
    text = ""
    for piece in _expand(control, list(reversed(values))):
        if not piece:  # The limit on length would never stop these.
            spend(1)
        text += "\n" * (text[-1:] not in ("", "\n")) if piece is None else piece
        if len(text) > MAX_LENGTH:
            raise LispError(f"A string grew past {MAX_LENGTH:,} characters. Keep it shorter.")
    return text


def check_control(control: str) -> None:
    """Raise `LispError` if a control string has a directive that we cannot carry out."""
    for piece in _PIECE.finditer(control):
        if piece["loop"] is not None:
            check_control(piece["loop"])
        elif piece["letter"] is not None:
            _directive(piece)


def _directive(piece: re.Match[str]) -> _Directive:
    letter = piece["letter"].lower()[:1]
    if letter not in (*_LETTERS, "\n"):
        known = " ".join(f"~{letter}" for letter in _LETTERS)
        raise LispError(f"{piece[0]} is not supported. Use {known} or ~{{ ~}}.")
    first = int(piece["first"]) if piece["first"] else None
    return _Directive(letter, first, piece["second"] or "", piece["flags"])


def _expand(control: str, stack: list[Value]) -> Iterator[str | None]:
    """Yield the text piece by piece, taking values off the stack. None asks for a fresh line."""
    for piece in _PIECE.finditer(control):
        if piece["loop"] is not None:
            yield from _repeat(piece["loop"], _take(control, stack))
        elif piece["letter"] is None:
            yield piece[0]
        elif (directive := _directive(piece)).letter in "asdf$":
            yield _field(directive, _take(control, stack))
        elif directive.letter in "%~":
            count = 1 if directive.first is None else directive.first
            yield directive.letter.replace("%", "\n") * count
        elif directive.letter == "&":
            yield None
        elif directive.letter == "^" and not stack:
            return
        else:
            yield ""


def _take(control: str, stack: list[Value]) -> Value:
    if not stack:
        raise LispError(f'"{control:.60}" has too few values. Give one for each ~.')
    return stack.pop()


def _repeat(control: str, items: Value) -> Iterator[str | None]:
    if not isinstance(items, tuple | None):
        raise LispError(f"~{{ needs a list, not {show(items):.40}. Use ~a for one value.")
    stack = list(reversed(items or ()))
    while before := len(stack):
        yield from _expand(control, stack)
        if len(stack) == before:
            raise LispError("~{ ~} would repeat for ever. Put ~a inside it.")


def _field(directive: _Directive, value: Value) -> str:
    letter, first, second, flags = directive
    if letter in "as":
        text = "()" if value is None and ":" in flags else show(value, quote=letter == "s")
        return text.rjust(first or 0) if "@" in flags else text.ljust(first or 0)
    if type(value) not in NUMBERS or (letter == "d" and type(value) is not int):
        return show(value, quote=False).ljust(first or 0 if letter == "f" else 0)
    sign = "-" if value < 0 else "+" * ("@" in flags)
    if letter == "d":
        digits = format(abs(value), "," * (":" in flags))
        return (sign + digits).rjust(first or 0, second[1:] or " ")
    if letter == "$":
        return sign + _fixed(abs(value), 2 if first is None else first)
    return _fitted(sign, abs(value), first, int(second) if second.isdigit() else None)


def _fitted(sign: str, size: Value, width: int | None, places: int | None) -> str:
    """`~w,dF`. What does not fit loses its leading zero, and without d, its last decimals."""
    text = _fixed(size, places)
    if width is None:
        return sign + text
    if places is None and len(sign + text) > width:
        room = width - len(sign) - len(text.lstrip("0").partition(".")[0]) - 1
        text = _fixed(size, max(room, 0)).rstrip("0")
        text += "0" * (room > 0 and text.endswith("."))
    if len(sign + text) > width:
        text = text.removeprefix("0")
    return (sign + text).rjust(width)


def _fixed(size: Value, places: int | None) -> str:
    try:
        short = Decimal(repr(single(size)))
    except OverflowError:
        return show(size)
    if places is None:
        return f"{short:f}" + ".0" * ("." not in f"{short:f}")
    step, context = Decimal(10) ** -places, Context(prec=1100, rounding=ROUND_HALF_UP)
    rounded = context.quantize(short, step)
    if rounded != short:  # Lisp rounds the binary value, so 2.675 gives 2.67.
        rounded = context.quantize(Decimal(widen(size)), step)
    return f"{rounded:f}" + "." * (places == 0)
