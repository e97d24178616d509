"""The two policies. They share their regions, and the moves between them."""

from typing import NamedTuple, Self

import numpy as np

from workbench.tasks.pomdp.model import Array

FLOOR = 1e-6  # Or an exploratory action could leave no region to believe in.
ETA = 0.001  # The least that U1 can fall to.


class Tables(NamedTuple):
    """Theta, or counts of the same shape. Leading axes, if any, hold rival fits.

    A link is an action with the observation that followed it. The first observation of an episode
    is a link too, taken from region 0, so the paper's mu is row 0 of that link's W.
    """

    pi: Array  # [i, a]: the action in region i.
    W: Array  # [link, i, j]: the next region.

    @classmethod
    def zeros(cls, regions: int, actions: int, links: int) -> Self:
        return cls(np.zeros((regions, actions)), np.zeros((links, regions, regions)))

    def mode(self) -> "Tables":
        """Theta from counts: the posterior's mode, under Dirichlet priors of all ones (4)."""
        pi, W = self.pi + FLOOR, self.W + FLOOR
        return Tables(pi / pi.sum(-1, keepdims=True), W / W.sum(-1, keepdims=True))


class RegionPolicy:
    """What has been learned: counts for the primary policy, and U0 and U1 for the auxiliary one."""

    def __init__(self, counts: Tables, U0: Array, U1: Array) -> None:
        self.counts, self.U0, self.U1 = counts, U0, np.maximum(ETA, U1)
        self.pi, self.W = counts.mode()
        self.explores = self.U1 / (self.U0 + self.U1)  # The mean of each region's Beta (6).
        regions = len(U0)
        self._anywhere = np.full((regions, regions), 1 / regions)

    def moves(self, link: int | None) -> Array:
        """W for one link. One that it has learned nothing about may lead anywhere."""
        return self._anywhere if link is None or link >= len(self.W) else self.W[link]

    def first_belief(self, link: int | None) -> Array:
        return self.moves(link)[0]

    def next_belief(self, belief: Array, action: int, link: int | None) -> Array:
        """b[j] = sum_i b[i] pi[i,a] W[a,o,i,j], normalised, whoever chose the action."""
        following = (belief * self.pi[:, action]) @ self.moves(link)
        return following / following.sum()
