"""Reads large texts in another process. A thread would hold the interpreter, and stall typing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject

from workbench.gui.jobs.job import Callback, Job, JobQueue
from workbench.jobs import Progress
from workbench.jobs.local import LocalPool
from workbench.project import Project

LARGE = 200_000  # Characters. A shorter text is read at once, within a few frames.


class LargeTextQueue(JobQueue):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pool = LocalPool(1, attempts=2)  # Its process starts with the first large text.

    def call(
        self,
        key: str,
        function: Callable[[Project], Any],
        project: Project,
        then: Callback,
        on_error: Callback,
        title: str = "",
    ) -> None:
        """Call `function(project)`, at once if it is small, in place of any call with that key."""
        self.discard(key)
        if max(len(project.model), len(project.text)) >= LARGE:
            in_pool = partial(
                self._pool.map, partial(_call, function), [replace(project, source="")]
            )
            self.submit(Job(in_pool, title), lambda results: then(results[0]), on_error, key)
            return
        try:
            result = function(project)
        except Exception as error:
            on_error(error)
        else:
            then(result)

    def stop_and_wait(self) -> None:
        """Also end the process. A later call starts another."""
        super().stop_and_wait()
        self._pool.close()


def _call(function: Callable[[Project], Any], project: Project, _: Progress) -> Any:
    return function(project)
