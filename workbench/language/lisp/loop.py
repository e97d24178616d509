"""Rewrites `loop` into simpler forms."""

from dataclasses import dataclass, field
from itertools import count

from workbench.language.lisp.context import Parts, hidden
from workbench.language.lisp.data import LispError
from workbench.language.lisp.macros import destructured, set_at_once
from workbench.language.lisp.special_forms import SET, WHILE
from workbench.language.values import NUMBERS, TRUE, Text, Value, spell

_FIRST, _IT, _END = hidden("first"), hidden("it"), hidden("loop")
_FINISH = "RETURN-FROM", _END
_STARTS, _LIMITS = ("FROM", "UPFROM", "DOWNFROM"), ("TO", "UPTO", "DOWNTO", "BELOW", "ABOVE")
_GATHERING = {
    word: verb
    for verb, other in {
        "COLLECT": "COLLECTING",
        "APPEND": "APPENDING",
        "NCONC": "NCONCING",
        "SUM": "SUMMING",
        "COUNT": "COUNTING",
        "MAXIMIZE": "MAXIMIZING",
        "MINIMIZE": "MINIMIZING",
    }.items()
    for word in (verb, other)
}
_KINDS_OF_TOTAL = {"SUM": "sum", "COUNT": "sum", "MAXIMIZE": "best", "MINIMIZE": "best"}


def expand_loop(parts: Parts) -> Value:
    if all(type(part) is tuple for part in parts):
        return "BLOCK", None, (WHILE, TRUE, *parts)
    return _Loop(parts).expansion()


@dataclass(slots=True)
class _Iteration:
    """What one `for`, or several joined by `and`, do before each turn."""

    first: list[Value] = field(default_factory=list)  # Each is a variable and its value.
    later: list[Value] = field(default_factory=list)
    tests: list[Value] = field(default_factory=list)  # Any of them ends the loop.
    then: list[Value] = field(default_factory=list)  # Set once the tests are passed.

    def forms(self) -> list[Value]:
        return [
            ("IF", _FIRST, set_at_once(self.first), set_at_once(self.later)),
            *(("IF", test, _FINISH) for test in self.tests),
            *((SET, *pair) for pair in self.then),
        ]


class _Loop:
    def __init__(self, parts: Parts) -> None:
        self._words = list(reversed(parts))
        self._numbers = count()
        self._name = self._take() if self._accept("NAMED") else None
        self._bindings: list[Value] = [(_FIRST, TRUE), (_IT, None)]
        self._pending: list[Value] = []  # Those of the present clause, which are made at once.
        self._layers: list[tuple[Value, ...]] = []
        self._before: list[Value] = []
        self._stepping: list[Value] = []
        self._body: list[Value] = []
        self._after: list[Value] = []
        self._result: Value = None
        self._totals: dict[Value, tuple[str, str, str]] = {}  # By `into`: kind, variable, helper.

    def expansion(self) -> Value:
        while self._words:
            self._clause()
            if self._pending:
                self._layers.append(tuple(self._pending))
                self._pending = []
        turns = WHILE, TRUE, *self._stepping, *self._body, (SET, _FIRST, None)
        form: Value = "PROGN", ("BLOCK", _END, *self._before, turns), *self._after, self._result
        for layer in reversed([tuple(self._bindings), *self._layers]):
            form = "LET", layer, form
        return "BLOCK", self._name, form

    def _peek(self) -> str | None:
        word = self._words[-1] if self._words else None
        return word.removeprefix(":") if type(word) is str else None

    def _accept(self, *words: str) -> str | None:
        if (word := self._peek()) not in words:
            return None
        self._words.pop()
        return word

    def _take(self) -> Value:
        if not self._words:
            raise LispError("loop ends in the middle of a clause. Complete it.")
        return self._words.pop()

    def _unexpected(self, remedy: str) -> LispError:
        return LispError(f"loop does not support {spell(self._take()):.40} here. {remedy}")

    def _forms(self) -> list[Value]:
        forms = []
        while self._words and type(self._words[-1]) is tuple:
            forms.append(self._take())
        if not forms:
            raise self._unexpected("Write a call in brackets.")
        return forms

    def _variable(self, value: Value = None) -> str:
        """Make a hidden variable for the present clause."""
        self._pending.append((name := hidden(f"loop {next(self._numbers)}"), value))
        return name

    def _clause(self) -> None:
        if self._accept("FOR", "AS"):
            iteration = _Iteration()
            self._for(iteration)
            while self._accept("AND"):
                self._for(iteration)
            (self._body or self._stepping).extend(iteration.forms())
        elif self._accept("REPEAT"):
            left = self._variable(("CEILING", self._take()))
            self._stepping.append(("IF", ("<", ("DECF", left), 0), _FINISH))
        elif self._accept("WITH"):
            self._with()
        elif word := self._accept("INITIALLY", "FINALLY"):
            (self._before if word == "INITIALLY" else self._after).extend(self._forms())
        else:
            self._body.append(self._action())

    def _pattern(self) -> tuple[Value, Value]:
        """Read a variable or a list of them, and the zero of its type if it has one."""
        pattern = self._take()
        kind = self._take() if self._accept("OF-TYPE") else self._accept("FIXNUM", "FLOAT")
        if kind not in (None, "FIXNUM", "INTEGER", "FLOAT"):
            raise LispError(f"loop does not support the type {spell(kind):.40}. Leave it out.")
        return pattern, None if kind is None else 0.0 if kind == "FLOAT" else 0

    def _with(self) -> None:
        parts: list[Value] = []
        while True:
            pattern, zero = self._pattern()
            parts += destructured(
                pattern, self._variable(self._take() if self._accept("=") else zero)
            )
            if not self._accept("AND"):
                break
        self._layers.append(tuple(self._pending))
        self._pending = parts

    def _for(self, iteration: _Iteration) -> None:
        pattern, _ = self._pattern()
        if self._peek() in (*_STARTS, *_LIMITS, "BY"):
            return self._counting(pattern, iteration)
        match self._accept("IN", "ON", "ACROSS", "="):
            case "=":
                item, start = self._variable(), self._take()
                iteration.first.append((item, start))
                iteration.later.append((item, self._take() if self._accept("THEN") else start))
                value: Value = item
            case "ACROSS":
                text, at = self._variable(self._take()), self._variable(0)
                iteration.later.append((at, ("+", at, 1)))
                iteration.tests.append((">=", at, ("LENGTH", ("STRING-TRIM", Text(""), text))))
                value = "CHAR", text, at
            case "IN" | "ON" as word:
                rest = self._variable(self._take())
                by = ("FUNCALL", self._variable(self._take())) if self._accept("BY") else ("CDR",)
                iteration.tests.append(("ENDP" if word == "IN" else "ATOM", rest))
                value = ("CAR", rest) if word == "IN" else rest
                if word == "ON" and type(pattern) is str:  # The variable is the list itself.
                    self._pending.append((pattern, None))
                    iteration.first.append((pattern, rest))
                    iteration.later.append((pattern, (*by, pattern)))
                    iteration.tests[-1] = "ATOM", pattern
                    return None
                if word == "ON":
                    iteration.later.append((rest, (*by, rest)))
                else:  # It moves on before the body runs.
                    value = "PROG1", value, (SET, rest, (*by, rest))
                    if type(pattern) is not str:
                        iteration.then.append((item := self._variable(), value))
                        value = item
            case _:
                raise self._unexpected("Write in, on, across, from or = after the variable.")
        pairs = list(destructured(pattern, value))
        self._pending += [(name, None) for name, _ in pairs]
        iteration.then += pairs
        return None

    def _counting(self, name: Value, iteration: _Iteration) -> None:
        name = name or hidden(f"loop {next(self._numbers)}")
        given: dict[str, tuple[str, Value]] = {}
        while word := self._accept(*_STARTS, *_LIMITS, "BY"):
            role = "start" if word in _STARTS else "step" if word == "BY" else "limit"
            value = self._take()
            if role in given:
                raise LispError(f"loop has two words for a {role}. Remove {word.lower()}.")
            if role == "start":
                self._pending.append((name, value))
            elif type(value) not in NUMBERS:
                value = self._variable(("+", value))
            given[role] = word, value
        words = {word for word, _ in given.values()}
        is_down = bool(words & {"DOWNFROM", "DOWNTO", "ABOVE"})
        if is_down and ("start" not in given or words & {"UPFROM", "UPTO", "BELOW"}):
            raise LispError("loop cannot tell which way to count. Write from 9 downto 0.")
        if "start" not in given:
            self._pending.append((name, 0))
        step = given["step"][1] if "step" in given else 1
        if "step" in given:
            failure = "ERROR", Text("loop needs a step above 0. Use downto to count down.")
            self._before.insert(0, ("UNLESS", ("PLUSP", step), failure))
        iteration.later.append((name, ("-" if is_down else "+", name, step)))
        if "limit" in given:
            word, limit = given["limit"]
            beyond = ("<" if is_down else ">") + "=" * (word in ("BELOW", "ABOVE"))
            iteration.tests.append((beyond, name, limit))

    def _value(self, after_test: bool) -> Value:
        return _IT if after_test and self._accept("IT") else self._take()

    def _action(self, after_test: bool = False) -> Value:
        if self._accept("DO", "DOING"):
            return "PROGN", *self._forms()
        if self._accept("RETURN"):
            return "RETURN-FROM", self._name, self._value(after_test)
        if word := self._accept(*_GATHERING):
            return self._gathering(_GATHERING[word], self._value(after_test))
        if word := self._accept("WHEN", "IF", "UNLESS"):
            test = SET, _IT, self._take()
            branches = [self._actions(), self._actions() if self._accept("ELSE") else None]
            self._accept("END")
            return "IF", test, *(reversed(branches) if word == "UNLESS" else branches)
        if word := self._accept("WHILE", "UNTIL"):
            return "UNLESS" if word == "WHILE" else "WHEN", self._take(), _FINISH
        if word := self._accept("ALWAYS", "NEVER"):
            self._set_result(TRUE)
            failure = "RETURN-FROM", self._name
            return "UNLESS" if word == "ALWAYS" else "WHEN", self._take(), failure
        if self._accept("THEREIS"):
            return "IF", (SET, _IT, self._take()), ("RETURN-FROM", self._name, _IT)
        raise self._unexpected("Start a clause with a word such as for, do, collect or when.")

    def _actions(self) -> Value:
        forms = [self._action(after_test=True)]
        while self._accept("AND"):
            forms.append(self._action())
        return "PROGN", *forms

    def _set_result(self, form: Value) -> None:
        if self._result not in (None, form):
            raise LispError("loop has two results. Use into for one of them.")
        self._result = form

    def _gathering(self, verb: str, value: Value) -> Value:
        into = self._take() if self._accept("INTO") else None
        kind = _KINDS_OF_TOTAL.get(verb, "list")
        if into not in self._totals:
            total, helper = into or hidden("total"), hidden(f"loop {next(self._numbers)}")
            self._totals[into] = kind, total, helper
            start = ("LIST", None) if kind == "list" else None
            self._pending += [(total, None if kind == "list" else 0), (helper, start)]
            if into is None:
                self._set_result(total)
        known, total, helper = self._totals[into]
        if known != kind:
            raise LispError(f"loop cannot {verb.lower()} into the same result. Use into for it.")
        match verb:
            case "COLLECT":
                return SET, total, (hidden("collect"), helper, value)
            case "APPEND" | "NCONC":
                must_copy = TRUE if verb == "APPEND" else None
                return SET, total, (hidden("append"), helper, value, must_copy)
            case "SUM":
                return SET, total, ("+", total, value)
            case "COUNT":
                return "IF", value, ("INCF", total)
        is_better = ("OR", ("NOT", helper), (">" if verb == "MAXIMIZE" else "<", _IT, total))
        better = "WHEN", is_better, (SET, helper, TRUE), (SET, total, _IT)
        return "LET", ((_IT, ("+", value)),), better
