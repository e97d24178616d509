"""One simulated participant after another, each a fresh model with a seed of its own."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from workbench.engine.clock import ms
from workbench.engine.simulation import TIME_LIMIT
from workbench.errors import SimulationError, WorkbenchError
from workbench.jobs import Progress
from workbench.learning.agents.base import Agent
from workbench.learning.interface import Dimension, Interface
from workbench.project import Project
from workbench.project.plain_run import CHECK_MS
from workbench.tasks.records import Row
from workbench.tasks.seeds import participant_seed
from workbench.training.restoring import new_learner, restored_agent
from workbench.training.runs.run import Run

_STRIDE_STEPS = 50


class Participant(NamedTuple):
    rows: list[Row]
    finished: bool  # Whether it got to the end of the task.


class Participants:
    """They choose rules as ACT-R does, or with a `run`, as its agent would without exploring.

    What one does depends only on the project's seed, its group and its number.
    """

    def __init__(self, project: Project, run: Run | None = None) -> None:
        self._seed = project.settings.training.seed
        self._limit_ms = ms(project.settings.experiment.time_limit)
        if run:
            self._trained = TrainedParticipants(project, run)
        self.model = self._trained.env if run else project.on_task()
        self._strides = self._by_agent if run else self._by_own_rules

    def simulate(self, group: int, number: int, progress: Progress) -> Participant:
        try:
            for _ in self._strides(participant_seed(self._seed, group, number)):
                progress.check()
        except SimulationError as error:
            raise SimulationError(f"Participant {number}: {error}") from None
        presenter = self.model.presenter
        presenter.hand_in()
        return Participant(list(presenter.rows()), presenter.is_over)

    def _by_own_rules(self, seed: int) -> Iterator[None]:
        simulation, presenter = self.model.simulation, self.model.presenter
        self.model.reseed(seed)
        self.model.start()
        for until in range(CHECK_MS, self._limit_ms + CHECK_MS, CHECK_MS):
            if simulation.advance(min(until, self._limit_ms)) != TIME_LIMIT or presenter.is_over:
                return
            yield

    def _by_agent(self, seed: int) -> Iterator[None]:
        for step, _ in enumerate(self._trained.choices(seed), 1):
            if step % _STRIDE_STEPS == 0:
                yield


class TrainedParticipants:
    """A run's agent on the project's task, with no exploring and no step cap."""

    def __init__(self, project: Project, run: Run) -> None:
        self._limit_ms = ms(project.settings.experiment.time_limit)
        self.agent, project = _trained(project, run)
        self.env = project.model_environment(like=self.agent.interface)
        self.env.step_cap = sys.maxsize

    def choices(self, seed: int) -> Iterator[int]:
        """Do the task once, yielding each choice before it is taken."""
        env = self.env
        observation, _ = env.reset(seed=seed)
        policy = self.agent.policy(env)
        while True:
            yield (action := policy(observation))
            observation, _, ended, _, _ = env.step(action)
            if ended or env.presenter.is_over or env.simulation.clock.now > self._limit_ms:
                return


def _trained(project: Project, run: Run) -> tuple[Agent[Any], Project]:
    """The run's agent, made ready for the project as it now is, and the project with that agent."""
    original = replace(run.project, trusted=project.trusted | run.trusted)
    if original.needs_trust and project.task.code:  # Any program gives the same features.
        original = original.with_task({"python": project.task.code})
    if not original.task.uses("model"):
        problem = f"That agent was trained on a {original.task.TITLE}."
        raise WorkbenchError(f"{problem} Choose a run of this model.")
    trained = restored_agent(run, original)
    project = replace(project, trusted=original.trusted).replaced(
        {
            ("learning",): original.settings.learning,
            ("agents",): original.settings.agents,
            ("training", "agent"): original.agent_name,
        }
    )
    _, agent = new_learner(project)
    old, new = trained.interface, agent.interface
    new.set_added(old.added)
    if _shape(old) != _shape(new):
        problem = "That agent was trained when the model had other rules."
        raise WorkbenchError(f"{problem} Train it again, or choose another run.")
    if all(map(_covers, old.dimensions, new.dimensions)):
        return trained, project
    agent.carry_over(trained)  # This task shows what that one did not.
    return agent, project


def _shape(interface: Interface) -> tuple[object, ...]:
    return interface.actions, [dimension.name for dimension in interface.dimensions]


def _covers(then: Dimension, now: Dimension) -> bool:
    """Whether it has the same words, and spare codes if not all of them are known beforehand."""
    has_room = len(now.words) == now.size or len(then.words) < then.size
    return has_room and set(now.words) <= set(then.words)
