"""Least squares for a noisy model, by response surfaces.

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

from workbench.experiments.free import latin_hypercube

Array: TypeAlias = NDArray[Any]

# Given points, it returns a row of residuals for each, with NaN for any that is missing.
# The last is a cost, which stands for no mean of people's.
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
_REFIT_STEPS = 15


class Surface:
    """A smooth stand-in for a noisy model: each of its outputs as a quadratic in the parameters.

    It is a weighted regression around `centre`, where `axes` span the region that matters. It
    averages the noise of all the points, so it is far more exact than any one of them.
    """

    def __init__(self, points: Array, outputs: Array, weights: Array, centre: Array, axes: Array):
        self._centre, self._to_local = centre, np.linalg.inv(axes)
        count = len(centre)
        self._pairs = np.array(list(combinations_with_replacement(range(count), 2))).T
        terms = self.terms(points)
        penalty = np.diag([1e-9] * (1 + count) + [_FLATTENING] * self._pairs.shape[1])
        solver = np.linalg.solve(terms.T * weights @ terms + penalty, terms.T * weights)
        self.coefficients, self._solver = solver @ outputs, solver
        self._misses = outputs - terms @ self.coefficients
        self._leverages = np.einsum("ij,ji->i", terms, solver)
        self.noise = weights @ self._misses**2 / max(weights @ (1 - self._leverages), 1.0)

    def local(self, points: Array) -> Array:
        """Return points in units of the region's axes, from its centre."""
        return (points - self._centre) @ self._to_local.T

    def terms(self, points: Array) -> Array:
        """Return the terms of the quadratic, along the last axis."""
        z = self.local(points)
        squares = z[..., self._pairs[0]] * z[..., self._pairs[1]]
        return np.concatenate([np.ones((*z.shape[:-1], 1)), z, squares], axis=-1)

    def term_slopes(self, points: Array) -> Array:
        """Return the slopes of the terms at each point, with a row for each parameter."""
        steps = np.eye(points.shape[-1]) * 1e-3  # Any step is exact for a quadratic.
        points = points[..., None, :]
        return (self.terms(points + steps) - self.terms(points - steps)) / 2e-3

    def __call__(self, points: Array) -> Array:
        return self.terms(points) @ self.coefficients

    def slopes(self, point: Array) -> Array:
        """Return the slopes, with a row for each output and a column for each parameter."""
        return (self.term_slopes(point) @ self.coefficients).T

    def slope_covariance(self, point: Array) -> Array:
        """Return the covariance of one output's slopes, were its `noise` 1."""
        influence = self.term_slopes(point) @ self._solver
        return influence @ influence.T

    def errors(self, point: Array, count: int, random: Generator) -> tuple[Array, Array]:
        """Return draws of its error in the outputs at a point, and in the slopes of half the loss.

        This is a wild bootstrap of the evaluations, which keeps the outputs' correlations.
        """
        signs = random.choice([-1.0, 1.0], (count, len(self._misses)))
        signs /= np.sqrt(np.maximum(1 - self._leverages, 0.1))
        outputs = signs * (self.terms(point) @ self._solver) @ self._misses
        influence = self.term_slopes(point) @ self._solver
        return outputs, signs * (self._misses @ self(point)) @ influence.T


class Minimum(NamedTuple):
    """The bottom of a valley."""

    point: Array
    surface: Surface
    loss: float  # The sum of the squared residuals.
    noise: float  # The sum of their variances, from one evaluation to the next.

    def flat_directions(self) -> Array:
        """Return, as columns, the directions in which no residual changes by more than noise."""
        directions, is_flat = self._directions()
        return directions[:, is_flat]

    def steep_directions(self) -> Array:
        """Return, as columns, the directions that are not flat."""
        directions, is_flat = self._directions()
        return directions[:, ~is_flat]

    def _directions(self) -> tuple[Array, Array]:
        slopes, noise = self.surface.slopes(self.point)[:-1], self.surface.noise[:-1]
        steepness, directions = np.linalg.eigh(slopes.T @ slopes)
        # Noise in the slopes would pass for information about a parameter that changes nothing.
        covariance = self.surface.slope_covariance(self.point)
        unsure = np.einsum("ik,ij,jk->k", directions, covariance, directions)
        by_chance = unsure * (noise.sum() + _SURE * np.sqrt(2 * (noise**2).sum()))
        return directions, steepness <= by_chance + _FLAT * steepness.max()

    def noise_shifts(self, count: int, random: Generator) -> Array:
        """Return shifts of the data that move the minimum as the search's own noise might have."""
        outputs, gradients = self.surface.errors(self.point, count, random)
        steep = self.steep_directions()
        return outputs + gradients @ steep @ np.linalg.pinv(self.surface.slopes(self.point) @ steep)

    def refit(self, shifts: Array) -> tuple[Array, Array]:
        """Return the best point on the surface and its loss, for each row of shifts of the data.

        It takes Levenberg and Marquardt's steps for all rows at once, and none in flat directions.
        scipy, which takes one row at a time, would need longer than many whole fits.
        """
        surface, flat, eye = self.surface, self.flat_directions(), np.eye(len(self.point))
        shifts = np.pad(shifts, ((0, 0), (0, surface.coefficients.shape[1] - shifts.shape[1])))
        gram, pulls = (each @ surface.coefficients.T for each in (surface.coefficients, shifts))
        scale = (surface.slopes(self.point) ** 2).sum() + 1e-12
        holding = 1e3 * scale * flat @ flat.T

        def losses_at(points: Array) -> Array:
            terms = surface.terms(points)
            return ((terms @ gram - 2 * pulls) * terms).sum(axis=1)

        points, damping = np.tile(self.point, (len(shifts), 1)), np.full(len(shifts), 1e-7 * scale)
        losses = losses_at(points)
        for _ in range(_REFIT_STEPS):
            slopes = surface.term_slopes(points)
            downhill = np.einsum("bkt,bt->bk", slopes, pulls - surface.terms(points) @ gram)
            can_move = np.where(downhill < 0, points > 1e-6, points < 1 - 1e-6)
            curvature = slopes @ gram @ slopes.swapaxes(1, 2) + holding
            curvature *= can_move[:, :, None] & can_move[:, None, :]
            curvature += damping[:, None, None] * eye
            steps = np.linalg.solve(curvature, (downhill * can_move)[..., None])[..., 0]
            is_better = (new := losses_at(tried := (points + steps).clip(0, 1))) < losses
            points[is_better], losses[is_better] = tried[is_better], new[is_better]
            damping *= np.where(is_better, 0.3, 20)
        return points, losses + (shifts**2).sum(axis=1)


class NothingFits(Exception):
    """No point gave every residual."""


def search(evaluate: Evaluate, start: Array, budget: int, random: Generator) -> list[Minimum]:
    """Return the minimum of each valley that was found, best first.

    It evaluates `budget` points, and about half as many again for each valley after the first.
    """
    spread = latin_hypercube(round(budget * _FIRST_SHARE), len(start), random.spawn(1)[0])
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
