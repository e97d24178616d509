"""Runs a sweep, and passes on each cell as it ends."""

from contextlib import suppress
from importlib import import_module

from PySide6.QtCore import QObject

from workbench.errors import FileError
from workbench.experiments.sweeps.file import begin_sweep, continue_sweep, load_sweep, stored_sweeps
from workbench.experiments.sweeps.plan import Plan
from workbench.experiments.sweeps.results import Sweep
from workbench.experiments.sweeps.running import check_sweep, fill_sweep
from workbench.gui.jobs.job import Job, Status
from workbench.jobs import Progress, open_pool
from workbench.project import Project


class SweepJob(Job):
    """Its first frame is a sweep of the window's own, to which the later ones are to be added."""

    def __init__(
        self, parent: QObject, what: Plan | Sweep, workers: int | None, scheduler: str | None
    ) -> None:
        super().__init__(parent)
        self._what, self._where = what, (workers, scheduler)

    def work(self) -> None:
        what = self._what
        check_sweep(what if isinstance(what, Plan) else what.plan)
        with open_pool(*self._where) as pool:
            sweep = begin_sweep(what) if isinstance(what, Plan) else continue_sweep(what)
            self.frames.put(sweep.copy())
            fill_sweep(sweep, pool, self.progress, self.frames.put)

    def _yield_to_window(self, progress: Progress) -> None:
        if progress.message:
            self.frames.put(Status(progress.message))
        super()._yield_to_window(progress)


class ListingJob(Job):
    """Reads a project's stored sweeps, newest first."""

    def __init__(self, parent: QObject, project: Project) -> None:
        super().__init__(parent)
        self._project = project
        self.found: list[Sweep] = []

    def work(self) -> None:
        for path in reversed(stored_sweeps(self._project)):
            self.progress.check()
            with suppress(FileError):  # Open… tells what is wrong with it.
                self.found.append(load_sweep(path))
        import_module("scipy.special")  # Or the first interval would hold up the window.
