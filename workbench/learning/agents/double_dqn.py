"""Double DQN (van Hasselt, Guez & Silver, 2016), with replay and a target network."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from workbench.learning.agents.base import Arrays, Env
from workbench.learning.agents.exploration import epsilon_greedy
from workbench.learning.agents.neural import NeuralAgent, NeuralSettings
from workbench.learning.agents.rates import last_epsilon
from workbench.learning.agents.replay import Batch, Replay
from workbench.learning.interface import Interface, Observation
from workbench.settings import setting


class DoubleDQNSettings(NeuralSettings):
    epsilon_end: float = last_epsilon(0.05)  # Mistakes must stay in the replay, or it forgets them.
    anneal: bool = setting(
        True, "Falling learning rate", "Lower the rate to 0 over the run, so that values settle."
    )
    replay_size: int = setting(
        100_000, "Replay size", "How many of the latest steps are kept.", ge=1, le=10**6
    )
    batch_size: int = setting(128, "Batch size", "Steps replayed in each update.", ge=1, le=10_000)
    update_every: int = setting(
        64, "Steps between updates", "Fewer learn sooner, and take longer to run.", ge=1, le=10**6
    )
    ramp: int = setting(
        500,
        "Ramp",
        "So that short runs learn too, the steps between updates start at 1 and grow by one"
        " whenever this many have passed.",
        ge=1,
        le=10**9,
    )
    target_every: int = setting(
        25, "Updates between copies", "How often the target network catches up.", ge=1, le=10**6
    )


class DoubleDQN(NeuralAgent[DoubleDQNSettings]):
    """The target is r + gamma * Q_target(s', a'), where the learning network picks a'."""

    TITLE = "Double DQN"
    SETTINGS = DoubleDQNSettings

    def __init__(self, interface: Interface, settings: DoubleDQNSettings, seed: int) -> None:
        super().__init__(interface, settings, seed)
        self.target = self.new_network()
        self.target.copy_weights(self.network)
        self.replay = Replay(settings.replay_size, len(interface.sizes))

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        replay, update_every, ramp = self.replay, self.settings.update_every, self.settings.ramp
        self.epsilon = epsilon = self.settings.epsilon(progress)
        if self.settings.anneal:
            self.network.optimiser.rate = self.settings.alpha * (1 - progress)
        known: dict[Observation, list[float]] = {}  # Values hold until the next update.
        state, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            if state not in known:
                self.met[state] = None
                _, known[state] = self.forward(state)
            action = epsilon_greedy(known[state], epsilon, self.random)
            yield action
            next_state, reward, terminated, truncated, _ = env.step(action)
            replay.add(state, action, reward, next_state, terminated)
            if replay.added % min(update_every, 1 + replay.added // ramp) == 0:
                self._update(replay.sample(self.settings.batch_size, self.random))
                known.clear()
            state = next_state

    def _update(self, batch: Batch) -> None:
        """Take one step down the batch's mean squared error."""
        network, encoding = self.network, self.encoding
        cases = np.arange(len(batch.actions))
        next_inputs = encoding.inputs(batch.next_states)
        best = encoding.masked(network.outputs(next_inputs), batch.next_states).argmax(axis=1)
        future = self.target.outputs(next_inputs)[cases, best] * (1 - batch.terminated)
        inputs = network.tensor(encoding.inputs(batch.states))
        hidden, outputs = network.forward(inputs)
        values = outputs.numpy()
        errors = values[cases, batch.actions] - (batch.rewards + self.settings.gamma * future)
        self.check_stable(float(abs(errors).max()), float(abs(batch.rewards).max()))
        slopes = np.zeros_like(values)
        slopes[cases, batch.actions] = errors * (2 / len(cases))
        network.descend(inputs, hidden, network.tensor(slopes))
        if network.optimiser.steps % self.settings.target_every == 0:
            self.target.copy_weights(network)

    def carry_over(self, earlier: Self) -> None:
        """The replay starts empty, as the same choice may lead elsewhere in the new task."""
        super().carry_over(earlier)
        self.target.copy_weights(self.network)

    def get_state(self) -> Arrays:
        target = {"target": self.target.weights.flat.numpy().copy()}
        return super().get_state() | self.replay.get_state() | target

    def set_state(self, state: Arrays) -> None:
        super().set_state(state)
        self.replay.set_state(state)
        self.target.weights.flat.numpy()[:] = state["target"]
