"""Evaluates the Lisp around and inside a model, which may compute parameters and chunks."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NoReturn

from workbench.language.layout import MODEL_FORMS
from workbench.language.lisp import LispError, Needs, compile_effect
from workbench.language.lisp.data import Closure, NamedFunction, make_list
from workbench.language.lisp.evaluator import QUOTING_COMMANDS, command_key
from workbench.language.lisp.state import MAX_STEPS, LispState
from workbench.language.model import Function, Library
from workbench.language.reader import Node, datum
from workbench.language.values import Text, Value

# These print, or concern only ACT-R's own loading and style warnings.
NO_EFFECT = frozenset(
    """CLEAR-ALL REQUIRE-COMPILED IN-PACKAGE WRITTEN-FOR-ACT-R-VERSION DECLAIM
    DM SDM PP PPRINT-CHUNKS PPRINT-CHUNKS-PLUS PPRINT-CHUNK-TYPE BUFFER-CHUNK BUFFER-STATUS
    WHYNOT WHYNOT-DM PRINT-VISICON PRINT-AUDICON PRINT-DM-FINSTS MP-SHOW-QUEUE""".split()
)
DEFINITIONS = ("DEFVAR", "DEFPARAMETER", "DEFCONSTANT", "SETF", "SETQ", "ADD-ACT-R-COMMAND")


class LoadTime:
    """A form takes effect whole or not at all, so its commands wait until it has ended."""

    def __init__(self) -> None:
        self.state = LispState()
        self.called: set[str] = set()
        self._given: list[tuple[Value, ...]] = []
        self._steps_left = MAX_STEPS  # For the whole file.
        commands: dict[str, Callable[..., Value]] = {"ADD-ACT-R-COMMAND": self._add_command}
        for name in MODEL_FORMS:
            commands[name] = partial(
                self._give if name in QUOTING_COMMANDS else self._give_quoted, name
            )
        for name in QUOTING_COMMANDS.intersection(MODEL_FORMS):
            commands.setdefault(f"{name}-FCT", partial(self._give_list, name))
        commands["MOD-CHUNK-FCT"] = lambda name, words: self._give("MOD-CHUNK", name, *words)
        self.commands: Mapping[str, Callable[..., Value]] = commands

    def define(self, node: Node) -> str | None:
        """Note a `defun`, and return its name."""
        match datum(node):
            case (_, str(name), *definition):
                self.state.functions[name] = Function(tuple(definition), len(self.state.specials))
                self.state.compiled.pop(name, None)
                return name
        return None

    def evaluate(self, node: Node) -> list[Node]:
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
        except LispError:
            # What it would have set is now unknown, which is safer than stale.
            state.variables = before
            for name in needs.assigned:
                before.pop(name, None)
            raise
        finally:
            self._steps_left, state.depth = state.steps_left, 0
        self.called.update(needs.functions)
        head = node.value[0]
        return [_placed(command, head.start, head.end) for command in self._given]

    def library(self, hooks: Mapping[str, Sequence[Value]]) -> Library:
        """Return what the file has defined, with the functions that `sgp` has given to hooks."""
        state = self.state
        variables = {name: value for name, value in state.variables.items() if type(name) is str}
        lists = {name: make_list(functions) for name, functions in hooks.items() if functions}
        return Library(state.functions, variables | lists, state.specials, tuple(lists))

    def _give(self, name: str, *arguments: Value) -> Value:
        self._given.append((name, *arguments))
        if name not in ("ADD-DM", "DEFINE-CHUNKS"):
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
        raise LispError("Random numbers can be drawn only during a run.")

    def noise(self, scale: float) -> NoReturn:
        self.draw(scale)

    def trigger_reward(self, reward: Value) -> None:
        raise LispError("A reward can be given only during a run.")

    def output(self, line: str) -> None:
        pass

    def write(self, text: str) -> None:
        pass

    def column(self) -> int:
        return 0


def _chunk_name(chunk: Value) -> Value:
    """A chunk with no name stands for itself, which the commands that take a chunk accept."""
    if isinstance(chunk, tuple) and (len(chunk) % 2 or chunk[2:3] == ("ISA",)):
        return chunk[0]
    return chunk


def _placed(value: Value, start: int, end: int) -> Node:
    items = [_placed(item, start, end) for item in value] if isinstance(value, tuple) else value
    return Node(items, start, end)
