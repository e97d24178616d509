"""Permanent noise: a number that is added to a chunk's activation for as long as it exists."""

from workbench.engine.randomness import RandomStream


class PermanentNoise:
    """A chunk's noise is drawn when it is first scored. A copy shares it, or else draws its own."""

    def __init__(self, random: RandomStream, scale: float | None) -> None:
        self._random, self._scale = random, scale
        self.given: dict[str, float] = {}  # By `sdp`.
        self.drawn: dict[str, float] = {}  # During this run.

    def draw(self) -> float:
        return self._random.single_noise(self._scale) if self._scale else 0.0

    def of(self, name: str) -> float:
        noise = self.drawn[name] = self.of_copy(name)
        return noise

    def of_copy(self, name: str) -> float:
        noise = self.drawn.get(name, self.given.get(name))
        return self.draw() if noise is None else noise
