"""How an agent does on the trials that training never showed it."""

from collections.abc import Callable
from statistics import fmean
from typing import Any

from workbench.learning.agents.base import Agent
from workbench.learning.evaluation import play
from workbench.learning.kept_memory import KeptMemory
from workbench.project import Project


def held_out_accuracy(
    project: Project,
    agent: Agent[Any],
    check_in: Callable[[], None] = lambda: None,
    memory: KeptMemory | None = None,
) -> float | None:
    """The mean accuracy of the greedy policy, with each held-out trial in an episode of its own.

    None if the task holds out nothing that is scored. The agent is left as it was.
    `check_in` is called before each episode, and may raise to abandon the rest.
    Each starts with the `memory` that training has kept, if any.
    """
    if not project.task.held_out:
        return None
    env = project.model_environment(like=agent.interface)
    env.first_memory = memory
    seed = project.settings.training.seed
    accuracies = []
    for number in range(len(project.task.held_out)):
        check_in()
        outcome = play(env, agent.policy(env), (number + 1) << 64 | seed, number)
        if env.presenter.trials:
            accuracies.append(outcome.accuracy)
    return fmean(accuracies) if accuracies else None
