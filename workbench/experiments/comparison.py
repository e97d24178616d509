"""Condition means of simulated participants, beside people's."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import StatisticsError, correlation, fmean
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from workbench.confidence import summarise
from workbench.errors import SettingError
from workbench.tasks.measures import MAX_POINTS, Measure, folded, level
from workbench.tasks.records import Row

T = TypeVar("T")
Levels: TypeAlias = tuple[str, ...]
Means: TypeAlias = dict[Levels, float]  # One participant's, by condition.

_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?)")
_folded = lru_cache(maxsize=MAX_POINTS)(folded)  # Every participant has the same conditions.


class Condition(NamedTuple):
    """`low` and `high` bound the model's mean with 95% confidence."""

    at: Levels
    participants: int = 0  # Those with a trial that counts.
    mean: float | None = None
    low: float | None = None
    high: float | None = None
    human: float | None = None
    human_error: float | None = None

    @property
    def residual(self) -> float | None:
        """The model's mean less people's."""
        return None if self.mean is None or self.human is None else self.mean - self.human


@dataclass(frozen=True)
class Comparison:
    """There is no `r` or `rmse` unless the model has a mean wherever people have one."""

    measure: Measure
    conditions: tuple[Condition, ...]

    @property
    def name(self) -> str:
        return self.measure.name

    @property
    def missing(self) -> list[Levels]:
        return [each.at for each in self.conditions if each.mean is None]

    @property
    def mean(self) -> float | None:
        means = [each.mean for each in self.conditions if each.mean is not None]
        return fmean(means) if means else None

    @property
    def rmse(self) -> float | None:
        pairs = self._pairs()
        return math.sqrt(fmean((model - human) ** 2 for model, human in pairs)) if pairs else None

    @property
    def r(self) -> float | None:
        """None also with fewer than three conditions, or if either side does not vary."""
        pairs = self._pairs()
        try:
            return correlation(*zip(*pairs, strict=True)) if len(pairs) > 2 else None
        except StatisticsError:
            return None

    def _pairs(self) -> list[tuple[float, float]]:
        both = [(c.mean, c.human) for c in self.conditions if None not in (c.mean, c.human)]
        return [] if self.missing else both  # type: ignore[return-value]

    def as_json(self) -> dict[str, Any]:
        conditions = [
            each._asdict()
            | {"at": dict(zip(self.measure.by, each.at, strict=True)), "residual": each.residual}
            for each in self.conditions
        ]
        return {"name": self.name, "r": self.r, "rmse": self.rmse, "conditions": conditions}


def participant_means(measure: Measure, rows: Sequence[Row]) -> Means:
    """A row counts only if it has a value in every column that the measure names."""
    column, by = measure.of.lower(), [name.lower() for name in measure.by]
    if measure.trials == "correct":
        wrong = {row["trial"] for row in rows if row.get("correct") == 0}
        rows = [row for row in rows if row["trial"] not in wrong]
    values = defaultdict(list)
    for row in rows:
        if (value := row.get(column)) is not None:
            values[tuple([row.get(name) for name in by])].append(value)
    named = ((tuple(map(level, at)), found) for at, found in values.items() if None not in at)
    return {at: _mean(measure, found) for at, found in _merged(named).values()}


def _merged(groups: Iterable[tuple[Levels, list[T]]]) -> dict[Levels, tuple[Levels, list[T]]]:
    """By the folded form of each condition: its first spelling, and the values of all of them."""
    found: dict[Levels, tuple[Levels, list[T]]] = {}
    for at, values in groups:
        found.setdefault(_folded(at), (at, []))[1].extend(values)
    return found


def _mean(measure: Measure, values: list[Any]) -> float:
    if measure.equals is not None:
        spelt = {value: folded((level(value),)) for value in set(values)}
        return list(map(spelt.get, values)).count(folded((measure.equals,))) / len(values)
    try:
        return fmean(values)
    except TypeError:
        remedy = "Choose a column of numbers, or say which value to count with `equals`."
        problem = f"The column {measure.of} holds text, which has no mean. {remedy}"
        raise SettingError(f"measure {measure.name}", problem) from None


def gathered(participants: Iterable[Means]) -> dict[Levels, tuple[Levels, list[float]]]:
    """By the folded form of each condition: how it is spelt, and each participant's mean."""
    by_spelling = defaultdict(list)
    for means in participants:
        for at, mean in means.items():
            by_spelling[at].append(mean)
    return _merged(by_spelling.items())


def compare(measure: Measure, participants: Iterable[Means]) -> Comparison:
    """People's conditions come first, in their order."""
    found = gathered(participants)
    conditions = [
        _condition(point.at, found.pop(folded(point.at), ((), []))[1])._replace(
            human=point.mean, human_error=point.error
        )
        for point in measure.human
    ]
    conditions += [_condition(*found[at]) for at in sorted(found, key=natural_order)]
    return Comparison(measure, tuple(conditions))


def natural_order(at: Levels) -> list[list[Any]]:
    """Block 2 comes before block 10."""
    return [
        [float(part) if odd % 2 else part for odd, part in enumerate(_NUMBER.split(text))]
        for text in at
    ]


def _condition(at: Levels, means: list[float]) -> Condition:
    if len(means) < 2:
        return Condition(at, len(means), *means)
    mean, margin = fmean(means), float(summarise(np.array(means)).margin)
    return Condition(at, len(means), mean, mean - margin, mean + margin)
