"""What the two ways of learning have in common."""

from abc import ABC, abstractmethod
from random import Random

import numpy as np

from workbench.learning.agents.base import Arrays
from workbench.learning.agents.dual_policy.episodes import Batch, Credit
from workbench.learning.agents.dual_policy.policy import Policy, Tables
from workbench.learning.agents.dual_policy.settings import DualPolicySettings
from workbench.tasks.pomdp.model import Array


class Update(ABC):
    def __init__(self, settings: DualPolicySettings, random: Random) -> None:
        self.settings, self._random = settings, random

    @abstractmethod
    def learn(self, policy: Policy, episode: Array, links: int) -> Policy:
        """The policy after one more episode. `links` is how many have been met."""

    def finish(self, policy: Policy, links: int) -> Policy:
        """The policy with any learning that was put off."""
        return policy

    @abstractmethod
    def get_state(self) -> Arrays: ...

    @abstractmethod
    def set_state(self, state: Arrays) -> None: ...

    def _noise(self, fits: int, actions: int, links: int) -> Tables:
        """Counts to start from. Without noise all regions stay alike, and there is no memory."""
        draw = np.random.default_rng(self._random.getrandbits(64)).exponential
        regions = self.settings.regions
        return Tables(
            draw(size=(fits, regions, actions)), draw(size=(fits, links, regions, regions))
        )

    def _credit(self, batch: Batch, worst: float, best: float) -> Credit:
        return batch.by_return(worst, best) if self.settings.penalties else batch.clipped()

    def _query_costs(self, batch: Batch) -> Array:
        """The weights of (8)."""
        return self.settings.query_cost * batch.discounts * batch.steps["explored"]
