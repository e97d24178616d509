"""Double DQN (van Hasselt, Guez & Silver, 2016), with replay and a target network."""

from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from workbench.learning.agents.base import Arrays, Env, last_epsilon
from workbench.learning.agents.exploration import epsilon_greedy
from workbench.learning.agents.neural import NeuralAgent, NeuralSettings
from workbench.learning.interface import Interface, Observation
from workbench.settings import setting


class Transitions(NamedTuple):
    states: NDArray[Any]
    next_states: NDArray[Any]
    actions: NDArray[Any]
    rewards: NDArray[Any]
    terminated: NDArray[Any]


class ReplayBuffer:
    """A memory of the latest steps, to learn from again.

    Each step is one row of a ring. Its 32-bit floats hold codes exactly.
    """

    def __init__(self, capacity: int, positions: int) -> None:
        self._rows = np.zeros((capacity, 2 * positions + 3), np.float32)
        self._capacity, self._positions = capacity, positions
        self.added = 0

    def add(
        self, state: Observation, action: int, reward: float, after: Observation, terminated: bool
    ) -> None:
        self._rows[self.added % self._capacity] = (*state, *after, action, reward, terminated)
        self.added += 1

    def sample(self, size: int, random: Random) -> Transitions:
        draws = np.frombuffer(random.randbytes(4 * size), "<u4")
        rows = self._rows.take(draws % min(self.added, self._capacity), axis=0)
        n = self._positions
        codes = rows[:, :-2].astype(np.int64)
        return Transitions(codes[:, :n], codes[:, n:-1], codes[:, -1], rows[:, -2], rows[:, -1])

    def get_state(self) -> Arrays:
        return {"replay": self._rows[: self.added].copy(), "replay.added": np.array([self.added])}

    def set_state(self, state: Arrays) -> None:
        self.added = int(state["replay.added"][0])
        self._rows[: self.added] = state["replay"]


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
    """A network that learns from batches of replayed steps.

    The target is r + gamma * Q_target(s', a'), where the learning network picks a'.
    """

    TITLE = "Double DQN"
    SETTINGS = DoubleDQNSettings

    def __init__(self, interface: Interface, settings: DoubleDQNSettings, seed: int) -> None:
        super().__init__(interface, settings, seed)
        self.target = self.new_network()
        self.target.copy_weights(self.network)
        self.replay = ReplayBuffer(settings.replay_size, len(interface.sizes))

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

    def _update(self, batch: Transitions) -> None:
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
        """Keep the weights but not the replay: a choice may lead elsewhere in the new task."""
        super().carry_over(earlier)
        self.target.copy_weights(self.network)

    def get_state(self) -> Arrays:
        target = {"target": self.target.weights.flat.numpy().copy()}
        return super().get_state() | self.replay.get_state() | target

    def set_state(self, state: Arrays) -> None:
        super().set_state(state)
        self.replay.set_state(state)
        self.target.weights.flat.numpy()[:] = state["target"]
