"""Finds the feature that a visual-location request describes."""

from collections.abc import Callable
from functools import lru_cache
from math import dist
from typing import Final

from workbench.engine.chunks import Tests
from workbench.engine.declarative.search import passes
from workbench.engine.module import Core
from workbench.engine.vision.attention import Attention
from workbench.engine.vision.visicon import Visicon, VisiconEntry, is_place, least, position
from workbench.errors import SimulationError
from workbench.language.values import NUMBERS, Slots, Value, show

REQUEST_PARAMETERS: Final = (":ATTENDED", ":NEAREST")

_EXTREMES: Final = {"LOWEST": min, "HIGHEST": max}
_AXES: Final = {"CURRENT-X": 0, "CURRENT-Y": 1, "CURRENT-DISTANCE": 2}


class LocationSearch:
    """A request, sorted into the stages in which it narrows down the features."""

    __slots__ = ("current", "extremes", "parameters", "plain", "sets_default", "shared")

    def __init__(self, tests: Tests) -> None:
        self.parameters: Slots = {}
        self.sets_default = False
        self.plain: list[tuple[str, str, Value]] = []
        self.current: list[tuple[str, str]] = []
        self.shared: list[tuple[str, str, str]] = []  # Tests against an &variable.
        self.extremes: list[tuple[str, str, str]] = []
        for test in tests:
            self._add(*test)

    def _add(self, modifier: str, slot: str, value: Value) -> None:
        if slot in REQUEST_PARAMETERS:
            if modifier != "=" or slot in self.parameters:
                raise SimulationError(
                    f"A visual-location request misuses {slot.lower()}."
                    " Give it once, without - < or >."
                )
            self.parameters[slot] = value
        elif slot == "SET-VISLOC-DEFAULT":
            self.sets_default = True
        elif value == "CURRENT":
            self.current.append((modifier, slot))
        elif value in _EXTREMES:
            self.extremes.append((modifier, slot, value))
        elif type(value) is str and value.startswith("&"):
            self.shared.append((modifier, slot, value))
        else:
            self.plain.append((modifier, slot, value))


search_for: Callable[[Tests], LocationSearch] = lru_cache(maxsize=1024)(LocationSearch)


class Finder:
    def __init__(self, core: Core, visicon: Visicon, attention: Attention) -> None:
        self._core, self._visicon, self._attention = core, visicon, attention
        self._alert = core.clock.alert

    def find(self, search: LocationSearch) -> list[VisiconEntry]:
        """The features that fit best, in the order from which one is drawn."""
        visicon, parameters = self._visicon, search.parameters
        entries = visicon.entries
        if ":ATTENDED" in parameters:
            if visicon.finsts:
                visicon.expire_finsts()
            entries = visicon.with_status(entries, parameters[":ATTENDED"])
        for modifier, slot, value in search.plain:
            entries = _passing(entries, modifier, slot, value)
        for modifier, slot in search.current:
            entries = self._like_attended(entries, modifier, slot)
        if search.shared:
            entries = [entry for entry in entries if _is_consistent(entry.traits, search.shared)]
        if not entries:
            return entries
        for modifier, slot, extreme in search.extremes:
            entries = self._extreme(entries, modifier, slot, extreme)
        if ":NEAREST" in parameters and entries:
            entries = self._nearest(entries, parameters[":NEAREST"])
        if len(entries) > 1:
            latest = max([entry.onset for entry in entries])
            return [entry for entry in entries if entry.onset == latest]
        return entries

    def _like_attended(
        self, entries: list[VisiconEntry], modifier: str, slot: str
    ) -> list[VisiconEntry]:
        attended = self._attention.current()
        if attended is None:
            self._alert(
                "There is no currently attended location.  So, request specifying"
                f" {slot} as current is being ignored."
            )
            return entries
        if slot not in attended:
            self._alert(
                f"Current visual-location does not have a slot named {slot} so it is ignored in"
                " the request."
            )
            return entries
        return _passing(entries, modifier, slot, attended[slot])

    def _extreme(
        self, entries: list[VisiconEntry], modifier: str, slot: str, extreme: str
    ) -> list[VisiconEntry]:
        numbers: list[Value] = [
            n for entry in entries if type(n := entry.traits.get(slot)) in NUMBERS
        ]
        if numbers:
            return _passing(entries, modifier, slot, _EXTREMES[extreme](numbers))[::-1]
        self._alert(
            f"Cannot apply ({modifier} {slot} {extreme}) constraint because no chunks which"
            " match the other features have a numerical value."
        )
        return entries

    def _nearest(self, entries: list[VisiconEntry], nearest: Value) -> list[VisiconEntry]:
        if nearest in ("CLOCKWISE", "COUNTERCLOCKWISE"):
            raise SimulationError(
                f":nearest {nearest.lower()} is not supported."
                " Use current, current-x, current-y or a location."
            )
        if nearest == "CURRENT" or nearest in _AXES:
            origin = self._in_space(self._attention.place or self._assume_origin())
        elif (place := self._core.slots_of(nearest)) and is_place(place):
            origin = self._in_space(place)
        else:
            self._alert(
                "Nearest test in a visual-location request must be current, current-x, current-y,"
                " clockwise, counterclockwise, or a chunk with valid coordinates."
            )
            self._alert(f"Ignoring nearest request for {show(nearest)}.")
            return entries
        points = [self._in_space(entry.traits) for entry in entries]
        if (axis := _AXES.get(nearest)) is not None:
            return least(entries, [abs(point[axis] - origin[axis]) for point in points])
        return least(entries, [dist(point, origin) for point in points])

    def _assume_origin(self) -> Slots:
        origin = f"0,0,{self._attention.distance}"
        self._core.clock.warn(
            f"No location has yet been attended so current is assumed to be at {origin}."
        )
        return {"SCREEN-X": 0, "SCREEN-Y": 0}

    def _in_space(self, location: Slots) -> tuple[Value, Value, Value]:
        depth = location.get("DISTANCE")
        return *position(location), depth if type(depth) in NUMBERS else self._attention.distance


def _passing(
    entries: list[VisiconEntry], modifier: str, slot: str, value: Value
) -> list[VisiconEntry]:
    kept = []
    for entry in entries:  # A comprehension costs more than it saves on the usual small screen.
        actual = entry.traits.get(slot)
        if actual == value if modifier == "=" else passes(modifier, actual, value):
            kept.append(entry)
    return kept


def _is_consistent(location: Slots, tests: list[tuple[str, str, str]]) -> bool:
    """Bind each &variable to a slot of the location, then test the other slots against it."""
    bound = {name: location.get(slot) for modifier, slot, name in tests if modifier == "="}
    return all(
        bound.get(name) is not None and passes(modifier, location.get(slot), bound[name])
        for modifier, slot, name in tests
    )
