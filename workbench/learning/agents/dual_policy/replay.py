"""The replay update: now and then, the policy is fitted afresh to the episodes so far."""

from collections import deque
from itertools import islice
from math import sqrt
from random import Random

import numpy as np

from workbench.learning.agents.base import Arrays
from workbench.learning.agents.dual_policy.episodes import STEP, Batch, Step
from workbench.learning.agents.dual_policy.histories import Histories
from workbench.learning.agents.dual_policy.policy import Policy, Tables
from workbench.learning.agents.dual_policy.settings import DualPolicySettings
from workbench.learning.agents.dual_policy.updates import Update
from workbench.tasks.pomdp.model import Array

ITERATIONS = 20
GROWTH = 1.2  # It refits when its experience has grown by this factor.
MOST_STEPS = 500_000  # Older episodes are forgotten.
MOST_NODES = 50_000  # A refit takes the latest episodes that have about this many distinct steps.


class Replay(Update):
    def __init__(self, settings: DualPolicySettings, random: Random) -> None:
        super().__init__(settings, random)
        self._episodes: deque[Array] = deque()  # The latest first.
        self._steps = self._played = self._fitted_at = 0

    def learn(self, policy: Policy, episode: Array, links: int) -> Policy:
        self._episodes.appendleft(episode)
        self._steps += len(episode)
        while self._steps > MOST_STEPS:
            self._steps -= len(self._episodes.pop())
        self._played += 1
        is_due = self._played >= int(GROWTH * self._fitted_at)
        return self.finish(policy, links) if is_due else policy

    def finish(self, policy: Policy, links: int) -> Policy:
        if self._fitted_at == self._played:
            return policy
        self._fitted_at = self._played
        return self._refit(policy.pi.shape[1], links)

    def _refit(self, actions: int, links: int) -> Policy:
        settings = self.settings
        histories = Histories(self._episodes, MOST_NODES)
        batch = Batch(list(islice(self._episodes, histories.taken)), settings.gamma)
        credit = self._credit(batch, batch.returns.min(), batch.returns.max())
        weights = credit.reward / (batch.Q + 1 / sqrt(batch.size))  # g^t r / (Q + eps)
        earned, goals = histories.gather(weights), histories.gather(weights * credit.meta)
        counts = Tables.zeros(settings.regions, actions, links)
        if earned.any():
            noise = self._noise(settings.starts, actions, links)
            counts = _best_fit(histories, earned, noise, batch.size)
        theta = Tables(counts.pi[None], counts.W[None]).mode()
        forward = histories.forward(theta)
        # Regions are labelled anew by every fit, so (7) and (8) start again from their priors.
        u0, u1 = settings.prior
        U0 = np.full(settings.regions, u0)
        if earned.any():
            likelihood, _ = _relative_likelihood(forward.log_L, earned, batch.size)
            U0 += histories.occupancy(theta, forward, goals * likelihood)
        costs = histories.gather(self._query_costs(batch))
        return Policy(counts, U0, u1 - histories.occupancy(theta, forward, costs))

    def get_state(self) -> Arrays:
        steps = np.concatenate([np.zeros(0, STEP), *self._episodes])
        return {f"steps.{name}": steps[name].copy() for name in Step._fields} | {
            "lengths": np.array([len(episode) for episode in self._episodes], np.int64),
            "progress": np.array([self._played, self._fitted_at]),
        }

    def set_state(self, state: Arrays) -> None:
        self._steps = int(state["lengths"].sum())
        steps = np.zeros(self._steps, STEP)
        for name in Step._fields:
            steps[name] = state[f"steps.{name}"]
        self._episodes = deque(np.split(steps, state["lengths"].cumsum())[:-1])
        self._played, self._fitted_at = state["progress"].tolist()


def _best_fit(histories: Histories, earned: Array, counts: Tables, episodes: int) -> Tables:
    """Improve each start by expectation maximisation, and keep the one with the largest value.

    L comes in by degrees. A policy that knows nothing finds the shortest episode far the likeliest,
    and would otherwise learn only that one, though it were a lucky guess.
    """
    for power in np.linspace(0, 1, ITERATIONS):
        theta = counts.mode()
        forward = histories.forward(theta)
        likelihood, _ = _relative_likelihood(power * forward.log_L, earned, episodes)
        counts = histories.counts(theta, forward, earned * likelihood)  # Weighted by sigma (5).
    _, log_values = _relative_likelihood(histories.forward(counts.mode()).log_L, earned, episodes)
    best = log_values.argmax()
    return Tables(counts.pi[best], counts.W[best])


def _relative_likelihood(log_L: Array, earned: Array, episodes: int) -> tuple[Array, Array]:
    """L / V at each node that earned anything, and log V (2). L itself is too small for floats."""
    log_L = np.where(earned > 0, log_L, -np.inf)
    largest = log_L.max(axis=0)
    L = np.exp(log_L - largest)
    value = (earned * L).sum(axis=0) / episodes
    return L / value, np.log(value) + largest
