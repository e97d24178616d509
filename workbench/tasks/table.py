"""The task that is a table of trials, and the `.task.json` file that lists screens for a model."""

import json
from pathlib import Path

from workbench.errors import FileError, SettingError
from workbench.files import read_text
from workbench.settings import validate
from workbench.tasks.task import ModelTask


class TableTask(ModelTask):
    """A task whose trials and screens are all written out in its settings."""

    TITLE = "table of trials"

    def why_not_simulate(self) -> str:
        if self.trials or any(screen.answer for screen in self.screens):
            return ""
        return "The task has no trials to simulate. Add some, or give a screen a right answer."


def read_screens(path: Path) -> TableTask:
    """Read a `.task.json` file: screens that advance on any key or at a fixed pace."""
    try:
        raw = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        problem = f"This is not valid JSON ({error.msg}). Correct it at this place."
        raise FileError(path, problem, error.lineno, error.colno) from None
    except (RecursionError, ValueError):
        raise FileError(path, "This is nested too deeply or has a huge number. Fix it.") from None
    match raw:
        case {"screens": list(screens), "advance": "key"}:
            pace = {"advance": "any-key", "timeout": 0}
        case {"screens": list(screens), "advance": {"after": seconds}}:
            pace = {"advance": "time", "timeout": seconds}
        case _:
            shape = '{"screens": [[{"text": "a", "x": 0, "y": 0}]], "advance": "key"}'
            raise FileError(path, f"This is not a list of screens. Write it like {shape}.")
    try:
        return validate(TableTask, {"screens": [{"also": items} for items in screens], **pace})
    except SettingError as error:
        raise FileError(path, str(error).replace(".also", "", 1)) from None
