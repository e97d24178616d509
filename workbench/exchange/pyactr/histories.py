"""When each chunk was used before the start, as `sdp` gives it."""

from collections.abc import Iterator

import numpy as np

from workbench.exchange.pyactr.memory import form
from workbench.exchange.pyactr.parameters import finite
from workbench.exchange.pyactr.source import Source
from workbench.exchange.pyactr.spelling import Spelling, number
from workbench.exchange.pyactr.stand_in import Times

MOST_TIMES = 20_000  # In all. Beyond it, each chunk's older uses are only counted.
KEPT_TIMES = 30


class Histories:
    def __init__(self, source: Source) -> None:
        self._source, self._values = source, source.parameters
        start, learns = source.simulation.start, self._values["baselevel_learning"]
        used = source.memory.items() if learns else ()
        self._pasts = {c: np.sort(np.minimum(times - start, 0))[::-1] for c, times in used}
        long = sum(len(past) for past in self._pasts.values() if len(past) > KEPT_TIMES)
        self.is_shortened = long > MOST_TIMES and not self._values["optimized_learning"]

    def forms(self, spelling: Spelling) -> Iterator[str]:
        source = self._source
        if self._values["subsymbolic"] and not self._values["baselevel_learning"]:
            for chunk in filter(source.activations.__contains__, source.memory):
                level = number(finite(source.activations[chunk]))
                yield f"(sdp {spelling.value('', chunk)} :base-level {level})"
        for chunk, past in self._pasts.items():
            if len(past) > 1 or past.any():
                yield form(["sdp", spelling.value("", chunk), *self._uses(past)])

    def worst_error(self) -> float:
        """How far the shortening moves any base level, a second after the start."""
        decay, errors = self._values["decay"], [0.0]
        for ages in (1 - past for past in self._pasts.values() if len(past) > KEPT_TIMES):
            terms, older = ages**-decay, len(ages) - KEPT_TIMES
            even = np.linspace(ages[KEPT_TIMES - 1], ages[-1], 2 * older + 1)[1::2] ** -decay
            errors.append(abs(np.log((terms[:KEPT_TIMES].sum() + even.sum()) / terms.sum())))
        return max(errors)

    def _uses(self, past: Times) -> list[str]:
        count = f":reference-count {len(past)}"
        if self._values["optimized_learning"]:  # pyactr measures from the latest use.
            return [f":creation-time {number(past[0])}", count]
        kept = past[:KEPT_TIMES] if self.is_shortened else past
        listed = f"({' '.join(map(number, kept))})".split()
        words = [f":creation-time {number(past[-1])}", *[count] * (len(kept) < len(past))]
        return [*words, ":reference-list", *listed]
