"""What a line of choices says about the conditions of all the rules."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from workbench.language.values import Value
from workbench.learning.search.contest import Conditions
from workbench.learning.search.gaps import NO_TEST, SearchScope
from workbench.learning.search.version_space import Split, VersionSpace
from workbench.tasks.model_on_task import ModelOnTask

Live = dict[int, Split]  # The rules that could fire at a moment, and what it would teach of each.


class Hypothesis(NamedTuple):
    """The version space of every rule, after a line of choices. Sets of rules are bits."""

    spaces: tuple[VersionSpace, ...]
    fired: Mapping[Value, int]  # By the model's state: the rules that have fired in it.

    @classmethod
    def blank(cls, scope: SearchScope) -> Self:
        return cls(tuple(VersionSpace(gaps) for gaps in scope.gaps), {})

    def after(self, live: Live, action: int, rivals: int, state: Value) -> "Hypothesis":
        """Return the hypothesis once this action is taken and its rivals are known not to match."""
        spaces, fired = self
        for rule, split in live.items():
            left = split.fired if rule == action else split.passed if rivals >> rule & 1 else None
            if left is not None and left is not spaces[rule]:
                spaces = (*spaces[:rule], left, *spaces[rule + 1 :])
        if action in live and not (siblings := fired.get(state, 0)) >> action & 1:
            fired = {**fired, state: siblings | 1 << action}
        return self if spaces is self.spaces and fired is self.fired else Hypothesis(spaces, fired)

    def conditions(self, scope: SearchScope) -> Conditions:
        """Return the likeliest conditions. A rule that needs a test but never fired is off."""
        found = []
        for rule, space in enumerate(self.spaces):
            bits = dict.fromkeys(bit for bit in space.likeliest() if bit != NO_TEST)
            tests = tuple(scope.tests[bit.bit_length() - 2] for bit in bits)
            has_fired = any(rules >> rule & 1 for rules in self.fired.values())
            found.append(tests if has_fired or not tests else None)
        return tuple(found)


def rivals_of(model: ModelOnTask, is_exclusive: bool) -> Sequence[int]:
    """Return, for each action, the rules that must not match if ACT-R is to take it."""
    params, rules = model.simulation.program.params, model.rules
    is_chancy = params.egs or params.ul or params.er or params.expected_gain

    def blocks(other: int, rule: int) -> bool:
        if is_chancy or (is_exclusive and rules[other].utility == rules[rule].utility):
            return True
        return model.favourite(sorted((other, rule))) == other

    every = range(len(rules))
    return [*(sum(1 << q for q in every if q != r and blocks(q, r)) for r in every), -1]
