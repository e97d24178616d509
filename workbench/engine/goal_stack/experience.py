"""What is known of a rule: the counts behind q, a, r and b, and the equations that use them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from workbench.engine.procedural.parameters import RuleParameters

_DEFAULTS = RuleParameters()
_OWN = ("q", "a", "successes", "failures", "efforts")
_EVENTUAL = ("r", "b", "eventual_successes", "eventual_failures", "eventual_efforts")
PRIORS = frozenset(_OWN + _EVENTUAL)  # The fields of `spp` that belong here.


class Tally(NamedTuple):
    """Outcomes so far, the prior ones included."""

    successes: float
    failures: float
    efforts: float  # In seconds, summed.

    @property
    def chance(self) -> float:
        return self.successes / (self.successes + self.failures)

    @property
    def cost(self) -> float:
        return self.efforts / (self.successes + self.failures)

    def plus(self, successes: int, failures: int, effort: float) -> "Tally":
        return Tally(self.successes + successes, self.failures + failures, self.efforts + effort)


class Experience(NamedTuple):
    own: Tally  # Of the rule and its subgoal: q and a.
    eventual: Tally  # Of the rest of the way to its goal: r and b.

    @classmethod
    def prior(cls, given: Mapping[str, float]) -> Self:
        """What a rule starts with, given the values that `spp` set."""
        return cls(_prior(given, *_OWN), _prior(given, *_EVENTUAL))

    @classmethod
    def of_counts(cls, counts: Sequence[Sequence[float]]) -> Self:
        """Read two rows of three stored numbers. Raises ValueError if they cannot be counts."""
        own, eventual = (Tally(*map(float, row)) for row in counts)
        if not all(min(t) >= 0 and t.successes + t.failures > 0 for t in (own, eventual)):
            raise ValueError(counts)
        return cls(own, eventual)

    def gain(self, goal_value: float) -> float:
        """E = q*r*G - (a + b)"""
        own, eventual = self
        return own.chance * eventual.chance * goal_value - (own.cost + eventual.cost)

    def subgoal_value(self, goal_value: float) -> float:
        """G' = r*G - b"""
        return self.eventual.chance * goal_value - self.eventual.cost


def _prior(
    given: Mapping[str, float], chance: str, cost: str, successes: str, failures: str, efforts: str
) -> Tally:
    """The counts say how much a prior weighs. A given chance divides that weight anew."""

    def value(field: str) -> float:
        return float(given.get(field, getattr(_DEFAULTS, field)))

    weight = value(successes) + value(failures)
    won = value(chance) * weight if chance in given else value(successes)
    return Tally(won, weight - won, given.get(efforts, value(cost) * weight))
