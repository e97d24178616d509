"""Making sounds, finding them, and attending to them."""

from collections.abc import Iterable
from functools import partial
from typing import ClassVar, Final

from workbench.engine.audio.audicon import Audicon, Sound
from workbench.engine.audio.parameters import AudioParameters
from workbench.engine.chunks import EMPTY, Tests
from workbench.engine.clock import MAX, MIN, Event, ms
from workbench.engine.module import (
    CLEARED,
    STAGE_QUERIES,
    Core,
    Module,
    Service,
    constants,
    slots,
    stage_state,
)
from workbench.engine.parameters import ParameterGroup
from workbench.engine.trace import HIGH, LOW, MEDIUM
from workbench.errors import SimulationError
from workbench.language.architecture import BufferKind
from workbench.language.values import TRUE, Slots, Text, Value, show

_EVENT: Final = "onset offset duration pitch kind location id"
_DEFAULT_SEARCH: Final[Tests] = (("=", ":ATTENDED", None),)
_WORD_HEAD_START_MS: Final = 150
_CLEAR_MS: Final = 50
_LATEST_S: Final = 1e12


class Audio(Module):
    """In the `new_..._sound` methods times are in seconds, and the onset is now unless given."""

    NAME = "AUDIO"
    PARAMETERS: ClassVar[dict[str, type[ParameterGroup]]] = {"Hearing and speech": AudioParameters}
    BUFFERS: ClassVar[dict[str, BufferKind]] = {
        "AURAL-LOCATION": BufferKind(
            "A sound that has been noticed. A request listens for one.",
            dict.fromkeys(("ATTENDED", "FINISHED"), (TRUE, None)),
            (":ATTENDED", ":FINISHED"),
            slots=tuple(slots(_EVENT)),
            stuffed=True,
        ),
        "AURAL": BufferKind(
            "What the model heard. A request attends to a sound.",
            STAGE_QUERIES,
            commands=("CLEAR",),
            slots=("KIND", "CONTENT", "EVENT"),
        ),
    }
    CHUNK_TYPES: ClassVar[dict[str, Slots]] = {
        "AUDIO-EVENT": slots(_EVENT),
        "SET-AUDLOC-DEFAULT": slots(_EVENT) | {"SET-AUDLOC-DEFAULT": TRUE},
        "SOUND": slots("kind content event"),
    }
    CHUNKS: ClassVar[dict[str, Slots]] = constants(
        """digit speech tone word sound find-sound set-audloc-default internal external self high
        middle low"""
    )

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.where, self.what = core.buffers["AURAL-LOCATION"], core.buffers["AURAL"]
        self.where.copying = True
        self.audicon = Audicon(core)
        self.requests["AURAL-LOCATION"] = Service(start=self._find)
        self.requests["AURAL"] = Service(self._receive, self._obey)
        self.commands = {
            "SET-AUDLOC-DEFAULT": self._set_default_search,
            "NEW-TONE-SOUND": self.new_tone_sound,
            "NEW-DIGIT-SOUND": self.new_digit_sound,
            "NEW-WORD-SOUND": self.new_word_sound,
        }
        self._used = True
        self.reset()

    def configure(self) -> None:
        self.audicon.decay_ms = ms(self.params.sound_decay_time)
        self._syllable_length: float = self.params.char_per_syllable
        self._syllable_ms = ms(self.params.syllable_rate)

    def reset(self) -> None:
        if self._used:
            self._used = self._preparing = self._executing = False
            self.audicon.sounds = []
            self._default_search = _DEFAULT_SEARCH
            self._placed: Slots | None = None  # The location chunk, until a rule changes it.
            self._unstuffing: Event | None = None

    def _set_default_search(self, *tests: tuple[str, str, Value]) -> None:
        self._used = True
        self._default_search = tuple(test for test in tests if test[1] != "SET-AUDLOC-DEFAULT")

    # Sounds

    def new_tone_sound(self, frequency: Value, duration: Value, onset: Value = None) -> None:
        if not 0 <= duration <= _LATEST_S:
            raise SimulationError(f"A tone cannot last {duration} s. Use 0 to {_LATEST_S:g}.")
        params = self.params
        delay_ms, recode_ms = ms(params.tone_detect_delay), ms(params.tone_recode_delay)
        self._add("TONE", frequency, onset, ms(duration), self.random.vary(delay_ms), recode_ms)

    def new_digit_sound(self, digit: Value, onset: Value = None) -> None:
        params = self.params
        self.random.vary(ms(params.digit_duration))  # ACT-R draws a duration, and then uses 0.
        delay_ms = self.random.vary(ms(params.digit_detect_delay))
        self._add("DIGIT", digit, onset, 0, delay_ms, ms(params.digit_recode_delay))

    def new_word_sound(
        self, word: str | Text, onset: Value = None, location: Value = "EXTERNAL"
    ) -> None:
        text = word if isinstance(word, Text) else Text(word)
        duration_ms = self.articulation_ms(text)
        delay_ms = self.random.vary(ms(self.params.digit_detect_delay))
        recode_ms = max(duration_ms / 2, duration_ms - _WORD_HEAD_START_MS)
        self._add("WORD", text, onset, duration_ms, delay_ms, recode_ms, location.upper())

    def new_other_sound(
        self,
        content: Value,
        duration: Value,
        delay: Value,
        recode: Value,
        onset: Value = None,
        location: Value = "EXTERNAL",
        kind: Value = "SPEECH",
        features: Iterable[tuple[str, str, Value]] | None = None,
    ) -> None:
        """Each of the `features` is :EVT, :SOUND or :BOTH, then a slot and its value."""
        if not all(0 <= seconds <= _LATEST_S for seconds in (duration, delay, recode)):
            raise SimulationError(f"The times of a sound must be from 0 to {_LATEST_S:g} s.")
        self._add(kind, content, onset, ms(duration), ms(delay), ms(recode), location, "SOUND")
        sound = self.audicon.sounds[0]
        for chunk, slot, value in features or ():
            if chunk != ":SOUND":
                sound.event_slots[slot] = value
            if chunk != ":EVT":
                sound.sound_slots[slot] = value

    def new_inner_speech(self, text: Text, onset: float) -> None:
        delay_ms = ms(self.params.subvocalize_detect_delay)
        self._add("WORD", text, onset, self.articulation_ms(text), delay_ms, 0, "INTERNAL", "SOUND")

    def articulation_ms(self, text: Text) -> int:
        return round(max(1.0, len(text.spelling) / self._syllable_length) * self._syllable_ms)

    def _add(
        self,
        kind: Value,
        content: Value,
        onset: Value,
        duration_ms: int,
        delay_ms: int,
        recode_ms: Value,
        location: Value = "EXTERNAL",
        prefix: str = "",
    ) -> None:
        clock, names = self.clock, self.names
        start = self._onset_ms(onset)
        self._used = True
        name, heard_as = names.new("AUDIO-EVENT"), names.new(prefix or kind)
        end, noticed_at = start + duration_ms, start + delay_ms
        sound = Sound(name, heard_as, kind, content, location, start, end, noticed_at, recode_ms)
        self.audicon.sounds.insert(0, sound)
        clock.maintain(noticed_at - clock.now, self._stuff)
        clock.after(start - clock.now, self._announce_onset)

    def _onset_ms(self, onset: Value) -> int:
        now = self.clock.now
        if onset is None:
            return now
        if not abs(onset) <= _LATEST_S or ms(onset) < now:
            raise SimulationError(
                f"A sound cannot begin at {onset} s. Use a time from {now / 1000} to {_LATEST_S:g}."
            )
        return ms(onset)

    def _announce_onset(self, _: None) -> None:
        self.clock.log(MEDIUM, self.NAME, "new-sound")

    # Where

    def _stuff(self, _: None) -> None:
        clock, where = self.clock, self.where
        replace = where.chunk is not EMPTY
        if replace and not (self.params.overstuff_aural_location and self._is_still_stuffed()):
            return
        where.error = False
        if sound := self.audicon.find(self._default_search):
            clock.after(0, self._overwrite if replace else self._offer, sound, 10)
            self._await_end(sound)
            if (unstuff := self.params.unstuff_aural_location) is not False:
                decayed_in = sound.offset + self.audicon.decay_ms - clock.now
                delay_ms = decayed_in if unstuff is True else ms(unstuff)
                clock.cancel(self._unstuffing)
                self._unstuffing = clock.maintain(
                    delay_ms, self._queue_unstuffing, None, MIN, partial(self._is_untouched, sound)
                )

    def _offer(self, sound: Sound, requested: bool = False) -> None:
        self._placed = sound.event(self.clock.now)
        self.set_buffer(self.where, self._placed, sound.name, requested)

    def _overwrite(self, sound: Sound) -> None:
        self.clock.log(LOW, self.NAME, f"OVERWRITE-BUFFER-CHUNK AURAL-LOCATION {sound.name} NIL")
        self.where.erase()
        self._placed = sound.event(self.clock.now)
        self.where.put(self._placed, sound.name, False)

    def _is_located(self, sound: Sound) -> bool:
        return bool(self.where.chunk.get("ID") == sound.name)

    def _is_still_stuffed(self) -> bool:
        return self.where.chunk is self._placed and not self.where.requested

    def _is_untouched(self, sound: Sound) -> bool:
        return self.where.chunk is self._placed and self._is_located(sound)

    def _queue_unstuffing(self, _: None) -> None:
        self.clock.after(0, self._unstuff)

    def _unstuff(self, _: None) -> None:
        self.clock.log(HIGH, self.NAME, "ERASE-BUFFER AURAL-LOCATION")
        self.where.erase()

    def _await_end(self, sound: Sound) -> None:
        if (remaining_ms := sound.offset - self.clock.now) > 0:
            self.clock.maintain(
                remaining_ms, self._end, sound, 20, partial(self._is_located, sound)
            )

    def _end(self, sound: Sound) -> None:
        if self.clock.trace:
            self.clock.log(HIGH, self.NAME, f"AUDIO-EVENT-ENDED {sound.name}")
        self.names.made[sound.name] = sound.event(self.clock.now)
        self.clock.after(0, self._note_ending, sound, MAX)

    def _note_ending(self, sound: Sound) -> None:
        stuffed = self._is_still_stuffed()
        self.modify_buffer(self.where, sound.ending())
        if stuffed:  # This is no change by a rule.
            self._placed = self.where.chunk

    def _find(self, tests: Tests) -> None:
        clock, where = self.clock, self.where
        if ("=", "SET-AUDLOC-DEFAULT", TRUE) in tests:
            clock.log(MEDIUM, self.NAME, "SET-AUDLOC-DEFAULT")
            self._set_default_search(*tests)
            return
        clock.log(MEDIUM, self.NAME, "FIND-SOUND")
        self._used = True
        sound = self.audicon.find(tests)
        where.error = sound is None
        if sound:
            self._offer(sound, requested=True)
            self._await_end(sound)
        else:
            where.fail()
            clock.then(self._announce_failure)

    def _announce_failure(self, _: None) -> None:
        self.clock.log(MEDIUM, self.NAME, "find-sound-failure")

    # What

    def _command(self, request: Slots) -> str | None:
        if self.core.slots_of(request.get("EVENT")) is not None:
            return "ATTEND"
        return "CLEAR" if request.get("CMD") == "CLEAR" or "CLEAR" in request else None

    def _receive(self, request: Slots) -> None:
        self._used = True
        if not self._command(request):
            self.clock.alert("Invalid command to the aural buffer does not describe a valid action")

    def _obey(self, request: Slots) -> None:
        match self._command(request):
            case "ATTEND":
                self._attend(request["EVENT"])
            case "CLEAR":
                self._clear()

    def _attend(self, event: Value) -> None:
        clock = self.clock
        if clock.trace:
            clock.log(MEDIUM, self.NAME, f"ATTEND-SOUND {event}")
        if self._executing:
            now = show(clock.now / 1000)
            clock.warn(
                f"Auditory attention shift requested at {now} while one was already in progress."
            )
            return
        self._executing = self.what.busy = True
        self.what.error = False
        audible = self.audicon.audible()
        sound = self.audicon.of_event(self.core.slots_of(event))
        if sound and sound in audible and sound.recode % 1:  # ACT-R then stays busy for good.
            halves = f"{round(2 * sound.recode)}/2"
            clock.alert(
                f"Invalid value passed to randomize-time-ms: {halves}. Value must be an integer."
            )
            clock.alert("When time-in-ms is true the time-delay must be an integer.")
        elif sound and sound in audible:
            clock.after(self.random.vary(round(sound.recode)), self._encode, sound)
        else:
            clock.after(self.random.vary(ms(self.params.digit_recode_delay)), self._fail)

    def _encode(self, sound: Sound) -> None:
        if self.clock.trace:
            self.clock.log(HIGH, self.NAME, f"AUDIO-ENCODING-COMPLETE {sound.name}")
        self._stop_attending(failed=False)
        sound.attended = True
        heard = {"KIND": sound.kind, "CONTENT": sound.content, "EVENT": sound.name}
        self.names.made[sound.heard_as] = heard | sound.sound_slots
        if sound in self.audicon.sounds:
            self.clock.then(self._deliver, sound.heard_as)
        else:  # A search in the meantime found that it had decayed.
            self.clock.alert(f"{sound.heard_as} does not name a chunk in the current model.")
            self.clock.alert(
                "schedule-set-buffer-chunk called with an invalid chunk name or chunk-spec"
                f" {sound.heard_as}"
            )

    def _deliver(self, name: str) -> None:
        self.set_buffer(self.what, self.names.made[name], name, True)

    def _fail(self, _: None) -> None:
        self.clock.log(MEDIUM, self.NAME, "attend-sound-failure")
        self._stop_attending(failed=True)
        self.what.fail()

    def _stop_attending(self, failed: bool) -> None:
        self._executing = False
        self.what.busy, self.what.error = self._preparing, failed

    def _clear(self) -> None:
        self.clock.log(MEDIUM, self.NAME, "CLEAR")
        self.where.error = self.what.error = False
        self._preparing = self.what.busy = True
        self.clock.after(_CLEAR_MS, self._finish_clearing)

    def _finish_clearing(self, _: None) -> None:
        self.clock.log(HIGH, self.NAME, CLEARED)
        self._preparing, self.what.busy = False, self._executing

    def query(self, buffer: str, name: str) -> Value:
        if buffer == "AURAL-LOCATION":
            sound = self.audicon.of_event(self.where.chunk)
            return self.audicon.marks(sound)[f":{name}"] if sound else "NONE"
        return stage_state(name, self.what.busy, self._preparing, False, self._executing)
