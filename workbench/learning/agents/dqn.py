"""The DQN of Brasoveanu & Dotlačil (2020): no replay and no target network."""

from collections.abc import Iterator

import numpy as np

from workbench.learning.agents.base import Env
from workbench.learning.agents.exploration import epsilon_greedy
from workbench.learning.agents.neural import NeuralAgent, NeuralSettings


class DQN(NeuralAgent[NeuralSettings]):
    """After every step, one step of Adam down (Q(s, a) - r - gamma * max Q(s', .)) ** 2.

    The target counts as a constant, which makes this semi-gradient TD(0).
    """

    TITLE = "DQN"
    SETTINGS = NeuralSettings

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        network, gamma = self.network, self.settings.gamma
        self.epsilon = epsilon = self.settings.epsilon(progress)
        slopes = np.zeros((1, len(self.interface.actions)), np.float32)
        same_slopes = network.tensor(slopes)  # They share memory, and numpy is quicker to write to.
        state, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            self.met[state] = None
            hidden, values = self.forward(state)
            action = epsilon_greedy(values, epsilon, self.random)
            yield action
            next_state, reward, terminated, truncated, _ = env.step(action)
            future = 0.0 if terminated else max(self.forward(next_state)[1])
            error = values[action] - (reward + gamma * future)
            self.check_stable(error, reward)
            slopes[0, action] = 2 * error
            network.descend(self.inputs(state), hidden, same_slopes)
            slopes[0, action] = 0
            state = next_state
