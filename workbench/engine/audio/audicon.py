"""The sounds that can be heard now, and searches among them."""

from typing import Final

from workbench.engine.chunks import Tests
from workbench.engine.declarative.search import passes
from workbench.engine.module import Core
from workbench.language.values import NUMBERS, TRUE, Slots, Value

_EXTREMES: Final = {"LOWEST": min, "HIGHEST": max}


class Sound:
    """One sound in the audicon. Times are in milliseconds."""

    def __init__(
        self,
        name: str,
        heard_as: str,
        kind: Value,
        content: Value,
        location: Value,
        onset: int,
        offset: int,
        noticed_at: int,
        recode: float,
    ) -> None:
        # The names of its audio-event chunk, and of the chunk that attending to it gives.
        self.name, self.heard_as = name, heard_as
        self.kind, self.content, self.location = kind, content, location
        self.onset, self.offset, self.noticed_at, self.recode = onset, offset, noticed_at, recode
        self.attended = False
        self.event_slots: Slots = {}  # A task's own, for each of the two chunks.
        self.sound_slots: Slots = {}

    @property
    def pitch(self) -> str:
        if self.kind != "TONE":
            return "MIDDLE"
        return "LOW" if self.content < 900 else "HIGH" if self.content > 1500 else "MIDDLE"

    def ending(self) -> Slots:
        return {"OFFSET": self.offset, "DURATION": (self.offset - self.onset) / 1000}

    def event(self, now: int) -> Slots:
        """Its audio-event chunk. Nobody knows how long a sound is until it is over."""
        chunk: Slots = {"ONSET": self.onset}
        if now >= self.offset:
            chunk.update(self.ending())
        chunk["PITCH"], chunk["KIND"] = self.pitch, self.kind
        chunk["LOCATION"], chunk["ID"] = self.location, self.name
        return chunk | self.event_slots if self.event_slots else chunk


class Audicon:
    def __init__(self, core: Core) -> None:
        self._clock, self._names, self._random = core.clock, core.names, core.random
        self.decay_ms = 0
        self.sounds: list[Sound] = []  # The one made last comes first.

    def audible(self) -> list[Sound]:
        """Forget the sounds that have decayed, and return those that have been noticed."""
        now = self._clock.now
        self.sounds = [sound for sound in self.sounds if now <= sound.offset + self.decay_ms]
        return [sound for sound in self.sounds if now >= sound.noticed_at]

    def of_event(self, event: Slots | None) -> Sound | None:
        name = event.get("ID") if event else None
        return next((sound for sound in self.sounds if sound.name == name), None)

    def marks(self, sound: Sound) -> Slots:
        """The values of the request parameters, which are also the answers to the queries."""
        return {
            ":ATTENDED": TRUE if sound.attended else None,
            ":FINISHED": TRUE if self._clock.now >= sound.offset else None,
        }

    def find(self, tests: Tests) -> Sound | None:
        """Search: first by the plain tests, then by each `lowest` and `highest`, then at random."""
        sounds = self.audible()
        events = {sound: sound.event(self._clock.now) for sound in sounds}
        for sound in sounds:
            self._names.made[sound.name] = events[sound]
        plain = tuple([test for test in tests if test[2] not in _EXTREMES])
        sounds = [s for s in sounds if _matches(plain, events[s] | self.marks(s))]
        for modifier, slot, value in tests:
            if value in _EXTREMES and sounds:
                sounds = self._extreme(
                    {s: events[s].get(slot) for s in sounds}, modifier, slot, value
                )
        return self._random.pick(sounds) if sounds else None

    def _extreme(
        self, values: dict[Sound, Value], modifier: str, slot: str, end: str
    ) -> list[Sound]:
        if not all(type(value) in NUMBERS for value in values.values()):
            self._clock.alert(
                f"Cannot apply ({modifier} {slot} {end}) constraint because not all chunks have a"
                " numerical value."
            )
            return list(values)
        extreme = _EXTREMES[end](values.values())
        # Reversed, so that a seeded draw picks the sound that ACT-R does.
        return [sound for sound in reversed(values) if passes(modifier, values[sound], extreme)]


def _matches(tests: Tests, event: Slots) -> bool:
    """A value such as `&x` stands for what another slot of the same sound holds."""
    bound = {
        v: event.get(slot) for modifier, slot, v in tests if modifier == "=" and _is_variable(v)
    }
    return None not in bound.values() and all(
        passes(modifier, event.get(slot), bound.get(value, value))
        for modifier, slot, value in tests
    )


def _is_variable(value: Value) -> bool:
    return type(value) is str and value.startswith("&")
