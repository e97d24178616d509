"""Condition means of simulated participants, beside people's."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from statistics import StatisticsError, correlation, fmean
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from workbench.confidence import summarise
from workbench.errors import SettingError, suggest
from workbench.names import counted
from workbench.tasks.measures import MAX_POINTS, Measure, folded, level
from workbench.tasks.records import Row
from workbench.tasks.screens import NO_RESPONSE
from workbench.tasks.task import ModelTask

T = TypeVar("T")
Levels: TypeAlias = tuple[str, ...]

_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?)")
_OF_A_SCREEN = frozenset({"onset", "key", "rt"})  # Columns that the row of a tree lacks.
_folded = lru_cache(maxsize=MAX_POINTS)(folded)  # Every participant has the same conditions.
_USUAL_MEASURES = (
    Measure(name="Response time", of="rt", trials="correct"),
    Measure(name="Accuracy", of="correct"),
)


class ParticipantTally(NamedTuple):
    """One participant in one condition."""

    mean: float | None  # None if no trial counts.
    asked: int  # Trials on which a response was due,
    missed: int  # and those of them that had none.


Tallies: TypeAlias = dict[Levels, ParticipantTally]


class ConditionMean(NamedTuple):
    """The model's mean and people's. `low` and `high` bound the first with 95% confidence."""

    at: Levels
    participants: int = 0  # Those with a trial that counts.
    mean: float | None = None
    low: float | None = None
    high: float | None = None
    human: float | None = None
    human_error: float | None = None
    no_response: float | None = None  # The share of trials. None if there were no trials.

    @property
    def residual(self) -> float | None:
        """The model's mean less people's."""
        return None if self.mean is None or self.human is None else self.mean - self.human


@dataclass(frozen=True)
class Comparison:
    """A measure's conditions. It has `r` and `rmse` if the model has a mean wherever people do."""

    measure: Measure
    conditions: tuple[ConditionMean, ...]

    def __repr__(self) -> str:
        fit = f", RMSE {self.rmse:.3g}" if self.rmse is not None else ""
        return f"<Comparison of {self.name}: {counted(len(self.conditions), 'condition')}{fit}>"

    @property
    def name(self) -> str:
        return self.measure.name

    @property
    def missing(self) -> list[Levels]:
        """The conditions in which people have a mean and the model has none."""
        return [c.at for c in self.conditions if c.mean is None and c.human is not None]

    @property
    def mean(self) -> float | None:
        """The mean of the conditions' means."""
        means = [each.mean for each in self.conditions if each.mean is not None]
        return fmean(means) if means else None

    @property
    def no_response(self) -> float | None:
        """The share of trials with no response, as a mean over the conditions."""
        shares = [each.no_response for each in self.conditions if each.no_response is not None]
        return fmean(shares) if shares else None

    @property
    def rmse(self) -> float | None:
        pairs = self._pairs()
        return math.sqrt(fmean((model - human) ** 2 for model, human in pairs)) if pairs else None

    @property
    def r(self) -> float | None:
        """The correlation. It needs three conditions, and both sides must vary."""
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


def measures_of(task: ModelTask) -> tuple[Measure, ...]:
    """Return those that a task declares, or else response time and accuracy by condition."""
    if task.measures or not any(trial.word_list() for trial in task.trials):
        return task.measures or _USUAL_MEASURES
    reading = Measure(name="Reading time", by=("condition", "word"), trials="correct")
    return reading, _USUAL_MEASURES[1]


def check_columns(measures: Iterable[Measure], columns: Collection[str]) -> None:
    """Refuse a measure that names a column which the trial table lacks."""
    for measure in measures:
        for name in (measure.of, *measure.by):
            if name.lower() not in columns:
                remedy = suggest(name, columns, f"Its columns are {', '.join(columns)}.")
                problem = f"The trial table has no column {name}. {remedy}"
                raise SettingError(f"measure {measure.name}", problem)


def missed_responses(rows: Sequence[Row]) -> list[bool | None]:
    """Return whether each of a participant's rows lacks its response, or None if none was due.

    One is due where it is scored. On unscored screens and words it is due if the participant
    responded to others like them, as a task may also show things that are only to be read.
    """
    responded = [row.get("rt") is not None or row.get("key") is not None for row in rows]
    unscored = (row for row in compress(rows, responded) if row.get("correct") is None)
    answered_kinds = {"word" in row for row in unscored}

    def missed(row: Row, has_response: bool) -> bool | None:
        if row.get("correct_key") == NO_RESPONSE:
            return None
        if has_response:
            return False
        if row.get("correct") or _OF_A_SCREEN.isdisjoint(row):
            return None
        return row.get("correct") is not None or ("word" in row) in answered_kinds or None

    return list(map(missed, rows, responded))


def tally(measure: Measure, rows: Sequence[Row], missed: Sequence[bool | None]) -> Tallies:
    """Sum up one participant. A row counts only if it has a value in every column that is named."""
    column = measure.of.lower()
    values = [row.get(column) for row in rows]
    if None in values:  # A Python task may have recorded that there is no value.
        missed = [
            (value is None and column in row and not row.get("correct")) or None
            if miss is None
            else miss
            for row, value, miss in zip(rows, values, missed, strict=True)
        ]
    if measure.trials == "correct" and (
        wrong := {r["trial"] for r in rows if r.get("correct") == 0}
    ):
        values = [None if r["trial"] in wrong else v for r, v in zip(rows, values, strict=True)]
    levels = [[row.get(name) for row in rows] for name in map(str.lower, measure.by)]
    places = defaultdict(list)
    for place, at in enumerate(zip(*levels, strict=True) if levels else [()] * len(rows)):
        places[at].append(place)
    named = ((tuple(map(level, at)), own) for at, own in places.items() if None not in at)
    tallies = {}
    for at, own in _merged(named).values():
        found = [value for place in own if (value := values[place]) is not None]
        misses = [missed[place] for place in own]
        if (asked := len(own) - misses.count(None)) or found:
            tallies[at] = ParticipantTally(
                _mean(measure, found) if found else None, asked, misses.count(True)
            )
    return tallies


def _merged(groups: Iterable[tuple[Levels, list[T]]]) -> dict[Levels, tuple[Levels, list[T]]]:
    """Merge conditions that differ only in spelling. Each keeps the first spelling that it had."""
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


def gathered(
    participants: Iterable[Tallies],
) -> dict[Levels, tuple[Levels, list[ParticipantTally]]]:
    """Return each condition's spelling and its participants' tallies, by its folded form."""
    by_spelling = defaultdict(list)
    for tallies in participants:
        for at, each in tallies.items():
            by_spelling[at].append(each)
    return _merged(by_spelling.items())


def compare(measure: Measure, participants: Iterable[Tallies]) -> Comparison:
    """Average over participants. People's conditions come first, in their order."""
    found = gathered(participants)
    conditions = [
        _condition(point.at, found.pop(folded(point.at), ((), []))[1])._replace(
            human=point.mean, human_error=point.error
        )
        for point in measure.human
    ]
    conditions += [_condition(*found[at]) for at in sorted(found, key=natural_order)]
    conditions = [c for c in conditions if c.participants or c.no_response or c.human is not None]
    return Comparison(measure, tuple(conditions))


def natural_order(at: Levels) -> list[list[Any]]:
    """Return a key for sorting, by which block 2 comes before block 10."""
    return [
        [float(part) if odd % 2 else part for odd, part in enumerate(_NUMBER.split(text))]
        for text in at
    ]


def _condition(at: Levels, tallies: list[ParticipantTally]) -> ConditionMean:
    means = [each.mean for each in tallies if each.mean is not None]
    asked, missed = sum(each.asked for each in tallies), sum(each.missed for each in tallies)
    no_response = missed / max(asked, 1) if tallies else None
    if len(means) < 2:
        return ConditionMean(at, len(means), means[0] if means else None, no_response=no_response)
    mean, margin = fmean(means), float(summarise(np.array(means)).margin)
    return ConditionMean(
        at, len(means), mean, mean - margin, mean + margin, no_response=no_response
    )
