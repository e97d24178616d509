"""Epsilon-greedy exploration."""

from math import exp, inf
from random import Random

from workbench.learning.agents.base import last_epsilon
from workbench.settings import Settings, setting


class EpsilonSettings(Settings):
    epsilon_start: float = setting(
        1.0, "First epsilon", "The chance of a random choice at the start.", ge=0, le=1
    )
    epsilon_end: float = last_epsilon(0.01)
    epsilon_decay: float = setting(
        8.0, "Epsilon decay", "k in: epsilon falls as exp(-k * share of the run).", ge=0, le=1e6
    )

    def epsilon(self, progress: float) -> float:
        span = self.epsilon_start - self.epsilon_end
        return self.epsilon_end + span * exp(-self.epsilon_decay * progress)


def epsilon_greedy(values: list[float], epsilon: float, random: Random) -> int:
    """Return any offered action with chance epsilon, and otherwise one of the best."""
    if random.random() < epsilon:
        while values[action := int(random.random() * len(values))] == -inf:
            pass
        return action
    best = max(values)
    if values.count(best) == 1:
        return values.index(best)
    return random.choice([action for action, value in enumerate(values) if value == best])


def expected_value(values: list[float], epsilon: float) -> float:
    """Return the mean value of what `epsilon_greedy` chooses."""
    offered = [value for value in values if value != -inf]
    return epsilon * sum(offered) / len(offered) + (1 - epsilon) * max(offered)
