"""The training loop: through each stage of a curriculum, in batches, with storing and auditing."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from workbench.jobs import Cancelled, Progress
from workbench.project import Project
from workbench.training.audit.auditing import audit_run
from workbench.training.checkpointer import Checkpointer
from workbench.training.runs.run import Run
from workbench.training.training import Training

BATCH_SECONDS = 0.05


def run_curriculum(training: Training, run_stage: Callable[[Training], Run | None]) -> Training:
    """Give each stage to `run_stage`, and return the last one, or the first that is unfinished.

    If `run_stage` stores the stage, it returns the run, whose file the next stage will name.
    """
    while following := training.next_stage(run_stage(training)):
        training = following
    return training


def train_stage(training: Training, progress: Progress) -> None:
    """Train to the end of a stage, in batches."""
    while not training.done:
        progress.update(training.episodes_in_all)
        training.advance(BATCH_SECONDS)


def trained(project: Project, progress: Progress) -> Training:
    """Return the last stage of a project's training, finished. Nothing is stored or audited."""
    return run_curriculum(Training(project), partial(train_stage, progress=progress))


class Trainer:
    """Trains, stores and audits each stage. The window's own subclass also shows them.

    `folder` returns where the runs go, and with None they are not stored. `stored` is the run
    that is being resumed. A stage that is cancelled or fails is stored as far as it got.
    """

    def __init__(
        self, progress: Progress, folder: Callable[[], Path] | None, stored: Run | None = None
    ) -> None:
        self.progress, self._folder, self._stored = progress, folder, stored

    def train(self, training: Training) -> list[Run]:
        """Return the run of each stage from this one on."""
        runs = []

        def run_stage(stage: Training) -> Run:
            with self.checkpointer() as checkpointer:
                runs.append(self.audit(self._trained(stage, checkpointer), checkpointer, stage))
            return runs[-1]

        run_curriculum(training, run_stage)
        return runs

    def checkpointer(self) -> Checkpointer:
        """Return the checkpointer for the next run."""
        stored, self._stored = self._stored, None
        return Checkpointer(self._folder, stored)

    def advance(self, training: Training, checkpointer: Checkpointer) -> None:
        """Train to the end of a stage."""

        def between_batches(batches: Progress) -> None:
            self.progress.update(batches.done)
            checkpointer.save_if_due(training)

        train_stage(training, Progress(between_batches))

    def save(self, run: Run, checkpointer: Checkpointer) -> Run:
        return checkpointer.save(run)

    def audit(self, run: Run, checkpointer: Checkpointer, training: Training | None = None) -> Run:
        """Add the audit to a run. Even a stopped run gets one, unless in a hurry."""
        project = training.project if training else None
        audited = audit_run(run, self.progress.wrapping_up(), project)
        return run if audited is run else self.save(audited, checkpointer)

    def _trained(self, training: Training, checkpointer: Checkpointer) -> Run:
        try:
            with suppress(Cancelled):
                self.advance(training, checkpointer)
        except BaseException as error:
            # Ctrl+C in a script may break an episode off, so only a checkpoint can be resumed.
            if isinstance(error, Exception) or not checkpointer.has_checkpoint:
                self.save(training.result(), checkpointer)
            raise
        self.progress.done = training.episodes_in_all
        return self.save(training.result(), checkpointer)  # Before the audit, which takes a while.
