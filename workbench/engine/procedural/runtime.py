"""The part of the procedural module that a rule's compiled conditions and actions call."""

from collections.abc import Callable
from typing import NoReturn

from workbench.engine.declarative.retrieval import Declarative
from workbench.engine.goal_stack.stack import GoalStack
from workbench.engine.module import Core, Module
from workbench.engine.procedural.rule import Rule, Selection
from workbench.engine.procedural.utility import Utilities
from workbench.engine.trace import HIGH, LOW
from workbench.errors import RuleError
from workbench.language.model import Clause
from workbench.language.values import Value, spell


class Break(Exception):
    """Raised by a rule's `!stop!`, to end the run."""


class RuleRuntime(Module):
    """The rules, and the services that they use while they match and fire."""

    NAME = "PROCEDURAL"

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        declarative = core.modules["RETRIEVAL"]
        assert isinstance(declarative, Declarative)
        self.rules: list[Rule] = []
        self.utilities = Utilities(core)
        uses_stack = self.params.expected_gain or core.model.pushes_or_pops
        self.stack = GoalStack(core, declarative) if uses_stack else None
        self.on_firing: Callable[[Selection], None] | None = None  # Set before rules are compiled.
        self.binds_new_names = False  # Whether a variable can hold a name that may yet merge.
        self._activation = declarative.activation
        self._announced = 0
        self._new_slots: set[str] = set()

    def add(self, rule: Rule) -> None:
        """Add a rule after all the others."""
        rule.position = len(self.rules)
        self.rules.append(rule)
        if rule.named_buffers or any(c.buffer == "VISUAL" for c in rule.production.tested("=")):
            self.binds_new_names = True
        for name in rule.named_buffers:
            self.core.buffers[name].copying = True

    def announce_rules(self, all_again: bool = False) -> None:
        """Give :add-production-hook the rules that it has not heard of."""
        new = self.rules[0 if all_again else self._announced :]
        self._announced = len(self.rules)
        for rule in new:
            self.core.lisp.hooks[":ADD-PRODUCTION-HOOK"](rule.name)

    def matches_partly(self, rule: Rule, place: Value, wanted: Value, actual: Value) -> bool:
        """With :ppm, a similar value passes a test, at a cost. `place` is a buffer and a slot."""
        similarity = self._activation.similarity(wanted, actual)
        if actual is None or similarity <= self._activation.params.md:
            return False
        rule.mismatches.append((*place, wanted, actual, similarity))
        return True

    def log(self, text: str) -> None:
        """Add a line to the trace, whose detail the caller has checked."""
        self.clock.log(LOW, self.NAME, text)

    def use_as_slot(self, name: Value, action: Clause, rule: Rule) -> None:
        """Check a slot name that came from a variable. A new name creates the slot."""
        if type(name) is not str:
            raise RuleError(
                f"The rule {rule.name.lower()} uses {spell(name)} as the name of a slot."
                " Bind that variable to a word."
            )
        if name not in self.core.model.slots and name not in self._new_slots:
            self._new_slots.add(name)
            if action.kind != "+" and self.params.rhst:
                self.clock.log(HIGH, self.NAME, f"EXTEND-BUFFER-CHUNK {action.buffer}")

    def stop(self, _: None) -> NoReturn:
        raise Break
