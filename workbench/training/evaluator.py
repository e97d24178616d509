"""Tests an agent now and then in its training, beside the reference, and keeps the results."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from workbench.confidence import standard_error
from workbench.learning.agents.base import Agent
from workbench.learning.environment import ModelEnv
from workbench.learning.evaluation import (
    Policy,
    Work,
    as_reference,
    by_own_rules,
    completed,
    is_solved,
    learned_at,
    measure,
    play,
    solved_since,
)
from workbench.learning.interface import Observation, Outcome
from workbench.learning.pomdp_environment import PomdpEnv
from workbench.learning.snapshot import Snapshot, pomdp_snapshot, take_snapshot
from workbench.project import Project
from workbench.tasks.kept_memory import KeptMemory
from workbench.tasks.pomdp.solver import solve
from workbench.tasks.pomdp.values import Machine, exact_value, random_machine
from workbench.tasks.seeds import evaluation_seed, held_out_seed
from workbench.training.runs.run import MEASURES

MARGIN = 0.02  # A POMDP is solved within this share of the way from random play to the optimum.
_SAMPLED_STEPS = 1000


def evaluator_for(project: Project, env: ModelEnv | PomdpEnv, agent: Agent[Any]) -> "Evaluator":
    """Return the evaluator of an agent that trains in `env`, after its first reference test."""
    evaluator = (
        PomdpEvaluator(project, env, agent)
        if isinstance(env, PomdpEnv)
        else ModelEvaluator(project, env, agent)
    )
    evaluator.reference = evaluator.test_reference(evaluation_seed(evaluator.seed, 0))
    return evaluator


class Evaluator(ABC):
    """Tests an agent beside the reference during training, and keeps the results.

    It has environments and random streams of its own, so it never touches training.

    `greedy` and `reference` are the outcomes of the latest test, or of the final measurement.
    """

    reference: Outcome

    def __init__(self, project: Project, agent: Agent[Any]) -> None:
        self._agent, self.seed = agent, project.settings.training.seed
        self.records: dict[str, array[Any]] = {
            "episode": array("i"),
            "solved": array("b"),
            **{name: array("d") for name in MEASURES},
            **{f"reference_{name}": array("d") for name in MEASURES},
        }
        self.greedy: Outcome | None = None

    @abstractmethod
    def test_agent(self, seed: int) -> Outcome: ...

    @abstractmethod
    def test_reference(self, seed: int) -> Outcome: ...

    @abstractmethod
    def snapshot(self, choice: str) -> Snapshot:
        """Return a picture of the environment in which the agent trains."""

    @property
    def learned_at(self) -> int | None:
        """The episode at which the task was learned, if the final measurement shows that it was."""
        tests = self.records["episode"], self.records["solved"]
        if not (self.greedy and self.greedy.episodes):
            return learned_at(*tests)
        if not is_solved(self.greedy, self.reference):
            return None
        return learned_at(*tests) or solved_since(*tests)

    def test(self, episodes: int) -> Outcome:
        """Test the agent and the reference on the same stimuli and noise."""
        seed = evaluation_seed(self.seed, episodes)
        self.greedy = self.test_agent(seed)
        self.reference = self.test_reference(seed)
        return self.greedy

    def test_and_record(self, episodes: int) -> None:
        greedy, records = self.test(episodes), self.records
        records["episode"].append(episodes)
        records["solved"].append(is_solved(greedy, self.reference))
        for name, own, usual in zip(MEASURES, greedy, self.reference, strict=False):
            records[f"reference_{name}"].append(usual)
            if name in records:
                records[name].append(own)

    @abstractmethod
    def measure(self, episodes: int) -> Work[None]:
        """Replace the last test by means over many episodes, of which that test is the first."""


class ModelEvaluator(Evaluator):
    """Evaluates on a model. The reference is the model as written, with nothing withheld."""

    def __init__(self, project: Project, env: ModelEnv, agent: Agent[Any]) -> None:
        super().__init__(project, agent)
        self._watched, self._problem = env, project.settings.learning
        self._test_env = project.model_environment(like=env.interface)
        self._reference_env = project.model_environment(reference=True, like=env.interface)

    def test_agent(self, seed: int) -> Outcome:
        self._test_env.first_memory = self._watched.memory
        return play(self._test_env, self._agent.policy(self._test_env), seed)

    def test_reference(self, seed: int) -> Outcome:
        env = self._reference_env
        env.first_memory = self._watched.memory
        return as_reference(play(env, env.actr_choice, seed), self._problem, env.has_noise)

    def measure(self, episodes: int) -> Work[None]:
        self.greedy, self.reference = yield from self.means(episodes)

    def means(self, episodes: int) -> Work[tuple[Outcome, Outcome]]:
        """Return the mean outcomes of the agent and the reference after so many episodes."""

        def seed_of(number: int) -> int:
            return evaluation_seed(self.seed, episodes + number)

        env = self._reference_env
        env.first_memory = self._test_env.first_memory = self._watched.memory
        greedy = yield from measure(self._test_env, self._agent.policy, seed_of)
        written = yield from measure(env, by_own_rules, seed_of)
        return greedy, as_reference(written, self._problem, env.has_noise)

    def snapshot(self, choice: str) -> Snapshot:
        return take_snapshot(self._watched.simulation, self._watched.presenter, choice)


class PomdpEvaluator(Evaluator):
    """Evaluates on a POMDP, beside the solver. Returns are exact; the rest is from one episode."""

    def __init__(self, project: Project, env: PomdpEnv, agent: Agent[Any]) -> None:
        super().__init__(project, agent)
        self._watched, pomdp = env, env.pomdp
        self._test_env = PomdpEnv(pomdp, env.step_cap)
        self._value, self._gap = solve(pomdp).value(pomdp.start), solve(pomdp).gap
        lead = max(0, self._value - exact_value(pomdp, random_machine(pomdp)))
        self._margin = MARGIN * lead + 1e-9 * abs(self._value)  # All policies may be equal.
        self._valued: tuple[Machine, float] | None = None

    def test_agent(self, seed: int) -> Outcome:
        env = self._test_env
        seen: list[Observation] = [(code,) for code in range(env.interface.sizes[0])]
        machine = self._agent.machine(env, first=seen[-1], later=seen[:-1])
        # A policy seldom changes from one test to the next.
        if not self._valued or not all(map(np.array_equal, machine, self._valued[0])):
            self._valued = machine, exact_value(env.pomdp, machine)
        return play(env, self._agent.policy(env), seed)._replace(total_reward=self._valued[1])

    def test_reference(self, seed: int) -> Outcome:
        sample = play(self._test_env, self._test_env.advice, seed)
        return sample._replace(total_reward=self._value, margin=self._margin, gap=self._gap)

    @property
    def learned_at(self) -> int | None:
        """Every test is exact, so the final measurement adds nothing to the verdict."""
        return learned_at(self.records["episode"], self.records["solved"])

    def measure(self, episodes: int) -> Work[None]:
        assert self.greedy
        self.greedy = yield from self._sampled(self.greedy, self._agent.policy, episodes)
        self.reference = yield from self._sampled(self.reference, lambda env: env.advice, episodes)

    def _sampled(
        self, first: Outcome, policy: Callable[[PomdpEnv], Policy], at: int
    ) -> Work[Outcome]:
        """Return a test's outcome with the mean steps and accuracy of it and further episodes."""
        outcomes, steps, env = [first], first.steps, self._test_env
        while steps < _SAMPLED_STEPS or len(outcomes) < 2:
            outcomes.append(play(env, policy(env), evaluation_seed(self.seed, at + len(outcomes))))
            steps += outcomes[-1].steps
            yield
        accuracies = [outcome.accuracy for outcome in outcomes]
        return first._replace(
            steps=round(steps / len(outcomes)),
            accuracy=float(np.mean(accuracies)),
            accuracy_error=standard_error(accuracies),
            episodes=len(outcomes),
        )

    def snapshot(self, choice: str) -> Snapshot:
        return pomdp_snapshot(self._watched, choice)


def held_out_accuracy(
    project: Project,
    agent: Agent[Any],
    check_in: Callable[[], None] = lambda: None,
    memory: KeptMemory | None = None,
) -> float | None:
    """Return the greedy policy's accuracy in episodes that are made of held-out trials.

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
