"""Condition means of simulated participants, beside people's."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import StatisticsError, correlation, fmean
from typing import Any, NamedTuple

import numpy as np

from workbench.confidence import summarise
from workbench.names import counted
from workbench.tasks.measures import Measure, folded
from workbench.tasks.measuring import Levels, ParticipantTally, Tallies, gathered, natural_order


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

    @property
    def goodness(self) -> str:
        """r and RMSE in words, or nothing if there is nothing to compare."""
        r, rmse = self.r, self.rmse
        if rmse is None:
            return ""
        error = f"RMSE {rmse * 1000:.1f} ms" if self.measure.is_time else f"RMSE {rmse:.3g}"
        return error if r is None else f"r {r:.3f}, {error}"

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
