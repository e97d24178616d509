"""A smooth stand-in for a noisy model: each of its outputs as a quadratic in the parameters."""

from itertools import combinations_with_replacement
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

_FLATTENING = 0.03  # Keeps curvature that the points cannot settle near zero.


class Surface:
    """A weighted regression around `centre`, where `axes` span the region that matters.

    It averages the noise of all the points, so it is far more exact than any one of them.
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
        """In units of the region's axes, from its centre."""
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
        """A row for each output and a column for each parameter."""
        return (self._term_slopes(point) @ self._coefficients).T

    def variance(self, point: Array) -> Array:
        """That of each output's prediction, from the noise in the points."""
        (terms,) = self._terms(point)
        return self.noise * (terms @ self._spread @ terms)

    def slope_covariance(self, point: Array) -> Array:
        """That of one output's slopes, were its `noise` 1."""
        slopes = self._term_slopes(point)
        return slopes @ self._spread @ slopes.T
