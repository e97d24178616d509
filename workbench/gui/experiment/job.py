"""A simulation or a fit, away from the window's thread."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject

from workbench.errors import SettingError, WorkbenchError
from workbench.gui.jobs.call import CallJob
from workbench.jobs import Progress, open_pool
from workbench.project import Project
from workbench.training.runs.file import load_run


class ExperimentJob(CallJob):
    """`call` is `simulate_participants` or `fit_parameters`."""

    def __init__(
        self,
        parent: QObject,
        title: str,
        call: Callable[..., Any],
        project: Project,
        run: Path | None,
    ) -> None:
        def work(progress: Progress) -> Any:
            try:
                with open_pool() as pool:
                    return call(project, pool, progress, load_run(run) if run else None)
            except SettingError as error:  # It is not one of those on the Learning page.
                raise WorkbenchError(str(error)) from None

        super().__init__(parent, title, work)
        self.project, self.run_file = project, run
