"""Lisp's functions that search, map and sort lists and strings.

Where the standard leaves a result open, such as the order of a union or what `sort` leaves of its
argument, it is that of SBCL.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import islice
from typing import NamedTuple

from workbench.language.lisp.data import (
    Callback,
    Cons,
    LispError,
    eql,
    index,
    make_list,
    make_text,
    truth,
)
from workbench.language.lisp.lists import nconc, set_car, set_cdr
from workbench.language.lisp.numbers import as_float
from workbench.language.lisp.state import LispState
from workbench.language.values import Character, Double, Text, Value

_ABSENT = object()


def _elements(state: LispState, sequence: Value) -> list[Value]:
    if type(sequence) is not Text:
        return state.items(sequence)
    state.spend(len(sequence))
    return [Character(letter) for letter in sequence.spelling]


def _of_type(kind: Value, items: Sequence[Value]) -> Value:
    if kind == "STRING":
        return make_text("".join([item.letter for item in items]))
    if kind != "LIST":
        raise ValueError
    return make_list(items)


def _like(sequence: Value, items: Sequence[Value]) -> Value:
    return _of_type("STRING" if type(sequence) is Text else "LIST", items)


def _in_place(state: LispState, items: Value) -> list[Cons]:
    if type(items) is Text:
        raise LispError("A string cannot be changed in place. Use reverse or remove, or a list.")
    return state.cells(items)


def _linked(state: LispState, cells: Sequence[Cons]) -> Value:
    rest = None
    for cell in reversed(cells):
        set_cdr(state, cell, rest)
        rest = cell
    return rest


def _span(size: int, start: Value, end: Value, from_end: Value = None) -> range:
    if not index(start) <= (stop := size if end is None else index(end)) <= size:
        raise ValueError
    return range(start, stop) if from_end is None else range(stop - 1, start - 1, -1)


def _test(test: Callback | None, test_not: Callback | None) -> Callback:
    if test and test_not:
        raise ValueError
    return (lambda a, b: truth(test_not(a, b) is None)) if test_not else test or eql


def _length(state: LispState, sequence: Value) -> Value:
    return len(sequence.spelling if type(sequence) is Text else state.cells(sequence))


def _elt(state: LispState, sequence: Value, at: Value) -> Value:
    if type(sequence) is Text:
        return Character(sequence.spelling[index(at)])
    return state.cells(sequence)[index(at)].car


def _subseq(state: LispState, sequence: Value, start: Value, end: Value = None) -> Value:
    span = _span(_length(state, sequence), start, end)
    if type(sequence) is Text:
        return Text(sequence.spelling[span.start : span.stop])
    state.spend(len(span) // 2)
    return make_list([cell.car for cell in state.cells(sequence)[span.start : span.stop]])


def _concatenate(state: LispState, kind: Value, *parts: Value) -> Value:
    if kind == "STRING" and all(type(part) is Text for part in parts):
        return make_text("".join([part.spelling for part in parts]))
    return _of_type(kind, [item for part in parts for item in _elements(state, part)])


def _coerce(state: LispState, value: Value, kind: Value) -> Value:
    match kind:
        case "FLOAT":
            return as_float(value, value)
        case "SINGLE-FLOAT":
            return as_float(value)
        case "DOUBLE-FLOAT":
            return as_float(value, Double())
        case "STRING" if isinstance(value, Text):
            return value
        case "LIST" if isinstance(value, Cons | None):
            return value
    return _of_type(kind, _elements(state, value))


class _Hits(NamedTuple):
    """The items of a sequence that pass a test."""

    state: LispState
    sequence: Value
    items: list[Value]
    places: Iterator[int]
    end: int  # No item from here on is looked at.


def _remove(hits: _Hits) -> Value:
    """The result shares the part of a list that was not looked at."""
    state, sequence, items, places, end = hits
    gone = set(places)
    kept = [item for at, item in enumerate(items[:end]) if at not in gone]
    if type(sequence) is Text or end == len(items):
        return _like(sequence, kept + items[end:])
    return make_list(kept, state.cells(sequence)[end])


def _delete(hits: _Hits) -> Value:
    gone, cells = set(hits.places), _in_place(hits.state, hits.sequence)
    return _linked(hits.state, [cell for at, cell in enumerate(cells) if at not in gone])


_SEARCHES: dict[str, Callable[[_Hits], Value]] = {
    "FIND": lambda hits: next((hits.items[at] for at in hits.places), None),
    "POSITION": lambda hits: next(hits.places, None),
    "COUNT": lambda hits: len(list(hits.places)),
    "REMOVE": _remove,
    "DELETE": _delete,
}


def _search(name: str, finish: Callback) -> dict[str, Callback]:
    """Make a function such as `find`, with `find-if` and `find-if-not`."""

    def with_test(
        state: LispState,
        predicate: Callback,
        sequence: Value,
        *,
        key: Callback | None = None,
        start: Value = 0,
        end: Value = None,
        from_end: Value = None,
        count: Value = _ABSENT,
    ) -> Value:
        items = _elements(state, sequence)
        span = _span(len(items), start, end, from_end)

        def passes(at: int) -> bool:
            return predicate(key(items[at]) if key else items[at]) is not None

        hits: Iterator[int] = filter(passes, span)
        if span.step < 0 and name in ("FIND", "POSITION") and type(sequence) is not Text:
            hits = reversed(list(filter(passes, reversed(span))))  # A list is read from its start.
        stop = span.stop
        if count is not _ABSENT and name not in ("REMOVE", "DELETE"):
            raise ValueError
        if count not in (_ABSENT, None):
            hits = iter(found := list(islice(hits, index(count))))
            stop = stop if len(found) < count else found[-1] + 1 if found else span.start
        return finish(_Hits(state, sequence, items, hits, len(items) if span.step < 0 else stop))

    def with_item(
        state: LispState,
        item: Value,
        sequence: Value,
        *,
        test: Callback | None = None,
        test_not: Callback | None = None,
        key: Callback | None = None,
        **options: Value,
    ) -> Value:
        same = _test(test, test_not)
        return with_test(state, lambda other: same(item, other), sequence, key=key, **options)

    return {name: with_item, f"{name}-IF": with_test, f"{name}-IF-NOT": _negated(with_test)}


def _negated(search: Callback) -> Callback:
    def negated(
        state: LispState,
        predicate: Callback,
        sequence: Value,
        *,
        key: Callback | None = None,
        **options: Value,
    ) -> Value:
        return search(state, lambda v: truth(predicate(v) is None), sequence, key=key, **options)

    return negated


def _substitute(
    state: LispState,
    new: Value,
    old: Value,
    sequence: Value,
    *,
    test: Callback | None = None,
    key: Callback | None = None,
) -> Value:
    same, items = test or eql, _elements(state, sequence)
    return _like(sequence, [i if same(old, key(i) if key else i) is None else new for i in items])


def _list_search(name: str, part: str | None) -> dict[str, Callback]:
    """Make `member` and its kin, or with the `part` of a pair that is tested, `assoc`."""

    def with_test(
        state: LispState, predicate: Callback, items: Value, *, key: Callback | None = None
    ) -> Value:
        while items is not None:
            state.spend(1)
            cell, items = items, items.cdr
            if part and cell.car is None:
                continue
            tested = getattr(cell.car, part) if part else cell.car
            if predicate(key(tested) if key else tested) is not None:
                return cell.car if part else cell
        return None

    def with_item(
        state: LispState,
        item: Value,
        items: Value,
        *,
        test: Callback | None = None,
        test_not: Callback | None = None,
        key: Callback | None = None,
    ) -> Value:
        same = _test(test, test_not)
        return with_test(state, lambda other: same(item, other), items, key=key)

    return {name: with_item, f"{name}-IF": with_test, f"{name}-IF-NOT": _negated(with_test)}


_MEMBERS = _list_search("MEMBER", None)


def _set_function(combine: Callback) -> Callback:
    """`combine` gets the state, a test of whether an item is in a list, and two arguments."""

    def function(
        state: LispState,
        a: Value,
        b: Value,
        *,
        test: Callback | None = None,
        key: Callback | None = None,
    ) -> Value:
        def is_in(item: Value, items: Value) -> bool:
            wanted = key(item) if key else item
            return _MEMBERS["MEMBER"](state, wanted, items, test=test, key=key) is not None

        return combine(state, is_in, a, b)

    return function


def _union(state: LispState, is_in: Callback, a: Value, b: Value) -> Value:
    shorter, longer = (a, b) if len(state.cells(a)) < len(state.cells(b)) else (b, a)
    if len(state.cells(shorter)) >= 80:  # SBCL then finds it in another way, and another order.
        raise LispError("These lists are too long for union. Use remove-duplicates and append.")
    return make_list([i for i in state.items(longer) if not is_in(i, shorter)][::-1], shorter)


def _difference(state: LispState, is_in: Callback, a: Value, b: Value) -> Value:
    items = state.items(a)
    return a if b is None else make_list([i for i in items if not is_in(i, b)][::-1])


def _intersection(state: LispState, is_in: Callback, a: Value, b: Value) -> Value:
    state.cells(b)
    return make_list([item for item in state.items(a) if is_in(item, b)][::-1])


def _remove_duplicates(
    state: LispState,
    sequence: Value,
    *,
    test: Callback | None = None,
    key: Callback | None = None,
    from_end: Value = None,
) -> Value:
    same, items = test or eql, _elements(state, sequence)
    keys = [key(item) for item in items] if key else items
    kept: list[int] = []
    for at, own in enumerate(keys):
        others = keys[at + 1 :] if from_end is None else [keys[other] for other in kept]
        state.spend(len(others) // 4)
        pairs = ((own, other) if from_end is None else (other, own) for other in others)
        if all(same(*pair) is None for pair in pairs):
            kept.append(at)
    return _like(sequence, [items[at] for at in kept])


def _search_for_part(
    state: LispState, part: Value, sequence: Value, *, test: Callback | None = None
) -> Value:
    if type(part) is type(sequence) is Text and not test:
        return at if (at := sequence.spelling.find(part.spelling)) >= 0 else None
    same, wanted, items = test or eql, _elements(state, part), _elements(state, sequence)
    for at in range(len(items) - len(wanted) + 1):
        state.spend(1 + len(wanted) // 4)
        if None not in map(same, wanted, items[at : at + len(wanted)]):
            return at
    return None


def _mapcar(state: LispState, function: Callback, items: Value, *more: Value) -> Value:
    return make_list(list(map(function, *map(state.items, (items, *more)))))


def _mapc(state: LispState, function: Callback, items: Value, *more: Value) -> Value:
    _mapcar(state, function, items, *more)
    return items


def _mapcan(state: LispState, function: Callback, items: Value, *more: Value) -> Value:
    return nconc(state, *map(function, *map(state.items, (items, *more))))


def _map(state: LispState, kind: Value, function: Callback, first: Value, *more: Value) -> Value:
    results = list(map(function, *(_elements(state, each) for each in (first, *more))))
    return None if kind is None else _of_type(kind, results)


def _quantifier(conclude: Callback) -> Callback:
    def function(state: LispState, predicate: Callback, first: Value, *more: Value) -> Value:
        return conclude(map(predicate, *(_elements(state, each) for each in (first, *more))))

    return function


def _reduce(
    state: LispState,
    function: Callback,
    sequence: Value,
    *,
    key: Callback | None = None,
    from_end: Value = None,
    initial_value: Value = _ABSENT,
) -> Value:
    items = _elements(state, sequence)[:: 1 if from_end is None else -1]
    step = function if from_end is None else lambda a, b: function(b, a)
    values = map(key, items) if key else items
    if initial_value is not _ABSENT:
        return reduce(step, values, initial_value)
    return reduce(step, values) if items else function()


def _sort(
    state: LispState, items: Value, predicate: Callback, *, key: Callback | None = None
) -> Value:
    """A merge sort that relinks the cells, but moves the items within runs of two or three."""

    def before(a: Cons, b: Cons) -> bool:
        return (predicate(key(a.car), key(b.car)) if key else predicate(a.car, b.car)) is not None

    def swap(a: Cons, b: Cons) -> None:
        first = a.car
        set_car(state, a, b.car)
        set_car(state, b, first)

    def ordered(cells: list[Cons]) -> list[Cons]:
        if len(cells) <= 3:
            for last in range(1, len(cells)):
                while last and before(cells[last], cells[last - 1]):
                    swap(cells[last], cells[last - 1])
                    last -= 1
            return cells
        left, right = ordered(cells[: len(cells) // 2]), ordered(cells[len(cells) // 2 :])
        if len(cells) >= 8 and not before(right[0], left[-1]):
            return left + right
        if len(cells) >= 8 and before(right[-1], left[0]):
            return right + left
        merged: list[Cons] = []
        left, right = left[::-1], right[::-1]
        while left and right:
            merged.append((right if before(right[-1], left[-1]) else left).pop())
        return merged + left[::-1] + right[::-1]

    return _linked(state, ordered(_in_place(state, items)))


FUNCTIONS: dict[str, Callback] = {
    **{name: f for search in _SEARCHES.items() for name, f in _search(*search).items()},
    **_MEMBERS,
    **_list_search("ASSOC", "car"),
    "RASSOC": _list_search("RASSOC", "cdr")["RASSOC"],
    "LENGTH": _length,
    "ELT": _elt,
    "SUBSEQ": _subseq,
    "COPY-SEQ": lambda state, sequence: _subseq(state, sequence, 0),
    "REVERSE": lambda state, sequence: _like(sequence, _elements(state, sequence)[::-1]),
    "NREVERSE": lambda state, items: _linked(state, _in_place(state, items)[::-1]),
    "CONCATENATE": _concatenate,
    "COERCE": _coerce,
    "SUBSTITUTE": _substitute,
    "REMOVE-DUPLICATES": _remove_duplicates,
    "SEARCH": _search_for_part,
    "ADJOIN": _set_function(lambda _, is_in, a, b: b if is_in(a, b) else Cons(a, b)),
    "UNION": _set_function(_union),
    "INTERSECTION": _set_function(_intersection),
    "SET-DIFFERENCE": _set_function(_difference),
    "SUBSETP": _set_function(lambda s, is_in, a, b: truth(all(is_in(i, b) for i in s.items(a)))),
    "MAPCAR": _mapcar,
    "MAPC": _mapc,
    "MAPCAN": _mapcan,
    "MAP": _map,
    "EVERY": _quantifier(lambda results: truth(None not in results)),
    "NOTEVERY": _quantifier(lambda results: truth(None in results)),
    "SOME": _quantifier(lambda results: next((r for r in results if r is not None), None)),
    "NOTANY": _quantifier(lambda results: truth(all(r is None for r in results))),
    "REDUCE": _reduce,
    "SORT": _sort,
    "STABLE-SORT": _sort,
}
