"""Tells a real advantage from rounding and from luck."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean

TINY = 1e-6
FEWEST_SAMPLES = 5
_STANDARD_ERRORS = 3


def clearly_positive(gains: Sequence[float], noisy: bool) -> bool:
    """Whether a gain is real. With noise, its mean must be three standard errors above 0."""
    if len(gains) < (FEWEST_SAMPLES if noisy else 1) or (mean := fmean(gains)) <= TINY:
        return False
    if not noisy:
        return True
    variance = sum((gain - mean) ** 2 for gain in gains) / (len(gains) - 1)
    return mean > _STANDARD_ERRORS * sqrt(variance / len(gains))
