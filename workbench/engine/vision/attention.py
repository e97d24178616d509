"""Shifts of attention, and encoding what is at the attended place."""

from math import dist, radians, tan
from typing import Final, TypeAlias

from workbench.engine.chunks import EMPTY
from workbench.engine.clock import ms
from workbench.engine.module import CLEARED, Module
from workbench.engine.trace import HIGH, MEDIUM
from workbench.engine.vision.features import eye_distance
from workbench.engine.vision.parameters import VisionParameters
from workbench.engine.vision.visicon import Visicon, VisiconEntry, is_place, least, position
from workbench.errors import SimulationError
from workbench.language.values import NUMBERS, Slots, Value, show

# The location chunk's name and content, the request's scale, and whether there was a request.
Shift: TypeAlias = tuple[str, Slots, Value, bool]

_COORDINATES: Final = ("SCREEN-X", "SCREEN-Y", "DISTANCE")
_AUTO_ATTEND_MS = _CLEAR_MS = 50


class Attention:
    def __init__(self, vision: Module, visicon: Visicon) -> None:
        self._core, self._clock, self._names = vision.core, vision.clock, vision.names
        self._vision, self._random = vision, vision.random
        self._visicon, self._hooks = visicon, vision.core.lisp.hooks
        self.buffer = vision.core.buffers["VISUAL"]
        self._locations = vision.core.buffers["VISUAL-LOCATION"]
        self.distance = eye_distance(vision.params)
        self.reset()

    def configure(self, params: VisionParameters) -> None:
        self._keeps_chunks = not params.delete_visicon_chunks
        self._radius = self.distance * tan(radians(params.visual_movement_tolerance))
        self._latency_ms = ms(params.visual_attention_latency)

    def reset(self) -> None:
        self.place: Slots | None = None  # Where attention rests, and that chunk's name.
        self._place_name = ""
        self._scale: Value = None
        self._suspended: Shift | None = None
        self.seen: VisiconEntry | None = None  # What was last encoded there.
        self._changes_seen = 0
        self.tracked: VisiconEntry | None = None
        self.preparing = self.processing = self.executing = False
        self.last_command: Value = "NONE"

    def rest_at(self, x: Value, y: Value) -> None:
        """The command `attend-visual-coordinates`."""
        self.place = {"SCREEN-X": x, "SCREEN-Y": y, "DISTANCE": self.distance}
        self._place_name = self._names.new("VISUAL-LOCATION")
        self._names.made[self._place_name] = self.place

    def current(self) -> Slots | None:
        """What `current` means in a search. A location lapses when its feature leaves."""
        entry = self._names.origin(self._place_name)
        if self.place is None or entry is None:
            return self.place
        return entry.traits if self._keeps_chunks or entry in self._visicon.entries else None

    def move(self, name: str, scale: Value) -> None:
        clock = self._clock
        if clock.trace:
            clock.log(HIGH, "VISION", f"Move-attention {name} {show(scale)}")
        if self.tracked:
            self.tracked, self.executing = None, False
        if self.executing:
            now = show(clock.now / 1000)
            clock.warn(f"Attention shift requested at {now} while one was already in progress.")
        else:
            self._shift(name, self._chunk(name), scale)

    def attend_soon(self, name: str) -> None:
        """Attend to a location after the time that a rule would have taken to ask for it."""
        self.executing = self.processing = self.buffer.busy = True
        self._clock.after(_AUTO_ATTEND_MS, self._attend_now, name)

    def _attend_now(self, name: str) -> None:
        if self._clock.trace:
            self._clock.log(MEDIUM, "VISION", f"Move-attention {name}")
        place = self._chunk(name)
        if not is_place(place):
            raise SimulationError(
                f"With :auto-attend, attention is moving to {name.lower()}, but a rule has removed"
                " its screen-x or screen-y. Leave those slots as they are."
            )
        self._shift(name, place, None)

    def _shift(self, name: str, place: Slots, scale: Value) -> None:
        self.executing = self.processing = self.buffer.busy = True
        self.buffer.error = False
        self._start_encoding((name, place, scale, True))
        self.place, self._place_name = place, name

    def _start_encoding(self, shift: Shift) -> None:
        latency_ms = self._latency_ms
        if self._hooks and ":VISUAL-ENCODING-HOOK" in self._hooks:
            name, place, scale, _ = shift
            ends = [
                end and tuple([end.get(s) for s in _COORDINATES]) for end in (self.place, place)
            ]
            answer: Value = self._hooks[":VISUAL-ENCODING-HOOK"](*ends, name, scale)[0]
            if type(answer) in NUMBERS:
                latency_ms = max(0, ms(float(answer)))
            elif answer is not None:
                self._suspended = shift
                return
        self._clock.after(self._random.vary(latency_ms), self._encode, shift)

    def finish_encoding(self, delay_ms: int) -> bool:
        """End the shift that :visual-encoding-hook has taken over. Return whether there is one."""
        shift, self._suspended = self._suspended, None
        if shift:
            self._clock.after(delay_ms, self._encode, shift)
        return shift is not None

    def _chunk(self, name: str) -> Slots:
        """A location as it is now. Most often it is still in its buffer."""
        locations = self._locations
        if locations.chunk_name == name and locations.chunk is not EMPTY:
            return locations.chunk
        return self._core.slots_of(name) or {}

    def look_again(self) -> None:
        """After a change of screen, encode anew if something has left this place or come to it."""
        place = self.place
        if place is None or self.executing:
            return
        if self._place_name in self._names.rewritten:  # A rule may have moved it meanwhile.
            place = moved if is_place(moved := self._chunk(self._place_name)) else place
        seen, visicon = self.seen, self._visicon
        if (
            visicon.near(position(place), self._radius)
            if seen is None
            else seen.changes != self._changes_seen or seen not in visicon.entries
        ):
            self.executing = self.buffer.busy = True
            self._start_encoding((self._place_name, place, self._scale, False))

    def _encode(self, shift: Shift) -> None:
        name, place, scale, requested = shift
        clock, buffer, visicon, names = self._clock, self.buffer, self._visicon, self._names
        if clock.trace:
            clock.log(MEDIUM, "VISION", f"Encoding-complete {name} {show(scale)}")
        self.place, self._place_name, self._scale = place, name, scale
        self.executing = self.processing = False
        buffer.busy = self.preparing
        entries = visicon.near((place["SCREEN-X"], place["SCREEN-Y"]), self._radius)
        if not entries:
            self._see_nothing(requested)
            return
        self.seen = entry = self._choose(entries, name, place)
        self._changes_seen = entry.changes
        visicon.mark(entry)
        feature = entry.feature
        seen = {"SCREEN-POS": names.aliases.get(name, name), **feature.content}
        object_name = names.new(feature.kind)
        names.origins[object_name] = entry
        self._vision.set_buffer(buffer, seen, object_name, requested)

    def _see_nothing(self, requested: bool) -> None:
        self.seen = None
        self.buffer.error = True
        self.buffer.fail(requested)
        if self._clock.trace:
            self._clock.maintain(0, self._announce_nothing)

    def _announce_nothing(self, _: None) -> None:
        self._clock.log(MEDIUM, "VISION", "No visual-object found")

    def _choose(self, entries: list[VisiconEntry], name: str, place: Slots) -> VisiconEntry:
        """An unchanged location's own feature, or else the most alike, the nearest, any."""
        own = self._names.origin(name)
        is_unchanged = self._names.aliases.get(name, name) not in self._names.rewritten
        if (
            own
            and own in entries
            and is_unchanged
            and (own.changes or own.feature.location == self._chunk(name))
        ):
            return own
        if len(entries) > 1:
            looks = {pair for pair in self._chunk(name).items() if pair[0] not in _COORDINATES}
            if own and (own in entries or self._keeps_chunks):  # It still knows its word.
                looks.add(("VALUE", own.traits.get("VALUE")))
            entries = least(entries, [-len(entry.traits.items() & looks) for entry in entries])[
                ::-1
            ]
            entries = least(entries, [dist(entry.point, position(place)) for entry in entries])
        return self._random.pick(entries)

    def follow(self, entry: VisiconEntry) -> None:
        """Keep attention on the tracked object."""
        self.place, self._place_name = entry.feature.location, entry.name
        self._visicon.mark(entry)

    def lose_track(self, location: str) -> None:
        self.tracked, self._place_name = None, location or self._place_name
        if self._core.params.tracking_clear:
            self.place = self.seen = None
        self.executing, self.buffer.busy, self.buffer.error = False, self.preparing, True

    def clear(self) -> None:
        self.place = self.seen = self.tracked = None
        self.buffer.error = self.executing = False
        self.preparing = self.buffer.busy = True
        self._clock.after(_CLEAR_MS, self._finish_clearing)

    def _finish_clearing(self, _: None) -> None:
        self._clock.log(HIGH, "VISION", CLEARED)
        self.preparing = self.processing = False
        self.buffer.busy = self.executing
        self.last_command = "NONE"
