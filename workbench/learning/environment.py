"""An ACT-R model as a Gymnasium environment: a decision process, seen through an observer."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from workbench.engine import Program
from workbench.learning.interface import Interface, Observation
from workbench.learning.observer import Observer
from workbench.learning.problem import Problem, Rewards
from workbench.learning.process import DecisionProcess
from workbench.tasks.task import ModelTask

Step = tuple[Observation, float, bool, bool, dict[str, Any]]


class ModelEnv(DecisionProcess, gymnasium.Env[Observation, Any]):
    """A model on a task as a Gymnasium environment. The actions are its rules, then waiting.

    Environments that are given the same `interface` observe the same features, with the same
    codes for the same values.
    """

    __slots__ = ("_codes", "_masked", "_read", "observation", "observer")

    def __init__(
        self,
        program: Program,
        task: ModelTask,
        problem: Problem,
        rewards: Rewards,
        interface: Interface | None = None,
        trusted: bool = False,
        forgiving: bool = False,
    ) -> None:
        super().__init__(program, task, problem, rewards, trusted, forgiving)
        self.observer = Observer(self, problem, self.actions, interface)
        self.interface = self.observer.interface
        self.observation_space = self.interface.observation_space()
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))
        self._masked = self.interface.masked
        self._seeded = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start an episode. With the option `held_out`, a number from 0, that trial comes first."""
        if seed is None and not self._seeded:
            seed = int(self.np_random.integers(2**32))
        self._follow_observer()
        self.begin(seed, options.get("held_out") if options else None)
        if seed is not None:
            self._np_random, self._np_random_seed, self._seeded = self.trial_random, seed, True
        return self._look(), {}

    def step(self, action: int) -> Step:
        if self.over:
            raise gymnasium.error.ResetNeeded("The episode is over. Call reset() first.")
        if not 0 <= action <= self.wait:
            raise ValueError(f"Action {action} is not in {self.action_space}.")
        reward, truncated = self.act(action), self.truncated
        if self._masked:
            self._look()
        else:  # As `_look` does, without the cost of a call.
            self.observation = self._codes[self._read()]
        return self.observation, reward, self.over and not truncated, truncated, {}

    def _follow_observer(self) -> None:
        self.observer.update()
        self._codes, self._read = self.observer.codes, self.observer.read

    def _look(self) -> Observation:
        observation = self._codes[self._read()]
        if self._masked:
            self.offered = matches = self.matches()
            observation += tuple([0 if match is None else 1 for match in matches])
        self.observation = observation
        return observation

    def action_masks(self) -> NDArray[np.int8]:
        """Return a 1 for each action that is offered now, as `action_space.sample` takes it."""
        return self.interface.mask(self.observation)

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | self.observer.get_state()

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        self.observer.set_state(state)
        self._follow_observer()
        self._np_random, self._seeded = self.trial_random, True
        self._look()
