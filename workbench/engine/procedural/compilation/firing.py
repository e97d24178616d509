"""Notes the values of a rule's variables when it fires."""

from collections.abc import Callable

from workbench.engine.commands import BoundCommands
from workbench.engine.procedural.calls import RunningModel, compile_call
from workbench.engine.procedural.compilation.parent import (
    Parent,
    calls_in,
    can_be_first,
    can_be_parent,
)
from workbench.engine.procedural.rule import Rule
from workbench.engine.procedural.runtime import RuleRuntime
from workbench.language.bindings import buffer_variable, order_calls, variables_in
from workbench.language.lisp import LispError
from workbench.language.model import Production
from workbench.language.values import TRUE, Value


class FiringRecorder:
    """Gathers one rule's values as it fires, adding the names and bindings that a match lacks."""

    def __init__(self, rule: Rule, production: Production, procedural: RuleRuntime) -> None:
        self.rule, self._procedural = rule, procedural
        self.can_join = can_be_parent(production)
        self.can_lead = self.can_join and can_be_first(production)
        unseen = set(variables_in(production.conditions)).difference(rule.carried)
        named = [c.buffer for c in production.tested("=") if buffer_variable(c.buffer) in unseen]
        self._buffers = [procedural.core.buffers[name] for name in named]
        calls = order_calls(calls_in(production.actions, "eval", "bind"))
        binds = [call.variable for call in calls if call.variable] if self.can_join else []
        self._calls = [(c.variable, compile_call(c, procedural.core.lisp)) for c in calls if binds]
        self.parent = Parent(production, (*rule.carried, *map(buffer_variable, named), *binds))
        self.needs_more = self.can_join and bool(named or binds)

    def completed(self, carried: tuple[Value, ...]) -> tuple[Value, ...]:
        """The values of all of `parent.variables`."""
        values = (*carried, *(buffer.chunk_name for buffer in self._buffers))
        return (*values, *self._rehearse(values)) if self._calls else values

    def _rehearse(self, values: tuple[Value, ...]) -> list[Value]:
        scope = {v.name: value for v, value in zip(self.parent.variables, values, strict=False)}
        host = _Rehearsal(self._procedural)
        results = []
        try:
            for variable, expression in self._calls:
                value = host.value_of(expression, scope, bool(variable))
                if variable:
                    scope[variable.name] = TRUE if value is None else value
                    results.append(scope[variable.name])
        finally:
            host.undo()
        return results


class _Rehearsal(RunningModel):
    """Lets a rule's calls run ahead of the rule itself, and leave no mark."""

    def __init__(self, procedural: RuleRuntime) -> None:
        super().__init__(procedural)
        self._random = procedural.random
        self._stream: list[int] | None = None
        self._supplied = self.state.supplied
        self.state.save()
        self.commands = BoundCommands(procedural.core, only_readers=True)

    def value_of(
        self, expression: Callable[..., Value], scope: dict[str, Value], binds: bool
    ) -> Value:
        self.state.supplied = self._supplied if binds else {}  # A task must not hear a call twice.
        try:
            return expression(self, scope)
        except LispError:
            return None  # The firing itself is about to report any fault, with its place.

    def draw(self, limit: Value) -> Value:
        self._stream = self._stream or self._random.state
        return super().draw(limit)

    def noise(self, scale: Value) -> Value:
        self._stream = self._stream or self._random.state
        return super().noise(scale)

    def trigger_reward(self, reward: Value) -> None:
        pass

    def output(self, line: str) -> None:
        pass

    def write(self, text: str) -> None:
        pass

    def undo(self) -> None:
        self.state.restore()
        self.state.supplied = self._supplied
        if self._stream:
            self._random.state = self._stream
