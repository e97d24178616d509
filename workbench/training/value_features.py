"""Decides when training looks for a feature to add to what a value-learning agent observes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from workbench.learning.agents.base import THINKING, Agent
from workbench.learning.environment import ModelEnv
from workbench.learning.pomdp_environment import PomdpEnv
from workbench.project import Project
from workbench.tasks.seeds import search_seed
from workbench.training.refinement import Refiner

_SHARES = (0.01, 0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.3, 0.45)  # Early, while agents still explore.
_LEAST_GAP = 25
_RECENT_TESTS, _MOST_FAILURES = 10, 1
_SEEDS_PER_POINT = 10_000


def refinement_points(planned_episodes: int) -> list[int]:
    """Return the numbers of episodes after which a feature may be added."""
    points = [0]
    for share in _SHARES:
        if (episode := round(share * planned_episodes)) >= points[-1] + _LEAST_GAP:
            points.append(episode)
    return points[1:]


def refine(
    project: Project,
    env: ModelEnv | PomdpEnv,
    agent: Agent[Any],
    episode: int,
    evaluations: Mapping[str, Sequence[int]],
) -> Iterator[int]:
    """Add a feature if the task is unsolved and one would help, yielding THINKING meanwhile.

    It keeps nothing from one call to the next, so a resumed run does the same.
    """
    is_solved = evaluations["solved"][-_RECENT_TESTS:].count(0) <= _MOST_FAILURES
    if is_solved or not (isinstance(env, ModelEnv) and agent.REFINES and env.interface.spare):
        return
    copy = project.model_environment(like=env.interface)
    copy.first_memory = env.memory
    seed, first = project.settings.training.seed, episode % _SEEDS_PER_POINT * _SEEDS_PER_POINT
    refiner = Refiner(copy, agent.policy, lambda number: search_seed(seed, first + number))
    yield from (THINKING for _ in refiner.search())
    if refiner.found:
        env.interface.set_added((*env.interface.added, refiner.found))
        agent.feature_added()
