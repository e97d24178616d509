"""Tabular agents that learn the value of the policy that they follow, exploration included."""

from collections.abc import Iterator

from workbench.learning.agents.base import Env
from workbench.learning.agents.exploration import epsilon_greedy, expected_value
from workbench.learning.agents.tabular import TabularAgent, TabularSettings


class Sarsa(TabularAgent[TabularSettings]):
    """Q(s, a) += alpha * (r + gamma * Q(s', a') - Q(s, a)), where a' is the next choice."""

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
