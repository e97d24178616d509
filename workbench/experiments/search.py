"""Least squares for a noisy model, by response surfaces, and the intervals of its estimates.

A first round covers all the bounds. Each later one samples a region around the best point, fits
a `Surface` to what is known there, and moves to where scipy's `least_squares` finds it best. The
region is narrow where the fit changes quickly and wide where it does not, so it follows ridges, and
it shrinks while the surface misses the points by more than their noise.

A good point of the first round may lie in another valley. It does if the fit is worse half way to
the nearest better point, and then that valley is searched too. All points are in the unit cube.
"""

from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.optimize import least_squares
from scipy.spatial.distance import cdist
from scipy.stats import qmc

from workbench.confidence import t_quantile

Array: TypeAlias = NDArray[Any]

# Given points, it returns a row of residuals for each, with NaN for any that is missing.
Evaluate = Callable[[Array], Array]

_FIRST_SHARE = 0.25  # Of the evaluations, for the first round.
_WIDEST = 0.3  # The most that an axis of the region can be.
_GROWTH, _SHRINKAGE = 1.2, 0.75
_STEP = 1.3  # In units of the region's axes: how far its points lie, and a step may go.
_ABOVE_NOISE = 4.0  # Across the widest region, residuals should change by this many times theirs.
_REPEATS = 5  # The rounds over which noise is measured.
_FINEST = 1e-3  # A loss. In a region with less change, the model's rounding would hide its slopes.
_MOST_OTHER_VALLEYS = 3
_JUDGING = 4  # Evaluations of the bottom of each valley, if there are several.
_FLATTENING = 0.03  # Keeps curvature that the points cannot settle near zero.
_FLAT = 1e-9
_SURE = 2.0  # Standard errors, by which a slope must stand out from the noise.


class Surface:
    """A smooth stand-in for a noisy model: each of its outputs as a quadratic in the parameters.

    It is a weighted regression around `centre`, where `axes` span the region that matters. It
    averages the noise of all the points, so it is far more exact than any one of them.
    """

    def __init__(self, points: Array, outputs: Array, weights: Array, centre: Array, axes: Array):
        self._centre, self._to_local = centre, np.linalg.inv(axes)
        count = len(centre)
        self._pairs = np.array(list(combinations_with_replacement(range(count), 2))).T
        terms = self._terms(points)
        penalty = np.diag([1e-9] * (1 + count) + [_FLATTENING] * self._pairs.shape[1])
        solver = np.linalg.solve(terms.T * weights @ terms + penalty, terms.T * weights)
        self._coefficients = solver @ outputs
        self._spread = solver @ solver.T  # Of the coefficients, for outputs of variance 1.
        freedom = weights @ (1 - np.einsum("ij,ji->i", terms, solver))
        self.noise = weights @ (outputs - terms @ self._coefficients) ** 2 / max(freedom, 1.0)

    def local(self, points: Array) -> Array:
        """Return points in units of the region's axes, from its centre."""
        return (points - self._centre) @ self._to_local.T

    def _terms(self, points: Array) -> Array:
        z = self.local(np.atleast_2d(points))
        return np.hstack([np.ones((len(z), 1)), z, z[:, self._pairs[0]] * z[:, self._pairs[1]]])

    def _term_slopes(self, point: Array) -> Array:
        steps = np.eye(len(point)) * 1e-3  # Any step is exact for a quadratic.
        return (self._terms(point + steps) - self._terms(point - steps)) / 2e-3

    def __call__(self, point: Array) -> Array:
        return (self._terms(point) @ self._coefficients)[0]

    def slopes(self, point: Array) -> Array:
        """Return the slopes, with a row for each output and a column for each parameter."""
        return (self._term_slopes(point) @ self._coefficients).T

    def variance(self, point: Array) -> Array:
        """Return the variance of each output's prediction, from the noise in the points."""
        (terms,) = self._terms(point)
        return self.noise * (terms @ self._spread @ terms)

    def slope_covariance(self, point: Array) -> Array:
        """Return the covariance of one output's slopes, were its `noise` 1."""
        slopes = self._term_slopes(point)
        return slopes @ self._spread @ slopes.T


class Minimum(NamedTuple):
    """The bottom of a valley."""

    point: Array
    surface: Surface
    loss: float  # The sum of the squared residuals.
    noise: float  # The sum of their variances, from one evaluation to the next.


class NothingFits(Exception):
    """No point gave every residual."""


def search(evaluate: Evaluate, start: Array, budget: int, random: Generator) -> list[Minimum]:
    """Return the minimum of each valley that was found, best first.

    It evaluates `budget` points, and about half as many again for each valley after the first.
    """
    spread = qmc.LatinHypercube(len(start), seed=random).random(round(budget * _FIRST_SHARE))
    points = np.vstack([start, spread])
    losses = _losses(residuals := evaluate(points))
    if np.isinf(losses).all():
        raise NothingFits
    best, (lonely, halfway) = int(losses.argmin()), _lonely(points, losses)
    if lonely.size:
        points, residuals = np.vstack([points, halfway]), np.vstack([residuals, evaluate(halfway)])
    hills, losses = _losses(residuals)[len(losses) :], _losses(residuals)
    left = budget - len(points)
    found = [_descend(evaluate, points, residuals, int(losses.argmin()), _WIDEST, left, random)]
    apart = [
        (at, middle)
        for at, middle, hill in zip(lonely, halfway, hills, strict=True)
        if _is_worse(hill, losses[at], found[0].noise)
    ]
    if not apart:
        return found
    starts = [(best, apart[0][1]), *apart]
    del starts[cdist([found[0].point], [points[at] for at, _ in starts]).argmin()]  # Searched.
    for at, hill in starts:
        reach = min(_WIDEST, float(np.linalg.norm(points[at] - hill)) / 2)
        own = points[[at]], residuals[[at]]  # Or it would jump to the first valley.
        found.append(_descend(evaluate, *own, 0, reach, max(6, budget // 2), random))
    rows = evaluate(np.repeat([each.point for each in found], _JUDGING, axis=0))
    judged = _losses(rows.reshape(len(found), _JUDGING, -1).mean(axis=1))
    return [found[at]._replace(loss=float(judged[at])) for at in judged.argsort(kind="stable")]


def _lonely(points: Array, losses: Array) -> tuple[Array, Array]:
    """Return the good points that are furthest from any better one, and the points half way."""
    good = np.argsort(losses)[: np.isfinite(losses).sum() // 2]
    distances = cdist(points[good], points[good])
    distances[np.triu_indices(len(good))] = np.inf
    ranks = 1 + np.argsort(-distances[1:].min(axis=1, initial=np.inf))[:_MOST_OTHER_VALLEYS]
    better = np.array([distances[rank].argmin() for rank in ranks], int)
    return good[ranks], (points[good[ranks]] + points[good[better]]) / 2


def _descend(
    evaluate: Evaluate,
    points: Array,
    residuals: Array,
    start: int,
    reach: float,
    budget: int,
    random: Generator,
) -> Minimum:
    """Go downhill from `points[start]`, in a region whose axes are at first `reach` long."""
    centre, count = points[start], points.shape[1]
    axes, longest, repeats = np.eye(count) * reach, reach, []
    for batch in np.array_split(np.arange(budget), max(1, budget // (2 * count + 6))):
        # The centre is tried twice, which tells noise from the surface's own faults.
        new = np.vstack([centre, centre, _around(centre, axes, len(batch) - 2, random)])
        more = evaluate(new)
        points, residuals = np.vstack([points, new]), np.vstack([residuals, more])
        repeats.append(np.nan_to_num(more[0] - more[1]) ** 2 / 2)
        noise, losses = np.mean(repeats[-_REPEATS:], axis=0), _losses(residuals)
        if _is_worse(_losses(more[:2]).min(), losses.min(), noise.sum()):
            centre, axes, longest = points[losses.argmin()], axes / 2, longest / 2
        surface = _surface(points, residuals, centre, axes)
        centre = _best_on(surface, centre)
        size = float((surface(centre) ** 2).sum())
        is_faithful = surface.noise.sum() < 2 * noise.sum() + 0.3 * max(size, _FINEST)
        longest = min(_WIDEST, longest * (_GROWTH if is_faithful else _SHRINKAGE))
        axes = _region(surface.slopes(centre), max(size, _FINEST), noise, longest)
    return Minimum(centre, surface, size, float(noise.sum()))


def _losses(residuals: Array) -> Array:
    return np.nan_to_num((residuals**2).sum(axis=1), nan=np.inf, posinf=np.inf)


def _is_worse(loss: float, least: float, noise: float) -> bool:
    """Whether a loss is above another by more than luck explains."""
    return bool(np.sqrt(loss) > 1.2 * np.sqrt(least) + np.sqrt(4 * noise + _FINEST))


def _around(centre: Array, axes: Array, count: int, random: Generator) -> Array:
    """Return points in opposite pairs, which keeps slopes apart from curvature."""
    directions = random.standard_normal((-(-count // 2), len(centre)))
    directions *= _STEP / np.linalg.norm(directions, axis=1, keepdims=True)
    directions *= random.uniform(0.7, 1.3, (len(directions), 1))
    return np.clip(centre + np.vstack([directions, -directions])[:count] @ axes.T, 0, 1)


def _surface(points: Array, residuals: Array, centre: Array, axes: Array) -> Surface:
    losses = _losses(residuals)
    points, residuals, losses = (each[np.isfinite(losses)] for each in (points, residuals, losses))
    distances = np.linalg.norm(np.linalg.solve(axes, (points - centre).T), axis=0)
    nearest = np.argsort(distances)[: 2 * len(centre) + 4]
    weights = np.exp(-((distances / max(1.5 * _STEP, distances[nearest[-1]])) ** 2))
    # Where the model runs away, as exponentials do, no quadratic can follow it.
    weights /= 1 + (losses / (10 * np.median(losses[nearest]) + _FINEST)) ** 2
    return Surface(points, residuals, weights, centre, axes)


def _best_on(surface: Surface, centre: Array) -> Array:
    stiffness = np.linalg.norm(surface(centre)) + 1e-9

    def residuals(point: Array) -> Array:
        beyond = max(0.0, float(np.linalg.norm(surface.local(point))) - _STEP)
        return np.append(surface(point), stiffness * beyond)

    return least_squares(residuals, centre, bounds=(0, 1)).x


def _region(slopes: Array, size: float, noise: Array, longest: float) -> Array:
    """Return the axes of the ellipsoid in which residuals change by their size, or beyond noise."""
    changes = np.maximum(size, len(slopes) * (_ABOVE_NOISE * longest / _WIDEST) ** 2 * noise)
    steepness, directions = np.linalg.eigh(slopes.T / (changes + 1e-12) @ slopes)
    return directions / np.sqrt(np.maximum(steepness, 0) + longest**-2)


def half_widths(found: Minimum, residuals: Array, errors: Array, measures: Array) -> Array:
    """Return half of each parameter's 95% interval, as a share of its range. It may be infinite.

    These are the intervals of non-linear regression. Each residual belongs to one of `measures`,
    and has the standard error of people's mean in `errors`, or NaN.
    """
    point, surface = found.point, found.surface
    means = slice(len(residuals))  # Any further output of the surface is a cost, not a mean.
    slopes, noise = surface.slopes(point)[means], surface.noise[means]
    # Noise in the slopes would pass for information about a parameter that changes nothing.
    steepness, directions = np.linalg.eigh(slopes.T @ slopes)
    unsure = np.einsum("ik,ij,jk->k", directions, surface.slope_covariance(point), directions)
    real = steepness - unsure * noise.sum()
    by_chance = _SURE * unsure * np.sqrt(2 * (noise**2).sum())
    is_flat = real <= by_chance + _FLAT * steepness.max()
    # How each parameter responds to a change in each of people's means.
    influence = directions[:, ~is_flat] / real[~is_flat] @ (slopes @ directions[:, ~is_flat]).T
    leverages = np.einsum("ij,ji->i", slopes, influence)
    parts, freedoms = [], []
    for measure in np.unique(measures):
        own = measures == measure
        variances, freedom = _variances(residuals[own], errors[own], leverages[own])
        if not freedom:
            return np.full(len(point), np.inf)
        parts.append(influence[:, own] ** 2 @ (variances + surface.variance(point)[means][own]))
        freedoms.append(freedom)
    total = np.sum(parts, axis=0) + 1e-150
    # Welch and Satterthwaite's degrees of freedom, for a sum of estimated variances.
    pooled = 1 / (np.array(freedoms) ** -1.0 @ (parts / total) ** 2 + 1e-9)
    widths = np.sqrt(total) * t_quantile(pooled)
    # Along a flat direction, the values may slide as far as the bounds let them.
    slides = np.abs(directions[:, is_flat])
    return widths + (slides / slides.max(axis=0, initial=0)).sum(axis=1)


def _variances(residuals: Array, errors: Array, leverages: Array) -> tuple[Array, float]:
    """Return the variances of one measure's means, and their degrees of freedom, which may be 0."""
    freedom = len(residuals) - float(np.minimum(leverages, 1).sum())
    if np.all(errors > 0):  # They count for more if the model misses by more than they allow.
        misfit = float(((residuals / errors) ** 2).sum()) / max(freedom, 1)
        return errors**2 * max(1.0, misfit), np.inf
    if freedom < 0.5:
        return errors, 0.0
    return np.full(len(residuals), (residuals**2).sum() / freedom), freedom
