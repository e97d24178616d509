"""Trains an agent and stores the run, however it ends."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue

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
from workbench.training.checkpointer import Checkpointer
from workbench.training.runs.run import Run, reference_levels
from workbench.training.trainer import Checkpointed, Trainer
from workbench.training.training import Training
from workbench.training.value_table import ValueTable

MOST_LIVE_STATES = 2000
_TABLE_SHARE = 0.05  # Of the worker's time, the most that reading the agent's values may take.


@dataclass(frozen=True)
class TrainingFrame:
    snapshot: Snapshot
    episode: int
    planned_episodes: int
    epsilon: float | None
    new_episodes: Arrays  # The curves since the last frame, or from the start of a stage.
    table: ValueTable | None
    state: tuple[str, ...] | None  # The one in which the choice was made, when that can be seen.
    greedy: Outcome | None
    reference: Outcome
    levels: dict[str, float]  # Of the reference lines.
    title: str
    controller: Controller | None
    goals: GoalView | None
    search: SearchReport | None


@dataclass(frozen=True)
class Question:
    """The agent waits until the index of one of these actions is put in the job's `answers`."""

    number: int
    snapshot: Snapshot
    actions: tuple[str, ...]


class TrainingJob(SteppedJob, Trainer):
    """Given a `stored` run, it does what is left of that: training, later stages or the audit."""

    resumable = True

    def __init__(self, home: Project, stored: Run | None = None) -> None:
        SteppedJob.__init__(self)
        Trainer.__init__(self, self.progress, lambda: results_folder(self.home), stored)
        self.home = home  # Its runs go with this project, which may be saved elsewhere meanwhile.
        self._project = home
        self.answers: SimpleQueue[int | None] = SimpleQueue()
        self._questions = self._sent = 0
        self._next_table = 0.0

    def work(self) -> None:
        stored = self._stored
        if stored and not stored.summary.resumable:
            with self.checkpointer() as checkpointer:
                self.audit(stored, checkpointer)
        else:
            self.train(self._start())

    def _start(self) -> Training:
        stored = self._stored
        project = stored.project if stored else self._project
        start = partial(Training.resume, stored) if stored else partial(Training, project)
        if project.task.uses("model"):
            return start()
        self.frames.put(Status("Solving the POMDP…"))

        def solve_and_start() -> Training:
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
        ((training, checkpointer),) = stage.items()

        def publish(followed: bool) -> None:
            checkpointer.save_if_due(training)
            self._publish(training, followed)

        self._sent = 0
        training.ask = partial(self._ask, training)
        self.drive(training, publish)
        self._publish(training, False)

    def save(self, run: Run, checkpointer: Checkpointer) -> Run:
        self.frames.put(run := checkpointer.save(run))
        return run

    def audit(self, run: Run, checkpointer: Checkpointer, training: Training | None = None) -> Run:
        self.frames.put(Status("Auditing the run…"))
        if (audited := super().audit(run, checkpointer, training)) is run:
            self.frames.put(Status(run.summary.headline))
        return audited

    def _ask(self, training: Training, snapshot: Snapshot, actions: Sequence[str]) -> int | None:
        self._publish(training, True)
        self._questions += 1
        self.frames.put(Question(self._questions, snapshot, tuple(actions)))
        while not self.progress.cancelled:
            with suppress(Empty):
                return self.answers.get(timeout=FRAME_S)
        return None

    def _publish(self, training: Training, followed: bool) -> None:
        new = {name: np.array(values[self._sent :]) for name, values in training.curves.items()}
        self._sent = training.episode
        table = controller = None
        start = time.perf_counter()
        if followed or start >= self._next_table:
            table = training.values(MOST_LIVE_STATES)
            controller = training.controller()
            self._next_table = start + (time.perf_counter() - start) / _TABLE_SHARE
        project, env = training.project, training.env
        frame = TrainingFrame(
            training.snapshot(),
            training.episode,
            training.planned_episodes,
            training.agent.epsilon,
            new,
            table,
            env.interface.words(env.observation) if followed else None,
            training.greedy,
            training.reference,
            reference_levels(training.evaluations, training.reference),
            ", ".join(filter(None, [project.task_name, project.agent_name])),
            controller,
            training.goals(),
            training.agent.report(),
        )
        self.frames.put(frame)
