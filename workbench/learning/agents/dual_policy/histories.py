"""The forward and backward passes, over many episodes at once."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from workbench.learning.agents.dual_policy.policy import Tables
from workbench.tasks.pomdp.model import Array

_Node = tuple[int, int, int, int]  # Depth, parent, link and action.


class Forward(NamedTuple):
    """The results of the forward pass, indexed by node and then by fit."""

    alpha: Array  # The belief over regions once the node's action is known.
    n: Array  # The chance of that action.
    log_L: Array  # The log of (1), summed over regions.


class Histories:
    """Episodes as a tree, in which those that begin alike share their first nodes.

    A node is one step. They are numbered level by level, and node 0 is the root before all steps.
    The backward pass is linear in its weights, so merging episodes changes no result.
    Every `theta` here has a leading axis of rival fits, which are worked on side by side.
    """

    def __init__(self, episodes: Iterable[Array], most_nodes: float = np.inf) -> None:
        """Takes episodes, in order, for as long as there is room: `taken` of them."""
        nodes: dict[_Node, int] = {(0, 0, -1, -1): 0}
        paths: list[int] = []
        self.taken = 0
        for episode in episodes:
            paths += _path(episode, nodes)
            self.taken += 1
            if len(nodes) >= most_nodes:
                break
        table = np.array(list(nodes))
        order = table[:, 0].argsort(kind="stable")
        renumbered = order.argsort()
        depths, parents, self._links, self._actions = table[order].T
        self._parents, self._of_step = renumbered[parents], renumbered[paths]
        bounds = depths.searchsorted(np.arange(1, depths[-1] + 2)).tolist()
        self._levels = [slice(*pair) for pair in pairwise(bounds)]
        self._by_link, self._by_action = _groups(self._links), _groups(self._actions)

    def gather(self, weights: Array) -> Array:
        """Add up a weight for each step into one for each node."""
        return np.bincount(self._of_step, weights, len(self._links))[:, None]

    def forward(self, theta: Tables) -> Forward:
        """f[j] = pi[j,a] sum_i alpha'[i] W[link,i,j], where alpha' is the parent's; n = sum f."""
        pi, W = _by_node(theta)
        shape = (len(self._links), *pi.shape[1:])
        alpha, n, log_L = np.zeros(shape), np.ones(shape[:2]), np.zeros(shape[:2])
        alpha[0, :, 0] = 1
        for level in self._levels:
            parents = self._parents[level]
            arrival = alpha[parents, :, None] @ W[self._links[level]]
            f = pi[self._actions[level]] * arrival[:, :, 0]
            n[level] = f.sum(axis=-1)
            alpha[level] = f / n[level, :, None]
            log_L[level] = log_L[parents] + np.log(n[level])
        return Forward(alpha, n, log_L)

    def counts(self, theta: Tables, forward: Forward, weights: Array) -> Tables:
        """How often each cell of theta is used on the way to each node, times that node's weight.

        v[j] = pi[j,a] B[j] / n, and B[i] = w + the sum over children of sum_j W[link,i,j] v[j].
        """
        pi, W = _by_node(theta)
        alpha = forward.alpha
        B, v = weights[..., None] + np.zeros_like(alpha), pi[self._actions] / forward.n[..., None]
        cells = np.arange(B[0].size)
        for level in reversed(self._levels):
            v[level] *= B[level]
            places = self._parents[level, None] * len(cells) + cells
            passed = W[self._links[level]] @ v[level, :, :, None]
            np.add.at(B.ravel(), places.ravel(), passed.ravel())
        Cpi, CW = np.zeros_like(theta.pi), np.zeros_like(theta.W)
        for action, nodes in self._by_action:
            Cpi[..., action] = (alpha[nodes] * B[nodes]).sum(axis=0)
        for link, nodes in self._by_link:
            before = alpha[self._parents[nodes]].transpose(1, 2, 0)
            CW[:, link] = W[link] * (before @ v[nodes].transpose(1, 0, 2))
        return Tables(Cpi, CW)

    def occupancy(self, theta: Tables, forward: Forward, weights: Array) -> Array:
        """Occ(i; w) of (7) and (8), for the first fit."""
        return self.counts(theta, forward, weights).pi[0].sum(axis=-1)


def _path(episode: Array, nodes: dict[_Node, int]) -> list[int]:
    """The node of each step. Those that are new are added."""
    path, node = [], 0
    steps = zip(episode["link"].tolist(), episode["action"].tolist(), strict=True)
    for depth, (link, action) in enumerate(steps, 1):
        path.append(node := nodes.setdefault((depth, node, link, action), len(nodes)))
    return path


def _groups(labels: Array) -> list[tuple[int, Array]]:
    """The nodes that have each label, the root aside."""
    return [(label, np.flatnonzero(labels == label)) for label in np.unique(labels[1:]).tolist()]


def _by_node(theta: Tables) -> tuple[Array, Array]:
    """pi[a, fit, i] and W[link, fit, i, j], from which a node's part is quickly taken."""
    return theta.pi.transpose(2, 0, 1).copy(), theta.W.transpose(1, 0, 2, 3).copy()
