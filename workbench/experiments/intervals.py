"""The intervals of a fit, from fitting the data again as other samples of people would give them.

No refit simulates anything: each uses the `Surface` that the search left at the bottom of a valley.
Points are in the unit cube, and shifts of the means are in the units of the residuals.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.special import chdtri

from workbench.experiments.human_data import Array, HumanData, usual_correlation
from workbench.experiments.search import Minimum

RESAMPLES = 1000

_TAIL = 0.025
_AS_GOOD = 0.01  # In the loss: a miss of a tenth of the spread of people's means.
_SAME = 0.02  # Of each parameter's range: two solutions that are closer are one.
_FAR = 1e3  # A shift that takes a parameter to its bound.


class Uncertainty(NamedTuple):
    """The solutions that fit about as well as the best, and intervals that take them all in."""

    solutions: Array  # A row for each, best first.
    low: Array
    high: Array
    draws: Array  # A row for each resample.
    correlations: dict[str, float | None]  # Of each published measure. None if it was assumed.


def uncertainty(
    minima: Sequence[Minimum], data: HumanData, correlation: float | None, random: Generator
) -> Uncertainty:
    """Return 95% intervals. `correlation` is that between published means, if the user knows it."""
    best, count = minima[0], len(data.means)
    shifts, correlations = data.resampled(RESAMPLES, random) * data.scales, {}
    for measure, own in data.published:
        shifts[:, own], correlations[measure.name] = _published(
            best, data, own, correlation, usual_correlation(measure), random
        )
    errors = np.nan_to_num((data.errors * data.scales) ** 2)
    allowance = 4 * max(errors.mean(), best.loss / count) + best.noise + _AS_GOOD
    found: list[tuple[Array, Array, Array, Array]] = []
    for each in minima:
        if any(_is_within(each.point, *known[:3]) for known in found):
            continue
        points, losses = each.refit(shifts + each.noise_shifts(RESAMPLES, random)[:, :count])
        if each is best:
            least = losses
        elif each.loss - best.loss > allowance and not (
            data.people and np.mean(losses < least) > _TAIL
        ):
            continue
        found.append((each.point, *_spanned(each, points, random)))
    solutions, lows, highs, draws = map(np.array, zip(*found, strict=True))
    mixed = draws[np.arange(RESAMPLES) % len(found), np.arange(RESAMPLES)]
    return Uncertainty(solutions, lows.min(axis=0), highs.max(axis=0), mixed, correlations)


def _is_within(point: Array, solution: Array, low: Array, high: Array) -> bool:
    return bool((((low <= point) & (point <= high)) | (abs(point - solution) <= _SAME)).all())


def _spanned(found: Minimum, points: Array, random: Generator) -> tuple[Array, Array, Array]:
    """Return the ends of the intervals in one valley, and the draws.

    Along a direction in which the fit does not change, values may slide as far as the bounds.
    """
    low, high = np.quantile(points, [_TAIL, 1 - _TAIL], axis=0)
    low, high = np.minimum(low, found.point), np.maximum(high, found.point)
    for direction in found.flat_directions().T:
        step = direction / abs(direction).max()
        low, high, moves = low - abs(step), high + abs(step), abs(step) > 0.1
        ends = np.sort([(bound - points[:, moves]) / step[moves] for bound in (0, 1)], axis=0)
        slides = random.uniform(ends[0].max(axis=1), ends[1].min(axis=1))
        points = (points + np.outer(slides, step)).clip(0, 1)
    return low, high, points


def _published(
    best: Minimum,
    data: HumanData,
    own: slice,
    correlation: float | None,
    usual: float,
    random: Generator,
) -> tuple[Array, float | None]:
    """Return draws of the errors of one measure's published means, and the correlation in them.

    An error has a part that all the means share, as slow people are slow in every condition, and a
    part of its own. Residuals show only the second, so standard errors tell the first.
    """
    count, has_errors = len(data.means), data.has_errors(own)
    sizes = np.zeros(count)
    sizes[own] = (data.errors * data.scales)[own] if has_errors else 1.0
    absorbed = best.surface.slopes(best.point)[:count] @ best.steep_directions()
    absorbed = np.column_stack([absorbed, sizes * has_errors])
    inverse, residuals = np.linalg.pinv(absorbed, 1e-6), best.surface(best.point)[:count]
    freedom = float((1 - np.einsum("ij,ji->i", absorbed, inverse))[own].sum())
    squares = (((residuals - absorbed @ (inverse @ residuals))[own] / sizes[own]) ** 2).sum()
    is_judged = freedom >= 0.5
    # Drawing the variance too gives the heavy tails of Student's t.
    variances = squares / random.chisquare(max(freedom, 0.5), RESAMPLES)
    is_misfit = is_judged and squares > chdtri(freedom, 0.05)
    shared = usual if correlation is None else correlation
    if not has_errors:
        variances = variances if is_judged else np.full(RESAMPLES, _FAR**2)
        shares = variances * shared / (1 - shared)
    elif is_misfit:
        shares = np.full(RESAMPLES, shared)
    elif is_judged and correlation is None:
        correlation = max(0.0, 1 - squares / freedom)
        variances, shares = np.minimum(variances, 1), np.full(RESAMPLES, correlation)
    else:
        variances, shares = np.full(RESAMPLES, 1 - shared), np.full(RESAMPLES, shared)
    apart = random.standard_normal((len(sizes[own]), RESAMPLES)) * np.sqrt(variances)
    together = random.standard_normal(RESAMPLES) * np.sqrt(shares)
    return (apart + together).T * sizes[own], correlation
