"""Action values, measured by making each choice and then following a policy."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from math import inf
from statistics import fmean
from typing import TYPE_CHECKING

from workbench.learning.interface import Observation

if TYPE_CHECKING:  # Gymnasium would slow every command's start.
    from workbench.learning.environment import ModelEnv

_HORIZON = 200  # Steps. In a longer episode, a value is the return of only so many.
_SAMPLES = 2  # Moments at which each observation is measured.


def measure_values(
    env: ModelEnv, policy: Callable[[], int], seeds: Sequence[int], most_steps: int
) -> Generator[None, None, dict[Observation, list[float]]]:
    """Return a row for each observation on the policy's path at which there is a choice.

    Every observation is measured once before any is measured again.
    """
    moments: defaultdict[Observation, list[tuple[int, list[int], tuple[int, ...]]]]
    moments, spent = defaultdict(list), 0
    for seed in seeds:
        observation, _ = env.reset(seed=seed)
        choices: list[int] = []
        while not env.over and env.steps < _HORIZON:
            if (matching := env.matching()) and len(moments[observation]) < _SAMPLES:
                moments[observation].append((seed, choices[:], matching))
            choices.append(policy())
            observation, *_ = env.step(choices[-1])
        yield
        if (spent := spent + env.steps) > most_steps / 10:
            break
    rows: defaultdict[Observation, list[list[float]]] = defaultdict(list)
    for sample in range(_SAMPLES):
        for observation, met in moments.items():
            if sample < len(met) and spent < most_steps:
                seed, choices, matching = met[sample]
                returns = {}
                for action in (*matching, env.wait):
                    returns[action] = _roll_out(env, policy, seed, [*choices, action])
                    spent += env.steps
                    yield
                rows[observation].append(_row(env, observation, returns))
    return {state: list(map(fmean, zip(*each, strict=True))) for state, each in rows.items()}


def _roll_out(env: ModelEnv, policy: Callable[[], int], seed: int, choices: list[int]) -> float:
    """The return from the last of these choices on."""
    env.begin(seed)
    total = 0.0
    for action in choices:
        total = 0.0 if env.over else env.act(action)
    while not env.over and env.steps < len(choices) + _HORIZON:
        total += env.act(policy())
    return total


def _row(env: ModelEnv, observation: Observation, returns: dict[int, float]) -> list[float]:
    in_vain, offered = (
        returns[env.wait] - env.rewards.rule_penalty,
        env.interface.offered(observation),
    )
    return [returns.get(a, in_vain) if a in offered else -inf for a in range(env.wait + 1)]
