"""Lisp calls inside compiled rules."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Final

from workbench.engine.commands import BoundCommands
from workbench.engine.procedural.rule import Rule
from workbench.engine.procedural.runtime import RuleRuntime
from workbench.engine.procedural.source import Source
from workbench.engine.randomness import RandomStream
from workbench.engine.trace import LOW
from workbench.errors import RuleError
from workbench.language.architecture import HOOKS
from workbench.language.bindings import variables_in
from workbench.language.lisp import (
    Expression,
    LispError,
    compile_effect,
    compile_expression,
    compile_hook,
    compile_output,
)
from workbench.language.lisp.built_ins import FAULTS, fault
from workbench.language.lisp.numbers import BINARY
from workbench.language.lisp.state import LispState, Locals
from workbench.language.model import Call, Library
from workbench.language.values import (
    TRUE,
    Double,
    Text,
    Value,
    Variable,
    single,
    spell,
    widen,
)

_APPLY: Final = compile_expression(("APPLY", Variable("=NAME"), Variable("=VALUES")))


def draw(random: RandomStream, limit: Value) -> Value:
    """Do what `act-r-random` does."""
    if limit <= 0:
        raise ValueError
    if type(limit) is int:
        return random.integer(limit)
    return BINARY["*"](limit, widen(random.uniform()))


def noise(random: RandomStream, scale: Value) -> Value:
    """Do what `act-r-noise` does."""
    if scale <= 0:
        raise ValueError
    if type(scale) is Double:
        return Double(scale * random.single_noise(1.0))
    return random.single_noise(float(scale))


class RunningModel:
    """What a Lisp expression may ask of the simulation."""

    def __init__(self, procedural: RuleRuntime) -> None:
        self._procedural = procedural
        self.state, self.clock = procedural.core.lisp, procedural.clock
        self.commands: Mapping[str, Callable[..., Value]] = BoundCommands(procedural.core)

    def time_ms(self) -> int:
        """Return the time since the model was last reset."""
        return self._procedural.clock.now - self._procedural.core.memory.origin_ms

    def draw(self, limit: Value) -> Value:
        return draw(self._procedural.random, limit)

    def noise(self, scale: Value) -> Value:
        return noise(self._procedural.random, scale)

    def trigger_reward(self, reward: Value) -> None:
        self._procedural.utilities.trigger_reward(reward)

    def output(self, line: str) -> None:
        self._procedural.clock.log(LOW, "", line)

    def write(self, text: str) -> None:
        self._procedural.clock.write(text)

    def column(self) -> int:
        return len(self._procedural.clock.unfinished)


def compile_call(call: Call, state: LispState) -> Expression:
    if call.kind == "output":
        return compile_output(call.expression)
    compile = compile_effect if call.kind == "eval" else compile_expression
    return compile(call.expression, state.specials)


def call_expression(source: Source, rule: Rule, call: Call, procedural: RuleRuntime) -> str:
    """Return a Python expression for the value of a call, or for the text of an `!output!`."""
    expression = compile_call(call, procedural.core.lisp)
    where = f"In the rule {rule.name.lower()} (line {rule.production.line})"
    evaluate = _reporting(expression, RunningModel(procedural), where)
    variables = dict.fromkeys(variables_in(call))
    scope = ", ".join(f"{source.constant(v.name)}: {source.term(v)}" for v in variables)
    return f"{source.constant(evaluate)}({{{scope}}})"


def call_function(procedural: RuleRuntime, name: Value, values: Value) -> Value:
    """Call a function or a command by its name, for an event, a button or imaginal-action."""
    evaluate = _reporting(_APPLY, RunningModel(procedural), f"In {spell(name):.60}")
    return evaluate({"=NAME": name, "=VALUES": tuple(values or ()) or None})


def evaluate_late(procedural: RuleRuntime, form: Value) -> None:
    """Evaluate one of the model's late forms. Raises `LispError`."""
    core = procedural.core
    core.command_state.is_loading = True
    try:
        compile_effect(form, core.lisp.specials)(RunningModel(procedural), {})
    finally:
        core.command_state.is_loading = False


def install_hooks(library: Library, procedural: RuleRuntime) -> None:
    procedural.core.command_state.call = partial(call_function, procedural)
    procedural.core.lisp.hooks.clear()
    for name in library.hooks:
        procedural.core.lisp.hooks[name] = _Hook(name, RunningModel(procedural)).call
    memory, hooks = procedural.core.memory, procedural.core.lisp.hooks
    memory.on_add, memory.on_merge = hooks.get(":CHUNK-ADD-HOOK"), hooks.get(":CHUNK-MERGE-HOOK")


class _Hook:
    """Calls the functions of one hook, and returns their results."""

    def __init__(self, name: str, host: RunningModel) -> None:
        self._name, self._host, self._keeps_lists = name, host, HOOKS[name].gives_lists
        self._where = f"In {name.lower()}"
        self._evaluate = _reporting(compile_hook(name, self._keeps_lists), host, self._where)
        self._text: Value = None  # The last command that was alone on the hook.
        self._command = ""  # Its name in upper case.

    def call(self, *values: Value, check: Value = None) -> Value:
        state = self._host.state
        functions = state.variables[self._name]
        # A task's command that is alone on a hook needs nothing of the interpreter.
        if (
            functions
            and functions.cdr is None
            and type(text := functions.car) is Text
            and not check
        ):
            if text is not self._text:
                self._text, self._command = text, text.spelling.upper()
            function = state.supplied.get(self._command)
            if function is not None and not any(type(value) is tuple for value in values):
                try:
                    return (self._call_command(function, values),)
                except LispError as error:
                    raise _rule_error(self._host, self._where, error) from None
        return self._evaluate({self._name: values, None: check})

    def _call_command(self, function: Callable[..., Value], values: tuple[Value, ...]) -> Value:
        rounded = tuple(_rounded(value) for value in values)
        try:
            result = function(*rounded)
        except FAULTS:
            raise fault(self._host, self._command, *values) from None
        return TRUE if type(result) is tuple and not self._keeps_lists else _rounded(result)


def _rounded(value: Value) -> Value:
    return single(value) if type(value) is float else value


def _reporting(expression: Expression, host: RunningModel, where: str) -> Callable[[Locals], Value]:
    def evaluate(scope: Locals) -> Value:
        try:
            return expression(host, scope)
        except LispError as error:
            raise _rule_error(host, where, error) from None

    return evaluate


def _rule_error(host: RunningModel, where: str, error: LispError) -> RuleError:
    return RuleError(f"{where}, at {host.clock.now / 1000} s: {error}")
