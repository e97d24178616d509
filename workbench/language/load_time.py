"""Evaluates the Lisp around and inside a model, which may compute parameters and chunks."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NoReturn

from workbench.language.layout import MODEL_FORMS
from workbench.language.lisp import LispError, Needs, compile_effect, compile_hook
from workbench.language.lisp.context import is_variable
from workbench.language.lisp.data import Closure, NamedFunction, make_list
from workbench.language.lisp.evaluator import (
    BUILT_IN,
    QUOTING_COMMANDS,
    command_key,
    function_needs,
)
from workbench.language.lisp.state import MAX_STEPS, LispState
from workbench.language.model import DefineChunks, Function, Library, Statement
from workbench.language.reader import DEFINERS, Node, datum
from workbench.language.values import Slots, Text, Value

# These print, concern only ACT-R's own loading, or show the task of a model that we exported.
NO_EFFECT = frozenset(
    """CLEAR-ALL REQUIRE-COMPILED IN-PACKAGE WRITTEN-FOR-ACT-R-VERSION START-TASK-SCREENS
    DM SDM PP PPRINT-CHUNKS PPRINT-CHUNKS-PLUS PPRINT-CHUNK-TYPE BUFFER-CHUNK BUFFER-STATUS
    WHYNOT WHYNOT-DM PRINT-VISICON PRINT-AUDICON PRINT-DM-FINSTS MP-SHOW-QUEUE""".split()
)
DEFINITIONS = (
    "DEFVAR",
    "DEFPARAMETER",
    "DEFCONSTANT",
    "SETF",
    "SETQ",
    "DECLAIM",
    "ADD-ACT-R-COMMAND",
)
# What these define matters only if a rule uses it, and then the run stops there.
_DECLARATIONS = """DEFMACRO DEFSTRUCT DEFCLASS DEFGENERIC DEFTYPE DEFINE-CONDITION DEFPACKAGE
REQUIRE PROVIDE EXPORT""".split()
_EXPERIMENT = frozenset(
    """RUN RUN-FULL-TIME RUN-UNTIL-TIME RUN-UNTIL-CONDITION RUN-UNTIL-ACTION RUN-N-EVENTS RUN-STEP
    RESET RELOAD DEFINE-MODEL""".split()
)
_ANY_CALL = ("CALL-ACT-R-COMMAND", "EVAL")
_CHANGING = frozenset(
    """SETF SETQ SET INCF DECF PUSH PUSHNEW PUSH-LAST POP ROTATEF SHIFTF REMF SORT STABLE-SORT NCONC
    NREVERSE DELETE DELETE-IF DELETE-IF-NOT MAPCAN RPLACA RPLACD FILL REPLACE""".split()
)


class NeedsRun(LispError):
    """A form asks for something that only a running model has."""


class LoadTime:
    """The host of the Lisp that runs as a file loads.

    A form takes effect whole or not at all, so its commands wait until it has ended.
    """

    def __init__(self, statements: Sequence[Statement]) -> None:
        self._statements = statements  # Of the forms so far.
        self._stored: dict[str, Slots] = {}
        self._statements_seen = 0
        self.state = LispState()
        self.called: set[str] = set()
        self._given: list[tuple[Value, ...]] = []
        self._steps_left = self._words_left = MAX_STEPS  # For the whole file.
        commands: dict[str, Callable[..., Value]] = {"ADD-ACT-R-COMMAND": self._add_command}
        for name in MODEL_FORMS:
            commands[name] = partial(
                self._give if name in QUOTING_COMMANDS else self._give_quoted, name
            )
        for name in QUOTING_COMMANDS.intersection(MODEL_FORMS):
            commands.setdefault(f"{name}-FCT", partial(self._give_list, name))
        commands["MOD-CHUNK-FCT"] = lambda name, words: self._give("MOD-CHUNK", name, *words)
        commands["CHUNK-SLOT-VALUE"] = commands["CHUNK-SLOT-VALUE-FCT"] = self._slot_value
        self.commands: Mapping[str, Callable[..., Value]] = commands

    def define(self, node: Node) -> str | None:
        """Note a `defun`, and return its name."""
        match datum(node):
            case (_, str(name), *definition):
                self.state.functions[name] = Function(tuple(definition), len(self.state.specials))
                self.state.compiled.pop(name, None)
                return name
        return None

    def is_experiment(self, node: Node) -> bool:
        """Return whether a form runs the model, which a task does here."""
        return not _EXPERIMENT.isdisjoint(self._reach(datum(node))[0])

    def is_harmless(self, node: Node) -> bool:
        """Return whether a run that could be changed by skipping this form is sure to stop.

        That is so if the form only gives values to variables, which are then left with none.
        """
        if node.head not in DEFINITIONS or node.head == "DECLAIM":
            return node.head in _DECLARATIONS
        calls, words = self._reach(("LIST", *datum(node)[2:]))
        others = words.intersection(self.state.variables) if calls & _CHANGING else ()
        is_named = node.head == "ADD-ACT-R-COMMAND" or all(map(is_variable, _targets(node)))
        return is_named and not others and calls.isdisjoint([*self.commands, "LOAD", "EVAL"])

    def is_self_contained(self, node: Node, run_commands: Collection[str]) -> bool:
        """Return whether a running model has every function that a form may call."""
        specials, needs = self.state.specials, Needs()
        seen: set[str] = set()
        try:
            compile_effect(datum(node), specials, needs)
            while names := needs.functions.keys() - seen:
                seen |= names
                for name in names & self.state.functions.keys():
                    needs.functions.update(function_needs(name, self.state).functions)
        except LispError:
            return False
        calls = self._reach(datum(node))[0]
        lacking = {name.strip('"') for name in seen - self.state.functions.keys()} - BUILT_IN
        return all(name in run_commands for name in lacking) and calls.isdisjoint(_ANY_CALL)

    def _reach(self, form: Value) -> tuple[set[str], set[str]]:
        """Return the functions and all the words in a form, and in the functions that it names."""
        calls: set[str] = set()
        words: set[str] = set()
        waiting = [form]
        while waiting and self._words_left > 0:
            self._words_left -= 1
            if type(item := waiting.pop()) is tuple:
                waiting += item
                named = item[:2] if item[0] == "FUNCTION" else item[:1]
                calls.update(name for name in named if type(name) is str)
            elif type(item) is str and item not in words:
                words.add(item)
                if item in self.state.functions:
                    waiting += self.state.functions[item].definition[1:]
        return ({"EVAL"}, words) if waiting else (calls, words)  # Cut short, it may do anything.

    def evaluate(self, node: Node, is_inside: bool) -> list[Node]:
        """Return the commands that a form gives, placed at its head. Raises `LispError`."""
        state, needs, self._given = self.state, Needs(), []
        before = state.variables
        if node.head in ("DEFVAR", "DEFPARAMETER"):
            for name in node.value[1:2]:  # Even if its value cannot be computed.
                state.specials.setdefault(str(name.value), len(state.specials))
        try:
            expression = compile_effect(datum(node), state.specials, needs)
            state.steps_left, state.depth = self._steps_left, 1
            if needs.functions:  # They may set any variable before they fail.
                state.spend(len(before) // 20)
                state.variables = dict(before)
            expression(self, {})
            if self._given and not is_inside:
                raise LispError("It changes the model from outside. Move it inside define-model.")
        except LispError:
            # What it would have set is now unknown, which is safer than stale.
            state.variables = before
            for name in [*needs.assigned, *_targets(node)]:
                before.pop(name, None)
            raise
        finally:
            self._steps_left, state.depth = state.steps_left, 0
        self.called.update(needs.functions)
        return self._placed_commands(node)

    def call_hook(
        self, name: str, functions: Sequence[Value], argument: str, node: Node
    ) -> list[Node]:
        """Tell a hook what a form has defined, and return the commands that its functions give."""
        state, self._given = self.state, []
        state.variables[name] = make_list(functions)
        state.steps_left, state.depth = self._steps_left, 1
        try:
            compile_hook(name, keeps_lists=False)(self, {name: (argument,)})
        finally:
            self._steps_left, state.depth = state.steps_left, 0
        return self._placed_commands(node)

    def _placed_commands(self, node: Node) -> list[Node]:
        head = node.value[0]
        return [_placed(command, head.start, head.end) for command in self._given]

    def library(self, hooks: Mapping[str, Sequence[Value]]) -> Library:
        """Return what the file has defined, with the functions that `sgp` has given to hooks."""
        state = self.state
        variables = {name: value for name, value in state.variables.items() if type(name) is str}
        lists = {name: make_list(functions) for name, functions in hooks.items() if functions}
        return Library(state.functions, variables | lists, state.specials, tuple(lists))

    def _slot_value(self, name: Value, slot: Value) -> Value:
        for statement in self._statements[self._statements_seen :]:
            if isinstance(statement, DefineChunks) and statement.store:
                self._stored.update(statement.chunks)
        self._statements_seen = len(self._statements)
        if name not in self._stored:
            raise LispError("While a model loads, it can read only chunks that are in memory.")
        return self._stored[name].get(slot)

    def _give(self, name: str, *arguments: Value) -> Value:
        self._given.append((name, *arguments))
        if name not in DEFINERS:
            return arguments[0] if arguments else None
        return tuple(map(_chunk_name, arguments)) or None

    def _give_list(self, name: str, arguments: Value) -> Value:
        if not isinstance(arguments, tuple | None):
            raise TypeError
        return self._give(name, *arguments or ())

    def _give_quoted(self, name: str, *values: Value) -> Value:
        quoted = (("QUOTE", v) if isinstance(v, str | tuple) else v for v in values)
        return self._give(name, *quoted)

    def _add_command(self, name: Text, function: Value = None, *_: Value) -> Value:
        if not isinstance(function, str | NamedFunction | Closure):
            raise TypeError
        key, named = command_key(name), getattr(function, "name", function)
        self.state.variables[key] = function
        call = ("APPLY", key if type(function) is Closure else ("FUNCTION", named), "VALUES")
        self.state.functions[key] = Function((("&REST", "VALUES"), call))
        return name

    def time_ms(self) -> int:
        return 0

    def draw(self, limit: Value) -> NoReturn:
        raise NeedsRun("Random numbers can be drawn only during a run.")

    def noise(self, scale: float) -> NoReturn:
        self.draw(scale)

    def trigger_reward(self, reward: Value) -> None:
        raise NeedsRun("A reward can be given only during a run.")

    def output(self, line: str) -> None:
        pass

    def write(self, text: str) -> None:
        pass

    def column(self) -> int:
        return 0


def _targets(node: Node) -> list[Value]:
    """Return the places to which a definition gives values."""
    parts = [datum(part) for part in node.value[1:]] if node.head in DEFINITIONS else []
    return parts[::2] if node.head in ("SETF", "SETQ") else parts[:1]


def _chunk_name(chunk: Value) -> Value:
    """Return a chunk's name, or if it has none, the chunk itself, which commands also accept."""
    if isinstance(chunk, tuple) and (len(chunk) % 2 or chunk[2:3] == ("ISA",)):
        return chunk[0]
    return chunk


def _placed(value: Value, start: int, end: int) -> Node:
    items = [_placed(item, start, end) for item in value] if isinstance(value, tuple) else value
    return Node(items, start, end)
