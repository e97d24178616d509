"""ACT-R 4's choice by expected gain. The engine does the choosing and the learning."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from workbench.engine import Parameters
from workbench.engine.goal_stack.experience import Experience
from workbench.engine.goal_stack.stack import GoalStack
from workbench.learning.agents.base import Arrays, Env
from workbench.learning.agents.native import NativeAgent, exploring_noise, noise_setting
from workbench.learning.interface import Interface, Observation
from workbench.settings import Settings

if TYPE_CHECKING:  # Gymnasium would slow every command's start.
    from workbench.learning.environment import ModelEnv


class ExpectedGainSettings(Settings):
    noise: float | None = noise_setting("Gain noise")


class ExpectedGain(NativeAgent[ExpectedGainSettings]):
    """ACT-R 4's choice by expected gain.

    It learns from time and from whether goals are reached. Rewards only score it.
    """

    TITLE = "ACT-R 4 expected gain"
    SETTINGS = ExpectedGainSettings

    def __init__(self, interface: Interface, settings: ExpectedGainSettings, seed: int) -> None:
        super().__init__(interface, settings, seed)
        self.experience: list[Experience] = []  # Empty until it has trained; the priors apply.
        self._goal_values: dict[Observation, float] = {}  # G when each state was last met.

    @classmethod
    def model_parameters(cls, settings: ExpectedGainSettings, params: Parameters) -> dict[str, Any]:
        noise = exploring_noise(settings.noise, params)
        return {"expected_gain": True, "pl": True, "ul": False, "egs": noise}

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        env = self.as_model_env(env)
        stack, rules = _stack(env), env.simulation.procedural.rules
        state, _ = env.reset()
        for rule, experience in zip(rules, self.experience, strict=False):
            stack.ledger[rule] = experience
        over = False
        while not over:
            action = self._choose(state, env)
            self._goal_values[state] = stack.value
            yield action
            state, _, terminated, truncated, _ = env.step(action)
            over = terminated or truncated
            self.experience = [stack.ledger[rule] for rule in rules]

    def _scores_in(self, state: Observation) -> list[float]:
        """A state that was never met is valued as if it came at the most valuable goal."""
        value = self._goal_values.get(state)
        if value is None:
            value = max(self._goal_values.values(), default=0.0)
        return [experience.gain(value) for experience in self.experience]

    def _scores_now(self, env: ModelEnv) -> list[float]:
        """The goals are discounted anew, as the values on this stack come from its own r and b."""
        stack = _stack(env)
        known = self.experience or [
            Experience.prior(rule.priors) for rule in env.simulation.procedural.rules
        ]
        value = stack.levels[0].value
        for level in stack.levels:
            if level.pusher:
                value = known[level.pusher.position].subgoal_value(value)
        return [experience.gain(value) for experience in known]

    def carry_over(self, earlier: Self) -> None:
        super().carry_over(earlier)
        self.experience = earlier.experience[:]
        self._goal_values |= self.recoded(earlier._goal_values, earlier)

    def get_state(self) -> Arrays:
        return super().get_state() | {
            "counts": np.array(self.experience, float),
            "goal_values": np.array([self._goal_values[state] for state in self.states()], float),
        }

    def set_state(self, state: Arrays) -> None:
        super().set_state(state)
        self.experience = list(map(Experience.of_counts, state["counts"].tolist()))
        if len(self.experience) not in (0, len(self.interface.actions) - 1):
            raise ValueError("The counts are those of another model.")
        self._goal_values = dict(zip(self.states(), state["goal_values"].tolist(), strict=True))


def _stack(env: ModelEnv) -> GoalStack:
    stack = env.simulation.procedural.stack
    assert stack is not None  # `model_parameters` has switched it on.
    return stack
