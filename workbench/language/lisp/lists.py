"""Lisp's functions on lists. A dotted pair is a list whose last but one item is the symbol `.`."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import product

from workbench.language.lisp.formatting import LispError
from workbench.language.reader import MAX_DEPTH
from workbench.language.values import NUMBERS, TRUE, Text, Value

MAX_WEIGHT = 100_000

_PLAIN = NUMBERS | {type(None)}


def truth(holds: object) -> Value:
    return TRUE if holds else None


def eql(a: Value, b: Value) -> Value:
    if type(a) is type(b) is Text and len(a.spelling) == 1:  # These also stand for characters.
        return truth(a.spelling == b.spelling)
    return truth(a is b or (type(a) is type(b) and not isinstance(a, Text | tuple) and a == b))


def items_of(value: Value) -> tuple[Value, ...]:
    if value is not None and type(value) is not tuple:
        raise TypeError
    return value or ()


def weight(value: Value, depth: int = 0) -> int:
    """About how long a value is to print. Nested lists share their parts, so this is the bound."""
    if type(value) is not tuple:
        return 1 + len(value) // 10 if isinstance(value, str | Text) else 1
    total = 1
    for item in value:
        total += 1 if type(item) in _PLAIN else weight(item, depth + 1)
        if total > MAX_WEIGHT or depth > MAX_DEPTH:
            raise LispError(
                f"A list grew past {MAX_WEIGHT:,} items or {MAX_DEPTH} levels."
                " Keep it in chunks instead."
            )
    return total


def make_list(*items: Value) -> Value:
    weight(items)
    return items or None


def _nth(index: int, items: Value) -> Value:
    if index < 0:
        raise ValueError
    return items[index] if index < len(items_of(items)) else None


def _nthcdr(count: int, items: Value) -> Value:
    if count < 0:
        raise ValueError
    rest = items_of(items)[count:]
    return rest[1] if len(rest) == 2 and rest[0] == "." else rest or None


def _cons(item: Value, rest: Value) -> Value:
    return make_list(item, *(items_of(rest) if isinstance(rest, tuple | None) else (".", rest)))


def append(*lists: Value) -> Value:
    return make_list(*(item for items in lists for item in items_of(items)))


def _subseq(sequence: Value, start: int, end: int | None = None) -> Value:
    whole = sequence.spelling if isinstance(sequence, Text) else items_of(sequence)
    if not 0 <= start <= (len(whole) if end is None else end) <= len(whole):
        raise ValueError
    part = whole[start:end]
    return Text(part) if isinstance(part, str) else part or None


def _reverse(value: Value) -> Value:
    return Text(value.spelling[::-1]) if type(value) is Text else items_of(value)[::-1] or None


def _path(letters: str) -> Callable[[Value], Value]:
    """`cadr` and its kin."""
    steps = [partial(_nth, 0) if letter == "A" else partial(_nthcdr, 1) for letter in letters[::-1]]
    return lambda items: reduce(lambda value, step: step(value), steps, items)


_ORDINALS = "FIRST SECOND THIRD FOURTH FIFTH SIXTH SEVENTH EIGHTH NINTH TENTH".split()
_PATHS = ["".join(letters) for size in (1, 2, 3) for letters in product("AD", repeat=size)]

# These take a moment however long the list is.
ACCESSORS: dict[str, Callable[..., Value]] = {
    **{name: partial(_nth, at) for at, name in enumerate(_ORDINALS)},
    "CAR": partial(_nth, 0),
    "NTH": _nth,
    "LENGTH": lambda value: len(value.spelling if type(value) is Text else items_of(value)),
    "LIST-LENGTH": lambda items: len(items_of(items)),
    "NOT": lambda value: truth(value is None),
    "NULL": lambda value: truth(value is None),
    "EQ": eql,
    "EQL": eql,
    "ATOM": lambda value: truth(type(value) is not tuple),
    "CONSP": lambda value: truth(type(value) is tuple),
    "LISTP": lambda value: truth(value is None or type(value) is tuple),
    "IDENTITY": lambda value: value,
}
LISTS: dict[str, Callable[..., Value]] = {
    **{f"C{letters}R": _path(letters) for letters in _PATHS if letters != "A"},
    "LIST": make_list,
    "CONS": _cons,
    "APPEND": append,
    "REST": partial(_nthcdr, 1),
    "NTHCDR": _nthcdr,
    "LAST": lambda items, count=1: items_of(items)[-count:] or None if count > 0 else None,
    "BUTLAST": lambda items, count=1: items_of(items)[: -count or None] or None,
    "COPY-LIST": lambda items: items_of(items) or None,
    "COPY-TREE": lambda value: value,
    "REVERSE": _reverse,
    "NREVERSE": _reverse,
    "SUBSEQ": _subseq,
}
