"""Observations as a network's inputs."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.learning.interface import Interface, Observation

Observations = Sequence[Observation] | NDArray[Any]


class OneHot:
    """An input for each code at each position of an observation, then one that is always on."""

    def __init__(self, interface: Interface) -> None:
        self._interface = interface
        *self._starts, constant = accumulate(interface.sizes, initial=0)
        self._offsets = np.array(self._starts)
        self.size = constant + 1

    def codes(self, states: Observations) -> NDArray[Any]:
        return np.asarray(states, np.int64).reshape(len(states), len(self._starts))

    def inputs(self, states: Observations) -> NDArray[Any]:
        inputs = np.zeros((len(states), self.size), np.float32)
        inputs[np.arange(len(states))[:, None], self.codes(states) + self._offsets] = 1
        inputs[:, -1] = 1
        return inputs

    def masked(self, values: NDArray[Any], states: Observations) -> NDArray[Any]:
        """Set to -inf, in place, the value of each action that is not offered."""
        if self._interface.masked:
            bits = self.codes(states)[:, self._interface.mask_start :]
            values[:, :-1][bits == 0] = -np.inf
        return values

    def matching(self, earlier: "OneHot") -> dict[int, int]:
        """For each input on an earlier task, the input here with the same meaning, if any."""
        found = {earlier.size - 1: self.size - 1}
        dimensions = self._interface.dimensions
        for at, (own, old) in enumerate(
            zip(dimensions, earlier._interface.dimensions, strict=True)
        ):
            for old_code, word in enumerate(old.words):
                if (code := own.code_of_word(word)) is not None:
                    found[earlier._starts[at] + old_code] = self._starts[at] + code
        for at in range(len(dimensions), min(len(self._starts), len(earlier._starts))):
            found |= {earlier._starts[at] + bit: self._starts[at] + bit for bit in (0, 1)}
        return found
