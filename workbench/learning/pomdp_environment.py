"""A POMDP as a Gymnasium environment."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from workbench.learning.environment import Step
from workbench.learning.interface import Dimension, Interface, Observation, Outcome
from workbench.tasks.pomdp.model import Pomdp, draw
from workbench.tasks.pomdp.solver import solve

_USUAL_STEPS = 500
NOTHING_YET = "(start)"  # What is observed before the first action. It has the last code.


class PomdpEnv(gymnasium.Env[Observation, Any]):
    """Its score is the discounted return. An episode that ends on a positive reward is right."""

    def __init__(self, pomdp: Pomdp, step_cap: int | None) -> None:
        self.pomdp, self.discount, self.step_cap = pomdp, pomdp.discount, step_cap or _USUAL_STEPS
        seen = Dimension("observation", (), spare=len(pomdp.observations) + 1)
        seen.words[:] = [*pomdp.observations, NOTHING_YET]  # As written: case matters here.
        self.interface = Interface((seen,), pomdp.actions)
        self.observation_space = self.interface.observation_space()
        self.action_space = gymnasium.spaces.Discrete(len(pomdp.actions))
        self._over = True

    @cached_property
    def _rewards(self) -> NDArray[Any]:
        shape = (*self.pomdp.transitions.shape, len(self.pomdp.observations))
        return np.broadcast_to(self.pomdp.rewards, shape)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = draw(self.pomdp.start, self.np_random.random())
        self.observation: Observation = (len(self.pomdp.observations),)
        self.history: list[tuple[int, int]] = []  # Each action, and what was then observed.
        self.reward, self._total, self._weight = 0.0, 0.0, 1.0
        self._belief, self._believed = self.pomdp.start, 0
        self._ended = self._over = False
        return self.observation, {}

    def step(self, action: int) -> Step:
        if self._over:
            raise gymnasium.error.ResetNeeded("The episode is over. Call reset() first.")
        pomdp, random, before = self.pomdp, self.np_random.random, self.state
        if not 0 <= action < len(pomdp.actions):
            raise ValueError(f"Action {action} is not in {self.action_space}.")
        self.state = draw(pomdp.transitions[action, before], random())
        seen = draw(pomdp.emissions[action, self.state], random())
        self.observation = (seen,)
        self.history.append((action, seen))
        self.reward = float(self._rewards[action, before, self.state, seen])
        self._total += self._weight * self.reward
        self._weight *= pomdp.discount
        self._ended = bool(pomdp.ends[action, self.state])
        truncated = len(self.history) >= self.step_cap and not self._ended
        self._over = self._ended or truncated
        return self.observation, self.reward, self._ended, truncated, {}

    def action_masks(self) -> NDArray[np.int8]:
        """Return a 1 for every action, as all are always offered."""
        return np.ones(len(self.pomdp.actions), np.int8)

    def advice(self, _: Observation | None = None) -> int:
        """Return the solver's action. It knows what has been seen, but not the state."""
        for action, seen in self.history[self._believed :]:
            self._belief = self.pomdp.believe(self._belief, action, seen)
        self._believed = len(self.history)
        return solve(self.pomdp).action(self._belief)

    def charge(self, cost: float) -> None:
        """Take a cost off the score. No reward shows it."""
        self._total -= self._weight * cost

    def score(self) -> tuple[int, float, float]:
        """Return the episode's steps, return and accuracy so far."""
        return len(self.history), self._total, float(self._ended and self.reward > 0)

    def outcome(self) -> Outcome:
        actions = tuple(self.pomdp.actions[action] for action, _ in self.history)
        return Outcome(*self.score(), 0.0, self._ended, actions)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the broadcast rewards, since a copy would spell out every entry."""
        self.np_random  # noqa: B018  (One that has no seed gets it now, so its copy has the same.)
        return {name: value for name, value in vars(self).items() if name != "_rewards"}

    def get_state(self) -> dict[str, Any]:
        """Return what lasts from one episode to the next, as plain data."""
        return {"task": self.np_random.bit_generator.state}

    def set_state(self, state: dict[str, Any]) -> None:
        self.reset(seed=0)
        self.np_random.bit_generator.state = state["task"]
