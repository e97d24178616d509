"""What is measured in a task, and what people scored on it."""

import re
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from workbench.settings import Settings, setting

MAX_POINTS = 10_000

_DECIMAL = re.compile(r"-?\d*\.\d+")  # 2.50 is 2.5, but 007 is not 7.


def level(value: object) -> str:
    """Return a cell as the name of a condition: 2 and 2.0 are "2", and no value is ""."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)


def folded(levels: tuple[str, ...]) -> tuple[str, ...]:
    """Return the form in which two conditions are compared."""
    texts = (text.strip().casefold() for text in levels)
    return tuple(level(float(text)) if _DECIMAL.fullmatch(text) else text for text in texts)


def spelling(value: object) -> str:
    """Return the form in which one cell is compared with another."""
    return folded((level(value),))[0]


class HumanMean(Settings):
    """People's mean in one condition."""

    at: tuple[str, ...] = setting(
        (), "Condition", "Its value in each of the columns that the measure is grouped by."
    )
    mean: float = setting(..., "Mean", "In seconds for times, and from 0 to 1 for shares.")
    error: float | None = setting(
        None, "Standard error", "Of the mean, across people, if it is known.", ge=0
    )

    @field_validator("at", mode="before")
    @classmethod
    def _one_or_more(cls, at: Any) -> Any:
        return [level(part) for part in (at if isinstance(at, list | tuple) else [at])]


class Measure(Settings):
    """A statistic of one column of the trial table, for each participant and condition."""

    name: str = setting(..., "Name", "What the plot and the fit call it.", min_length=1)
    of: str = setting(
        "rt",
        "Column",
        "A column of the trial table: rt, correct, reward, stay, or any other with numbers.",
    )
    statistic: Literal["mean", "median", "quantile", "sd"] = setting(
        "mean", "Statistic", "It is computed for each participant, and then averaged."
    )
    quantile: float = setting(
        0.9, "Quantile", "Which quantile, if that is the statistic.", ge=0, le=1
    )
    equals: str | None = setting(
        None, "Equal to", "With a value, the share of trials on which the column has that value."
    )
    by: tuple[str, ...] = setting(
        ("condition",), "Grouped by", "The columns whose values make a condition."
    )
    trials: Literal["all", "correct"] = setting(
        "all", "Trials", "All of them, or only those that were not answered wrongly."
    )
    weight: float = setting(
        1.0, "Weight", "Its part in a fit. With 0 it is shown, but not fitted.", ge=0, le=1e6
    )
    human: tuple[HumanMean, ...] = setting(
        (),
        "Human data",
        "Published means, used in place of people's trials.",
        max_length=MAX_POINTS,
    )
    source: str = setting("", "Source", "Whose data these are.")

    @field_validator("by", mode="before")
    @classmethod
    def _listed(cls, names: Any) -> Any:
        return [name.strip() for name in names.split(",")] if isinstance(names, str) else names

    @field_validator("equals", mode="before")
    @classmethod
    def _spelt(cls, value: Any) -> Any:
        return level(value) if isinstance(value, int | float) else value

    @model_validator(mode="after")
    def _one_point_a_condition(self) -> Self:
        seen = set()
        for point in self.human:
            place = ", ".join(point.at)
            if len(point.at) != len(self.by):
                raise ValueError(
                    f"The condition “{place:.80}” does not fit the grouping."
                    f" Give one value for each of: {', '.join(self.by)}."
                )
            if folded(point.at) in seen:
                raise ValueError(f"The condition “{place:.80}” has two means. Remove one.")
            seen.add(folded(point.at))
        return self

    @model_validator(mode="after")
    def _a_share_is_a_mean(self) -> Self:
        if self.equals is not None and self.statistic != "mean":
            raise ValueError(f"A share has no {self.statistic}. Choose the mean, or clear equals.")
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns of the trial table that it reads."""
        return tuple(name.lower() for name in (self.of, *self.by))

    @property
    def is_time(self) -> bool:
        return self.of.lower().removeprefix("previous_") in ("rt", "onset") and self.equals is None

    @property
    def is_share(self) -> bool:
        return self.equals is not None or self.of.lower() == "correct"

    @property
    def qualifiers(self) -> str:
        """What sets it apart from a mean of all trials, such as "median, correct trials only"."""
        words = {"median": "median", "quantile": f"{self.quantile:g} quantile", "sd": "SD"}
        statistic = words.get(self.statistic, "")
        is_named = statistic.casefold() in re.findall(r"\w+", self.name.casefold())
        parts = statistic * (not is_named), "correct trials only" * (self.trials == "correct")
        return ", ".join(filter(None, parts))

    @property
    def title(self) -> str:
        """Its name with its qualifiers, for lists and plots."""
        return f"{self.name} ({self.qualifiers})" if self.qualifiers else self.name
