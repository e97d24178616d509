"""Least squares for a noisy model, by response surfaces.

A first round covers all the bounds. Each later one samples a region around the best point, fits
a `Surface` to what is known there, and moves to where scipy's `least_squares` finds it best. The
region is narrow where the fit changes quickly and wide where it does not, so it follows ridges.
All points are in the unit cube.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.optimize import least_squares
from scipy.stats import qmc

from workbench.studies.experiments.surface import Array, Surface

# Given points, a row of residuals for each, with NaN for any that is missing. None means stop.
Evaluate = Callable[[Array], Array | None]

_FIRST_SHARE = 0.25  # Of the evaluations, for the first round.
_WIDEST, _NARROWEST = 0.25, 0.08  # The region's longest axis, at the start and at the end.
_REACH = 2.0  # How many of the region's axes a step may go.
_ABOVE_NOISE = 2.0  # Within the region, residuals should change this much more than their noise.


class Found(NamedTuple):
    point: Array
    surface: Surface


class NothingFits(Exception):
    """No point gave every residual."""


def search(evaluate: Evaluate, start: Array, budget: int, random: Generator) -> Found | None:
    count = len(start)
    spread = qmc.LatinHypercube(count, seed=random).random(round(budget * _FIRST_SHARE))
    points = np.vstack([start, spread])
    if (residuals := evaluate(points)) is None:
        return None
    if np.isinf(_losses(residuals)).all():
        raise NothingFits
    centre, axes = points[_losses(residuals).argmin()], np.eye(count) * _WIDEST
    left = budget - len(points)
    rounds = np.array_split(np.arange(left), max(2, left // (2 * count + 4)))
    caution = 1.0
    for batch, longest in zip(rounds, np.geomspace(_WIDEST, _NARROWEST, len(rounds)), strict=True):
        new = np.vstack([centre, _around(centre, axes, len(batch) - 1, random)])
        if (more := evaluate(new)) is None:
            return None
        points, residuals = np.vstack([points, new]), np.vstack([residuals, more])
        losses = _losses(residuals)
        surface = _surface(points, residuals, centre, axes)
        if _is_worse(_losses(more)[0], losses.min(), surface.noise.sum()):
            centre, axes, caution = points[losses.argmin()], axes / 2, caution / 2
            surface = _surface(points, residuals, centre, axes)
        else:
            caution = min(1.0, caution * 1.5)
        centre = _best_on(surface, centre)
        axes = _region(surface, centre, longest * caution)
    surface = _surface(points, residuals, centre, axes)
    return Found(_best_on(surface, centre), surface)


def _losses(residuals: Array) -> Array:
    return np.nan_to_num((residuals**2).sum(axis=1), nan=np.inf, posinf=np.inf)


def _is_worse(loss: float, least: float, noise: float) -> bool:
    """By more than luck explains, so that the last step went astray."""
    return bool(np.sqrt(loss) > 1.2 * np.sqrt(least) + 2 * np.sqrt(min(noise, 4 * least)))


def _around(centre: Array, axes: Array, count: int, random: Generator) -> Array:
    """Points in opposite pairs, which keeps slopes apart from curvature."""
    directions = random.standard_normal((-(-count // 2), len(centre)))
    directions *= 1.3 / np.linalg.norm(directions, axis=1, keepdims=True)
    directions *= random.uniform(0.7, 1.3, (len(directions), 1))
    return np.clip(centre + np.vstack([directions, -directions])[:count] @ axes.T, 0, 1)


def _surface(points: Array, residuals: Array, centre: Array, axes: Array) -> Surface:
    losses = _losses(residuals)
    points, residuals, losses = (each[np.isfinite(losses)] for each in (points, residuals, losses))
    distances = np.linalg.norm(np.linalg.solve(axes, (points - centre).T), axis=0)
    nearest = np.argsort(distances)[: 2 * len(centre) + 4]
    weights = np.exp(-((distances / max(_REACH, distances[nearest[-1]])) ** 2))
    # Where the model runs away, as exponentials do, no quadratic can follow it.
    weights /= 1 + (losses / (10 * np.median(losses[nearest]) + 1e-12)) ** 2
    return Surface(points, residuals, weights, centre, axes)


def _best_on(surface: Surface, centre: Array) -> Array:
    stiffness = np.linalg.norm(surface(centre)) + 1e-9

    def residuals(point: Array) -> Array:
        beyond = max(0.0, float(np.linalg.norm(surface.local(point))) - _REACH / 1.5)
        return np.append(surface(point), stiffness * beyond)

    return least_squares(residuals, centre, bounds=(0, 1)).x


def _region(surface: Surface, centre: Array, longest: float) -> Array:
    """The axes of the ellipsoid in which the residuals change by about their present size."""
    slopes = surface.slopes(centre)
    size = float((surface(centre) ** 2).sum())
    change = max(size, _ABOVE_NOISE**2 * min(surface.noise.sum(), 25 * size), 1e-12)
    steepness, directions = np.linalg.eigh(slopes.T @ slopes / change)
    return directions / np.sqrt(np.maximum(steepness, 0) + longest**-2)
