"""Agents that keep a table of action values."""

from collections.abc import Callable, Iterator
from math import inf
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.learning.agents.base import Agent, Arrays, Env, S
from workbench.learning.agents.exploration import EpsilonSettings, epsilon_greedy
from workbench.learning.agents.rates import discount, learning_rate
from workbench.learning.interface import Interface, Observation


class TabularSettings(EpsilonSettings):
    alpha: float = learning_rate(0.1)
    gamma: float = discount()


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


class TabularAgent(Agent[S]):
    """Keeps a row of `q` for each state met, and is greedy in the row's highest entry."""

    REFINES = True

    def __init__(self, interface: Interface, settings: S, seed: int) -> None:
        super().__init__(interface, settings, seed)
        self.q = Table(interface)

    def states(self) -> list[Observation]:
        return list(self.q)

    def values(self, states: list[Observation]) -> NDArray[Any]:
        rows = [self.q.get(state) or self.q.blank_row(state) for state in states]
        return np.array(rows).reshape(len(states), len(self.interface.actions))

    def carry_over(self, earlier: Self) -> None:
        for state, row in self.recoded(earlier.q, earlier).items():
            self.q[state] = row[:]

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


class QLearning(TabularAgent[TabularSettings]):
    """Q(s, a) += alpha * (r + gamma * max Q(s', .) - Q(s, a))."""

    TITLE = "Tabular Q-learning"
    SETTINGS = TabularSettings

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        q, alpha, gamma = self.q, self.settings.alpha, self.settings.gamma
        self.epsilon = epsilon = self.settings.epsilon(progress)
        state, _ = env.reset()
        values = q[state]
        terminated = truncated = False
        while not (terminated or truncated):
            action = epsilon_greedy(values, epsilon, self.random)
            yield action
            state, reward, terminated, truncated, _ = env.step(action)
            next_values = values if terminated else q[state]
            future = 0.0 if terminated else max(next_values)  # A step cap is not an ending.
            values[action] += alpha * (reward + gamma * future - values[action])
            values = next_values
