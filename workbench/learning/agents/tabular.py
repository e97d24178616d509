"""Agents that keep a table of action values: Q-learning, Sarsa, Expected Sarsa and Q(lambda)."""

from collections.abc import Callable, Iterator
from math import inf
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.learning.agents.base import Agent, Arrays, Env, S, discount, learning_rate
from workbench.learning.agents.exploration import EpsilonSettings, epsilon_greedy, expected_value
from workbench.learning.interface import Interface, Observation
from workbench.settings import setting


class TabularSettings(EpsilonSettings):
    alpha: float = learning_rate(0.1)
    gamma: float = discount()


class QTable(dict[Observation, list[float]]):
    """Action values by observation.

    Rows are lists, as numpy is slow on five numbers. An action that is not offered is -inf.
    """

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
        self.q = QTable(interface)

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
    """Q-learning: Q(s, a) += alpha * (r + gamma * max Q(s', .) - Q(s, a))."""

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


class Sarsa(TabularAgent[TabularSettings]):
    """Sarsa: Q(s, a) += alpha * (r + gamma * Q(s', a') - Q(s, a)), where a' is the next choice."""

    TITLE = "Sarsa"
    SETTINGS = TabularSettings

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        q, alpha, gamma = self.q, self.settings.alpha, self.settings.gamma
        self.epsilon = epsilon = self.settings.epsilon(progress)
        state, _ = env.reset()
        next_action = epsilon_greedy(q[state], epsilon, self.random)
        terminated = truncated = False
        while not (terminated or truncated):
            values, action = q[state], next_action
            yield action
            state, reward, terminated, truncated, _ = env.step(action)
            future = 0.0
            if not terminated:  # A step cap is not an ending.
                next_action = epsilon_greedy(q[state], epsilon, self.random)
                future = q[state][next_action]
            values[action] += alpha * (reward + gamma * future - values[action])


class ExpectedSarsa(TabularAgent[TabularSettings]):
    """Sarsa with the mean of Q(s', a') over the choices a' that it might make."""

    TITLE = "Expected Sarsa"
    SETTINGS = TabularSettings

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        q, alpha, gamma = self.q, self.settings.alpha, self.settings.gamma
        self.epsilon = epsilon = self.settings.epsilon(progress)
        state, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            values = q[state]
            action = epsilon_greedy(values, epsilon, self.random)
            yield action
            state, reward, terminated, truncated, _ = env.step(action)
            future = 0.0 if terminated else expected_value(q[state], epsilon)
            values[action] += alpha * (reward + gamma * future - values[action])


class QLambdaSettings(TabularSettings):
    trace_decay: float = setting(
        0.9,
        "Trace decay",
        "Lambda: how far a value rests on what really followed, and not on the next state's value.",
        ge=0,
        le=1,
    )


class QLambda(TabularAgent[QLambdaSettings]):
    """Watkins's Q(lambda), in its forward view: values move towards lambda-returns.

    G = r + gamma * (lambda * G' + (1 - lambda) * max Q(s', .)), where G' is the next step's return
    if that step was greedy, and otherwise max Q(s', .). Working backwards at the end of an episode
    costs one update a step, where eligibility traces would cost one for each recent state.
    """

    TITLE = "Q(λ), with eligibility traces"
    SETTINGS = QLambdaSettings

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        q = self.q
        self.epsilon = epsilon = self.settings.epsilon(progress)
        state, _ = env.reset()
        steps: list[tuple[list[float], int, float]] = []
        terminated = truncated = False
        while not (terminated or truncated):
            values = q[state]
            action = epsilon_greedy(values, epsilon, self.random)
            yield action
            state, reward, terminated, truncated, _ = env.step(action)
            steps.append((values, action, reward))
        self.update(steps, 0.0 if terminated else max(q[state]))  # A step cap is not an ending.

    def update(self, steps: list[tuple[list[float], int, float]], future: float) -> None:
        """Learn from each step's row, action and reward. `future` is the value of what is left."""
        alpha, gamma, decay = self.settings.alpha, self.settings.gamma, self.settings.trace_decay
        for values, action, reward in reversed(steps):
            target = reward + gamma * future
            values[action] += alpha * (target - values[action])
            future = max(values)
            if values[action] == future:
                future += decay * (target - future)
