"""The task that is a Python program."""

from typing import Self

from pydantic import model_validator

from workbench.errors import Diagnostic
from workbench.settings import setting
from workbench.tasks.python.source import diagnose
from workbench.tasks.task import PROGRAM_EPISODES, ModelTask, episodes_setting


class PythonTask(ModelTask):
    """A program that shows the screens. It can read the other settings as `lab.task`."""

    TITLE = "Python task"
    TEXT = "python"
    HAS_FIXED_COLUMNS = False

    episodes: int = episodes_setting(PROGRAM_EPISODES)
    python: str = setting(
        ...,
        "Python task",
        "A program that takes the place of trials and screens. It runs only if you agree.",
        max_length=1_000_000,
    )

    @model_validator(mode="after")
    def _holds_nothing_out(self) -> Self:
        if self.held_out:
            raise ValueError("A Python task has no held-out trials. Remove them.")
        return self

    @classmethod
    def form_fields(cls) -> set[str]:
        return {"python", "centre_x", "centre_y", "episodes", "people"}

    @property
    def code(self) -> str:
        return self.python

    @property
    def is_scored(self) -> bool:
        return True

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return diagnose(self.python)

    def columns(self) -> tuple[str, ...]:
        return "participant", "trial"
