"""Work in a worker thread. A job never touches a widget: it leaves frames in a queue."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from queue import SimpleQueue
from threading import Event
from typing import Any, Protocol

import numpy as np
from PySide6.QtCore import QObject, QThread

from workbench.engine import TraceLine
from workbench.gui.heartbeat import Heartbeat
from workbench.learning.agents.base import Arrays
from workbench.learning.interface import Outcome
from workbench.project import Project
from workbench.studies.plain_run import PlainRun
from workbench.studies.run import Run
from workbench.studies.run_file import save_run, store_run
from workbench.studies.snapshot import Snapshot
from workbench.studies.training import Training
from workbench.studies.value_table import ValueTable, value_table

FRAME_S = 0.03
MOST_LIVE_STATES = 2000
MOST_TRACE_LINES = 20_000
_BATCH_S = 0.001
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
    title: str


@dataclass(frozen=True)
class RunFrame:
    snapshot: Snapshot
    lines: list[TraceLine]
    reason: str


class Work(Protocol):
    @property
    def done(self) -> bool: ...
    def advance(self, seconds: float) -> None: ...
    def step(self) -> None: ...


class Job(QThread):
    """The window sets the flags, and the worker polls them between batches."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.frames: SimpleQueue[Any] = SimpleQueue()
        self.error: Exception | None = None
        self.heartbeat = Heartbeat(self)
        self.paused = False
        self.closing = False  # Set when only what must not be lost is worth waiting for.
        self.rate = math.inf  # Decisions a second.
        self._steps: deque[None] = deque()
        self._nudged = Event()

    def run(self) -> None:
        try:
            self.work()
        except Exception as error:  # Otherwise the user would never hear of it.
            self.error = error

    def work(self) -> None:
        raise NotImplementedError

    def set_pace(self, rate: float, paused: bool) -> None:
        self.rate, self.paused = rate, paused
        self._nudged.set()

    def request_step(self) -> None:
        self._steps.append(None)
        self._nudged.set()

    def stop(self) -> None:
        self.requestInterruption()
        self._nudged.set()

    def drive(self, work: Work, publish: Callable[[bool], None]) -> None:
        """Advance at the chosen pace. `publish` is told whether each decision can be seen."""
        next_frame = 0.0
        while not work.done:
            self._nudged.clear()
            if self.isInterruptionRequested():
                return
            rate = self.rate
            if self._steps:
                self._steps.pop()
                work.step()
                publish(True)
            elif self.paused:
                publish(True)
                self._nudged.wait()
            elif rate < math.inf:
                steps = max(1, round(rate * FRAME_S))
                for _ in range(steps):
                    if not work.done:
                        work.step()
                publish(steps == 1)
                self._nudged.wait(steps / rate)
            else:
                work.advance(_BATCH_S)
                if (now := time.perf_counter()) >= next_frame:
                    next_frame = now + FRAME_S / 2  # So that every redraw finds a new one.
                    publish(False)
                self.heartbeat.wait_if_late()


class PlainJob(Job):
    """Runs the model by its own rules."""

    def __init__(self, parent: QObject, project: Project) -> None:
        super().__init__(parent)
        self._project = project

    def work(self) -> None:
        lines: deque[TraceLine] = deque(maxlen=MOST_TRACE_LINES)
        project = self._project
        seed = None if project.program().params.seed else project.settings.training.seed
        run = PlainRun(project, seed=seed, trace=lines.append)

        def publish(_: bool) -> None:
            self.frames.put(RunFrame(run.snapshot(), list(lines), run.reason))
            lines.clear()

        try:
            self.drive(run, publish)
            if not run.done:
                run.stop()
        finally:
            publish(True)


class TrainingJob(Job):
    """Trains an agent and stores the run, however it ends."""

    def __init__(self, parent: QObject, home: Project, stopped: Run | None = None) -> None:
        super().__init__(parent)
        self.home = home  # Its runs go with this project, which may be saved elsewhere meanwhile.
        self._project, self._stopped = home, stopped
        self._sent = 0
        self._next_table = 0.0

    def work(self) -> None:
        training = Training.resume(self._stopped) if self._stopped else Training(self._project)
        try:
            self.drive(training, lambda followed: self._publish(training, followed))
            self._publish(training, False)
        finally:
            self._store(training.result())

    def _store(self, run: Run) -> None:
        resumed = self._stopped and self._stopped.path
        self.frames.put(save_run(run, resumed) if resumed else store_run(run, self.home))

    def _publish(self, training: Training, followed: bool) -> None:
        new = {name: np.array(values[self._sent :]) for name, values in training.curves.items()}
        self._sent = training.episode
        table, start = None, time.perf_counter()
        if followed or start >= self._next_table:
            table = value_table(training.agent, MOST_LIVE_STATES)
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
            ", ".join(filter(None, [project.task_name, project.agent_name])),
        )
        self.frames.put(frame)
