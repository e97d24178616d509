"""Lisp calls inside compiled rules."""

from collections.abc import Callable, Mapping
from functools import partial

from workbench.engine.lisp_commands import COMMANDS
from workbench.engine.procedural.rule import Rule
from workbench.engine.procedural.runtime import RuleRuntime
from workbench.engine.procedural.source import Source
from workbench.engine.trace import LOW
from workbench.errors import RuleError
from workbench.language.lisp import Expression, LispError, compile_expression, compile_output
from workbench.language.model import Call, Library, variables_in
from workbench.language.values import Slots, Value, Variable, single


class RunningModel:
    """What a Lisp expression may ask of the simulation."""

    def __init__(self, procedural: RuleRuntime) -> None:
        self._procedural = procedural
        self.state = procedural.core.lisp
        self.commands: Mapping[str, Callable[..., Value]] = {
            name: partial(command, procedural.core) for name, command in COMMANDS.items()
        }

    def time_ms(self) -> int:
        return self._procedural.clock.now

    def draw(self, limit: Value) -> Value:
        if limit <= 0:
            raise ValueError
        random = self._procedural.random
        return random.below(limit) if type(limit) is int else single(limit * random.uniform())

    def noise(self, scale: float) -> float:
        return self._procedural.random.single_noise(scale)

    def trigger_reward(self, reward: Value) -> None:
        self._procedural.utilities.trigger_reward(reward)

    def output(self, line: str) -> None:
        self._procedural.clock.log(LOW, "", line)


def call_expression(source: Source, rule: Rule, call: Call, procedural: RuleRuntime) -> str:
    """A Python expression for the value of a call, or for the text of an `!output!`."""
    expression = (compile_output if call.kind == "output" else compile_expression)(call.expression)
    where = f"In the rule {rule.name.lower()} (line {rule.production.line})"
    evaluate = _reporting(expression, RunningModel(procedural), where)
    variables = dict.fromkeys(variables_in(call))
    scope = ", ".join(f"{source.constant(v.name)}: {source.term(v)}" for v in variables)
    return f"{source.constant(evaluate)}({{{scope}}})"


def install_hooks(library: Library, procedural: RuleRuntime) -> None:
    for name, function in library.hooks.items():
        expression = compile_expression(("APPLY", ("QUOTE", function), Variable("=")))
        evaluate = _reporting(expression, RunningModel(procedural), f"In {name.lower()}")
        procedural.core.lisp.hooks[name] = partial(_call_hook, evaluate)


def _call_hook(evaluate: Callable[[Slots], Value], *values: Value) -> Value:
    return evaluate({"=": values})


def _reporting(expression: Expression, host: RunningModel, where: str) -> Callable[[Slots], Value]:
    def evaluate(scope: Slots) -> Value:
        try:
            return expression(host, scope)
        except LispError as error:
            raise RuleError(f"{where}, at {host.time_ms() / 1000} s: {error}") from None

    return evaluate
