"""The features now on the screen, their finsts, and searches among them."""

from collections.abc import Sequence
from math import dist

from workbench.engine.chunks import Tests
from workbench.engine.clock import ms
from workbench.engine.declarative.search import passes
from workbench.engine.module import Core
from workbench.engine.vision.features import Feature
from workbench.language.values import NUMBERS, TRUE, Slots, Value

_EXTREMES = {"LOWEST": min, "HIGHEST": max}


class Sight:
    """A feature during one stay on the screen."""

    __slots__ = ("attended_at", "feature", "location", "name", "number", "onset")

    def __init__(self, feature: Feature, name: str, number: int, onset: int) -> None:
        self.feature, self.location = feature, feature.location
        self.name, self.number, self.onset = name, number, onset
        self.attended_at: int | None = None


def position(location: Slots) -> tuple[Value, Value]:
    return location.get("SCREEN-X"), location.get("SCREEN-Y")


def is_place(location: Slots | None) -> bool:
    return location is not None and all(type(value) in NUMBERS for value in position(location))


class Visicon:
    def __init__(self, core: Core) -> None:
        self._core, self._clock, self._names = core, core.clock, core.names
        self._onset_span_ms = ms(core.params.visual_onset_span)
        self._finst_span_ms = ms(core.params.visual_finst_span)
        self._most_finsts = core.params.visual_num_finsts
        self.reset()

    def reset(self) -> None:
        self.sights: list[Sight] = []
        self.finsts: list[Sight] = []  # Oldest first.
        self._shown = 0

    def replace(self, features: Sequence[Feature]) -> None:
        names, now = self._names, self._clock.now
        self.sights = sights = []
        for feature in features:
            name = names.new("VISUAL-LOCATION")
            names.made[name] = feature.location
            sights.append(Sight(feature, name, self._shown, now))
            self._shown += 1
        self.finsts = []

    def mark(self, sight: Sight) -> None:
        """Set or refresh a finst."""
        if sight in self.finsts:
            self.finsts.remove(sight)
        sight.attended_at = self._clock.now
        self.finsts.append(sight)
        del self.finsts[: -self._most_finsts]

    def status(self, sight: Sight) -> Value:
        """T while it has a finst, NEW while it is young and has never had one, otherwise nil."""
        now = self._clock.now
        if sight.attended_at is None:
            return "NEW" if now - sight.onset <= self._onset_span_ms else None
        held = sight in self.finsts and now - sight.attended_at <= self._finst_span_ms
        return TRUE if held else None

    def has_status(self, sight: Sight, wanted: Value) -> bool:
        status = self.status(sight)
        return bool(status == wanted or (wanted is None and status == "NEW"))

    def find(self, tests: Tests, current: Slots | None) -> Sight | None:
        """Search, with `current` as the attended location. Ties are broken at random."""
        sights = self.sights
        extremes, nearest = [], None
        for modifier, slot, value in tests:
            if slot == ":ATTENDED":
                sights = [s for s in sights if self.has_status(s, value) == (modifier == "=")]
            elif slot == ":NEAREST":
                nearest = current if value == "CURRENT" else self._core.slots_of(value)
            elif value in _EXTREMES:
                extremes.append((modifier, slot, _EXTREMES[value]))
            elif value != "CURRENT" or current:
                wanted = current.get(slot) if current and value == "CURRENT" else value
                sights = [s for s in sights if passes(modifier, s.location.get(slot), wanted)]
        for modifier, slot, choose in extremes:
            numbers: list[Value] = [n for s in sights if type(n := s.location.get(slot)) in NUMBERS]
            if numbers:
                extreme = choose(numbers)
                sights = [s for s in sights if passes(modifier, s.location.get(slot), extreme)]
        if nearest and len(sights) > 1 and is_place(nearest):
            sights = _nearest(sights, nearest)
        return self._core.random.pick(sights) if sights else None

    def near(self, location: Slots, radius: float) -> list[Sight]:
        centre = position(location)
        return [s for s in self.sights if dist(position(s.location), centre) <= radius]

    def at(self, location: Slots, radius: float) -> Sight | None:
        """What attention finds at a place: the most alike, then the nearest."""
        sights = self.near(location, radius)
        if len(sights) < 2:
            return sights[0] if sights else None
        alike = [len(sight.location.items() & location.items()) for sight in sights]
        most = max(alike)
        sights = _nearest([s for s, n in zip(sights, alike, strict=True) if n == most], location)
        return sights[0] if len(sights) == 1 else self._core.random.pick(sights)


def _nearest(sights: list[Sight], location: Slots) -> list[Sight]:
    distances = [dist(position(sight.location), position(location)) for sight in sights]
    least = min(distances)
    return [sight for sight, d in zip(sights, distances, strict=True) if d == least]
