"""Finds what the calls in a model's rules need, and the file does not give them."""

from collections.abc import Iterator

from workbench.language.lisp import LispError, Needs, compile_expression
from workbench.language.lisp.data import Closure
from workbench.language.lisp.evaluator import BUILT_IN, command_key, function_needs
from workbench.language.lisp.state import LispState
from workbench.language.model import Call, Clause, Production, Span
from workbench.language.reader import Node
from workbench.language.scope import Scope
from workbench.language.values import Text, Value, spell

_MOST_FOLLOWED = 100  # Functions, for one call. The run still stops at what lies beyond.


class Dependencies:
    """The functions and variables that a model's rules and hooks use."""

    def __init__(self, scope: Scope, lisp: LispState) -> None:
        self._scope, self._lisp = scope, lisp
        self.used: dict[str, Needs | LispError] = {}  # The file's functions that may be called.
        self._defined = set(lisp.variables)

    def check(self, called_in_loading: set[str]) -> None:
        calls = list(self._calls())
        for needs, _ in calls:
            self._reach(list(needs.functions))
            self._defined |= needs.defined
        for needs, span in calls:
            self._check(needs, span)
        self._reach(list(called_in_loading))

    def _calls(self) -> Iterator[tuple[Needs, Span]]:
        scope = self._scope
        for rule in scope.statements:
            if not isinstance(rule, Production) or rule.name in scope.notes.faulty:
                continue
            for call in (*rule.conditions, *rule.actions):
                if isinstance(call, Call) and call.kind in ("eval", "bind", "mv-bind"):
                    try:
                        compile_expression(call.expression, self._lisp.specials, needs := Needs())
                    except LispError as error:  # Only now are the constants known.
                        scope.report.add(Node(None, *call.span), str(error))
                        continue
                    self._note_words(call.expression)
                    yield needs, call.span
                elif isinstance(call, Clause) and call.buffer == "IMAGINAL-ACTION":
                    for name in (test.value for test in call.tests if test.slot == "ACTION"):
                        if isinstance(name, str | Text):
                            key = command_key(name) if isinstance(name, Text) else name
                            yield Needs(functions={key: None}), call.header
        for hook, functions in scope.hooks.items():
            for function in (each for each in functions if type(each) is not Closure):
                name = getattr(function, "name", function)
                key = command_key(name) if isinstance(name, Text) else name
                yield Needs(functions={key: None}), scope.notes.places[hook]

    def _note_words(self, expression: Value) -> None:
        if isinstance(expression, tuple):
            for item in expression:
                self._note_words(item)
        else:
            self._scope.notes.code.add(expression)

    def _reach(self, names: list[str]) -> None:
        while names:
            if (name := names.pop()) in self._lisp.functions and name not in self.used:
                try:
                    self.used[name] = needs = function_needs(name, self._lisp)
                except LispError as error:
                    self.used[name] = error
                else:
                    names += needs.functions
                    self._defined |= needs.defined

    def _check(self, needs: Needs, span: Span) -> None:
        scope, node = self._scope, Node(None, *span)
        unknown = [name for name in needs.functions if self._is_unknown(name)]
        for name in unknown:
            choices = [*BUILT_IN, *self._lisp.functions]
            if remedy := scope.suggest.value(name, choices, slips_only=True):
                return scope.report.add(node, f"There is no function {name.lower():.60}. {remedy}")
        for name in () if unknown else needs.variables:
            if not (name in self._defined or name in self._lisp.specials or _has_stars(name)):
                word = f"{spell(name):.60}"
                remedy = f"Write ={word} for a variable, '{word} for a name."
                return scope.report.add(node, f"{word} has no value. {remedy}")
        if lack := self._lack(needs):
            scope.notes.missing.append((span, lack))

    def _is_unknown(self, name: str) -> bool:
        plain = name.strip('"')
        return not (
            name in self.used or plain in BUILT_IN or plain in self._scope.architecture.run_commands
        )

    def _lack(self, needs: Needs) -> str | None:
        """Return a warning of the first thing that is missing, here or in a called function."""
        waiting = [("", needs)]
        seen: set[str] = set()
        while waiting:
            caller, needs = waiting.pop()
            within = f", which {caller.lower():.60} uses," if caller else ""
            for name in needs.functions:
                found = self.used.get(name)
                if isinstance(found, LispError):
                    return f"{name.lower():.60} cannot be run, so the run stops here. {found}"
                if self._is_unknown(name):
                    return (
                        f"{name.lower():.60}{within} is not available, so the run stops if it is"
                        " called. Define it with defun, or supply it from a Python task."
                    )
                if found and name not in seen and len(seen) < _MOST_FOLLOWED:
                    seen.add(name)
                    waiting.append((name, found))
            for name in needs.variables:
                if name not in self._defined:
                    problem = f"{name.lower():.60}{within} has no value, so the run stops"
                    return f"{problem} if it is read. Give it one with defvar."
        return None


def _has_stars(name: str) -> bool:
    """Return whether a name is written as those of global variables and constants are."""
    return len(name) > 2 and name[0] == name[-1] and name[0] in "*+"
