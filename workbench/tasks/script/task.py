"""The task that is a script written for ACT-R."""

import re
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from workbench.errors import Diagnostic
from workbench.settings import setting
from workbench.tasks.script.paths import parse_path
from workbench.tasks.script.source import diagnose, parameters_set, parse_call
from workbench.tasks.task import PROGRAM_EPISODES, ModelTask, episodes_setting

# The settings that say where a column of the trial table is found, each with that column.
COLUMN_SETTINGS = {name: name for name in ("condition", "stimulus", "rt", "correct")}
COLUMN_SETTINGS |= {"response": "key", "answer": "correct_key"}
NOT_THE_SCRIPTS = ":SEED", ":V", ":CMDT", ":TRACE-DETAIL"  # Parameters that it never changes.


def _place(title: str, description: str, default: str = "") -> Any:
    return setting(default, title, description, max_length=500)


class ScriptTask(ModelTask):
    """A script that drives ACT-R, the call that runs one participant, and what its result means."""

    TITLE = "script task"
    TEXT = "script"
    HAS_FIXED_COLUMNS = False

    episodes: int = episodes_setting(PROGRAM_EPISODES)
    script: str = setting(
        ...,
        "Script",
        "An experiment written for ACT-R's actr.py. It runs only if you agree.",
        max_length=1_000_000,
    )
    call: str = setting(
        "",
        "One participant",
        "The call that runs one participant, such as task(20, 8). With none, the whole script.",
        max_length=10_000,
    )
    rows: str = _place(
        "Rows", "What becomes the rows of the trial table, such as returned[*].", "returned"
    )
    condition: str = _place("Condition", "Where a row's condition is.")
    stimulus: str = _place("Stimulus", "Where a row says what was shown.")
    rt: str = _place("Time", "Where a row's response time is. A time of 0 is no response.")
    rt_unit: Literal["seconds", "milliseconds"] = setting(
        "seconds", "Unit of time", "The unit in which the script gives that time."
    )
    correct: str = _place("Correct", "Where a row says whether it was right, or how often.")
    correct_is: Literal["share", "count"] = setting(
        "share", "Correct is a", "A share is from 0 to 1, or true or false. A count is of trials."
    )
    trials_per_row: int = setting(
        1, "Trials in a row", "How many trials each row sums up.", ge=1, le=1_000_000
    )
    response: str = _place("Response", "Where a row's response is.")
    answer: str = _place(
        "Right response", "Where the right response is, if the script does not score it itself."
    )
    rows_due: int | None = setting(
        None,
        "Rows due",
        "How many rows one participant gives. In training, any that are lacking count as missed."
        " By default, as many as the model gives with nothing withheld.",
        ge=1,
        le=10**7,
    )
    ignored_parameters: tuple[str, ...] = setting(
        (),
        "Parameters from the model",
        "The script's own values for these, such as :lf, are ignored, so that they can be fitted.",
        max_length=200,
    )
    folder: str = setting(
        "",
        "Script's folder",
        "Where the script finds its other modules and files.",
        max_length=4000,
    )

    @field_validator("call")
    @classmethod
    def _is_a_call(cls, call: str) -> str:
        # ACT-R's tutorial imports its scripts, and so writes fan.experiment().
        call = re.sub(r"^\w+\.(?=\w+\()", "", call.strip())
        parse_call(call)
        return call

    @field_validator("rows", *COLUMN_SETTINGS)
    @classmethod
    def _is_a_path(cls, text: str) -> str:
        if text.strip():
            parse_path(text.strip())
        return text.strip()

    @model_validator(mode="after")
    def _columns_fit_the_rows(self) -> Self:
        if self.held_out:
            raise ValueError("A script task has no held-out trials. Remove them.")
        if not self.rows or self.rows.startswith("#"):
            raise ValueError("Say what gives the rows, like returned[*].")
        depth = parse_path(self.rows).depth
        for name in COLUMN_SETTINGS:
            if (text := getattr(self, name)) and parse_path(text).depth > depth:
                problem = f"{name} is {text}, which does not give one value for each row."
                raise ValueError(f"{problem} The rows are {self.rows}. Change one of the two.")
        return self

    @classmethod
    def form_fields(cls) -> set[str]:
        return {"script", "call", "episodes", "rows_due", "ignored_parameters", "folder", "people"}

    @property
    def code(self) -> str:
        return self.script

    @property
    def is_scored(self) -> bool:
        return bool(self.correct or (self.response and self.answer))

    def varied_parameters(self) -> list[str]:
        """Return the parameters that its text plainly sets, and that are not ignored."""
        return sorted(parameters_set(self.script)["sgp"] - self.ignored())

    def ignored(self) -> set[str]:
        """Return the parameters that the script may not change, as `sgp` has them."""
        named = (f":{name.upper().lstrip(':')}" for name in self.ignored_parameters)
        return {*NOT_THE_SCRIPTS, *named}

    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return diagnose(self.script, self.call)

    def columns(self) -> tuple[str, ...]:
        given = (column for name, column in COLUMN_SETTINGS.items() if getattr(self, name))
        return tuple(dict.fromkeys(["participant", "trial", "condition", *given]))
