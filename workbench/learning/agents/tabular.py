"""Agents that keep a table of action values."""

from collections.abc import Callable, Iterator
from math import inf
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.learning.agents.base import Agent, Arrays, Env
from workbench.learning.agents.exploration import EpsilonSettings
from workbench.learning.interface import Interface, Observation
from workbench.settings import setting


class TabularSettings(EpsilonSettings):
    alpha: float = setting(0.001, "Learning rate", "The step towards each target.", gt=0, le=1)
    gamma: float = setting(0.95, "Discount", "The weight of the next step's value.", ge=0, le=1)


class Table(dict[Observation, list[float]]):
    """Rows are lists, as numpy is slow on five numbers. An action that is not offered is -inf."""

    def __init__(self, interface: Interface) -> None:
        self._interface = interface

    def blank_row(self, state: Observation) -> list[float]:
        row = [-inf] * len(self._interface.actions)
        for action in self._interface.offered(state):
            row[action] = 0.0
        return row

    def __missing__(self, state: Observation) -> list[float]:
        return self.setdefault(state, self.blank_row(state))


class TabularAgent(Agent[TabularSettings]):
    SETTINGS = TabularSettings

    def __init__(self, interface: Interface, settings: TabularSettings, seed: int) -> None:
        super().__init__(interface, settings, seed)
        self.q = Table(interface)

    def choose(self, values: list[float], epsilon: float) -> int:
        """With chance epsilon, any action that is offered; otherwise one of the best."""
        random = self.random.random
        if random() < epsilon:
            while values[action := int(random() * len(values))] == -inf:
                pass
            return action
        best = max(values)
        if values.count(best) == 1:
            return values.index(best)
        return self.random.choice([action for action, value in enumerate(values) if value == best])

    def states(self) -> list[Observation]:
        return list(self.q)

    def values(self, states: list[Observation]) -> NDArray[Any]:
        rows = [self.q.get(state) or self.q.blank_row(state) for state in states]
        return np.array(rows).reshape(len(states), len(self.interface.actions))

    def carry_over(self, earlier: Self) -> None:
        for state, row in earlier.q.items():
            if (known := self.interface.translate(state, earlier.interface)) is not None:
                self.q[known] = row[:]

    def policy(self, env: Env) -> Callable[[Observation], int]:
        def greedy(state: Observation) -> int:
            row = self.q.get(state) or self.q.blank_row(state)
            return row.index(max(row))

        return greedy

    def get_state(self) -> Arrays:
        states = self.states()
        return super().get_state() | {
            "states": np.array(states, np.int64),
            "q": self.values(states),
        }

    def set_state(self, state: Arrays) -> None:
        super().set_state(state)
        self.q.clear()
        self.q.update(zip(map(tuple, state["states"].tolist()), state["q"].tolist(), strict=True))


class QLearning(TabularAgent):
    """Q(s, a) += alpha * (r + gamma * max Q(s', .) - Q(s, a))."""

    TITLE = "Tabular Q-learning"

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        q, alpha, gamma = self.q, self.settings.alpha, self.settings.gamma
        self.epsilon = epsilon = self.settings.epsilon(progress)
        state, _ = env.reset()
        values = q[state]
        terminated = truncated = False
        while not (terminated or truncated):
            action = self.choose(values, epsilon)
            yield action
            state, reward, terminated, truncated, _ = env.step(action)
            next_values = values if terminated else q[state]
            future = 0.0 if terminated else max(next_values)  # A step cap is not an ending.
            values[action] += alpha * (reward + gamma * future - values[action])
            values = next_values
