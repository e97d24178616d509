"""A tabular actor-critic: a critic learns each state's value, and an actor what to prefer there."""

from collections.abc import Iterator
from math import exp, log
from typing import Self

import numpy as np

from workbench.learning.agents.base import Arrays, Env, discount, learning_rate
from workbench.learning.agents.tabular import TabularAgent
from workbench.learning.interface import Interface, Observation
from workbench.settings import Settings, setting


class ActorCriticSettings(Settings):
    alpha: float = learning_rate(0.1)
    actor_alpha: float = setting(
        0.1, "Actor's learning rate", "The step in the preference for each action.", gt=0, le=100
    )
    gamma: float = discount()
    entropy: float = setting(
        0.01, "Entropy bonus", "The reward for keeping choices varied.", ge=0, le=100
    )


def softmax(preferences: list[float]) -> list[float]:
    highest = max(preferences)
    weights = [exp(preference - highest) for preference in preferences]
    total = sum(weights)
    return [weight / total for weight in weights]


class ActorCritic(TabularAgent[ActorCriticSettings]):
    """One-step actor-critic. Its table holds preferences, and it explores by their softmax."""

    TITLE = "Actor-critic"
    SETTINGS = ActorCriticSettings

    def __init__(self, interface: Interface, settings: ActorCriticSettings, seed: int) -> None:
        super().__init__(interface, settings, seed)
        self.v: dict[Observation, float] = {}

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        v, settings = self.v, self.settings
        actions = range(len(self.interface.actions))
        state, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            preferences = self.q[state]
            chances = softmax(preferences)
            [action] = self.random.choices(actions, chances)
            yield action
            next_state, reward, terminated, truncated, _ = env.step(action)
            value, future = v.get(state, 0.0), 0.0 if terminated else v.get(next_state, 0.0)
            error = reward + settings.gamma * future - value
            v[state] = value + settings.alpha * error
            # The gradient of log chance(action) is 1 - chance for it, and -chance for the others.
            step = settings.actor_alpha * (error - settings.entropy * log(chances[action]))
            for other, chance in enumerate(chances):
                preferences[other] += step * ((other == action) - chance)
            state = next_state

    def carry_over(self, earlier: Self) -> None:
        super().carry_over(earlier)
        self.v |= self.recoded(earlier.v, earlier)

    def get_state(self) -> Arrays:
        return super().get_state() | {"v": np.array([self.v.get(s, 0.0) for s in self.states()])}

    def set_state(self, state: Arrays) -> None:
        super().set_state(state)
        self.v = dict(zip(self.states(), state["v"].tolist(), strict=True))
