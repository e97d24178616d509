"""Lets a cache know a task without looking at its trials."""

from workbench.tasks.task import ModelTask


class Same:
    """A key that compares by identity, as tasks are large and have no hash."""

    def __init__(self, task: ModelTask) -> None:
        self.task = task

    def __hash__(self) -> int:
        return id(self.task)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Same) and other.task is self.task
