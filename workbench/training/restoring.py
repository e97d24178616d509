"""Restores a stored run's agent and environment."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.errors import FileError
from workbench.learning.agents import AGENTS
from workbench.learning.agents.base import Agent
from workbench.learning.agents.neural import NeuralAgent
from workbench.learning.environment import ModelEnv
from workbench.learning.evaluation import Strategy
from workbench.learning.pomdp_environment import PomdpEnv
from workbench.project import Project
from workbench.training.runs.run import Run
from workbench.training.value_table import ValueTable, value_table


def new_learner(project: Project) -> tuple[ModelEnv | PomdpEnv, Agent[Any]]:
    project.check_may_train()
    env, seed = project.environment(copyable=False), project.settings.training.seed
    return env, AGENTS[project.agent_name](env.interface, project.agent_settings, seed)


def restore(run: Run, env: ModelEnv | PomdpEnv, agent: Agent[Any]) -> None:
    with blaming_file(run):
        untrained = agent.get_state()
        env.set_state(run.environment_state)
        agent.set_state(run.agent_state)
        # A fault that showed only in training would be blamed on the model, and spoil the run.
        table, stored = value_table(agent), run.table
        agent.controller()
        if table[:2] != stored[:2] or _offers(table) != _offers(stored):
            raise ValueError
        for name, array in agent.get_state().items():
            _check_array(run.agent_state[name], array, untrained[name])


def _offers(table: ValueTable) -> list[tuple[tuple[str, ...], list[bool]]]:
    """Return each state with the actions that it offers. Versions differ in their order of rows."""
    return sorted(zip(table.states, np.isfinite(table.values).tolist(), strict=True))


def _check_array(stored: NDArray[Any], rewritten: NDArray[Any], untrained: NDArray[Any]) -> None:
    alike = (stored.shape, stored.dtype.kind) == (rewritten.shape, rewritten.dtype.kind)
    overflowed = np.isposinf(stored).any() and not np.isposinf(untrained).any()
    if (rewritten.size and not alike) or overflowed or np.isnan(stored).any():
        raise ValueError


def restored_agent(run: Run, project: Project) -> Agent[Any]:
    """Return a separate copy of the run's agent. `project` is the run's own."""
    env, agent = new_learner(project)
    restore(run, env, agent)
    return agent


def greedy_strategy(agent: Agent[Any]) -> Strategy:
    """Return the policy of an agent that learns no more. A network's choices are cached."""
    if not isinstance(agent, NeuralAgent):
        return agent.policy
    return cache(lambda env: cache(agent.policy(env)))


@contextmanager
def blaming_file(run: Run) -> Iterator[None]:
    """Report any fault in using a run's contents as a fault of its file."""
    try:
        yield
    except (LookupError, AttributeError, TypeError, ValueError, OverflowError, RuntimeError):
        problem = "The run's agent does not fit its project. Use a backup, or train it again."
        raise FileError(run.path or "the run", problem) from None
