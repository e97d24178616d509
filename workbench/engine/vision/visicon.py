"""The features now on the screen, and their finsts."""

from bisect import bisect, bisect_left
from math import dist
from operator import attrgetter
from typing import Final

from workbench.engine.clock import ms
from workbench.engine.module import Core
from workbench.engine.vision.features import Feature
from workbench.engine.vision.parameters import VisionParameters
from workbench.language.values import NUMBERS, TRUE, Slots, Value

_LEFT_TO_RIGHT: Final = attrgetter("point", "serial")
_X: Final = attrgetter("x")
_FEW: Final = 20  # So many entries are quicker to go through than to bisect.
_UNSEEN: Final = -1  # The onset of an entry that no update has brought up yet.


def position(location: Slots) -> tuple[Value, Value]:
    return location.get("SCREEN-X"), location.get("SCREEN-Y")


def is_place(location: Slots | None) -> bool:
    return (
        location is not None
        and type(location.get("SCREEN-X")) in NUMBERS
        and type(location.get("SCREEN-Y")) in NUMBERS
    )


class VisiconEntry:
    """A feature that is on the screen, with its onset and whether it has been attended."""

    __slots__ = (
        "changes",
        "feature",
        "is_lost",
        "item",
        "name",
        "number",
        "onset",
        "point",
        "traits",
        "was_attended",
        "window",
        "x",
    )  # fmt: skip

    def __init__(
        self, feature: Feature, name: str, number: int, item: object, window: object
    ) -> None:
        self.feature, self.name, self.number = feature, name, number
        self.item, self.window = item, window  # What it is part of.
        self.traits = traits = feature.traits
        self.point = position(traits)
        self.x = float(self.point[0])
        self.onset = _UNSEEN
        self.was_attended = False
        self.changes = 0  # How often it has been modified.
        self.is_lost = False  # Whether ACT-R has deleted its location chunk by mistake.

    def become(self, feature: Feature) -> None:
        self.feature, self.traits, self.changes = feature, feature.traits, self.changes + 1
        self.point = position(feature.traits)
        self.x = float(self.point[0])

    @property
    def serial(self) -> str:
        """ACT-R orders ties by this as text, so 10 comes before 9."""
        return str(self.number)


def least(entries: list[VisiconEntry], costs: list[float]) -> list[VisiconEntry]:
    """The features that tie for the lowest cost. Like ACT-R, this reverses their order."""
    lowest = min(costs)
    return [entry for entry, cost in zip(entries, costs, strict=True) if cost == lowest][::-1]


class Visicon:
    """What the model can see, and what it will see after the next update."""

    def __init__(self, core: Core) -> None:
        self._clock, self._names = core.clock, core.names
        self.reset()

    def configure(self, params: VisionParameters) -> None:
        self._onset_span_ms = ms(params.visual_onset_span)
        self._finst_span_ms = ms(params.visual_finst_span)
        self._threshold: float = params.scene_change_threshold
        self._most_finsts = params.visual_num_finsts

    def reset(self) -> None:
        self.entries: list[VisiconEntry] = []  # By x, then y.
        self.finsts: dict[VisiconEntry, int] = {}  # When each was set, oldest first.
        self.changed_at: int | None = None
        self.held = False  # Set while a rule with a visual request waits to fire.
        self.coming: list[VisiconEntry] | None = None  # Set while an update is due.
        self.modifications: dict[VisiconEntry, Feature] = {}
        self.made = 0

    def new_entry(self, feature: Feature, item: object, window: object) -> VisiconEntry:
        """Name a feature, which may yet be removed before it is seen."""
        self.made += 1
        name = self._names.new(feature.location_kind)
        return VisiconEntry(feature, name, self.made - 1, item, window)

    def update(self, entries: list[VisiconEntry]) -> None:
        """Bring up what is `coming`. A finst passes to an identical new feature, dated from it."""
        now, marked, before = self._clock.now, self.finsts, len(self.entries)
        modified = 0
        if self.modifications:
            for entry, feature in self.modifications.items():
                entry.become(feature)
                modified += entry.onset != _UNSEEN and entry in entries
            self.modifications = {}
        if len(entries) > 1:
            entries.sort(key=_LEFT_TO_RIGHT)
        self.entries, self.coming, self.finsts = entries, None, {}
        new = [entry for entry in entries if entry.onset == _UNSEEN]
        for entry in new:
            entry.onset = now
        kept = len(entries) - len(new)
        total = before + len(new)
        change = (total - kept + modified) / total if total else 0.0
        self.changed_at = now if total and change >= self._threshold else None
        for old in marked:
            if kept and old in entries:
                self.finsts[old] = marked[old]
                continue
            for entry in new:
                if entry.x == old.x and entry.traits == old.traits:
                    entry.onset = self.finsts[entry] = marked[old]
                    entry.was_attended = True
                    break

    def near(self, point: tuple[float, float], radius: float) -> list[VisiconEntry]:
        entries = self.entries
        left, right = point[0] - radius, point[0] + radius
        if len(entries) > _FEW:
            entries = entries[bisect_left(entries, left, key=_X) : bisect(entries, right, key=_X)]
        return [e for e in entries if left <= e.x <= right and dist(e.point, point) <= radius]

    def has_just_changed(self) -> bool:
        since = self.changed_at
        return since is not None and self._clock.now - since <= self._onset_span_ms

    def mark(self, entry: VisiconEntry) -> None:
        """Set or refresh a finst."""
        finsts = self.finsts
        if finsts.pop(entry, None) is None and len(finsts) == self._most_finsts:
            oldest = next(iter(finsts.values()))
            del finsts[[each for each in finsts if finsts[each] == oldest][-1]]
        finsts[entry] = self._clock.now
        entry.was_attended = True

    def expire_finsts(self) -> None:
        """Until a test of `attended` does this, a lapsed finst can pass to the next screen."""
        finsts, earliest = self.finsts, self._clock.now - self._finst_span_ms
        while finsts and finsts[oldest := next(iter(finsts))] < earliest:
            del finsts[oldest]

    def with_status(self, entries: list[VisiconEntry], wanted: Value) -> list[VisiconEntry]:
        """T means with a finst, nil without, and NEW young and never attended."""
        now, finsts = self._clock.now, self.finsts
        if wanted == "NEW":
            earliest = now - self._onset_span_ms
            return [s for s in entries if not s.was_attended and s.onset >= earliest]
        earliest = now - self._finst_span_ms
        if wanted is None:
            return [s for s in entries if s not in finsts or finsts[s] < earliest]
        return [s for s in entries if s in finsts and finsts[s] >= earliest]

    def status(self, entry: VisiconEntry) -> Value:
        """The answer to the query `attended` that says most."""
        self.expire_finsts()
        shown = [entry] if entry in self.entries else []
        return next((status for status in (TRUE, "NEW") if self.with_status(shown, status)), None)
