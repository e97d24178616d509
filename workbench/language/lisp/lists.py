"""Lisp's functions on conses and lists, and its tests of equality."""

from fractions import Fraction
from itertools import product

from workbench.language.lisp.data import (
    MAX_ITEMS,
    Callback,
    Closure,
    Cons,
    LispError,
    NamedFunction,
    Values,
    eql,
    from_slot,
    index,
    make_list,
    to_slot,
    too_long,
    truth,
)
from workbench.language.lisp.state import LispState
from workbench.language.values import NUMBERS, TRUE, Character, Double, Text, Value

_ORDINALS = "FIRST SECOND THIRD FOURTH FIFTH SIXTH SEVENTH EIGHTH NINTH TENTH".split()
# Each accessor, with the letters that it would have between C and R.
PATHS = {f"C{''.join(p)}R": "".join(p) for n in (1, 2, 3, 4) for p in product("AD", repeat=n)}
PATHS |= {name: "A" + "D" * at for at, name in enumerate(_ORDINALS)} | {"REST": "D"}


def _eq(a: Value, b: Value) -> Value:
    is_boxed = type(a) in (Double, Fraction) or (type(a) is int and abs(a) >= 2**62)
    if (same := eql(a, b)) and is_boxed:
        raise LispError("eq is not reliable for such numbers. Use eql or =.")
    return same


def _alike(state: LispState, a: Value, b: Value, atoms_alike: Callback) -> Value:
    while type(a) is Cons and type(b) is Cons:
        state.spend(1)
        if a is b:
            return TRUE
        if not _alike(state, a.car, b.car, atoms_alike):
            return None
        a, b = a.cdr, b.cdr
    if type(a) is Text:
        state.spend(len(a) // 200)
    return atoms_alike(a, b)


def _equal_atoms(a: Value, b: Value) -> Value:
    return truth(a.spelling == b.spelling) if type(a) is type(b) is Text else eql(a, b)


def _equalp_atoms(a: Value, b: Value) -> Value:
    if type(a) is type(b) is Text:
        return truth(a.spelling.lower() == b.spelling.lower())
    return truth(a == b) if type(a) in NUMBERS or type(a) is Character else eql(a, b)


def _accessor(letters: str) -> Callback:
    takes_car = [letter == "A" for letter in reversed(letters)]

    def follow(value: Value) -> Value:
        for is_car in takes_car:
            if value is None:
                break
            value = value.car if is_car else value.cdr
        return value

    return follow


def _nthcdr(state: LispState, count: Value, items: Value) -> Value:
    if index(count) > 16:
        cells = state.cells(items)
        return cells[count] if count < len(cells) else None
    if not isinstance(items, Cons | None):
        raise TypeError
    for _ in range(count):
        items = None if items is None else items.cdr
    return items


def _nth(state: LispState, count: Value, items: Value) -> Value:
    return None if (cell := _nthcdr(state, count, items)) is None else cell.car


def _last(state: LispState, items: Value, count: Value = 1) -> Value:
    cells = state.cells(items, dotted=True)
    if index(count) >= len(cells):
        return items
    return cells[-count - 1].cdr


def _butlast(state: LispState, items: Value, count: Value = 1) -> Value:
    cells = state.cells(items, dotted=True)[: -index(count) or None]
    state.spend(len(cells) // 2)
    return make_list([cell.car for cell in cells])


def _copy_list(state: LispState, items: Value) -> Value:
    cells = state.cells(items, dotted=True)
    state.spend(len(cells) // 2)
    return make_list([cell.car for cell in cells], cells[-1].cdr) if cells else None


def _append(state: LispState, *lists: Value) -> Value:
    items = [item for each in lists[:-1] for item in state.items(each)]
    return make_list(items, lists[-1] if lists else None)


def set_car(state: LispState, cell: Value, value: Value) -> Value:
    state.will_change(cell)
    cell.car = value
    return value


def set_cdr(state: LispState, cell: Value, value: Value) -> Value:
    if cell.cdr is not value:
        state.will_change(cell)
        cell.cdr = value
    return value


def nconc(state: LispState, *lists: Value) -> Value:
    joined = lists[-1] if lists else None
    for items in reversed(lists[:-1]):
        if items is not None:
            set_cdr(state, state.cells(items, dotted=True)[-1], joined)
            joined = items
    return joined


def _make_list(state: LispState, size: Value, *, initial_element: Value = None) -> Value:
    if index(size) > MAX_ITEMS:
        raise too_long()
    state.spend(size // 2)
    return make_list([initial_element] * size)


def _getf(state: LispState, items: Value, name: Value, default: Value = None) -> Value:
    words = state.items(items)
    pairs = zip(words[::2], words[1::2], strict=True)
    return next((value for key, value in pairs if _eq(key, name)), default)


def _values(*values: Value) -> Values:
    return values


def _values_list(state: LispState, items: Value) -> Values:
    return tuple(state.items(items))


def _endp(items: Value) -> Value:
    if not isinstance(items, Cons | None):
        raise TypeError
    return TRUE if items is None else None


FUNCTIONS: dict[str, Callback] = {
    **{name: _accessor(letters) for name, letters in PATHS.items()},
    "EQ": _eq,
    "EQL": eql,
    "EQUAL": lambda state, a, b: _alike(state, a, b, _equal_atoms),
    "EQUALP": lambda state, a, b: _alike(state, a, b, _equalp_atoms),
    "NOT": lambda value: TRUE if value is None else None,
    "NULL": lambda value: TRUE if value is None else None,
    "ENDP": _endp,
    "ATOM": lambda value: truth(type(value) is not Cons),
    "CONSP": lambda value: truth(type(value) is Cons),
    "LISTP": lambda value: truth(value is None or type(value) is Cons),
    "FUNCTIONP": lambda value: truth(isinstance(value, Closure | NamedFunction)),
    "IDENTITY": lambda value: value,
    "VALUES": _values,
    "VALUES-LIST": _values_list,
    "CONS": lambda car, cdr: Cons(car, cdr),
    "LIST": lambda *items: make_list(items),
    "LIST*": lambda first, *rest: make_list((first, *rest)[:-1], (first, *rest)[-1]),
    "ACONS": lambda key, value, pairs: Cons(Cons(key, value), pairs),
    "MAKE-LIST": _make_list,
    "APPEND": _append,
    "NCONC": nconc,
    "RPLACA": lambda state, cell, value: (set_car(state, cell, value), cell)[1],
    "RPLACD": lambda state, cell, value: (set_cdr(state, cell, value), cell)[1],
    "NTH": _nth,
    "NTHCDR": _nthcdr,
    "LAST": _last,
    "BUTLAST": _butlast,
    "LIST-LENGTH": lambda state, items: len(state.cells(items)),
    "COPY-LIST": _copy_list,
    "COPY-TREE": lambda state, tree: from_slot(to_slot(tree, state.spend)),
    "GETF": _getf,
}
