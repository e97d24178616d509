"""An upper bound on the optimum of a POMDP.

It starts as the fast informed bound (Hauskrecht, 2000), which has a value for each state. Chosen
beliefs then get values of their own, as in GapMin (Poupart, Kim & Kim, 2011). The value of an
action is convex in the belief, so any mixture of states and chosen beliefs bounds it from above.
The bound is valid after every step, however early the work is given up.
"""

from collections.abc import Callable
from itertools import count
from typing import TypeAlias

import numpy as np

from workbench.tasks.pomdp.model import Array, Pomdp

# Told how much arithmetic has just been done, it returns whether more may follow.
Spend: TypeAlias = Callable[[float], bool]

_MOST_CELLS = 4_000_000  # In any one array that is made here.
_MOST_PIVOTS = 40
_TINY = 1e-12


class UpperBound:
    """`q[i, a]` bounds action a at node i. The nodes are the states, and then the `beliefs`."""

    def __init__(self, pomdp: Pomdp, precision: float, spend: Spend) -> None:
        self._pomdp, self.precision, self._spend = pomdp, precision, spend
        self.q = _informed_bound(pomdp, precision, spend)
        self._size, self._actions = self.q.shape
        self.beliefs = np.empty((0, self._size))
        # Each belief that one step can lead to, times its chance and the discount; which node
        # and action it follows, as an index into `q.ravel()`; and the nodes that it is a mix of.
        self._successors, self._origins = np.empty((0, self._size)), np.empty(0, int)
        self._nodes, self._weights = np.empty((0, 1), int), np.empty((0, 1))

    @property
    def at_start(self) -> float:
        """The bound at the start, which must be the first belief that is added."""
        q = self.q[self._size] if len(self.beliefs) else self.by_states(self._pomdp.start)
        return float(q.max())

    def by_states(self, beliefs: Array) -> Array:
        """Return the fast informed bound on each action at these beliefs."""
        return beliefs @ self.q[: self._size]

    def add(self, beliefs: Array, q: Array) -> bool:
        """Add beliefs with bounds known for them, and tighten all. False if there is no room."""
        pomdp, successors, origins = self._pomdp, [self._successors], [self._origins]
        for action in range(self._actions):
            arrivals = beliefs @ pomdp.continuing[action]
            at, seen = (arrivals @ pomdp.emissions[action]).nonzero()
            if (sum(map(len, origins)) + len(at)) * self._size > _MOST_CELLS:
                return False
            successors.append(pomdp.discount * arrivals[at] * pomdp.emissions[action].T[seen])
            origins.append((len(self.q) + at) * self._actions + action)
        self._successors, self._origins = np.vstack(successors), np.concatenate(origins)
        self.beliefs = np.vstack([self.beliefs, beliefs])
        self.q = np.vstack([self.q, q])
        # A belief is priced a little low, the more so the less certain it is, so that it is
        # preferred to an equally good mixture.
        prices = self.q.max(axis=1)
        prices[self._size :] -= 10 * self.precision * (2 - (self.beliefs**2).sum(axis=1))
        self._nodes, self._weights = self._mixtures(prices)
        self._iterate()
        return True

    def _mixtures(self, prices: Array) -> tuple[Array, Array]:
        width = (self._successors > 0).sum(axis=1).max(initial=1)
        rows = max(1, _MOST_CELLS // max(width**2, len(prices)))
        nodes = np.argsort(self._successors == 0, axis=1, kind="stable")[:, :width]
        weights = np.take_along_axis(self._successors, nodes, 1)
        for at in range(0, len(nodes), rows):
            part = slice(at, at + rows)
            _cheapen(nodes[part], weights[part], self.beliefs, prices, self.precision, self._spend)
        return nodes, weights

    def _successor_q(self) -> Array:
        return (self._weights[:, None, :] @ self.q[self._nodes])[:, 0]

    def _iterate(self) -> None:
        """Do value iteration on the beliefs, with the mixtures held fixed."""
        own, rewards = self.q[self._size :], self.beliefs @ self._pomdp.expected_rewards.T
        while True:
            future = np.bincount(self._origins, self._successor_q().max(axis=1), self.q.size)
            tighter = np.minimum(own, rewards + future.reshape(self.q.shape)[self._size :])
            change, own[:] = (own - tighter).max(), tighter
            if not self._spend(20 * self._nodes.size * self._actions) or change < self.precision:
                return

    def likely_successors(self) -> tuple[Array, Array, Array]:
        """Return the beliefs that the bound's own policy reaches, their `q`, and how often."""
        q, visits = self._successor_q(), np.zeros(self.q.size)
        targets = (self._nodes * self._actions + q.argmax(axis=1)[:, None]).ravel()
        flow: Array = np.zeros(self.q.size)
        flow[self._size * self._actions + self.q[self._size].argmax()] = 1
        while flow.sum() > 1e-3 and self._spend(20 * targets.size):
            visits += flow
            shares = self._weights * flow[self._origins][:, None]
            flow = np.bincount(targets, shares.ravel(), self.q.size)
        chances = self._successors.sum(axis=1, keepdims=True)
        reached = (often := (visits + flow)[self._origins] * chances[:, 0]) > 0
        chances = chances[reached]
        return self._successors[reached] / chances, q[reached] / chances, often[reached]


def _informed_bound(pomdp: Pomdp, precision: float, spend: Spend) -> Array:
    """Return q[s, a]: the values if each state became known one step late."""
    rewards, (actions, size, _) = pomdp.expected_rewards.T, pomdp.emissions.shape
    discount = pomdp.discount
    steps = [(to := table.any(axis=0), table[:, to]) for table in pomdp.continuing]

    def known(q: Array) -> Array:
        spend(pomdp.continuing.size * 4)
        return (pomdp.continuing @ q.max(axis=1)).T

    def late(q: Array) -> Array:
        future = np.zeros_like(q)
        for action, (to, table) in enumerate(steps):
            emissions = pomdp.emissions[action, to]
            for seen in emissions.T[emissions.any(axis=0)]:
                where = seen.nonzero()[0]
                spend(size * len(where) * actions)
                future[:, action] += (table[:, where] * seen[where] @ q[to][where]).max(axis=1)
        return future

    def of_greedy_policy(q: Array) -> Array:
        """A step of policy iteration, raised by as much as the policy could still gain."""
        chosen = q.argmax(axis=1), np.arange(size)
        equations = np.eye(size) - discount * pomdp.continuing[chosen]
        values = np.linalg.solve(equations, pomdp.expected_rewards[chosen])
        spend(size**3)
        q = rewards + discount * (pomdp.continuing @ values).T
        return q + max(0, (q.max(axis=1) - values).max()) / (1 - discount)

    q = np.full((size, actions), max(0, rewards.max()) / (1 - discount))
    for future in known, late:  # The first is quicker, and leaves little to do.
        for step in count(1):
            tighter = np.minimum(q, rewards + discount * future(q))
            if future is known and step % max(100, size) == 0:  # With a discount near 1.
                tighter = np.minimum(tighter, of_greedy_policy(tighter))
            change, q = (q - tighter).max(), tighter
            if change <= precision or not spend(0):
                break
        precision = max(precision, 1e-7 * (1 - discount) * np.ptp(q))
    return q


def _cheapen(
    nodes: Array, weights: Array, beliefs: Array, prices: Array, precision: float, spend: Spend
) -> None:
    """Turn mixtures of states into the cheapest equal mixtures of nodes, in place.

    It is the revised simplex method, for all rows at once. Every step leaves a true mixture.
    """
    (height, width), size = nodes.shape, beliefs.shape[1]
    states, wanted, columns = nodes.copy(), weights.copy(), np.vstack([np.eye(size), beliefs])
    outside = np.ones((height, size), np.float32)
    np.put_along_axis(outside, states, weights == 0, 1)
    # A node that has a state which the row lacks can be no part of it.
    costs = np.where(outside @ (columns.T > 0).astype(np.float32) > 0, np.inf, prices)
    rows, inverse = np.arange(height), np.tile(np.eye(width), (height, 1, 1))
    for _ in range(_MOST_PIVOTS):
        if not (rows.size and spend(rows.size * (len(prices) * (size + 60) + 40 * width**2))):
            break
        duals = np.zeros((len(rows), size))
        np.put_along_axis(duals, states[rows], (prices[nodes[rows]][:, None] @ inverse)[:, 0], 1)
        reduced = costs[rows] - duals @ columns.T
        gains = reduced.min(axis=1) < -precision
        rows, inverse, entering = rows[gains], inverse[gains], reduced.argmin(axis=1)[gains]
        each = np.arange(len(rows))
        step = (inverse @ columns[entering[:, None], states[rows]][..., None])[..., 0]
        # Harris's ratio test: of the nodes that run out at about the same time, the steepest.
        held, slope = weights[rows], np.maximum(step, _TINY**2)
        limit = ((held + _TINY) / slope).min(axis=1, keepdims=True)
        leaving = np.where(held / slope <= limit, step, -1).argmax(axis=1)
        amount = held[each, leaving] / slope[each, leaving]
        weights[rows] = np.maximum(held - amount[:, None] * step, 0)
        weights[rows, leaving], nodes[rows, leaving] = amount, entering
        pivot = inverse[each, leaving] / slope[each, leaving][:, None]
        inverse -= step[..., None] * pivot[:, None]
        inverse[each, leaving] = pivot
    mixed = (weights[:, None] @ columns[nodes[..., None], states[:, None]])[:, 0]
    spoilt = ~(abs(mixed - wanted).sum(axis=1) < 100 * _TINY)  # By rounding.
    nodes[spoilt], weights[spoilt] = states[spoilt], wanted[spoilt]
