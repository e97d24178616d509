"""How participants are simulated, and which parameters are fitted to people's data."""

from typing import Self

from pydantic import field_validator, model_validator

from workbench.settings import Settings, setting

MAX_FREE = 20


class FreeParameter(Settings):
    """A parameter to fit."""

    name: str = setting(
        ..., "Parameter", "A model's, such as :lf, or a setting, such as reward_right."
    )
    low: float = setting(..., "Lowest", "The least value that it may take.", ge=-1e9, le=1e9)
    high: float = setting(..., "Highest", "The greatest value that it may take.", ge=-1e9, le=1e9)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.low >= self.high:
            raise ValueError(f"The bounds of {self.name} leave no room. Put low below high.")
        return self


class Experiment(Settings):
    """How many participants are simulated, and how parameters are fitted."""

    participants: int = setting(
        100, "Participants", "How many are simulated. Each does the task once.", ge=1, le=10**6
    )
    time_limit: float = setting(
        7200.0, "Time limit", "The most model time that a participant gets.", "s", gt=0, le=1e9
    )
    free: tuple[FreeParameter, ...] = setting(
        (), "Free parameters", "Those that a fit may change, with bounds.", max_length=MAX_FREE
    )
    evaluations: int | None = setting(
        None,
        "Evaluations",
        "How many sets of values a fit tries. By default, 40 for each free parameter and 20 more.",
        ge=10,
        le=100_000,
    )
    search_participants: int | None = setting(
        None,
        "Participants in a search",
        "How many a fit simulates for each set of values. By default, a fifth of the participants.",
        ge=1,
        le=10**6,
    )
    simulations: int | None = setting(
        None,
        "Simulations to fit each person",
        "How many participants are simulated to fit all the people one by one. By default, 2,000"
        " for each free parameter, and at least 4,000.",
        ge=200,
        le=200_000,
    )
    correlation: float | None = setting(
        None,
        "Correlation of means",
        "Between a person's scores in two conditions, for the intervals of a fit to published"
        " means. It is 0 if each condition had other people. By default it is worked out from the"
        " standard errors, or else taken as 0.8 for times and 0.5 for other measures.",
        ge=0,
        le=0.99,
    )
    studies: int = setting(
        20, "Studies", "How many a parameter recovery simulates and fits.", ge=3, le=10_000
    )
    study_participants: int | None = setting(
        None,
        "Participants in a study",
        "How many each of those studies has. By default, as many as there are people, or else 30.",
        ge=2,
        le=10_000,
    )

    @property
    def budget(self) -> int:
        """How many sets of values a fit tries, unless it finds a second valley."""
        return self.evaluations or 40 * len(self.free) + 20

    @property
    def group_size(self) -> int:
        """How many participants a fit simulates for each set of values."""
        return self.search_participants or -(-self.participants // 5)

    @property
    def fit_participants(self) -> int:
        """How many participants a fit simulates in all, unless it finds a second valley."""
        return self.budget * self.group_size + self.participants

    @field_validator("free")
    @classmethod
    def _each_once(cls, free: tuple[FreeParameter, ...]) -> tuple[FreeParameter, ...]:
        names = [each.name.lower() for each in free]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"{name} is listed twice. Remove one.")
        return free
