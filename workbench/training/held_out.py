"""How an agent does on the trials that training never showed it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from workbench.learning.agents.base import Agent
from workbench.learning.evaluation import completed, measure
from workbench.project import Project
from workbench.tasks.kept_memory import KeptMemory
from workbench.tasks.seeds import held_out_seed


def held_out_accuracy(
    project: Project,
    agent: Agent[Any],
    check_in: Callable[[], None] = lambda: None,
    memory: KeptMemory | None = None,
) -> float | None:
    """The greedy policy's accuracy in episodes that are made of held-out trials.

    None if the task holds out nothing that is scored. The agent is left as it was.
    `check_in` is called often, and may raise to abandon the rest.
    Each episode starts with the `memory` that training has kept, if any.
    """
    if not project.model_task.scores_held_out:
        return None
    env = project.model_environment(like=agent.interface)
    env.first_memory = memory
    seeds = partial(held_out_seed, project.settings.training.seed)
    return completed(measure(env, agent.policy, seeds, held_out=True), check_in).accuracy
