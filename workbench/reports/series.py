"""A growing learning curve, thinned for drawing at a cost that does not grow with it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]


class Series:
    def __init__(self) -> None:
        self.size = 0
        self._values = np.empty(1024)
        self._sums = np.zeros(1025)  # Of the values before each position.
        self._width = 0
        self._extremes = np.empty((0, 2))  # Of each full bin of that width.

    @property
    def values(self) -> Numbers:
        return self._values[: self.size]

    def extend(self, values: Numbers) -> None:
        start, self.size = self.size, self.size + len(values)
        if self.size > len(self._values):
            self._values = np.resize(self._values, 2 * self.size)
            self._sums = np.resize(self._sums, 2 * self.size + 1)
        self._values[start : self.size] = values
        self._sums[start + 1 : self.size + 1] = self._sums[start] + np.cumsum(values)

    def raw(self, width: int) -> tuple[Numbers, Numbers]:
        """The lowest and highest value in each bin of episodes, so that no spike is lost."""
        if width == 1:
            return np.arange(1, self.size + 1), self.values
        if width != self._width:
            self._width, self._extremes = width, np.empty((0, 2))
        done = len(self._extremes) * width
        if done == self.size:
            extremes = self._extremes
        else:
            rest, starts = self.values[done:], np.arange(0, self.size - done, width)
            new = np.stack(
                [np.minimum.reduceat(rest, starts), np.maximum.reduceat(rest, starts)], 1
            )
            extremes = np.concatenate([self._extremes, new])
            self._extremes = extremes[: self.size // width]
        return self._ends(width).repeat(2), extremes.ravel()

    def smoothed(self, width: int, window: int) -> tuple[Numbers, Numbers]:
        """The mean of the last `window` episodes, at the end of each bin."""
        ends = self._ends(width)
        starts = np.maximum(ends - window, 0)
        return ends, (self._sums[ends] - self._sums[starts]) / (ends - starts)

    def _ends(self, width: int) -> Numbers:
        return np.minimum(np.arange(width, self.size + width, width), self.size)
