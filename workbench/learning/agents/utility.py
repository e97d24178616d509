"""ACT-R's own utility learning, as the baseline. The engine does the choosing and the learning."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from workbench.engine import Parameters
from workbench.engine.parameters import LARGEST
from workbench.learning.agents.base import Arrays, Env
from workbench.learning.agents.native import NativeAgent, exploring_noise, noise_setting
from workbench.learning.interface import Interface, Observation
from workbench.settings import Settings, setting

if TYPE_CHECKING:  # Gymnasium would slow every command's start.
    from workbench.learning.environment import ModelEnv

# Utility learning needs :esc, which also switches on activations. These keep memory as it was.
_SYMBOLIC_MEMORY = {"lf": 0.0, "le": 0.0, "rt": -LARGEST} | dict.fromkeys(
    ["bll", "ans", "pas", "mp", "mas"]
)


class UtilitySettings(Settings):
    alpha: float | None = setting(
        None, "Learning rate", "The step towards each reward. By default, :alpha.", gt=0, le=1
    )
    noise: float | None = noise_setting("Utility noise")


class UtilityLearning(NativeAgent[UtilitySettings]):
    """ACT-R's utility learning. A rule has one utility for all states, and the best match fires."""

    TITLE = "ACT-R utility learning"
    SETTINGS = UtilitySettings

    def __init__(self, interface: Interface, settings: UtilitySettings, seed: int) -> None:
        super().__init__(interface, settings, seed)
        self.utilities: list[float] = []  # Empty until it has trained; the model's own apply.

    @classmethod
    def model_parameters(cls, settings: UtilitySettings, params: Parameters) -> dict[str, Any]:
        noise, alpha = exploring_noise(settings.noise, params), settings.alpha or params.alpha
        learning = {"esc": True, "ul": True, "expected_gain": False, "egs": noise, "alpha": alpha}
        return learning if params.esc else learning | _SYMBOLIC_MEMORY

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        """Play an episode, and give ACT-R the summed reward at each paid response and at the end.

        ACT-R credits only the rules since its last reward, so passing on each step's cost would
        keep the goal's reward from all but the last rule.
        """
        env = self.as_model_env(env)
        env.presenter.rewards_rules = False  # The task's rewards arrive here, with the costs.
        procedural = env.simulation.procedural
        state, _ = env.reset()
        for rule, utility in zip(procedural.rules, self.utilities, strict=False):
            rule.utility = utility
        earned, responses, over = 0.0, 0, False
        while not over:
            action = self._choose(state, env)
            yield action
            state, reward, terminated, truncated, _ = env.step(action)
            earned, over = earned + reward, terminated or truncated
            if over or _paid_responses(env) > responses:
                procedural.utilities.propagate(earned)
                earned, responses = 0.0, _paid_responses(env)
            self.utilities = [rule.utility for rule in procedural.rules]

    def _scores_in(self, state: Observation) -> list[float]:
        return self.utilities

    def _scores_now(self, env: ModelEnv) -> list[float]:
        return self.utilities or [rule.utility for rule in env.simulation.procedural.rules]

    def carry_over(self, earlier: Self) -> None:
        super().carry_over(earlier)
        self.utilities = earlier.utilities[:]

    def get_state(self) -> Arrays:
        return super().get_state() | {"utilities": np.array(self.utilities)}

    def set_state(self, state: Arrays) -> None:
        super().set_state(state)
        self.utilities = state["utilities"].tolist()


def _paid_responses(env: ModelEnv) -> int:
    pays = env.rewards.right or env.rewards.wrong
    presenter = env.presenter
    return presenter.payments + (presenter.correct + presenter.wrong if pays else 0)
