"""The macros, each of which rewrites its form into simpler ones."""

from collections.abc import Callable, Iterator

from workbench.language.lisp.context import Parts, hidden, is_variable, wrong_parts
from workbench.language.lisp.data import Callback, Cons, LispError, make_list
from workbench.language.lisp.lists import PATHS, set_car, set_cdr
from workbench.language.lisp.special_forms import DOLIST, DOTIMES, SET, WHILE, name_and_value
from workbench.language.lisp.state import LispState
from workbench.language.values import TRUE, Text, Value, listed, spell

_VALUE, _REST = hidden("value"), hidden("rest")


class _Place:
    """What `setf` can set: a variable, or a part of a cons. Its `bindings` find that cons."""

    def __init__(self, form: Value, number: int = 0) -> None:
        cell = hidden(f"cell {number}")
        owner: Value
        match form:
            case str() if is_variable(form):
                self.bindings: list[Value] = []
                self.read: Value = form
                self._write: Value = SET, form
                return
            case ("NTH", at, items):
                letter, owner = "A", ("NTHCDR", at, items)
            case ("ELT", items, at):
                letter, owner = "A", _with([(_REST, items)], ("NTHCDR", at, _REST))
            case (str(head), owner) if head in PATHS:
                letter = PATHS[head][0]
                for step in PATHS[head][:0:-1]:
                    owner = f"C{step}R", owner
            case _:
                remedy = "Set a variable, or a place in a list such as (nth 2 items)."
                raise LispError(f"{spell(form):.40} cannot be set. {remedy}")
        self.bindings, self.read = [(cell, owner)], (f"C{letter}R", cell)
        self._write = hidden(f"setf c{letter.lower()}r"), cell

    def write(self, value: Value) -> Value:
        return *self._write, value


def _with(bindings: Parts, *body: Value) -> Value:
    """Return a form that evaluates the body with these variables bound, one after another."""
    return ("LET*", tuple(bindings), *body) if bindings else ("PROGN", *body)


def _setf(*parts: Value) -> Value:
    steps = []
    for form, value in zip(parts[::2], parts[1::2], strict=True):
        place = _Place(form)
        steps.append(_with(place.bindings, place.write(value)))
    return "PROGN", *steps


def _update(function: str, form: Value, amount: Value) -> Value:
    """`incf` and its kin read their place after they have evaluated their argument."""
    place = _Place(form)
    if type(amount) is not tuple:
        return _with(place.bindings, place.write((function, place.read, amount)))
    return _with([*place.bindings, (_VALUE, amount)], place.write((function, place.read, _VALUE)))


def _push(item: Value, form: Value, *options: Value, function: str = "CONS") -> Value:
    place = _Place(form)
    if not place.bindings:
        return place.write((function, item, place.read, *options))
    added = place.write((function, _VALUE, place.read, *options))
    return _with([(_VALUE, item), *place.bindings], added)


def _pop(form: Value) -> Value:
    place = _Place(form)
    top = _VALUE, ("CAR", place.read)
    return _with([*place.bindings, top], place.write(("CDR", place.read)), _VALUE)


def _rotatef(one: Value, other: Value) -> Value:
    a, b = _Place(one), _Place(other, 1)
    return _with(
        [*a.bindings, *b.bindings, (_VALUE, a.read)], a.write(b.read), b.write(_VALUE), None
    )


def set_at_once(pairs: Parts) -> Value:
    """Return a form that computes all the values, and then gives them to their variables."""
    if len(pairs) == 1:
        return SET, *pairs[0]
    held = [(hidden(f"value {at}"), value) for at, (_, value) in enumerate(pairs)]
    return _with(held, *((SET, name, held[at][0]) for at, (name, _) in enumerate(pairs)))


def _do(let: str, variables: Value, ending: Value, *body: Value) -> Value:
    entries = [listed(entry) for entry in listed(variables)]
    if type(ending) is not tuple or any(len(entry) not in (1, 2, 3) for entry in entries):
        raise ValueError
    steps = [(entry[0], entry[2]) for entry in entries if len(entry) == 3]
    stepping = [set_at_once(steps)] if let == "LET" else [(SET, *step) for step in steps]
    repeat = WHILE, ("NOT", ending[0]), *body, *stepping
    return "BLOCK", None, (let, tuple(entry[:2] for entry in entries), repeat, *ending[1:])


def destructured(pattern: Value, source: Value, strict: bool = False) -> Iterator[Value]:
    """Yield each variable of a pattern, with a form that takes its value from `source`."""
    if type(pattern) is not tuple:
        if type(pattern) is str and pattern.startswith("&"):
            raise ValueError
        yield from [] if pattern is None else [(pattern, source)]
        return
    has_tail = len(pattern) > 2 and pattern[-2] in (".", "&REST")
    heads = pattern[:-2] if has_tail else pattern
    if strict:
        source = hidden("destructuring-bind"), source, len(heads), TRUE if has_tail else None
    for at, item in enumerate(heads):
        yield from destructured(item, ("NTH", at, source), strict)
    if has_tail:
        yield from destructured(pattern[-1], ("NTHCDR", len(heads), source), strict)


def _or(*tests: Value) -> Value:
    return "COND", *((test,) for test in tests[:-1]), (TRUE, ("PROGN", *tests[-1:]))


def _ecase(key: Value, *clauses: Value) -> Value:
    keyed = [(listed(keys) or None, *body) for keys, *body in clauses]
    failure = TRUE, ("ERROR", Text("ecase has no clause for ~s. Add one."), _VALUE)
    return _with([(_VALUE, key)], ("CASE", _VALUE, *keyed, failure))


def _define(name: Value, value: Value, *documentation: Value, constant: Value = None) -> Value:
    return "PROGN", (SET, name, value), (hidden("defvar"), ("QUOTE", name), constant)


def _defvar(name: Value, *rest: Value) -> Value:
    name_and_value(name)
    first = ("UNLESS", ("BOUNDP", ("QUOTE", name)), (SET, name, rest[0])) if rest else None
    return "PROGN", first, (hidden("defvar"), ("QUOTE", name), None)


def _declaim(*declarations: Value) -> Value:
    names = [name for kind, *rest in declarations if kind == "SPECIAL" for name in rest]
    return "PROGN", *map(_defvar, names)


# Each macro's usage, and its expansion, which fails if it is given the wrong parts.
_MACROS: dict[str, Callable[..., Value]] = {
    "when test result": lambda test, *body: ("IF", test, ("PROGN", *body)),
    "unless test result": lambda test, *body: ("IF", test, None, ("PROGN", *body)),
    "or test ...": _or,
    "ecase value (key result) ...": _ecase,
    "prog1 result ...": lambda first, *rest: _with([(_VALUE, first)], *rest, _VALUE),
    "return value": lambda value=None: ("RETURN-FROM", None, value),
    "dolist (name list) ...": lambda *parts: ("BLOCK", None, (DOLIST, *parts)),
    "dotimes (name count) ...": lambda *parts: ("BLOCK", None, (DOTIMES, *parts)),
    "do ((name start step) ...) (test result) ...": lambda *parts: _do("LET", *parts),
    "do* ((name start step) ...) (test result) ...": lambda *parts: _do("LET*", *parts),
    "setf place value": _setf,
    "setq name value": lambda *parts: (
        "PROGN",
        *((SET, *pair) for pair in zip(parts[::2], parts[1::2], strict=True)),
    ),
    "incf place": lambda place, amount=1: _update("+", place, amount),
    "decf place": lambda place, amount=1: _update("-", place, amount),
    "push item place": lambda item, place: _push(item, place),
    "pushnew item place": lambda *parts: _push(*parts, function="ADJOIN"),
    "push-last item place": lambda item, place: _update("NCONC", place, ("LIST", item)),
    "pop place": _pop,
    "rotatef place place": _rotatef,
    "nth-value number (call)": lambda at, call: ("NTH", at, ("MULTIPLE-VALUE-LIST", call)),
    "multiple-value-bind (name ...) (call) result": lambda names, call, *body: _with(
        [(_VALUE, ("MULTIPLE-VALUE-LIST", call)), *destructured(tuple(names or ()), _VALUE)], *body
    ),
    "destructuring-bind (name ...) list result": lambda pattern, items, *body: _with(
        [(_VALUE, items), *destructured(tuple(pattern), _VALUE, strict=True)], *body
    ),
    "declaim (special name)": _declaim,
    "defvar name value": _defvar,
    "defparameter name value": _define,
    "defconstant name value": lambda *parts: _define(*parts, constant=TRUE),
}
MACROS = {usage.split()[0].upper(): usage for usage in _MACROS}


def expand(name: str, parts: Parts) -> Value:
    try:
        return _MACROS[MACROS[name]](*parts)
    except (TypeError, ValueError):
        raise wrong_parts(MACROS[name]) from None


def _of_length(state: LispState, items: Value, length: Value, may_be_longer: Value) -> Value:
    found = len(state.cells(items, dotted=bool(may_be_longer)))
    if found < length or (found > length and not may_be_longer):
        raise ValueError
    return items


def _proclaim(state: LispState, name: Value, is_constant: Value) -> Value:
    for each in (name, hidden(name)) if is_constant else (name,):
        state.specials.setdefault(each, len(state.specials))
    return name


def _gather(state: LispState, head: Value, more: Value, must_copy: Value) -> Value:
    """Add to a list that `loop` collects. `head` holds its last cell and its first."""
    cells = state.cells(more := make_list(state.items(more)) if must_copy else more)
    if must_copy:
        state.extend(head.car or head, more)
    else:
        set_cdr(state, head.car or head, more)
    head.car = cells[-1] if cells else head.car
    return head.cdr


def _collect(state: LispState, head: Value, item: Value) -> Value:
    state.extend(head.car or head, cell := Cons(item))
    head.car = cell
    return head.cdr


# The functions that only expansions call.
HELPERS: dict[str, Callback] = {
    hidden("setf car"): set_car,
    hidden("setf cdr"): set_cdr,
    hidden("destructuring-bind"): _of_length,
    hidden("defvar"): _proclaim,
    hidden("append"): _gather,
    hidden("collect"): _collect,
}
