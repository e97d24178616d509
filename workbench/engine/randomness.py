"""ACT-R's random stream: one Mersenne Twister, read in the way that ACT-R reads it."""

from collections.abc import Callable, Sequence
from math import log, log2
from random import Random
from typing import Any, Final, TypeVar

import numpy as np
from numpy.typing import NDArray

from workbench.language.values import widen

T = TypeVar("T")

_RANGE: Final = 4294967296.0  # 2**32
_LOWEST: Final = 0.0001  # Logistic noise is cut off at these quantiles.
_HIGHEST: Final = 0.9999


def as_float32_noise(noise: Any, scale: float) -> Any:
    """Redo noise that was drawn, as ACT-R's 32-bit floats make it from the same random number."""
    drawn = np.floor(_RANGE / (1 + np.exp(noise / scale)) + 0.1) / _RANGE
    p = np.minimum(np.maximum(drawn, _LOWEST), _HIGHEST).astype(np.float32)
    return np.float32(scale) * np.log((1 - p) / p, dtype=float).astype(np.float32)


class RandomStream:
    __slots__ = ("_bits", "_twister", "spread")

    def __init__(self, spread: int = 0) -> None:
        self._twister = Random()
        self._bits: Callable[[int], int] = self._twister.getrandbits
        self.spread = spread  # :randomize-time, or 0 when it is off.

    def seed(self, seed: int, offset: int = 0) -> None:
        """Do what `:seed (seed offset)` does."""
        if seed >= 2**32:
            self._twister.seed(seed)
        else:
            key = np.random.RandomState(seed).get_state(legacy=False)["state"]["key"]
            self._twister.setstate((3, (*key.tolist(), len(key)), None))
        self.skip(offset)

    def skip(self, count: int) -> None:
        for start in range(0, count, 2**16):
            self._bits(32 * min(2**16, count - start))

    @property
    def state(self) -> list[int]:
        return list(self._twister.getstate()[1])

    @state.setter
    def state(self, words: Sequence[int]) -> None:
        self._twister.setstate((3, tuple(words), None))

    def uniform(self) -> float:
        return self._bits(32) / _RANGE

    def below(self, limit: int) -> int:
        return limit * self._bits(32) >> 32

    def integer(self, limit: int) -> int:
        """Do what `act-r-random` does. For a large limit, it joins several numbers."""
        if limit < 2**32 - 1:
            return self.below(limit)
        joined = 0
        for _ in range(int(widen(log2(limit))) // 32 + 1):
            joined = joined << 32 | self._bits(32)
        return joined % limit

    def pick(self, items: Sequence[T]) -> T:
        """Choose one item. This draws a number even when there is no choice."""
        return items[len(items) * self._bits(32) >> 32]

    def first_of_shuffled(self, items: list[T]) -> T:
        """ACT-R's shuffle puts the item that it draws last in front. This empties the list."""
        while True:
            item = items.pop(len(items) * self._bits(32) >> 32)
            if not items:
                return item

    def shuffled(self, items: Sequence[T]) -> list[T]:
        """Return the items in the order of ACT-R's shuffle."""
        left = list(items)
        return [left.pop(self.below(len(left))) for _ in items][::-1]

    def noise(self, scale: float) -> float:
        """Draw from a logistic distribution with mean 0."""
        p = self.uniform()
        if not _LOWEST < p < _HIGHEST:
            p = _LOWEST if p < 0.5 else _HIGHEST
        return scale * log((1.0 - p) / p)

    def single_noise(self, scale: float) -> float:
        """Draw what `noise` would, rounded at each step as in ACT-R."""
        p = widen(min(max(self.uniform(), _LOWEST), _HIGHEST))
        return widen(widen(scale) * widen(log(widen(widen(1 - p) / p))))

    def noises(self, scale: float, size: int) -> NDArray[Any]:
        """Draw what `size` calls of `noise` would."""
        p = np.frombuffer(self._twister.randbytes(4 * size), "<u4") / _RANGE
        p = np.minimum(np.maximum(p, _LOWEST), _HIGHEST)
        return scale * np.log((1.0 - p) / p)

    def vary(self, time_ms: int) -> int:
        """Apply :randomize-time n: draw a time within 1/n of this one."""
        n = self.spread
        if not n or not time_ms:
            return time_ms
        reach = round(time_ms / n)
        return time_ms - reach + self.below(2 * reach + 1)
