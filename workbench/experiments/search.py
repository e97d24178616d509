"""Least squares for a noisy model, by response surfaces.

A first round covers all the bounds. Each later one samples a region around the best point, fits
a `Surface` to what is known there, and moves to where scipy's `least_squares` finds it best. The
region is narrow where the fit changes quickly and wide where it does not, so it follows ridges, and
it shrinks while the surface misses the points by more than their noise.
All points are in the unit cube.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.optimize import least_squares
from scipy.stats import qmc

from workbench.experiments.surface import Array, Surface

# Given points, a row of residuals for each, with NaN for any that is missing.
Evaluate = Callable[[Array], Array]

_FIRST_SHARE = 0.25  # Of the evaluations, for the first round.
_WIDEST = 0.3  # The most that an axis of the region can be.
_GROWTH, _SHRINKAGE = 1.2, 0.75
_STEP = 1.3  # In units of the region's axes: how far its points lie, and a step may go.
_ABOVE_NOISE = 4.0  # Across the widest region, residuals should change by this many times theirs.
_REPEATS = 5  # The rounds over which noise is measured.


class Found(NamedTuple):
    point: Array
    surface: Surface


class NothingFits(Exception):
    """No point gave every residual."""


def search(evaluate: Evaluate, start: Array, budget: int, random: Generator) -> Found:
    """Return the best point, having evaluated exactly `budget` points."""
    count = len(start)
    spread = qmc.LatinHypercube(count, seed=random).random(round(budget * _FIRST_SHARE))
    points = np.vstack([start, spread])
    residuals = evaluate(points)
    if np.isinf(_losses(residuals)).all():
        raise NothingFits
    centre, axes = points[_losses(residuals).argmin()], np.eye(count) * _WIDEST
    left = budget - len(points)
    rounds = np.array_split(np.arange(left), max(1, left // (2 * count + 6)))
    longest, repeats = _WIDEST, []
    for batch in rounds:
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
        is_faithful = surface.noise.sum() < 2 * noise.sum() + 0.3 * size
        longest = min(_WIDEST, longest * (_GROWTH if is_faithful else _SHRINKAGE))
        axes = _region(surface.slopes(centre), size, noise, longest)
    return Found(centre, surface)


def _losses(residuals: Array) -> Array:
    return np.nan_to_num((residuals**2).sum(axis=1), nan=np.inf, posinf=np.inf)


def _is_worse(loss: float, least: float, noise: float) -> bool:
    """By more than luck explains, so that the last step went astray."""
    return bool(np.sqrt(loss) > 1.2 * np.sqrt(least) + 2 * np.sqrt(noise))


def _around(centre: Array, axes: Array, count: int, random: Generator) -> Array:
    """Points in opposite pairs, which keeps slopes apart from curvature."""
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
    weights /= 1 + (losses / (10 * np.median(losses[nearest]) + 1e-12)) ** 2
    return Surface(points, residuals, weights, centre, axes)


def _best_on(surface: Surface, centre: Array) -> Array:
    stiffness = np.linalg.norm(surface(centre)) + 1e-9

    def residuals(point: Array) -> Array:
        beyond = max(0.0, float(np.linalg.norm(surface.local(point))) - _STEP)
        return np.append(surface(point), stiffness * beyond)

    return least_squares(residuals, centre, bounds=(0, 1)).x


def _region(slopes: Array, size: float, noise: Array, longest: float) -> Array:
    """The axes of the ellipsoid in which residuals change by their own size, or beyond noise."""
    changes = np.maximum(size, len(slopes) * (_ABOVE_NOISE * longest / _WIDEST) ** 2 * noise)
    steepness, directions = np.linalg.eigh(slopes.T / (changes + 1e-12) @ slopes)
    return directions / np.sqrt(np.maximum(steepness, 0) + longest**-2)
