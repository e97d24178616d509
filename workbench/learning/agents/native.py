"""What the agents share that leave the choosing and the learning to the engine."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from math import inf
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.engine import Parameters
from workbench.engine.parameters import LARGEST
from workbench.learning.agents.base import Agent, Arrays, Env, S
from workbench.learning.interface import Interface, Observation
from workbench.settings import setting

if TYPE_CHECKING:  # Gymnasium would slow every command's start.
    from workbench.learning.environment import ModelEnv

_USUAL_NOISE = 0.5


def noise_setting(title: str) -> Any:
    description = (
        f"The noise that makes it explore. By default, :egs, or {_USUAL_NOISE} if that is 0."
    )
    return setting(None, title, description, ge=0, le=LARGEST)


def exploring_noise(noise: float | None, params: Parameters) -> float:
    return (params.egs or _USUAL_NOISE) if noise is None else noise


class NativeAgent(Agent[S]):
    """An agent that leaves choosing and learning to the engine.

    Each rule has a score, and of those that match, the best one over the threshold fires.
    """

    MASKING = True
    NEEDS_RULES = True

    def __init__(self, interface: Interface, settings: S, seed: int) -> None:
        super().__init__(interface, settings, seed)
        self._threshold = -inf
        self._matched: dict[Observation, list[bool]] = {}  # The rules seen to match in each state.

    @abstractmethod
    def _scores_in(self, state: Observation) -> list[float]:
        """Each rule's score for the table of values, or an empty list before any training."""

    @abstractmethod
    def _scores_now(self, env: ModelEnv) -> list[float]:
        """Each rule's score at the present moment of a model that is not the one in training."""

    def _choose(self, state: Observation, env: ModelEnv) -> int:
        """Let the engine resolve the conflict, and note what it chose among."""
        now = _matching(env, state)
        before = self._matched.get(state, now)
        self._matched[state] = [a or b for a, b in zip(before, now, strict=True)]
        self._threshold = env.simulation.procedural.threshold
        return env.actr_choice()

    def states(self) -> list[Observation]:
        return list(self._matched)

    def values(self, states: list[Observation]) -> NDArray[Any]:
        """Return the scores of the rules that match. ACT-R waits only when none may fire."""
        rules = range(len(self.interface.actions) - 1)
        rows = []
        for state in states:
            offered = self.interface.offered(state)
            matching = self._matched.get(state) or [rule in offered for rule in rules]
            scores = self._scores_in(state) or [0.0 for _ in rules]
            rows.append(_row(scores, matching, self._threshold))
        return np.array(rows).reshape(len(states), len(self.interface.actions))

    def policy(self, env: Env) -> Callable[[Observation], int]:
        """Return ACT-R's conflict resolution, without noise."""
        model = self.as_model_env(env)
        return lambda _: model.favourite(model.matching(), self._scores_now(model))

    def carry_over(self, earlier: Self) -> None:
        self._threshold = earlier._threshold
        self._matched |= self.recoded(earlier._matched, earlier)

    def get_state(self) -> Arrays:
        return super().get_state() | {
            "threshold": np.array([self._threshold]),
            "states": np.array(self.states(), np.int64),
            "matched": np.array(list(self._matched.values()), bool),
        }

    def set_state(self, state: Arrays) -> None:
        super().set_state(state)
        self._threshold = float(state["threshold"][0])
        states = map(tuple, state["states"].tolist())
        self._matched = dict(zip(states, state["matched"].tolist(), strict=True))


def _matching(env: ModelEnv, state: Observation) -> list[bool]:
    """Which rules match. Conflict resolution knows this even when it is not observed."""
    if env.interface.masked:
        return list(map(bool, state[env.interface.mask_start :]))
    return [match is not None for match in env.matches()]


def _row(scores: list[float], matching: list[bool], threshold: float) -> list[float]:
    pairs = zip(scores, matching, strict=True)
    row = [score if matches and score >= threshold else -inf for score, matches in pairs]
    return [*row, 0.0 if max(row) == -inf else -inf]
