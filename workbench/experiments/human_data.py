"""The human data that a fit aims at, and how they would vary were the study run again."""

from collections.abc import Sequence
from statistics import pstdev
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from workbench.confidence import t_quantile
from workbench.tasks.measures import HumanMean, Measure, folded
from workbench.tasks.measuring import kept_people, measures_of, measures_with_people, people_array
from workbench.tasks.task import ModelTask

Array: TypeAlias = NDArray[Any]


def usual_correlation(measure: Measure) -> float:
    """Return how a person's scores correlate between conditions, where the data cannot say.

    People differ far more in overall speed than in overall accuracy or choice.
    """
    return 0.8 if measure.is_time else 0.5


class HumanData:
    """The means of the fitted measures, end to end, and the people's scores behind them.

    `scores` has a row for each person and a column for each mean, with NaN for no score. The
    columns of published means are all NaN. Multiplied by `scales`, a miss is in units of the spread
    of its measure's means, so that seconds and shares count alike, and it carries its share of the
    measure's weight.
    """

    def __init__(self, measures: Sequence[Measure], scores: Array) -> None:
        points = [(each, point) for each in measures for point in each.human]
        self.measures, self.scores = tuple(measures), scores
        self.places = [(measure.name, folded(point.at)) for measure, point in points]
        self.means = np.array([point.mean for _, point in points])
        self.errors = np.array([point.error for _, point in points], float)
        sizes = [len(measure.human) for measure in measures]
        self.spreads = np.repeat([_spread(measure) for measure in measures], sizes)
        weights = np.repeat([measure.weight / len(measure.human) for measure in measures], sizes)
        self.scales = np.sqrt(weights) / self.spreads
        ends = np.cumsum([0, *sizes])
        self.columns = [slice(*ends[at : at + 2]) for at in range(len(sizes))]  # Of each measure.

    @classmethod
    def of_task(cls, task: ModelTask) -> Self:
        """Return the data of a task's measures that have both human data and a weight."""
        people, measures = len(kept_people(task.people).rows), []
        scores = [np.empty((people, 0))]
        for declared, measure in zip(measures_of(task), measures_with_people(task), strict=True):
            if measure.human and measure.weight:
                array = people_array(task.people, declared)
                measures.append(measure)
                scores += [array.values if array else np.full((people, len(measure.human)), np.nan)]
        return cls(measures, np.hstack(scores))

    def with_scores(self, scores: Array) -> Self:
        """Return the data of other people in the same conditions. Each must have a score."""
        means = iter(np.nanmean(scores, axis=0).tolist())
        measures = [
            each.model_copy(
                update={"human": tuple(HumanMean(at=p.at, mean=next(means)) for p in each.human)}
            )
            for each in self.measures
        ]
        return type(self)(measures, scores)

    @property
    def people(self) -> int:
        """How many people can be resampled: none, or at least two."""
        count = int(np.isfinite(self.scores).any(axis=1).sum())
        return count * (count > 1)

    @property
    def published(self) -> list[tuple[Measure, slice]]:
        """The measures of which only means are known, each with its columns."""
        pairs = zip(self.measures, self.columns, strict=True)
        return [(m, own) for m, own in pairs if np.isfinite(self.scores[:, own]).any(1).sum() < 2]

    def has_errors(self, columns: slice) -> bool:
        return bool((self.errors[columns] > 0).all())

    def deviations(self, count: int, random: Generator) -> Array:
        """Return how `count` people like these might differ from the means, or 0 where unknown.

        For published means, they are such that the mean of `count` has the published errors.
        """
        known = np.nan_to_num(self.scores - self.means)[np.isfinite(self.scores).any(axis=1)]
        found = random.choice(known, count) if self.people else np.zeros((count, len(self.means)))
        for measure, own in self.published:
            if self.has_errors(own):
                correlation = usual_correlation(measure)
                shared = random.normal(0, correlation**0.5, (count, 1))
                normal = random.normal(shared, (1 - correlation) ** 0.5, found[:, own].shape)
                found[:, own] = normal * self.errors[own] * np.sqrt(count)
        return found

    def shifts(self, counts: Array) -> Array:
        """Return how the means move if each person counts so many times, for each row of counts."""
        known = np.isfinite(self.scores)
        return counts @ np.nan_to_num(self.scores - self.means) / np.maximum(counts @ known, 1)

    def resampled(self, count: int, random: Generator) -> Array:
        """Return how the means move in `count` bootstrap samples of the people."""
        if not (people := self.people):
            return np.zeros((count, len(self.means)))
        has_scores = np.isfinite(self.scores).any(axis=1)
        shifts = self.shifts(random.multinomial(people, has_scores / people, count).astype(float))
        # A bootstrap of few people is too narrow, by as much as z is less than Student's t.
        return shifts * np.sqrt(people / (people - 1)) * t_quantile(people - 1) / 1.96


def _spread(measure: Measure) -> float:
    means = [point.mean for point in measure.human]
    return pstdev(means) or abs(means[0]) or 1.0
