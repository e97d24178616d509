"""The training loop: through each stage of a curriculum, in batches, with storing and auditing."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from workbench.jobs import Cancelled, Progress
from workbench.jobs.progress import BATCH_SECONDS
from workbench.project import Project
from workbench.training.audit.auditing import audit_run
from workbench.training.checkpointer import Checkpointer
from workbench.training.runs.run import Run
from workbench.training.training import Training

Checkpointed = dict[Training, Checkpointer]  # One stage of each seed that is being trained.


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

    def train(self, *trainings: Training) -> list[Run]:
        """Return the run of each stage from this one on. Several seeds go through each together."""
        runs: list[Run] = []
        while trainings:
            with ExitStack() as stack:
                stage = {each: stack.enter_context(self.checkpointer()) for each in trainings}
                pairs = zip(self._trained(stage), trainings, strict=True)
                audited = [self.audit(run, stage[each], each) for run, each in pairs]
            runs += audited
            trainings = tuple(filter(None, map(Training.next_stage, trainings, audited)))
        return runs

    def checkpointer(self) -> Checkpointer:
        """Return the checkpointer for the next run."""
        stored, self._stored = self._stored, None
        return Checkpointer(self._folder, stored)

    def advance(self, stage: Checkpointed) -> None:
        """Train to the end of a stage."""
        for training, checkpointer in stage.items():
            while not training.done:
                self.progress.update(training.episodes_in_all)
                checkpointer.save_if_due(training)
                training.advance(BATCH_SECONDS)

    def save(self, run: Run, checkpointer: Checkpointer) -> Run:
        return checkpointer.save(run)

    def audit(self, run: Run, checkpointer: Checkpointer, training: Training | None = None) -> Run:
        """Add the audit to a run. Even a stopped run gets one, unless in a hurry."""
        project = training.project if training else None
        audited = audit_run(run, self.progress.wrapping_up(), project)
        return run if audited is run else self.save(audited, checkpointer)

    def _trained(self, stage: Checkpointed) -> list[Run]:
        try:
            with suppress(Cancelled):
                self.advance(stage)
        except BaseException as error:
            for training, checkpointer in stage.items():
                # Ctrl+C in a script may break an episode off, so only a checkpoint can be resumed.
                if isinstance(error, Exception) or not checkpointer.has_checkpoint:
                    self.save(training.result(), checkpointer)
            raise
        self.progress.done = sum(training.episodes_in_all for training in stage)
        # They are stored before the audit, which takes a while.
        return [self.save(each.result(), checkpointer) for each, checkpointer in stage.items()]
