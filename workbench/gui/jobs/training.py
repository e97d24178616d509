"""Trains an agent and stores the run, however it ends."""

import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import NamedTuple

import numpy as np

from workbench.gui.jobs.job import FRAME_S, Status, SteppedJob
from workbench.jobs import Cancelled, Progress
from workbench.learning.agents.base import Arrays
from workbench.learning.controller import Controller
from workbench.learning.goal_view import GoalView
from workbench.learning.interface import Outcome
from workbench.learning.search.report import SearchReport
from workbench.learning.snapshot import Snapshot
from workbench.project import Project
from workbench.project.store import results_folder
from workbench.training.calls import with_seeds
from workbench.training.checkpointer import Checkpointer
from workbench.training.runs.run import Run, reference_levels
from workbench.training.trainer import Checkpointed, Trainer
from workbench.training.training import Training
from workbench.training.value_table import ValueTable

MOST_LIVE_STATES = 2000
_SNAPSHOT_S, _VALUES_S = 0.12, 0.25  # Between two at full speed. Faster could not be read.
_VALUES_SHARE = 0.03  # Of the worker's time, the most that reading the agent's values may take.


class CurveGrowth(NamedTuple):
    """One seed's episodes and greedy tests since the last frame, or from the start of a stage."""

    seed: int
    episodes: Arrays
    evaluations: Arrays
    is_over: bool


class ModelFrame(NamedTuple):
    """The model in training, and how far that has got."""

    snapshot: Snapshot
    rule: str  # The one that is about to fire, or if that cannot be followed, the latest.
    is_followed: bool  # Whether each decision can be seen.
    title: str
    episode: int  # These two count all seeds.
    planned_episodes: int
    epsilon: float | None


class AgentFrame(NamedTuple):
    """What the agent has learned so far."""

    table: ValueTable
    state: tuple[str, ...] | None  # The one in which the choice was made, when that can be seen.
    greedy: Outcome | None
    reference: Outcome
    levels: dict[str, float]  # Of the reference lines.
    learned_at: int | None
    goals: GoalView | None
    controller: Controller | None
    search: SearchReport | None


@dataclass(frozen=True)
class TrainingFrame:
    """The curves of all seeds, and now and then the first one's model or agent."""

    growth: list[CurveGrowth]
    planned_episodes: int | None  # None for an agent that ends when it is done.
    model: ModelFrame | None
    agent: AgentFrame | None


class _Seeds:
    """Trains several seeds in turns, so that they keep abreast."""

    def __init__(self, trainings: Iterable[Training]) -> None:
        self.trainings = list(trainings)

    @property
    def done(self) -> bool:
        return all(training.done for training in self.trainings)

    def advance(self, seconds: float) -> None:
        min(self.trainings, key=lambda each: (each.done, each.episode)).advance(seconds)

    def step(self) -> None:
        for training in self.trainings:
            if not training.done:
                training.step()


@dataclass(frozen=True)
class Question:
    """The agent waits until the index of one of these actions is put in the job's `answers`."""

    number: int
    snapshot: Snapshot
    actions: tuple[str, ...]


class TrainingJob(SteppedJob, Trainer):
    """Trains so many seeds of a project, or does what is left of a `stored` run or its audit."""

    resumable = True

    def __init__(self, home: Project, stored: Run | None = None, seeds: int = 1) -> None:
        SteppedJob.__init__(self)
        Trainer.__init__(self, self.progress, lambda: results_folder(self.home), stored)
        self.home = home  # Its runs go with this project, which may be saved elsewhere meanwhile.
        self.project = stored.project if stored else home
        self.seeds = 1 if self.project.asks_user else seeds
        self.answers: SimpleQueue[int | None] = SimpleQueue()
        self._questions = 0
        self._sent: dict[Training, tuple[int, int]] = {}  # How many episodes and evaluations.
        self._snapshot_due = self._values_due = 0.0

    def work(self) -> None:
        stored = self._stored
        if stored and not stored.summary.resumable:
            with self.checkpointer() as checkpointer:
                self.audit(stored, checkpointer)
        else:
            self.train(*self._start())

    def _start(self) -> list[Training]:
        stored, project = self._stored, self.project

        def start() -> list[Training]:
            if stored:
                return [Training.resume(stored)]
            return [Training(each) for each in (project, *with_seeds(project, self.seeds)[1:])]

        if project.task.uses("model"):
            return start()
        self.frames.put(Status("Solving the POMDP…"))

        def solve_and_start() -> list[Training]:
            project.environment()  # It refuses what cannot be solved.
            project.task.prepare(self.progress.check)
            return start()

        # Some of its steps cannot be broken off. In a thread of its own, Stop need not wait.
        future = ThreadPoolExecutor(1).submit(solve_and_start)
        while not wait([future], FRAME_S).done and not self.progress.cancelled:
            pass
        if self.progress.cancelled:
            self.frames.put(Status("Stopped before training began."))
            raise Cancelled
        return future.result()

    def _on_progress(self, progress: Progress) -> None:
        """Pausing holds the training only, not the solver or the audit."""
        self._yield_to_window()

    def advance(self, stage: Checkpointed) -> None:
        def publish(is_followed: bool) -> None:
            for training, checkpointer in stage.items():
                checkpointer.save_if_due(training)
            self._publish(is_followed)

        self._sent = dict.fromkeys(stage, (0, 0))
        for training in stage:
            training.ask = partial(self._ask, training)
        self._publish(False, is_whole=True)
        self.drive(_Seeds(stage), publish)
        self._publish(False, is_whole=True)

    def save(self, run: Run, checkpointer: Checkpointer) -> Run:
        self.frames.put(run := checkpointer.save(run))
        return run

    def audit(self, run: Run, checkpointer: Checkpointer, training: Training | None = None) -> Run:
        self.frames.put(Status("Auditing the run…"))
        if (audited := super().audit(run, checkpointer, training)) is run:
            self.frames.put(Status(run.summary.headline))
        return audited

    def _ask(self, training: Training, snapshot: Snapshot, actions: Sequence[str]) -> int | None:
        self._publish(True)
        self._questions += 1
        self.frames.put(Question(self._questions, snapshot, tuple(actions)))
        while not self.progress.cancelled:
            with suppress(Empty):
                return self.answers.get(timeout=FRAME_S)
        return None

    def _publish(self, is_followed: bool, is_whole: bool = False) -> None:
        first, now = next(iter(self._sent)), time.perf_counter()
        is_whole, model, agent = is_whole or is_followed, None, None
        if is_whole or now >= self._snapshot_due:
            model, self._snapshot_due = self._model_frame(first, is_followed), now + _SNAPSHOT_S
        if is_whole or (now >= self._values_due and not model):
            agent = _agent_frame(first, is_followed)
            self._values_due = now + max(_VALUES_S, (time.perf_counter() - now) / _VALUES_SHARE)
        planned = None if first.agent.FINDS_CONDITIONS else first.planned_episodes
        self.frames.put(TrainingFrame(list(map(self._growth, self._sent)), planned, model, agent))

    def _growth(self, training: Training) -> CurveGrowth:
        episodes, tests = self._sent[training]
        self._sent[training] = training.episode, len(training.evaluations["episode"])
        return CurveGrowth(
            training.seed,
            {name: np.array(values[episodes:]) for name, values in training.curves.items()},
            {
                name: np.array(values[tests:])
                for name, values in training.evaluations.items()
                if name == "episode" or name in training.curves
            },
            training.done,
        )

    def _model_frame(self, training: Training, is_followed: bool) -> ModelFrame:
        project, snapshot = training.project, training.snapshot()
        seeds = f"{len(self._sent)} seeds" * (len(self._sent) > 1)
        return ModelFrame(
            snapshot if is_followed else snapshot._replace(choice=""),
            training.firing if is_followed else training.last_fired,
            is_followed,
            ", ".join(filter(None, [project.task_name, project.agent_name, seeds])),
            sum(each.episode for each in self._sent),
            sum(each.planned_episodes for each in self._sent),
            training.agent.epsilon,
        )


def _agent_frame(training: Training, is_followed: bool) -> AgentFrame:
    env = training.env
    return AgentFrame(
        training.values(MOST_LIVE_STATES),
        env.interface.words(env.observation) if is_followed else None,
        training.greedy,
        training.reference,
        reference_levels(training.evaluations, training.reference),
        training.learned_at,
        training.goals(),
        training.controller(),
        training.agent.report(),
    )
