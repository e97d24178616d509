"""The online update: each episode is learned from once, and then dropped.

Read with one episode at a time, the paper's (5) divides that episode's reward by itself.
Here it is divided by a running estimate of the value, and old counts fade (stepwise EM).
"""

from math import inf, log
from random import Random

import numpy as np

from workbench.learning.agents.base import Arrays
from workbench.learning.agents.dual_policy.episodes import Batch
from workbench.learning.agents.dual_policy.histories import Histories
from workbench.learning.agents.dual_policy.policy import Policy, Tables
from workbench.learning.agents.dual_policy.settings import DualPolicySettings
from workbench.learning.agents.dual_policy.updates import Update
from workbench.tasks.pomdp.model import Array

FADING = 0.15  # The share of the counts that an episode of average value replaces.
VALUE_RATE = 0.1  # The weight of the latest episode in the running value.
NOISE = 0.1  # The mean count that a cell starts with.
EPS = 0.03  # Added to Q. It keeps one lucky episode from outweighing all others.
TEMPER = 0.4  # The power of L / Q. At 1, short episodes win, as a young policy finds them likelier.
ITERATIONS = 8  # Of EM on each episode. With one, the regions do not grow apart in time.


class Online(Update):
    def __init__(self, settings: DualPolicySettings, random: Random) -> None:
        super().__init__(settings, random)
        self._log_value, self._worst, self._best = -inf, inf, -inf

    def learn(self, policy: Policy, episode: Array, links: int) -> Policy:
        histories, batch = Histories([episode]), Batch([episode], self.settings.gamma)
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
        return Policy(Tables(counts.pi[0], counts.W[0]), U0, U1)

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
    for _ in range(ITERATIONS):
        theta = counts.mode()
        new = histories.counts(theta, histories.forward(theta), sigma)
        counts = Tables(kept * old.pi + new.pi, kept * old.W + new.W)
    return counts
