"""The agent's two ways of learning: online from each episode, or by replaying them all."""

from abc import ABC, abstractmethod
from collections import deque
from itertools import islice
from math import inf, log, sqrt
from random import Random

import numpy as np

from workbench.learning.agents.base import Arrays
from workbench.learning.agents.dual_policy.episodes import (
    STEP,
    EpisodeBatch,
    EpisodeStep,
    StepCredit,
)
from workbench.learning.agents.dual_policy.histories import Histories
from workbench.learning.agents.dual_policy.policy import RegionPolicy, Tables
from workbench.learning.agents.dual_policy.settings import DualPolicySettings
from workbench.tasks.pomdp.model import Array

FADING = 0.15  # The share of the counts that an episode of average value replaces.
VALUE_RATE = 0.1  # The weight of the latest episode in the running value.
NOISE = 0.1  # The mean count that a cell starts with.
EPS = 0.03  # Added to Q. It keeps one lucky episode from outweighing all others.
TEMPER = 0.4  # The power of L / Q. At 1, short episodes win, as a young policy finds them likelier.
ONLINE_ITERATIONS = 8  # Of EM on each episode. With one, the regions do not grow apart in time.
REPLAY_ITERATIONS = 20
GROWTH = 1.2  # It refits when its experience has grown by this factor.
MOST_STEPS = 500_000  # Older episodes are forgotten.
MOST_NODES = 50_000  # A refit takes the latest episodes that have about this many distinct steps.


class Update(ABC):
    """A way to improve the policy from episodes."""

    def __init__(self, settings: DualPolicySettings, random: Random) -> None:
        self.settings, self._random = settings, random

    @abstractmethod
    def learn(self, policy: RegionPolicy, episode: Array, links: int) -> RegionPolicy:
        """Return the policy after one more episode. `links` is how many have been met."""

    def finish(self, policy: RegionPolicy, links: int) -> RegionPolicy:
        """Return the policy after any learning that was put off."""
        return policy

    @abstractmethod
    def get_state(self) -> Arrays: ...

    @abstractmethod
    def set_state(self, state: Arrays) -> None: ...

    def _noise(self, fits: int, actions: int, links: int) -> Tables:
        """Return random counts to start from. Without noise all regions would stay alike."""
        draw = np.random.default_rng(self._random.getrandbits(64)).exponential
        regions = self.settings.regions
        return Tables(
            draw(size=(fits, regions, actions)), draw(size=(fits, links, regions, regions))
        )

    def _credit(self, batch: EpisodeBatch, worst: float, best: float) -> StepCredit:
        return batch.by_return(worst, best) if self.settings.penalties else batch.clipped()

    def _query_costs(self, batch: EpisodeBatch) -> Array:
        """The weights of (8)."""
        return self.settings.query_cost * batch.discounts * batch.steps["explored"]


class OnlineUpdate(Update):
    """Learns from each episode once, and then drops it."""

    def __init__(self, settings: DualPolicySettings, random: Random) -> None:
        super().__init__(settings, random)
        self._log_value, self._worst, self._best = -inf, inf, -inf

    def learn(self, policy: RegionPolicy, episode: Array, links: int) -> RegionPolicy:
        histories, batch = Histories([episode]), EpisodeBatch([episode], self.settings.gamma)
        self._worst = min(self._worst, batch.returns[0])
        self._best = max(self._best, batch.returns[0])
        credit = self._credit(batch, self._worst, self._best)
        old = self._with_room(policy.counts, links)
        log_ratios = histories.forward(old.mode()).log_L - np.log(histories.gather(batch.Q) + EPS)
        sigma = self._sigma(histories.gather(credit.reward), TEMPER * log_ratios)
        counts = _absorb(histories, old, sigma)
        theta = counts.mode()
        forward = histories.forward(theta)
        goals, costs = sigma * histories.gather(credit.meta), self._query_costs(batch)
        U0 = policy.U0 + histories.occupancy(theta, forward, goals)  # (7)
        U1 = policy.U1 - histories.occupancy(theta, forward, histories.gather(costs))  # (8)
        return RegionPolicy(Tables(counts.pi[0], counts.W[0]), U0, U1)

    def _with_room(self, counts: Tables, links: int) -> Tables:
        """The counts as one fit, with noise for whatever has none yet."""
        noise = self._noise(1, counts.pi.shape[1], links - len(counts.W))
        pi = counts.pi[None] if counts.pi.any() else NOISE * noise.pi
        return Tables(pi, np.concatenate([counts.W[None], NOISE * noise.W], axis=1))

    def _sigma(self, earned: Array, log_ratios: Array) -> Array:
        """(5), with V a running mean of (2) that includes this episode."""
        with np.errstate(divide="ignore"):
            log_terms = np.log(earned) + log_ratios
        latest = np.logaddexp.reduce(log_terms, axis=None)
        before = latest if self._log_value == -inf else self._log_value
        self._log_value = np.logaddexp(log(1 - VALUE_RATE) + before, log(VALUE_RATE) + latest)
        return np.exp(log_terms - self._log_value) if earned.any() else earned

    def get_state(self) -> Arrays:
        return {"running": np.array([self._log_value, self._worst, self._best])}

    def set_state(self, state: Arrays) -> None:
        self._log_value, self._worst, self._best = state["running"].tolist()


def _absorb(histories: Histories, old: Tables, sigma: Array) -> Tables:
    """The faded old counts, plus the episode's under the policy that they give together."""
    counts, kept = old, (1 - FADING) ** sigma.sum()
    for _ in range(ONLINE_ITERATIONS):
        theta = counts.mode()
        new = histories.counts(theta, histories.forward(theta), sigma)
        counts = Tables(kept * old.pi + new.pi, kept * old.W + new.W)
    return counts


class ReplayUpdate(Update):
    """Fits the policy afresh, now and then, to the episodes so far."""

    def __init__(self, settings: DualPolicySettings, random: Random) -> None:
        super().__init__(settings, random)
        self._episodes: deque[Array] = deque()  # The latest first.
        self._steps = self._played = self._fitted_at = 0

    def learn(self, policy: RegionPolicy, episode: Array, links: int) -> RegionPolicy:
        self._episodes.appendleft(episode)
        self._steps += len(episode)
        while self._steps > MOST_STEPS:
            self._steps -= len(self._episodes.pop())
        self._played += 1
        is_due = self._played >= int(GROWTH * self._fitted_at)
        return self.finish(policy, links) if is_due else policy

    def finish(self, policy: RegionPolicy, links: int) -> RegionPolicy:
        if self._fitted_at == self._played:
            return policy
        self._fitted_at = self._played
        return self._refit(policy.pi.shape[1], links)

    def _refit(self, actions: int, links: int) -> RegionPolicy:
        settings = self.settings
        histories = Histories(self._episodes, MOST_NODES)
        batch = EpisodeBatch(list(islice(self._episodes, histories.taken)), settings.gamma)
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
        return RegionPolicy(counts, U0, u1 - histories.occupancy(theta, forward, costs))

    def get_state(self) -> Arrays:
        steps = np.concatenate([np.zeros(0, STEP), *self._episodes])
        return {f"steps.{name}": steps[name].copy() for name in EpisodeStep._fields} | {
            "lengths": np.array([len(episode) for episode in self._episodes], np.int64),
            "progress": np.array([self._played, self._fitted_at]),
        }

    def set_state(self, state: Arrays) -> None:
        self._steps = int(state["lengths"].sum())
        steps = np.zeros(self._steps, STEP)
        for name in EpisodeStep._fields:
            steps[name] = state[f"steps.{name}"]
        self._episodes = deque(np.split(steps, state["lengths"].cumsum())[:-1])
        self._played, self._fitted_at = state["progress"].tolist()


def _best_fit(histories: Histories, earned: Array, counts: Tables, episodes: int) -> Tables:
    """Improve each start by expectation maximisation, and keep the one with the largest value.

    L comes in by degrees. A policy that knows nothing finds the shortest episode far the likeliest,
    and would otherwise learn only that one, though it were a lucky guess.
    """
    for power in np.linspace(0, 1, REPLAY_ITERATIONS):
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
