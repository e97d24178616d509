"""What the agent remembers of an episode, and what each step of it earned."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.tasks.pomdp.model import Array

R_META = 1.0  # Reaching a goal earns this, as credit for exploiting.
LEAST_CREDIT = 0.05  # For the worst episode so far. It may be the best that its trials allow.


class EpisodeStep(NamedTuple):
    link: int  # What led to this step.
    action: int
    reward: float
    worth: float  # The reward as the task's return counts it: discounted, or not.
    explored: bool  # y
    chance: float  # That the two policies together would take this action.


STEP = np.dtype(list(zip(EpisodeStep._fields, ("i4", "i4", "f8", "f8", "?", "f8"), strict=True)))


class StepCredit(NamedTuple):
    """What each step teaches."""

    reward: Array  # g^t r in (2) and (5), which need it never to be negative.
    meta: Array  # r_meta / r in (7), or 0 where no goal was reached.


class EpisodeBatch:
    """Episodes end to end. `steps`, `discounts` and `Q` have an entry for every step."""

    def __init__(self, episodes: Sequence[Array], gamma: float) -> None:
        self.size = len(episodes)  # K
        self.steps = steps = np.concatenate(episodes, dtype=STEP)
        lengths = np.array([len(episode) for episode in episodes])
        self._firsts, self._lasts = lengths.cumsum() - lengths, lengths.cumsum() - 1
        self.discounts = gamma ** (np.arange(len(steps)) - self._firsts.repeat(lengths))
        self.Q = np.concatenate([episode["chance"].cumprod() for episode in episodes])
        # Rounded, or returns that differ only by rounding error could span the whole range.
        self.returns = np.add.reduceat(steps["worth"], self._firsts).round(9)
        self._gains = np.maximum(steps["reward"], 0)

    def clipped(self) -> StepCredit:
        """Give credit with negative rewards as 0, so the agent never learns to avoid them."""
        return StepCredit(self.discounts * self._gains, _meta(self._gains))

    def by_return(self, worst: float, best: float) -> StepCredit:
        """Give one reward at each episode's end: its return, moved and scaled into (0, 1].

        Every episode is moved alike, so the policy with the best expected return stays the best.
        """
        shortfall = (best - self.returns) / (best - worst or 1)
        reward, gains = np.zeros((2, len(self.steps)))
        reward[self._lasts] = 1 - (1 - LEAST_CREDIT) * shortfall
        gains[self._lasts] = np.add.reduceat(self._gains, self._firsts)
        return StepCredit(reward, _meta(gains))


def _meta(gains: Array) -> Array:
    return np.divide(R_META, gains, out=np.zeros_like(gains), where=gains > 1e-12)
