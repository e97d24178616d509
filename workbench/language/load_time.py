"""Evaluates the Lisp around and inside a model, which may compute parameters and chunks."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import NoReturn

from workbench.language.layout import MODEL_FORMS
from workbench.language.lisp import LispError, Needs, compile_expression
from workbench.language.lisp.evaluator import command_key
from workbench.language.lisp.hosted import MACROS
from workbench.language.lisp.lambdas import Closure
from workbench.language.lisp.lists import items_of
from workbench.language.lisp.state import MAX_STEPS, LispState
from workbench.language.reader import Node, datum
from workbench.language.values import Text, Value, spell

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
        self.declared: set[Value] = set()  # Variables, whether or not they got a value.
        self._given: list[tuple[Value, ...]] = []
        self._steps_left = MAX_STEPS  # For the whole file.
        commands: dict[str, Callable[..., Value]] = {"ADD-ACT-R-COMMAND": self._add_command}
        for name in MODEL_FORMS:
            commands[name] = partial(self._give if name in MACROS else self._give_quoted, name)
        for name in MACROS.intersection(MODEL_FORMS):
            commands.setdefault(f"{name}-FCT", partial(self._give_list, name))
        commands["MOD-CHUNK-FCT"] = lambda name, words: self._give("MOD-CHUNK", name, *words)
        self.commands: Mapping[str, Callable[..., Value]] = commands

    def define(self, node: Node) -> str | None:
        """Note a `defun`, and return its name."""
        match datum(node):
            case (_, str(name), *definition):
                self.state.functions[name] = tuple(definition)
                self.state.compiled.pop(name, None)
                return name
        return None

    def evaluate(self, node: Node) -> list[Node]:
        """Return the commands that a form gives, placed at its head. Raises `LispError`."""
        state, needs, self._given = self.state, Needs(), []
        before = state.variables
        if node.head in ("DEFVAR", "DEFPARAMETER"):
            self.declared.update(map(datum, node.value[1:2]))
        try:
            expression = compile_expression(datum(node), needs)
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

    def _give(self, name: str, *arguments: Value) -> Value:
        self._given.append((name, *arguments))
        if name not in ("ADD-DM", "DEFINE-CHUNKS"):
            return arguments[0] if arguments else None
        return tuple(map(_chunk_name, arguments)) or None

    def _give_list(self, name: str, arguments: Value) -> Value:
        return self._give(name, *items_of(arguments))

    def _give_quoted(self, name: str, *values: Value) -> Value:
        quoted = (("QUOTE", v) if isinstance(v, str | tuple) else v for v in values)
        return self._give(name, *quoted)

    def _add_command(self, name: Text, function: Value = None, *_: Value) -> Value:
        if type(function) is not str:
            raise TypeError
        call = ("APPLY", ("FUNCTION", function), "VALUES")
        self.state.functions[command_key(name)] = (("&REST", "VALUES"), call)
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


def _chunk_name(chunk: Value) -> Value:
    """A chunk with no name stands for itself, which the commands that take a chunk accept."""
    if isinstance(chunk, tuple) and (len(chunk) % 2 or chunk[2:3] == ("ISA",)):
        return chunk[0]
    return chunk


def _placed(value: Value, start: int, end: int) -> Node:
    if isinstance(value, Closure):
        value = spell(value).upper()
    items = [_placed(item, start, end) for item in value] if isinstance(value, tuple) else value
    return Node(items, start, end)
