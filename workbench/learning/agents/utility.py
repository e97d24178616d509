"""ACT-R's own utility learning, as the baseline. The engine does the choosing and the learning."""

from collections.abc import Callable, Iterator
from math import inf
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from workbench.engine.parameters import Parameters
from workbench.engine.parameters.declaration import LARGEST
from workbench.errors import WorkbenchError
from workbench.learning.agents.base import Agent, Arrays, Env
from workbench.learning.environment import ModelEnv
from workbench.learning.interface import Interface, Observation
from workbench.settings import Settings, setting

_USUAL_NOISE = 0.5
# Utility learning needs :esc, which also switches on activations. These keep memory as it was.
_SYMBOLIC_MEMORY = {"lf": 0.0, "le": 0.0, "rt": -LARGEST} | dict.fromkeys(
    ["bll", "ans", "pas", "mp", "mas"]
)


class UtilitySettings(Settings):
    alpha: float | None = setting(
        None, "Learning rate", "The step towards each reward. By default, :alpha.", gt=0, le=1
    )
    noise: float | None = setting(
        None,
        "Utility noise",
        f"The noise that makes it explore. By default, :egs, or {_USUAL_NOISE} if that is 0.",
        ge=0,
        le=LARGEST,
    )


class UtilityLearning(Agent[UtilitySettings]):
    """A rule has one utility for all states, and the best rule that matches always fires."""

    TITLE = "ACT-R utility learning"
    SETTINGS = UtilitySettings
    MASKING = True

    def __init__(self, interface: Interface, settings: UtilitySettings, seed: int) -> None:
        super().__init__(interface, settings, seed)
        self.utilities: list[float] = []  # Empty until it has trained; the model's own apply.
        self._threshold = -inf
        self._matched: dict[Observation, list[bool]] = {}  # The rules seen to match in each state.

    @classmethod
    def model_parameters(cls, settings: UtilitySettings, params: Parameters) -> dict[str, Any]:
        noise = (params.egs or _USUAL_NOISE) if settings.noise is None else settings.noise
        learning = {"esc": True, "ul": True, "egs": noise, "alpha": settings.alpha or params.alpha}
        return learning if params.esc else learning | _SYMBOLIC_MEMORY

    def learn_episode(self, env: Env, progress: float) -> Iterator[int]:
        """Rewards add up until the episode ends or a response is paid for, then go to ACT-R.

        ACT-R credits only the rules since its last reward, so passing on each step's cost would
        keep the goal's reward from all but the last rule.
        """
        env = _model(env)
        procedural = env.simulation.procedural
        state, _ = env.reset()
        for rule, utility in zip(procedural.rules, self.utilities, strict=False):
            rule.utility = utility
        self._threshold = _threshold(env)
        earned, responses, over = 0.0, 0, False
        while not over:
            self._note_matches(state, env)
            action = env.actr_choice()
            yield action
            state, reward, terminated, truncated, _ = env.step(action)
            earned, over = earned + reward, terminated or truncated
            if over or _paid_responses(env) > responses:
                procedural.utilities.propagate(earned)
                earned, responses = 0.0, _paid_responses(env)
            self.utilities = [rule.utility for rule in procedural.rules]

    def _note_matches(self, state: Observation, env: ModelEnv) -> None:
        now = _matching(env, state)
        before = self._matched.get(state, now)
        self._matched[state] = [a or b for a, b in zip(before, now, strict=True)]

    def states(self) -> list[Observation]:
        return list(self._matched)

    def values(self, states: list[Observation]) -> NDArray[Any]:
        """The utilities of the rules that match. ACT-R waits only when none may fire."""
        rules = range(len(self.interface.actions) - 1)
        utilities = self.utilities or [0.0 for _ in rules]
        rows = []
        for state in states:
            offered = self.interface.offered(state)
            matching = self._matched.get(state) or [rule in offered for rule in rules]
            rows.append(_row(utilities, matching, self._threshold))
        return np.array(rows).reshape(len(states), len(self.interface.actions))

    def policy(self, env: Env) -> Callable[[Observation], int]:
        """Conflict resolution without noise."""
        model = _model(env)
        rules, penalty = model.simulation.procedural.rules, model.simulation.program.params.ppm
        threshold = _threshold(model)

        def greedy(state: Observation) -> int:
            matching = _matching(model, state)
            utilities = self.utilities or [rule.utility for rule in rules]
            if penalty:
                utilities = [
                    u + penalty * r.mismatch for u, r in zip(utilities, rules, strict=True)
                ]
            row = _row(utilities, matching, threshold)
            return row.index(max(row))

        return greedy

    def carry_over(self, earlier: Self) -> None:
        self.utilities, self._threshold = earlier.utilities[:], earlier._threshold
        self._matched |= self.recoded(earlier._matched, earlier)

    def get_state(self) -> Arrays:
        return super().get_state() | {
            "utilities": np.array(self.utilities),
            "threshold": np.array([self._threshold]),
            "states": np.array(self.states(), np.int64),
            "matched": np.array(list(self._matched.values()), bool),
        }

    def set_state(self, state: Arrays) -> None:
        super().set_state(state)
        self.utilities, self._threshold = state["utilities"].tolist(), float(state["threshold"][0])
        states = map(tuple, state["states"].tolist())
        self._matched = dict(zip(states, state["matched"].tolist(), strict=True))


def _model(env: Env) -> ModelEnv:
    if not isinstance(env, ModelEnv):
        raise WorkbenchError("Utility learning needs an ACT-R model. Choose another agent.")
    return env


def _threshold(env: ModelEnv) -> float:
    threshold = env.simulation.program.params.ut
    return -inf if threshold is None else threshold


def _paid_responses(env: ModelEnv) -> int:
    pays = env.rewards.right or env.rewards.wrong
    return env.presenter.correct + env.presenter.wrong if pays else 0


def _matching(env: ModelEnv, state: Observation) -> list[bool]:
    """Which rules match. Conflict resolution knows this even when it is not observed."""
    if env.interface.masked:
        return list(map(bool, state[len(env.interface.dimensions) :]))
    return [rule.match() is not None for rule in env.simulation.procedural.rules]


def _row(utilities: list[float], matching: list[bool], threshold: float) -> list[float]:
    pairs = zip(utilities, matching, strict=True)
    row = [u if matches and u >= threshold else -inf for u, matches in pairs]
    return [*row, 0.0 if max(row) == -inf else -inf]
