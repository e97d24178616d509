"""Runs the model by its own rules."""

from collections import deque
from dataclasses import dataclass

from PySide6.QtCore import QObject

from workbench.engine import TraceLine
from workbench.gui.jobs.job import Job
from workbench.project import Project
from workbench.studies.goal_view import GoalView, goal_view
from workbench.studies.plain_run import PlainRun
from workbench.studies.snapshot import Snapshot

MOST_TRACE_LINES = 20_000


@dataclass(frozen=True)
class RunFrame:
    snapshot: Snapshot
    lines: list[TraceLine]
    reason: str
    goals: GoalView | None


class PlainJob(Job):
    def __init__(self, parent: QObject, project: Project) -> None:
        super().__init__(parent)
        self._project = project

    def work(self) -> None:
        lines: deque[TraceLine] = deque(maxlen=MOST_TRACE_LINES)
        project = self._project
        seed = None if project.program().params.seed else project.settings.training.seed
        run = PlainRun(project, seed=seed, trace=lines.append)

        def publish(_: bool) -> None:
            self.frames.put(
                RunFrame(run.snapshot(), list(lines), run.reason, goal_view(run.simulation))
            )
            lines.clear()

        try:
            self.drive(run, publish)
            if not run.done:
                run.stop()
        finally:
            publish(True)
