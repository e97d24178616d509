"""Lisp's data while an expression runs, and their conversion to and from the values of slots.

Here a list is a chain of `Cons` cells, which code may share and change, and a float is the exact
value of a 32-bit float. In a slot, a list is a tuple and a float has its short decimal form.
"""

from collections.abc import Callable, Reversible
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from workbench.language.reader import MAX_DEPTH
from workbench.language.values import NUMBERS, TRUE, Character, Text, Value, single, widen

MAX_ITEMS = 100_000
MAX_LENGTH = 10_000

Values: TypeAlias = tuple[Value, ...]  # Lisp's multiple values.
Callback: TypeAlias = Callable[..., Value]  # A Lisp function, as a built-in function receives it.

UNKNOWN = object()  # A second value that only a whole Lisp system could give.


class LispError(Exception):
    """An expression that cannot be compiled or evaluated."""


class Cons:
    """One cell of a list. `held` marks the run in which a slot got the same list."""

    __slots__ = ("car", "cdr", "held")

    def __init__(self, car: Value, cdr: Value = None) -> None:
        self.car = car
        self.cdr = cdr
        self.held: object = None


@dataclass(frozen=True, slots=True)
class NamedFunction:
    """The value of `#'name`."""

    name: str

    def __str__(self) -> str:
        return f"#<FUNCTION {self.name}>"


@dataclass(slots=True, eq=False)
class Closure:
    """The value of a `lambda`. `code` takes the host, the scope and the arguments."""

    code: Callable[..., Value]
    scope: dict[Any, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return "#<FUNCTION>"


@dataclass(frozen=True, slots=True)
class Structure:
    """One of ACT-R's own objects, which a hook is given and can only pass to an accessor."""

    kind: Literal["PRODUCTION", "CHUNK-SPEC"]
    content: Value  # A rule's name, or a request's tests.

    def __str__(self) -> str:
        return f"#<{self.kind}>"


def truth(holds: object) -> Value:
    return TRUE if holds else None


def primary(result: Value) -> Value:
    """Return the first of what may be multiple values."""
    return result if type(result) is not tuple else result[0] if result else None


def make_list(items: Reversible[Value], tail: Value = None) -> Value:
    for item in reversed(items):
        tail = Cons(item, tail)
    return tail


def check_length(spelling: str) -> None:
    if len(spelling) > MAX_LENGTH:
        raise LispError(f"A string grew past {MAX_LENGTH:,} characters. Keep it shorter.")


def make_text(spelling: str) -> Text:
    check_length(spelling)
    return Text(spelling)


def index(value: Value) -> int:
    """Check that a value is a count or a position."""
    if type(value) is not int or value < 0:
        raise TypeError
    return value


def too_long() -> LispError:
    """Return the error for a list that has outgrown the limits."""
    return LispError(
        f"A list grew past {MAX_ITEMS:,} items or {MAX_DEPTH} levels. Keep it in chunks instead."
    )


def from_slot(value: Value, held: object = None, spend: Callback | None = None) -> Value:
    """Convert a slot's value, or quoted text, for use in an expression."""
    if type(value) is float:
        return widen(value)
    if type(value) is not tuple:
        return value
    if spend:
        spend(len(value) // 2)
    tail = None
    if len(value) > 2 and type(value[-2]) is str and value[-2] == ".":
        value, tail = value[:-2], from_slot(value[-1], held, spend)
    for item in reversed(value):
        tail = Cons(from_slot(item, held, spend), tail)
        tail.held = held
    return tail


def to_slot(value: Value, spend: Callable[[int], None], held: object = None) -> Value:
    """Convert an expression's value for use in a slot. A dotted list keeps its `.` as an item."""
    if type(value) is not Cons:
        return single(value) if type(value) is float else value
    size = 0

    def convert(value: Value, depth: int) -> Value:
        nonlocal size
        items = []
        while type(value) is Cons:
            item = value.car
            size += 1 + len(item) // 10 if isinstance(item, str | Text) else 1
            if size > MAX_ITEMS or depth > MAX_DEPTH:
                raise too_long()
            items.append(convert(item, depth + 1) if type(item) is Cons else to_slot(item, spend))
            value.held = held or value.held
            value = value.cdr
        return tuple(items) if value is None else (*items, ".", to_slot(value, spend))

    converted = convert(value, 0)
    spend(size // 2)
    return converted


def copied(variables: dict[Any, Value]) -> tuple[dict[Any, Value], int]:
    """Copy all that variables refer to, keeping what they share. Also return the cells' number."""
    copies: dict[Cons | Closure, Any] = {}
    waiting: list[Any] = []

    def copy_of(value: Value) -> Value:
        if type(value) is not Cons and type(value) is not Closure:
            return value
        if value not in copies:
            copies[value] = Closure(value.code) if isinstance(value, Closure) else Cons(None)
            waiting.append(value)
        return copies[value]

    result = {name: copy_of(value) for name, value in variables.items()}
    while waiting:
        copy = copies[old := waiting.pop()]
        if type(old) is Cons:
            copy.car, copy.cdr, copy.held = copy_of(old.car), copy_of(old.cdr), old.held
        else:
            copy.scope = {name: copy_of(cell) for name, cell in old.scope.items()}
    return result, len(copies)


def eql(a: Value, b: Value) -> Value:
    if a is b:
        return TRUE
    kind = type(a)
    if kind is not type(b) or kind is Text:
        return None
    if kind is Cons and a.held and b.held and eql(a.car, b.car):
        raise LispError("eq and eql cannot tell whether two slots hold one list. Use equal.")
    if kind is Character:
        return truth(a.letter == b.letter)
    # 0.0 and -0.0 are two numbers.
    return TRUE if a == b and (a or kind not in NUMBERS or str(a) == str(b)) else None
