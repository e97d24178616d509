"""One simulated participant after another, each a fresh model with a seed of its own."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby
from typing import Any, NamedTuple

from workbench.engine.clock import ms
from workbench.engine.simulation import TIME_LIMIT
from workbench.errors import SimulationError, WorkbenchError
from workbench.jobs import Progress
from workbench.learning.agents.base import Agent
from workbench.learning.environment import ModelEnv
from workbench.learning.interface import Dimension, Interface
from workbench.project import Project
from workbench.project.plain_run import CHECK_MS
from workbench.tasks.measuring import Tallies, measure_participant, measures_of, missed_responses
from workbench.tasks.people import Row
from workbench.tasks.seeds import REPORTED, participant_seed
from workbench.training.restoring import new_learner, restore
from workbench.training.runs.run import Run

_STRIDE_STEPS = 50
_LONG_SILENCE = 5  # So many last trials with no response may be a stall, even if rules still fire.


class Stall(NamedTuple):
    """Where a participant ceased to respond for good."""

    participant: int
    trial: int | None  # The first with no response. None if it was not recorded.
    seconds: float  # A model time at which it is seen to be stuck.


class Participant(NamedTuple):
    """What one participant did, packed for the way back from a worker."""

    tallies: list[Tallies]  # For each measure.
    excluded: dict[str, int]  # Rows that the exclusions left out, by reason.
    asked: int  # Rows on which a response was due,
    missed: int  # and those of them that had none.
    finished: bool  # Whether it got to the end of the task.
    stall: Stall | None
    columns: tuple[str, ...]
    rows: list[tuple[Any, ...]]  # Only the reported group keeps these.


class Participants:
    """Simulates participants, who choose rules as ACT-R does, or as the agent of a `run` would.

    What one does depends only on the project's seed, its group and its number. With `patient`,
    no screen times out while the model is still working on its response.
    """

    def __init__(self, project: Project, run: Run | None = None, patient: bool = False) -> None:
        self._seed, self._measures = project.settings.training.seed, measures_of(project.model_task)
        self._people, self._columns = project.model_task.people, project.model_task.columns()
        self._limit_ms = ms(project.settings.experiment.time_limit)
        if run:
            self._trained = TrainedParticipants(project, run)
        self.model = self._trained.env if run else project.on_task()
        self.model.presenter.is_patient = patient
        self._strides = self._by_agent if run else self._by_own_rules

    def rows(self, group: int, number: int, progress: Progress) -> list[Row]:
        """Let one participant do the task, count it in `progress`, and return its trials."""
        progress.check()
        try:
            for _ in self._strides(participant_seed(self._seed, group, number)):
                progress.check()
        except SimulationError as error:
            raise SimulationError(f"Participant {number}: {error}") from None
        progress.done += 1
        presenter = self.model.presenter
        presenter.hand_in()
        rows = list(presenter.rows())
        for row in rows:
            row["participant"] = number
        return rows

    def simulate(self, group: int, number: int, progress: Progress) -> Participant:
        """Let one participant do the task, and sum up what it did."""
        rows, presenter = self.rows(group, number, progress), self.model.presenter
        missed, kept = missed_responses(rows), rows if group == REPORTED else []
        columns = tuple(dict.fromkeys(chain(self._columns, *kept)))
        return Participant(
            *measure_participant(self._measures, self._people, rows, missed),
            len(missed) - missed.count(None),
            missed.count(True),
            presenter.is_over,
            self._stall(number, rows, missed),
            columns,
            [tuple(map(row.get, columns)) for row in kept],
        )

    def _stall(
        self, number: int, rows: Sequence[Row], missed: Sequence[bool | None]
    ) -> Stall | None:
        """Tell a model that is stuck from one that is only slow, or fails now and then.

        It is stuck if the task waits for it in vain, if its last trial went by without a rule
        firing, or if it was silent at the end for far longer than ever before.
        """
        model = self.model
        if True not in missed and model.presenter.is_over:
            return None
        fired_s = model.procedural.fired_ms / 1000
        due = [(row, miss) for row, miss in zip(rows, missed, strict=True) if miss is not None]
        silences = [[row for row, _ in run] for miss, run in groupby(due, lambda d: d[1]) if miss]
        last = silences.pop() if due and due[-1][1] else []
        trial = last[0]["trial"] if last else None
        if not model.presenter.is_over:
            return Stall(number, trial, model.simulation.time) if model.clock.is_idle() else None
        onsets = [row["onset"] for row in last if isinstance(row.get("onset"), float)]
        if onsets and fired_s < onsets[-1]:
            return Stall(number, trial, next(onset for onset in onsets if onset > fired_s))
        if len(last) >= _LONG_SILENCE and len(last) > 2 * max(map(len, silences), default=0):
            return Stall(number, trial, onsets[1] if onsets[1:] else fired_s)
        return None

    def _by_own_rules(self, seed: int) -> Iterator[None]:
        presenter = self.model.presenter
        self.model.reseed(seed)
        self.model.start()
        for until in range(CHECK_MS, self._limit_ms + CHECK_MS, CHECK_MS):
            if presenter.advance(min(until, self._limit_ms)) != TIME_LIMIT or presenter.is_over:
                return
            yield

    def _by_agent(self, seed: int) -> Iterator[None]:
        for step, _ in enumerate(self._trained.choices(seed), 1):
            if step % _STRIDE_STEPS == 0:
                yield


class TrainedParticipants:
    """A run's agent on the project's task, with no exploring and no step cap.

    If memory was kept in training, each participant starts with the memory that training left.
    """

    def __init__(self, project: Project, run: Run) -> None:
        self._limit_ms = ms(project.settings.experiment.time_limit)
        self.agent, trained_env, project = _trained(project, run)
        self.env = project.model_environment(like=self.agent.interface)
        self.env.step_cap = sys.maxsize
        self.env.first_memory = memory = trained_env.first_memory
        chunks = [list(env.simulation.memory.named) for env in (trained_env, self.env)]
        if memory and chunks[0] != chunks[1]:  # Kept memory knows the model's chunks by position.
            problem = "That agent's kept memory is of a model with other chunks."
            raise WorkbenchError(f"{problem} Train it again, or choose another run.")
        self._limit_ms += memory.time_ms if memory else 0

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


def _trained(project: Project, run: Run) -> tuple[Agent[Any], ModelEnv, Project]:
    """Return the run's agent, ready for `project`; the run's environment; and `project` with it."""
    original = replace(run.project, trusted=project.trusted | run.trusted)
    if original.needs_trust and type(original.task) is type(project.task):
        # Any program gives the same features.
        original = original.replaced({("tasks", original.task_name): project.task})
    if not original.task.uses("model"):
        problem = f"That agent was trained on a {original.task.TITLE}."
        raise WorkbenchError(f"{problem} Choose a run of this model.")
    env, trained = new_learner(original)
    assert isinstance(env, ModelEnv)
    restore(run, env, trained)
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
        return trained, env, project
    agent.carry_over(trained)  # This task shows what that one did not.
    return agent, env, project


def _shape(interface: Interface) -> tuple[object, ...]:
    return interface.actions, [dimension.name for dimension in interface.dimensions]


def _covers(then: Dimension, now: Dimension) -> bool:
    """Whether it has the same words, and spare codes if not all of them are known beforehand."""
    has_room = len(now.words) == now.size or len(then.words) < then.size
    return has_room and set(now.words) <= set(then.words)
