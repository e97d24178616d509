"""How far fitted values might move if the study were run again with other people."""

import numpy as np

from workbench.confidence import t_quantile
from workbench.experiments.search import Found
from workbench.experiments.surface import Array

_FLAT = 1e-9
_SURE = 2.0  # Standard errors, by which a slope must stand out from the noise.


def half_widths(found: Found, residuals: Array, errors: Array, measures: Array) -> Array:
    """Those of 95% intervals, as shares of each parameter's range: infinite if nothing is known.

    These are the intervals of non-linear regression. Each residual belongs to one of `measures`,
    and has the standard error of people's mean in `errors`, or NaN.
    """
    point, surface = found
    slopes = surface.slopes(point)
    # Noise in the slopes would pass for information about a parameter that changes nothing.
    steepness, directions = np.linalg.eigh(slopes.T @ slopes)
    unsure = np.einsum("ik,ij,jk->k", directions, surface.slope_covariance(point), directions)
    real = steepness - unsure * surface.noise.sum()
    by_chance = _SURE * unsure * np.sqrt(2 * (surface.noise**2).sum())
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
        parts.append(influence[:, own] ** 2 @ (variances + surface.variance(point)[own]))
        freedoms.append(freedom)
    total = np.sum(parts, axis=0) + 1e-150
    # Welch and Satterthwaite's degrees of freedom, for a sum of estimated variances.
    pooled = 1 / (np.array(freedoms) ** -1.0 @ (parts / total) ** 2 + 1e-9)
    widths = np.sqrt(total) * t_quantile(pooled)
    # Along a flat direction, the values may slide as far as the bounds let them.
    slides = np.abs(directions[:, is_flat])
    return widths + (slides / slides.max(axis=0, initial=0)).sum(axis=1)


def _variances(residuals: Array, errors: Array, leverages: Array) -> tuple[Array, float]:
    """Those of one measure's means, and their degrees of freedom: 0 if they cannot be told."""
    freedom = len(residuals) - float(np.minimum(leverages, 1).sum())
    if np.all(errors > 0):  # They count for more if the model misses by more than they allow.
        misfit = float(((residuals / errors) ** 2).sum()) / max(freedom, 1)
        return errors**2 * max(1.0, misfit), np.inf
    if freedom < 0.5:
        return errors, 0.0
    return np.full(len(residuals), (residuals**2).sum() / freedom), freedom
