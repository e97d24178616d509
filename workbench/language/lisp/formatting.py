"""Lisp's `format`, for the directives that models use."""

import math
import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from workbench.language.lisp.data import MAX_LENGTH, LispError, check_length, eql, index
from workbench.language.lisp.numbers import as_float
from workbench.language.lisp.printing import capitalized, lower, printed, upper
from workbench.language.lisp.state import LispState
from workbench.language.values import NUMBERS, Character, Double, Value, single

_PARAMETER = r"(?:[+-]?[0-9]{1,4}|'.|[vV])?"
_PIECE = re.compile(
    rf"~(?P<parameters>{_PARAMETER}(?:,{_PARAMETER})*)(?P<flags>:@|@:|[:@]?)(?P<letter>\n\s*|.?)"
    r"|[^~]+",
    re.DOTALL,
)
# Each directive, with the most parameters and the flags that it may have.
_DIRECTIVES = {
    "a": (4, ":@"), "s": (4, ":@"), "d": (2, ":@"), "f": (2, "@"), "$": (3, "@"), "c": (0, ""),
    "p": (0, ":@"), "t": (1, ""), "%": (1, ""), "&": (0, ""), "~": (1, ""), "^": (0, ""),
    "{": (0, "@"), "}": (0, ""), "[": (0, ":@"), ";": (0, ":"), "]": (0, ""), "(": (0, ":@"),
    ")": (0, ""), "\n": (0, ""),
}  # fmt: skip
_CLOSERS = {"{": "}", "[": "]", "(": ")"}


class _Directive(NamedTuple):
    letter: str
    parameters: list[Value]  # "V" takes the next argument.
    flags: str
    clauses: "list[_Pieces]"  # Of a directive with brackets.


_Pieces: TypeAlias = list[str | _Directive]


@lru_cache(maxsize=256)
def parse_control(control: str) -> _Pieces:
    """Read a control string, or raise `LispError` at a directive that we cannot carry out."""
    stack = [_Directive("", [], "", [[]])]
    for piece in _PIECE.finditer(control):
        outer = stack[-1]
        directive = piece[0] if piece["letter"] is None else _directive(piece)
        if isinstance(directive, str) or directive.letter not in ";}])":
            outer.clauses[-1].append(directive)
            if isinstance(directive, _Directive) and directive.letter in _CLOSERS:
                stack.append(directive)
        elif directive.letter == ";" and outer.letter == "[" and "default" not in outer.parameters:
            outer.clauses.append([])
            outer.parameters.extend(["default"] * (directive.flags == ":"))
        elif _CLOSERS.get(stack.pop().letter) != directive.letter:
            raise LispError(f"{piece[0]} is out of place. Check the brackets in the string.")
    if len(stack) > 1:
        raise LispError(f"~{stack[-1].letter} is never closed. Add its closing directive.")
    return stack[0].clauses[0]


def _directive(piece: re.Match[str]) -> _Directive:
    letter, flags = piece["letter"].lower()[:1], piece["flags"]
    words = re.findall(rf"({_PARAMETER}),", piece["parameters"] + ",", re.DOTALL)
    words = words if piece["parameters"] else []
    most, known_flags = _DIRECTIVES.get(letter, (-1, ""))
    if len(words) > most or not set(flags) <= set(known_flags):
        known = " ".join(f"~{letter}" for letter in _DIRECTIVES if letter not in "\n;}])")
        raise LispError(f"{piece[0]} is not supported. Use {known}.")
    return _Directive(letter, [_parameter(word) for word in words], flags, [[]])


def _parameter(word: str) -> Value:
    if word.startswith("'"):
        return Character(word[1])
    return None if not word else "V" if word in "vV" else int(word)


def format_text(state: LispState, control: str, values: Sequence[Value], column: int = 0) -> str:
    """Return what `format` prints, when it starts at the given column."""
    output = _Output(state, control, column)
    output.run(parse_control(control), _Arguments(values))
    return output.text


class _Arguments:
    def __init__(self, values: Sequence[Value]) -> None:
        self.values, self.at = values, 0

    @property
    def left(self) -> int:
        return len(self.values) - self.at


class _Output:
    def __init__(self, state: LispState, control: str, column: int) -> None:
        self._state, self._control, self._first_column = state, control, column
        self.text = ""

    @property
    def _column(self) -> int:
        _, newline, line = self.text.rpartition("\n")
        return len(line) + (0 if newline else self._first_column)

    def run(self, pieces: _Pieces, arguments: _Arguments) -> bool:
        """Print the pieces, and return whether `~^` left them before their end."""
        for piece in pieces:
            self._state.spend(1)
            if isinstance(piece, str):
                self.text += piece
            elif piece.letter in _CLOSERS:
                if self._bracket(piece, arguments):
                    return True
            elif piece.letter != "^":
                given = [self._take(arguments) if p == "V" else p for p in piece.parameters]
                if any(type(p) is int and abs(p) > MAX_LENGTH for p in given):
                    raise ValueError
                self.text += self._simple(piece, arguments, *given)
            elif not arguments.left:
                return True
            check_length(self.text)
        return False

    def _take(self, arguments: _Arguments) -> Value:
        if not arguments.left:
            raise LispError(f'"{self._control:.60}" has too few values. Give one for each ~.')
        arguments.at += 1
        return arguments.values[arguments.at - 1]

    def _bracket(self, directive: _Directive, arguments: _Arguments) -> bool:
        letter, parameters, flags, clauses = directive
        if letter == "{":
            items = arguments if flags else _Arguments(self._state.items(self._take(arguments)))
            while (before := items.left) and not self.run(clauses[0], items):
                if items.left == before:
                    raise LispError("~{ ~} would repeat for ever. Put ~a inside it.")
            return False
        if letter == "(":
            start, has_left = len(self.text), self.run(clauses[0], arguments)
            change = {"": lower, ":": capitalized, "@": _sentence}.get(flags, upper)
            self.text = self.text[:start] + change(self.text[start:])
            return has_left
        value = self._take(arguments)
        if flags:
            if len(clauses) != {":": 2, "@": 1}.get(flags):
                raise ValueError
            arguments.at -= flags == "@" and value is not None
            return self.run([[], *clauses][-2:][value is not None], arguments)
        if type(value) is not int:
            raise TypeError
        otherwise = clauses[-1] if parameters else []
        return self.run(clauses[value] if 0 <= value < len(clauses) else otherwise, arguments)

    def _simple(self, directive: _Directive, arguments: _Arguments, *given: Value) -> str:
        letter, _, flags, _ = directive
        first, second, third, fourth = (*given, None, None, None, None)[:4]
        match letter:
            case "%" | "~":
                return letter.replace("%", "\n") * (1 if first is None else index(first))
            case "&":
                return "\n" * (self._column > 0)
            case "\n":
                return ""
            case "t":
                return " " * max(1, (1 if first is None else index(first)) - self._column)
            case "p":
                arguments.at = index(arguments.at - (":" in flags))
                is_one = eql(self._take(arguments), 1)
                return (("ies", "y") if "@" in flags else ("s", ""))[bool(is_one)]
        value = self._take(arguments)
        if letter == "c":
            return str(value.letter)
        is_number = type(value) is int if letter == "d" else type(value) in NUMBERS
        if letter in "as" or not is_number:
            if letter == "$":
                raise TypeError
            column = 0 if letter in "as" and (given or flags) else self._column
            text = printed(self._state, value, letter == "s", column)
            if letter not in "as":
                return _padded(text, False, first if letter == "f" else None, None, None, None)
            text = "()" if value is None and ":" in flags else text
            return _padded(text, "@" in flags, first, second, third, fourth)
        sign = "-" if math.copysign(1, value) < 0 else "+" * ("@" in flags)
        if letter == "d":
            digits = format(abs(value), "," * (":" in flags))
            return _padded(sign + digits, True, first, None, None, second)
        size = as_float(abs(value), value)
        if letter == "f":
            return _fitted(sign, size, first, second)
        whole, _, decimals = _fixed(size, 2 if first is None else index(first)).partition(".")
        whole = whole.lstrip("0").rjust(1 if second is None else index(second), "0")
        return _padded(f"{sign}{whole}.{decimals}", True, third, None, None, None)


def _sentence(text: str) -> str:
    return re.sub(r"[^\W_]", lambda letter: upper(letter[0]), lower(text), count=1)


def _padded(text: str, before: bool, width: Value, step: Value, least: Value, pad: Value) -> str:
    count, step = 0 if least is None else index(least), 1 if step is None else index(step)
    if width is not None and (lacking := index(width) - len(text) - count) > 0:
        count += -(-lacking // step) * step
    padding = (" " if pad is None else pad.letter) * count
    return padding + text if before else text + padding


def _fitted(sign: str, size: float, width: Value, places: Value) -> str:
    """`~w,dF`. What does not fit loses its leading zero, and without d, its last decimals."""
    if size >= 1e100 or 0 < size < 1e-100:
        raise ValueError
    text = _fixed(size, None if places is None else index(places))
    if width is None:
        return sign + text
    if places is None and len(sign + text) > index(width):
        whole = text.lstrip("0").partition(".")[0]
        room = max(0, width - len(sign + whole) - 1)
        if width > len(sign) + 1:
            text = _fixed(size, room)
            if len(text.lstrip("0").partition(".")[0]) > len(whole):
                raise LispError(f"~{width}f is too narrow here. Give the decimals, as in ~,2f.")
        text = text.rstrip("0")
        text += "0" * (text == "0." or (room > 0 and text.endswith(".")))
    if len(sign + text) > index(width):
        text = text.removeprefix("0")
    return (sign + text).rjust(width)


def _fixed(size: float, places: int | None) -> str:
    short = Decimal(repr(float(size) if type(size) is Double else single(size)))
    if places is None:
        return f"{short:f}" + ".0" * ("." not in f"{short:f}")
    context = Context(prec=MAX_LENGTH + 400, rounding=ROUND_HALF_UP)
    rounded = context.quantize(short, step := Decimal(10) ** -places)
    if rounded != short:  # Lisp rounds the binary value, so 2.675 gives 2.67.
        rounded = context.quantize(Decimal(size), step)
        is_tie = rounded - Decimal(size) == step / 2
        if is_tie and rounded > step and rounded.as_tuple().digits[-1] == 1:
            rounded -= step  # Of two that are as near, it takes the one with fewer digits.
    return f"{rounded:f}" + "." * (places == 0)
