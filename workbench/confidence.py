"""Means with their 95% confidence intervals, by Student's t."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Summary(NamedTuple):
    """Means with their intervals. NaN stands where there are too few values."""

    mean: NDArray[Any]
    margin: NDArray[Any]  # Half the width of the mean's interval.
    n: NDArray[Any]  # How many values it rests on.


def summarise(values: NDArray[Any]) -> Summary:
    """Return means and intervals along the last axis, in which NaN is a missing value."""
    n = np.asarray(np.isfinite(values).sum(-1))
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.nansum(values, -1) / n
        variance = np.nansum((values - np.expand_dims(mean, -1)) ** 2, -1) / (n - 1)
        reach = t_quantile(n - 1) if (n > 1).any() else np.nan
        return Summary(np.asarray(mean), np.asarray(reach * np.sqrt(variance / n)), n)


def standard_error(values: ArrayLike) -> float:
    """Return the standard error of the mean of two or more values."""
    numbers = np.asarray(values, float)
    # Without the shift, rounding would give equal values a spread.
    return float((numbers - numbers[0]).std(ddof=1) / len(numbers) ** 0.5)


def t_quantile(freedom: ArrayLike) -> Any:
    """Return how many standard errors an interval reaches to either side; NaN with no freedom."""
    from scipy.special import stdtrit  # Slow to import.

    return stdtrit(freedom, 0.975)
