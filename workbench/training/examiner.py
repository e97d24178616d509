"""All that differs between training on an ACT-R model and training on a POMDP."""

from functools import cached_property
from typing import Any, Protocol

import numpy as np

from workbench.learning.agents.base import Agent
from workbench.learning.environment import ModelEnv
from workbench.learning.evaluation import Work, as_reference, by_own_rules, measure, play
from workbench.learning.interface import Observation, Outcome
from workbench.learning.pomdp_environment import PomdpEnv
from workbench.learning.snapshot import Snapshot, pomdp_snapshot, take_snapshot
from workbench.project import Project
from workbench.tasks.pomdp.pbvi import solve
from workbench.tasks.pomdp.values import Machine, exact_value, random_machine
from workbench.tasks.seeds import evaluation_seed

MARGIN = 0.02  # A POMDP is solved within this share of the way from random play to the optimum.


class Examiner(Protocol):
    """Watches an environment in training, and tests policies in environments of its own."""

    def greedy(self, agent: Agent[Any], seed: int) -> Outcome: ...
    def reference(self, seed: int) -> Outcome: ...
    def measure(
        self, agent: Agent[Any], seed: int, episodes: int
    ) -> Work[tuple[Outcome, Outcome] | None]:
        """Return the means of both after so many episodes, or None if one test says all."""

    def snapshot(self, choice: str) -> Snapshot: ...


def examiner_of(env: ModelEnv | PomdpEnv, project: Project) -> Examiner:
    return PomdpExaminer(env) if isinstance(env, PomdpEnv) else ModelExaminer(env, project)


class ModelExaminer:
    def __init__(self, env: ModelEnv, project: Project) -> None:
        self._watched, self._problem = env, project.settings.learning
        self._test_env = project.model_environment(like=env.interface)
        self._reference_env = project.model_environment(reference=True, like=env.interface)

    def greedy(self, agent: Agent[Any], seed: int) -> Outcome:
        self._test_env.first_memory = self._watched.memory
        return play(self._test_env, agent.policy(self._test_env), seed)

    def reference(self, seed: int) -> Outcome:
        env = self._reference_env
        env.first_memory = self._watched.memory
        return as_reference(play(env, env.actr_choice, seed), self._problem, env.has_noise)

    def measure(self, agent: Agent[Any], seed: int, episodes: int) -> Work[tuple[Outcome, Outcome]]:
        def seed_of(number: int) -> int:
            return evaluation_seed(seed, episodes + number)

        env = self._reference_env
        env.first_memory = self._test_env.first_memory = self._watched.memory
        greedy = yield from measure(self._test_env, agent.policy, seed_of)
        written = yield from measure(env, by_own_rules, seed_of)
        return greedy, as_reference(written, self._problem, env.has_noise)

    def snapshot(self, choice: str) -> Snapshot:
        return take_snapshot(self._watched.simulation, self._watched.presenter, choice)


class PomdpExaminer:
    """An outcome's return is the exact expected one. The rest of it is from one sample episode."""

    def __init__(self, env: PomdpEnv) -> None:
        self._watched, self._pomdp = env, env.pomdp
        self._test_env = PomdpEnv(env.pomdp, env.step_cap)
        self._valued: tuple[Machine, float] | None = None

    def greedy(self, agent: Agent[Any], seed: int) -> Outcome:
        env = self._test_env
        seen: list[Observation] = [(code,) for code in range(env.interface.sizes[0])]
        value = self._value(agent.machine(env, first=seen[-1], later=seen[:-1]))
        return play(env, agent.policy(env), seed)._replace(total_reward=value)

    def _value(self, machine: Machine) -> float:
        """A policy seldom changes from one test to the next."""
        if not self._valued or not all(map(np.array_equal, machine, self._valued[0])):
            self._valued = machine, exact_value(self._pomdp, machine)
        return self._valued[1]

    def reference(self, seed: int) -> Outcome:
        sample = play(self._test_env, self._test_env.advice, seed)
        return sample._replace(total_reward=self._optimum, margin=self._margin)

    def measure(self, agent: Agent[Any], seed: int, episodes: int) -> Work[None]:
        yield from ()

    @cached_property
    def _optimum(self) -> float:
        return solve(self._pomdp).value(self._pomdp.start)

    @cached_property
    def _margin(self) -> float:
        return MARGIN * abs(self._optimum - exact_value(self._pomdp, random_machine(self._pomdp)))

    def snapshot(self, choice: str) -> Snapshot:
        return pomdp_snapshot(self._watched, choice)
