"""The functions that take a function, to search, map or sort a list."""

from collections.abc import Callable, Iterator
from functools import cmp_to_key, reduce
from typing import TypeAlias

from workbench.language.lisp.lists import append, items_of, make_list, truth
from workbench.language.values import Value

Apply: TypeAlias = Callable[..., Value]  # Takes a Lisp function, then its arguments.


def _options(given: tuple[Value, ...], *known: str) -> dict[Value, Value]:
    options = dict(zip(given[::2], given[1::2], strict=True))
    if options.keys() - known:
        raise ValueError
    return options


def _hits(apply: Apply, how: str, wanted: Value, items: Value, *given: Value) -> Iterator[bool]:
    options = _options(given, ":KEY", ":TEST")
    for item in items_of(items):
        key = apply(options[":KEY"], item) if options.get(":KEY") else item
        if how:
            yield (apply(wanted, key) is None) == (how == "-IF-NOT")
        else:
            yield apply(options.get(":TEST", "EQL"), wanted, key) is not None


def _searches(how: str) -> dict[str, Callable[..., Value]]:
    """`find` and its kin, or with `how`, `find-if` or `find-if-not`."""

    def position(apply: Apply, wanted: Value, items: Value, *given: Value) -> Value:
        hits = _hits(apply, how, wanted, items, *given)
        return next((at for at, hit in enumerate(hits) if hit), None)

    def member(apply: Apply, wanted: Value, items: Value, *given: Value) -> Value:
        return None if (at := position(apply, wanted, items, *given)) is None else items[at:]

    def find(apply: Apply, wanted: Value, items: Value, *given: Value) -> Value:
        return (member(apply, wanted, items, *given) or [None])[0]

    def remove(apply: Apply, wanted: Value, items: Value, *given: Value) -> Value:
        hits = _hits(apply, how, wanted, items, *given)
        return tuple(i for i, hit in zip(items_of(items), hits, strict=True) if not hit) or None

    def count(apply: Apply, wanted: Value, items: Value, *given: Value) -> Value:
        return sum(_hits(apply, how, wanted, items, *given))

    def assoc(apply: Apply, wanted: Value, pairs: Value, *given: Value) -> Value:
        _options(given, ":TEST")
        return find(apply, wanted, pairs, *given, ":KEY", "CAR")

    return {f"{f.__name__.upper()}{how}": f for f in (position, member, find, remove, count, assoc)}


def _results(apply: Apply, function: Value, *lists: Value) -> Iterator[Value]:
    return (apply(function, *row) for row in zip(*map(items_of, lists), strict=False))


def _mapcar(apply: Apply, function: Value, items: Value, *more: Value) -> Value:
    return make_list(*_results(apply, function, items, *more))


def _reduce(apply: Apply, function: Value, items: Value, *given: Value) -> Value:
    values = (*_options(given, ":INITIAL-VALUE").values(), *items_of(items))
    return reduce(lambda a, b: apply(function, a, b), values) if values else apply(function)


def _sort(apply: Apply, items: Value, before: Value, *given: Value) -> Value:
    key = _options(given, ":KEY").get(":KEY") or "IDENTITY"
    order = cmp_to_key(lambda a, b: -(apply(before, apply(key, a), apply(key, b)) is not None))
    return tuple(sorted(items_of(items), key=order)) or None


def _remove_duplicates(apply: Apply, items: Value, *given: Value) -> Value:
    _options(given, ":TEST")
    items = items_of(items)
    kept = (
        i for at, i in enumerate(items) if not any(_hits(apply, "", i, items[at + 1 :], *given))
    )
    return tuple(kept) or None


SEQUENCES: dict[str, Callable[..., Value]] = {
    **_searches(""),
    **_searches("-IF"),
    **_searches("-IF-NOT"),
    "FUNCALL": lambda apply, function, *values: apply(function, *values),
    "APPLY": lambda apply, function, *values: apply(function, *values[:-1], *items_of(values[-1])),
    "MAPCAR": _mapcar,
    "MAPC": lambda apply, function, items: (_mapcar(apply, function, items), items)[1],
    "MAPCAN": lambda apply, function, items: append(*items_of(_mapcar(apply, function, items))),
    "EVERY": lambda apply, test, items: truth(None not in _results(apply, test, items)),
    "SOME": lambda apply, test, items: next(
        (result for result in _results(apply, test, items) if result is not None), None
    ),
    "REDUCE": _reduce,
    "SORT": _sort,
    "REMOVE-DUPLICATES": _remove_duplicates,
}
