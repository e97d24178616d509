"""Judging a policy against the reference model."""

from collections.abc import Callable, Sequence

from workbench.learning.environment import ModelEnv
from workbench.learning.interface import Observation, Outcome
from workbench.learning.pomdp_environment import PomdpEnv

Policy = Callable[[Observation], int]

_STREAK, _SHARE_AFTERWARDS = 10, 0.9


def play(
    env: ModelEnv | PomdpEnv, policy: Policy, seed: int, held_out: int | None = None
) -> Outcome:
    """Play an episode: a usual one, or with only the held-out trial of that number."""
    options = None if held_out is None else {"held_out": held_out}
    observation, _ = env.reset(seed=seed, options=options)
    terminated = truncated = False
    while not (terminated or truncated):
        observation, _, terminated, truncated, _ = env.step(policy(observation))
    return env.outcome()


def is_due(episode: int) -> bool:
    """Whether to evaluate after this many episodes."""
    return episode <= 300 or episode % 50 == 0


def is_solved(greedy: Outcome, reference: Outcome) -> bool:
    """The goal is reached with every response right, in no more time than the reference takes."""
    if reference.margin is not None:
        return greedy.total_reward >= reference.total_reward - reference.margin
    if reference.fallible:
        return greedy.reached_goal and greedy.accuracy >= reference.accuracy
    in_time = greedy.seconds <= reference.seconds or not reference.reached_goal
    return greedy.reached_goal and greedy.accuracy == 1 and in_time


def is_perfect(greedy: Outcome, reference: Outcome) -> bool:
    return is_solved(greedy, reference) and greedy.total_reward >= reference.total_reward - 1e-9


def learned_at(episodes: Sequence[int], solved: Sequence[int]) -> int | None:
    """The first of ten solved evaluations in a row, after which at least 90% are solved."""
    earliest = None
    streak = total = 0
    for at in reversed(range(len(solved))):
        streak = streak + 1 if solved[at] else 0
        total += solved[at]
        later = len(solved) - at - _STREAK
        if streak >= _STREAK and total - _STREAK >= _SHARE_AFTERWARDS * later:
            earliest = episodes[at]
    return earliest
