"""Epsilon-greedy exploration."""

from math import exp

from workbench.settings import Settings, setting


class EpsilonSettings(Settings):
    epsilon_start: float = setting(
        1.0, "First epsilon", "The chance of a random choice at the start.", ge=0, le=1
    )
    epsilon_end: float = setting(0.01, "Last epsilon", "What that chance falls to.", ge=0, le=1)
    epsilon_decay: float = setting(
        8.0, "Epsilon decay", "k in: epsilon falls as exp(-k * share of the run).", ge=0, le=1e6
    )

    def epsilon(self, progress: float) -> float:
        span = self.epsilon_start - self.epsilon_end
        return self.epsilon_end + span * exp(-self.epsilon_decay * progress)
