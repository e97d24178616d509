"""A memory of the latest steps, to learn from again."""

from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from workbench.learning.agents.base import Arrays
from workbench.learning.interface import Observation


class Batch(NamedTuple):
    states: NDArray[Any]
    next_states: NDArray[Any]
    actions: NDArray[Any]
    rewards: NDArray[Any]
    terminated: NDArray[Any]


class Replay:
    """Each step is one row of a ring. Its 32-bit floats hold codes exactly."""

    def __init__(self, capacity: int, positions: int) -> None:
        self._rows = np.zeros((capacity, 2 * positions + 3), np.float32)
        self._capacity, self._positions = capacity, positions
        self.added = 0

    def add(
        self, state: Observation, action: int, reward: float, after: Observation, terminated: bool
    ) -> None:
        self._rows[self.added % self._capacity] = (*state, *after, action, reward, terminated)
        self.added += 1

    def sample(self, size: int, random: Random) -> Batch:
        draws = np.frombuffer(random.randbytes(4 * size), "<u4")
        rows = self._rows.take(draws % min(self.added, self._capacity), axis=0)
        n = self._positions
        codes = rows[:, :-2].astype(np.int64)
        return Batch(codes[:, :n], codes[:, n:-1], codes[:, -1], rows[:, -2], rows[:, -1])

    def get_state(self) -> Arrays:
        return {"replay": self._rows[: self.added].copy(), "replay.added": np.array([self.added])}

    def set_state(self, state: Arrays) -> None:
        self.added = int(state["replay.added"][0])
        self._rows[: self.added] = state["replay"]
