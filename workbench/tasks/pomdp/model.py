"""A POMDP as tables."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True, eq=False)
class Pomdp:
    """Tables are indexed by action a, state s, the state arrived in t, and observation o."""

    states: tuple[str, ...]
    actions: tuple[str, ...]
    observations: tuple[str, ...]
    discount: float
    start: Array  # [s]
    transitions: Array  # T[a, s, t]
    emissions: Array  # O[a, t, o]
    rewards: Array  # R[a, s, t, o]. An axis on which they do not depend has length 1.
    ends: Array  # [a, t]: whether such a step ends the episode.

    def ending(self, states: Sequence[int], actions: Sequence[int]) -> Self:
        """Return a copy whose episodes end on reaching these states or taking these actions."""
        ends = np.zeros_like(self.ends)
        ends[:, list(states)] = ends[list(actions), :] = True
        return replace(self, ends=ends)

    @cached_property
    def continuing(self) -> Array:
        """C[a, s, t]: T without the steps that end an episode."""
        return self.transitions * ~self.ends[:, None, :] if self.ends.any() else self.transitions

    @cached_property
    def expected_rewards(self) -> Array:
        """R[a, s], averaged over where the step leads and what is seen there."""
        on_arrival = self.rewards[..., 0]
        if self.rewards.shape[3] > 1:
            on_arrival = np.einsum("asto,ato->ast", self.rewards, self.emissions)
        return np.einsum("ast,ast->as", self.transitions, on_arrival)

    def believe(self, belief: Array, action: int, observation: int) -> Array:
        """Return the belief over states after a step that did not end the episode."""
        following = (belief @ self.continuing[action]) * self.emissions[action, :, observation]
        total = following.sum()
        if total == 0:  # The true state had become too unlikely for a float to hold.
            following = self.emissions[action, :, observation]
            total = following.sum()
        return following / total


def one_thread() -> AbstractContextManager[object]:
    """Keep numpy to one thread. On a busy computer, more make small products many times slower."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def draw(chances: Array, uniform: float) -> int:
    """Return the index that a uniform random number picks. One with no chance is never picked."""
    cumulative = chances.cumsum()
    return int(cumulative.searchsorted(uniform * cumulative[-1], "right"))
